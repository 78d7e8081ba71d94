site_name: Cardclash
# So that `site/index.html` also works when it is opened as a file.
use_directory_urls: false
exclude_docs: |
  *.py
  __pycache__/

# Every page under docs/ needs a line here. The hooks add the README, CONTRIBUTING.md, the API
# reference and the source files that pages link to.
nav:
  - Home: index.md
  - Using it:
      - api.md
      - play.md
      - training.md
      - own-algorithm.md
      - memory/index.md
      - memory/exchange.md
      - memory/lab.md
      - language-models.md
      - evaluation.md
      - exploitability/index.md
      - luck.md
      - forward-model.md
      - openspiel.md
      - integrations.md
      - webassembly/index.md
      - webassembly/hosts.md
      - http.md
  - The games:
      - games/combat.md
      - games/warriors.md
      - games/dice-duel.md
      - games/pokewar.md
      - games/podmobs.md
      - games/podmobs-cards.md
      - games/files.md
  - Making games:
      - tutorial.md
      - new-games.md
      - balance.md
  - Results:
      - opponents.md
      - suites/index.md
      - speed.md
  - Look-up:
      - glossary.md
      - formats.md
      - changelog.md
      - contributing.md

hooks:
  - docs/site/reference.py
  - docs/site/repository.py

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

theme:
  name: material
  font: false
  features: [content.code.copy, navigation.footer, navigation.sections]
  palette:
    - media: "(prefers-color-scheme: light)"
      scheme: default
    - media: "(prefers-color-scheme: dark)"
      scheme: slate

extra_css: [site/style.css]

markdown_extensions:
  - md_in_html
  - pymdownx.superfences
  - toc:
      permalink: true

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [src]
          options:
            extensions: [docs/site/extensions.py]
            filters: ["!^_"]
            inherited_members: true
            merge_init_into_class: true
            separate_signature: true
            show_root_heading: true
            show_root_full_path: false
            show_source: false
            show_symbol_type_heading: true
            docstring_section_style: list
            docstring_options:
              # A `Returns:` section is a sentence, which may hold a colon and run over lines.
              returns_named_value: false
              returns_multiple_items: false
