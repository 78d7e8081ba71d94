"""The option `cards`: files in either format, or cards given in Python."""

from collections.abc import Iterator, Mapping
from os import PathLike
from typing import Any

from ...errors import CardclashError
from ...userfiles import FilePath, Place, fold, parse_json, quoted, read_sheets, split_sources
from ..cards import MAX_CARDS, Card, make_card
from .card_tables import parse_card_table
from .catalog import Catalog, Print
from .sets import BUILT_IN_SETS
from .tcg_data import card_entries, import_card


def _own(card: Card) -> Print:
    return Print(card.id, card.name, card)


def _from_entries(entries: list[Any], source: FilePath) -> Iterator[tuple[Place, Print]]:
    built_in, kept = Catalog().prints, 0
    for number, entry in enumerate(entries, 1):
        place = Place(f"{source}, card {number}")
        fields = entry.model_dump() if isinstance(entry, Card) else entry
        if isinstance(fields, Mapping) and not {"supertype", "subtypes"} & fields.keys():
            card_id = str(fields.get("id") or fold(str(fields.get("name", "")))).casefold()
            yield place, _own(make_card({**fields, "id": card_id}, place))
        elif (imported := import_card(fields, place)).id in built_in:
            kept += 1
        else:
            yield place, imported
    if kept:
        Place(source).note(
            f"{kept} cards have ids of {', '.join(BUILT_IN_SETS)}, so the built-in ones stand, "
            "with their effects; to change one, give it another id or write it in a card table"
        )


def _from_file(path: FilePath) -> list[tuple[Place, Print]]:
    sheets = read_sheets(path)
    if not sheets[0].name and (text := sheets[0].text).lstrip().startswith(("[", "{")):
        return list(_from_entries(card_entries(parse_json(text, path), path), path))
    cards = [
        (place, _own(card))
        for sheet in sheets
        for place, card in parse_card_table(sheet.text, sheet.file)
    ]
    if not cards:
        raise Place(path).error("the table has no cards")
    return cards


def read_further_cards(value: Any) -> list[Print]:
    """Every card that the option's files and lists hold, each id once."""
    sources = split_sources(value or ())
    too_many = CardclashError(f"option cards has more than the limit of {MAX_CARDS:,} cards")
    if len(sources) > MAX_CARDS:
        raise too_many
    given = [source for source in sources if not isinstance(source, str | PathLike)]
    found = list(_from_entries(given, "option cards")) if given else []
    for path in (source for source in sources if isinstance(source, str | PathLike)):
        found += _from_file(path)
        if len(found) > MAX_CARDS:
            raise too_many
    prints: dict[str, Print] = {}
    for place, each in found:
        if prints.setdefault(each.id, each).card != each.card:
            raise place.error(f"another card has the id {quoted(each.id)}; give each its own id")
    return list(prints.values())
