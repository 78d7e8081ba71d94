"""The quick examples. `integrations/` runs the others, and `test_new_games.py` the sixth game."""

import runpy

import pytest
from support import ROOT, run_command, run_python

import cardclash

EXAMPLES = ROOT / "examples"


@pytest.mark.slow
def test_a_podmobs_loop_runs_without_torch():
    program = "import runpy, sys; sys.modules['torch'] = None; runpy.run_path(sys.argv[1])"
    out = run_python("-c", program, EXAMPLES / "own_loop.py")
    assert "player_0 gets -1" in out and "player_1 gets +1" in out


def test_a_strategy_enters_a_tournament(capsys):
    runpy.run_path(str(EXAMPLES / "own_strategy.py"), run_name="__main__")
    assert "save_dodges" in capsys.readouterr().out
    spec = f"{EXAMPLES / 'own_strategy.py'}:save_dodges"
    assert run_command("evaluate", "combat", spec, "random", "--games=10", "--no-exact")[0] == 0


def test_the_podmobs_champion_plays_a_set_that_it_never_saw():
    cards = EXAMPLES / "tidepool.csv"
    assert (
        cardclash.evaluate("podmobs", ["champion", "random"], 100, cards=cards).pairs[0]["score"]
        > 0.9
    )
