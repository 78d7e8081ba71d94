"""Compiling kernels: once, on first use, into a cache on disk."""

import itertools
import os
import secrets
import sys
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from types import FunctionType
from typing import Any

import numba
import numpy as np
from numba.core import bytecode, event

from ..contract.records import Cells, Record, RecordCells
from .fingerprint import fingerprint

# Without the runtime (`_nrt`) nothing can allocate, and arrays carry no reference counts.
JIT_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy", "_nrt": False}

_announced: set[str] = set()


def _start_process() -> None:
    # Numba names machine code after a counter. Kernels cached by different processes can then
    # share a name, and the linker would call one game's code on another's records.
    bytecode.FunctionIdentity._unique_ids = itertools.count(secrets.randbits(48))
    global _compiling
    _compiling = threading.RLock()


_compiling: threading.RLock
_start_process()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_start_process)


class Kernel:
    """A loop over arrays that calls rules. `kernel.run(...)` takes the same types every time."""

    def __init__(self, function: Callable[..., Any], about: str | None = None) -> None:
        """`about` names what the user is waiting for while it compiles."""
        self._function, self._about = function, about
        self.run: Callable[..., Any] = self._compile_and_run

    def bind(self, *arguments: Any) -> Callable[[], Any]:
        """A call with these arguments. Their types are checked now, and not again on each call."""
        self._prepare(arguments)
        if compiled := getattr(self.run, "overloads", None):
            return partial(compiled[tuple(map(numba.typeof, arguments))].entry_point, *arguments)
        return partial(self.run, *arguments)

    def _prepare(self, arguments: tuple[Any, ...]) -> None:
        with _compiling:
            if self.run == self._compile_and_run:
                self.run = self._compile(arguments)

    def _compile_and_run(self, *arguments: Any) -> Any:
        self._prepare(arguments)
        return self.run(*arguments)

    def _compile(self, arguments: tuple[Any, ...]) -> Callable[..., Any]:
        function = self._function
        if numba.config.DISABLE_JIT:  # type: ignore[attr-defined]
            return function
        signature = tuple(map(numba.typeof, arguments))
        # The name decides the cache file, so each version of each kernel gets its own.
        named = FunctionType(function.__code__, function.__globals__, closure=function.__closure__)
        named.__qualname__ = f"{function.__name__}_{fingerprint(function, str(signature))}"
        dispatcher: Any = numba.njit(named, **JIT_OPTIONS)
        with suppress(RuntimeError):  # No folder is writable: compile in every process.
            dispatcher.enable_caching()
        with event.install_listener("numba:compile", _Announcer(self._about)):
            dispatcher.compile(signature)
        dispatcher.disable_compile()
        return dispatcher  # type: ignore[no-any-return]


class UncompiledKernel(Kernel):
    """The same loop as plain Python, for a debugger and for coverage."""

    def __init__(self, function: Callable[..., Any], *records: type[Record]) -> None:
        super().__init__(function)
        self.run = lambda *arguments: function(*stand_in(arguments, records))


def stand_in(value: Any, records: Sequence[type[Record]]) -> Any:
    """What uncompiled code gets in place of an array, or of a tuple of them."""
    if isinstance(value, tuple):
        return tuple(stand_in(each, records) for each in value)
    if not isinstance(value, np.ndarray):
        return value
    if not value.dtype.names:
        return Cells(value)
    return RecordCells(value, next(kind for kind in records if kind.dtype == value.dtype))


class _Announcer(event.Listener):
    def __init__(self, about: str | None) -> None:
        self.about = about

    def on_start(self, event: Any) -> None:
        if self.about and self.about not in _announced:
            _announced.add(self.about)
            print(f"Compiling {self.about}; later runs use the cache.", file=sys.stderr, flush=True)

    def on_end(self, event: Any) -> None:
        pass
