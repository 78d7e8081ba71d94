"""Every game's options work together. `benchmarks/house_rules/` tries far more of them."""

from contextlib import suppress
from random import Random

import numpy as np
import pytest

import cardclash
from cardclash.envs.engine.view import View
from cardclash.envs.registry import find_game, set_up
from cardclash.envs.validation import choices_of
from cardclash.testing import CHECKS
from cardclash.testing.support import random_positions

pytestmark = pytest.mark.filterwarnings("ignore::cardclash.envs.errors.CardclashNote")
#: A tactical or open id has the options of its plain one.
each_game = pytest.mark.parametrize(
    "game", [game for game in cardclash.games() if not game.endswith(("_tactical", "_open"))]
)


def house_rules(game):
    """By option, its values other than the usual one."""
    usual, fields = set_up(game).options, find_game(game).options.model_fields
    return {
        name: [value for value in choices_of(field) if value != getattr(usual, name)]
        for name, field in fields.items()
        if name not in ("max_steps", "players") and choices_of(field)
    }


def mix(game, rng):
    rules = house_rules(game)
    while True:
        options = {name: rng.choice(values) for name, values in rules.items() if rng.random() < 0.8}
        with suppress(cardclash.CardclashError):
            return set_up(game, **options)


@each_game
def test_each_option_is_told_to_the_players_and_needs_no_new_kernels(game):
    usual = set_up(game)
    for name, values in house_rules(game).items():
        setup = set_up(game, **{name: values[len(values) // 4]})
        assert setup.rules != usual.rules, name
        assert not np.array_equal(setup.tables, usual.tables), name
        assert setup.kernels is usual.kernels, name


@pytest.mark.slow
@each_game
def test_a_mix_of_house_rules_conforms_and_is_played(game):
    setup = mix(game, Random(0))
    for check in ("declarations", "observations", "cards_conserved", "text", "positions"):
        CHECKS[check](setup)
    heuristic = cardclash.load_agent("heuristic", setup)
    for games in random_positions(setup, 8):
        view = View.of(games)
        assert view.masks[games.rows, heuristic.act(view)][view.masks.any(axis=1)].all()


def test_a_bound_of_the_observation_rises_only_for_a_rule_that_passes_it():
    highest = [set_up("dice_duel", hp=hp).layout.high for hp in (5, 10, 40)]
    assert np.array_equal(highest[0], highest[1])
    assert set_up("dice_duel").layout.read(highest[2], "hp").tolist() == [40, 40]


def test_a_champion_plays_under_a_house_rule_that_it_never_met_and_says_so():
    with pytest.warns(cardclash.envs.errors.CardclashNote, match="other options than these: hp=10"):
        agent = cardclash.load_agent("champion-v0", "dice_duel", hp=37)
    env = cardclash.make("dice_duel", hp=37)
    env.reset(seed=0)
    assert env.view().action_mask[agent.act(env.view())]
