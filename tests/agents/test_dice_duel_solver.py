"""The Dice Duel solver, against known values and a brute-force search through the real game."""

import numpy as np
import pytest
from support import assert_mean

import cardclash
from cardclash.agents.solvers.dice_duel import action_values, duel_value
from cardclash.envs.dice_duel.odds import first_attacker_wins
from cardclash.envs.dice_duel.state import Action
from cardclash.envs.engine.games import Games
from cardclash.envs.engine.setup import Setup
from cardclash.envs.engine.view import View
from cardclash.envs.errors import CardclashError
from cardclash.envs.registry import set_up
from cardclash.testing import Scenario
from cardclash.testing.support import random_positions

FIRST_ATTACKER = [
    [0.53290977, 0.03592789, 0.01194237, 0.00289402],
    [0.97606487, 0.54879846, 0.35360463, 0.17283951],
    [0.99258180, 0.73677793, 0.55601280, 0.33196159],
    [0.99832719, 0.88614540, 0.76817558, 0.56790123],
]
# Most hits do several HP, which keeps the number of positions small.
STRONG = ["Squirtle 40", "Machop 12", "Gastly 5", "Jynx 90", "Sandshrew 20"]
MIXED = ["Onix 10", "Abra 45", "Bulbasaur 3", "Zapdos 22", "Charizard 70"]
DICE_TRIED = 24


def outcomes(setup, states, actions):
    """The positions that each action leads to with many dice, without what only the dice use."""
    games = Games.holding(setup, states.repeat(DICE_TRIED))
    games.states["seed"] = games.rows % DICE_TRIED
    games.advance(games.rows, actions.repeat(DICE_TRIED))
    after = np.zeros(len(games.states), states.dtype)
    for name in set(states.dtype.names) - {"seed", "generator", "steps", "rolls"}:
        after[name] = games.states[name]
    return after.view(f"V{after.itemsize}").reshape(len(states), DICE_TRIED).tolist()


def brute_force(setup):
    """Every reachable position, and each action's value by iterating minimax until it settles."""
    start, size = Scenario(setup).view().states, setup.state_type.dtype.itemsize
    numbers = {start.view(f"V{size}").item(): 0}
    moves, explored = [], 0
    while explored < len(numbers):
        states = np.frombuffer(b"".join(list(numbers)[explored:]), start.dtype)
        games = Games.holding(setup, states)
        rows, actions = np.nonzero(games.observe(games.rows, games.player)[1])
        reached = outcomes(setup, states[rows], actions)
        for row, action, results in zip(rows, actions, map(set, reached), strict=True):
            # A hit and a miss are equally likely.
            assert len(results) == (2 if action == Action.ATTACK else 1)
            children = [numbers.setdefault(result, len(numbers)) for result in results]
            moves.append((explored + row, action, children[0], children[-1]))
        explored += len(states)
    states = np.frombuffer(b"".join(numbers), start.dtype)
    position, action, one, other = np.array(moves).T
    firsts = np.flatnonzero(np.diff(position, prepend=-1))
    sign = 1 - 2 * states["player"][position]
    value, change = (states["losers"] == 0b10) - (states["losers"] == 0b01).astype(float), 1
    while change > 1e-13:
        for_mover = sign * (value[one] + value[other]) / 2
        best = sign[firsts] * np.maximum.reduceat(for_mover, firsts)
        change = np.abs(best - value[position[firsts]]).max()
        value[position[firsts]] = best
    expected = np.full((len(states), len(Action)), np.nan)
    expected[position, action] = (for_mover + 1) / 2
    return states, expected


def test_first_attacker_wins_matches_the_exact_values():
    table = [[first_attacker_wins(own, other) for other in range(1, 5)] for own in range(1, 5)]
    np.testing.assert_allclose(table, FIRST_ATTACKER, atol=1e-8, rtol=0)


@pytest.mark.parametrize(
    ("sizes", "duels", "options"),
    [
        ((2, 5), 1, {}),
        ((3, 4), 3, {}),
        ((3, 3), 3, {"give_up": True}),
        ((3, 3), 3, {"hp": 3, "may_wait": False, "give_up": True}),
        ((2, 3), 1, {"hp": 13, "level_and_type": "multiply", "types_cancel": False}),
    ],
)
def test_every_position_agrees_with_brute_force(sizes, duels, options):
    teams = [STRONG[: sizes[0]], MIXED[: sizes[1]]]
    setup = set_up("dice_duel", teams=teams, duels=duels, **options)
    states, expected = brute_force(setup)
    games = Games.holding(setup, states)
    values = action_values(View.of(games))
    np.testing.assert_allclose(values, expected, atol=1e-9, rtol=0)


@pytest.mark.parametrize("give_up", [False, True])
def test_in_a_series_of_five_each_value_follows_from_the_next_positions(give_up):
    setup = set_up("dice_duel_tactical", give_up=give_up)
    states = np.concatenate([games.states.copy() for games in random_positions(setup, 3)])

    def solved(states):
        games = Games.holding(setup, states)
        return action_values(View.of(games))

    values = solved(states)
    rows, actions = np.nonzero(~np.isnan(values))
    for row, action, results in zip(
        rows, actions, outcomes(setup, states[rows], actions), strict=True
    ):
        after, seat = np.frombuffer(b"".join(set(results)), states.dtype), states["player"][row]
        best = np.nan_to_num(solved(after)).max(axis=1)
        playing = np.where(after["player"] == seat, best, 1 - best)
        chance = np.where(after["losers"], after["losers"] != 1 << seat, playing).mean()
        assert values[row, action] == pytest.approx(chance, abs=1e-12)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("game", "deals", "mean", "error"),
    [("dice_duel", 200_000, 0.5825, 0.0002), ("dice_duel_tactical", 8000, 0.5647, 0.0003)],
)
def test_mean_minimax_chance_matches_the_known_value(game, deals, mean, error):
    batch = cardclash.make_batch(game, deals, seed=0)
    batch.reset()
    assert_mean(np.nanmax(action_values(batch.view()), axis=1), mean, error)


def test_the_heuristic_is_perfect_in_a_single_duel():
    setup = set_up("dice_duel")
    heuristic = cardclash.load_agent("heuristic", setup)
    for games in random_positions(setup, 200):
        view = View.of(games)
        values = np.nan_to_num(action_values(view))
        assert values[games.rows, heuristic.act(view)] == pytest.approx(values.max(axis=1))


def test_a_duel_that_both_would_rather_lose_is_given_up_by_the_attacker():
    rolled, optional = (set_up("dice_duel", give_up=flag).table for flag in (False, True))
    assert duel_value(rolled, 0.5, won=0.25, lost=0.75, attacking=True) == 0.5
    assert duel_value(optional, 0.5, won=0.25, lost=0.75, attacking=True) == 0.75
    assert duel_value(optional, 0.5, won=0.25, lost=0.75, attacking=False) == 0.25


def test_uncompiled_it_gives_the_same_values():
    setup = set_up("dice_duel", duels=3)
    plain = Setup(setup.game, setup.options, compiled=False)
    values = [action_values(Scenario(each).play("wait").view()) for each in (setup, plain)]
    np.testing.assert_allclose(*values, atol=1e-12)


def test_only_the_mover_of_a_dice_duel_has_values():
    assert np.isnan(action_values(Scenario("dice_duel").view(1))).all()
    with pytest.raises(CardclashError, match="for Dice Duel, not combat"):
        action_values(Scenario("combat").view())
