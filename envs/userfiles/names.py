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
    """Reduce a name to what all its spellings share, so that they compare equal.

    Args:
        name: The name as it was typed.

    Returns:
        Its letters and digits, without case, accents, spaces and punctuation.

    Example:
        >>> from cardclash.envs.userfiles import fold
        >>> fold("Mr. Mime"), fold("Nidoran♂")
        ('mrmime', 'nidoranm')
    """
    plain = unicodedata.normalize("NFKD", name).casefold().translate(SYMBOLS)
    return NOT_A_LETTER_OR_DIGIT.sub("", SEX.sub(r"\1\2", plain))


class NameIndex(Generic[Item]):
    """Items by name, however the name is typed. `name in index` says whether it has any.

    A name may have several items, which keep the order that they were added in.

    Args:
        kind: The word for an item in a message, such as "card".
        entries: Pairs of a name and an item.

    Attributes:
        kind: That word.

    Example:
        >>> from cardclash.envs.userfiles import NameIndex
        >>> index = NameIndex("card", [("Mr. Mime", 122)])
        >>> index.matches("mr mime")
        [122]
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
        """Look a name up.

        Args:
            name: The name, in any spelling.

        Returns:
            All its items, or an empty list.
        """
        return list(self._items.get(fold(name), ()))

    def find(self, name: str, place: Place) -> Item:
        """Look a name up, or raise an error that suggests the nearest names.

        Args:
            name: The name, in any spelling.
            place: Where the name stands, for the error.

        Returns:
            The first item of that name.
        """
        if found := self.matches(name):
            return found[0]
        # A set and a number after a card's name may leave nothing near to the whole.
        whole, first_word = fold(name[:LONGEST_NAME]), fold(name[:LONGEST_NAME].partition(" ")[0])
        close = partial(get_close_matches, possibilities=self._spellings, cutoff=0.5)
        nearest = [self._spellings[key] for key in close(whole) or close(first_word)]
        hint = f"; the nearest are {', '.join(nearest)}" if nearest else ""
        raise place.error(f"unknown {self.kind} {quoted(name)}{hint}")
