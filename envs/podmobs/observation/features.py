"""The columns in which the observation describes cards."""

from collections.abc import Mapping
from enum import IntEnum
from typing import NamedTuple

from ..cards import MAX_HEALTH, MAX_STAT, MAX_TURNS, SUPPORT_NUMBERS, MobCard, Region, SupportCard
from ..state import ABILITIES


class Column(NamedTuple):
    low: int = 0
    high: int = 1
    unit: int = 1


Columns = Mapping[str, Column]

MAX_HIT = 2 * MAX_STAT + 2
#: An attack's expected damage.
DAMAGE = Column(0, MAX_HIT, 2)
#: The attacks that a mob can expect to take before it falls.
ENDURANCE = Column(0, 99, 8)
OFFERED_MOB_COLUMNS = {
    **{region.name.lower(): Column() for region in Region},
    "attack": Column(0, 2 * MAX_STAT, 4),
    "defence": Column(0, 2 * MAX_STAT, 4),
    "health": Column(0, MAX_HEALTH, 16),
    "mana": Column(0, MAX_STAT, 4),
    "mean_dealt": DAMAGE,
    "endurance": ENDURANCE,
}
MOB_COLUMNS = {
    **OFFERED_MOB_COLUMNS,
    "full_health": Column(0, MAX_HEALTH, 16),
    "mana_pool": Column(0, MAX_STAT, 4),
    "lucky_health": Column(0, 3, 4),
    "shield": Column(0, MAX_HEALTH, 4),
    "shield_turns": Column(0, MAX_TURNS, 2),
    "attack_change": Column(-MAX_STAT, MAX_STAT, 4),
    "attack_turns": Column(0, MAX_TURNS, 2),
    "defence_change": Column(-MAX_STAT, MAX_STAT, 4),
    "defence_turns": Column(0, MAX_TURNS, 2),
    "stun_turns": Column(0, MAX_TURNS),
    "has_attacked": Column(),
    "threat": DAMAGE,
    "danger": DAMAGE,
}
CARD_COLUMNS = {
    **{aim: Column() for aim in ("on_caster", "on_allies", "on_enemies", "on_all")},
    **{
        name: Column(low, high, 2 if name in ("turns", "stun", "ap") else 4)
        for name, (low, high) in SUPPORT_NUMBERS.items()
    },
}
SUPPORT_COLUMNS = {
    **CARD_COLUMNS,
    "available": Column(),
    "in_hand": Column(),
    "under_deck": Column(0, ABILITIES, 2),
    "played": Column(),
}


class MobColumn(IntEnum):
    """`MOB_COLUMNS` after the regions."""

    ATTACK = 5
    DEFENCE = 6
    HEALTH = 7
    MANA = 8
    MEAN_DEALT = 9
    ENDURANCE = 10
    FULL_HEALTH = 11
    MANA_POOL = 12
    LUCKY_HEALTH = 13
    SHIELD = 14
    SHIELD_TURNS = 15
    ATTACK_CHANGE = 16
    ATTACK_TURNS = 17
    DEFENCE_CHANGE = 18
    DEFENCE_TURNS = 19
    STUN_TURNS = 20
    HAS_ATTACKED = 21
    THREAT = 22
    DANGER = 23


class SupportColumn(IntEnum):
    """`SUPPORT_COLUMNS` after the card's own."""

    AVAILABLE = 15
    IN_HAND = 16
    UNDER_DECK = 17
    PLAYED = 18


def units(columns: Columns) -> list[int]:
    return [column.unit for column in columns.values()]


def offered_mob_row(mob: MobCard) -> list[int]:
    """The last two columns depend on the opposing team, so they are left for later."""
    regions = [mob.region == region.name.lower() for region in Region]
    return [*regions, mob.attack, mob.defence, mob.health, mob.mana, 0, 0]


def card_row(card: SupportCard) -> list[int]:
    return [
        card.target == "caster",
        card.target in ("ally", "allies", "everyone"),
        card.target in ("enemy", "enemies", "everyone"),
        card.target in ("allies", "enemies", "everyone"),
        *(getattr(card, name) for name in SUPPORT_NUMBERS),
    ]
