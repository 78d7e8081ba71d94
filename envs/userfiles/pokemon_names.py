"""Telling a Pokémon's name from a title, for the games whose lists may hold both.

`pokemon_names.csv` names every species, and so also those that no game here can play. Such a line
must be refused, where a title is skipped.
"""

import re
from collections.abc import Callable, Collection
from difflib import get_close_matches
from functools import cache
from importlib.resources import files

from .names import LONGEST_NAME, fold
from .place import Place, quoted

TITLE_WORD = re.compile(r"\b(?:team|party|trainer|player|deck|list|exported)\b", re.IGNORECASE)
# Words that make a species another Pokémon, as in `Dark Alakazam` or `Raichu-Alola`.
FORM = (
    r"(?:dark|light|shining|radiant|mega|primal|alolan?|galar(?:ian)?|hisui(?:an)?|paldean?|ex|gx"
    r"|vmax|vstar|union|break|legend|prime|star|gmax|delta|(?:fe)?male|[mfvxyδ])\b"
)
AROUND_A_SPECIES = re.compile(
    rf"\b(?:(?:team )?[\w.]+['’]s|lt\.|{FORM}|shiny|(?:level|lvl?|l|x)?\.?\d{{1,3}}x?|lv)\b",
    re.IGNORECASE,
)
# The marks between the parts of a typed line. Those outside `aside` separate cells as well.
MARK = re.compile(r"(?P<aside>\s(?:[-–]+>?\s|<-+)|[—(\[])|[,;:|\t]")
LONGEST_SPECIES = 2  # In words, as `Tapu Koko`.


@cache
def _species() -> frozenset[str]:
    names = (files(__package__) / "pokemon_names.csv").read_text(encoding="utf-8")
    return frozenset(names.split())


def is_species(name: str) -> bool:
    """Whether this is exactly a species' name, in any spelling."""
    return fold(name) in _species()


def is_species_or_form(name: str) -> bool:
    """Whether the name is a real one as Showdown writes it, such as `Ho-Oh` or `Rotom-Wash`."""
    return is_species(name) or is_species(re.split(r"(?<=\S)-", name)[0])


def mentions_a_species(text: str) -> bool:
    """Whether a species' name stands anywhere in the text."""
    words = re.findall(r"\w+", text)
    return any(
        is_species(" ".join(words[start : start + length]))
        for start in range(len(words))
        for length in range(1, LONGEST_SPECIES + 1)
    )


def is_a_pokemon(text: str) -> bool:
    """Whether the text names a species or one of its forms or cards, with at most numbers added."""
    parts = [text, *text.split("&")]
    return any(is_species(part) or is_species(AROUND_A_SPECIES.sub("", part)) for part in parts)


def resembles_a_pokemon(text: str) -> bool:
    """The same, allowing for a slip in the spelling."""
    bare = fold(AROUND_A_SPECIES.sub("", text[:LONGEST_NAME]))
    return is_a_pokemon(text) or bool(get_close_matches(bare, _species(), n=1, cutoff=0.85))


def refuse_absent_pokemon(name: str, known: Collection[str], place: Place, advice: str) -> None:
    """Refuse a real Pokémon that is not among `known`. The nearest names would be no help."""
    # `Nidoran` lacks only its sex.
    if name in known or fold(name) in ("nidoran", *map(fold, known)):
        return
    if is_a_pokemon(name) or is_species_or_form(name):
        raise place.error(f"{quoted(name)} is a real Pokémon, but {advice}")


def split_remark(line: str, has_meaning: Callable[[str], bool]) -> tuple[str, str]:
    """Cut `4 Seel - need 2 more` into the entry and its remark, which is empty if there is none.

    A form, another Pokémon, a cell of one word and a part that `has_meaning` are never remarks.
    """
    for mark in MARK.finditer(line):
        rest = line[mark.end() :].strip(' )]"')
        part = MARK.split(rest, maxsplit=1)[0].strip(' )]"')
        is_prose = len(re.findall(r"[^\W\d]{2,}", part)) >= (1 if mark["aside"] else 2)
        if not is_prose or re.match(FORM, part, re.IGNORECASE) or has_meaning(part):
            continue
        if not resembles_a_pokemon(part):
            lists_another = mentions_a_species(rest) and re.search(r"\d", rest)
            return (line, "") if lists_another else (line[: mark.start()].strip(), rest)
    return line, ""


def is_a_listed_pokemon(cells: list[str]) -> bool:
    """Whether a row above a table's header is no title, but a Pokémon with more said about it."""
    row = " ".join(cell[:LONGEST_NAME] for cell in cells)
    says_more = sum(map(bool, cells)) > 1 or re.search(r"\d", row) is not None
    names_one = any(is_a_pokemon(cell[:LONGEST_NAME]) for cell in cells)
    return says_more and names_one and not TITLE_WORD.search(row)
