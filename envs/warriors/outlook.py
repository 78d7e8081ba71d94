"""The best line-up that a player can still reach, by any table of the line-ups' values."""

import math

from ..contract import Cells, rule
from .cards import NUMBERS, SHAPE_SHIFTER, WHOLE_SUIT
from .rules import numbers_on_offer, shapes
from .state import BattleStep, State
from .table import Table


@rule
def unseen(state: State, seat: int, suit: int) -> int:
    """The cards in the pile or the opposing hand."""
    seen: int = state.hand[seat, suit] | state.set_aside[0, suit] | state.set_aside[1, suit]
    return WHOLE_SUIT & ~seen


@rule
def best_value(
    table: Table, values: Cells, warriors: int, abilities: int, weapons: int, transport: int
) -> float:
    """The most that one card from each of four sets is worth."""
    best = -math.inf
    while warriors:
        abilities_left = abilities
        while abilities_left:
            with_two = values[table.lowest[warriors], table.lowest[abilities_left]]
            weapons_left = weapons
            while weapons_left:
                with_three = with_two[table.lowest[weapons_left]]
                transport_left = transport
                while transport_left:
                    best = max(best, with_three[table.lowest[transport_left]])
                    transport_left &= transport_left - 1
                weapons_left &= weapons_left - 1
            abilities_left &= abilities_left - 1
        warriors &= warriors - 1
    return best


@rule
def reachable(state: State, table: Table, suit: int, cards: int) -> int:
    """Tables value a Shape Shifter as the best of all shifts. If some are barred, list the rest."""
    if table.shift_to_used or not cards & 1 << SHAPE_SHIFTER:
        return cards
    return cards & ~(1 << SHAPE_SHIFTER) | shapes(state, table, suit)


@rule
def still_open(state: State, table: Table, seat: int, suit: int) -> int:
    """The numbers that a suit may yet have in the line-up. A 0 is a shift to come."""
    is_committed = suit < state.committed[seat]
    cards = 1 << state.numbers[seat, suit] if is_committed else state.hand[seat, suit]
    return reachable(state, table, suit, cards)


@rule
def value_of_naming(
    state: State, table: Table, values: Cells, seat: int, suit: int, number: int
) -> float:
    named = reachable(state, table, suit, 1 << number)
    return best_value(
        table,
        values,
        named if suit == 0 else still_open(state, table, seat, 0),
        named if suit == 1 else still_open(state, table, seat, 1),
        named if suit == 2 else still_open(state, table, seat, 2),
        named if suit == 3 else still_open(state, table, seat, 3),
    )


@rule
def best_number(
    state: State,
    table: Table,
    values: Cells,
    seat: int,
    step: BattleStep,
    suit: int,
    shifter_price: float,
) -> int:
    """The card to commit or the shift to make. Of equals, the lowest."""
    offered = numbers_on_offer(state, table, seat, step, suit)
    choice, best = 0, -math.inf
    for number in range(NUMBERS):
        if offered >> number & 1:
            value = value_of_naming(state, table, values, seat, suit, number)
            value -= shifter_price * (number == SHAPE_SHIFTER)
            if value > best:
                choice, best = number, value
    return choice
