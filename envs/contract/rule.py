"""The decorator that lets one function run as Python and as compiled code."""

from collections.abc import Callable
from typing import Any, TypeVar

from numba.extending import register_jitable

Function = TypeVar("Function", bound=Callable[..., Any])


def rule(function: Function) -> Function:
    """Let compiled code call `function`. Called from Python, it stays plain Python.

    Rules are compiled without Numba's runtime, so they cannot allocate, and passing arrays
    between them costs no reference counts.
    """
    register_jitable(function)
    return function
