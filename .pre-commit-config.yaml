# `make hooks` installs these. They run the tools of the virtual environment, so activate it before
# you commit. They then agree with `make lint`, and download nothing.
exclude: ^tests/(compatibility/releases|playthroughs)/
repos:
  - repo: local
    hooks:
      - id: format
        name: format
        entry: ruff format --force-exclude
        language: system
        types: [python]
      - id: lint
        name: lint
        entry: ruff check --fix --force-exclude
        language: system
        types: [python]
      - id: spelling
        name: spelling
        entry: codespell
        language: system
        types: [text]
      - id: docstrings
        name: docstrings
        entry: pytest -q tests/test_docstrings.py -k documented
        language: system
        files: ^(src|envs|agents)/.*\.py$
        pass_filenames: false
