"""Running jobs on a Ray cluster."""

import logging
import os
import socket
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from importlib.util import find_spec
from typing import Any
from urllib.parse import urlsplit

from ..errors import CardclashError, MissingExtraError, require_extra, setting
from .signals import sigterm_restored, stopped_from_afar

RAY_RETRIES, CONNECT_SECONDS = 5, 10


class _StopFlag:
    """An actor that jobs ask whether to stop, as no signal of ours reaches their machines."""

    raised = False

    def set(self) -> None:
        self.raised = True

    def is_set(self) -> bool:
        return self.raised


def _on_one_core(job: Callable[[], Any], flag: Any) -> Any:
    import ray

    os.environ["CARDCLASH_THREADS"] = "1"

    def stopped() -> bool:
        return flag is not None and bool(ray.get(flag.is_set.remote()))

    with setting(stopped_from_afar, stopped):
        return None if stopped() else job()


class Cluster:
    """Hands jobs to the cluster that Ray is connected to."""

    def __init__(self, ray: Any, stoppable: bool) -> None:
        self._ray = ray
        self.cores = int(ray.cluster_resources().get("CPU", 1))
        self._task = ray.remote(num_cpus=1, max_retries=RAY_RETRIES)(_on_one_core)
        flag_class = ray.remote(num_cpus=0, max_restarts=-1, max_task_retries=-1)(_StopFlag)
        self._flag: Any = flag_class.remote() if stoppable else None
        self._unfinished: dict[Any, Callable[[], Any]] = {}

    def submit(self, job: Callable[[], Any]) -> Any:
        """Start a job, and return what `collect` takes."""
        reference = self._task.remote(job, self._flag)
        self._unfinished[reference] = job
        return reference

    def collect(self, reference: Any, retries: int = RAY_RETRIES) -> Any:
        """Wait for a job's result."""
        errors = self._ray.exceptions
        try:
            result = self._ray.get(reference)
        except errors.RayTaskError as error:
            if isinstance(error.cause, CardclashError):
                raise error.cause from None
            raise
        except errors.WorkerCrashedError as error:  # Ray has tried again already.
            raise CardclashError(f"the same job killed {RAY_RETRIES + 1} Ray workers") from error
        except (errors.OutOfMemoryError, errors.NodeDiedError) as error:
            if not retries:
                raise CardclashError(
                    f"the same job was lost {RAY_RETRIES + 1} times, as Ray's machines ran out of "
                    f"memory or died (last: {type(error).__name__})"
                ) from error
            return self.collect(self.submit(self._unfinished.pop(reference)), retries - 1)
        except (errors.RayError, ConnectionError) as error:
            raise CardclashError(f"the Ray cluster failed: {error}") from error
        del self._unfinished[reference]
        return result

    def stop(self, salvage: Callable[[Any], None] | None) -> None:
        """End the jobs that were not collected. With `salvage`, they may first save and return."""
        try:
            if salvage:
                self._flag.set.remote()
                for reference in self._unfinished:
                    with suppress(self._ray.exceptions.RayError):
                        if (result := self._ray.get(reference)) is not None:
                            salvage(result)
        finally:  # A second Ctrl-C ends the wait.
            for reference in self._unfinished:
                self._ray.cancel(reference, force=True)


def _knock(address: str) -> None:
    """Ray itself would keep trying a wrong address for minutes."""
    if address == "auto":
        return
    target = urlsplit(address if "://" in address else f"//{address}")
    if not (target.hostname and target.port):
        raise ValueError("give HOST:PORT of a running cluster, or auto")
    socket.create_connection((target.hostname, target.port), CONNECT_SECONDS).close()


def _connect(ray: Any, address: str) -> None:
    try:
        _knock(address)
        with sigterm_restored():  # Ray's own handler would exit in place of our orderly stop.
            ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
    except Exception as error:  # Ray raises RuntimeError and even plain Exception here.
        # Its refusal of a token is a `ConnectionError` too, though the cluster has answered.
        if isinstance(error, OSError | ValueError) and not isinstance(
            error, ray.exceptions.RayError
        ):
            raise CardclashError(f"no Ray cluster answers at {address}: {error}") from error
        raise CardclashError(f"the Ray cluster at {address} cannot be used: {error}") from error


@contextmanager
def open_cluster(address: str, salvage: Callable[[Any], None] | None) -> Iterator[Cluster]:
    """Connect to `address`, unless this program is connected to a cluster already."""
    require_extra("ray", "a Ray cluster", "ray")
    if address.startswith("ray://") and find_spec("grpc") is None:
        raise MissingExtraError(
            f'{address} is a Ray Client address, which needs more of Ray: pip install "ray[client]"'
        )
    import ray

    with ExitStack() as cleanup:
        if not ray.is_initialized():
            cleanup.callback(ray.shutdown)  # An `init` that fails may leave Ray half connected.
            _connect(ray, address)
        cluster = Cluster(ray, stoppable=salvage is not None)
        cleanup.callback(cluster.stop, salvage)
        yield cluster
