"""A game in a file works with every command, as the tutorial says."""

import json
import shutil

import pytest
from support import ROOT, run_command, run_python

from cardclash.envs import registry

pytestmark = [pytest.mark.xdist_group("game_files"), pytest.mark.filterwarnings("ignore:.*Overrid")]
#: In the test's own folder, so that a new process finds nothing compiled.
EMPTY_CACHE = {"NUMBA_CACHE_DIR": "cache"}


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    """It holds only `kuhn.py`."""
    shutil.copy(ROOT / "examples" / "kuhn.py", tmp_path)
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def cardclash(own_registry):
    def run(line):
        registry._games.clear()  # A command knows the game only through its file.
        registry._games.update(known)
        code, out, errors = run_command(*line.split())
        assert code == 0, errors
        return out

    known = dict(registry._games)
    return run


def test_from_a_file_to_a_trained_agent(cardclash, tmp_path):
    # The workers compile the rules themselves here, from functions that came by value.
    duel = "evaluate kuhn.py:KUHN heuristic search@20 --games=200 --no-exact"
    by_workers = run_python("-m", "cardclash", *duel.split(), "--workers=2", **EMPTY_CACHE)
    assert by_workers == cardclash(f"{duel} --replays=replays")
    replay = next((tmp_path / "replays").iterdir())
    assert "is dealt" in cardclash(f"replay {replay} --game=kuhn.py")

    assert "FAILED" not in cardclash("check kuhn.py")
    cardclash("train kuhn.py:KUHN --seeds=2 --steps=50000")
    cardclash("train kuhn.py --out=runs/kuhn/seed-0 --resume --steps=100000")
    cardclash("evaluate kuhn.py runs/kuhn/seed-0 random --json=result.json")
    assert json.loads((tmp_path / "result.json").read_text())["pairs"][0]["return_ci95"][0] > 0.1
    assert "Wrote" in cardclash("export runs/kuhn/seed-0 --game=kuhn.py --onnx=kuhn.onnx")
    assert "player_0" in cardclash("play kuhn.py --terminal --watch")
    assert "player_0" in cardclash("balance kuhn.py --games=100")
    assert "kuhn" in cardclash("bench kuhn.py --seconds=0.05 --num-envs=8")


def test_two_processes_caches_do_not_collide(tmp_path):
    """Rules with the same names and records, compiled apart, must not be linked to each other."""
    source = (tmp_path / "kuhn.py").read_text()
    program = (
        "import sys, cardclash\n"
        "from cardclash.agents.user_code import import_object\n"
        "for folder in sys.argv[1:]:\n"
        "    sys.modules.pop('kuhn', None); sys.path.insert(0, folder)\n"
        "    env = cardclash.make(import_object('kuhn:KUHN')); env.reset(seed=0)\n"
        "    env.step('bet'); env.step('pass'); print(env.rewards['player_0'])\n"
    )
    for folder, ante in (("one", "1"), ("two", "2")):
        (tmp_path / folder).mkdir()
        changed = source.replace("return 1 + state.bet", f"return {ante} + state.bet")
        (tmp_path / folder / "kuhn.py").write_text(changed)
        assert run_python("-c", program, folder, **EMPTY_CACHE).split() == [f"{ante}.0"]
    assert run_python("-c", program, "one", "two", **EMPTY_CACHE).split() == ["1.0", "2.0"]
