"""What happened during a move, and who may know it."""

import numpy as np

from .records import Bool, Int, Record, Records
from .rule import rule

EVERYONE = 0xFF
MAX_EVENTS_PER_MOVE = 512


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

    Batches pass one that is not recording, so an event costs them next to nothing.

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


@rule
def _record(log: Log, audience: int, kind: int, seat: int, a: int, b: int, c: int, d: int) -> None:
    if log.count < len(log.events):
        event = log.events[log.count]
        event.kind, event.seat, event.audience = kind, seat, audience
        event.a, event.b, event.c, event.d = a, b, c, d
    log.count += 1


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
