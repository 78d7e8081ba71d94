"""The columns in which the observation describes cards."""

from collections.abc import Mapping
from enum import IntEnum
from typing import Any, NamedTuple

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


def _places(name: str, columns: Columns) -> Any:
    """An enum of the columns' names in capitals, which compiled rules can index with."""
    return IntEnum(name, [column.upper() for column in columns], start=0)


MobColumn = _places("MobColumn", MOB_COLUMNS)
SupportColumn = _places("SupportColumn", SUPPORT_COLUMNS)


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
