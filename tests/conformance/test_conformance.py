"""Every registered game passes the conformance suite."""

from dataclasses import replace
from itertools import product, starmap

import numpy as np
import pytest
from support import ROOT

import cardclash
from cardclash.agents.heuristics.agent import find_heuristic
from cardclash.envs.contract import rule
from cardclash.envs.engine.view import View
from cardclash.envs.pokewar import POKEWAR_TACTICAL
from cardclash.envs.pokewar.observation import redeal as redeal_pokewar
from cardclash.envs.pokewar.options import MAX_HAND
from cardclash.envs.registry import set_up
from cardclash.testing import CHECKS, ConformanceError, check_playthrough
from cardclash.testing.support import random_positions

GAMES = cardclash.games()
QUICK_CHECKS = ("declarations", "observations", "cards_conserved", "zero_sum", "text")


def at_its_fullest(game):
    """With its usual cards, `podmobs_open` would only repeat `podmobs`."""
    return set_up(game, cards="carnival") if game == "podmobs_open" else set_up(game)


def case(game, check):
    is_quick = game == "combat" or check in QUICK_CHECKS
    return pytest.param(game, check, marks=() if is_quick else pytest.mark.slow)


@pytest.mark.parametrize(("game", "check"), list(starmap(case, product(GAMES, CHECKS))))
def test_conformance(game, check):
    CHECKS[check](at_its_fullest(game))


@pytest.mark.parametrize("game", GAMES)
def test_golden_playthrough(game):
    setup = at_its_fullest(game)
    check_playthrough(setup, ROOT / "tests" / "playthroughs" / f"{setup.game.id}.txt")


@pytest.mark.parametrize(
    ("game", "spec"), [*((game, "heuristic") for game in GAMES), ("pokewar_tactical", "master")]
)
def test_heuristic_is_legal_and_ignores_hidden_cards(game, spec):
    setup = at_its_fullest(game)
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


@pytest.mark.slow
def test_a_redeal_that_forgets_a_retreat_is_found_out():
    @rule
    def forgetful(state, table, seat):
        for place in range(MAX_HAND):
            state.retreated[1 - seat, place] = 0
        redeal_pokewar(state, table, seat)

    game = replace(POKEWAR_TACTICAL, redeal=forgetful)
    decks = [["Charmeleon", "Wartortle", "Kadabra", "Seel", "Machop", "Onix", "Doduo"]] * 2
    CHECKS["redeal"](set_up(POKEWAR_TACTICAL, decks=decks))
    with pytest.raises(ConformanceError, match=r"`redeal` forgets .* pay_retreat"):
        CHECKS["redeal"](set_up(game, decks=decks))
