"""The layout and the docs."""

import ast
import re
import runpy
from importlib.util import resolve_name

import pytest
from support import ROOT, run_python

LAYERS = ["envs", "agents", "arena", "training", "play", "cli"]
FOLDERS = {"envs": ROOT, "agents": ROOT}
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def imported_modules(path, package):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{module}.{alias.name}" for alias in node.names)


@pytest.mark.parametrize("layer", LAYERS)
def test_imports_run_one_way(layer):
    parent = FOLDERS.get(layer, ROOT / "src" / "cardclash")
    allowed = {*LAYERS[: LAYERS.index(layer) + 1], "checkpoints"}
    allowed -= {"training"} if layer == "play" else set()
    paths = list((parent / layer).rglob("*.py"))
    assert paths
    for path in paths:
        package = ".".join(["cardclash", *path.relative_to(parent).parts[:-1]])
        used = {
            module.split(".")[1]
            for module in imported_modules(path, package)
            if module.startswith("cardclash.")
        }
        assert layer == "cli" or used <= allowed, path


def test_the_core_never_imports_torch():
    program = (
        "import sys, cardclash, cardclash.cli;"
        "cardclash.evaluate('combat', ['champion', 'random'], 10, exact=False);"
        "print('torch' in sys.modules)"
    )
    assert run_python("-c", program).strip() == "False"


def test_the_generated_tables_are_up_to_date():
    generate = runpy.run_path(str(ROOT / "docs" / "generate.py"))
    assert generate["PAGES"] == PAGES[1:]
    for page in generate["PAGES"]:
        assert generate["regenerated"](page) == page.read_text(encoding="utf-8"), "run make docs"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
