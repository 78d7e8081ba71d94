"""Numba's hundreds of lines about a mistake in a rule, as one that says where and what to do."""

import dis
import inspect
import linecache
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from difflib import get_close_matches
from pathlib import Path
from types import FunctionType
from typing import Any

from ...contract import Game, Log
from ...contract.rule import is_rule
from ...errors import CardclashError
from ...numba_internals import failed_rules, overloads_of

#: The arguments that the engine passes to each of a game's rules.
PARAMETERS = {
    "reset": ("state", "table", "log"),
    "legal": ("state", "table", "mask"),
    "apply": ("state", "table", "action", "log"),
    "observe": ("state", "table", "seat", "out"),
    "redact": ("state", "table", "seat"),
    "redeal": ("state", "table", "seat"),
    "reshuffle": ("state", "table"),
    "payoff": ("state", "table", "seat"),
}
ENGINE_MODULES = (
    "cardclash.envs.contract.",
    "cardclash.envs.engine.",
    "cardclash.agents.search.",
    "cardclash.agents.export.",
)
WRONG_CALL = "this call has the wrong arguments for the rule that it calls"
#: By a pattern in Numba's message.
ADVICE = {
    r"NRT required|reflected (list|set)|undefined>|DictType|built-in function (empty|array)": (
        "a rule cannot make a list, dict, set or array; use a tuple, or an `Array` in the state"
    ),
    r"positional argument|missing a required argument|unexpected keyword": WRONG_CALL,
    r"unicode_type": "a rule cannot use text; stand a number or an `IntEnum` in for it",
    r"Cannot cast .* to nestedarray": "an `Array` field is set one entry at a time, or with [:]",
    r"[gs]etitem\(.*array\(.*\), float": "an index must be a whole number; use // in place of /",
    r"Can't unify return type": "every `return` of a rule must give the same kind of value",
    r"Cannot unify": "a variable must hold the same kind of value on every path",
}
TERMINAL_COLOURS = re.compile(r"\x1b\[[\d;]*m")


class RuleError(CardclashError):
    """A rule that cannot be compiled."""


def check_rules(game: Game) -> None:
    """Find the mistakes that Numba would report inside the engine, far from their cause."""
    for name, parameters in PARAMETERS.items():
        if getattr(game, name) is not None:
            check_rule(getattr(game, name), f"a game's `{name}`", parameters)


def check_rule(function: Any, role: str, parameters: tuple[str, ...]) -> None:
    if not isinstance(function, FunctionType):
        return
    place = _place(function, function.__code__.co_firstlineno)
    if not is_rule(function) and not any(overloads_of(function)):
        raise RuleError(f"{place}: {role} is compiled, so write @rule above it")
    try:
        inspect.signature(function).bind(*parameters)
    except TypeError:
        raise RuleError(f"{place}: {role} must take ({', '.join(parameters)})") from None


def rule_error() -> RuleError | None:
    """Why the last compilation failed, if the cause lies in an author's rule."""
    in_engine = False
    for function, (error, arguments) in failed_rules.items():
        if function.__module__.startswith(ENGINE_MODULES):
            in_engine = True
            continue
        text = TERMINAL_COLOURS.sub("", f"{type(error).__name__}: {error}")
        name, advice = _about_a_name(function, text, arguments) or (None, _advice(text, in_engine))
        line = _line_of(function, text, name)
        source = linecache.getline(function.__code__.co_filename, line).strip()
        quoted = f" (`{source}`)" if source and not source.startswith("@") else ""
        return RuleError(f"{_place(function, line)}{quoted}: {advice}")
    return None


def _place(function: Callable[..., Any], line: int) -> str:
    return f"{function.__code__.co_filename}, line {line}, in {function.__name__}"


def _line_of(function: Callable[..., Any], text: str, name: str | None) -> int:
    """The first line that uses `name`, or else the first of this function's that `text` gives."""
    code = function.__code__
    uses = (step.positions for step in dis.get_instructions(code) if name and step.argval == name)
    lines = [place.lineno for place in uses if place]
    own_lines = {line for _, _, line in code.co_lines()}
    file = re.escape(Path(code.co_filename).name)
    lines += map(int, re.findall(rf'{file}(?:", line | \()(\d+)', text))
    return next((line for line in lines if line and line in own_lines), code.co_firstlineno)


def _about_a_name(
    function: Callable[..., Any], text: str, arguments: Sequence[Any]
) -> tuple[str, str] | None:
    """The name that is to blame, and the advice."""
    if found := re.match(r"KeyError: '(\w+)'", text):
        nearest = get_close_matches(found[1], set(_field_names(arguments)), n=1)
        hint = f"did you mean `{nearest[0]}`?" if nearest else "declare it in the record's class"
        return found[1], f"there is no field `{found[1]}`; {hint}"
    if found := re.search(r"name '(\w+)' is not defined", text):
        return found[1], f"`{found[1]}` is not defined: import it, or check its spelling"
    if found := re.search(r"module .* has no attribute '(\w+)'", text):
        return found[1], f"there is no `{found[1]}` in that enum or module"
    if found := re.search(r"Untyped global name '(\w+)'|variable '(\w+)' in globals", text):
        name = found[1] or found[2]
        return name, _about_global(name, function.__globals__.get(name))
    return None


def _field_names(kinds: Iterable[Any]) -> Iterator[str]:
    """Of these Numba types, and of the records inside them. Authors do not touch the log's."""
    for kind in kinds:
        fields = getattr(getattr(kind, "dtype", None), "fields", None)
        fields = getattr(kind, "fields", None) or fields or {}
        for name, field in () if fields.keys() == Log.slots.keys() else fields.items():
            yield name
            yield from _field_names([field.type])


def _about_global(name: str, value: Any) -> str:
    if isinstance(value, FunctionType):
        return f"`{name}` is called from a rule, so write @rule above it"
    if isinstance(value, list | dict | set):
        return f"a rule cannot read the {type(value).__name__} `{name}`: make it a tuple"
    return f"a rule cannot use `{name}`; it works on numbers, tuples, records and other rules"


def _advice(text: str, in_engine: bool) -> str:
    for symptom, advice in ADVICE.items():
        if re.search(symptom, text):
            return advice
    if in_engine:
        return WRONG_CALL
    return (
        f"Numba cannot compile this ({_gist(text)}). A rule works on numbers, tuples and records; "
        "set NUMBA_DISABLE_JIT=1 to try it as plain Python"
    )


def _gist(text: str) -> str:
    """Numba's first line of substance, and the call that it is about."""
    lines = [line.strip(" >") for line in text.splitlines() if line.strip()]
    lines = [line for line in lines if "Failed in" not in line] or [""]
    gist = lines[1] if lines[0].startswith("No implementation") and lines[1:] else lines[0]
    return re.sub(r"Record\(.*?;\d+;(True|False)\)", "record", gist)[:160]
