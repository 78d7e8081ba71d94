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
