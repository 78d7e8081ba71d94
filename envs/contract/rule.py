"""The decorator that lets one function run as Python and as compiled code."""

from collections.abc import Callable
from enum import IntEnum
from functools import cache
from types import FunctionType, ModuleType
from typing import Any, TypeVar

from ..numba_internals import compile_as

Function = TypeVar("Function", bound=Callable[..., Any])

_known_to_numba: set[Callable[..., Any]] = set()


def rule(function: Function) -> Function:
    """Mark a function that compiled code may call. Called from Python, it stays plain Python.

    A rule works on numbers, tuples and records, and calls other rules. It cannot allocate, so it
    makes no lists, strings or arrays: what it must remember goes into a field of the state.

    Args:
        function: The function.

    Returns:
        The same function.

    Example:
        >>> from cardclash.envs.contract import rule
        >>> @rule
        ... def other(seat):
        ...     return 1 - seat
        >>> other(0)
        1
    """
    if function not in _known_to_numba:
        _known_to_numba.add(function)
        vars(function)["is_rule"] = True
        compile_as(function, lambda *types, **named: with_plain_numbers(function))
    return function


def is_rule(value: Any) -> bool:
    """The mark survives pickling by value, which Numba's knowledge of the function does not."""
    return isinstance(value, FunctionType) and "is_rule" in vars(value)


@cache
def with_plain_numbers(function: FunctionType) -> FunctionType:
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
