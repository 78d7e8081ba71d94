"""What must hold in every state of PokéWar, and what a balance report compares."""

from collections import Counter
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from ..contract import Components
from .cards import TYPES
from .design import title
from .options import PokeWarOptions
from .piles import is_face_down, kind_count, line_of, may_fight
from .state import Phase, State
from .stats import NONE
from .table import Table


def _held(state: State, seat: int) -> Counter[int]:
    face_down = [state.active[seat]] if is_face_down(state, seat) else []
    return Counter(state.hand[seat, : state.held[seat]].tolist() + face_down)


def _in_deck(state: State, seat: int) -> Counter[int]:
    return Counter(state.deck[seat, : state.deck_size[seat]])


def cards(state: State, table: Table) -> Counter[tuple[int, int]]:
    counts: Counter[tuple[int, int]] = Counter()
    for seat in range(2):
        kinds = _in_deck(state, seat) + _held(state, seat)
        if state.active[seat] != NONE and not is_face_down(state, seat):
            kinds[state.active[seat]] += 1
        for kind in range(kind_count(state, table, seat)):
            kinds[kind] += state.tally[seat, kind].won + state.tally[seat, kind].lost
        counts.update({(seat, kind): count for kind, count in kinds.items()})
    return counts


def audit(state: State, table: Table) -> Iterator[str]:
    for seat in range(2):
        held, in_deck = _held(state, seat), _in_deck(state, seat)
        tallies = [state.tally[seat, kind] for kind in range(kind_count(state, table, seat))]
        for kind, tally in enumerate(tallies):
            if tally.unseen != held[kind] + in_deck[kind]:
                yield "the unseen cards are not those of the deck and hand"
            if not 0 <= tally.known <= held[kind]:
                yield "a card that is known to be in a hand is not"
            if tally.won and not may_fight(state, seat, kind):
                yield "a locked card has fought"
            unlocks = line_of(state, table, seat, kind).unlocks
            if tally.won + tally.lost and unlocks & ~state.unlocked[seat]:
                yield "a card in a pile has not unlocked its evolutions"
        for field in ("known", "won", "lost"):
            if getattr(state, field)[seat] != sum(getattr(tally, field) for tally in tallies):
                yield f"the total of {field} cards is wrong"
        unknown = held.total() - state.known[seat]
        for later, place in enumerate(np.flatnonzero(state.retreated[seat])[::-1], 1):
            if place >= unknown or later > state.deck_size[seat] + unknown - place - 1:
                yield "a card that has retreated can be neither in the deck nor in the hand"
        for kind, copies in Counter(state.retreated[seat].tolist()).items():
            if kind and copies > tallies[kind - 1].unseen - tallies[kind - 1].known:
                yield "a card that has retreated is not among the unseen"
        if held.total() > table.hand_size:
            yield "a hand is too large"
        if state.in_order[seat] and (table.shuffle_winners or unknown):
            yield "a deck's order is known, though it was shuffled or a card of the hand is not"
        won = Counter({kind: tally.won for kind, tally in enumerate(tallies)})
        if not table.shuffle_winners and Counter(state.winners[seat, : state.won[seat]]) != won:
            yield "the Winner pile in order has other cards than were won"


def components(states: NDArray[np.void], options: PokeWarOptions) -> Components:
    decks, in_play = options.in_play
    dealt = states["deck_list"]
    holds = np.array([[card.id in dict(deck.counts) for card in in_play] for deck in decks])
    has_type = holds @ np.array([[name in card.types for name in TYPES] for card in in_play])
    used = np.flatnonzero(has_type.any(axis=0))
    deck_names = list(dict.fromkeys(deck.name for deck in decks))
    if len(deck_names) < len(decks):
        deck_names = [f"{deck.name} ({number})" for number, deck in enumerate(decks, 1)]
    return {
        "deck": (deck_names, np.eye(len(decks), dtype=np.bool_)[dealt]),
        "card": (list(map(title, in_play)), holds[dealt]),
        "type": ([TYPES[place] for place in used], has_type[:, used][dealt]),
    }


def phases(states: NDArray[np.void], actions: NDArray[np.int64]) -> dict[str, NDArray[np.bool_]]:
    settling = states["phase"] == Phase.SETTLING
    return {"retreating": settling, "choosing a card": ~settling}
