"""Everything that compiling a function would freeze in, and a hash of it."""

import hashlib
from collections.abc import Iterator
from enum import Enum, EnumMeta
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from ...contract.rule import is_rule
from ...numba_internals import overloads_of

LIBRARIES = {"builtins", "llvmlite", "math", "numba", "numpy"}
CONSTANTS = (type(None), int, float, complex, str, bytes, Enum, np.generic, np.dtype)


def ingredients(*roots: Any) -> list[Any]:
    """The roots, and all the functions, code and constants that they use, in a fixed order."""
    return list(_walk(roots, (), set()))


def fingerprint(parts: list[Any]) -> str:
    """Numba's own cache key misses edits to the functions and constants that a kernel uses."""
    return hashlib.sha256("\n".join(map(_describe, parts)).encode()).hexdigest()[:16]


def _is_from_library(module: str | None) -> bool:
    return (module or "").partition(".")[0] in LIBRARIES


def _walk(value: Any, names: tuple[str, ...], seen: set[Any]) -> Iterator[Any]:
    """`names` are those that the code mentioning `value` looks up, so a module's used parts."""
    yield value
    parts: list[Any] = []
    if isinstance(value, FunctionType):
        if value not in seen and not _is_from_library(value.__module__):
            seen.add(value)
            names = tuple(_names(value.__code__))
            used = [value.__globals__[name] for name in names if name in value.__globals__]
            cells = [cell.cell_contents for cell in value.__closure__ or ()]
            overloads = [] if is_rule(value) else overloads_of(value)
            parts = [value.__code__, value.__defaults__, *used, *cells, *overloads]
    elif isinstance(value, CodeType):
        parts = list(value.co_consts)
    elif isinstance(value, ModuleType):
        if (value, names) not in seen and not _is_from_library(value.__name__):
            seen.add((value, names))
            parts = [vars(value)[name] for name in names if name in vars(value)]
    elif isinstance(value, tuple):
        parts = list(value)
    elif hasattr(value, "__wrapped__"):  # Functions under `njit`, `intrinsic` or `cache`.
        parts = [value.__wrapped__]
    for part in parts:
        yield from _walk(part, names, seen)


def _describe(value: Any) -> str:
    if isinstance(value, FunctionType):
        return value.__qualname__
    if isinstance(value, CodeType):
        return f"{value.co_code.hex()}{value.co_names}{value.co_varnames[: value.co_argcount]}"
    if isinstance(value, EnumMeta):
        return repr(value.__members__)
    if isinstance(value, np.ndarray):
        return f"{value.dtype}{value.shape}{value.tobytes().hex()}"
    if isinstance(value, tuple):
        return f"{len(value)}{getattr(value, '_fields', '')}"
    if isinstance(value, frozenset):
        return repr(sorted(map(repr, value)))
    if isinstance(value, CONSTANTS):
        return repr(value)
    # A library's own things, such as `np.int8` or `math.sqrt`, are told apart by name.
    from_library = _is_from_library(getattr(value, "__module__", None))
    return str(getattr(value, "__name__", "")) if from_library else ""


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)
