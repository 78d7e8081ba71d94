"""Perfect play, for the games that are small enough. SciPy is imported only when one is used."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ...envs.contract import Game
from ...envs.engine.setup import Setup
from ...envs.errors import CardclashError
from ...envs.protocol import Agent
from ...envs.registry import find_game, games, imported


@dataclass(frozen=True)
class Solver:
    """What is known exactly about a game. `Game`'s `solver` is a function that returns one.

    Attributes:
        agent: `(setup)`: the `optimal` agent.
        describe: `(setup)`: the figures that `cardclash solve` prints, by name.
        exploitability: `(setup, agent)`: a best response's expected return, averaged over seats. It
            is asked where the game's tree does not fit, about agents that go by their observation.
        action_values: `(views)`: the mover's chance of winning after each action, and NaN where it
            is illegal. Tournaments measure regret with it.
    """

    agent: Callable[[Setup], Agent]
    describe: Callable[[Setup], dict[str, Any]]
    exploitability: Callable[[Setup, Any], float] | None = None
    action_values: Callable[[Any], Any] | None = None


def solver_for(setup: Setup) -> Solver:
    """Raises at once if the game has no solver, or these options are too large for it."""
    game = setup.game
    if game.solver is None:
        solved = ", ".join(name for name in games() if find_game(name).solver)
        raise CardclashError(
            f"{game.name} has no solver of its own, as {solved} have; "
            "for any game that is small enough, `cardclash solve` makes an agent"
        )
    solver: Solver = imported(game.solver, f"the solver of {game.id}")(setup)
    return solver


def require_rules_of(original: Game, setup: Setup) -> None:
    """A variant inherits its original's solver, whose figures would be false under other rules."""
    rules = ("state", "table", "reset", "legal", "apply", "redact", "payoff")
    for name in rules:
        if getattr(setup.game, name) is not getattr(original, name):
            raise CardclashError(
                f"{setup.game.name} has its own `{name}`, so {original.title}'s solver does not fit"
            )


def find_solver(setup: Setup) -> Solver | None:
    try:
        return solver_for(setup)
    except CardclashError:
        return None
