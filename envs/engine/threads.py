"""Spreading a kernel over the cores.

Kernels release the GIL, so plain threads do. Numba's own `parallel=True` picks OpenMP where it
can, which kills a forked child and fights with torch.
"""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from functools import cache

from ..errors import whole_number


def thread_count() -> int:
    """The usable cores, unless `CARDCLASH_THREADS` says otherwise."""
    if text := os.environ.get("CARDCLASH_THREADS"):
        return whole_number("CARDCLASH_THREADS", int(text) if text.isdecimal() else text, 1)
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


@cache
def thread_pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(max(thread_count() - 1, 1), thread_name_prefix="cardclash")


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=thread_pool.cache_clear)  # A child inherits no threads.


def in_parallel(work: Callable[[slice], None], count: int, smallest: int, largest: int) -> None:
    """Call `work` on slices that cover `count` items, each `largest` long at most.

    No thread is woken for fewer than `smallest` items.
    """
    if count < 2 * smallest and count <= largest:
        work(slice(0, count))
        return
    threads = max(min(thread_count(), count // smallest), 1)
    length = max(min(-(-count // threads), largest), 1)
    starts = iter(range(0, count, length))

    def take_slices() -> None:
        for start in starts:
            work(slice(start, min(start + length, count)))

    others = [thread_pool().submit(take_slices) for _ in range(threads - 1)]
    try:
        take_slices()
    finally:
        # One that has not begun has nothing left to do, and may be queued behind this thread.
        begun = [other for other in others if not other.cancel()]
        if begun:
            wait(begun)
    for other in begun:
        other.result()
