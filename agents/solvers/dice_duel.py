"""Dice Duel, solved exactly by minimax over the calls that remain. `max_steps` is left aside.

Between duels a position is the score, the opener and each side's set of fresh Pokémon. The dice
need no search, since a duel's chances follow from the hits that each side still has to land.
"""

import math
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...envs.contract import Array, Cells, Record, is_over, rule
from ...envs.dice_duel import DICE_DUEL
from ...envs.dice_duel.files.teams import TEAM_SIZE
from ...envs.dice_duel.observation import first_call_odds
from ...envs.dice_duel.odds import MAX_HP, race_chance
from ...envs.dice_duel.options import MAX_DUELS
from ...envs.dice_duel.rules import duels_fought, is_fresh, wins_needed
from ...envs.dice_duel.state import Action, Phase, State
from ...envs.dice_duel.table import Table
from ...envs.engine.compile.jit import Kernel, UncompiledKernel
from ...envs.engine.games import Games
from ...envs.engine.seeds import spread_seeds
from ...envs.engine.setup import Setup
from ...envs.engine.view import View
from ...envs.errors import CardclashError
from ...envs.runtime.threads import in_parallel
from ..stochastic import DeterministicAgent
from . import Solver, require_rules_of

SETS = 1 << TEAM_SIZE
SCORES = MAX_DUELS // 2 + 2
SMALLEST_SLICE, LARGEST_SLICE = 64, 2048
SAMPLED_DEALS = 20_000


class Lookup(Record):
    #: `race_chance` for all its arguments.
    race = Array(np.float64, MAX_HP + 1, MAX_HP + 1)
    #: Each set of Pokémon's size, and its places.
    count = Array(np.uint8, SETS)
    places = Array(np.uint8, SETS, TEAM_SIZE)


class Scratch(Record):
    """Working memory for one game at a time. Chances here are `player_0`'s."""

    #: Of winning the game, by each side's wins, the opener, and each side's fresh Pokémon.
    value = Array(np.float64, SCORES, SCORES, 2, SETS, SETS)
    #: Of winning a duel, by who calls first and each side's place.
    duel = Array(np.float64, 2, TEAM_SIZE, TEAM_SIZE)
    #: For each of `player_1`'s first calls, the best answer so far.
    answered = Array(np.float64, TEAM_SIZE)
    #: Each side's sets of fresh Pokémon that can be left after some number of duels.
    sets = Array(np.uint8, 2, SETS)


@cache
def _lookup() -> NDArray[np.void]:
    lookup, hits = Lookup.blank(), range(MAX_HP + 1)
    lookup.race[:] = [[race_chance(own, other) for other in hits] for own in hits]
    for members in range(SETS):
        places = [place for place in range(TEAM_SIZE) if members >> place & 1]
        lookup.count[members] = len(places)
        lookup.places[members, : len(places)] = places
    return lookup.to_array()


@rule
def duel_value(table: Table, chance: float, won: float, lost: float, attacking: bool) -> float:
    """The game's value to a side that wins this duel with `chance` if it is rolled out."""
    if table.may_give_up and won < lost:
        # Both would rather lose this duel and open the next, and the attacker gets there first.
        return lost if attacking else won
    return lost + chance * (won - lost)


@rule
def solve_opening(
    table: Table, lookup: Lookup, scratch: Scratch, wins_0: int, wins_1: int, set_0: int, set_1: int
) -> None:
    """Value one position between duels, for both openers, from those one duel later."""
    if_won, if_lost = scratch.value[wins_0 + 1, wins_1, 1], scratch.value[wins_0, wins_1 + 1, 0]
    count_1 = lookup.count[set_1]
    for index_1 in range(count_1):
        scratch.answered[index_1] = 0
    calling_0 = 0.0
    for index_0 in range(lookup.count[set_0]):
        place_0 = lookup.places[set_0, index_0]
        rest_0, worst = set_0 ^ 1 << place_0, 1.0
        for index_1 in range(count_1):
            place_1 = lookup.places[set_1, index_1]
            rest_1 = set_1 ^ 1 << place_1
            won, lost = if_won[rest_0, rest_1], if_lost[rest_0, rest_1]
            worst = min(
                worst, duel_value(table, scratch.duel[0, place_0, place_1], won, lost, True)
            )
            answer = duel_value(table, scratch.duel[1, place_0, place_1], won, lost, False)
            scratch.answered[index_1] = max(scratch.answered[index_1], answer)
        calling_0 = max(calling_0, worst)
    calling_1 = 1.0
    for index_1 in range(count_1):
        calling_1 = min(calling_1, scratch.answered[index_1])
    if table.may_wait:  # The opener chooses who calls first.
        calling_0, calling_1 = max(calling_0, calling_1), min(calling_0, calling_1)
    scratch.value[wins_0, wins_1, 0, set_0, set_1] = calling_0
    scratch.value[wins_0, wins_1, 1, set_0, set_1] = calling_1


@rule
def list_sets(lookup: Lookup, fresh: int, size: int, sets: Cells) -> int:
    """List the subsets of `fresh` that have `size` members, and return how many there are."""
    found, members = 0, int(fresh)
    while members:
        sets[found] = members
        found += lookup.count[members] == size
        members = (members - 1) & fresh
    return found


@rule
def solve_later_duels(state: State, table: Table, lookup: Lookup, scratch: Scratch) -> None:
    """Value every position that can follow this duel, the last ones first."""
    for place_0 in range(table.team_size[0]):
        for place_1 in range(table.team_size[1]):
            first_0 = first_call_odds(state, table, 0, place_0, place_1)
            first_1 = first_call_odds(state, table, 1, place_1, place_0)
            scratch.duel[0, place_0, place_1] = first_0
            scratch.duel[1, place_0, place_1] = 1 - first_1
    sets_0, sets_1, most_wins = scratch.sets[0], scratch.sets[1], wins_needed(table) - 1
    for fought in range(table.duels - 1, duels_fought(state), -1):
        count_0 = list_sets(lookup, state.fresh[0], table.team_size[0] - fought, sets_0)
        count_1 = list_sets(lookup, state.fresh[1], table.team_size[1] - fought, sets_1)
        fewest = max(state.wins[0], fought - most_wins)
        for wins_0 in range(fewest, min(most_wins, fought - state.wins[1]) + 1):
            for index_0 in range(count_0):
                for index_1 in range(count_1):
                    set_0, set_1 = sets_0[index_0], sets_1[index_1]
                    solve_opening(table, lookup, scratch, wins_0, fought - wins_0, set_0, set_1)


@rule
def stakes(
    state: State, scratch: Scratch, seat: int, place: int, other: int
) -> tuple[float, float]:
    """The game's value to `seat` after its `place` has won against `other`, and after it lost."""
    rest_0 = state.fresh[0] & ~(1 << (other if seat else place))
    rest_1 = state.fresh[1] & ~(1 << (place if seat else other))
    won = scratch.value[state.wins[0] + 1, state.wins[1], 1, rest_0, rest_1]
    lost = scratch.value[state.wins[0], state.wins[1] + 1, 0, rest_0, rest_1]
    return (1 - lost, 1 - won) if seat else (won, lost)


@rule
def value_of_pairing(
    state: State, table: Table, scratch: Scratch, caller: int, place: int, answer: int
) -> float:
    """The game's value to the one who called first."""
    won, lost = stakes(state, scratch, caller, place, answer)
    return duel_value(table, first_call_odds(state, table, caller, place, answer), won, lost, True)


@rule
def value_of_first_call(
    state: State, table: Table, scratch: Scratch, caller: int, place: int
) -> float:
    worst = math.inf
    for answer in range(TEAM_SIZE):
        if is_fresh(state, 1 - caller, answer):
            worst = min(worst, value_of_pairing(state, table, scratch, caller, place, answer))
    return worst


@rule
def value_calls(state: State, table: Table, scratch: Scratch, seat: int, values: Cells) -> None:
    other, their_best = 1 - seat, 0.0
    for place in range(TEAM_SIZE):
        if is_fresh(state, seat, place) and state.phase == Phase.ANSWERING:
            called = state.called[other]
            values[place] = 1 - value_of_pairing(state, table, scratch, other, called, place)
        elif is_fresh(state, seat, place):
            values[place] = value_of_first_call(state, table, scratch, seat, place)
        if is_fresh(state, other, place) and state.phase == Phase.OPENING:
            their_best = max(their_best, value_of_first_call(state, table, scratch, other, place))
    if table.may_wait and state.phase == Phase.OPENING:
        values[Action.WAIT] = 1 - their_best


@rule
def hits_to_land(state: State, seat: int) -> int:
    damage = state.damage[seat, state.called[seat], state.called[1 - seat]]
    return int((state.hp[1 - seat] + damage - 1) // damage)


@rule
def value_rolls(
    state: State, table: Table, lookup: Lookup, scratch: Scratch, seat: int, values: Cells
) -> None:
    won, lost = stakes(state, scratch, seat, state.called[seat], state.called[1 - seat])
    chance = lookup.race[hits_to_land(state, seat), hits_to_land(state, 1 - seat)]
    # After this roll it is the other who may give up first.
    values[Action.ATTACK] = duel_value(table, chance, won, lost, False)
    if table.may_give_up:
        values[Action.GIVE_UP] = lost


def solve_all(
    states: Any, tables: Any, lookups: Any, scratches: Any, seats: Any, values: Any
) -> None:
    table, lookup, scratch = tables[0], lookups[0], scratches[0]
    for row in range(len(states)):
        state, seat = states[row], seats[row]
        if is_over(state) or seat != state.player:
            continue
        solve_later_duels(state, table, lookup, scratch)
        if state.phase == Phase.FIGHTING:
            value_rolls(state, table, lookup, scratch, seat, values[row])
        else:
            value_calls(state, table, scratch, seat, values[row])


@cache
def _kernel(compiled: bool) -> Kernel:
    if compiled:
        return Kernel(solve_all, about="the solver of dice_duel")
    return UncompiledKernel(solve_all, State, Table, Lookup, Scratch)


def action_values(views: View) -> NDArray[np.float64]:
    """By game and action, the mover's chance of winning if both sides then play perfectly.

    It is NaN where the action is not legal.
    """
    setup = views.setup
    if not isinstance(setup.table, Table):
        raise CardclashError(f"this solver is for Dice Duel, not {setup.game.name}")
    kernel, needed = _kernel(setup.compiled), wins_needed(setup.table)
    states, seats = np.ascontiguousarray(views.states), np.array(views.seats, np.int64)
    values = np.full((len(views), len(Action)), np.nan)

    def solve_slice(part: slice) -> None:
        scratches = np.zeros(1, Scratch.dtype)
        scratches["value"][0, needed, :needed, 1] = 1  # The games that `player_0` has won.
        kernel.run(states[part], setup.tables, _lookup(), scratches, seats[part], values[part])

    in_parallel(solve_slice, len(views), SMALLEST_SLICE, LARGEST_SLICE)
    return values


class MinimaxAgent(DeterministicAgent):
    def choose(self, views: View) -> NDArray[np.int64]:
        best: NDArray[np.int64] = views.masks.argmax(axis=1)
        if (free := views.masks.sum(axis=1) > 1).any():
            best[free] = np.nanargmax(action_values(views.select(free)), axis=1)
        return best


def describe(setup: Setup) -> dict[str, Any]:
    """Each deal's value is exact. Where deals vary, their mean comes from a sample."""
    games = Games(setup, SAMPLED_DEALS)
    games.start(games.rows[:16], spread_seeds(0, 16))
    first = View.of(games, games.rows[:16], games.player[:16])
    if (first.observations == first.observations[0]).all():
        return {"player_0 wins": float(np.nanmax(action_values(first.single(0))))}
    games.start(games.rows, spread_seeds(0, SAMPLED_DEALS))
    values = np.nanmax(action_values(View.of(games)), axis=1)
    return {
        "player_0 wins": float(values.mean()),
        "95% margin of that mean": float(1.96 * values.std(ddof=1) / np.sqrt(SAMPLED_DEALS)),
        "deals solved": SAMPLED_DEALS,
    }


def solver(setup: Setup) -> Solver:
    require_rules_of(DICE_DUEL, setup)
    return Solver(lambda setup: MinimaxAgent(), describe, action_values=action_values)
