"""What a Podmobs card can say."""

from dataclasses import dataclass
from enum import IntEnum

MAX_MOBS, MAX_ABILITIES, MAX_ITEMS = 40, 32, 24
MAX_STAT, MAX_HEALTH, MAX_TURNS, MAX_EXTRA_AP = 20, 99, 9, 3


class Region(IntEnum):
    FIRE = 0
    ICE = 1
    GRASS = 2
    SAND = 3
    VOID = 4


class Target(IntEnum):
    """`ALLY` and `ENEMY` are one fielded mob that the player chooses."""

    NONE = 0
    CASTER = 1
    ALLY = 2
    ENEMY = 3
    ALLIES = 4
    ENEMIES = 5
    EVERYONE = 6


@dataclass(frozen=True)
class MobCard:
    name: str
    region: str
    attack: int
    defence: int
    health: int
    mana: int
    text: str = ""


@dataclass(frozen=True)
class SupportCard:
    """An ability or an item. `turns` is how long `shield`, `attack` and `defence` last."""

    name: str
    target: str = "none"
    cost: int = 0
    roll: int = 0
    damage: int = 0
    heal: int = 0
    mana: int = 0
    shield: int = 0
    attack: int = 0
    defence: int = 0
    turns: int = 0
    stun: int = 0
    ap: int = 0
    text: str = ""


@dataclass(frozen=True)
class CardSet:
    mobs: tuple[MobCard, ...]
    abilities: tuple[SupportCard, ...]
    items: tuple[SupportCard, ...]

    def support(self, card: int) -> SupportCard:
        """Support cards are numbered together, with the items from `MAX_ABILITIES` on."""
        return self.abilities[card] if card < MAX_ABILITIES else self.items[card - MAX_ABILITIES]


#: The lowest and highest value of each number on a card.
MOB_NUMBERS = {
    "attack": (0, MAX_STAT),
    "defence": (0, MAX_STAT),
    "health": (1, MAX_HEALTH),
    "mana": (0, MAX_STAT),
}
SUPPORT_NUMBERS = {
    "cost": (0, MAX_STAT),
    "roll": (0, 6),
    "damage": (0, MAX_HEALTH),
    "heal": (0, MAX_HEALTH),
    "mana": (-MAX_STAT, MAX_STAT),
    "shield": (0, MAX_HEALTH),
    "attack": (-MAX_STAT, MAX_STAT),
    "defence": (-MAX_STAT, MAX_STAT),
    "turns": (0, MAX_TURNS),
    "stun": (0, MAX_TURNS),
    "ap": (0, MAX_EXTRA_AP),
}
TIMED_EFFECTS = ("shield", "attack", "defence")
MOB_EFFECTS = ("damage", "heal", "mana", *TIMED_EFFECTS, "stun")
