"""Keeping the games that were played when a tournament or a balance study is stopped."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any


@contextmanager
def keeping_partial_result(so_far: Callable[[], Any]) -> Iterator[None]:
    """Whatever stops the block still stops the program, but carries `so_far()` with it."""
    try:
        yield
    except BaseException as stop:
        result = so_far()
        if result.games_played or isinstance(stop, KeyboardInterrupt):
            vars(stop)["partial_result"] = result
            stop.add_note(f"This exception's partial_result has {result.games_played:,} games.")
        raise
