"""Deck lists, as people type or export them."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from ..contract.options import validate
from ..userfiles import (
    FilePath,
    NameIndex,
    Place,
    Row,
    check_format_line,
    csv_rows,
    find_header,
    fold,
    is_file,
    numbered_lines,
    parse_json,
    parse_table,
    parse_whole,
    quoted,
    read_text,
)
from .cards import MAX_DECK, Deck
from .catalog import Catalog, theme_decks

MAX_LINES = 1_000
LONGEST_LINE = 300
TITLE_LINES = 5

COLUMNS = {
    "count": ("quantity", "qty", "copies", "amount"),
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
BARE_NUMBER_LAST = re.compile(r"(?P<card>.+?)[\s(-]+(?P<number>\d+)\)?")
BULLET = re.compile(r"^(?:[-*•·]\s+)+")
CELL_BREAKS = re.compile(r'[\t;|"]|,(?!0+\b)')
HEADING = re.compile(
    r"[\W\d]*(?:pok[eé]mon|(?P<other>trainer|energy|energies|item|supporter|stadium"
    r"|(?:pok[eé]mon )?tool)|basic|stage|evolution|total|deck(?: ?list)?)s?(?: cards?)?[\W\d]*",
    re.IGNORECASE,
)
DECORATION = re.compile(r"\W*|\*{3,}.*|(?:deck|deck name|name|title|format)\s*:.*", re.IGNORECASE)


class Entry(NamedTuple):
    place: Place
    card: str
    #: None where no count is given.
    copies: object = None
    #: Numbers the sections for Trainers or Energy, where names need not be known; else 0.
    other_section: int = 0
    may_be_title: bool = False


def _split_count(line: str) -> tuple[str, str | None]:
    spaced = " ".join(CELL_BREAKS.sub(" ", line).split())
    found = COUNT_FIRST.fullmatch(spaced) or COUNT_LAST.fullmatch(spaced)
    if found := found or COUNT_IN_LAST_CELL.fullmatch(line.replace('"', "").rstrip("\t;, ")):
        return found["card"].strip(), found["count"]
    return spaced, None


def _typed_entries(lines: Iterable[tuple[Place, str]]) -> list[Entry]:
    entries: list[Entry] = []
    other_section, first_counted = 0, None
    for number, (place, line) in enumerate(lines):
        if number == MAX_LINES or len(line) > LONGEST_LINE:
            raise place.error(
                f"a deck list has at most {MAX_LINES:,} lines of {LONGEST_LINE} characters"
            )
        if heading := HEADING.fullmatch(line):
            other_section = number + 1 if heading["other"] else 0
        elif not check_format_line(line, place) and not DECORATION.fullmatch(line):
            card, count = _split_count(BULLET.sub("", line))
            if count and first_counted is None:
                first_counted = len(entries)
            entries.append(Entry(place, card, count, other_section))
    for above in range(min(first_counted or 0, TITLE_LINES)):
        entries[above] = entries[above]._replace(may_be_title=True)
    return entries


def _with_hash_headings(text: str) -> str:
    """Exports write `##Trainer Cards - 12`, which would pass for a comment."""
    lines = text.split("\n")
    return "\n".join(
        line.lstrip("#/ ") if len(line) < 50 and HEADING.fullmatch(line) else line for line in lines
    )


def _set_and_number(row: Row) -> str:
    return " ".join([row["set"], re.sub(r"^'|[.,]0+$", "", row["number"])])


def _is_other_kind(kind: str) -> bool:
    heading = HEADING.fullmatch(kind)
    return bool(heading and heading["other"])


def _table_entries(text: str, file: FilePath) -> list[Entry] | None:
    """None unless a header row names two columns or more."""
    first_lines = "\n".join(text.split("\n", 50)[:50])
    for _, cells in islice(csv_rows(first_lines.replace('"', ""), file), 2 * TITLE_LINES):
        header = set(find_header(cells, COLUMNS, ()) or ()) - {None}
        if len(header) > 1 and (naming := [key for key in ("name", "id") if key in header]):
            rows = parse_table(text, file, COLUMNS, naming, max_rows=MAX_LINES)
            return [
                Entry(
                    row.place,
                    f"{row['name']} {row['id'] or _set_and_number(row)}".strip(),
                    row["count"].strip("xX× ") if "count" in header else 1,
                    number if _is_other_kind(row["kind"]) else 0,
                )
                for number, row in enumerate(rows, 1)
                if fold(row["name"]) != "total"
            ]
    return None


def _text_entries(text: str, file: FilePath) -> list[Entry]:
    if re.match(r'\s*(?:\{|\[\s*[{"])', text):
        return list(_given_entries(parse_json(text, file), str(file)))
    if text.count("\n") > 100 * MAX_LINES:
        raise Place(file).error(f"a deck list has at most {MAX_LINES:,} lines")
    if (table := _table_entries(text, file)) is not None:
        return table
    return _typed_entries(numbered_lines(_with_hash_headings(text), file))


def _given_entries(source: Any, label: str) -> Iterator[Entry]:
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
        lines = _with_hash_headings("\n".join(items))
        yield from _typed_entries(numbered_lines(lines, label))
        return
    for number, item in enumerate(items, 1):
        place = Place(f"{label}, entry {number}")
        if isinstance(item, Mapping):
            columns = find_header(list(map(str, item)), COLUMNS, ()) or []
            item = dict(zip(columns, item.values(), strict=False)) or item
        match item:
            case str():
                yield from _typed_entries([(place, item)])
            case {"id": str(card)} | {"name": str(card)}:
                yield Entry(place, card[:LONGEST_LINE], item.get("count", 1))
            case [str(card), count] | [count, str(card)]:
                yield Entry(place, card[:LONGEST_LINE], count)
            case _:
                raise place.error(f"{quoted(item)} is neither a line nor a card with its count")


def _copies(entry: Entry, catalog: Catalog) -> int:
    if entry.copies is not None:
        return parse_whole(entry.copies, "the count", entry.place, 0, MAX_DECK)
    bare = BARE_NUMBER_LAST.fullmatch(entry.card)
    if bare and entry.card not in catalog.names and bare["card"] in catalog.names:
        card, number = bare.groups()
        raise entry.place.error(
            f"{number} may be a count or a card number; "
            f"write '{number} {card}' or '1 {card} {number}'"
        )
    return 1


def _collect(
    entries: Iterable[Entry], name: str, whole: Place, catalog: Catalog, by_id: bool = False
) -> Deck:
    counts: Counter[str] = Counter()
    skipped, with_pokemon = [], {0}
    for entry in entries:
        copies = _copies(entry, catalog)
        is_title = entry.may_be_title and not catalog.resembles_a_name(entry.card)
        # A Pokémon under such a heading shows that it was only a summary line.
        is_other = entry.other_section not in with_pokemon
        is_other = is_other and not catalog.resembles_a_name(entry.card)
        stored = catalog.prints.get(entry.card) if by_id else None
        found = stored or catalog.find(entry.card, entry.place, is_other or is_title)
        if found.card:
            counts[found.card.id] += copies
            with_pokemon.add(entry.other_section)
        elif is_title and not found.id:
            entry.place.note(f"{quoted(entry.card)} is no card, and was taken for a title")
        else:
            skipped.append(f"{copies} {found.name}")
    if skipped:
        whole.note(f"skipped Trainers and Energy, which PokéWar does not use: {', '.join(skipped)}")
    if not 1 <= counts.total() <= MAX_DECK:
        raise whole.error(f"a deck holds 1 to {MAX_DECK} Pokémon, not {counts.total()}")
    cards = [catalog.prints[card_id].card for card_id in +counts]
    names = {fold(card.name) for card in cards if card}
    for card in filter(None, cards):
        if not card.is_basic and fold(card.evolves_from) not in names:
            whole.note(f"{card.name} can never fight, as the deck has no {card.evolves_from}")
    # Sorted, so that the order of the lines makes no other game.
    return Deck(name=name, counts=tuple(sorted((+counts).items())))


def read_deck(source: Any, label: str, catalog: Catalog) -> Deck:
    """`source` is a theme deck's name, a file, a list's text, its lines, or a stored deck."""
    if isinstance(source, Mapping) and "counts" in source:
        source = validate(Deck, source, label)
    if isinstance(source, Deck):
        entries = [Entry(Place(label), card, count) for card, count in source.counts]
        return _collect(entries, source.name, Place(label), catalog, by_id=True)
    if isinstance(source, str) and "\n" in source:
        return _collect(_text_entries(source, label), label, Place(label), catalog)
    if not isinstance(source, str | os.PathLike):
        return _collect(_given_entries(source, label), label, Place(label), catalog)
    themes = NameIndex("theme deck", ((deck.name, deck) for deck in theme_decks()))
    if isinstance(source, str) and not is_file(source):
        if source in themes or fold(source) in ("starter", "starterset"):
            return read_deck((themes.matches(source) or theme_decks())[0], label, catalog)
        if not re.search(r"[./\\]", source):
            raise Place(label).error(
                f"{quoted(source)} is neither a file nor a theme deck; those are: "
                + ", ".join(deck.name for deck in theme_decks())
            )
    entries = _text_entries(read_text(source), source)
    return _collect(entries, Path(source).stem, Place(source), catalog)
