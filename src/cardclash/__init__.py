"""Fast reinforcement-learning environments for five hobbyist card and dice games.

Start with `make` for one game, `make_batch` for thousands, `load_agent` for an opponent, `train`
to fit an agent and `evaluate` to compare some.
"""

from importlib import import_module
from importlib.metadata import version
from typing import TYPE_CHECKING, Any

from .envs import ids as _ids  # noqa: F401 - registers the games with Gymnasium and PettingZoo
from .envs.errors import CardclashError, CardclashNote, IllegalActionError, ServiceError

__version__ = version("cardclash")

__all__ = [
    "Agent",
    "CardclashError",
    "CardclashNote",
    "Collector",
    "Game",
    "IllegalActionError",
    "League",
    "Rollout",
    "ServiceError",
    "TextAgent",
    "View",
    "balance",
    "best_response",
    "evaluate",
    "exploitability",
    "export_policy",
    "from_openspiel",
    "from_policy",
    "from_sb3",
    "games",
    "load_agent",
    "make",
    "make_batch",
    "make_sb3_vec",
    "make_single",
    "make_vector",
    "register",
    "review",
    "run_suite",
    "solve",
    "to_openspiel",
    "train",
    "view_of",
]

# The engine takes a second to import, so each name is imported when it is first used.
_MODULE_OF = {
    "Agent": ".agents",
    "Collector": ".training.rollout.collector",
    "Game": ".envs.contract",
    "League": ".agents.league",
    "Rollout": ".training.rollout.buffer",
    "TextAgent": ".agents.text",
    "View": ".envs.engine.view",
    "balance": ".arena.balance.run",
    "best_response": ".training.response",
    "evaluate": ".evaluation",
    "exploitability": ".arena.exploitability",
    "export_policy": ".agents.export.torch_policy",
    "from_openspiel": ".openspiel",
    "from_policy": ".agents.policy",
    "from_sb3": ".agents.sb3.models",
    "games": ".envs.registry",
    "load_agent": ".agents",
    "make": ".factories",
    "make_batch": ".factories",
    "make_sb3_vec": ".factories",
    "make_single": ".factories",
    "make_vector": ".factories",
    "register": ".envs.registry",
    "review": ".play.review",
    "run_suite": ".arena.suites.run",
    "solve": ".agents.solvers.cfr",
    "to_openspiel": ".openspiel",
    "view_of": ".factories",
    "train": ".training.train",
}
_SUBPACKAGES = ("agents", "arena", "factories", "training")

if TYPE_CHECKING:
    from .agents import Agent, load_agent
    from .agents.export.torch_policy import export_policy
    from .agents.league import League
    from .agents.policy import from_policy
    from .agents.sb3.models import from_sb3
    from .agents.solvers.cfr import solve
    from .agents.text import TextAgent
    from .arena.balance.run import balance
    from .arena.exploitability import exploitability
    from .arena.suites.run import run_suite
    from .envs.contract import Game
    from .envs.engine.view import View
    from .envs.registry import games, register
    from .evaluation import evaluate
    from .factories import make, make_batch, make_sb3_vec, make_single, make_vector, view_of
    from .openspiel import from_openspiel, to_openspiel
    from .play.review import review
    from .training.response import best_response
    from .training.rollout.buffer import Rollout
    from .training.rollout.collector import Collector
    from .training.train import train
else:

    def __getattr__(name: str) -> Any:
        if name in _SUBPACKAGES:
            return import_module(f".{name}", __name__)
        if name not in _MODULE_OF:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        globals()[name] = getattr(import_module(_MODULE_OF[name], __name__), name)
        return globals()[name]

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
