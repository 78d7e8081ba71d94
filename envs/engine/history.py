"""The events of one game so far."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..contract import Event, Log


class History:
    """Rules write to a fixed buffer, which `collect` empties into a list before it can fill."""

    def __init__(self, recording: bool) -> None:
        self.recording = recording
        self.logs = np.zeros(1, Log.dtype)
        self.logs["recording"] = recording
        self._count = self.logs["count"].data
        self._chunks: list[bytes] = []

    def __getstate__(self) -> dict[str, Any]:
        self.collect()
        return {"recording": self.recording, "chunks": list(self._chunks)}

    def __setstate__(self, saved: dict[str, Any]) -> None:
        History.__init__(self, saved["recording"])
        self._chunks = saved["chunks"]

    def clear(self) -> None:
        self._count[0] = 0
        self._chunks = []

    def collect(self, above: int = 0) -> bool:
        """Empty the buffer if it holds more than `above` events, and say whether it did."""
        count = self._count[0]
        if count > above:
            buffer = self.logs["events"][0]
            if count > len(buffer):
                raise RuntimeError(f"{count} events overflowed a log that holds {len(buffer)}")
            self._chunks.append(buffer[:count].tobytes())
            self._count[0] = 0
        return bool(count > above)

    @property
    def total(self) -> int:
        """As `count(None)`, but quick enough for every move."""
        return int(self._count[0]) + sum(map(len, self._chunks)) // Event.dtype.itemsize

    def _seen(self, seat: int | None, among: int | None = None) -> NDArray[np.void]:
        self.collect()
        self._chunks = [b"".join(self._chunks)]
        events = np.frombuffer(self._chunks[0], Event.dtype)[:among]
        return events if seat is None else events.compress(events["audience"] >> seat & 1)

    def count(self, seat: int | None, among: int | None = None) -> int:
        """How many `seat` saw, of all events or of the first `among`."""
        return len(self._seen(seat, among))

    def events(self, seat: int | None, start: int = 0, stop: int | None = None) -> list[Event]:
        """Those that `seat` may see, or all of them for None. The rest is as in a slice."""
        return [Event(event) for event in self._seen(seat)[start:stop]]
