"""Users' teams, from Python lists, tables, typed text and Pokémon Showdown."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cache
from os import PathLike
from typing import Any

from ...userfiles.formats import Document, read_one_part
from ...userfiles.names import NameIndex, fold
from ...userfiles.place import Place, parse_whole, quoted
from ...userfiles.pokemon_names import (
    is_a_listed_pokemon,
    is_a_pokemon,
    refuse_absent_pokemon,
    resembles_a_pokemon,
    split_remark,
)
from ...userfiles.tables import MAX_TITLE_ROWS, TOTAL, Row, Sheet, mapping_row, without_comment
from ..species import Species, all_species, type_names
from .showdown import UncheckedMember, is_paste, read_packed, read_paste, without_details

TEAM_SIZE, MAX_LEVEL = 6, 100
LONGEST_NAME, LONGEST_LINE = 40, 200

COLUMNS = {
    "name": ("species", "pokemon", "pokemon name", "species name"),
    "level": ("lv", "lvl"),
    "types": ("type", "type 1", "primary type"),
    "type 2": ("second type", "secondary type"),
}
REQUIRED = ("name", "level")

GAP = r"(?:[\s,;:|(]|[-–—]\s)"
LEVEL_WORD = r"(?:level|lvl?|l)[.:\s]*"
LEVEL = r"(?P<level>'?[+-]?\d+(?:[.,]\d+)?(?:e[+-]?\d+)?)"
# Only a spreadsheet's cells put a bare level first. In typed text, `2 Onix` would be a count.
LEVEL_IN_FIRST_CELL = re.compile(
    rf"{LEVEL} *[,;|\t]\s*(?P<name>[^\W\d][^,;|\t]*)(?P<types>(?:[,;|\t]\D*)?)", re.IGNORECASE
)
ENTRY_FORMS = (
    re.compile(rf"{LEVEL_WORD}{LEVEL}{GAP}+(?P<name>\D+?)(?P<types>)", re.IGNORECASE),
    LEVEL_IN_FIRST_CELL,
    re.compile(
        rf"(?P<name>.+?){GAP}+(?:{LEVEL_WORD})?{LEVEL}\)?(?:{GAP}+(?P<types>.*))?", re.IGNORECASE
    ),
)
# Quotation marks, a bullet or a place in the team, and the empty cells around a spreadsheet's row.
DECORATION = re.compile(r'["“”]|^[\s,;|]*(?:[-*•]|\d[.)]\s)?|[\s,;|"]+$')
TITLE_WORD = re.compile(r"\b(?:team|party|trainer|player)\b", re.IGNORECASE)
WORD = re.compile(r"\w+")
ENDS_IN_A_LEVEL = re.compile(r"[,;\t]\s*\d{1,3}$")
UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")
NO_TYPE = {"none", "null", "na"}


@dataclass(frozen=True)
class Pokemon:
    """A team's member, with its name, its level from 1 to 100, and its one or two types."""

    name: str
    level: int
    types: tuple[str, ...]


Team = tuple[Pokemon, ...]


def read_team(source: Any, label: str) -> Team:
    """`source` is a file, or a list in which each entry is a line of text, a tuple or a dict."""
    if isinstance(source, str | PathLike):
        label, part = str(source), read_one_part(source, COLUMNS, _species_index(), "team")
        source = part.value if isinstance(part, Document) else part
    written = _from_sheet(source) if isinstance(source, Sheet) else _from_list(source, label)
    team: list[Pokemon] = []
    for member in written:
        team.append(_checked(member))
        if len(team) > TEAM_SIZE:
            raise member.place.error(
                f"a team has at most {TEAM_SIZE} Pokémon, and this is one more"
            )
    if not team:
        raise Place(label).error("the team has no Pokémon; list one to six, like 'Pikachu, 25'")
    return tuple(team)


def _from_list(entries: Any, label: str) -> Iterator[UncheckedMember]:
    if not isinstance(entries, Iterable) or isinstance(entries, Mapping | bytes):
        raise Place(label).error(f"a team is a file or a list of Pokémon, not {quoted(entries)}")
    for number, entry in enumerate(entries, 1):
        place = Place(f"{label}, entry {number}")
        match entry:
            case str():
                yield _from_line(_undecorated(entry), place)
            case Pokemon(name, level, types) | [name, level, *types]:
                yield UncheckedMember(place, name, level, types)
            case Mapping():
                row = mapping_row(fields := without_details(entry), COLUMNS, place)
                if len(row.cells) < len(fields) or not row.cells.keys() >= set(REQUIRED):
                    keys = quoted(list(entry))
                    raise place.error(f"the keys are name, level and maybe types, not {keys}")
                yield _from_row(row)
            case _:
                raise place.error(f"expected something like ('Pikachu', 25), not {quoted(entry)}")


def _from_sheet(sheet: Sheet) -> Iterable[UncheckedMember]:
    if len(sheet.named(COLUMNS)) > 1:
        return map(_from_row, sheet.table(COLUMNS, REQUIRED, is_entry=is_a_listed_pokemon))
    if packed := read_packed(sheet):
        return packed
    return read_paste(sheet, _is_title) if is_paste(sheet) else _from_lines(sheet)


def _from_row(row: Row) -> UncheckedMember:
    row.refuse_copies("Pokémon")
    return UncheckedMember(row.place, row["name"], row["level"], [row["types"], row["type 2"]])


def _from_lines(sheet: Sheet) -> Iterator[UncheckedMember]:
    first_cells: list[str] = []
    titles_allowed = MAX_TITLE_ROWS
    for place, written in sheet.lines:
        line = _undecorated(without_comment(written))
        if not WORD.search(line) or TOTAL.fullmatch(line):
            continue
        if titles_allowed and _is_title(line):
            titles_allowed -= 1
            place.note(f"skipped {quoted(line)} as a title")
        else:
            titles_allowed = 0
            yield _from_line(line, place)
            level_first = LEVEL_IN_FIRST_CELL.fullmatch(line)
            first_cells.append(level_first["level"] if level_first else "")
    if len(first_cells) > 1 and first_cells == [str(n + 1) for n in range(len(first_cells))]:
        raise Place(sheet.file).error(
            "the first column may be levels or may only number the rows; "
            "if they are levels, put the header 'level,name' above them"
        )


def _undecorated(line: str) -> str:
    """A line that is too long stays so, to be refused without a slow search."""
    line = line.rstrip(" \t,;|")
    return (
        line[: LONGEST_LINE + 1] if len(line) > LONGEST_LINE else DECORATION.sub("", line).strip()
    )


def _split_entry(line: str) -> re.Match[str] | None:
    if len(line) > LONGEST_LINE:
        return None
    return next(filter(None, (form.fullmatch(line) for form in ENTRY_FORMS)), None)


def _is_title(line: str) -> bool:
    """A line that could be a Pokémon with a mistake in it is never taken for a title."""
    entry = _split_entry(line)
    # Dates and years also split into a name and a number, but not into a level and types.
    well_formed = entry and len(entry["level"]) <= 3 and not re.search(r"\d", entry["types"] or "")
    if TITLE_WORD.search(line):
        if entry is None:
            return not is_a_pokemon(line)
        has_types = fold(entry["types"] or "").startswith(tuple(map(fold, type_names())))
        return not (is_a_pokemon(entry["name"]) or (well_formed and has_types))
    if well_formed or ENDS_IN_A_LEVEL.search(line):
        return False
    if any(resembles_a_pokemon(cell) for cell in re.split(r"[,;|\t@()]", line)):
        return False
    names = [fold(species.name) for species in all_species()]
    words = (fold(word) for word in [line, *WORD.findall(line)])
    return not any(get_close_matches(word, names, n=1, cutoff=0.8) for word in words)


def _is_level_or_type(part: str) -> bool:
    word = fold(WORD.findall(part)[0])
    is_type = get_close_matches(word, [*map(fold, type_names()), *NO_TYPE], cutoff=0.75)
    return bool(is_type or re.match(LEVEL_WORD + LEVEL, part, re.IGNORECASE))


def _from_line(line: str, place: Place) -> UncheckedMember:
    if len(line) <= LONGEST_LINE:
        bare, remark = split_remark(line, _is_level_or_type)
        if remark and _split_entry(bare):
            place.note(f"skipped {quoted(remark)} as a remark")
            line = bare
    entry = _split_entry(line)
    if entry is None:
        raise place.error(
            f"expected a Pokémon and its level, like 'Pikachu, 25', not {quoted(line)}"
        )
    return UncheckedMember(place, entry["name"], entry["level"], entry["types"])


@cache
def _species_index() -> NameIndex[Species]:
    return NameIndex("species", ((species.name, species) for species in all_species()))


def _checked(member: UncheckedMember) -> Pokemon:
    """A name that is not among the 151 needs its types."""
    name, place = member.species, member.place
    tidy = " ".join(name.split()) if isinstance(name, str) else ""
    if not 0 < len(tidy) <= LONGEST_NAME or UNPRINTABLE.search(tidy):
        raise place.error(f"a name is text of 1 to {LONGEST_NAME} characters, not {quoted(name)}")
    level = parse_whole(member.level, "level", place, 1, MAX_LEVEL)
    types = _types(member.types, place)
    if tidy not in _species_index():
        if types:
            return Pokemon(tidy, level, types)
        advice = (
            "only the first 151 species are loaded, in their usual forms; give its types after "
            "its level, or in a Showdown export add a line such as 'Types: Fire/Ice' under it"
        )
        refuse_absent_pokemon(tidy, (), place, advice)
    species = _species_index().find(tidy, place)
    if types and set(types) != set(species.types):
        usual = "/".join(species.types)
        place.note(f"{species.name} plays as {'/'.join(types)}, as given, instead of {usual}")
        return Pokemon(species.name, level, types)
    return Pokemon(species.name, level, species.types)


def _words(written: Any) -> list[str]:
    if isinstance(written, list | tuple):
        return [word for part in written for word in _words(part)]
    return [] if fold(str(written)) in NO_TYPE else WORD.findall(str(written))


def _types(written: Any, place: Place) -> tuple[str, ...]:
    index = NameIndex("type", ((name, name) for name in type_names()))
    types = tuple(dict.fromkeys(index.find(word, place) for word in _words(written)))
    if len(types) > 2:
        raise place.error(f"a Pokémon has one or two types, not {'/'.join(types)}")
    return types
