"""MkDocs hooks that make the links of the repository work in the site too.

The README becomes the home page, and each source file that a page links to gets a page of its own.
"""

import posixpath
import re
from pathlib import Path

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files, InclusionLevel
from mkdocs.structure.pages import Page

ROOT = Path(__file__).parents[2]
TOP_PAGES = {
    "README.md": "index.md",
    "CONTRIBUTING.md": "contributing.md",
    "CHANGELOG.md": "changelog.md",
}
#: The path in a Markdown link, without its anchor.
LINK = re.compile(r"(?<=\]\()(?!\w+:)[^)#\s]+")


def _in_repository(page: str, link: str) -> str:
    """Where a link on a page of the site leads, from the repository's root."""
    folder = "" if page in TOP_PAGES.values() else posixpath.dirname(f"docs/{page}")
    return posixpath.normpath(posixpath.join(folder, link))


def _in_site(path: str) -> str:
    if path.startswith("docs/") and not path.endswith(".py"):
        return path.removeprefix("docs/")
    return TOP_PAGES.get(path, f"source/{path.lstrip('.')}.md")


def _source_page(path: Path) -> str:
    title = f"---\nsearch:\n  exclude: true\n---\n# `{path.relative_to(ROOT).as_posix()}`\n\n"
    if path.is_dir():
        names = sorted(each.name for each in path.iterdir() if each.name != "__pycache__")
        return title + "".join(f"- `{name}`\n" for name in names)
    return f"{title}`````{path.suffix[1:]}\n{path.read_text(encoding='utf-8')}\n`````\n"


def on_files(files: Files, config: MkDocsConfig) -> None:
    for name, page in TOP_PAGES.items():
        files.append(File.generated(config, page, abs_src_path=str(ROOT / name)))
    linked = {
        _in_repository(page.src_uri, link)
        for page in files.documentation_pages()
        for link in LINK.findall(page.content_string)
    }
    for path in sorted(linked):
        # A link to nothing gets no page, and MkDocs then reports it.
        if _in_site(path).startswith("source/") and (ROOT / path).exists():
            content, unlisted = _source_page(ROOT / path), InclusionLevel.NOT_IN_NAV
            files.append(
                File.generated(config, _in_site(path), content=content, inclusion=unlisted)
            )


def on_page_markdown(markdown: str, page: Page, **_: object) -> str:
    here = page.file.src_uri
    if here.startswith("source/"):
        return markdown

    def relinked(link: re.Match[str]) -> str:
        target = _in_site(_in_repository(here, link[0]))
        return posixpath.relpath(target, posixpath.dirname(here) or ".")

    # The comments around generated tables would otherwise join them as rows.
    return LINK.sub(relinked, re.sub(r"^<!-- .* -->$", "", markdown, flags=re.MULTILINE))
