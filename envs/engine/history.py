"""Histories: the last events that each seat saw, as arrays for a network."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from ..contract import Event
from ..contract.events import EVENT_COLUMNS
from ..errors import CardclashError, whole_number

MAX_HISTORY = 4096


class History(NamedTuple):
    """By game. The events come first in their rows, the oldest first, and zeros fill the rest."""

    events: Any
    lengths: Any

    @classmethod
    def blank(cls, count: int, size: int) -> Self:
        return cls(np.zeros((count, size, len(EVENT_COLUMNS)), np.int32), np.zeros(count, np.int64))

    @classmethod
    def of(cls, seen: Sequence[NDArray[np.void]], size: int) -> Self:
        """From all the records of `Event` that a seat saw, for each game."""
        history = cls.blank(len(seen), size)
        for place, events in enumerate(seen):
            history.lengths[place] = length = min(len(events), size)
            for column, name in enumerate(EVENT_COLUMNS):
                history.events[place, :length, column] = events[name][len(events) - length :]
        return history

    @property
    def size(self) -> int:
        return int(self.events.shape[1])

    def take(self, which: Any) -> "History":
        return History(self.events[which], self.lengths[which])

    def last(self, size: int) -> "History":
        """As if only `size` events had been kept."""
        if require_events(size, self.size) == self.size:
            return self
        lengths, places = self.lengths.clip(max=size), np.arange(size)
        kept = places + (self.lengths - lengths)[:, None]
        return History(np.take_along_axis(self.events, kept[..., None], axis=1), lengths)

    def by_name(self) -> dict[str, Any]:
        return {"history": self.events, "history_length": self.lengths}


def history_size(size: Any, name: str = "history") -> int:
    if isinstance(size, bool):
        raise CardclashError(f"{name} is a number of events, such as 64, and not {size}")
    return whole_number(name, size, 0, MAX_HISTORY)


def no_history() -> CardclashError:
    return CardclashError(
        "no events are kept here: make the env or batch with history=64, or give the agent "
        "`needs_events = 64`"
    )


def require_events(wanted: int, kept: int) -> int:
    if wanted > kept:
        raise CardclashError(
            f"this agent reads the last {wanted} events, but {kept or 'none'} are kept here: make "
            f"the env, batch or collector with history={wanted}. A position or a stored view has "
            "no events"
        )
    return wanted


def history_spaces(size: int) -> dict[str, spaces.Space[Any]]:
    """What a history adds to an env's observations. SB3 cannot take a length without an axis."""
    if not size:
        return {}
    numbers = np.iinfo(np.int32)
    return {
        "history": spaces.Box(numbers.min, numbers.max, (size, len(EVENT_COLUMNS)), np.int32),
        "history_length": spaces.Box(0, size, (1,), np.int64),
    }


def as_observed(history: History) -> dict[str, Any]:
    """By game, as `history_spaces` has it."""
    return history._replace(lengths=history.lengths[:, None]).by_name()


def records_of(events: Sequence[Event]) -> NDArray[np.void]:
    return np.concatenate([np.zeros(0, Event.dtype), *(each.to_array() for each in events)])
