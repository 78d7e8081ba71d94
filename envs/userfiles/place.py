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
    """Where something stands in a user's input, for the messages about it."""

    #: The file, or words such as "team 1, entry 3" for input that came from Python.
    file: FilePath
    #: Counted from 1. None is the file as a whole.
    line: int | None = None

    def __str__(self) -> str:
        return f"{self.file}" if self.line is None else f"{self.file}, line {self.line}"

    def error(self, message: str) -> CardclashError:
        """An error that begins with this place, for the caller to raise."""
        return CardclashError(f"{self}: {message}")

    def note(self, message: str) -> None:
        """Give a `CardclashNote` warning that begins with this place."""
        note(f"{self}: {message}")


def quoted(value: object) -> str:
    """Quote a user's value in a one-line message, however long the value is."""
    text = repr(value)
    return text if len(text) <= LONGEST_QUOTATION else f"{text[:LONGEST_QUOTATION]}..."


def parse_whole(value: object, what: str, place: Place, low: int, high: int) -> int:
    """Read a whole number, which a spreadsheet may have saved as `25.0`, `25,00` or `'25`.

    `what` is its name in a message.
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
