"""What Cardclash tells a user about their input."""

import operator
import warnings
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from difflib import get_close_matches
from importlib.util import find_spec
from typing import Any, TypeVar

Value = TypeVar("Value")


class CardclashError(ValueError):
    """Bad input. The message is one line that names the cause and the way out.

    Example:
        >>> try:
        ...     cardclash.make("combat", hand_size=99)
        ... except cardclash.CardclashError as error:
        ...     print(error)
        combat option hand_size must be a whole number from 1 to 10, not 99
    """


class IllegalActionError(CardclashError):
    """An action that the rules do not allow now. The message lists the legal ones.

    Example:
        >>> env = cardclash.make("combat")
        >>> env.reset(seed=0)
        >>> try:
        ...     env.step("take_hit")
        ... except cardclash.IllegalActionError:
        ...     env.step(env.view().legal_actions[0])
    """


class MissingExtraError(CardclashError, ImportError):
    """A feature whose optional dependencies are not installed."""


class ServiceError(CardclashError):
    """Raised by an agent when something that it depends on has failed, such as a model's server.

    That is no fault of its play, so nothing is forfeited. The games stop, and a tournament keeps
    those that are finished as the error's `partial_result`.

    Example:
        >>> def offline(view):
        ...     raise cardclash.ServiceError("the server is down")
        >>> try:
        ...     cardclash.evaluate("combat", [offline, "random"], 10)
        ... except cardclash.ServiceError as error:
        ...     print(error)
        the server is down
    """


class CardclashNote(UserWarning):
    """Something was read or played in a way that the user should know about.

    Example:
        >>> import warnings
        >>> with warnings.catch_warnings():
        ...     warnings.simplefilter("ignore", cardclash.CardclashNote)
        ...     agent = cardclash.load_agent("champion", "combat", hand_size=3)
    """


_notes: ContextVar[list[str] | None] = ContextVar("notes", default=None)


def note(message: str) -> None:
    if (notes := _notes.get()) is None:
        warnings.warn(message, CardclashNote, stacklevel=2)
    else:
        notes.append(message)


@contextmanager
def setting(variable: ContextVar[Any], value: Value) -> Iterator[Value]:
    """Give a context variable this value inside a `with` block."""
    before = variable.set(value)
    try:
        yield value
    finally:
        variable.reset(before)


def collected_notes() -> AbstractContextManager[list[str]]:
    """Keeps this thread's notes, which `warnings.catch_warnings` cannot do."""
    return setting(_notes, [])


def printable(text: str) -> str:
    """A name or an error must not steer the terminal or break a row."""
    return "".join(each if each.isprintable() else repr(each)[1:-1] for each in text)


def joined(words: Iterable[str], last: str = "and") -> str:
    *others, final = words
    return f"{', '.join(others)} {last} {final}" if others else final


def unknown(kind: str, name: object, choices: Iterable[str]) -> CardclashError:
    choices = list(choices)
    nearest = get_close_matches(str(name).lower(), choices, n=1)
    hint = f" (did you mean {nearest[0]!r}?)" if nearest else ""
    return CardclashError(f"unknown {kind} {name!r}{hint}; choose from: {', '.join(choices)}")


def whole_number(name: str, value: Any, low: int, high: int | None = None) -> int:
    try:
        number = operator.index(value)
    except TypeError:
        number = None
    if number is None or number < low or (high is not None and number > high):
        allowed = f"of at least {low:,}" if high is None else f"from {low:,} to {high:,}"
        raise CardclashError(f"{name} must be a whole number {allowed}, not {value!r}")
    return number


def true_or_false(name: str, value: Any) -> bool:
    """Text such as "no" would count as true."""
    if value not in (True, False):
        raise CardclashError(f"{name} must be True or False, not {value!r}")
    return bool(value)


def require_extra(extra: str, purpose: str, *modules: str) -> None:
    if any(find_spec(module) is None for module in modules):
        raise MissingExtraError(
            f"{purpose} needs the '{extra}' extra: "
            f'run pip install ".[{extra}]" in a clone of Cardclash'
        )
