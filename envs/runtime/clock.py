"""Timing users' agents: saying who keeps everyone waiting, and giving up on one that is late."""

import ctypes
import os
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, partial
from numbers import Real
from typing import Any, TypeVar

from ..errors import CardclashError, printable

Answer = TypeVar("Answer")
#: Seconds until a wait is first reported. Each later report comes after three times as long.
PATIENCE = 5.0
GLANCE_SECONDS = 0.5
LONGEST_MOVE_TIME = 1_000_000
NO_LIMIT = "--move-time (move_time= in Python) sets a limit"


def checked_move_time(seconds: Any) -> float | None:
    """A limit for one move, or None for no limit."""
    if seconds is None:
        return None
    if not (isinstance(seconds, Real) and 0 < float(seconds) <= LONGEST_MOVE_TIME):
        raise CardclashError(
            f"the move time must be above 0 and at most {LONGEST_MOVE_TIME:,} seconds, "
            f"not {seconds!r}"
        )
    return float(seconds)


@dataclass(eq=False)
class _Wait:
    who: Callable[[], str]
    remedy: str
    began: float
    patience: float


@dataclass(frozen=True)
class Clock:
    """Every call into a user's agent goes through its clock."""

    name: str = "an agent"
    move_time: float | None = None

    def call(self, method: Callable[..., Answer], *arguments: Any) -> Answer:
        """Raises `TimeoutError` if the answer takes longer than `move_time`."""
        answers: list[Answer] = []
        self.call_each([partial(method, *arguments)], answers)
        return answers[0]

    def call_each(self, moves: Iterable[Callable[[], Answer]], answers: list[Answer]) -> None:
        """Time each move by itself, and add to `answers` until one raises or is late."""
        limit = self.move_time
        remedy = NO_LIMIT if limit is None else f"it forfeits at {limit:g} s"
        with waiting_for(lambda: self.name, remedy, PATIENCE) as current:
            if limit is not None:
                _within(limit, moves, answers, current)
                return
            for move in moves:
                answers.append(move())
                current.began = time.monotonic()


def in_background(job: Callable[[], Answer]) -> Future[Answer]:
    """Run `job` in a thread that, unlike an executor's, does not keep the program from ending."""
    future: Future[Answer] = Future()
    future.set_running_or_notify_cancel()

    def run() -> None:
        try:
            future.set_result(job())
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return future


def _within(
    seconds: float, moves: Iterable[Callable[[], Answer]], answers: list[Answer], current: _Wait
) -> None:
    """One thread makes all the moves, since starting one takes longer than most moves do."""
    late = TimeoutError(f"no answer within the move time of {seconds:g} s")
    guard, abandoned, working = threading.Lock(), threading.Event(), set()

    def time_left() -> float:
        return current.began + seconds - time.monotonic()

    def work() -> None:
        try:
            working.add(threading.get_ident())
            for move in moves:
                answer = move()
                with guard:  # A call into C may have kept the waiter from noticing the time.
                    if abandoned.is_set() or time_left() < 0:
                        raise late
                    answers.append(answer)
                    current.began = time.monotonic()
        finally:
            with guard:
                working.clear()

    future = in_background(work)
    try:
        while not wait([future], time_left()).done:
            with guard:
                if time_left() < 0:
                    abandoned.set()
                    raise late
        future.result()
    finally:
        # An abandoned loop would slow every later game. This ends it at its next line of Python.
        with guard:
            abandoned.set()
            for thread in working:
                stop = ctypes.py_object(SystemExit)
                ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread), stop)


@contextmanager
def waiting_for(who: Callable[[], str], remedy: str, patience: float) -> Iterator[_Wait]:
    """Say on standard error who is being waited for, if the block takes long."""
    waits = _watched_waits(os.getpid())
    current = _Wait(who, remedy, time.monotonic(), patience)
    try:
        waits.add(current)
        yield current
    finally:
        waits.discard(current)


@cache
def _watched_waits(process: int) -> set[_Wait]:
    """One thread watches all of a process's waits. A forked child needs its own."""
    waits: set[_Wait] = set()
    in_background(partial(_watch, waits))
    return waits


def _watch(waits: set[_Wait]) -> None:
    while True:
        time.sleep(GLANCE_SECONDS)
        for each in waits.copy():
            if (waited := time.monotonic() - each.began) >= each.patience:
                each.patience = 3 * waited
                line = f"Waiting for {each.who()}, {waited:.0f} s so far; {each.remedy}."
                print(printable(line), file=sys.stderr, flush=True)
