"""Where jobs run: in this process, in local processes, or on a Ray cluster."""

import logging
import operator
import os
import socket
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pickle import PicklingError
from typing import Any
from urllib.parse import urlsplit

from ..envs.engine.threads import thread_count
from ..envs.errors import CardclashError, require_extra, whole_number

Job = Callable[[], Any]
RunAll = Callable[[Iterable[Job]], Iterator[Any]]
MAX_WORKERS = 1024
RAY_RETRIES, CONNECT_SECONDS = 5, 10


@contextmanager
def open_workers(workers: int = 1, ray: str | None = None) -> Iterator[RunAll]:
    """Yields a function that runs jobs and returns their results in order."""
    whole_number("workers", workers, 1, MAX_WORKERS)
    if ray is not None and workers > 1:
        raise CardclashError("choose one of workers and ray: a Ray cluster has its own workers")
    if ray is None and workers == 1:
        yield partial(map, operator.call)
        return
    with _local_workers(workers) if ray is None else _ray_workers(ray) as run_all:
        yield run_all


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
    from loky import BrokenProcessPool, ProcessPoolExecutor

    threads = str(max(thread_count() // workers, 1))
    pool = ProcessPoolExecutor(workers, env={"CARDCLASH_THREADS": threads})
    try:
        yield _in_order(pool.submit, lambda future: future.result(), 4 * workers)
    except PicklingError as error:
        raise CardclashError("an agent cannot be pickled, so it needs workers=1") from error
    except BrokenProcessPool as error:
        raise CardclashError(
            "a worker process died or could not load an agent; workers=1 shows why"
        ) from error
    finally:
        pool.shutdown(kill_workers=True)


def _on_one_core(job: Job) -> Any:
    os.environ["CARDCLASH_THREADS"] = "1"
    return job()


def _knock(address: str) -> None:
    """Ray itself would keep trying a wrong address for minutes."""
    if address == "auto":
        return
    target = urlsplit(address if "://" in address else f"//{address}")
    if not (target.hostname and target.port):
        raise ValueError("give HOST:PORT of a running cluster, or auto")
    socket.create_connection((target.hostname, target.port), CONNECT_SECONDS).close()


@contextmanager
def _ray_workers(address: str) -> Iterator[RunAll]:
    require_extra("ray", "a Ray cluster", "ray")
    import ray

    connects = not ray.is_initialized()
    if connects:
        try:
            _knock(address)
            ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
        except (OSError, ValueError) as error:
            raise CardclashError(f"no Ray cluster answers at {address}: {error}") from error
    try:
        # Ray runs a job again if its worker or machine dies.
        task = ray.remote(num_cpus=1, max_retries=RAY_RETRIES)(_on_one_core)
        cores = int(ray.cluster_resources().get("CPU", 1))
        yield _in_order(task.remote, ray.get, max(4 * cores, 16))
    except ray.exceptions.RayTaskError as error:
        if isinstance(error.cause, CardclashError):
            raise error.cause from None
        raise
    except ray.exceptions.WorkerCrashedError as error:
        raise CardclashError(f"the same job killed {RAY_RETRIES + 1} Ray workers") from error
    finally:
        if connects:
            ray.shutdown()
