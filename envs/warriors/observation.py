"""What a Warriors player sees, what they cannot, and guesses at that."""

from ..contract import Feature, Observation, below, flip, rule
from .cards import NUMBERS, SHAPE_SHIFTER, SUITS, highest_total
from .options import BATTLES, WarriorsOptions
from .outlook import best_number, best_value, reachable, unseen, value_of_naming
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
from .state import BRONZE, SILVER, BattleStep, State
from .table import Table

HIGHEST_TOTAL = highest_total(spell_on_all=False)


def _highest_total(options: WarriorsOptions) -> int:
    return highest_total(options.spell_on_all)


class WarriorsObservation(Observation):
    hand = Feature(SUITS, NUMBERS, doc="Own cards by suit and number, committed ones included")
    set_aside = Feature(SUITS, NUMBERS, doc="Cards of past battles; a Shape Shifter is number 0")
    committed = Feature(SUITS, doc="1 for each suit whose card is in the line-up")
    line_up = Feature(
        SUITS, high=NUMBERS - 1, unit=8, doc="What each committed card counts as; 0 until shifted"
    )
    shifters = Feature(SUITS, doc="1 where the committed card is a Shape Shifter")
    casting = Feature(doc="1 after choosing `fight_with_spell`")
    step = Feature(len(BattleStep), doc="One's next choice: a commit, a shift, or how to fight")
    suit = Feature(SUITS, doc="The suit of that commit or shift")
    best_total = Feature(
        high=HIGHEST_TOTAL,
        reaches=_highest_total,
        unit=64,
        doc="The highest total still within reach, a spell counting at the die's mean",
    )
    shortfall = Feature(
        NUMBERS,
        high=HIGHEST_TOTAL,
        reaches=_highest_total,
        unit=16,
        doc="For each number on offer, how much of `best_total` naming it gives up",
    )
    opposing_best = Feature(
        high=HIGHEST_TOTAL,
        reaches=_highest_total,
        unit=64,
        doc="The opponent's `best_total` once the piles are empty and so tell their hand; else 0",
    )
    discs = Feature(2, high=BATTLES, unit=2, doc="Discs, own and opposing")
    spell_dice = Feature(2, doc="Who holds the Spell Dice: oneself, the opponent")
    battle = Feature(low=1, high=BATTLES, unit=4, doc="The battle's number")
    hand_size = Feature(low=1, high=BATTLES, unit=4, doc="The option")
    to_move = Feature(doc="1 on one's own turn")
    seat = Feature(doc="0 for Silver, 1 for Bronze")


@rule
def observe(state: State, table: Table, seat: int, out: WarriorsObservation) -> None:
    for suit in range(SUITS):
        held, gone = state.hand[seat, suit], state.set_aside[0, suit] | state.set_aside[1, suit]
        for number in range(NUMBERS):
            out.hand[suit, number] = held >> number & 1
            out.set_aside[suit, number] = gone >> number & 1
        committed = suit < state.committed[seat]
        out.committed[suit] = committed
        out.line_up[suit] = state.numbers[seat, suit]
        out.shifters[suit] = committed & (state.cards[seat, suit] == SHAPE_SHIFTER)
    for side in range(2):
        out.discs[side] = state.discs[seat ^ side]
        out.spell_dice[side] = state.spell_holder == seat ^ side
    out.casting = state.casting[seat]
    out.battle = min(state.fought + 1, BATTLES)
    out.hand_size = table.hand_size
    out.to_move = state.player == seat
    out.seat = seat
    if state.fought < BATTLES:
        observe_choice(state, table, seat, out)
        if cards_drawn(table, state.fought) == BATTLES:
            out.opposing_best = opposing_best(state, table, seat)


@rule
def observe_choice(state: State, table: Table, seat: int, out: WarriorsObservation) -> None:
    step, suit = next_choice(state, seat)
    expected = table.expected[int(state.spell_holder == seat)]
    out.step[step] = 1
    if step == BattleStep.FIGHTING:
        numbers = state.numbers[seat]
        out.best_total = expected[numbers[0], numbers[1], numbers[2], numbers[3]]
        return
    out.suit[suit] = 1
    offered = left = numbers_on_offer(state, table, seat, step, suit)
    best = 0.0
    while left:
        number = table.lowest[left]
        reach = value_of_naming(state, table, expected, seat, suit, number)
        out.shortfall[number] = -reach
        best = max(best, reach)
        left &= left - 1
    out.best_total = best
    for number in range(NUMBERS):
        out.shortfall[number] += best * (offered >> number & 1)


@rule
def opposing_best(state: State, table: Table, seat: int) -> float:
    return best_value(
        table,
        table.expected[int(state.spell_holder == 1 - seat)],
        reachable(state, table, 0, unseen(state, seat, 0)),
        reachable(state, table, 1, unseen(state, seat, 1)),
        reachable(state, table, 2, unseen(state, seat, 2)),
        reachable(state, table, 3, unseen(state, seat, 3)),
    )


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
    while step != BattleStep.FIGHTING:
        if careless:
            barred = 0 if table.shift_to_used else 2 * state.fought
            count = held if step == BattleStep.COMMITTING else NUMBERS - 1 - barred
            number = random_card(state, numbers_on_offer(state, table, seat, step, suit), count)
        else:
            number = best_number(state, table, expected, seat, step, suit, 0.0)
        name_number(state, seat, step, suit, number)
        step, suit = next_choice(state, seat)
    state.casting[seat] = may_cast(state, seat) and not (careless and flip(state))
