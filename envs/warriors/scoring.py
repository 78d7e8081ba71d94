"""What a line-up of four numbers scores."""

from typing import Any

from ..contract import rule
from .cards import NUMBERS, SPELL_CASTERS, SUITS

DIE_FACES = 6
HIGHEST_TOTAL = (NUMBERS - 1) * SUITS * (SUITS - 1 + DIE_FACES)


@rule
def card_score(numbers: Any, number: int) -> int:
    matching = 0
    for suit in range(SUITS):
        matching += numbers[suit] == number
    return number * matching


@rule
def total_score(numbers: Any, die: int) -> int:
    """Without a spell, `die` is 1."""
    total = highest = 0
    for suit in range(SUITS):
        total += card_score(numbers, numbers[suit])
        highest = max(highest, numbers[suit])
    return total + (die - 1) * card_score(numbers, highest)


@rule
def has_caster(numbers: Any) -> bool:
    present = 0
    for suit in range(SUITS):
        present |= 1 << numbers[suit]
    return present & SPELL_CASTERS != 0
