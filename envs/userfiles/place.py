"""A user's value: where it stands, how a message quotes it, and its number."""

import re
import unicodedata
from dataclasses import dataclass
from numbers import Real
from os import PathLike
from typing import Any

from ..errors import CardclashError, note

FilePath = str | PathLike[str]
LONGEST_QUOTATION = 60
NUMBER = re.compile(r"[+-]?(?:\d{1,18}(?:[.,]\d{0,18})?|[.,]\d{1,18})(?:[eE][+-]?\d{1,2})?")
THOUSANDS_OR_DECIMALS = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")


@dataclass(frozen=True)
class Place:
    """Where something stands in a user's input, for the messages about it.

    Attributes:
        file: The file, or words such as "team 1, entry 3" for input that came from Python.
        line: The line, counted from 1, or None for the file as a whole.

    Example:
        >>> from cardclash.envs.userfiles import Place
        >>> print(Place("team.csv", 3).error("the level is missing"))
        team.csv, line 3: the level is missing
    """

    file: FilePath
    line: int | None = None

    def __str__(self) -> str:
        return f"{self.file}" if self.line is None else f"{self.file}, line {self.line}"

    def error(self, message: str) -> CardclashError:
        """Make an error that begins with this place.

        Args:
            message: The cause and the way out, in one line.

        Returns:
            The error, for the caller to raise.
        """
        return CardclashError(f"{self}: {message}")

    def note(self, message: str) -> None:
        """Give a `CardclashNote` warning that begins with this place.

        Args:
            message: What the user should know, in one line.
        """
        note(f"{self}: {message}")


def quoted(value: object) -> str:
    """Quote a user's value in a one-line message, however long the value is.

    Args:
        value: Anything.

    Returns:
        Its `repr`, cut short after 60 characters.

    Example:
        >>> from cardclash.envs.userfiles import quoted
        >>> print(quoted("Pikchu"))
        'Pikchu'
    """
    text = repr(value)
    return text if len(text) <= LONGEST_QUOTATION else f"{text[:LONGEST_QUOTATION]}..."


def parse_whole(value: object, what: str, place: Place, low: int, high: int) -> int:
    """Read a whole number, which a spreadsheet may have saved as `25.0`, `25,00` or `'25`.

    Args:
        value: A number, or its text.
        what: What the number is called in a message.
        place: Where it stands.
        low: The least value allowed.
        high: The greatest value allowed.

    Returns:
        The number.

    Example:
        >>> from cardclash.envs.userfiles import Place, parse_whole
        >>> parse_whole("25,0", "level", Place("team.csv", 2), 1, 100)
        25
    """
    number: Any = value
    if isinstance(value, str):
        text = unicodedata.normalize("NFKC", value).strip().removeprefix("'")
        text = text.replace("−", "-").replace("–", "-")
        if THOUSANDS_OR_DECIMALS.fullmatch(text):
            raise place.error(
                f"{what} {quoted(value)} could mean thousands or decimals; "
                "write it without the separator"
            )
        number = float(text.replace(",", ".")) if NUMBER.fullmatch(text) else None
    is_number = isinstance(number, Real) and not isinstance(number, bool)
    if not is_number or not low <= number <= high or number % 1:
        raise place.error(
            f"{what} must be a whole number from {low:,} to {high:,}, not {quoted(value)}"
        )
    return int(number)
