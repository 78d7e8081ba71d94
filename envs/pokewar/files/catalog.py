"""The cards that a deck list may name: the built-in ones, and any that the user brings."""

import csv
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import cache
from importlib.resources import files
from itertools import groupby

from ...userfiles.names import NameIndex, fold
from ...userfiles.place import Place, quoted
from ...userfiles.pokemon_names import (
    FORM,
    is_a_pokemon,
    mentions_a_species,
    refuse_absent_pokemon,
    resembles_a_pokemon,
)
from ...userfiles.tables import Sheet
from ..cards import Card, Deck
from .card_tables import table_cards
from .sets import (
    BUILT_IN_SETS,
    FINISH,
    SET_CODE,
    Printing,
    read_printing,
    set_ids,
    set_title,
    split_number,
    split_printing,
)

CARD_ID = re.compile(r"[a-z][a-z0-9]*-[a-z]*\d+[a-z]?")
ENERGY = re.compile(r"\benergy\b|^sve[ -]\d+$")
# After a name and with no number, these are more likely part of the name, or a card's number.
NO_SET_ON_ITS_OWN = ("ex", "151")
LONGEST_PRINTING = 10  # In words, as `HeartGold & SoulSilver no. 46 / 123`.
BRACKETS = re.compile(r"[()\[\],]")


def packaged(name: str) -> str:
    return (files("cardclash.envs.pokewar") / "data" / name).read_text(encoding="utf-8")


@cache
def built_in_cards() -> dict[str, Card]:
    """The Pokémon of Base Set, Jungle and Fossil, by id."""
    sheet = Sheet("cards.csv", enumerate(csv.reader(packaged("cards.csv").splitlines()), 1))
    return {card.id: card for _, card in table_cards(sheet)}


@cache
def theme_decks() -> tuple[Deck, ...]:
    """The nine theme decks of those sets, without their Trainers and Energy."""
    rows = csv.DictReader(packaged("theme_decks.csv").splitlines())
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
    def set_id(self) -> str:
        return self.id.rpartition("-")[0]

    @property
    def number(self) -> tuple[str, str]:
        return split_number(self.id.rpartition("-")[2])

    def is_in_set(self, name: str) -> bool:
        own_names = map(fold, (self.set_id, *self.set_names))
        return self.set_id in set_ids(name) or fold(name) in own_names


class Catalog:
    """Every known printing, by id in `prints` and by name in `names`."""

    def __init__(self, further: Iterable[Print] = ()) -> None:
        """A further card takes the place of the built-in one with its id."""
        built_in = {key: Print(key, card.name, card) for key, card in built_in_cards().items()}
        self.prints = built_in | {each.id: each for each in further}
        in_sets = {(each.set_id, each.name): each.card for each in reversed(built_in.values())}
        for row in csv.DictReader(packaged("other_prints.csv").splitlines()):
            same = in_sets.get((row["id"].partition("-")[0], row["name"]))
            card = self.prints[same.id].card if same else None
            self.prints.setdefault(row["id"], Print(row["id"], row["name"], card))
        self.names = NameIndex("card", ((each.name, each) for each in self.prints.values()))
        self._pokemon_names = {fold(each.name) for each in self.prints.values() if each.card}
        self._sets: dict[str, list[Print]] = {}
        for each in self.prints.values():
            self._sets.setdefault(each.set_id, []).append(each)

    def find(self, text: str, place: Place, may_be_unknown: bool = False) -> Print:
        """A card by id or by name, with its set and number if given.

        An unknown name is an error, unless it is an Energy's or `may_be_unknown`.
        """
        plain = _plain(text)
        for spelling in dict.fromkeys([plain, FINISH.sub("", plain)]):
            if found := self._by_id(spelling) or self._by_name(spelling, place):
                return found
        if may_be_unknown or _is_energy(plain):
            return Print("", text)
        if CARD_ID.fullmatch(plain):
            advice = self._advice(plain.rpartition("-")[0])
            raise place.error(f"no card has the id {quoted(text)}; {advice}")
        name, printing = split_printing(plain)
        if printing and printing.number and self._is_absent(printing.set_name):
            raise place.error(f"unknown card {quoted(text)}; {self._advice(printing.set_name)}")
        words = BRACKETS.sub(" ", text).split()
        name = " ".join(words[: len(name.split())] if printing and printing.number else words)
        if name not in self.names:
            advice = "no such card is loaded; add its set's file or a card table with option cards"
            refuse_absent_pokemon(name, (), place, advice)
        return self.names.find(text, place)

    def is_trainer_or_energy(self, name: str) -> bool:
        """Whether every card of this name, in whatever set, is one that the game leaves out."""
        if matches := self.names.matches(name):
            return not any(each.card for each in matches)
        return _is_energy(_plain(name))

    def is_a_later_trainer(self, text: str) -> bool:
        """Whether the text has a later set's number, and nothing of a Pokémon's name."""
        name, printing = split_printing(_plain(text))
        sets = set_ids(printing.set_name) if printing and printing.number else []
        if not sets or sets[0] in BUILT_IN_SETS:
            return False
        is_a_form = re.search(rf"\b{FORM}$", name) is not None
        return not (is_a_form or mentions_a_species(name) or self.may_be_a_pokemon(name))

    def may_be_a_pokemon(self, text: str) -> bool:
        """Whether unknown text could be a Pokémon, misspelt or of another set.

        A title or a Trainer may hold a Pokémon's name too: `Snorlax Doll` is no Snorlax.
        """
        plain = _plain(text)
        name, printing = split_printing(plain)
        if printing and printing.number and self._is_absent(printing.set_name):
            return is_a_pokemon(name)  # A program wrote this line, so nothing is misspelt.
        close = get_close_matches(fold(name), self._pokemon_names, n=1, cutoff=0.85)
        return bool(close) or resembles_a_pokemon(name) or resembles_a_pokemon(plain)

    def _is_absent(self, set_name: str) -> bool:
        """Whether the set is a real one and none of its cards are loaded."""
        return bool(ids := set_ids(set_name)) and self._sets.keys().isdisjoint(ids)

    def _advice(self, set_name: str) -> str:
        """What to tell a user whose card was not found in this set."""
        if not (ids := set_ids(set_name)):
            return "add its set with option cards"
        if self._is_absent(set_name):
            return f"the set {set_title(ids[0])} is not loaded, so add its file with option cards"
        return f"check its number in {set_title(ids[0])}"

    def _by_id(self, text: str) -> Print | None:
        """An id, or a set and number. The card's name may stand beside it, and be shortened."""
        words = text.split()
        cuts = [(words[:cut], words[cut:]) for cut in range(len(words))[-LONGEST_PRINTING:]]
        for name, key in [*cuts, (words[1:], words[:1])]:
            found = self._numbered(" ".join(key))
            if found and _is_short_for(name, found.name):
                return found
        return None

    def _numbered(self, key: str) -> Print | None:
        if key in self.prints:
            return self.prints[key]
        printing = read_printing(key)
        if printing is None or not printing.set_name:
            return None
        sets = set_ids(printing.set_name) or [printing.set_name]
        in_set = [each for set_id in sets for each in self._sets.get(set_id, ())]
        return next(iter(_with_number(in_set, printing)), None)

    def _by_name(self, text: str, place: Place) -> Print | None:
        words = text.split()
        for length in range(len(words), 0, -1):
            name, rest = " ".join(words[:length]), " ".join(words[length:]).strip("-–: ")
            if matches := self.names.matches(name):
                if not rest:
                    return _earliest(matches, place)
                if found := self._printing(matches, rest, place):
                    return found
        return None

    def _printing(self, matches: list[Print], text: str, place: Place) -> Print | None:
        """The one of `matches` that `text` picks, or None if it is no set and number."""
        # An Unown's number is a letter.
        printing = read_printing(text) or Printing(*text.rpartition(" ")[::2])
        set_name = printing.set_name
        in_set = [each for each in matches if set_name and each.is_in_set(set_name)]
        if exact := _with_number(in_set, printing):
            return _earliest(exact, place)
        whole_set = [each for each in matches if each.is_in_set(text)]
        if whole_set and text not in NO_SET_ON_ITS_OWN:
            return _earliest(whole_set, place)
        if read_printing(text) is None:
            if text in NO_SET_ON_ITS_OWN or not set_ids(text):
                return None
            printing, set_name = Printing(text, ""), text
        elif not set_ids(set_name) and not SET_CODE.fullmatch(set_name):
            return None
        if matches[0].card is None:
            return matches[0]
        if found := _by_number_alone(matches, printing, place):
            return found
        ids = ", ".join(each.id for each in matches[:8])
        advice = self._advice(set_name)
        if not self._is_absent(set_name):
            advice = f"write one of {ids}, or {advice}"
        raise place.error(f"no {matches[0].name} is known as {quoted(text)}; {advice}")


def _plain(text: str) -> str:
    return " ".join(BRACKETS.sub(" ", text.casefold()).split())


def _is_energy(plain: str) -> bool:
    name, _ = split_printing(plain)
    is_named_so = ENERGY.search(plain) is not None
    return is_named_so and not mentions_a_species(name)


def _is_short_for(words: list[str], name: str) -> bool:
    whole = {"", *map(fold, re.split(r"[\s-]", name.replace("δ", "δ delta species")))}
    return fold("".join(words)) == fold(name) or set(map(fold, words)) <= whole


def _with_number(in_set: list[Print], printing: Printing) -> list[Print]:
    """Those of one set that have the printing's number, with its series or failing that without."""
    series, number = split_number(printing.number)
    exact = [each for each in in_set if each.number == (series, number)]
    return exact or [each for each in in_set if not series and each.number[1] == number]


def _by_number_alone(matches: list[Print], printing: Printing, place: Place) -> Print | None:
    """For a line without a set, and for a set that `sets.csv` cannot tie to a card."""
    numbered = [each for each in matches if each.number == split_number(printing.number)]
    if numbered and not printing.set_name:
        return _earliest(numbered, place)
    named_sets = set_ids(printing.set_name)
    further = [each for each in numbered if each.set_id not in BUILT_IN_SETS]
    if len(further) != 1 or set(named_sets) & set(BUILT_IN_SETS):
        return None
    if named_sets and set_ids(further[0].set_id):
        return None  # Both sets are known, and they differ.
    place.note(
        f"no card is known by the set code {quoted(printing.set_name)}; "
        f"took {further[0].id} by its name and number"
    )
    return further[0]


def _earliest(matches: list[Print], place: Place) -> Print:
    first = matches[0]
    ids = list(dict.fromkeys(each.card.id for each in matches if each.card))
    if first.card and len(ids) > 1:
        place.note(
            f"{first.name} names {len(ids)} cards ({', '.join(ids[:8])}), so the earliest, "
            f"{ids[0]}, was taken; to choose, write the id, as in '{first.name} {ids[1]}'"
        )
    return first
