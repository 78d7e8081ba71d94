"""The layout and the docs."""

import ast
import os
import re
import runpy
from collections import defaultdict
from graphlib import TopologicalSorter
from importlib.util import resolve_name

import pytest
from support import ROOT, run_python

#: What each part of the package may import, besides itself.
BELOW = {"checkpoints": set(), "envs": {"checkpoints"}, "agents": {"envs", "checkpoints"}}
BELOW["factories"] = BELOW["arena"] = {"agents", *BELOW["agents"]}
BELOW["describe"] = {"envs"}
BELOW["speed"] = {"factories", *BELOW["factories"]}
BELOW["training"] = BELOW["play"] = {"arena", *BELOW["arena"]}
BELOW["testing"] = BELOW["openspiel"] = {"factories", *BELOW["factories"]}
BELOW["compiling"] = {"factories", "arena", *BELOW["arena"]}
BELOW["evaluation"] = {"training", *BELOW["training"]}
BELOW["__init__"] = {"factories", "openspiel", "evaluation", "play", *BELOW["evaluation"]}
BELOW["cli"] = {"compiling", "describe", "speed", "testing", "play", "evaluation"}
BELOW["cli"] |= BELOW["evaluation"]
BELOW["__main__"] = {"cli"}
PACKAGE = ROOT / "src" / "cardclash"
#: Without links, `envs` and the like are small files in the package.
PARTS = sorted({path.stem for path in PACKAGE.iterdir()} - {"__pycache__", "py"})
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def imported_modules(path, package):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{module}.{alias.name}" for alias in node.names)


@pytest.mark.parametrize("part", PARTS)
def test_imports_run_one_way(part):
    assert part in BELOW, f"say in BELOW what {part} may import"
    parent = ROOT if part in ("envs", "agents", "checkpoints") else PACKAGE
    paths = [*(parent / part).rglob("*.py"), *parent.glob(f"{part}.py")]
    assert paths
    for path in paths:
        package = ".".join(["cardclash", *path.relative_to(parent).parts[:-1]])
        # The package itself, and any name that it offers, count as `__init__`.
        used = {
            name if (name := f"{module}.".split(".")[1]) in PARTS else "__init__"
            for module in imported_modules(path, package)
            if module.split(".")[0] == "cardclash"
        }
        assert used - {part, *BELOW[part]} == set(), path


def test_no_import_is_part_of_a_circle():
    """Imports inside functions and those for type checkers count too."""
    paths = {}
    for folder in (PACKAGE, *(ROOT / part for part in ("envs", "agents", "checkpoints"))):
        for path in folder.rglob("*.py"):
            paths["cardclash", *path.relative_to(folder.parent).parts[folder == PACKAGE :]] = path
    packages = {parts: ".".join(parts[:-1]) for parts in paths}
    names = {parts: ".".join(parts)[:-3].removesuffix(".__init__") for parts in paths}
    modules = set(names.values())
    imports = {
        names[parts]: {
            used if used in modules else used.rpartition(".")[0]
            for used in imported_modules(path, packages[parts])
        }
        for parts, path in paths.items()
    }
    assert "cardclash.envs.engine.setup" in imports["cardclash.envs.registry"]
    TopologicalSorter(imports).prepare()


def test_a_class_name_has_one_meaning():
    """Each game may have its own `State`, `Card` and the like, if no shared code has one."""
    games = {path.parent.name for path in ROOT.glob("envs/*/state.py")} - {"contract"}
    owners = defaultdict(list)
    for folder in (PACKAGE, *(ROOT / part for part in ("envs", "agents", "checkpoints"))):
        for path in folder.rglob("*.py"):
            parts = path.relative_to(ROOT).with_suffix("").parts
            owner = next((part for part in parts if part in games), "shared code")
            for node in ast.parse(path.read_text(encoding="utf-8")).body:
                if isinstance(node, ast.ClassDef):
                    owners[node.name.lstrip("_")].append(owner)
    assert sorted(owners["State"]) == sorted(games) != []
    assert [
        name
        for name, found in owners.items()
        if len(found) > len(games.intersection(found)) and len(found) > 1
    ] == []


def test_no_folder_has_more_than_20_files():
    sizes = {}
    for top in ("agents", "benchmarks", "checkpoints", "docs", "envs", "examples", "src", "tests"):
        for folder, inner, files in os.walk(ROOT / top):
            inner[:] = set(inner) - {"__pycache__", "node_modules"}
            sizes[folder] = sum(not name.startswith(".") for name in files)
    assert str(PACKAGE) in sizes
    assert {folder: size for folder, size in sizes.items() if size > 20} == {}


def test_the_architecture_names_what_is_there():
    page = (ROOT / "docs" / "new-games.md").read_text(encoding="utf-8")
    tree, parents, named = page.partition("## Architecture")[2].split("```")[1], [ROOT], set()
    for indent, names in re.findall(r"^( *)(\S+(?: \S+)*)", tree, re.MULTILINE):
        del parents[len(indent) // 2 + 1 :]
        named |= {parents[-1] / name for name in names.split()}
        parents.append(parents[-1] / names)
    assert [path for path in named if not path.exists()] == []
    tops = (ROOT / "envs", ROOT / "agents", PACKAGE)
    folders = {path.parent for top in tops for path in top.glob("*/__init__.py")}
    assert {folder for folder in folders if not folder.is_symlink()} - named == set()


def test_the_core_never_imports_torch():
    program = (
        "import sys, cardclash, cardclash.cli;"
        "cardclash.evaluate('combat', ['champion', 'random'], 10, exact=False);"
        "print('torch' in sys.modules)"
    )
    assert run_python("-c", program).strip() == "False"


def test_the_generated_tables_are_up_to_date():
    generate = runpy.run_path(str(ROOT / "docs" / "generate.py"))
    assert generate["PAGES"] == PAGES
    for page in generate["PAGES"]:
        assert generate["regenerated"](page) == page.read_text(encoding="utf-8"), "run make docs"


@pytest.mark.parametrize("page", [*PAGES, *ROOT.glob("C*.md")], ids=lambda page: page.name)
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_workflow_runs_the_readmes_commands():
    opening = (ROOT / "README.md").read_text(encoding="utf-8").partition("```python")[0]
    blocks = re.findall(r"^```\n(.*?)^```", opening, re.DOTALL | re.MULTILINE)
    commands = {line.partition("#")[0].strip() for block in blocks for line in block.splitlines()}
    workflow = (ROOT / ".github" / "workflows" / "readme.yml").read_text(encoding="utf-8")
    # The one that is left out serves until it is stopped.
    assert commands - set(re.findall(r"run: (.*)", workflow)) == {".venv/bin/cardclash play"}
