"""The decorator that lets one function run as Python and as compiled code."""

from collections.abc import Callable
from enum import IntEnum
from functools import cache
from types import FunctionType, ModuleType
from typing import Any, TypeVar

from numba.extending import overload

Function = TypeVar("Function", bound=Callable[..., Any])


def rule(function: Function) -> Function:
    """Let compiled code call `function`. Called from Python, it stays plain Python.

    Rules are compiled without Numba's runtime, so they cannot allocate, and passing arrays
    between them costs no reference counts.
    """
    overload(function, strict=False)(lambda *types, **named: _with_plain_numbers(function))
    return function


@cache
def _with_plain_numbers(function: FunctionType) -> FunctionType:
    """A copy that sees enum members as ints.

    Numba's CUDA target cannot index with an enum, and on the CPU each enum that is passed to a
    rule would compile it once more.
    """
    names = {name: _plain(value) for name, value in function.__globals__.items()}
    copy = FunctionType(function.__code__, names, None, function.__defaults__, function.__closure__)
    copy.__qualname__ = function.__qualname__
    return copy


def _plain(value: Any) -> Any:
    if isinstance(value, IntEnum):
        return int(value)
    if type(value) is tuple:
        return tuple(map(_plain, value))
    return _constants(value) if isinstance(value, type) and issubclass(value, IntEnum) else value


@cache
def _constants(enum: type[IntEnum]) -> ModuleType:
    """Numba reads a module's attributes as constants."""
    module = ModuleType(f"{enum.__module__}.{enum.__qualname__}")
    vars(module).update({name: int(member) for name, member in enum.__members__.items()})
    return module
