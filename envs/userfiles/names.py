"""Finding a name however it was typed."""

import re
import unicodedata
from collections.abc import Iterable
from difflib import get_close_matches
from functools import partial
from typing import Generic, TypeVar

from .place import Place, quoted

Item = TypeVar("Item")

SYMBOLS = str.maketrans({"♂": "m", "♀": "f", "★": "star", "☆": "star", "&": "and", "\u02bc": ""})
SEX = re.compile(r"(?<=[\W_])(?:(m)ale|(f)emale)\W*$")
NOT_A_LETTER_OR_DIGIT = re.compile(r"[\W_]+")
LONGEST_NAME = 100


def fold(name: str) -> str:
    """What all spellings of a name share: `Mr. Mime` is `mrmime`, and `Nidoran♂` `nidoranm`."""
    plain = unicodedata.normalize("NFKD", name).casefold().translate(SYMBOLS)
    return NOT_A_LETTER_OR_DIGIT.sub("", SEX.sub(r"\1\2", plain))


class NameIndex(Generic[Item]):
    """Items by name, however the name is typed. `name in index` says whether it has any.

    A name may have several items, which keep the order that they were added in. `kind` is the word
    for one in a message, such as "card".
    """

    def __init__(self, kind: str, entries: Iterable[tuple[str, Item]]) -> None:
        self.kind = kind
        self._items: dict[str, list[Item]] = {}
        self._spellings: dict[str, str] = {}
        for name, item in entries:
            self._items.setdefault(fold(name), []).append(item)
            self._spellings.setdefault(fold(name), name)

    def __contains__(self, name: object) -> bool:
        return isinstance(name, str) and fold(name) in self._items

    def matches(self, name: str) -> list[Item]:
        return list(self._items.get(fold(name), ()))

    def find(self, name: str, place: Place) -> Item:
        """The first item of that name, or an error that suggests the nearest names."""
        if found := self.matches(name):
            return found[0]
        # A set and a number after a card's name may leave nothing near to the whole.
        whole, first_word = fold(name[:LONGEST_NAME]), fold(name[:LONGEST_NAME].partition(" ")[0])
        close = partial(get_close_matches, possibilities=self._spellings, cutoff=0.5)
        nearest = [self._spellings[key] for key in close(whole) or close(first_word)]
        hint = f"; the nearest are {', '.join(nearest)}" if nearest else ""
        raise place.error(f"unknown {self.kind} {quoted(name)}{hint}")
