"""The columns in which the observation describes cards."""

from collections.abc import Mapping
from enum import IntEnum
from itertools import product
from typing import Any, NamedTuple, get_args

from ..card_table import COLUMNS
from ..cards import SUPPORT_NUMBERS
from ..effects import (
    FOR_GOOD,
    MAX_HEALTH,
    MAX_MOB_SENTENCES,
    MAX_SENTENCES,
    MAX_STAT,
    MAX_TURNS,
    Region,
)
from ..options import MOST_AP, MOST_ROUNDS, PodmobsOptions
from ..state import ABILITIES, AP_PER_TURN, HAND, LAST_ROUND, SUPPORT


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
    **{aim: Column() for aim in COLUMNS if aim not in SUPPORT_NUMBERS},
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

# Only `podmobs_open` has the columns from here on.
LASTING_COLUMNS = {
    "poison": Column(0, MAX_STAT, 2),
    "poison_turns": Column(0, FOR_GOOD, 2),
    "attack_gain": Column(-MAX_STAT, MAX_STAT, 4),
    "defence_gain": Column(-MAX_STAT, MAX_STAT, 4),
}
REVIVED_COLUMNS = {name: MOB_COLUMNS[name] for name in ("attack", "defence", "full_health")}
#: An effect is two whole numbers, as a batch spends much of its time on writing observations.
#: Their decimal digits are its verb, trigger, target and region; and its amount, turns and sides.
CODE_COLUMNS = {"kind": Column(0, 12_000, 2**13), "size": Column(-210_000, 1_000_000, 2**16)}
WORTH = Column(-1000, 1000, 4)
#: Networks learn little from digits, so these come before them.
MOB_GIST = dict.fromkeys(("when_hit", "when_summoned", "when_falls", "each_turn"), WORTH)
SUPPORT_GIST = {
    "other_worth": WORTH,
    "revive": Column(0, MAX_SENTENCES * MAX_HEALTH, 8),
    "poison": Column(0, MAX_SENTENCES * MAX_STAT, 2),
}


def _with_codes(gist: Columns, effects: int) -> Columns:
    codes = product(range(effects), CODE_COLUMNS.items())
    return {**gist, **{f"{name}_{effect}": column for effect, (name, column) in codes}}


MOB_EFFECT_COLUMNS = _with_codes(MOB_GIST, MAX_MOB_SENTENCES)
SUPPORT_EFFECT_COLUMNS = _with_codes(SUPPORT_GIST, MAX_SENTENCES)
#: Each is its option less the default, with a value of text counted by its place in the list.
HOUSE_RULES = {
    "snake_draft": Column(-1, 0),
    "ap_per_turn": Column(1 - AP_PER_TURN, MOST_AP - AP_PER_TURN),
    "first_turn_ap": Column(1 - AP_PER_TURN, MOST_AP - AP_PER_TURN),
    "hand_size": Column(1 - HAND, SUPPORT - HAND),
    "mana_per_turn": Column(-1, 4),
    "mana_in_reserve": Column(),
    "chart_column": Column(0, 2),
    "ability_matchups": Column(-1, 0),
    "abilities_once": Column(),
    "lucky_draw": Column(-1, 0),
    "lucky_damage_to": Column(0, 2),
    "lucky_card_from": Column(),
    "max_rounds": Column(1 - LAST_ROUND, MOST_ROUNDS - LAST_ROUND, 16),
}


def _places(name: str, columns: Columns) -> Any:
    """An enum of the columns' names in capitals, which compiled rules can index with."""
    return IntEnum(name, [column.upper() for column in columns], start=0)


MobColumn = _places("MobColumn", MOB_COLUMNS)
SupportColumn = _places("SupportColumn", SUPPORT_COLUMNS)
LastingColumn = _places("LastingColumn", LASTING_COLUMNS)
RevivedColumn = _places("RevivedColumn", REVIVED_COLUMNS)
GistColumn = _places("GistColumn", SUPPORT_GIST)


def units(columns: Columns) -> list[int]:
    return [column.unit for column in columns.values()]


def house_rule_row(options: PodmobsOptions) -> list[int]:
    row = {"first_turn_ap": options.opening_ap - AP_PER_TURN}
    for name in HOUSE_RULES.keys() - row.keys():
        field, value = PodmobsOptions.model_fields[name], getattr(options, name)
        is_text = isinstance(value, str)
        row[name] = get_args(field.annotation).index(value) if is_text else value - field.default
    return [row[name] for name in HOUSE_RULES]
