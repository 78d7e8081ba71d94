"""Dice Duel: look one duel ahead, and count what each Pokémon would be worth in later ones."""

import math

from ...envs.contract import Cells, rule
from ...envs.dice_duel.files.teams import TEAM_SIZE
from ...envs.dice_duel.observation import first_call_odds, mean_odds
from ...envs.dice_duel.rules import duels_fought, is_fresh
from ...envs.dice_duel.state import Action, Phase, State
from ...envs.dice_duel.table import Table
from .agent import Heuristic, NoNotes


@rule
def worth_keeping(state: State, table: Table, seat: int, place: int) -> float:
    """Its mean chance against the fresh opponents, if another duel can follow."""
    return 0.0 if duels_fought(state) + 1 == table.duels else mean_odds(state, table, seat, place)


@rule
def worth_of_team(state: State, table: Table, seat: int) -> tuple[float, ...]:
    """A tuple, because a rule cannot allocate an array."""
    return (
        worth_keeping(state, table, seat, 0),
        worth_keeping(state, table, seat, 1),
        worth_keeping(state, table, seat, 2),
        worth_keeping(state, table, seat, 3),
        worth_keeping(state, table, seat, 4),
        worth_keeping(state, table, seat, 5),
    )


@rule
def best_answer(
    state: State, table: Table, caller: int, place: int, worth: tuple[float, ...]
) -> tuple[int, float]:
    """The answer to a first call, and what that leaves the caller. `worth` is the answerer's."""
    choice, least = 0, math.inf
    for answer in range(TEAM_SIZE):
        if is_fresh(state, 1 - caller, answer):
            value = first_call_odds(state, table, caller, place, answer) + worth[answer]
            if value < least:
                choice, least = answer, value
    return choice, least


@rule
def best_first_call(
    state: State, table: Table, caller: int, own: tuple[float, ...], opposing: tuple[float, ...]
) -> tuple[int, float]:
    choice, most = 0, -math.inf
    for place in range(TEAM_SIZE):
        if is_fresh(state, caller, place):
            value = best_answer(state, table, caller, place, opposing)[1] - own[place]
            if value > most:
                choice, most = place, value
    return choice, most


@rule
def choose(state: State, table: Table, notes: NoNotes, mask: Cells) -> int:
    if state.phase == Phase.FIGHTING:
        return Action.ATTACK
    seat, other = int(state.player), 1 - state.player
    own = worth_of_team(state, table, seat)
    if state.phase == Phase.ANSWERING:
        return best_answer(state, table, other, state.called[other], own)[0]
    opposing = worth_of_team(state, table, other)
    place, value = best_first_call(state, table, seat, own, opposing)
    if mask[Action.WAIT] and 1 - best_first_call(state, table, other, opposing, own)[1] > value:
        return Action.WAIT
    return place


HEURISTIC = Heuristic(choose)
