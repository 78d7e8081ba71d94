"""Options that name several files or decks, from Python or as one string from a command line."""

from collections.abc import Iterable, Mapping
from typing import Any

from ..errors import CardclashError
from .text import is_file


def split_sources(value: Any) -> list[Any]:
    """Split an option that may name several files or decks.

    Args:
        value: A list, a single source, or names joined by commas. A comma in the name of an
            existing file does not split it.

    Returns:
        The sources, in order.

    Example:
        >>> from cardclash.envs.userfiles import split_sources
        >>> split_sources("a.txt, b.txt")
        ['a.txt', 'b.txt']
    """
    if isinstance(value, str):
        return _split_names(value)
    if isinstance(value, Iterable) and not isinstance(value, Mapping | bytes):
        return list(value)
    return [value]


def _split_names(text: str) -> list[str]:
    parts, names = text.split(","), []
    while parts:
        files = (
            n for n in range(min(len(parts), 8), 1, -1) if is_file(",".join(parts[:n]).strip())
        )
        taken = next(files, 1)
        names.append(",".join(parts[:taken]).strip())
        del parts[:taken]
    return [name for name in names if name]


def two_sources(value: Any, option: str) -> tuple[Any, Any]:
    """Split an option that names one source for each of two seats, and refuse any other number.

    Args:
        value: The option's value, as for `split_sources`.
        option: The option's name, for the error.

    Returns:
        The sources of `player_0` and `player_1`.

    Example:
        >>> from cardclash.envs.userfiles import two_sources
        >>> two_sources("Brushfire,mine.txt", "decks")
        ('Brushfire', 'mine.txt')
    """
    sources = split_sources(value)
    if len(sources) != 2:
        raise CardclashError(
            f"option {option} takes two, one for each player, as in {option}=a.txt,b.txt; "
            f"got {len(sources)}"
        )
    return sources[0], sources[1]
