"""What kernels do with a log: a `Log` that all games share, or a `ring_log` for each."""

from collections.abc import Callable
from typing import Any, NamedTuple

from ...contract import Cells, Log, rule
from ...contract.chance import uint64
from ...contract.events import EVENT_WIDTH, MAX_EVENTS_PER_MOVE
from .prefetch import CACHE_LINE, prefetch_byte

ROWS_AHEAD = 6


class LogRules(NamedTuple):
    """They are compiled in, so games without histories run no code for them."""

    #: From the place of one game's log to the next's.
    step: int
    has_room: Callable[..., bool]
    forget: Callable[..., None]
    prefetch: Callable[..., None]


@rule
def _forget(log: Any) -> None:
    for seat in range(len(log.seen)):
        log.seen[seat] = 0


@rule
def recall(log: Any, seat: int, history: Cells, lengths: Cells, place: int) -> None:
    """Unroll a seat's ring into the row `place` of a history."""
    ring, out, seen = log.rings[seat], history[place], log.seen[seat]
    lengths[place] = length = min(seen, len(out) // EVENT_WIDTH)
    first = (seen - length & len(ring) // EVENT_WIDTH - 1) * EVENT_WIDTH
    filled = length * EVENT_WIDTH
    bend = min(filled, len(ring) - first)
    # Unsigned, so that these loops are vectorised.
    for at in range(uint64(0), uint64(bend)):
        out[at] = ring[uint64(first) + at]
    for at in range(uint64(0), uint64(filled - bend)):
        out[uint64(bend) + at] = ring[at]
    for at in range(uint64(filled), uint64(len(out))):
        out[at] = 0


@rule
def _prefetch_rings(logs: Any, row: int) -> None:
    """A large batch would wait on them. Where a game will write is known once its counts are in."""
    prefetch_byte(logs, row + 2 * ROWS_AHEAD, 0)
    if row + ROWS_AHEAD < len(logs):
        log = logs[row + ROWS_AHEAD]
        for seat in range(len(log.seen)):
            length = len(log.rings[seat])
            at = (log.seen[seat] & length // EVENT_WIDTH - 1) * EVENT_WIDTH
            byte = 4 * (1 + len(log.seen) + seat * length + at)
            prefetch_byte(logs, row + ROWS_AHEAD, byte)
            prefetch_byte(logs, row + ROWS_AHEAD, byte + CACHE_LINE)


@rule
def _prefetch_nothing(logs: Any, row: int) -> None:
    pass


@rule
def _forget_nothing(log: Log) -> None:
    pass


@rule
def _holds_another_move(log: Log) -> bool:
    return log.count <= MAX_EVENTS_PER_MOVE


@rule
def _never_fills(log: Any) -> bool:
    return True


def log_rules(log_type: type) -> LogRules:
    if log_type is Log:
        return LogRules(0, _holds_another_move, _forget_nothing, _prefetch_nothing)
    return LogRules(1, _never_fills, _forget, _prefetch_rings)
