"""The rules of Warriors."""

from ..contract import Cells, Log, below, emit, end_game, lose, open_stream, roll, rule, whisper
from .cards import NUMBERS, SHAPE_SHIFTER, SHAPES, SUITS, WHOLE_SUIT, has_caster, rank, total_score
from .options import BATTLES
from .state import (
    BRONZE,
    COMMIT,
    FIGHT,
    FIGHT_WITH_SPELL,
    NOBODY,
    SHIFT,
    SILVER,
    BattleStep,
    Happening,
    State,
    TieBreak,
)
from .table import Table

DEAL_STREAM, SPELL_STREAM = 0, 1


@rule
def reset(state: State, table: Table, log: Log) -> None:
    state.spell_holder = table.first_spell_holder
    for suit in range(SUITS):
        state.pile[suit] = WHOLE_SUIT
    begin_battle(state, table, log)


@rule
def cards_drawn(table: Table, fought: int) -> int:
    """The cards of each suit that a player has drawn for the battle after `fought` others."""
    return min(table.hand_size + fought, BATTLES)


@rule
def random_card(state: State, cards: int, count: int) -> int:
    """One of a set of `count` cards."""
    position = below(state, count)
    number = passed = 0
    for candidate in range(NUMBERS - 1):
        passed += cards >> candidate & 1
        number += position >= passed
    return number


@rule
def draw(state: State, seat: int, pile_size: int) -> None:
    """Draw a card of each suit. They wait in the line-up, where a hand of one leaves them."""
    for suit in range(SUITS):
        card = random_card(state, state.pile[suit], pile_size)
        state.pile[suit] &= ~(1 << card)
        state.hand[seat, suit] |= 1 << card
        state.cards[seat, suit] = state.numbers[seat, suit] = card


@rule
def rig_first_draw(state: State, table: Table, seat: int) -> None:
    """In a balance study's trial, the card that is tried goes to the seat that the seed names."""
    suit = table.tried_suit
    card = drawn = int(state.cards[seat, suit])
    if seat == state.seed & 1:
        card = table.tried_number
    elif drawn == table.tried_number:
        card = random_card(state, state.pile[suit], NUMBERS - 1)
    state.pile[suit] = (state.pile[suit] | 1 << drawn) & ~(1 << card)
    state.hand[seat, suit] = 1 << card
    state.cards[seat, suit] = state.numbers[seat, suit] = card


@rule
def clear_choices(state: State, seat: int) -> None:
    state.committed[seat] = state.casting[seat] = 0
    for suit in range(SUITS):
        state.cards[seat, suit] = state.numbers[seat, suit] = 0


@rule
def open_choices(state: State, table: Table, seat: int) -> None:
    """After drawing: a hand of one is the line-up, and from a larger one nothing is chosen yet."""
    if table.hand_size == 1:
        state.committed[seat] = SUITS
    else:
        clear_choices(state, seat)


@rule
def begin_battle(state: State, table: Table, log: Log) -> None:
    emit(log, Happening.BATTLE_BEGINS, SILVER, state.fought + 1)
    open_stream(state, DEAL_STREAM, state.fought)
    before = cards_drawn(table, state.fought - 1) if state.fought else 0
    for drawn in range(2 * before, 2 * cards_drawn(table, state.fought)):
        seat = drawn % 2
        draw(state, seat, NUMBERS - drawn)
        if table.is_rigged and drawn < 2:
            rig_first_draw(state, table, seat)
        cards = state.cards[seat]
        whisper(log, Happening.DRAWS, seat, cards[0], cards[1], cards[2], cards[3])
    for seat in range(2):
        open_choices(state, table, seat)
    state.player = SILVER


@rule
def next_choice(state: State, seat: int) -> tuple[BattleStep, int]:
    """What `seat` has to decide next, and for which suit."""
    for suit in range(SUITS):
        if suit == state.committed[seat]:
            return BattleStep.COMMITTING, suit
    for suit in range(SUITS):
        if state.numbers[seat, suit] == SHAPE_SHIFTER:
            return BattleStep.SHIFTING, suit
    return BattleStep.FIGHTING, 0


@rule
def shapes(state: State, table: Table, suit: int) -> int:
    """What a Shape Shifter may become. The last battle still leaves one: the opposing card."""
    if table.shift_to_used:
        return SHAPES
    used: int = state.set_aside[0, suit] | state.set_aside[1, suit]
    return SHAPES & ~used


@rule
def numbers_on_offer(state: State, table: Table, seat: int, step: BattleStep, suit: int) -> int:
    return state.hand[seat, suit] if step == BattleStep.COMMITTING else shapes(state, table, suit)


@rule
def action_naming(step: BattleStep, number: int) -> int:
    return (COMMIT if step == BattleStep.COMMITTING else SHIFT) + number


@rule
def may_cast(state: State, seat: int) -> bool:
    return state.spell_holder == seat and has_caster(state.numbers[seat])


@rule
def legal(state: State, table: Table, mask: Cells) -> None:
    step, suit = next_choice(state, state.player)
    if step == BattleStep.FIGHTING:
        mask[FIGHT] = 1
        mask[FIGHT_WITH_SPELL] = may_cast(state, state.player)
        return
    offered = numbers_on_offer(state, table, state.player, step, suit)
    for number in range(NUMBERS):
        mask[action_naming(step, number)] = offered >> number & 1


@rule
def name_number(state: State, seat: int, step: BattleStep, suit: int, number: int) -> None:
    """Commit the card of that number, or shift to it."""
    state.numbers[seat, suit] = number
    if step == BattleStep.COMMITTING:
        state.cards[seat, suit] = number
        state.committed[seat] += 1


@rule
def apply(state: State, table: Table, action: int, log: Log) -> None:
    seat = state.player
    step, suit = next_choice(state, seat)
    if step != BattleStep.FIGHTING:
        number = action - action_naming(step, 0)
        name_number(state, seat, step, suit, number)
        deed = Happening.COMMITS if step == BattleStep.COMMITTING else Happening.SHIFTS
        whisper(log, deed, seat, suit, number)
        return
    state.casting[seat] = action == FIGHT_WITH_SPELL
    whisper(log, Happening.DECIDES, seat, state.casting[seat])
    emit(log, Happening.IS_READY, seat)
    if seat == SILVER:
        state.player = BRONZE
    else:
        fight(state, table, log)


@rule
def fight(state: State, table: Table, log: Log) -> None:
    open_stream(state, SPELL_STREAM, state.fought)
    for seat in range(2):
        show(state, table, seat, log)
    winner = battle_winner(state, table.tie_break)
    if winner == NOBODY:
        emit(log, Happening.TIE, SILVER)
    else:
        if state.last_total[SILVER] == state.last_total[BRONZE]:
            emit(log, Happening.BREAKS_TIE, winner, table.tie_break)
        state.discs[winner] += 1
        state.spell_holder = winner
        emit(log, Happening.WINS_BATTLE, winner, state.discs[winner])
    state.fought += 1
    if state.fought < BATTLES:
        begin_battle(state, table, log)
    else:
        count_discs(state, table, log)


@rule
def higher(silver: int, bronze: int) -> int:
    if silver == bronze:
        return NOBODY
    return SILVER if silver > bronze else BRONZE


@rule
def battle_winner(state: State, tie_break: int) -> int:
    """Of the battle that was shown last."""
    winner = higher(state.last_total[SILVER], state.last_total[BRONZE])
    if winner != NOBODY or tie_break == TieBreak.NONE:
        return winner
    if tie_break == TieBreak.SPELL_DICE:
        return state.spell_holder
    return higher(rank(state.last_numbers[SILVER]), rank(state.last_numbers[BRONZE]))


@rule
def count_discs(state: State, table: Table, log: Log) -> None:
    winner = higher(state.discs[SILVER], state.discs[BRONZE])
    if winner == NOBODY and table.spell_dice_breaks_draw and state.spell_holder != NOBODY:
        winner = state.spell_holder
        emit(log, Happening.BREAKS_DRAW, winner)
    if winner == NOBODY:
        end_game(state)
    else:
        lose(state, table, 1 - winner)


@rule
def show(state: State, table: Table, seat: int, log: Log) -> None:
    """Reveal and score a line-up, and set its cards aside."""
    cards, numbers = state.cards[seat], state.numbers[seat]
    emit(log, Happening.SHOWS, seat, cards[0], cards[1], cards[2], cards[3])
    for suit in range(SUITS):
        if cards[suit] == SHAPE_SHIFTER:
            emit(log, Happening.SHOWS_SHIFT, seat, suit, numbers[suit])
        state.hand[seat, suit] &= ~(1 << cards[suit])
        state.set_aside[seat, suit] |= 1 << cards[suit]
        state.last_numbers[seat, suit] = numbers[suit]
    die = roll(state) if state.casting[seat] else 0
    if die:
        emit(log, Happening.CASTS, seat, die)
    state.last_roll[seat] = die
    state.last_total[seat] = total_score(numbers, max(die, 1), table.spell_on_all)
    emit(log, Happening.SCORES, seat, state.last_total[seat])
    clear_choices(state, seat)
