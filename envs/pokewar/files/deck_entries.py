"""Deck lists as people type or export them, cut into entries of a card and a count."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any, NamedTuple

from ...errors import CardclashError
from ...userfiles.formats import Document
from ...userfiles.names import fold
from ...userfiles.place import Place, quoted
from ...userfiles.pokemon_names import is_a_listed_pokemon, split_remark
from ...userfiles.tables import (
    COUNT_HEADINGS,
    Row,
    Sheet,
    find_columns,
    mapping_row,
    text_sheet,
    without_comment,
)
from ..cards import MAX_DECK
from .sets import FINISH, read_printing, set_ids

MAX_LINES = 1_000
LONGEST_LINE = 300
TITLE_LINES = 5

COLUMNS = {
    "count": COUNT_HEADINGS,
    "name": ("card", "card name", "pokemon"),
    "id": ("card id",),
    "set": ("set code", "set name", "expansion"),
    "number": ("no", "card number", "collector number"),
    "kind": ("type", "supertype", "category", "card type"),
}
COUNT = r"(?P<count>'?[+-]?\d+(?:[.,]0+)?)"
COUNT_FIRST = re.compile(
    rf"(?:[x×]\s*)?{COUNT}(?:\s*[x×]\s+|×|(?-i:x(?=[A-Z]))|\s+)(?P<card>.+)", re.I
)
COUNT_LAST = re.compile(rf"(?P<card>.+?)(?:\s+\(?[x×*]\s*|×){COUNT}\)?", re.I)
COUNT_IN_LAST_CELL = re.compile(rf"(?P<card>[^\t;,:|]+)[\t;,:|]\s*{COUNT}")
NUMBER_CELL = re.compile(
    r"['x×]?\s*(?P<whole>\d{1,9})(?:[.,]0+|(?P<decimals>[.,]\d+))?\s*[x×]?", re.I
)
BULLET = re.compile(r"^(?:[-*•·]\s+)+")
CELL_BREAKS = re.compile(r'[\t;|"]|,(?!0+\b)')
# The `é` comes garbled in many ways, such as `Ã©`, `?` and `&eacute;`.
POKEMON = r"pok(?:e?[^a-z]{0,8}|&\w+;|\\\w+)mon"
# PTCG Live writes its headings in the player's language.
TRAINER = r"trainer|dresseur|entrenador|allenatore|treinador"
ENERGY = r"(?:e|[^a-z\s]{1,4})nerg(?:y|ie|i?[^a-z\s]{0,4}a)"
HEADING = re.compile(
    rf"[\W\d]*(?:(?P<pokemon>{POKEMON}|basic|stage|evolution)|(?P<other>{TRAINER}|{ENERGY}|item"
    rf"|supporter|stadium|(?:{POKEMON} )?tool)|total|deck(?: ?list)?)s?(?: cards?)?[\W\d]*",
    re.IGNORECASE,
)
DECORATION = re.compile(r"\W*|\*{3,}.*|(?:deck|deck name|name|title|format)\s*:.*", re.IGNORECASE)


class DeckEntry(NamedTuple):
    """One line or row of a deck list, before its card is looked up."""

    place: Place
    card: str
    #: None where no count is given.
    copies: object = None
    #: The heading that it stands under, or the kind that its row gives.
    heading: re.Match[str] | None = None
    may_be_title: bool = False
    #: The card's name, where `card` is only its id.
    name: str = ""
    #: The whole of a typed line.
    line: str = ""

    def is_under(self, kind: str) -> bool:
        """`kind` is "pokemon", or "other" for Trainers and Energy."""
        return bool(self.heading and self.heading[kind])


def _split_count(line: str) -> tuple[str, str | None]:
    spaced = " ".join(CELL_BREAKS.sub(" ", line).split())
    found = COUNT_FIRST.fullmatch(spaced) or COUNT_LAST.fullmatch(spaced)
    if found := found or COUNT_IN_LAST_CELL.fullmatch(line.replace('"', "").rstrip("\t;, ")):
        return found["card"].strip(), found["count"]
    return spaced, None


def _is_a_printing(part: str) -> bool:
    """A set's code is known, or is in capitals. That tells `ZZZ 2` from `need 2`."""
    plain = FINISH.sub("", part.casefold())
    if (printing := read_printing(plain)) is None:
        return bool(set_ids(plain))
    return not printing.set_name or bool(set_ids(printing.set_name)) or part.isupper()


def without_remark(entry: DeckEntry) -> DeckEntry | None:
    """None if the line has no remark, or has its only number there."""
    bare, remark = split_remark(entry.line, _is_a_printing)
    card, count = _split_count(bare)
    if not remark or (count is None and re.search(r"\d", remark)):
        return None
    entry.place.note(f"skipped {quoted(remark)} as a remark")
    return entry._replace(card=card, copies=count)


def _typed_entries(lines: Iterable[tuple[Place, str]]) -> list[DeckEntry]:
    entries: list[DeckEntry] = []
    heading, first_counted = None, None
    # Exports write `##Trainer Cards - 12`, which would pass for a comment.
    spoken = (
        (place, line if len(line) < 50 and HEADING.fullmatch(line) else without_comment(line))
        for place, line in lines
    )
    for number, (place, line) in enumerate(each for each in spoken if each[1]):
        if number == MAX_LINES or len(line) > LONGEST_LINE:
            raise place.error(
                f"a deck list has at most {MAX_LINES:,} lines of {LONGEST_LINE} characters"
            )
        if found := HEADING.fullmatch(line):
            heading = found
        elif not DECORATION.fullmatch(line):
            line = BULLET.sub("", line)
            card, count = _split_count(line)
            if count and first_counted is None:
                first_counted = len(entries)
            entries.append(DeckEntry(place, card, count, heading, line=line))
    uncounted = len(entries) if first_counted is None else first_counted
    for above in range(min(uncounted, TITLE_LINES)):
        entries[above] = entries[above]._replace(may_be_title=True)
    return entries


def _set_and_number(row: Row) -> str:
    return " ".join([row["set"], re.sub(r"^'|[.,]0+$", "", row["number"])])


def _may_be_counts(cells: Iterable[object]) -> bool:
    """Prices and years cannot be, and nor can a column that has no number."""
    numbers = [found for cell in cells if (found := NUMBER_CELL.fullmatch(str(cell)))]
    return bool(numbers) and all(
        not found["decimals"] and int(found["whole"]) <= MAX_DECK for found in numbers
    )


def _counts_up(cells: Sequence[str], start: int) -> bool:
    return len(cells) > 1 and list(cells) == [str(start + step) for step in range(len(cells))]


def _hash_is_the_count(cells: list[str], header: list[str | None]) -> bool:
    """After the name, `#` may as well be the card's number, unless another column gives that."""
    if "count" in header or "#" not in cells:
        return False
    return "number" in header or "id" in header or "name" in header[cells.index("#") :]


def _check_no_count_is_missed(rows: list[Row]) -> None:
    """Where no count is known, no other column may look like one."""
    for column in range(max((len(row.others) for row in rows), default=0)):
        filled = [row for row in rows if column < len(row.others)]
        cells = [row.others[column][1] for row in filled]
        if _may_be_counts(cells) and not _counts_up(cells, 0):
            raise _unknown_count(filled[0].place, filled[0].others[column][0])


def _unknown_count(place: Place, heading: object) -> CardclashError:
    return place.error(
        f"the numbers under {quoted(heading)} may be counts; "
        "name them 'count' if they are, and otherwise remove them or add a count"
    )


def _table_entries(sheet: Sheet, naming: set[str]) -> list[DeckEntry]:
    _, headings = sheet.header(COLUMNS)
    by_hash = _hash_is_the_count(headings, find_columns(headings, COLUMNS))
    columns = COLUMNS | {"count": ("#",)} if by_hash else COLUMNS
    rows = sheet.table(columns, naming, MAX_LINES, is_a_listed_pokemon)
    rows = [row for row in rows if fold(row["name"]) != "total"]
    if by_hash and any(_counts_up([row["count"] for row in rows], start) for start in (0, 1)):
        raise _unknown_count(rows[0].place, "#")  # They may only number the rows.
    if not (has_counts := "count" in sheet.named(columns)):
        _check_no_count_is_missed(rows)
    return [
        DeckEntry(
            row.place,
            f"{row['name']} {row['id'] or _set_and_number(row)}".strip()[:LONGEST_LINE],
            row["count"].strip("xX× ") if has_counts else 1,
            HEADING.fullmatch(row["kind"]),
        )
        for row in rows
    ]


def part_entries(part: Document | Sheet, label: str) -> list[DeckEntry]:
    """The entries of JSON, of a table with a header, or of typed or exported lines."""
    if isinstance(part, Document):
        return list(given_entries(part.value, label))
    named = part.named(COLUMNS)
    if len(named) > 1 and (naming := named & {"name", "id"}):
        return _table_entries(part, naming)
    return _typed_entries(part.lines)


def _mapping_entry(item: Mapping[Any, Any], place: Place) -> DeckEntry | None:
    """None if the object has neither an id nor a name."""
    # A whole card of pokemon-tcg-data has a `set` of its own shape, and numbers that are no counts.
    row = mapping_row(item, COLUMNS, place)
    card_id, name, set_name, kind = (
        row[key][:LONGEST_LINE] if isinstance(row[key], str) else ""
        for key in ("id", "name", "set", "kind")
    )
    if not card_id and not name:
        return None
    if "count" not in row.cells and "hp" not in item:
        _check_no_count_is_missed([row])
    count, heading = row.cells.get("count", 1), HEADING.fullmatch(kind)
    if card_id:
        return DeckEntry(place, card_id, count, heading, name=name)
    if set_ids(set_name):
        name = f"{name} {set_name} {row['number'] or ''}"[:LONGEST_LINE]
    return DeckEntry(place, name.strip(), count, heading)


def given_entries(source: Any, label: str) -> Iterator[DeckEntry]:
    """Lines, `{card: count}`, pairs, or a deck of pokemon-tcg-data."""
    if isinstance(source, list) and any(
        isinstance(each, dict) and "cards" in each for each in source
    ):
        if len(source) > 1:
            raise Place(label).error(f"this holds {len(source)} decks; keep one in each file")
        source = source[0]
    if isinstance(source, Mapping):
        source = source["cards"] if isinstance(source.get("cards"), list) else source.items()
    if not isinstance(source, Iterable):
        raise Place(label).error(f"a deck is a theme deck's name, a file or a list, not {source!r}")
    items = list(islice(source, MAX_LINES + 1))
    if len(items) > MAX_LINES:
        raise Place(label).error(f"a deck list has at most {MAX_LINES:,} lines")
    if all(isinstance(item, str) for item in items):
        yield from part_entries(text_sheet("\n".join(items), label, COLUMNS), label)
        return
    for number, item in enumerate(items, 1):
        place = Place(f"{label}, entry {number}")
        match item:
            case str():
                yield from _typed_entries([(place, item)])
            case Mapping() if entry := _mapping_entry(item, place):
                yield entry
            case [str(card), count] | [count, str(card)]:
                yield DeckEntry(place, card[:LONGEST_LINE], count)
            case _:
                raise place.error(f"{quoted(item)} is neither a line nor a card with its count")
