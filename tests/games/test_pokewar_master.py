"""Tactical PokéWar's `master`, which forecasts the opposing card."""

from dataclasses import replace

import numpy as np
import pytest

import cardclash
from cardclash.agents.heuristics.pokewar import HEURISTIC, prepare
from cardclash.agents.heuristics.pokewar_master import chance_of_playing
from cardclash.envs.contract import is_over
from cardclash.envs.engine.games import Games
from cardclash.envs.engine.view import View
from cardclash.envs.registry import find_game
from cardclash.testing import Scenario

pytestmark = pytest.mark.filterwarnings("ignore::cardclash.envs.errors.CardclashNote")

GAME, WORLDS = "pokewar_tactical", 4000
BASICS = (
    "Charmander Charmander Seel Machop Pikachu Onix Ponyta Staryu",
    "Squirtle Squirtle Tangela Diglett Voltorb Magmar Drowzee Koffing",
)


def forecast(game):
    state, table, notes = game.state, game.setup.table, prepare(game.setup)
    return [chance_of_playing(state, table, notes, 1, kind) for kind in range(7)]


def heuristics_choices(view):
    """How often `player_1` lays each kind, in the worlds that `player_0` can imagine."""
    worlds, rng = view.sample_worlds(WORLDS, 0).records(), np.random.default_rng(0)
    # The heuristic breaks a tie by the order of its hand, which the forecast leaves out.
    hands = worlds["hand"][:, 1, : worlds["held"][0, 1]]
    rng.permuted(hands, axis=1, out=hands)
    games = Games.holding(view.setup, worlds)
    games.advance(games.rows, np.zeros(WORLDS, np.int64))
    views = View.of(games)
    slots = cardclash.load_agent("heuristic", view.setup).act(views)
    return np.bincount(games.states["hand"][games.rows, 1, slots], minlength=7) / WORLDS


def test_the_forecast_is_how_often_the_heuristic_plays_each_card():
    game, known = Scenario(GAME, decks=[each.split() for each in BASICS]), set()
    while not is_over(game.state):
        # Ties between a known card and an unseen one are only approximated.
        assert forecast(game) == pytest.approx(heuristics_choices(game.view()).tolist(), abs=0.05)
        known.add(int(game.state.known[1]))
        game.play("play_0", "play_0")
    assert known > {0}


@pytest.mark.slow
def test_it_beats_the_heuristic():
    result = cardclash.evaluate(GAME, ["master", "heuristic"], 4000, seed=0)
    assert result.pairs[0]["ci95"][0] > 0.5


@pytest.mark.slow
@pytest.mark.parametrize("hand_size", [1, 5])
def test_it_plays_any_hand(hand_size):
    result = cardclash.evaluate(GAME, ["master", "random"], 2000, seed=0, hand_size=hand_size)
    assert result.pairs[0]["ci95"][0] > 0.5


def test_a_game_may_give_its_master_as_an_object():
    game = replace(find_game(GAME), master=HEURISTIC, checkpoints=None)
    assert cardclash.load_agent("master", game).heuristic is HEURISTIC
