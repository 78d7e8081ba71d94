"""What must hold in every state of Warriors."""

from collections import Counter
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from .cards import SHAPE_SHIFTER, SUITS, numbers_in
from .rules import cards_drawn, may_cast, next_choice, shapes
from .state import BRONZE, FIGHT, NOBODY, SHIFT, SILVER, BattleStep, State
from .table import Table


def half_made(states: NDArray[np.void]) -> NDArray[np.bool_]:
    """A line-up is one's own until one fights with it."""
    return np.asarray(states["committed"][np.arange(len(states)), states["player"]] > 0)


def cards(state: State, table: Table) -> Counter[tuple[int, int]]:
    places = [state.pile, *state.hand, *state.set_aside]
    return Counter(
        (suit, number)
        for place in places
        for suit in range(SUITS)
        for number in numbers_in(place[suit])
    )


def audit(state: State, table: Table) -> Iterator[str]:
    held = cards_drawn(table, state.fought) - state.fought
    for seat in range(2):
        if any(cards.bit_count() != held for cards in state.hand[seat]):
            yield f"a hand does not have {held} cards of each suit"
        if any(cards.bit_count() != state.fought for cards in state.set_aside[seat]):
            yield "a player has not set aside one card of each suit for each battle"
        for suit in range(state.committed[seat]):
            card, number = state.cards[seat, suit], state.numbers[seat, suit]
            if card not in numbers_in(state.hand[seat, suit]):
                yield "a committed card is not held"
            if card not in (SHAPE_SHIFTER, number):
                yield "a card other than a Shape Shifter has changed its number"
            elif number != card and number not in numbers_in(shapes(state, table, suit)):
                yield "a Shape Shifter has become a card that it may not"
        if state.casting[seat] and not may_cast(state, seat):
            yield "a spell is cast without the Spell Dice or without a 1, 12 or 13"
    if held and state.player == BRONZE and next_choice(state, SILVER)[0] != BattleStep.FIGHTING:
        yield "Bronze is to move before Silver has chosen"
    holder = state.spell_holder
    if holder not in (NOBODY, table.first_spell_holder) and not state.discs[holder]:
        yield "spell_holder has won no battle; -1 stands for nobody"
    if state.discs.sum() > state.fought:
        yield "there are more discs than battles"


def phases(states: NDArray[np.void], actions: NDArray[np.int64]) -> dict[str, NDArray[np.bool_]]:
    return {
        "line-up": actions <= SHIFT,
        "shape shifting": actions < FIGHT,
        "spell": actions >= FIGHT,
    }
