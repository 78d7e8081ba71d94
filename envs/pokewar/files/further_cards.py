"""The option `cards`: card tables, the JSON of pokemon-tcg-data, or cards given in Python."""

import re
from collections.abc import Iterator, Mapping
from os import PathLike
from typing import Any

from ...errors import CardclashError
from ...userfiles.formats import Document, read_parts
from ...userfiles.names import fold
from ...userfiles.place import FilePath, Place, parse_whole, quoted
from ...userfiles.tables import Sheet
from ...userfiles.text import split_sources
from ..cards import MAX_ATTACKS, MAX_CARDS, MAX_RETREAT, Card, make_card
from ..effects import MAX_COINS, MAX_POINTS
from .card_tables import COLUMNS, printed_damage, table_cards
from .catalog import Catalog, Print
from .sets import BUILT_IN_SETS

FOE = r"(?:the defending pokémon|your opponent's active pokémon)"
CONDITION = r"(asleep|confused|paralyzed|poisoned)"
FLIP = r"flip a coin\. if (heads|tails), "
HURTS_ITSELF = r"this pokémon (?:also )?does (\d{1,3}) damage to itself\."
COINS_TIMES = r"this attack does {damage} damage (?:times the number of|for each) heads\."
# Only a text that matches as a whole is modelled, so that no clause is ever lost unnoticed.
WORDINGS = {
    rf"{FOE} is now {CONDITION}\.": "status {0}",
    rf"{FLIP}{FOE} is now {CONDITION}\.": "status {1} if {0}",
    rf"flip ([1-{MAX_COINS}]) coins\. {COINS_TIMES}": "coins {0}",
    rf"flip a coin until you get tails\. {COINS_TIMES}": "coins until tails",
    rf"{FLIP}this attack does nothing\.": "fail if {0}",
    rf"{FLIP}this attack does (?:{{damage}} damage plus )?(\d{{1,3}}) more damage\.": (
        "bonus {1} if {0}"
    ),
    HURTS_ITSELF: "recoil {0}",
    FLIP + HURTS_ITSELF: "recoil {1} if {0}",
    r"heal (\d{1,3}) damage from this pokémon\.": "heal {0}",
}
FIGHTS_AT_ONCE = {"basic", "baby", "restored", "legend", "vunion"}


def modelled_effects(text: str, pokemon: str, damage: int) -> str | None:
    """An attack's text in the effect vocabulary, or None if it is not one of the usual ones."""
    plain = " ".join(text.replace(pokemon, "this Pokémon").replace("’", "'").lower().split())
    if not plain:
        return ""
    for wording, effects in WORDINGS.items():
        if found := re.fullmatch(wording.replace("{damage}", str(damage)), plain):
            return effects.format(*found.groups())
    return None


def _items(entry: dict[str, Any], key: str, kind: type, place: Place) -> list[Any]:
    items = entry.get(key) or []
    if not isinstance(items, list) or not all(isinstance(item, kind) for item in items):
        raise place.error(f"{key} is not a list as pokemon-tcg-data has it: {quoted(items)}")
    return items


def _attacks(entry: dict[str, Any], place: Place, caveats: list[str]) -> list[dict[str, Any]]:
    attacks: list[dict[str, Any]] = []
    for attack in _items(entry, "attacks", dict, place):
        name, damage = attack.get("name"), printed_damage(attack.get("damage") or 0, place)
        effects = modelled_effects(str(attack.get("text") or ""), entry["name"], damage)
        if len(attacks) == MAX_ATTACKS:
            caveats.append(f"{name} is left out, as a card has at most {MAX_ATTACKS} attacks")
            continue
        if effects is None:
            caveats.append(f"{name} does only its printed damage of {damage}")
        attacks.append({"name": name, "damage": damage, "effects": effects or ""})
    return attacks


def _evolves_from(entry: dict[str, Any], place: Place, caveats: list[str]) -> Any:
    subtypes = {fold(subtype) for subtype in _items(entry, "subtypes", str, place)}
    if subtypes & FIGHTS_AT_ONCE:
        return ""
    if subtypes and not entry.get("evolvesFrom"):
        caveats.append("it counts as Basic, as the file does not say what it evolves from")
    return entry.get("evolvesFrom") or ""


def import_card(entry: Any, place: Place) -> Print:
    if not isinstance(entry, dict) or not all(
        isinstance(entry.get(key), str) for key in ("id", "name", "supertype")
    ):
        raise place.error("a card of pokemon-tcg-data has an id, a name and a supertype")
    in_set = entry["set"] if isinstance(entry.get("set"), dict) else {}
    set_names = tuple(str(in_set[key]) for key in ("ptcgoCode", "name") if in_set.get(key))
    imported = Print(entry["id"].casefold(), entry["name"], set_names=set_names)
    if fold(entry["supertype"]) in ("trainer", "energy"):
        return imported
    if fold(entry["supertype"]) != "pokemon":
        raise place.error(f"unknown supertype {quoted(entry['supertype'])}")
    abilities = [each.get("name") for each in _items(entry, "abilities", dict, place)]
    imported.caveats += [f"the Power {name} does nothing" for name in abilities]
    retreat = entry.get("convertedRetreatCost") or len(_items(entry, "retreatCost", str, place))
    fields = {
        "id": imported.id,
        "name": imported.name,
        "evolves_from": _evolves_from(entry, place, imported.caveats),
        "hp": parse_whole(entry.get("hp"), "hp", place, 1, MAX_POINTS),
        "types": _items(entry, "types", str, place),
        "retreat": parse_whole(retreat, "the retreat cost", place, 0, MAX_RETREAT),
        "power": {"name": abilities[0]} if abilities else None,
        "attacks": _attacks(entry, place, imported.caveats),
    }
    for key in ("weaknesses", "resistances"):
        fields[key] = [each.get("type") for each in _items(entry, key, dict, place)]
    imported.card = make_card(fields, place)
    return imported


def _from_document(document: Any, source: FilePath) -> Iterator[tuple[Place, Print]]:
    """A set's file is a list of cards. The web API wraps the list, or one card, in `data`."""
    entries = document.get("data", document) if isinstance(document, dict) else document
    entries = entries if isinstance(entries, list) else [entries]
    if len(entries) > MAX_CARDS:
        raise Place(source).error(f"this is more than the limit of {MAX_CARDS:,} cards")
    built_in, kept = Catalog().prints, 0
    for number, entry in enumerate(entries, 1):
        place = Place(f"{source}, card {number}")
        fields = entry.model_dump() if isinstance(entry, Card) else entry
        if isinstance(fields, Mapping) and not {"supertype", "subtypes"} & fields.keys():
            card_id = str(fields.get("id") or fold(str(fields.get("name", "")))).casefold()
            card = make_card({**fields, "id": card_id}, place)
            yield place, Print(card.id, card.name, card)
        elif (imported := import_card(fields, place)).id in built_in:
            kept += 1
        else:
            yield place, imported
    if kept:
        Place(source).note(
            f"{kept} cards have ids of {', '.join(BUILT_IN_SETS)}, so the built-in ones stand, "
            "with their effects; to change one, give it another id or write it in a card table"
        )


def _from_file(path: FilePath) -> Iterator[tuple[Place, Print]]:
    parts = read_parts(path, COLUMNS)
    if isinstance(parts[0], Document):
        return _from_document(parts[0].value, path)
    cards = [each for part in parts if isinstance(part, Sheet) for each in table_cards(part)]
    if not cards:
        raise Place(path).error("the table has no cards")
    return ((place, Print(card.id, card.name, card)) for place, card in cards)


def read_further_cards(value: Any) -> list[Print]:
    """Every card that the option's files and lists hold, each id once."""
    sources = split_sources(value or ())
    too_many = CardclashError(f"option cards has more than the limit of {MAX_CARDS:,} cards")
    if len(sources) > MAX_CARDS:
        raise too_many
    given = [source for source in sources if not isinstance(source, str | PathLike)]
    found = list(_from_document(given, "option cards")) if given else []
    for path in (source for source in sources if isinstance(source, str | PathLike)):
        found += _from_file(path)
        if len(found) > MAX_CARDS:
            raise too_many
    prints: dict[str, Print] = {}
    for place, each in found:
        if prints.setdefault(each.id, each).card != each.card:
            raise place.error(f"another card has the id {quoted(each.id)}; give each its own id")
    return list(prints.values())
