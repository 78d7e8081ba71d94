"""Dealing and drawing abilities and items."""

from ...contract import Log, below, emit, rule, whisper
from ..card_table import CardTable
from ..cards import MAX_ABILITIES
from ..state import ABILITIES, NO_CARD, NOBODY, SUPPORT, Happening, Pile, State
from ..table import Table, cards_of


@rule
def taken_cards(state: State, table: Table) -> int:
    """The support cards that somebody is known to have or to have had, as bits."""
    taken = state.discarded
    for seat in range(table.players):
        for slot in range(SUPPORT):
            if state.support[seat, slot] != NO_CARD:
                taken |= 1 << state.support[seat, slot]
    return taken


@rule
def deal_abilities(state: State, table: Table) -> None:
    """Fill each blank ability slot with one that nobody has."""
    taken, count = taken_cards(state, table), cards_of(state, table).ability_count
    for seat in range(table.players):
        for slot in range(ABILITIES):
            while state.support[seat, slot] == NO_CARD:
                card = below(state, count)
                if not taken >> card & 1:
                    taken |= 1 << card
                    state.support[seat, slot] = card


@rule
def draw_shuffled(state: State, seat: int, count: int) -> int:
    """Move one of the `count` shuffled cards to the hand, and return its slot."""
    position = below(state, count)
    for slot in range(SUPPORT):
        position -= state.pile[seat, slot] == Pile.SHUFFLED
        if position < 0:
            state.pile[seat, slot] = Pile.HAND
            break
    return slot


@rule
def deck_size(state: State, seat: int) -> int:
    size: int = state.shuffled[seat] + state.under_count[seat]
    return size


@rule
def draw_card(state: State, seat: int) -> int:
    """Move the top card of a deck to the hand, and return its slot. There must be one."""
    state.held[seat] += 1
    if state.shuffled[seat]:
        state.shuffled[seat] -= 1
        return draw_shuffled(state, seat, state.shuffled[seat] + 1)
    slot = int(state.under[seat, 0])
    for position in range(1, ABILITIES):
        state.under[seat, position - 1] = state.under[seat, position]
    state.under[seat, ABILITIES - 1] = 0
    state.under_count[seat] -= 1
    state.pile[seat, slot] = Pile.HAND
    return slot


@rule
def draw_up_to(state: State, seat: int, hand: int, log: Log) -> None:
    while state.held[seat] < hand and deck_size(state, seat):
        slot = draw_card(state, seat)
        if state.played[seat, slot]:
            emit(log, Happening.DREW, seat, state.support[seat, slot])
        else:
            emit(log, Happening.DREW_UNSEEN, seat)
            whisper(log, Happening.DREW, seat, state.support[seat, slot])


@rule
def leftovers_for(cards: CardTable, taken: int, slot: int) -> int:
    """The cards of a slot's kind that nobody took, as bits."""
    if slot < ABILITIES:
        return (1 << cards.ability_count) - 1 & ~taken
    return (1 << cards.item_count) - 1 << MAX_ABILITIES & ~taken


@rule
def draw_leftover(state: State, table: Table, seat: int, log: Log) -> None:
    """A card that nobody took comes face up, in the slot of a used one or of the deck's top one."""
    cards, taken, slot = cards_of(state, table), taken_cards(state, table), NOBODY
    for each in range(SUPPORT - 1, -1, -1):
        if state.pile[seat, each] == Pile.GONE and leftovers_for(cards, taken, each):
            slot = each
    if slot != NOBODY:
        state.pile[seat, slot] = Pile.HAND
        state.held[seat] += 1
    elif deck_size(state, seat):
        slot = draw_card(state, seat)
    else:
        return
    state.played[seat, slot] = True
    leftovers = leftovers_for(cards, taken, slot)
    if leftovers:
        emit(log, Happening.DISCARDED, seat, state.support[seat, slot])
        state.discarded |= 1 << state.support[seat, slot]
        state.support[seat, slot] = random_bit(state, leftovers)
    emit(log, Happening.DREW, seat, state.support[seat, slot])


@rule
def random_bit(state: State, bits: int) -> int:
    """The place of one of the bits that are set. There must be one."""
    count = place = 0
    while bits >> place:
        count += bits >> place & 1
        place += 1
    skipped = below(state, count)
    while skipped >= 0:
        place -= 1
        skipped -= bits >> place & 1
    return place
