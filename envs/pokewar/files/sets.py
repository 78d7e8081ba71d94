"""The trading card game's sets, and how deck lists write a card's set and number."""

import csv
import re
from functools import cache
from importlib.resources import files
from typing import NamedTuple

from ...userfiles.names import fold

BUILT_IN_SETS = ("base1", "base2", "base3")
# `BS 46`, `Base Set #46`, `46/102`, `base1-46` or `PR-SW SWSH020`.
PRINTING = re.compile(
    r"(?:(?P<set>.*?)(?:^|[\s#-]+))(?:no\.?\s*)?(?P<number>[a-z]{0,4}\d+[a-z]?)(?:\s*/\s*\w+)?"
)
SET_CODE = re.compile(r"(?:[a-z][a-z0-9-]{1,7})?")
NUMBER = re.compile(r"(?P<series>[a-z]*)0*(?P<number>\d+[a-z]?)(?:_\w+)?")
# Exports mark a foil after the number. It is the same card.
FINISH = re.compile(r"(?:\s+\*?(?:[sm]?ph|rh|f|reverse|holo|holofoil|foil)\*?)+$")


class Printing(NamedTuple):
    """A set and a number as a list gives them, in lower case. The set may be empty."""

    set_name: str
    number: str


@cache
def _sets() -> dict[str, dict[str, str]]:
    text = (files("cardclash.envs.pokewar") / "data" / "sets.csv").read_text(encoding="utf-8")
    return {row["id"]: row for row in csv.DictReader(text.splitlines())}


@cache
def _ids_by_name() -> dict[str, list[str]]:
    ids: dict[str, list[str]] = {}
    for set_id, row in _sets().items():
        for name in {fold(name) for name in (set_id, row["name"], *row["codes"].split("/"))}:
            if name:
                ids.setdefault(name, []).append(set_id)
    return ids


def set_ids(name: str) -> list[str]:
    """The sets with this id, name or code. A set shares its code with its galleries."""
    return _ids_by_name().get(fold(name), [])


def set_title(set_id: str) -> str:
    """A set as a message names it."""
    return f"{_sets()[set_id]['name']} ({set_id})"


def read_printing(text: str) -> Printing | None:
    """The set and number in lower-case `text`, if it ends in a number."""
    found = PRINTING.fullmatch(text)
    return Printing(found["set"], found["number"]) if found else None


def split_number(number: str) -> tuple[str, str]:
    """`swsh020` is number `20` of the series `swsh`, which exports often leave out."""
    found = NUMBER.fullmatch(number)
    return (found["series"], found["number"]) if found else ("", number)


def split_printing(text: str) -> tuple[str, Printing | None]:
    """Cut lower-case `text` into a name that need not be known, and the printing after it."""
    words = FINISH.sub("", text).split()
    cuts = [(" ".join(words[:cut]), " ".join(words[cut:])) for cut in range(1, len(words))]
    for name, rest in cuts:
        printing = read_printing(rest) or Printing(rest, "")
        if set_ids(printing.set_name):
            return name, printing
    for name, rest in cuts:
        if (coded := read_printing(rest)) and len(coded.set_name) <= len("pr-xyz"):
            return name, coded
    return text, None
