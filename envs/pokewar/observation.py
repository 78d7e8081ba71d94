"""What a PokéWar player sees, and what they cannot."""

from enum import IntEnum
from operator import attrgetter

from ..contract import Cells, Feature, Observation, below, rule, shuffle
from .cards import MAX_DECK, MAX_RETREAT, TYPES
from .effects import MAX_POINTS
from .options import MAX_HAND, MAX_RETREATS, USUAL_QUIET_BOUTS
from .piles import cards_left, is_face_down, kind_count, line_of, may_fight, play_from_hand
from .prospects import clout_left, prospects, waiting_for
from .state import Phase, State
from .stats import NONE
from .table import MAX_IN_PLAY, TRAITS, Table

MAX_NUMBER = 158 + MAX_IN_PLAY


class CardColumn(IntEnum):
    """A card's row. Its traits follow these."""

    NUMBER = 0
    MAY_FIGHT = 1
    LOCKED = 2
    KNOCKS_OUT = 3
    FALLS = 4
    STRENGTH = 5
    UNLOCKS = 6
    PARENTS = 7
    STAKE = 8
    SPOILS = 9


class Where(IntEnum):
    """Where a card of a deck list is, as far as the observer can tell."""

    LOSER_PILE = 1
    WINNER_PILE = 2
    TABLE = 3
    HAND = 4
    UNSEEN = 5


FIRST_TRAIT = len(CardColumn)
# The low, high and unit of each column.
LOW, HIGH, UNIT = zip(
    (0, MAX_NUMBER, 256),
    *[(0, 1, 1)] * 2,
    *[(0, 1, 0.5)] * 2,
    (-1, 1, 0.5),
    *[(0, MAX_DECK, 4)] * 2,
    (0, 1, 0.125),
    (0, 1, 0.03125),
    (0, MAX_POINTS, 128),
    *[(0, len(TYPES), 16)] * 3,
    (0, MAX_RETREAT, 2),
    *[(0, MAX_POINTS, 64)] * 2,
    *[(0, 1, 2)] * 3,
    strict=True,
)


def card_rows(rows: int, doc: str) -> Feature:
    return Feature(rows, FIRST_TRAIT + TRAITS, low=LOW, high=HIGH, unit=UNIT, doc=doc)


class PokeWarObservation(Observation):
    hand = card_rows(MAX_HAND, "A card row for each hand slot; zeros for an empty one")
    active = card_rows(
        2, "A card row for one's own card on the table, and the opposing face-up one"
    )
    phase = Feature(len(Phase), doc="One of: playing face down, settling an evolution, face up")
    to_move = Feature(doc="1 on one's own turn")
    seat = Feature(doc="0 for `player_0`, 1 for `player_1`")
    hand_size = Feature(high=MAX_HAND, unit=4, doc="The option")
    held = Feature(2, high=MAX_HAND, unit=4, doc="Cards in hand, own and opposing")
    deck_size = Feature(2, high=MAX_DECK, unit=16, doc="Cards in each deck")
    winners = Feature(2, high=MAX_DECK, unit=16, doc="Cards in each Winner pile")
    losers = Feature(2, high=MAX_DECK, unit=16, doc="Cards in each Loser pile")
    lead = Feature(
        low=-MAX_DECK, high=MAX_DECK, unit=8, doc="Own less opposing cards outside the Loser pile"
    )
    clout = Feature(unit=0.5, doc="One's share of the clout of all cards outside the Loser piles")
    retreats = Feature(2, high=MAX_RETREATS, unit=8, doc="Retreats paid in this bout")
    quiet_bouts = Feature(
        high=USUAL_QUIET_BOUTS,
        reaches=attrgetter("max_quiet_bouts"),
        unit=16,
        doc="Bouts since a card was last lost",
    )
    lost_this_bout = Feature(doc="1 if a card has reached a Loser pile in this bout")
    deck_lists = Feature(
        2,
        MAX_DECK,
        low=-MAX_NUMBER,
        high=MAX_NUMBER,
        unit=512,
        doc="The number of every card in each list, negative while it is locked; then zeros",
    )
    places = Feature(
        2,
        MAX_DECK,
        high=max(Where),
        unit=16,
        doc="Where each of those is: 1 Loser pile, 2 Winner pile, 3 table, 4 hand, 5 unseen",
    )


@rule
def describe(
    state: State,
    table: Table,
    owner: int,
    kind: int,
    own: bool,
    clout: tuple[float, float],
    row: Cells,
) -> None:
    line = line_of(state, table, owner, kind)
    card, fights = line.card, may_fight(state, owner, kind)
    row[CardColumn.NUMBER] = table.decks[state.deck_list[owner]].number_of[line.start]
    row[CardColumn.MAY_FIGHT], row[CardColumn.LOCKED] = fights, not fights
    if own:
        row[CardColumn.KNOCKS_OUT], row[CardColumn.FALLS], spoils = prospects(
            state, table, owner, card
        )
        row[CardColumn.SPOILS] = spoils / clout[1]
    row[CardColumn.STAKE] = table.clout[card, state.deck_list[1 - owner]] / clout[0 if own else 1]
    row[CardColumn.STRENGTH] = table.strength[card, state.deck_list[1 - owner]]
    row[CardColumn.UNLOCKS] = waiting_for(state, table, owner, kind)
    row[CardColumn.PARENTS] = 0 if fights else line.parents
    for trait in range(TRAITS):
        row[FIRST_TRAIT + trait] = table.traits[card, trait]


@rule
def locate(card: int, where: int, places: Cells) -> None:
    """The observer knows where one more of the unseen copies from `card` on is."""
    while places[card] != Where.UNSEEN:
        card += 1
    places[card] = where


@rule
def list_cards(state: State, table: Table, seat: int, side: int, out: PokeWarObservation) -> None:
    """Copies of a kind are alike, so the first ones stand for those in the piles."""
    owner = seat ^ side
    listed, unlocked = table.decks[state.deck_list[owner]], state.unlocked[owner]
    numbers, places = out.deck_lists[side], out.places[side]
    for card in range(listed.total):
        numbers[card] = listed.number_of[card] * (2 * (unlocked >> listed.kind_of[card] & 1) - 1)
    for card in range(listed.total):
        tally, copy = state.tally[owner, listed.kind_of[card]], listed.copy_of[card]
        played = listed.kinds[listed.kind_of[card]].copies - tally.unseen
        passed = (copy >= tally.lost) + (copy >= tally.lost + tally.won) + (copy >= played)
        places[card] = Where.LOSER_PILE + passed + (copy >= played + tally.known * side)
    if side == 0:
        for slot in range(state.held[owner]):
            locate(listed.kinds[state.hand[owner, slot]].start, Where.HAND, places)
        if is_face_down(state, owner):
            locate(listed.kinds[state.active[owner]].start, Where.TABLE, places)


@rule
def observe(state: State, table: Table, seat: int, out: PokeWarObservation) -> None:
    clout = clout_left(state, table, seat), clout_left(state, table, 1 - seat)
    out.clout = clout[0] / (clout[0] + clout[1])
    for slot in range(state.held[seat]):
        describe(state, table, seat, state.hand[seat, slot], True, clout, out.hand[slot])
    for side in range(2):
        owner = seat ^ side
        list_cards(state, table, seat, side, out)
        shown = NONE if side and is_face_down(state, owner) else state.active[owner]
        if shown != NONE:
            describe(state, table, owner, shown, side == 0, clout, out.active[side])
        out.held[side], out.deck_size[side] = state.held[owner], state.deck_size[owner]
        out.winners[side], out.losers[side] = state.won[owner], state.lost[owner]
        out.retreats[side] = state.retreats[owner]
    out.phase[state.phase] = 1
    out.to_move, out.seat, out.hand_size = state.player == seat, seat, table.hand_size
    out.lead = cards_left(state, table, seat) - cards_left(state, table, 1 - seat)
    out.quiet_bouts, out.lost_this_bout = state.quiet_bouts, state.lost_this_bout


@rule
def redact(state: State, table: Table, seat: int) -> None:
    other = 1 - seat
    for owner in range(2):
        if not state.in_order[owner]:
            for place in range(MAX_DECK):
                state.deck[owner, place] = 0
    for slot in range(MAX_HAND):
        state.hand[other, slot] = 0
    if is_face_down(state, other):
        state.active[other] = NONE


@rule
def redeal(state: State, table: Table, seat: int) -> None:
    if not state.in_order[seat]:
        redeal_own_deck(state, table, seat)
    redeal_opponent(state, table, 1 - seat)


@rule
def redeal_own_deck(state: State, table: Table, seat: int) -> None:
    count = 0
    for kind in range(kind_count(state, table, seat)):
        copies = state.tally[seat, kind].unseen
        copies -= is_face_down(state, seat) and state.active[seat] == kind
        for slot in range(state.held[seat]):
            copies -= state.hand[seat, slot] == kind
        for _ in range(copies):
            state.deck[seat, count] = kind
            count += 1
    shuffle(state, state.deck[seat], count)


@rule
def redeal_opponent(state: State, table: Table, seat: int) -> None:
    """The hand is the cards known to be in it, and then unseen ones drawn from the oldest on.

    A card that has retreated joins the deck only after those that were drawn before it did.
    """
    count = held = 0
    for kind in range(kind_count(state, table, seat)):
        tally = state.tally[seat, kind]
        for _ in range(tally.known):
            state.hand[seat, held] = kind
            held += 1
        copies = 0 if state.in_order[seat] else tally.unseen - tally.known
        for place in range(MAX_HAND):
            copies -= state.retreated[seat, place] == kind + 1
        for _ in range(copies):
            state.deck[seat, count] = kind
            count += 1
    shuffle(state, state.deck[seat], count)
    order_known_cards(state, seat, held)
    for place in range(state.held[seat] + is_face_down(state, seat) - held):
        count -= 1
        state.hand[seat, held + place], state.deck[seat, count] = state.deck[seat, count], 0
        if state.retreated[seat, place]:
            state.deck[seat, count] = state.retreated[seat, place] - 1
            count += 1
            shuffle(state, state.deck[seat], count)
    if is_face_down(state, seat):
        state.held[seat] += 1
        play_from_hand(state, seat, below(state, state.held[seat]) if state.held[seat] > 1 else 0)


@rule
def order_known_cards(state: State, seat: int, known: int) -> None:
    """At random, but with the newest last if it was seen coming."""
    hand = state.hand[seat]
    shuffle(state, hand, known)
    for slot in range(known - 1):
        if hand[slot] + 1 == state.newest_known[seat]:
            hand[slot], hand[slot + 1] = hand[slot + 1], hand[slot]
