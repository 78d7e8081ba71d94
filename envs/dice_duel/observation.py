"""What a Dice Duel trainer sees, which is everything."""

from enum import IntEnum
from operator import attrgetter

from ..contract import Cells, Feature, Observation, rule
from .files.teams import MAX_LEVEL, TEAM_SIZE
from .odds import MAX_LEVEL_DAMAGE, USUAL_HP
from .options import MAX_DUELS
from .rules import is_fresh, wins_needed
from .species import TYPES
from .state import NOT_CALLED, Phase, State
from .table import Table


class Outlook(IntEnum):
    MEAN_FIRST = 0
    WORST_FIRST = 1
    MEAN_SECOND = 2
    BEST_SECOND = 3
    DRAWS_OUT = 4


class DiceDuelObservation(Observation):
    level = Feature(
        2, TEAM_SIZE, high=MAX_LEVEL, unit=32, doc="Levels, own and opposing; 0 for an empty place"
    )
    types = Feature(
        2,
        TEAM_SIZE,
        2,
        high=TYPES,
        unit=32,
        doc="Each Pokémon's types, numbered from 1 in the chart's order; 0 for none",
    )
    fresh = Feature(2, TEAM_SIZE, doc="1 for each Pokémon that has not been called yet")
    called = Feature(2, TEAM_SIZE, doc="1 for the Pokémon called in this duel")
    damage = Feature(
        2,
        TEAM_SIZE,
        TEAM_SIZE,
        high=MAX_LEVEL_DAMAGE,
        reaches=attrgetter("highest_damage"),
        unit=2,
        doc="Damage dealt and taken per hit, by own and opposing place; 0 after either's duel",
    )
    odds = Feature(
        2,
        TEAM_SIZE,
        unit=0.25,
        doc="Until both have called, each fresh Pokémon's chance in this duel: as the answer to "
        "the one called, or else called first against the best answer",
    )
    outlook = Feature(
        2,
        TEAM_SIZE,
        len(Outlook),
        unit=0.25,
        doc="Until both have called, each fresh Pokémon's chances against the fresh opponents: "
        "the mean and the worst if it attacks first, the mean and the best if it answers, and the "
        "first of these for its worst opponent",
    )
    hp = Feature(
        2,
        high=USUAL_HP,
        reaches=attrgetter("hp"),
        unit=8,
        doc="HP of the Pokémon called, own and opposing",
    )
    hit = Feature(
        2,
        high=MAX_LEVEL_DAMAGE,
        reaches=attrgetter("highest_damage"),
        unit=2,
        doc="Damage of their hits, once both are called",
    )
    phase = Feature(len(Phase), doc="One of: opening, calling after a wait, answering, fighting")
    wins = Feature(2, high=MAX_DUELS // 2 + 1, doc="Duels won, own and opposing")
    wins_needed = Feature(low=1, high=MAX_DUELS // 2 + 1, unit=2, doc="Duels that win the game")
    may_give_up = Feature(doc="The option `give_up`")
    to_move = Feature(doc="1 on one's own turn")


@rule
def first_call_odds(state: State, table: Table, seat: int, place: int, answer: int) -> float:
    """The chance that `seat` wins the duel by calling `place` first, if `answer` meets it."""
    dealt, taken = state.damage[seat, place, answer], state.damage[1 - seat, answer, place]
    chance: float = table.first_wins[dealt, taken]
    return chance


@rule
def duel_odds(state: State, table: Table, seat: int, place: int) -> float:
    other = 1 - seat
    if state.called[other] != NOT_CALLED:
        return 1 - first_call_odds(state, table, other, state.called[other], place)
    worst = 1.0
    for answer in range(TEAM_SIZE):
        if is_fresh(state, other, answer):
            worst = min(worst, first_call_odds(state, table, seat, place, answer))
    return worst


@rule
def mean_odds(state: State, table: Table, seat: int, place: int) -> float:
    total, opponents = 0.0, 0
    for other in range(TEAM_SIZE):
        fresh = is_fresh(state, 1 - seat, other)
        total += fresh * first_call_odds(state, table, seat, place, other)
        opponents += fresh
    return total / max(opponents, 1)


@rule
def observe_outlook(state: State, table: Table, seat: int, place: int, row: Cells) -> None:
    worst, total, best, drawn_out, opponents = 1.0, 0.0, 0.0, 0.0, 0
    for other in range(TEAM_SIZE):
        if is_fresh(state, 1 - seat, other):
            first = first_call_odds(state, table, seat, place, other)
            second = 1 - first_call_odds(state, table, 1 - seat, other, place)
            if first <= worst:
                # Of equally good answers, the opponent would spend the weakest.
                worth = mean_odds(state, table, 1 - seat, other)
                worst, drawn_out = first, worth if first < worst else min(worth, drawn_out)
            total, best, opponents = total + second, max(best, second), opponents + 1
    row[Outlook.MEAN_FIRST], row[Outlook.WORST_FIRST] = mean_odds(state, table, seat, place), worst
    row[Outlook.MEAN_SECOND], row[Outlook.BEST_SECOND] = total / max(opponents, 1), best
    row[Outlook.DRAWS_OUT] = drawn_out


@rule
def observe(state: State, table: Table, seat: int, out: DiceDuelObservation) -> None:
    for side in range(2):
        observe_team(state, table, seat ^ side, side, out)
    for place in range(TEAM_SIZE):
        in_play = out.fresh[0, place] + out.called[0, place]
        for target in range(TEAM_SIZE):
            both = in_play * (out.fresh[1, target] + out.called[1, target])
            out.damage[0, place, target] = both * state.damage[seat, place, target]
            out.damage[1, place, target] = both * state.damage[1 - seat, target, place]
    out.phase[state.phase] = 1
    out.wins_needed = wins_needed(table)
    out.may_give_up = table.may_give_up
    out.to_move = state.player == seat


@rule
def observe_team(
    state: State, table: Table, owner: int, side: int, out: DiceDuelObservation
) -> None:
    called = state.called[owner]
    for place in range(table.team_size[owner]):
        kind = table.roster[state.species[owner, place]]
        out.level[side, place] = state.level[owner, place]
        out.types[side, place, 0] = kind.type_numbers[0]
        out.types[side, place, 1] = kind.type_numbers[1]
        out.fresh[side, place] = is_fresh(state, owner, place)
    out.hp[side] = state.hp[owner]
    out.wins[side] = state.wins[owner]
    if called != NOT_CALLED:
        out.called[side, called] = 1
    if state.phase == Phase.FIGHTING:
        out.hit[side] = state.damage[owner, called, state.called[1 - owner]]
        return
    for place in range(TEAM_SIZE):
        if is_fresh(state, owner, place):
            observe_outlook(state, table, owner, place, out.outlook[side, place])
            if called == NOT_CALLED:
                out.odds[side, place] = duel_odds(state, table, owner, place)
