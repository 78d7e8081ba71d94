"""The order in which blocks are played, and keeping their games when that is stopped."""

import heapq
import math
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from ..envs.runtime.clock import waiting_for
from ..envs.runtime.processes import Job, RunAll
from .match import Block, Played

#: Called with the games played so far and the games planned.
Progress = Callable[[int, int], None]
#: Seconds without a result from a cluster, whose workers' own reports reach nobody.
REMOTE_PATIENCE = 60.0


class Scheduler:
    """Plays series of games on some workers, and reports the progress of all of them."""

    def __init__(self, run_all: RunAll, remote: bool, progress: Progress | None) -> None:
        self._run_all, self._progress = run_all, progress or (lambda played, planned: None)
        self._patience = REMOTE_PATIENCE if remote else math.inf
        self._played = self._planned = 0
        self._under_way: deque[Block] = deque()

    def play(self, series: Sequence[Block]) -> Iterator[tuple[Block, Played]]:
        """Split each series into blocks, and yield those with their results."""
        self._planned += sum(len(each.deals) * each.rotations for each in series)
        self._progress(self._played, self._planned)
        results = self._run_all(self._interleaved(series))
        while True:
            with waiting_for(self._oldest, "Ctrl-C keeps what has been played", self._patience):
                played = next(results, None)
            if played is None:
                return
            yield self._under_way.popleft(), played
            self._played += played.lengths.size
            self._progress(self._played, self._planned)

    def _interleaved(self, series: Sequence[Block]) -> Iterator[Job]:
        """The series with the fewest games goes next, so stopping early leaves results for all."""
        blocks = (each.split() for each in series)
        for block in heapq.merge(*blocks, key=lambda block: block.deals.start * block.rotations):
            self._under_way.append(block)
            yield block

    def _oldest(self) -> str:
        names = [clock.name for block in list(self._under_way)[:1] for clock in block.clocks]
        return f"the games of {' against '.join(names)}" if names else "the cluster"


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
