"""The project's own card format: a table with a row for each card."""

import re
from collections.abc import Iterator
from typing import Any

from ...userfiles.names import fold
from ...userfiles.place import Place, parse_whole
from ...userfiles.tables import Row, Sheet
from ..cards import MAX_ATTACKS, MAX_CARDS, MAX_RETREAT, Card, make_card
from ..effects import MAX_POINTS

ATTACK_NUMBERS = range(1, MAX_ATTACKS + 1)
COLUMNS: dict[str, tuple[str, ...]] = {
    "id": ("card id",),
    "name": ("card", "card name", "pokemon"),
    "evolves_from": (),
    "hp": ("hit points",),
    "type": ("types",),
    "weakness": ("weaknesses",),
    "resistance": ("resistances",),
    "retreat": ("retreat cost",),
    "power": ("ability", "pokemon power"),
    "power_effect": ("ability effect",),
} | {
    f"{column}_{number}": tuple(f"{alias} {number}" for alias in aliases)
    for number in ATTACK_NUMBERS
    for column, aliases in (("attack", ()), ("damage", ()), ("effects", ("effect",)))
}
REQUIRED = ("name", "hp", "type")
EMPTY = {"", "-", "–", "—", "none", "n/a"}
# `×2`, `+20` and `-30` after a type change nothing: only the type matters in a bout.
TYPE_MODIFIER = re.compile(r"(?:[×x*+\-−–]\s*)?\d+", re.IGNORECASE)
DAMAGE_SIGNS = "×xX*+＋-−? "  # noqa: RUF001


def printed_damage(value: object, place: Place) -> int:
    """The number in `30`, `10+` or `20×`."""
    if isinstance(value, str):
        value = value.rstrip(DAMAGE_SIGNS).lstrip("+") or 0
    return parse_whole(value, "damage", place, 0, MAX_POINTS)


def _text(row: Row, column: str) -> str:
    return "" if row[column].lower() in EMPTY else " ".join(row[column].split())


def _types(row: Row, column: str) -> list[str]:
    return re.findall(r"[^\s/,;&()]+", TYPE_MODIFIER.sub(" ", _text(row, column)))


def _attacks(row: Row) -> Iterator[dict[str, Any]]:
    for number in ATTACK_NUMBERS:
        name, damage, effects = (
            _text(row, f"{column}_{number}") for column in ("attack", "damage", "effects")
        )
        if name:
            yield {"name": name, "damage": printed_damage(damage, row.place), "effects": effects}
        elif damage or effects:
            raise row.place.error(f"attack_{number} has damage or effects but no name")


def _card(row: Row) -> Card:
    power, effect = _text(row, "power"), _text(row, "power_effect")
    if effect and not power:
        raise row.place.error("the power has an effect but no name")
    if not fold(row["name"]):
        raise row.place.error("the card has no name")
    fields = {
        "id": _text(row, "id").casefold() or fold(row["name"]),
        "name": _text(row, "name"),
        "evolves_from": _text(row, "evolves_from"),
        "hp": parse_whole(row["hp"], "hp", row.place, 1, MAX_POINTS),
        "types": _types(row, "type"),
        "weaknesses": _types(row, "weakness"),
        "resistances": _types(row, "resistance"),
        "retreat": parse_whole(_text(row, "retreat") or 0, "retreat", row.place, 0, MAX_RETREAT),
        "power": {"name": power, "effect": effect} if power else None,
        "attacks": list(_attacks(row)),
    }
    return make_card(fields, row.place)


def table_cards(sheet: Sheet) -> list[tuple[Place, Card]]:
    return [(row.place, _card(row)) for row in sheet.table(COLUMNS, REQUIRED, MAX_CARDS)]
