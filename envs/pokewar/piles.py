"""Moving cards between a player's deck, hand, the table and the two piles."""

from ..contract import Log, emit, open_stream, rule, shuffle, whisper
from .options import MAX_HAND
from .state import Happening, Phase, State
from .stats import NONE
from .table import Kind, Table

# The first two streams shuffle the players' decks.
DEAL_STREAM, COIN_STREAM = 2, 3


@rule
def line_of(state: State, table: Table, seat: int, kind: int) -> Kind:
    return table.decks[state.deck_list[seat]].kinds[kind]


@rule
def kind_count(state: State, table: Table, seat: int) -> int:
    return table.decks[state.deck_list[seat]].kind_count


@rule
def may_fight(state: State, seat: int, kind: int) -> bool:
    unlocked: int = state.unlocked[seat]
    return unlocked >> kind & 1 == 1


@rule
def is_face_down(state: State, seat: int) -> bool:
    return state.phase == Phase.CHOOSING and state.player > seat


@rule
def cards_left(state: State, table: Table, seat: int) -> int:
    """The cards outside the Loser pile."""
    left: int = table.decks[state.deck_list[seat]].total - state.lost[seat]
    return left


@rule
def put_on_deck(state: State, seat: int, kind: int) -> None:
    state.deck[seat, state.deck_size[seat]] = kind
    state.deck_size[seat] += 1
    state.tally[seat, kind].unseen += 1


@rule
def take_from_deck(state: State, seat: int) -> int:
    state.deck_size[seat] -= 1
    kind: int = state.deck[seat, state.deck_size[seat]]
    state.deck[seat, state.deck_size[seat]] = 0
    return kind


@rule
def shuffle_deck(state: State, seat: int) -> None:
    open_stream(state, seat, state.shuffles[seat])
    state.shuffles[seat] += 1
    state.in_order[seat] = False
    shuffle(state, state.deck[seat], state.deck_size[seat])


@rule
def reshuffle_decks(state: State, table: Table) -> None:
    for seat in range(2):
        if not state.in_order[seat]:
            shuffle(state, state.deck[seat], state.deck_size[seat])


@rule
def reshuffle_winners(state: State, table: Table, log: Log, seat: int) -> None:
    """With the deck empty, anyone who counts cards knows the hand."""
    state.known[seat], state.won[seat] = state.held[seat], 0
    for place in range(MAX_HAND):
        state.retreated[seat, place] = 0
    for kind in range(kind_count(state, table, seat)):
        tally = state.tally[seat, kind]
        tally.known = tally.unseen
        for _ in range(tally.won):
            put_on_deck(state, seat, kind)
        tally.won = 0
    if table.shuffle_winners:
        shuffle_deck(state, seat)
    else:
        restore_order(state, seat)
    emit(log, Happening.RESHUFFLES, seat, state.deck_size[seat])


@rule
def restore_order(state: State, seat: int) -> None:
    """The new deck is the Winner pile turned over, so the card that won first is on top."""
    size = state.deck_size[seat]
    for place in range(size):
        state.deck[seat, size - 1 - place] = state.winners[seat, place]
        state.winners[seat, place] = 0
    state.in_order[seat] = True


@rule
def fill_hand(state: State, table: Table, log: Log, seat: int) -> None:
    while state.held[seat] < table.hand_size and state.deck_size[seat] + state.won[seat] > 0:
        if state.deck_size[seat] == 0:
            reshuffle_winners(state, table, log, seat)
        kind = take_from_deck(state, seat)
        state.hand[seat, state.held[seat]] = kind
        state.held[seat] += 1
        if state.in_order[seat]:
            state.tally[seat, kind].known += 1
            state.known[seat] += 1
            state.newest_known[seat] = kind + 1
        whisper(log, Happening.DRAWS, seat, line_of(state, table, seat, kind).card)


@rule
def play_from_hand(state: State, seat: int, slot: int) -> None:
    state.active[seat] = state.hand[seat, slot]
    state.held[seat] -= 1
    for later in range(slot, state.held[seat]):
        state.hand[seat, later] = state.hand[seat, later + 1]
    state.hand[seat, state.held[seat]] = 0


@rule
def note_retreat(state: State, seat: int, kind: int) -> None:
    unknown = state.held[seat] - state.known[seat]
    if unknown > 0:
        state.retreated[seat, unknown - 1] = kind + 1


@rule
def forget_retreat(state: State, seat: int, kind: int) -> None:
    """A copy of `kind` has come to light, and may be the one that retreated last."""
    for place in range(MAX_HAND - 1, -1, -1):
        if state.retreated[seat, place] == kind + 1:
            state.retreated[seat, place] = 0
            return


@rule
def turn_up(state: State, table: Table, log: Log, seat: int) -> None:
    kind = state.active[seat]
    tally = state.tally[seat, kind]
    was_known = tally.known > 0
    tally.unseen -= 1
    tally.known -= was_known
    state.known[seat] -= was_known
    if state.newest_known[seat] == kind + 1:
        state.newest_known[seat] = 0
    if table.hand_size > 1 and not was_known:
        forget_retreat(state, seat, kind)
        # Nobody sees which slot it came from. Taking it for the oldest rules out nothing true.
        for place in range(1, MAX_HAND):
            state.retreated[seat, place - 1] = state.retreated[seat, place]
    emit(log, Happening.SHOWS, seat, line_of(state, table, seat, kind).card)


@rule
def take_from_table(state: State, seat: int) -> int:
    kind: int = state.active[seat]
    state.active[seat] = NONE
    return kind


@rule
def put_on_pile(state: State, table: Table, seat: int, kind: int, loser: bool) -> None:
    state.unlocked[seat] |= line_of(state, table, seat, kind).unlocks
    if not (loser or table.shuffle_winners):
        state.winners[seat, state.won[seat]] = kind
    state.tally[seat, kind].lost += loser
    state.lost[seat] += loser
    state.tally[seat, kind].won += not loser
    state.won[seat] += not loser
    if loser:
        state.lost_this_bout, state.quiet_bouts = True, 0
