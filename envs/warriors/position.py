"""A position of Warriors, written down."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field

from ..contract import Part, Position
from ..contract.position import Name, number_of, require
from .cards import CARD_NAMES, NUMBERS, SHAPE_SHIFTER, SUIT_NAMES, SUITS, numbers_in
from .options import BATTLES, WarriorsOptions
from .rules import cards_drawn, may_cast, next_choice, shapes
from .state import BRONZE, NOBODY, BattleStep, State
from .table import Table

Names = Annotated[list[Name], Field(max_length=NUMBERS)]
SUIT_KEYS = [name.lower() for name in SUIT_NAMES]
BY_SUIT = [[names[suit] for names in CARD_NAMES] for suit in range(SUITS)]


class Cards(Part):
    """Cards by suit and by name."""

    warriors: Names
    abilities: Names
    weapons: Names
    transport: Names

    @classmethod
    def of(cls, sets: Any) -> Self:
        named = ([BY_SUIT[suit][each] for each in numbers_in(sets[suit])] for suit in range(SUITS))
        return cls(**dict(zip(SUIT_KEYS, named, strict=True)))

    def numbers(self, suit: int, field: str) -> list[int]:
        field, names = f"{field}.{SUIT_KEYS[suit]}", getattr(self, SUIT_KEYS[suit])
        found = [number_of(name, BY_SUIT[suit], "card of this suit", field) for name in names]
        require(len(set(found)) == len(found), field, "it lists a card twice")
        return found


class WarriorsPosition(Position):
    """Seat 0 is Silver, and seat 1 is Bronze."""

    to_move: Literal[0, 1]
    """Silver makes all its choices for a battle, and then Bronze."""
    discs: list[Annotated[int, Field(ge=0, le=BATTLES)]] = Field(min_length=2, max_length=2)
    """The battles that each seat has won."""
    spell_dice: Literal[0, 1] | None
    """The seat that holds the Spell Dice, or null while nobody does."""
    hand: Cards
    """All one's cards, also those that are in the line-up."""
    set_aside: Cards
    """Both players' cards from the battles so far."""
    line_up: list[Name] = Field(max_length=SUITS)
    """The cards committed so far, in suit order. It stays empty where the hand is the line-up."""
    shifts: list[Annotated[int, Field(ge=1, lt=NUMBERS)]] = Field(max_length=SUITS)
    """The numbers named so far for the line-up's Shape Shifters, in suit order."""
    with_spell: bool = False
    """Whether Silver, waiting for Bronze, has chosen a spell."""

    @classmethod
    def of(cls, state: State, table: Table, options: WarriorsOptions, **common: Any) -> Self:
        seat = common["seat"]
        line_up = list(zip(state.cards[seat], state.numbers[seat], strict=True))
        chosen = line_up[: state.committed[seat]]
        gone = [state.set_aside[0, suit] | state.set_aside[1, suit] for suit in range(SUITS)]
        names = [BY_SUIT[suit][card] for suit, (card, _) in enumerate(chosen)]
        return cls(
            to_move=1 if state.player else 0,
            discs=state.discs.tolist(),
            spell_dice=None if state.spell_holder == NOBODY else 1 if state.spell_holder else 0,
            hand=Cards.of(state.hand[seat]),
            set_aside=Cards.of(gone),
            line_up=names if options.hand_size > 1 else [],
            shifts=[number for card, number in chosen if card == SHAPE_SHIFTER and number],
            with_spell=bool(state.casting[seat]),
            **common,
        )

    def fill(self, state: State, table: Table, options: WarriorsOptions) -> None:
        state.player, state.fought = self.to_move, len(self.set_aside.warriors) // 2
        require(state.fought < BATTLES or self.ending, "ending", "all the battles are fought")
        problem = f"only {state.fought} battles are set aside"
        require(sum(self.discs) <= state.fought, "discs", problem)
        holder = state.spell_holder = NOBODY if self.spell_dice is None else self.spell_dice
        is_earned = holder == table.first_spell_holder
        if any(self.discs):
            is_earned = holder != NOBODY and self.discs[holder] > 0
        first = options.first_spell_dice
        problem = f"whoever won a battle last holds it, and {first} before that"
        require(is_earned, "spell_dice", problem)
        state.discs[:], held = self.discs, cards_drawn(table, state.fought) - state.fought
        for suit, key in enumerate(SUIT_KEYS):
            hand, gone = self.hand.numbers(suit, "hand"), self.set_aside.numbers(suit, "set_aside")
            is_even = len(gone) == 2 * state.fought
            require(is_even, f"set_aside.{key}", "a battle sets two of each suit aside")
            require(len(hand) == held, f"hand.{key}", f"it must have {held} cards, not {len(hand)}")
            require(set(hand).isdisjoint(gone), f"hand.{key}", "a card of it is set aside")
            state.hand[self.seat, suit] = sum(1 << number for number in hand)
            for seat in range(2):  # Whose they were no longer matters.
                state.set_aside[seat, suit] = sum(1 << number for number in gone[seat::2])
        if held:
            self._fill_choices(state, table, options)

    def _fill_choices(self, state: State, table: Table, options: WarriorsOptions) -> None:
        seat, names, shifts = self.seat, self.line_up, list(self.shifts)
        if options.hand_size == 1:
            names = names or [getattr(self.hand, key)[0] for key in SUIT_KEYS]
            require(len(names) == SUITS, "line_up", "the hand is the line-up, so leave it empty")
        for suit, name in enumerate(names):
            card = number_of(name, BY_SUIT[suit], "card of this suit", f"line_up[{suit}]")
            require(state.hand[seat, suit] >> card & 1, f"line_up[{suit}]", "it is not in the hand")
            is_shifted = card == SHAPE_SHIFTER and shifts and len(names) == SUITS
            state.cards[seat, suit] = card
            number = state.numbers[seat, suit] = shifts.pop(0) if is_shifted else card
            is_allowed = not is_shifted or shapes(state, table, suit) >> number & 1
            require(is_allowed, "shifts", f"{BY_SUIT[suit][number]} is set aside")
        require(not shifts, "shifts", "only the Shape Shifters of a whole line-up have numbers")
        state.committed[seat], state.casting[seat] = len(names), self.with_spell
        is_waiting = seat != self.to_move == BRONZE
        is_ready = next_choice(state, seat)[0] == BattleStep.FIGHTING
        require(is_ready or not is_waiting, "to_move", "Silver has not made all its choices")
        may = is_waiting and may_cast(state, seat)
        require(may or not self.with_spell, "with_spell", "no spell can have been chosen")
