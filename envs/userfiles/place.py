"""Where in a user's input something stands."""

from dataclasses import dataclass
from os import PathLike

from ..errors import CardclashError, note

FilePath = str | PathLike[str]
LONGEST_QUOTATION = 60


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
