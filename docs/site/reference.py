"""MkDocs hooks that add the API reference: one page for each module that has an `__all__`."""

import inspect
from pkgutil import resolve_name

import public
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files

RETURNED_PAGE = "reference/returned.md"


def on_config(config: MkDocsConfig) -> None:
    first, *others = [{module: f"reference/{module}.md"} for module in public.modules()]
    config.nav.append({"API reference": [first, {"Envs and results": RETURNED_PAGE}, *others]})


def on_files(files: Files, config: MkDocsConfig) -> None:
    pages = {
        module: [f"# `{module}`", inspect.getdoc(resolve_name(module)) or ""]
        for module in public.modules()
    }
    shown: dict[object, str] = {}
    for path, thing in public.exported():
        module, _, name = path.rpartition(".")
        if not (inspect.isclass(thing) or inspect.isfunction(thing)):
            pages[module].append(f"::: {path}")
        elif (first := shown.setdefault(thing, path)) != path:
            pages[module].append(f"## `{name}`\n\nThis is [`{first}`][{first}].")
        elif thing.__module__ == path:  # See `extensions.py`.
            pages[module].append(f"::: {path}.{name}")
        else:
            pages[module].append(f"::: {path}")
    texts = {f"reference/{module}.md": parts for module, parts in pages.items()}
    texts[RETURNED_PAGE] = [
        "# Envs and results",
        "The functions of [`cardclash`](cardclash.md) return objects of these classes.",
        *(f"::: {path}" for path in public.RETURNED),
    ]
    for page, parts in texts.items():
        files.append(File.generated(config, page, content="\n\n".join(parts)))
