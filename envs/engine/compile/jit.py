"""Compiling kernels: once, on first use, into a cache on disk."""

import gc
import os
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path
from types import FunctionType
from typing import Any

import numba
import numpy as np
from numba.core import event

from ... import numba_internals
from ...contract.records import Cells, Record, RecordCells
from ...contract.rule import is_rule, rule, with_plain_numbers
from .fingerprint import fingerprint, ingredients
from .rule_errors import rule_error

_announced: set[str] = set()
_compiling = threading.RLock()


def _forget_lock() -> None:
    """The thread that held it does not exist in a forked child."""
    global _compiling
    _compiling = threading.RLock()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_forget_lock)


class Kernel:
    """A loop over arrays that calls rules. `kernel.run(...)` takes the same types every time."""

    def __init__(self, function: Callable[..., Any], about: str | None = None) -> None:
        """`about` names what the user is waiting for while it compiles."""
        self._function, self._about = function, about
        self.run: Callable[..., Any] = self._compile_and_run

    def bind(self, *arguments: Any, later: tuple[Any, ...] = ()) -> Callable[..., Any]:
        """A call with these arguments, whose types are checked now and not again on each call.

        The call takes further arguments if `later` has examples of them.
        """
        self._prepare((*arguments, *later))
        if hasattr(self.run, "overloads"):
            unchecked = numba_internals.without_type_checks(self.run, (*arguments, *later))
            return partial(unchecked, *arguments)
        return partial(self.run, *arguments)

    def _prepare(self, arguments: tuple[Any, ...]) -> None:
        if self.run == self._compile_and_run:
            with _compiling:
                if self.run == self._compile_and_run:
                    self.run = self._compile(arguments)

    def _compile_and_run(self, *arguments: Any) -> Any:
        self._prepare(arguments)
        return self.run(*arguments)

    def _compile(self, arguments: tuple[Any, ...]) -> Callable[..., Any]:
        if numba_internals.jit_is_disabled():
            return self._function
        return _dispatcher(self._function, arguments, self._about)  # type: ignore[no-any-return]


def portable_code(
    function: Callable[..., Any], arguments: tuple[Any, ...], about: str
) -> tuple[str, Any]:
    """A kernel as LLVM code that suits any CPU: the name of its function, and its module."""
    with _compiling:
        dispatcher = _dispatcher(function, arguments, about, portable=True)
    return numba_internals.portable_code(dispatcher)


def _dispatcher(
    function: Callable[..., Any],
    arguments: tuple[Any, ...],
    about: str | None,
    portable: bool = False,
) -> Any:
    signature = tuple(map(numba.typeof, arguments))
    parts = ingredients(function, str(signature), _how_rules_compile())
    for each in filter(is_rule, parts):
        rule(each)  # It may have come from another process.
    # The name decides the cache file, so each version of each kernel gets its own.
    named = FunctionType(function.__code__, function.__globals__, closure=function.__closure__)
    named.__qualname__ = f"{'portable_' * portable}{function.__name__}_{fingerprint(parts)}"
    dispatcher = numba_internals.cached_dispatcher(named, portable)
    numba_internals.failed_rules.clear()
    try:
        with event.install_listener("numba:compile", _Announcer(about)), _no_collecting():
            dispatcher.compile(signature)
    except Exception:
        if mistake := rule_error():
            raise mistake from None
        raise
    dispatcher.disable_compile()
    return dispatcher


@cache
def _how_rules_compile() -> str:
    return fingerprint(ingredients(with_plain_numbers, Path(numba_internals.__file__).read_bytes()))


@contextmanager
def _no_collecting() -> Iterator[None]:
    """Numba makes millions of objects that all stay, and looking for garbage among them is slow."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


class UncompiledKernel(Kernel):
    """The same loop as plain Python, for a debugger and for coverage."""

    def __init__(self, function: Callable[..., Any], *records: type[Record]) -> None:
        super().__init__(function)
        self.run = lambda *arguments: function(*stand_in(arguments, records))


def stand_in(value: Any, records: Sequence[type[Record]]) -> Any:
    """What uncompiled code gets in place of an array, or of a tuple of them."""
    if isinstance(value, tuple):
        parts = [stand_in(each, records) for each in value]
        return value._make(parts) if hasattr(value, "_make") else tuple(parts)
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
