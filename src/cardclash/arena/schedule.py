"""The order in which blocks are played, and keeping their games when that is stopped."""

import heapq
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from ..envs.runtime.clock import waiting_for
from ..envs.runtime.processes import Job, RunAll
from .match import Block, Played

#: Called with the games played so far and the games planned.
Progress = Callable[[int, int], None]
#: Seconds without a result from a cluster, whose workers' own reports reach nobody.
REMOTE_PATIENCE = 60.0


def play_interleaved(
    series: Iterable[Iterator[Block]], run_all: RunAll, remote: bool = False
) -> Iterator[tuple[Block, Played]]:
    """Play blocks from whichever series has had the fewest games, so that stopping early leaves
    results for all. A block is made only when a worker needs one."""
    under_way: deque[Block] = deque()

    def jobs() -> Iterator[Job]:
        for block in heapq.merge(*series, key=lambda block: block.deals.start * block.rotations):
            under_way.append(block)
            yield block

    def oldest() -> str:
        names = [clock.name for block in list(under_way)[:1] for clock in block.clocks]
        return f"the games of {' against '.join(names)}" if names else "the cluster"

    results = run_all(jobs())
    while True:
        patience = REMOTE_PATIENCE if remote else float("inf")
        with waiting_for(oldest, "Ctrl-C keeps what has been played", patience):
            played = next(results, None)
        if played is None:
            return
        yield under_way.popleft(), played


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
