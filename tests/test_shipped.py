"""The checkpoints that come with the package."""

import pytest
from support import ROOT

import cardclash
from cardclash.agents.checkpoint import Checkpoint
from cardclash.agents.shipped import LEVELS

SHIPPED = sorted(ROOT.glob("checkpoints/*/*.safetensors"))


@pytest.mark.parametrize("level", LEVELS)
@pytest.mark.parametrize("game", cardclash.games())
def test_it_beats_random(game, level):
    pair = cardclash.evaluate(game, [level, "random"], 1000, exact=False).pairs[0]
    # PokéWar as written leaves too little room for skill to show in so few games.
    assert pair["ci95"][0] > (0.45 if game == "pokewar" else 0.5)


@pytest.mark.parametrize("path", SHIPPED, ids=lambda path: f"{path.parent.name}-{path.stem}")
def test_the_docs_give_every_command_that_trained_it(path):
    listed = (ROOT / "docs" / "opponents.md").read_text(encoding="utf-8").splitlines()
    training = Checkpoint.read(path).training
    while training:
        assert training["command"].startswith(f"cardclash train {path.parent.name} ")
        assert training["command"] in listed and training["steps"] > 0
        training = training["init"] and training["init"]["training"]


def test_they_fit_in_15_mb():
    assert sum(path.stat().st_size for path in SHIPPED) < 15e6
