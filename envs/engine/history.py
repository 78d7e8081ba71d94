"""The events of one game so far."""

from typing import Any

import numpy as np

from ..contract import Event, Log


class History:
    """Rules write to a fixed buffer, which `collect` empties into a list before it can fill."""

    def __init__(self, recording: bool) -> None:
        self.recording = recording
        self.logs = np.zeros(1, Log.dtype)
        self.logs["recording"] = recording
        self._count = self.logs["count"]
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
        count = self._count.item()
        if count > above:
            buffer = self.logs["events"][0]
            if count > len(buffer):
                raise RuntimeError(f"{count} events overflowed a log that holds {len(buffer)}")
            self._chunks.append(buffer[:count].tobytes())
            self._count[0] = 0
        return bool(count > above)

    def events(self, seat: int | None) -> list[Event]:
        """Those that `seat` may see, or all of them for None."""
        self.collect()
        events = np.frombuffer(b"".join(self._chunks), Event.dtype)
        if seat is not None:
            events = events[events["audience"] >> seat & 1 == 1]
        return [Event(event) for event in events]
