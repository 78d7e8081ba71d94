"""Running jobs on every core of this process. Kernels and BLAS release the GIL, so threads do."""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from typing import Any

from threadpoolctl import ThreadpoolController

_this_thread = threading.local()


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
