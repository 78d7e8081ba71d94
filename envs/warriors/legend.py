"""The cards and events of Warriors by name. Cards are numbered suit by suit."""

from enum import IntEnum
from typing import Any

from ..contract import Legend, Log, emit, rule
from ..contract.legend import UNOWNED
from .cards import CARD_NAMES, NUMBERS, SUIT_NAMES, SUITS
from .options import WarriorsOptions
from .state import Happening, State, TieBreak
from .table import Table


class Area(IntEnum):
    """A place in a hand, or among the cards set aside, is the card's number in its suit."""

    HAND = 0
    LINE_UP = 1
    SET_ASIDE = 2


@rule
def locate(state: State, table: Table, seat: int, log: Log) -> None:
    for suit in range(SUITS):
        first, gone = suit * NUMBERS, state.set_aside[0, suit] | state.set_aside[1, suit]
        for number in range(NUMBERS):
            if state.hand[seat, suit] >> number & 1:
                emit(log, Area.HAND, seat, first + number, number)
            if gone >> number & 1:
                emit(log, Area.SET_ASIDE, UNOWNED, first + number, number)
        if suit < state.committed[seat]:
            emit(log, Area.LINE_UP, seat, first + state.cards[seat, suit], suit)


def legend(options: WarriorsOptions) -> Legend:
    suits = [name.lower() for name in SUIT_NAMES]
    by_suit = [range(suit * NUMBERS, (suit + 1) * NUMBERS) for suit in range(SUITS)]
    one_of_each, one = dict(zip(suits, by_suit, strict=True)), {"suit": suits, "card": by_suit}
    events: dict[Happening, Any] = {
        Happening.BATTLE_BEGINS: {"battle": int},
        Happening.DRAWS: one_of_each,
        Happening.COMMITS: one,
        Happening.SHIFTS: one,
        Happening.DECIDES: {"with_spell": bool},
        Happening.IS_READY: {},
        Happening.SHOWS: one_of_each,
        Happening.SHOWS_SHIFT: one,
        Happening.CASTS: {"die": int},
        Happening.SCORES: {"total": int},
        Happening.WINS_BATTLE: {"discs": int},
        Happening.TIE: {},
        Happening.BREAKS_TIE: {"by": TieBreak},
        Happening.BREAKS_DRAW: {},
    }
    return Legend(
        cards=[names[suit] for suit in range(SUITS) for names in CARD_NAMES],
        printed=[{"suit": suit, "number": number} for suit in suits for number in range(NUMBERS)],
        zones=Area,
        locate=locate,
        events=events,
    )
