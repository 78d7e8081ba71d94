"""The public API, which the reference shows and `tests/test_docstrings.py` checks."""

import inspect
import re
from collections.abc import Iterator
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

ROOT = Path(__file__).parents[2]
FOLDERS = {
    "cardclash": ROOT / "src" / "cardclash",
    "cardclash.envs": ROOT / "envs",
    "cardclash.agents": ROOT / "agents",
}
#: The classes of what the public functions return. No `__all__` has them, as nobody imports them.
RETURNED = [
    "cardclash.envs.adapters.aec.CardclashEnv",
    "cardclash.envs.engine.batch.BaseBatch",
    "cardclash.envs.engine.batch.Turn",
    "cardclash.envs.engine.batch.Outcomes",
    "cardclash.envs.adapters.single.SingleAgentEnv",
    "cardclash.envs.adapters.vector.GymnasiumVectorEnv",
    "cardclash.envs.adapters.sb3.SB3VecEnv",
    "cardclash.envs.engine.rendering.InWords",
    "cardclash.training.rollout.buffer.PaddedRollout",
    "cardclash.training.rollout.buffer.Transitions",
    "cardclash.agents.search.lookahead.LookaheadAgent",
    "cardclash.agents.solvers.solution.Solution",
    "cardclash.arena.result.Result",
    "cardclash.arena.balance.result.Balance",
    "cardclash.arena.suites.result.SuiteResult",
    "cardclash.play.review.Review",
    "cardclash.training.response.Response",
    "cardclash.training.run.folder.Run",
]


def modules() -> list[str]:
    """Those with an `__all__`, each package before what is in it."""
    return sorted(
        {
            ".".join([package, *path.relative_to(folder).with_suffix("").parts]).removesuffix(
                ".__init__"
            )
            for package, folder in FOLDERS.items()
            for path in folder.rglob("*.py")
            if re.search(r"^__all__", path.read_text(encoding="utf-8"), re.MULTILINE)
        }
    )


def exported() -> Iterator[tuple[str, Any]]:
    """Each name in an `__all__`, as a dotted path, and what it leads to."""
    for module in modules():
        for name in resolve_name(module).__all__:
            yield f"{module}.{name}", getattr(resolve_name(module), name)


def _is_ours(thing: Any) -> bool:
    is_documented_kind = inspect.isclass(thing) or inspect.isfunction(thing)
    return is_documented_kind and thing.__module__.startswith("cardclash")


def functions_and_classes() -> dict[str, Any]:
    """By dotted path. One that has several paths is listed under the first."""
    paths: dict[Any, str] = {}
    for path, thing in [*exported(), *((path, resolve_name(path)) for path in RETURNED)]:
        if _is_ours(thing):
            paths.setdefault(thing, path)
    return {path: thing for thing, path in paths.items()}


def members(owner: type) -> dict[str, Any]:
    """The public methods and properties that a class has from our own code."""
    found = {}
    for base in filter(_is_ours, reversed(owner.__mro__)):
        for name, member in vars(base).items():
            is_field = name in inspect.get_annotations(base)  # Its default may be a function.
            is_code = inspect.isroutine(member) or isinstance(member, property)
            if is_code and not is_field and not name.startswith(("_", "model_")):
                found[name] = getattr(owner, name)
    return found
