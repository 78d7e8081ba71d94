"""Where in a user's input something stands."""

from dataclasses import dataclass
from os import PathLike

from ..errors import CardclashError, note

FilePath = str | PathLike[str]
LONGEST_QUOTATION = 60


@dataclass(frozen=True)
class Place:
    """`file` may also be words, such as "team 1, entry 3", for input that came from Python."""

    file: FilePath
    line: int | None = None

    def __str__(self) -> str:
        return f"{self.file}" if self.line is None else f"{self.file}, line {self.line}"

    def error(self, message: str) -> CardclashError:
        return CardclashError(f"{self}: {message}")

    def note(self, message: str) -> None:
        note(f"{self}: {message}")


def quoted(value: object) -> str:
    """A user's value for a one-line message, however long it is."""
    text = repr(value)
    return text if len(text) <= LONGEST_QUOTATION else f"{text[:LONGEST_QUOTATION]}..."
