"""Stopping on Ctrl-C, SIGTERM or SIGHUP without losing work, here and in worker processes.

Work that must be saved first runs inside `deferred_stop`. Local workers ignore the signals, which
a terminal sends to all of them at once, and hear from their parent by a `ShutdownChannel`.
"""

import os
import signal
import stat
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from multiprocessing import resource_tracker
from multiprocessing.connection import wait
from typing import Any

#: A closed terminal, which Windows does not signal.
HANGUP = getattr(signal, "SIGHUP", None)
STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, *filter(None, [HANGUP]))
POLL_SECONDS = 0.1
#: Signals this close together are one request to stop. `timeout` sends each twice, for one.
REPEAT_SECONDS = 1.0

#: For a job on another machine: a further way for `deferred_stop` to hear that it must stop.
stopped_from_afar: ContextVar[Callable[[], bool]] = ContextVar("afar", default=lambda: False)


@contextmanager
def _handling(signals: Iterable[signal.Signals], handler: Any) -> Iterator[None]:
    """Python lets only the main thread handle signals."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    before = {each: signal.signal(each, handler) for each in signals}
    try:
        yield
    finally:
        for each, old in before.items():
            if each != HANGUP or signal.getsignal(each) != signal.SIG_IGN:
                signal.signal(each, old)


@contextmanager
def _on_stop_signals(react: Callable[[], None]) -> Iterator[None]:
    def handle(number: int, _: object) -> None:
        if number == HANGUP:
            _let_go_of_terminal()
        react()

    # Under `nohup` the user has asked for the work to outlive its terminal.
    heeded = [s for s in STOP_SIGNALS if s != HANGUP or signal.getsignal(s) != signal.SIG_IGN]
    with _handling(heeded, handle):
        yield


def _let_go_of_terminal() -> None:
    """The shell hangs up a second time, and printing there would fail before the work is saved."""
    signal.signal(signal.SIGHUP, signal.SIG_IGN)
    with open(os.devnull, "wb") as nowhere:  # noqa: PTH123
        for descriptor in (1, 2):
            with suppress(OSError):
                if stat.S_ISCHR(os.fstat(descriptor).st_mode):
                    os.dup2(nowhere.fileno(), descriptor)


@contextmanager
def sigterm_restored() -> Iterator[None]:
    """Undo whatever the block does to SIGTERM's handler."""
    handler = signal.getsignal(signal.SIGTERM)
    # None is a handler that Python did not install, and cannot put back.
    with _handling([] if handler is None else [signal.SIGTERM], handler):
        yield


@contextmanager
def interruptible() -> Iterator[None]:
    """Raise KeyboardInterrupt on any stop signal, but not again for its echo."""
    last = -float("inf")

    def interrupt() -> None:
        nonlocal last
        if time.monotonic() - last > REPEAT_SECONDS:
            last = time.monotonic()
            raise KeyboardInterrupt

    with _on_stop_signals(interrupt):
        yield


@contextmanager
def deferred_stop() -> Iterator[Callable[[], bool]]:
    """Yield a function that says whether we were asked to stop.

    The block should then save and end, and KeyboardInterrupt is raised after it. A second signal
    does not wait.
    """
    stop = _worker.stop if _worker else threading.Event()

    def request_stop() -> None:
        if stop.is_set():
            raise KeyboardInterrupt
        stop.set()

    def stopped() -> bool:
        return stop.is_set() or stopped_from_afar.get()()

    with _worker.unsaved_work() if _worker else _on_stop_signals(request_stop):
        yield stopped
    if stopped():
        raise KeyboardInterrupt


class ShutdownChannel:
    """How a parent stops its workers. Each must begin by calling `attach(*channel.ends)`."""

    def __init__(self, context: Any, workers: int) -> None:
        # The system closes a pipe when its writer dies, however that happens.
        hears_stop, self._stop = context.Pipe(duplex=False)
        hears_death, self._life = context.Pipe(duplex=False)
        self._permits, self._workers = context.Semaphore(workers), workers
        self.ends = (hears_stop, hears_death, self._permits)

    def stop_and_wait(self, at_work: Callable[[], bool]) -> None:
        """Return once no worker has unsaved work. `at_work` is false if they have all died."""
        self._stop.send_bytes(b"stop")
        held = 0
        while held < self._workers and at_work():
            held += self._permits.acquire(True, POLL_SECONDS)


@dataclass
class _Worker:
    #: A worker holds one while it has unsaved work, so the parent waits by taking them all.
    permits: Any
    stop: threading.Event = field(default_factory=threading.Event)
    unsaved: Any = field(default_factory=threading.Lock)

    @contextmanager
    def unsaved_work(self) -> Iterator[None]:
        if self.stop.is_set():
            raise KeyboardInterrupt
        with self.unsaved, self.permits:
            yield

    def follow_parent(self, hears_stop: Any, hears_death: Any) -> None:
        wait([hears_stop])
        self.stop.set()
        # A worker that left while the parent lives would make the pool kill the others unsaved.
        wait([hears_death])
        with self.unsaved:
            os._exit(1)


_worker: _Worker | None = None


def attach(hears_stop: Any, hears_death: Any, permits: Any) -> None:
    """Make this process a worker, which stops when its parent says so or dies."""
    global _worker
    _worker = _Worker(permits)
    for each in STOP_SIGNALS:
        signal.signal(each, lambda *_: None)  # Programs that it starts would inherit SIG_IGN.
    if os.name == "posix":
        signal.pthread_sigmask(signal.SIG_UNBLOCK, STOP_SIGNALS)
    ends = (hears_stop, hears_death)
    threading.Thread(target=_worker.follow_parent, args=ends, daemon=True).start()


@contextmanager
def signals_blocked() -> Iterator[None]:
    """Workers started in here do not feel Ctrl-C in the seconds before they reach `attach`."""
    if os.name != "posix":
        yield
        return
    resource_tracker.ensure_running()  # Starting it later would unblock them.
    before = signal.pthread_sigmask(signal.SIG_BLOCK, STOP_SIGNALS)
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)
