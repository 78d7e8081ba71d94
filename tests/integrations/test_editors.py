"""Pyright, which most editors use, can follow the package."""

import ast
import json
import re
import shutil
import tomllib
import venv
from pathlib import Path

from support import ROOT, run_python


def copy_only_the_imports(folder):
    """The checkout's layout, links included. Pyright takes minutes over the rest of the code."""
    settings = Path(shutil.copy(ROOT / "pyproject.toml", folder)).read_text(encoding="utf-8")
    for name in tomllib.loads(settings)["tool"]["pyright"]["include"]:
        if (ROOT / name).is_dir():
            shutil.copytree(ROOT / name, folder / name, True, shutil.ignore_patterns("__pycache__"))
        else:
            shutil.copy(ROOT / name, folder)
    for path in folder.rglob("*.py"):
        nodes = ast.walk(ast.parse(path.read_bytes()))
        imports = [node for node in nodes if isinstance(node, ast.Import | ast.ImportFrom)]
        path.write_text("\n".join(map(ast.unparse, imports)), encoding="utf-8")


def test_pyright_resolves_every_import_of_our_own(tmp_path):
    copy_only_the_imports(tmp_path)
    (tmp_path / "envs" / "canary.py").write_text("from .absent import name")
    # Without the libraries, and without the installed Cardclash to fall back on.
    venv.create(tmp_path / "empty")
    words = ["--outputjson", "--project", tmp_path, "--pythonpath", tmp_path / "empty/bin/python"]
    # Or it asks PyPI for its newest version, and says so before the JSON.
    report = json.loads(run_python("-m", "pyright", *words, PYRIGHT_PYTHON_IGNORE_WARNINGS="1"))
    assert report["summary"]["filesAnalyzed"] > len(list(ROOT.glob("envs/**/*.py")))
    found = [f"{each['file']}: {each['message']}" for each in report["generalDiagnostics"]]
    ours = [line for line in found if re.search(r'Import "(\.|cardclash)', line)]
    assert ours and [line for line in ours if "canary" not in line] == []
