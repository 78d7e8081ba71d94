"""Numba's hundreds of lines about a mistake in a rule, as one that says where and what to do."""

import inspect
import linecache
import re
from collections.abc import Callable
from difflib import get_close_matches
from pathlib import Path
from types import FunctionType
from typing import Any

from ..contract import Game
from ..contract.rule import is_rule
from ..errors import CardclashError
from ..numba_internals import failed_rules, overloads_of

#: The arguments that the engine passes to each of a game's rules.
PARAMETERS = {
    "reset": ("state", "table", "log"),
    "legal": ("state", "table", "mask"),
    "apply": ("state", "table", "action", "log"),
    "observe": ("state", "table", "seat", "out"),
    "redact": ("state", "table", "seat"),
    "redeal": ("state", "table", "seat"),
    "payoff": ("state", "table", "seat"),
}
ENGINE_MODULES = ("cardclash.envs.contract.", "cardclash.envs.engine.", "cardclash.agents.search.")
NO_ALLOCATING = (
    "a rule cannot make a list, dict, set, string or array; use a tuple, or an `Array` field of "
    "the state"
)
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
    for function, error in failed_rules.items():
        if not function.__module__.startswith(ENGINE_MODULES):
            text = TERMINAL_COLOURS.sub("", str(error))
            line = _line_of(function, text)
            source = linecache.getline(function.__code__.co_filename, line).strip()
            quoted = f" (`{source}`)" if source and not source.startswith("@") else ""
            return RuleError(f"{_place(function, line)}{quoted}: {_advice(function, text)}")
    return None


def _place(function: Callable[..., Any], line: int) -> str:
    return f"{function.__code__.co_filename}, line {line}, in {function.__name__}"


def _line_of(function: Callable[..., Any], text: str) -> int:
    code = function.__code__
    own_lines = {line for _, _, line in code.co_lines()}
    name = re.escape(Path(code.co_filename).name)
    named = map(int, re.findall(rf'{name}(?:", line | \()(\d+)', text))
    return next((line for line in named if line in own_lines), code.co_firstlineno)


def _advice(function: Callable[..., Any], text: str) -> str:
    if found := re.search(r"Untyped global name '(\w+)'", text):
        return _about_global(found[1], function.__globals__.get(found[1]))
    if found := re.search(r"name '(\w+)' is not defined", text):
        return f"`{found[1]}` is not defined: import it, or check its spelling"
    if found := re.search(r"Unknown attribute '(\w+)' of type Module", text):
        return f"there is no `{found[1]}` in that enum or module, or a rule cannot use it"
    if advice := _about_field(text):
        return advice
    if re.search(r"NRT required|reflected list|undefined>|DictType|build_(list|set|map)", text):
        return NO_ALLOCATING
    if re.search(r"positional argument|missing a required argument|unexpected keyword", text):
        return "this call has the wrong arguments for the rule that it calls"
    if "Can't unify return type" in text:
        return "every `return` of a rule must give the same kind of value"
    if found := re.search(r"Cannot unify .* for '([a-zA-Z_]\w*)", text):
        return f"`{found[1]}` must hold the same kind of value on every path"
    if "unicode_type" in text:
        return "a rule cannot use text; stand a number or an `IntEnum` in for it"
    return (
        f"Numba cannot compile this ({_gist(text)}). A rule works on numbers, tuples and records; "
        "set NUMBA_DISABLE_JIT=1 to try it as plain Python"
    )


def _about_global(name: str, value: Any) -> str:
    if isinstance(value, FunctionType):
        return f"`{name}` is called from a rule, so write @rule above it"
    if isinstance(value, list | dict | set):
        return f"a rule cannot read the {type(value).__name__} `{name}`: make it a tuple"
    return f"a rule cannot use `{name}`; it works on numbers, tuples, records and other rules"


def _about_field(text: str) -> str | None:
    found = re.search(
        r"setattr.*: \(?(?P<record>Record\(.*)\)?\.(?P<name>\w+) =", text
    ) or re.search(r"(?:attribute|Field) '(?P<name>\w+)' .*?(?P<record>Record\(.*)", text)
    if not found:
        return None
    name, fields = found["name"], re.findall(r"(\w+)\[type=", found["record"])
    if name in fields:
        return f"the field `{name}` cannot hold this value; an `Array` is set one entry at a time"
    nearest = get_close_matches(name, fields, n=1)
    hint = f"did you mean `{nearest[0]}`?" if nearest else "declare it in the record's class"
    return f"there is no field `{name}`; {hint}"


def _gist(text: str) -> str:
    """Numba's first line of substance, and the call that it is about."""
    lines = [line.strip(" >") for line in text.splitlines() if line.strip()]
    lines = [line for line in lines if not line.startswith("Failed in")] or [""]
    gist = lines[1] if lines[0].startswith("No implementation") and lines[1:] else lines[0]
    return re.sub(r"Record\(.*?;\d+;(True|False)\)", "record", gist)[:160]
