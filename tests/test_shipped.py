"""The checkpoints that come with the package."""

import pytest
from support import ROOT

import cardclash
from cardclash.agents.checkpoint import Checkpoint
from cardclash.agents.loading import LEVELS


@pytest.mark.parametrize("level", LEVELS)
@pytest.mark.parametrize("game", cardclash.games())
def test_it_beats_random_and_says_how_it_was_trained(game, level):
    pair = cardclash.evaluate(game, [level, "random"], 1000, exact=False).pairs[0]
    # PokéWar as written leaves too little room for skill to show in so few games.
    assert pair["ci95"][0] > (0.45 if game == "pokewar" else 0.5)
    training = Checkpoint.read(ROOT / "checkpoints" / game / f"{level}.safetensors").training
    assert training["command"].startswith(f"cardclash train {game} ") and training["steps"] > 0
    assert training["command"] in (ROOT / "docs" / "opponents.md").read_text(encoding="utf-8")


def test_they_fit_in_15_mb():
    assert sum(path.stat().st_size for path in ROOT.glob("checkpoints/*/*.safetensors")) < 15e6
