"""Perfect play, for the games that are small enough. SciPy is imported only when one is used."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ...envs.contract import Game
from ...envs.engine.setup import Setup
from ...envs.errors import CardclashError
from ...envs.protocol import Agent


@dataclass(frozen=True)
class Solver:
    #: The `optimal` agent.
    agent: Callable[[Setup], Agent]
    #: What `cardclash solve` prints.
    describe: Callable[[Setup], dict[str, Any]]
    #: `(setup, agent)`: a best response's expected return, averaged over the seats.
    exploitability: Callable[[Setup, Any], float] | None = None
    #: `(views)`: the mover's chance of winning after each action, NaN where it is illegal.
    action_values: Callable[[Any], Any] | None = None


def _combat(setup: Setup) -> Solver:
    from . import combat

    combat.check_solvable(setup)
    return Solver(combat.OptimalAgent, combat.describe, exploitability=combat.exploitability)


def _dice_duel(setup: Setup) -> Solver:
    from . import dice_duel, minimax

    values = dice_duel.action_values
    return Solver(
        lambda setup: minimax.MinimaxAgent(values),
        lambda setup: minimax.describe(setup, values),
        action_values=values,
    )


SOLVERS = {"combat": _combat, "dice_duel": _dice_duel, "dice_duel_tactical": _dice_duel}


def is_solved(game: Game) -> bool:
    return game.name in SOLVERS


def solver_for(setup: Setup) -> Solver:
    """Raises at once if the game, or these options, are too large."""
    if not is_solved(setup.game):
        raise CardclashError(
            f"{setup.game.name} is too large to solve; the solved games are: {', '.join(SOLVERS)}"
        )
    return SOLVERS[setup.game.name](setup)


def find_solver(setup: Setup) -> Solver | None:
    try:
        return solver_for(setup)
    except CardclashError:
        return None
