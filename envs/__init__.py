"""The game contract, the engine, the adapters, and one folder per game."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        """`import cardclash` is enough to reach `cardclash.envs.contract`, though it loads late."""
        if name in ("adapters", "contract", "engine", "protocol", "registry", "userfiles"):
            return import_module(f".{name}", __name__)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
