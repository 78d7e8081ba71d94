"""Pyright, which most editors use, can follow the package."""

import json
import re
import sys

from support import ROOT, run_python


def test_pyright_resolves_every_import_of_our_own(tmp_path):
    # Reading the libraries' source would take most of the time.
    settings = {"extends": str(ROOT / "pyproject.toml"), "useLibraryCodeForTypes": False}
    (tmp_path / "pyrightconfig.json").write_text(json.dumps(settings))
    words = ["--outputjson", "--project", tmp_path, "--pythonpath", sys.executable]
    # Or it asks PyPI for its newest version, and says so before the JSON.
    report = json.loads(run_python("-m", "pyright", *words, PYRIGHT_PYTHON_IGNORE_WARNINGS="1"))
    assert report["summary"]["filesAnalyzed"] > len(list(ROOT.glob("envs/**/*.py")))
    found = [f"{each['file']}: {each['message']}" for each in report["generalDiagnostics"]]
    # The libraries of some extras may be absent.
    assert [line for line in found if re.search(r'Import "(\.|cardclash)', line)] == []
