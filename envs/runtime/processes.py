"""Where jobs run: in this process's threads, in local processes, or on a Ray cluster."""

import operator
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from pickle import PicklingError
from typing import Any

from ..errors import CardclashError, whole_number
from .cluster import open_cluster
from .signals import ShutdownChannel, attach, signals_blocked
from .threads import job_threads, thread_count

Job = Callable[[], Any]
RunAll = Callable[[Iterable[Job]], Iterator[Any]]
MAX_WORKERS = 1024


@contextmanager
def open_workers(
    workers: int = 1, ray: str | None = None, salvage: Callable[[Any], None] | None = None
) -> Iterator[RunAll]:
    """Yields a function that runs jobs and returns their results in order.

    It takes jobs only as it has room for them. However the block ends, no job outlives it, and
    local jobs that are inside `signals.deferred_stop` get to save first. Jobs on Ray share no
    disk with us, so they do only if `salvage` is there to take what they then return.
    """
    whole_number("workers", workers, 1, MAX_WORKERS)
    if ray is not None and workers > 1:
        raise CardclashError("choose one of workers and ray: a Ray cluster has its own workers")
    if ray is not None:
        with open_cluster(ray, salvage) as cluster:
            yield _in_order(cluster.submit, cluster.collect, max(4 * cluster.cores, 16))
    elif workers > 1:
        with _local_workers(workers) as run_all:
            yield run_all
    else:
        with job_threads(thread_count()) as start:
            yield _in_order(start, operator.call, 2 * thread_count())


def _in_order(submit: Callable[[Job], Any], collect: Callable[[Any], Any], ahead: int) -> RunAll:
    """Only `ahead` jobs are under way at once, so memory does not grow with the games."""

    def run_all(jobs: Iterable[Job]) -> Iterator[Any]:
        pending: deque[Any] = deque()
        for job in jobs:
            pending.append(submit(job))
            if len(pending) >= ahead:
                yield collect(pending.popleft())
        while pending:
            yield collect(pending.popleft())

    return run_all


@contextmanager
def _local_workers(workers: int) -> Iterator[RunAll]:
    # Unlike multiprocessing, loky sends lambdas and does not run the user's script again.
    from loky import BrokenProcessPool, ProcessPoolExecutor, backend

    threads = str(max(thread_count() // workers, 1))
    with signals_blocked():  # This starts the process that tracks semaphores.
        channel = ShutdownChannel(backend.get_context(), workers)
    pool = ProcessPoolExecutor(
        workers, initializer=attach, initargs=channel.ends, env={"CARDCLASH_THREADS": threads}
    )
    unfinished: set[Future[Any]] = set()

    def submit(job: Job) -> Future[Any]:
        with signals_blocked():
            future: Future[Any] = pool.submit(job)
        unfinished.add(future)
        future.add_done_callback(unfinished.discard)
        return future

    try:
        yield _in_order(submit, lambda future: future.result(), 4 * workers)
    except PicklingError as error:
        raise CardclashError("an agent cannot be pickled, so it needs workers=1") from error
    except BrokenProcessPool as error:
        raise CardclashError(
            "a worker process died or could not load an agent; workers=1 shows why"
        ) from error
    finally:
        try:
            channel.stop_and_wait(lambda: bool(unfinished))
        finally:  # A second Ctrl-C ends the wait.
            pool.shutdown(kill_workers=True)
