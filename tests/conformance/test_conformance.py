"""Every registered game passes the conformance suite."""

import numpy as np
import pytest
from support import ROOT

import cardclash
from cardclash.agents.heuristics import find_heuristic
from cardclash.envs.engine.view import View
from cardclash.envs.registry import set_up
from cardclash.testing import CHECKS, check_playthrough
from cardclash.testing.support import random_positions

GAMES = cardclash.games()


@pytest.mark.parametrize("check", CHECKS)
@pytest.mark.parametrize("game", GAMES)
def test_conformance(game, check):
    CHECKS[check](set_up(game))


@pytest.mark.parametrize("game", GAMES)
def test_golden_playthrough(game):
    setup = set_up(game)
    check_playthrough(setup, ROOT / "tests" / "playthroughs" / f"{setup.game.id}.txt")


@pytest.mark.parametrize(
    ("game", "spec"), [*((game, "heuristic") for game in GAMES), ("pokewar_tactical", "master")]
)
def test_heuristic_is_legal_and_ignores_hidden_cards(game, spec):
    setup = set_up(game)
    assert find_heuristic(setup.game)
    heuristic = cardclash.load_agent(spec, setup)
    for games in random_positions(setup, 32):
        view = View.of(games)
        actions, moving = heuristic.act(view), view.masks.any(axis=1)
        assert view.masks[games.rows, actions][moving].all()
        view.states = games.states.copy()
        assert np.array_equal(heuristic.act(view), actions)
        assert np.array_equal(view.states, games.states)


@pytest.mark.parametrize(
    ("game", "options"),
    [("warriors", {"hand_size": 7}), ("pokewar", {"decks": [{"Machop": 1}, {"Abra": 1}]})],
    ids=["warriors", "pokewar"],
)
def test_hidden_cards_that_can_be_deduced_are_no_leak(game, options):
    CHECKS["no_leak"](set_up(game, **options))
