"""What a card can expect from the coming bout, judged from public facts alone."""

from ..contract import rule
from .piles import is_face_down, kind_count, line_of, may_fight
from .state import KindCounts, Phase, State
from .stats import NONE
from .table import Table

# The Winner pile comes into it only when no unseen card may fight.
WINNER_WEIGHT = 1e-3


@rule
def shown_foe(state: State, seat: int) -> int:
    """The kind that `seat` has face up and may fight with, or NONE."""
    kind: int = state.active[seat]
    settled = state.phase != Phase.CHOOSING and kind != NONE and may_fight(state, seat, kind)
    return kind if settled else NONE


@rule
def share_in_hand(state: State, seat: int) -> float:
    """The chance that an unseen card of `seat` is in the hand, if it is not known to be."""
    if state.in_order[seat]:  # The whole hand is known, so the deck is a last resort too.
        return WINNER_WEIGHT
    unknown = state.held[seat] + is_face_down(state, seat) - state.known[seat]
    share: float = max(unknown, 0.1) / max(unknown + state.deck_size[seat], 1)
    return share


@rule
def likelihood(tally: KindCounts, share: float) -> float:
    return tally.known + (tally.unseen - tally.known) * share + tally.won * WINNER_WEIGHT


@rule
def prospects(state: State, table: Table, seat: int, card: int) -> tuple[float, float, float]:
    """The chances that `card` knocks out the opposing card and that it is knocked out, and the
    clout that the opponent can expect to lose.

    Unless that card is face up and may fight, it is taken to be a random one of the opponent's
    hand among those that may.
    """
    other, own_list = 1 - seat, state.deck_list[seat]
    listed, odds = table.decks[state.deck_list[other]], table.odds[card]
    shown = shown_foe(state, other)
    if shown != NONE:
        foe = listed.kinds[shown].card
        chance = odds[foe, 0] + 0.0
        return chance, odds[foe, 1] + 0.0, chance * table.clout[foe, own_list]
    share, unlocked, tallies = share_in_hand(state, other), state.unlocked[other], state.tally
    total, knocks_out, falls, spoils = 1e-9, 0.0, 0.0, 0.0
    for kind in range(listed.kind_count):
        weight = likelihood(tallies[other, kind], share) * (unlocked >> kind & 1)
        foe = listed.kinds[kind].card
        total += weight
        knocks_out += weight * odds[foe, 0]
        falls += weight * odds[foe, 1]
        spoils += weight * odds[foe, 0] * table.clout[foe, own_list]
    return knocks_out / total, falls / total, spoils / total


@rule
def clout_left(state: State, table: Table, seat: int) -> float:
    """Of the cards outside the Loser pile. It is never quite 0, so that it can be divided by."""
    listed, opposing, clout = table.decks[state.deck_list[seat]], state.deck_list[1 - seat], 1e-9
    for kind in range(listed.kind_count):
        line = listed.kinds[kind]
        clout += (line.copies - state.tally[seat, kind].lost) * table.clout[line.card, opposing]
    return clout


@rule
def waiting_for(state: State, table: Table, seat: int, kind: int) -> int:
    """The locked cards outside the Loser pile that playing `kind` would unlock."""
    locked = line_of(state, table, seat, kind).unlocks & ~state.unlocked[seat]
    count = 0
    if locked:
        for other in range(kind_count(state, table, seat)):
            count += (locked >> other & 1) * state.tally[seat, other].unseen
    return count
