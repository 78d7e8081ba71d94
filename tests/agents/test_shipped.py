"""The checkpoints that come with the package."""

from itertools import product

import pytest
from support import ROOT

import cardclash
from cardclash.agents.checkpoint import Checkpoint
from cardclash.agents.shipped import LEVELS
from cardclash.envs.registry import find_game

SHIPPED = sorted(ROOT.glob("checkpoints/*/*.safetensors"))


def against_random(game, level):
    """The 95% interval of its score. Skill shows so faintly in PokéWar that it needs more games."""
    games = 20_000 if game == "pokewar" else 1000
    return cardclash.evaluate(game, [level, "random"], games, exact=False).pairs[0]["ci95"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("game", "level"),
    [each for each in product(cardclash.games(), LEVELS) if each != ("pokewar", "easy")],
)
def test_it_beats_random(game, level):
    assert against_random(game, level)[0] > 0.5


@pytest.mark.slow
def test_easy_is_level_with_random_in_pokewar():
    low, high = against_random("pokewar", "easy")
    assert low > 0.49 and high < 0.51


@pytest.mark.parametrize("path", SHIPPED, ids=lambda path: f"{path.parent.name}-{path.stem}")
def test_the_docs_give_every_command_that_trained_it(path):
    listed = (ROOT / "docs" / "opponents.md").read_text(encoding="utf-8").splitlines()
    training = Checkpoint.read(path).training
    while training:
        game = find_game(training["command"].removeprefix("cardclash train ").split()[0])
        assert game.checkpoints.name == path.parent.name
        assert training["command"] in listed and training["steps"] > 0
        training = training["init"] and training["init"]["training"]


def test_they_fit_in_25_mb():
    assert sum(path.stat().st_size for path in SHIPPED) < 25e6
