"""Telling a Pokémon's name from a title, for the games whose lists may hold both.

`pokemon_names.csv` names every species, and so also those that no game here can play. Such a line
must be refused, where a title is skipped.
"""

import re
from difflib import get_close_matches
from functools import cache
from importlib.resources import files

from .names import LONGEST_NAME, fold

TITLE_WORD = re.compile(r"\b(?:team|party|trainer|player|deck|list|exported)\b", re.IGNORECASE)
# What cards and forms put around a species' name, as in `Dark Alakazam` or `Raichu-Alola`.
AROUND_A_SPECIES = re.compile(
    r"\b(?:[\w.]+['’]s|team \w+['’]s|lt\.|dark|light|shining|shiny|radiant|mega|primal|alolan?"
    r"|galar(?:ian)?|hisui(?:an)?|paldean?|ex|gx|vmax|vstar|union|break|legend|prime|star|gmax"
    r"|(?:level|lvl?|l|x)?\.?\d{1,3}x?|lv|[mfvxyδ])\b",
    re.IGNORECASE,
)
LONGEST_SPECIES = 2  # In words, as `Tapu Koko`.


@cache
def _species() -> frozenset[str]:
    names = (files(__package__) / "pokemon_names.csv").read_text(encoding="utf-8")
    return frozenset(names.split())


def is_species(name: str) -> bool:
    """Whether this is exactly a species' name, in any spelling."""
    return fold(name) in _species()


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


def is_a_listed_pokemon(cells: list[str]) -> bool:
    """Whether a row above a table's header is no title, but a Pokémon with more said about it."""
    row = " ".join(cell[:LONGEST_NAME] for cell in cells)
    says_more = sum(map(bool, cells)) > 1 or re.search(r"\d", row) is not None
    names_one = any(is_a_pokemon(cell[:LONGEST_NAME]) for cell in cells)
    return says_more and names_one and not TITLE_WORD.search(row)
