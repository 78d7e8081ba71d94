"""What happened during a move, and who may know it."""

from functools import cache
from typing import Any

import numpy as np

from ..numba_internals import compile_as
from .records import Array, Bool, Int, Record, Records
from .rule import rule, with_plain_numbers

EVERYONE = 0xFF
MAX_EVENTS_PER_MOVE = 512
#: An event as a row of a history.
EVENT_COLUMNS = ("kind", "seat", "a", "b", "c", "d")
EVENT_WIDTH = len(EVENT_COLUMNS)


class Event(Record):
    """Something that happened during a move. Two events are equal if all their fields are.

    Attributes:
        kind: A member of the game's own enum, which also says what the four numbers mean.
        seat: Whom it is about.
        audience: The seats that saw it, as bits.
        a: The first number.
        b: The second number.
        c: The third number.
        d: The fourth number.

    Example:
        >>> env = cardclash.make("combat")
        >>> env.reset(seed=0)
        >>> env.events()[0] == env.events("all")[0]
        True
    """

    kind = Int()
    seat = Int()
    audience = Int(np.uint8)
    a = Int(np.int32)
    b = Int(np.int32)
    c = Int(np.int32)
    d = Int(np.int32)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Event) and self._record.item() == other._record.item()

    def __hash__(self) -> int:
        return hash(self._record.item())


class Log(Record):
    """Where rules record events, with `emit` and `whisper`. The engine passes it to them.

    Batches pass one that is not recording, so an event costs them next to nothing. With a
    `history` they pass another kind, so a rule should read only `recording`.

    Attributes:
        recording: Whether anybody reads it. A rule may skip costly work on events if not.
        count: The events since it was last emptied.
        events: Room for them.

    Example:
        >>> from cardclash.envs.contract import Log
        >>> Log.blank().recording
        False
    """

    recording = Bool()
    count = Int(np.int32)
    events = Records(Event, 2 * MAX_EVENTS_PER_MOVE)


@cache
def ring_log(players: int, capacity: int) -> type[Record]:
    """A log of one game that keeps only each seat's last events. `capacity` is a power of two."""

    class RingLog(Record):
        recording = Bool()
        #: By seat: how many events it has seen, and the rows of the last ones, in a ring.
        seen = Array(np.int32, players)
        rings = Array(np.int32, players, capacity * EVENT_WIDTH)

    return RingLog


@rule
def _append(log: Log, audience: int, kind: int, seat: int, a: int, b: int, c: int, d: int) -> None:
    if log.count < len(log.events):
        event = log.events[log.count]
        event.kind, event.seat, event.audience = kind, seat, audience
        event.a, event.b, event.c, event.d = a, b, c, d
    log.count += 1


@rule
def _keep(log: Any, audience: int, kind: int, seat: int, a: int, b: int, c: int, d: int) -> None:
    for viewer in range(len(log.seen)):
        if audience >> viewer & 1:
            ring = log.rings[viewer]
            at = (log.seen[viewer] & len(ring) // EVENT_WIDTH - 1) * EVENT_WIDTH
            ring[at], ring[at + 1], ring[at + 2] = kind, seat, a
            ring[at + 3], ring[at + 4], ring[at + 5] = b, c, d
            log.seen[viewer] += 1


def _record(log: Log, audience: int, kind: int, seat: int, a: int, b: int, c: int, d: int) -> None:
    (_append if isinstance(log, Log) else _keep)(log, audience, kind, seat, a, b, c, d)


# Rules are compiled for each kind of log, so one without rings pays nothing for them.
compile_as(_record, lambda log, *_: with_plain_numbers(_keep if "rings" in log.fields else _append))


@rule
def emit(log: Log, kind: int, seat: int, a: int = 0, b: int = 0, c: int = 0, d: int = 0) -> None:
    """Record an event that everyone sees.

    Args:
        log: The log that the rule was given.
        kind: A member of your own enum of events.
        seat: Whom it is about.
        a: A number for `narrate` to put into words.
        b: A second one.
        c: A third one.
        d: A fourth one.

    Example:
        >>> from cardclash.envs.contract import Log, emit
        >>> log = Log.blank()
        >>> log.recording = True
        >>> emit(log, 0, 1, 7)
        >>> log.events[0].a
        7
    """
    if log.recording:
        _record(log, EVERYONE, kind, seat, a, b, c, d)


@rule
def whisper(log: Log, kind: int, seat: int, a: int = 0, b: int = 0, c: int = 0, d: int = 0) -> None:
    """Record an event that only one seat sees, such as the card that it draws.

    Args:
        log: The log that the rule was given.
        kind: A member of your own enum of events.
        seat: Whom it is about, and who sees it.
        a: A number for `narrate` to put into words.
        b: A second one.
        c: A third one.
        d: A fourth one.

    Example:
        >>> from cardclash.envs.contract import Log, whisper
        >>> log = Log.blank()
        >>> log.recording = True
        >>> whisper(log, 0, 1, 7)
        >>> log.events[0].a
        7
    """
    if log.recording:
        _record(log, 1 << seat, kind, seat, a, b, c, d)
