"""PokéWar: play the card with the best odds, and give up as little as possible for an evolution."""

import math

import numpy as np

from ...envs.contract import Array, Cells, Record, rule
from ...envs.engine.setup import Setup
from ...envs.pokewar.piles import kind_count, line_of, may_fight
from ...envs.pokewar.prospects import clout_left, prospects, waiting_for
from ...envs.pokewar.state import Action, Phase, State
from ...envs.pokewar.table import MAX_DECKS, MAX_IN_PLAY, Table
from .agent import Heuristic

# An average card is worth 1, and the worth grows exponentially with strength.
WORTH_OF_STRENGTH = 2.0
WORTH_OF_UNLOCKING = 0.1
# A locked card waits in the hand for its parent, unless a free redraw beats a bad bout.
FREE_RETREAT = -0.3
LAST_RESORT = -100.0
# For search: the moves to look ahead, and how much a lead in clout means, as fitted to real games.
HORIZON, DECISIVENESS = 16, 1.75


class Notes(Record):
    #: By card and opposing deck.
    worth = Array(np.float32, MAX_IN_PLAY, MAX_DECKS)


def prepare(setup: Setup) -> Notes:
    notes = Notes.blank()
    notes.worth[:] = np.exp(WORTH_OF_STRENGTH * setup.tables["strength"][0])
    return notes


@rule
def choose(state: State, table: Table, notes: Notes, mask: Cells) -> int:
    seat = state.player
    if state.phase == Phase.SETTLING:
        pays = mask[Action.PAY_RETREAT] == 1 and is_worth_its_retreat(state, table, notes, seat)
        return Action.PAY_RETREAT if pays else Action.DISCARD
    best, best_value = 0, -math.inf
    if state.held[seat] > 1:
        for slot in range(state.held[seat]):
            value = value_of_playing(state, table, notes, seat, state.hand[seat, slot])
            if value > best_value:
                best, best_value = slot, value
    return best


@rule
def worth(state: State, table: Table, notes: Notes, seat: int, kind: int) -> float:
    value: float = notes.worth[line_of(state, table, seat, kind).card, state.deck_list[1 - seat]]
    return value


@rule
def value_of_playing(state: State, table: Table, notes: Notes, seat: int, kind: int) -> float:
    line, own_worth = line_of(state, table, seat, kind), worth(state, table, notes, seat, kind)
    if may_fight(state, seat, kind):
        knocks_out, falls, _ = prospects(state, table, seat, line.card)
        unlocks = waiting_for(state, table, seat, kind) > 0
        return knocks_out - falls * own_worth + WORTH_OF_UNLOCKING * unlocks
    if line.parents == 0:
        return 0.0  # It can never fight, so it only blocks a slot.
    is_free = table.cards[line.card].retreat == 0 and state.deck_size[seat] > 0
    if is_free and state.retreats[seat] < table.max_retreats:
        return FREE_RETREAT
    return LAST_RESORT - own_worth


@rule
def is_worth_its_retreat(state: State, table: Table, notes: Notes, seat: int) -> bool:
    evolution = state.active[seat]
    line = line_of(state, table, seat, evolution)
    kept = worth(state, table, notes, seat, evolution) if line.parents else 0.0
    total, count, cost = 0.0, 0, table.cards[line.card].retreat
    if state.in_order[seat]:
        for place in range(state.deck_size[seat] - cost, state.deck_size[seat]):
            total += worth(state, table, notes, seat, state.deck[seat, place])
        return kept >= total
    for kind in range(kind_count(state, table, seat)):
        total += state.tally[seat, kind].unseen * worth(state, table, notes, seat, kind)
        count += state.tally[seat, kind].unseen
    return kept >= cost * total / count


@rule
def estimate(state: State, table: Table, notes: Notes, seat: int) -> float:
    own, opposing = clout_left(state, table, seat), clout_left(state, table, 1 - seat)
    return math.tanh(DECISIVENESS * (own - opposing) / (own + opposing))


HEURISTIC = Heuristic(choose, prepare, HORIZON, estimate)
