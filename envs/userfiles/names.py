"""Finding a name however it was typed."""

import re
import unicodedata
from collections.abc import Iterable
from difflib import get_close_matches
from typing import Generic, TypeVar

from .place import Place, quoted

Item = TypeVar("Item")

SYMBOLS = str.maketrans({"♂": "m", "♀": "f", "★": "star", "☆": "star", "&": "and", "\u02bc": ""})
SEX = re.compile(r"(?<=[\W_])(?:(m)ale|(f)emale)\W*$")
NOT_A_LETTER_OR_DIGIT = re.compile(r"[\W_]+")
LONGEST_NAME = 100


def fold(name: str) -> str:
    """What is left of a name without case, accents, spaces and punctuation."""
    plain = unicodedata.normalize("NFKD", name).casefold().translate(SYMBOLS)
    return NOT_A_LETTER_OR_DIGIT.sub("", SEX.sub(r"\1\2", plain))


class NameIndex(Generic[Item]):
    """Items by name. A name may have several items, which keep the order they were added in."""

    def __init__(self, kind: str, entries: Iterable[tuple[str, Item]] = ()) -> None:
        self.kind = kind
        self._items: dict[str, list[Item]] = {}
        self._spellings: dict[str, str] = {}
        for name, item in entries:
            self.add(name, item)

    def add(self, name: str, item: Item) -> None:
        key = fold(name)
        self._items.setdefault(key, []).append(item)
        self._spellings.setdefault(key, name)

    def __contains__(self, name: str) -> bool:
        return fold(name) in self._items

    def matches(self, name: str) -> list[Item]:
        return list(self._items.get(fold(name), ()))

    def nearest(self, name: str, count: int = 3) -> list[str]:
        keys = get_close_matches(fold(name[:LONGEST_NAME]), self._spellings, n=count, cutoff=0.5)
        return [self._spellings[key] for key in keys]

    def find(self, name: str, place: Place) -> Item:
        """The first item of that name, or an error with the nearest names."""
        if found := self.matches(name):
            return found[0]
        nearest = self.nearest(name)
        hint = f"; the nearest are {', '.join(nearest)}" if nearest else ""
        raise place.error(f"unknown {self.kind} {quoted(name)}{hint}")
