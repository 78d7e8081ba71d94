"""What a card can expect from the coming bout, judged from public facts alone."""

from ..contract import rule
from .piles import is_face_down, kind_count, line_of, may_fight
from .state import Phase, State
from .table import Table

# The Winner pile comes into it only when no unseen card may fight.
WINNER_WEIGHT = 1e-3


@rule
def prospects(state: State, table: Table, seat: int, card: int) -> tuple[float, float]:
    """The chances that `card` knocks out the opposing card, and that it is knocked out.

    Unless that card is face up and may fight, it is taken to be a random one of the opponent's
    hand among those that may.
    """
    other = 1 - seat
    shown = state.active[other] + 0
    if state.phase != Phase.CHOOSING and shown >= 0 and may_fight(state, other, shown):
        foe = line_of(state, table, other, shown).card
        return table.odds[card, foe, 0] + 0.0, table.odds[card, foe, 1] + 0.0
    unknown = state.held[other] + is_face_down(state, other) - state.known[other]
    share_in_hand = max(unknown, 0.1) / max(unknown + state.deck_size[other], 1)
    kinds = table.decks[state.deck_list[other]].kinds
    total, knocks_out, falls = 1e-9, 0.0, 0.0
    for kind in range(kind_count(state, table, other)):
        tally, foe = state.tally[other, kind], kinds[kind].card
        in_hand = tally.known + (tally.unseen - tally.known) * share_in_hand
        weight = (in_hand + tally.won * WINNER_WEIGHT) * may_fight(state, other, kind)
        total += weight
        knocks_out += weight * table.odds[card, foe, 0]
        falls += weight * table.odds[card, foe, 1]
    return knocks_out / total, falls / total


@rule
def waiting_for(state: State, table: Table, seat: int, kind: int) -> int:
    """The locked cards outside the Loser pile that playing `kind` would unlock."""
    locked = line_of(state, table, seat, kind).unlocks & ~state.unlocked[seat]
    count = 0
    if locked:
        for other in range(kind_count(state, table, seat)):
            count += (locked >> other & 1) * state.tally[seat, other].unseen
    return count
