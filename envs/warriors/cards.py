"""The 56 cards, and what a line-up scores. A set of one suit's cards has a bit for each."""

from typing import Any

from ..contract import rule

SUIT_NAMES = ("Warriors", "Abilities", "Weapons", "Transport")
# By number, then suit.
CARD_NAMES = (
    ("Shape Shifter",) * 4,
    ("Fairy", "Fairy Magic", "Fairy Wand", "Wishes"),
    ("Ghost", "Walk Through Walls", "Ghost Chain", "Skeletal Steed"),
    ("Elf", "Supreme Marksmanship", "Elfin Bow", "Winged Horse"),
    ("Troll", "Power of Petrification", "Troll Hammer", "Battle Wolf"),
    ("Dwarf", "Deadly War Cry", "Dwarf Battle Axe", "Mechanical Horse"),
    ("Thief", "Invisibility", "Thief Dagger", "Secret Passageway"),
    ("Priest", "Power of Prayer", "Priest Talisman", "Angry Mule"),
    ("Robo-Knight", "Teleportation", "Laser Sword", "Space Ship"),
    ("Warrior", "Supreme Fighting Skills", "Sword and Shield", "Stallion"),
    ("Giant", "Titanic Strength", "Giant Club", "Giant Spider"),
    ("Dragon", "Power of Flight", "Dragon Fire", "Horde of Gold"),
    ("Witch", "Powers of Shadow", "Witch's Book of Spells", "Flying Broomstick"),
    ("Wizard", "Powers of Light", "Wizard's Staff", "Trans-dimensional Portal"),
)

SUITS, NUMBERS = len(SUIT_NAMES), len(CARD_NAMES)
SHAPE_SHIFTER = 0
WHOLE_SUIT = (1 << NUMBERS) - 1
SHAPES = WHOLE_SUIT & ~(1 << SHAPE_SHIFTER)
SPELL_CASTERS = 1 << 1 | 1 << 12 | 1 << 13


def numbers_in(cards: int) -> list[int]:
    return [number for number in range(NUMBERS) if cards >> number & 1]


DIE_FACES = 6


@rule
def copies_of(numbers: Any, number: int) -> int:
    matching = 0
    for suit in range(SUITS):
        matching += numbers[suit] == number
    return matching


@rule
def card_score(numbers: Any, number: int) -> int:
    return number * copies_of(numbers, number)


@rule
def total_score(numbers: Any, die: int, spell_on_all: bool) -> int:
    """Without a spell, `die` is 1."""
    total = highest = 0
    for suit in range(SUITS):
        total += card_score(numbers, numbers[suit])
        highest = max(highest, numbers[suit])
    multiplied = copies_of(numbers, highest) if spell_on_all else 1
    return total + (die - 1) * multiplied * card_score(numbers, highest)


def highest_total(spell_on_all: bool) -> int:
    return total_score((NUMBERS - 1,) * SUITS, DIE_FACES, spell_on_all)


@rule
def rank(numbers: Any) -> int:
    """Orders line-ups by their highest card, then by the next, and so on."""
    digits = 0
    for suit in range(SUITS):
        digits += 1 << 3 * numbers[suit]
    return digits


@rule
def has_caster(numbers: Any) -> bool:
    present = 0
    for suit in range(SUITS):
        present |= 1 << numbers[suit]
    return present & SPELL_CASTERS != 0
