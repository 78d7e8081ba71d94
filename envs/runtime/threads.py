"""Spreading work over the cores of this process.

Kernels and BLAS release the GIL, so plain threads do. Numba's own `parallel=True` picks OpenMP
where it can, which kills a forked child and fights with torch.
"""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor, wait
from contextlib import contextmanager
from functools import cache
from typing import Any, TypeVar

from threadpoolctl import ThreadpoolController

from ..errors import whole_number

Item = TypeVar("Item")
Result = TypeVar("Result")
_this_thread = threading.local()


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


def thread_map(work: Callable[[Item], Result], items: Sequence[Item], threads: int) -> list[Result]:
    """`work` of every item, in order, done by this thread and at most `threads - 1` others."""
    results: dict[int, Result] = {}
    waiting = iter(range(len(items)))

    def take_items() -> None:
        for place in waiting:
            results[place] = work(items[place])

    helpers = min(threads, thread_count(), len(items)) - 1
    others = [thread_pool().submit(take_items) for _ in range(helpers)]
    try:
        take_items()
    finally:
        # One that has not begun has nothing left to do, and may be queued behind this thread.
        begun = [other for other in others if not other.cancel()]
        if begun:
            wait(begun)
    for other in begun:
        other.result()
    return [results[place] for place in range(len(items))]


def in_parallel(work: Callable[[slice], None], count: int, smallest: int, largest: int) -> None:
    """`thread_map` over slices that cover `count` items, each `largest` long at most.

    No thread is woken for fewer than `smallest` items.
    """
    if count < 2 * smallest and count <= largest:
        work(slice(0, count))
        return
    threads = max(min(thread_count(), count // smallest), 1)
    length = max(min(-(-count // threads), largest), 1)
    slices = [slice(start, min(start + length, count)) for start in range(0, count, length)]
    thread_map(work, slices, threads)


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()


def single_threaded_blas() -> Any:
    """Our matrices are too small to share out, and sums would round differently by core count."""
    return _thread_pools().limit(limits=1, user_api="blas")


def stop_if_abandoned() -> None:
    """Ctrl-C reaches only the main thread, so a long job in another one asks now and then."""
    if hasattr(_this_thread, "abandoned") and _this_thread.abandoned.is_set():
        raise CancelledError


@contextmanager
def job_threads(count: int) -> Iterator[Callable[[Any], Callable[[], Any]]]:
    """Yields a function that starts a job, and returns a function that waits for its result.

    A job that does not say that it is `thread_safe` runs in the thread that waits for it.
    """
    abandoned = threading.Event()
    pool = ThreadPoolExecutor(
        count, "cardclash-job", initializer=setattr, initargs=(_this_thread, "abandoned", abandoned)
    )

    def start(job: Any) -> Callable[[], Any]:
        in_a_thread = count > 1 and getattr(job, "thread_safe", False)
        return pool.submit(job).result if in_a_thread else job

    # The limit is the whole process's, so it must outlast every thread that sets and restores it.
    with single_threaded_blas():
        try:
            yield start
        finally:
            abandoned.set()
            pool.shutdown(cancel_futures=True)
