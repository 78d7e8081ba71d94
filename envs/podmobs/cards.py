"""What a Podmobs card can say."""

from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

from .effects import MAX_EXTRA_AP, MAX_HEALTH, MAX_STAT, MAX_TURNS

MAX_MOBS, MAX_ABILITIES, MAX_ITEMS = 40, 32, 24


@dataclass(frozen=True)
class MobCard:
    """A mob: one of the creatures that players draft and fight with.

    Attributes:
        name: Its name, which no other card of the set may have.
        region: "fire", "ice", "grass", "sand" or "void". It decides who has the advantage.
        attack: The damage of its hits before the die's bonus and the defence, from 0 to 20.
        defence: What it takes off each hit, from 0 to 20.
        health: The damage that it takes to fall, from 1 to 99.
        mana: The pool that it starts with and pays for abilities from, from 0 to 20.
        text: Flavour, which changes nothing.
        effects: Up to two sentences such as `when hit: deal 1 to attacker`, for `podmobs_open`.
        copies: How many of it the set holds.

    Example:
        >>> from cardclash.envs.podmobs import MobCard
        >>> MobCard("Cinderpup", "fire", attack=5, defence=1, health=9, mana=2).region
        'fire'
    """

    name: str
    region: str
    attack: int
    defence: int
    health: int
    mana: int
    text: str = ""
    effects: str = ""
    copies: int = 1


@dataclass(frozen=True)
class SupportCard:
    """An ability, which a mob casts for mana, or an item, which is free and works once.

    Attributes:
        name: Its name, which no other card of the set may have.
        target: Whom it affects: the "caster", one "ally" or "enemy", all "allies" or "enemies",
            "everyone", or "none" if it only gives `ap`.
        cost: The mana that an ability takes, up to 20. An item has none.
        roll: The least die on which it works, up to 6. With 0 or 1 it always works.
        damage: Health taken from each target, whatever its defence, up to 99.
        heal: Health given back to each target, up to 99.
        mana: Mana that each target gains, or loses if negative, from -20 to 20.
        shield: Temporary health, up to 99.
        attack: A change to each target's attack, from -20 to 20.
        defence: A change to each target's defence, from -20 to 20.
        turns: How many of the target's owner's turns `shield`, `attack` and `defence` last, up to
            9.
        stun: Turns in which each target can neither attack nor cast, up to 9.
        ap: Extra action points for the player, up to 3.
        text: Flavour, which changes nothing.
        effects: Up to three sentences such as `poison 2 to enemy for 3`, which follow the above.
        copies: How many of it the set holds.

    Example:
        >>> from cardclash.envs.podmobs import SupportCard
        >>> SupportCard("Spark", target="enemy", cost=1, damage=3).damage
        3
    """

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
    effects: str = ""
    copies: int = 1


@dataclass(frozen=True)
class CardSet:
    """All the cards that a game of Podmobs is played with. The option `cards` takes one.

    Its cards are checked when it is given to that option or to `read_cards`.

    Attributes:
        mobs: Up to 40 mobs, and at least 5 for each player.
        abilities: Up to 32 abilities, and at least 3 for each player.
        items: Up to 24 items, and at least 2 for each player.

    Example:
        >>> from cardclash.envs.podmobs import CardSet, read_cards, shipped_cards
        >>> shipped = shipped_cards()
        >>> mine = CardSet(shipped.mobs[:10], shipped.abilities, shipped.items)
        >>> len(read_cards(mine).mobs)
        10
    """

    mobs: tuple[MobCard, ...]
    abilities: tuple[SupportCard, ...]
    items: tuple[SupportCard, ...]

    def support(self, card: int) -> SupportCard:
        """Look up an ability or an item by the number that states and events give it.

        Args:
            card: An ability's place in `abilities`, or 32 plus an item's place in `items`.

        Returns:
            The card.
        """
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


def copy_name(name: str, copy: int) -> str:
    return name if copy == 1 else f"{name} #{copy}"


@lru_cache(maxsize=256)
def with_copies(cards: CardSet) -> CardSet:
    """With a card for each copy. Later copies are numbered, so that no two have one name."""
    kinds: Any = (
        tuple(
            replace(card, name=copy_name(card.name, copy), copies=1)
            for card in kind
            for copy in range(1, card.copies + 1)
        )
        for kind in vars(cards).values()
    )
    return CardSet(*kinds)


def as_document(cards: CardSet) -> dict[str, Any]:
    """As options and replays store a set. One without `effects` or `copies` names neither."""
    unsaid = {("effects", ""), ("copies", 1)}
    return {
        plural: [dict(each for each in vars(card).items() if each not in unsaid) for card in kind]
        for plural, kind in vars(cards).items()
    }
