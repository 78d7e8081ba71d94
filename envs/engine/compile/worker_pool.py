"""Sharing a batch's step among threads that stay awake between steps.

Waking a thread takes about as long as stepping a few thousand games. So a helper stays inside the
compiled kernel for a moment after each step, and watches a board of counters for the next.
"""

import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic, overload

from ...contract import Cells, rule
from ...runtime.threads import thread_count, thread_pool
from .jit import Kernel

#: The board's counters only ever grow, and each has a cache line of its own. They count the steps
#: begun, the chunks finished, and the chunks taken from each thread's lane.
SPACING = 16
STEPS, FINISHED, FIRST_LANE = 0, SPACING, 2 * SPACING
CALLER, NO_CHUNK = 0, -1
GAMES_PER_CHUNK = 128
#: Fewer games than this for each thread do not repay sharing.
FEWEST_GAMES = 512
#: How often a thread looks at the board before it gives up. That takes some 0.2 ms.
PATIENCE = 500_000


def read(board: Cells, counter: int) -> int:
    """A counter's value, and all that the thread that last changed it had written."""
    return int(board[counter])


def swap(board: Cells, counter: int, expected: int, new: int) -> bool:
    """Change a counter unless another thread has been quicker, and say whether it was changed."""
    board[counter] = new
    return True


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    return builder.gep(data, [arguments[1]])


@intrinsic
def _atomic_read(typing: Any, board: Any, counter: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load_atomic(_address(context, builder, signature, arguments), "acquire", 8)

    return types.int64(board, types.int64), generate


@intrinsic
def _atomic_swap(typing: Any, board: Any, counter: Any, expected: Any, new: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = _address(context, builder, signature, arguments)
        return builder.extract_value(builder.cmpxchg(address, *arguments[2:], "seq_cst"), 1)

    return types.boolean(board, types.int64, types.int64, types.int64), generate


@overload(read, strict=False)
def _compiled_read(board: Any, counter: Any) -> Callable[..., Any]:
    return lambda board, counter: _atomic_read(board, counter)  # type: ignore[call-arg]


@overload(swap, strict=False)
def _compiled_swap(board: Any, counter: Any, expected: Any, new: Any) -> Callable[..., Any]:
    return lambda board, counter, expected, new: _atomic_swap(board, counter, expected, new)  # type: ignore[call-arg]


@rule
def add(board: Cells, counter: int, amount: int) -> None:
    before = read(board, counter)
    while not swap(board, counter, before, before + amount):
        before = read(board, counter)


@rule
def chunks_of(games: int) -> int:
    return (games + GAMES_PER_CHUNK - 1) // GAMES_PER_CHUNK


@rule
def take_chunk(board: Cells, games: int, thread: int) -> int:
    """The first row of a chunk that is now this thread's to step, or `NO_CHUNK`.

    A thread keeps to its own lane, whose games are in its core's cache, until that is empty.
    """
    lanes, chunks = (len(board) - FIRST_LANE) // SPACING, chunks_of(games)
    for offset in range(lanes):
        lane = (thread + offset) % lanes
        first, counter = lane * chunks // lanes, FIRST_LANE + lane * SPACING
        length = (lane + 1) * chunks // lanes - first
        taken = read(board, counter)
        while taken < read(board, STEPS) * length:
            if swap(board, counter, taken, taken + 1):
                return (first + taken % length) * GAMES_PER_CHUNK
            taken = read(board, counter)
    return NO_CHUNK


@rule
def wait_past(board: Cells, counter: int, value: int) -> bool:
    """Whether the counter passes `value` before this thread's patience ends."""
    looks = 0
    while looks < PATIENCE and read(board, counter) <= value:
        looks += 1
    return looks < PATIENCE


def sharing(step_rows: Callable[..., None]) -> Callable[..., None]:
    """The kernel in which threads share out a rule `step_rows(batch, first, stop)`."""

    def step(batch: Any, games: int, board: Cells, thread: int) -> None:
        if thread == CALLER:
            add(board, STEPS, 1)
        while True:
            steps, finished = read(board, STEPS), 0
            first = take_chunk(board, games, thread)
            while first != NO_CHUNK:
                step_rows(batch, first, min(first + GAMES_PER_CHUNK, games))
                finished += 1
                first = take_chunk(board, games, thread)
            add(board, FINISHED, finished)
            if thread == CALLER:
                wait_past(board, FINISHED, steps * chunks_of(games) - 1)
                return
            if not wait_past(board, STEPS, steps):
                return

    return step


class WorkerPool:
    """The threads that step one batch, with a kernel that `sharing` made."""

    def __init__(self, kernel: Kernel, batch: Any, games: int, alone: bool) -> None:
        threads = 1 if alone else max(min(thread_count(), games // FEWEST_GAMES), 1)
        board = np.zeros(FIRST_LANE + threads * SPACING, np.int64)
        self._work = kernel.bind(batch, games, board, later=(CALLER,))
        self._board, self._chunks = board.data, chunks_of(games)
        self._helpers: dict[int, Future[None] | None] = dict.fromkeys(range(1, threads))

    def step(self) -> None:
        for thread in self._absent():
            self._helpers[thread] = thread_pool().submit(self._work, thread)
        try:
            self._work(CALLER)
            while self._board[FINISHED] < self._board[STEPS] * self._chunks:
                # A helper has lost its core in the middle of a chunk, or a rule has raised.
                self._absent()
                time.sleep(0)
        except BaseException:
            # No helper may go on writing to the batch behind the caller's back.
            wait([each for each in self._helpers.values() if each and not each.cancel()])
            raise

    def _absent(self) -> list[int]:
        """The helpers that are not in the kernel. If one left it with an error, this raises."""
        absent = []
        for thread, helper in self._helpers.items():
            if helper is None or (helper.done() and helper.result() is None):
                absent.append(thread)
        return absent
