"""Teams as Pokémon Showdown exports them: a block of lines for each Pokémon.

    === [gen1ou] My team ===

    Rocky (Onix) (M) @ Eviolite
    Level: 50
    - Rock Slide

Its packed form has a team on one line, and its JSON has an object for each Pokémon.
Only the species and the level matter to Dice Duel.
"""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from itertools import islice, pairwise
from typing import Any

from ...userfiles.names import fold
from ...userfiles.place import Place, parse_whole, quoted
from ...userfiles.pokemon_names import (
    is_a_pokemon,
    is_species,
    is_species_or_form,
    mentions_a_species,
)
from ...userfiles.tables import Sheet, without_comment

DEFAULT_LEVEL = 100  # Showdown leaves this level out.
MAX_LINES, LONGEST_LINE = 5_000, 200

TEAM_HEADER = re.compile(r"===.*===")
FIRST_LINE = re.compile(
    r"(?:(?P<nickname>.*)\((?P<species>[^()]{2,})\)|(?P<plain>[^@]+?))"
    r"(?:\s*\((?P<gender>[mf])\))?(?P<item>\s*@.*)?",
    re.IGNORECASE,
)
# `Types` is our own addition, for the species whose types Dice Duel does not know.
FIELD = re.compile(
    r"(?P<name>level|types|ability|trait|item|gender|shiny|happiness|friendship|(?:pok[eé] ?)?ball"
    r"|hidden power|dynamax level|gigantamax|tera type|[eid]vs|nature)\s*:\s*(?P<value>.*)",
    re.IGNORECASE,
)
OTHER_DETAIL = re.compile(
    r"\w+ nature(?: \(.*\))?|\[[^\]]*\](?:\s*@.*)?|@.*|shiny|gigantamax", re.IGNORECASE
)
# Other programs add fields. One that may be a misspelt level or types is refused.
UNKNOWN_FIELD = re.compile(r"(?![Tt]yp)[^\W\d][\w .-]*:\s*[^\W\d][^@]*")
MOVE = re.compile(r"[-–~•]\s*(?P<move>.*)")
# These forms have the types of their species.
SAME_TYPES = re.compile(r"-gmax$|(?<=^pikachu)-.*|(?<=^eevee)-.*", re.IGNORECASE)
# A packed Pokémon has twelve fields. A number among the first two shows a spreadsheet's row.
PACKED = re.compile(
    r"(?!\d+\|)(?P<nickname>[^|\]]*)\|(?P<species>[^|\]\d][^|\]]*)?\|(?:[^|\]]*\|){8}"
    r"(?P<level>\d*)\|[^|\]]*"
)
# Packing takes the hyphen out of `Raichu-Alola`, and may take the capitals too.
LOST_HYPHEN = re.compile(r"(?<=[a-z])(?=[A-Z]|gmax$)|(?:(?<=^pikachu)|(?<=^eevee))(?=.)")
PACKED_TITLE = re.compile(r"^[^|\]]*\][^|]*\|")  # The team builder's `gen9ou]Rain|`.
JSON_DETAILS = {
    *("item", "ability", "moves", "nature", "gender", "evs", "ivs", "shiny", "happiness"),
    *("pokeball", "hpType", "dynamaxLevel", "gigantamax", "teraType"),
}


@dataclass
class UncheckedMember:
    """A team's member as any form of team gives it. Nothing in it is checked yet."""

    place: Place
    species: Any
    level: Any = DEFAULT_LEVEL
    types: Any = ""


def read_packed(sheet: Sheet) -> list[UncheckedMember]:
    """The members of a packed team, or none if the sheet holds another form."""
    lines = [(place, line) for place, line in sheet.lines if without_comment(line)]
    members = []
    for place, line in lines[:1]:
        for part in PACKED_TITLE.sub("", line).removesuffix("]").split("]"):
            if not (found := PACKED.fullmatch(part)):
                return []
            species = SAME_TYPES.sub(
                "", LOST_HYPHEN.sub("-", found["species"] or found["nickname"])
            )
            members.append(UncheckedMember(place, species, found["level"] or DEFAULT_LEVEL))
    if lines[1:]:
        raise lines[1][0].error("a packed team is one line; keep one team in each file")
    return members


def without_details(entry: Mapping[Any, Any]) -> Mapping[Any, Any]:
    """What matters of a Pokémon in Showdown's JSON, where `name` is a nickname."""
    if JSON_DETAILS.isdisjoint(entry) and not {"name", "species"} <= entry.keys():
        return entry
    species = SAME_TYPES.sub("", str(entry.get("species") or entry.get("name") or ""))
    rest = {key: entry[key] for key in entry if key not in (*JSON_DETAILS, "name", "species")}
    return {"name": species, "level": DEFAULT_LEVEL} | rest


def is_paste(sheet: Sheet) -> bool:
    """Whether some Pokémon is written as only Showdown writes one."""
    lines = [line for _, line in islice(_lines(sheet), MAX_LINES)]
    after_header = False
    for line, following in pairwise([*lines, ""]):
        first = FIRST_LINE.fullmatch(line)
        # A list's line, as in `Pikachu-25`, has a level after its name.
        if first and is_species_or_form(species := _species(first)) and not _has_level(species):
            is_adorned = first["species"] or first["gender"] or first["item"]
            if is_adorned or after_header or _is_detail(following):
                return True
        after_header = TEAM_HEADER.fullmatch(line) is not None
    return False


def read_paste(sheet: Sheet, is_title: Callable[[str], bool]) -> list[UncheckedMember]:
    """The members of the one team in a paste. `is_title` judges the lines above the first."""
    lines = list(islice(_lines(sheet), MAX_LINES + 1))
    if len(lines) > MAX_LINES:
        raise lines[-1][0].error(f"a paste has at most {MAX_LINES:,} lines; keep one team in it")
    members: list[UncheckedMember] = []
    given: set[str] = set()
    next_team = None
    for (place, line), (_, following) in pairwise([*lines, (Place(sheet.file), "")]):
        if TEAM_HEADER.fullmatch(line):
            next_team = (place, line) if members else None
        elif _is_detail(line):
            if not members:
                raise place.error(f"{quoted(line)} stands above the first Pokémon")
            _read_detail(line, place, members[-1], given)
        elif members and UNKNOWN_FIELD.fullmatch(line) and not mentions_a_species(line):
            place.note(f"ignored {quoted(line)}")
        elif next_team:
            raise next_team[0].error(
                f"a second team begins here, {quoted(next_team[1])}; keep one team in each file"
            )
        elif not members and not _is_detail(following) and "@" not in line and is_title(line):
            place.note(f"skipped {quoted(line)} as a title")
        else:
            first = FIRST_LINE.fullmatch(line)
            members.append(UncheckedMember(place, _species(first) if first else line))
            given.clear()
    return members


def _lines(sheet: Sheet) -> Iterator[tuple[Place, str]]:
    """A nickname may hold a `#`, which elsewhere begins a comment."""
    for place, written in sheet.lines:
        line = written[:LONGEST_LINE].strip().rstrip(",;\t")
        if line.startswith(("# ", "// ")) or not _has_nickname(line):
            line = without_comment(line)
        if re.search(r"\w", line):
            yield place, line


def _has_level(name: str) -> bool:
    return not is_species(name) and re.search(r"\d$|[\s,;]\d", name) is not None


def _has_nickname(line: str) -> bool:
    first = FIRST_LINE.fullmatch(line) if "(" in line else None
    return first is not None and is_species_or_form(first["species"] or "")


def _species(first: re.Match[str]) -> str:
    name = (first["species"] or first["plain"]).strip()
    if fold(name) == "nidoran" and first["gender"]:
        return f"{name} {first['gender']}"
    return SAME_TYPES.sub("", name) if not _has_level(name) else name


def _is_detail(line: str) -> bool:
    """Whether the line says more about the Pokémon above it."""
    if _has_nickname(line):
        return False
    if move := MOVE.fullmatch(line):
        return not is_a_pokemon(move["move"])  # That would be a list's bullet.
    return bool(FIELD.fullmatch(line) or OTHER_DETAIL.fullmatch(line))


def _read_detail(line: str, place: Place, member: UncheckedMember, given: set[str]) -> None:
    field = FIELD.fullmatch(line)
    name = field["name"].lower() if field else ""
    if field is None or name not in ("level", "types", "ability"):
        return
    if name in given:
        raise place.error(f"{member.species} has a second {name}; is a Pokémon's name missing?")
    given.add(name)
    if name == "level":
        member.level = parse_whole(field["value"], "level", place, 1, DEFAULT_LEVEL)
    elif name == "types":
        member.types = field["value"]
