"""A hash of a function and of all that compiling it would freeze in."""

import hashlib
from collections.abc import Iterator
from enum import EnumMeta
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

LIBRARIES = {"builtins", "math", "numba", "numpy"}


def fingerprint(*roots: Any) -> str:
    """Numba's own cache key misses edits to the functions and constants that a kernel uses."""
    digest = hashlib.sha256()
    for part in _describe(roots, (), set()):
        digest.update(part.encode())
    return digest.hexdigest()[:16]


def _describe(value: Any, names: tuple[str, ...], seen: set[Any]) -> Iterator[str]:
    """`names` are those that the code mentioning `value` looks up, so a module's used parts."""
    parts: list[Any] = []
    if isinstance(value, FunctionType):
        yield value.__qualname__
        if value not in seen and value.__module__.partition(".")[0] not in LIBRARIES:
            seen.add(value)
            names = tuple(_names(value.__code__))
            used = [value.__globals__[name] for name in names if name in value.__globals__]
            cells = [cell.cell_contents for cell in value.__closure__ or ()]
            parts = [value.__code__, value.__defaults__, *used, *cells]
    elif isinstance(value, CodeType):
        yield f"{value.co_code.hex()}{value.co_names}"
        parts = list(value.co_consts)
    elif isinstance(value, ModuleType):
        if (value, names) not in seen and value.__name__.partition(".")[0] not in LIBRARIES:
            seen.add((value, names))
            parts = [vars(value)[name] for name in names if name in vars(value)]
    elif isinstance(value, EnumMeta):
        yield repr(list(value))
    elif isinstance(value, np.ndarray):
        yield f"{value.dtype}{value.shape}{value.tobytes().hex()}"
    elif isinstance(value, tuple):
        yield f"({len(value)})"
        parts = list(value)
    elif isinstance(value, frozenset):
        yield repr(sorted(value))
    elif hasattr(value, "py_func"):
        parts = [value.py_func]
    elif value is None or isinstance(value, int | float | str | np.generic | np.dtype):
        yield repr(value)
    for part in parts:
        yield from _describe(part, names, seen)


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)
