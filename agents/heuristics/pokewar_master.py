"""Tactical PokéWar's `master`: it works out which card the opponent will choose, and meets that.

The heuristic takes the opposing card to be a random one. But an opponent chooses too, and card
counting says what they choose from, exactly so once their deck is empty.
"""

import math

from ...envs.contract import Cells, rule
from ...envs.pokewar.piles import is_face_down, kind_count, line_of, may_fight
from ...envs.pokewar.prospects import clout_left, likelihood, share_in_hand, shown_foe, waiting_for
from ...envs.pokewar.state import Phase, State
from ...envs.pokewar.stats import NONE
from ...envs.pokewar.table import Table
from .agent import Heuristic
from .pokewar import WORTH_OF_UNLOCKING, Notes, prepare, value_of_playing
from .pokewar import choose as usual_choice

# How fast a card's worth grows with its edge, for one's own cards and for the opponent's.
OWN_GROWTH, OPPOSING_GROWTH = 2.3, 1.0
CAUTION = 1.15
#: The chance that the opponent chooses as the heuristic would, and not at random.
TRUST = 0.5
#: A card that waits can still meet an average foe later. This share of that bout is its price.
PATIENCE = 0.3


@rule
def copies_left(state: State, table: Table, seat: int, kind: int) -> int:
    left: int = line_of(state, table, seat, kind).copies - state.tally[seat, kind].lost
    return left


@rule
def edge(state: State, table: Table, seat: int, card: int) -> float:
    """Halfway between the card's strength against the whole opposing deck and against its rest."""
    other, total, count = 1 - seat, 0.0, 1e-9
    for kind in range(kind_count(state, table, other)):
        foe = line_of(state, table, other, kind).card
        copies = copies_left(state, table, other, kind)
        total += copies * (table.odds[card, foe, 0] - table.odds[card, foe, 1])
        count += copies
    mean: float = (table.strength[card, state.deck_list[other]] + total / count) / 2
    return mean


@rule
def chance_of_none(wanted: int, pool: int, draws: int) -> float:
    """That none of `wanted` cards is among those drawn from the pool."""
    chance = 1.0
    for drawn in range(min(draws, pool)):
        chance *= max(pool - wanted - drawn, 0) / (pool - drawn)
    return chance


@rule
def chance_of_playing(state: State, table: Table, notes: Notes, seat: int, kind: int) -> float:
    """That `kind` is the heuristic's favourite fighter in the hand of `seat`, from public facts."""
    shown, tally = shown_foe(state, seat), state.tally[seat, kind]
    if shown != NONE:
        return 1.0 if kind == shown else 0.0
    if tally.unseen == 0 or not may_fight(state, seat, kind):
        return 0.0
    value, share = value_of_playing(state, table, notes, seat, kind), share_in_hand(state, seat)
    pool, better, as_good, holds_equal, equals = 0, 0, 0, False, 0.0
    for rival in range(kind_count(state, table, seat)):
        unseen, known = state.tally[seat, rival].unseen, state.tally[seat, rival].known
        pool += unseen - known
        if unseen == 0 or not may_fight(state, seat, rival):
            continue
        lead = value_of_playing(state, table, notes, seat, rival) - value
        if lead > 0 and known > 0:
            return 0.0
        better += unseen * (lead > 0)
        as_good += unseen * (lead >= 0)
        if lead == 0:
            holds_equal |= known > 0
            equals += known + (unseen - known) * share
    draws = state.held[seat] + is_face_down(state, seat) - state.known[seat]
    all_worse = 0.0 if holds_equal else chance_of_none(as_good, pool, draws)
    # Equal favourites share their chance by how many of each the hand is likely to hold.
    own: float = tally.known + (tally.unseen - tally.known) * share
    return (chance_of_none(better, pool, draws) - all_worse) * own / equals


@rule
def value_of_fighting(state: State, table: Table, notes: Notes, seat: int, kind: int) -> float:
    other, card = 1 - seat, line_of(state, table, seat, kind).card
    # Who is ahead gains by an even trade, and who is behind must keep every card.
    scarcity = clout_left(state, table, other) / clout_left(state, table, seat)
    stake = CAUTION * scarcity * math.exp(OWN_GROWTH * edge(state, table, seat, card))
    chosen, chances, later, count = 0.0, 1e-9, 0.0, 1e-9
    share, random, weights = share_in_hand(state, other), 0.0, 1e-9
    for foe_kind in range(kind_count(state, table, other)):
        foe = line_of(state, table, other, foe_kind).card
        spoils = math.exp(OPPOSING_GROWTH * edge(state, table, other, foe))
        gain = table.odds[card, foe, 0] * spoils - table.odds[card, foe, 1] * stake
        chance = chance_of_playing(state, table, notes, other, foe_kind)
        copies = copies_left(state, table, other, foe_kind)
        weight = likelihood(state.tally[other, foe_kind], share) * may_fight(state, other, foe_kind)
        chosen, chances = chosen + chance * gain, chances + chance
        random, weights = random + weight * gain, weights + weight
        later, count = later + copies * gain, count + copies
    unlocking = WORTH_OF_UNLOCKING * (waiting_for(state, table, seat, kind) > 0)
    trust = TRUST if shown_foe(state, other) == NONE else 1.0
    now = trust * chosen / chances + (1 - trust) * random / weights
    return now - PATIENCE * later / count + unlocking


@rule
def choose(state: State, table: Table, notes: Notes, mask: Cells) -> int:
    seat = state.player
    if state.phase == Phase.SETTLING or state.held[seat] == 1:
        return usual_choice(state, table, notes, mask)
    best, best_value = 0, -math.inf
    for slot in range(state.held[seat]):
        kind = state.hand[seat, slot]
        if may_fight(state, seat, kind):
            value = value_of_fighting(state, table, notes, seat, kind)
        else:
            value = value_of_playing(state, table, notes, seat, kind)
        if value > best_value:
            best, best_value = slot, value
    return best


MASTER = Heuristic(choose, prepare)
