"""What a Warriors player cannot see, and guesses at it."""

from ..contract import below, flip, rule
from .cards import NUMBERS, SUITS
from .options import BATTLES
from .outlook import best_number, unseen
from .rules import (
    cards_drawn,
    clear_choices,
    draw,
    may_cast,
    name_number,
    next_choice,
    numbers_on_offer,
    open_choices,
    random_card,
)
from .state import BRONZE, SILVER, State, Step
from .table import Table

# A guessed Silver aims for the highest total, or search would expect a pushover. One guess in
# this many chooses at random instead, so that no line-up is ruled out.
CARELESS_ONE_IN = 8


@rule
def redact(state: State, table: Table, seat: int) -> None:
    clear_choices(state, 1 - seat)
    for suit in range(SUITS):
        state.hand[1 - seat, suit] = state.pile[suit] = 0


@rule
def redeal(state: State, table: Table, seat: int) -> None:
    if state.fought == BATTLES:
        return
    other, drawn = 1 - seat, cards_drawn(table, state.fought)
    held = drawn - state.fought
    for suit in range(SUITS):
        state.pile[suit] = unseen(state, seat, suit)
    for dealt in range(held):
        draw(state, other, NUMBERS - drawn - state.fought - dealt)
    open_choices(state, table, other)
    if other == SILVER and state.player == BRONZE:
        guess_choices(state, table, other, held)


@rule
def guess_choices(state: State, table: Table, seat: int, held: int) -> None:
    careless = below(state, CARELESS_ONE_IN) == 0
    expected = table.expected[int(state.spell_holder == seat)]
    step, suit = next_choice(state, seat)
    while step != Step.FIGHTING:
        if careless:
            count = held if step == Step.COMMITTING else NUMBERS - 1
            number = random_card(state, numbers_on_offer(state, seat, step, suit), count)
        else:
            number = best_number(state, table, expected, seat, step, suit)
        name_number(state, seat, step, suit, number)
        step, suit = next_choice(state, seat)
    state.casting[seat] = may_cast(state, seat) and not (careless and flip(state))
