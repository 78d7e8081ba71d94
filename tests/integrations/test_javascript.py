"""The JavaScript example, installed from npm and run on freshly exported models."""

import json
import re
import shutil
import subprocess

import pytest
from support import ROOT, run_command

pytestmark = pytest.mark.xdist_group("javascript")


def run(program, *words, folder):
    path = shutil.which(program)
    assert path, "install Node.js and npm"
    command = [path, *map(str, words)]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=300)


def export(model, *words):
    code, _, errors = run_command(
        "export", "champion", "--game", "podmobs", "--onnx", str(model), "--float32", *words
    )
    assert code == 0, errors
    return model


@pytest.fixture(scope="module")
def example(tmp_path_factory):
    folder = tmp_path_factory.mktemp("javascript") / "js"
    leftovers = shutil.ignore_patterns("node_modules", "package-lock.json")
    shutil.copytree(ROOT / "examples" / "js", folder, ignore=leftovers)
    installed = run("npm", "install", "--no-audit", "--no-fund", "--ignore-scripts", folder=folder)
    assert installed.returncode == 0, installed.stderr
    return folder


@pytest.fixture(scope="module")
def default_model(tmp_path_factory):
    return export(tmp_path_factory.mktemp("model") / "podmobs.onnx")


@pytest.mark.parametrize(
    ("players", "options"),
    [
        (2, []),
        (3, ["players=3"]),
        (4, ["players=4"]),
        (2, [f"cards={ROOT / 'examples' / 'tidepool.csv'}", "one_attack_per_mob=true"]),
    ],
    ids=["two players", "three players", "four players", "other cards and rules"],
)
def test_it_matches_the_test_vectors_and_moves(example, tmp_path, players, options):
    words = [word for option in options for word in ("--option", option)]
    model = export(tmp_path / "podmobs.onnx", *words)
    description = json.loads(model.with_suffix(".json").read_text(encoding="utf-8"))
    played = run("node", "play.mjs", model, folder=example)
    assert played.returncode == 0, played.stderr
    assert f"{len(description['test_vectors'])} test vectors for {players} players" in played.stdout
    assert re.search(r"plays (\w+)", played.stdout)[1] in description["actions"]


@pytest.mark.parametrize(
    ("key", "name"), [("observation", "phase[0]"), ("probabilities", "draft_0")]
)
def test_one_changed_number_fails_the_check(example, default_model, tmp_path, key, name):
    description = json.loads(default_model.with_suffix(".json").read_text(encoding="utf-8"))
    description["test_vectors"][-1][key][0] += 2e-4
    (tmp_path / "changed.json").write_text(json.dumps(description), encoding="utf-8")
    model = shutil.copy(default_model, tmp_path / "changed.onnx")
    played = run("node", "play.mjs", model, folder=example)
    assert played.returncode == 1
    assert f"Test vector {len(description['test_vectors']) - 1}: {name} is" in played.stderr
    assert "plays" not in played.stdout
