"""The cards that a deck list may name: the built-in ones, and any that the user brings."""

import csv
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import cache
from importlib.resources import files
from itertools import groupby

from ..userfiles import NameIndex, Place, fold, quoted
from .card_tables import parse_card_table
from .cards import Card, Deck

SETS = {
    "base1": ("bs", "base", "base set"),
    "base2": ("ju", "jun", "jungle"),
    "base3": ("fo", "fos", "fossil"),
}
SET_IDS = {fold(name): set_id for set_id, names in SETS.items() for name in (set_id, *names)}
CARD_ID = re.compile(r"[a-z][a-z0-9]*-[a-z]*\d+[a-z]?")
# `BS 46`, `(Base Set #46)`, `46/102`, `base1-46` or only `Jungle`.
PRINTING = re.compile(
    r"(?:(?P<set>.*?)(?:^|[\s#-]+))(?:no\.?\s*)?(?P<number>[a-z]{0,4}\d+[a-z]?)(?:\s*/\s*\w+)?"
)
SET_CODE = re.compile(r"(?:[a-z][a-z0-9-]{1,7})?")
ENERGY = re.compile(r"\benergy(?: \{?[a-z]\}?)?(?: [a-z-]+ \d+| \d+)?$")
BRACKETS = re.compile(r"[()\[\],]")


def _packaged(name: str) -> str:
    return (files(__package__) / "data" / name).read_text(encoding="utf-8")


@cache
def built_in_cards() -> dict[str, Card]:
    return {card.id: card for _, card in parse_card_table(_packaged("cards.csv"), "cards.csv")}


@cache
def theme_decks() -> tuple[Deck, ...]:
    rows = csv.DictReader(_packaged("theme_decks.csv").splitlines())
    return tuple(
        Deck(name=name, counts=tuple((row["id"], int(row["count"])) for row in lines))
        for name, lines in groupby(rows, key=lambda row: row["deck"])
    )


@dataclass
class Print:
    """One printing of a card. Trainers and Energy have no `card`."""

    id: str
    name: str
    card: Card | None = None
    #: Other names of its set.
    set_names: tuple[str, ...] = ()
    #: What the user must be told if the card is played.
    caveats: list[str] = field(default_factory=list)

    @property
    def number(self) -> str:
        return self.id.rpartition("-")[2].lstrip("0")

    def is_in_set(self, name: str) -> bool:
        set_id = fold(self.id.rpartition("-")[0])
        return SET_IDS.get(fold(name), fold(name)) in (set_id, *map(fold, self.set_names))


class Catalog:
    def __init__(self, further: Iterable[Print] = ()) -> None:
        """A further card takes the place of the built-in one with its id."""
        built_in = {key: Print(key, card.name, card) for key, card in built_in_cards().items()}
        self.prints = built_in | {each.id: each for each in further}
        self.names = NameIndex("card", ((each.name, each) for each in self.prints.values()))
        for row in csv.DictReader(_packaged("other_prints.csv").splitlines()):
            if row["id"] not in self.prints:
                set_id = row["id"].partition("-")[0]
                first = (each for each in self.names.matches(row["name"]) if each.is_in_set(set_id))
                other = Print(row["id"], row["name"], next((each.card for each in first), None))
                self.prints[other.id] = other
                self.names.add(other.name, other)

    def find(self, text: str, place: Place, may_be_unknown: bool = False) -> Print:
        """A card by id or by name, with its set and number if given.

        An unknown name is an error, unless it is an Energy's or `may_be_unknown`.
        """
        plain = " ".join(BRACKETS.sub(" ", text.casefold()).split())
        if found := self._by_name(plain, place) or self._by_id(plain, place):
            return found
        if may_be_unknown or ENERGY.search(plain):
            return Print("", text)
        if CARD_ID.fullmatch(plain):
            raise place.error(f"no card has the id {quoted(text)}; add its set with option cards")
        nearest = self.names.nearest(text) or self.names.nearest(text.partition(" ")[0])
        hint = f"; the nearest are {', '.join(nearest)}" if nearest else ""
        raise place.error(f"unknown card {quoted(text)}{hint}")

    def resembles_a_name(self, text: str) -> bool:
        """Whether the text is more likely a misspelt card than a title or a Trainer."""
        # A set and number may follow the misspelling, but "Snorlax Doll" is no Snorlax.
        first = text.partition(" ")[0]
        return any(
            get_close_matches(fold(each), list(map(fold, self.names.nearest(each, 1))), cutoff=0.85)
            for each in ([text] if first in self.names else [text, first])
        )

    def _by_id(self, text: str, place: Place) -> Print | None:
        """`base1-46`, `BS 46` or `base1-46 Charmander`."""
        first, _, name = text.partition(" ")
        if first in self.prints and CARD_ID.fullmatch(first) and name in self.names:
            return self._by_name(f"{name} {first}", place)
        if printing := PRINTING.fullmatch(text):
            set_id = SET_IDS.get(fold(printing["set"]), printing["set"])
            if found := self.prints.get(f"{set_id}-{printing['number'].lstrip('0')}"):
                return found
        return self.prints.get(text)

    def _by_name(self, text: str, place: Place) -> Print | None:
        words = text.split()
        for length in range(len(words), 0, -1):
            name, rest = " ".join(words[:length]), " ".join(words[length:]).strip("-–: ")
            if matches := self.names.matches(name):
                if not rest:
                    return _earliest(matches, place)
                if found := _printing(matches, rest, place):
                    return found
        return None


def _earliest(matches: list[Print], place: Place) -> Print:
    first = matches[0]
    ids = list(dict.fromkeys(each.card.id for each in matches if each.card))
    if first.card and len(ids) > 1:
        place.note(
            f"{first.name} names {len(ids)} cards ({', '.join(ids[:8])}), so the earliest, "
            f"{ids[0]}, was taken; to choose, write the id, as in '{first.name} {ids[1]}'"
        )
    return first


def _printing(matches: list[Print], text: str, place: Place) -> Print | None:
    """The one of `matches` that `text` picks, or None if it does not read as a set and number."""
    if with_id := [each for each in matches if each.id.casefold() == text]:
        return with_id[0]
    if in_set := [each for each in matches if each.is_in_set(text)]:
        return _earliest(in_set, place)
    printing = PRINTING.fullmatch(text)
    set_name, number = (printing["set"], printing["number"].lstrip("0")) if printing else (text, "")
    known_set = fold(set_name) in SET_IDS
    if not known_set and not (printing and SET_CODE.fullmatch(set_name)):
        in_set = [each for each in matches if each.is_in_set(set_name) and each.number == number]
        return in_set[0] if in_set else None
    if matches[0].card is None:
        return matches[0]
    numbered = [each for each in matches if each.number == number]
    if exact := [each for each in numbered if not set_name or each.is_in_set(set_name)]:
        return _earliest(exact, place)
    # A set file of pokemon-tcg-data does not give the code that deck lists use for the set.
    further = [each for each in numbered if each.id.partition("-")[0] not in SETS]
    if len(further) == 1 and not known_set:
        place.note(
            f"the set code {quoted(set_name)} is unknown; took {further[0].id} by its number"
        )
        return further[0]
    ids = ", ".join(each.id for each in matches[:8])
    raise place.error(
        f"no {matches[0].name} is known as {quoted(text)}; write one of {ids}, "
        "or add its set with option cards"
    )
