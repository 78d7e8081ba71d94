"""Who says how a game stands, and what each move is worth.

Their figures are *shares*: payoffs on a scale from 0 for the worst to 1 for the best. In a game
that is simply won or lost, that is the chance of winning, with a draw split between those who drew.
"""

import os
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from ..agents.network import read_networks
from ..agents.networks import ValueNetwork
from ..agents.search.lookahead import Lookahead, LookaheadAgent
from ..agents.shipped import find_shipped, is_unsound_champion
from ..agents.solvers import find_solver, solver_for
from ..agents.spec import AgentSpec
from ..envs.engine.games import Games
from ..envs.engine.setup import Setup
from ..envs.engine.view import View
from ..envs.errors import CardclashError
from .stats.intervals import Floats
from .stats.stakes import Stakes


@dataclass(frozen=True, eq=False)
class Judge(ABC):
    """`name` is a spec that means the same judge for good."""

    name: str
    #: It judges for want of a better one, though it plays these options badly.
    doubtful: bool = field(default=False, kw_only=True)
    exact = False

    def describe(self) -> dict[str, Any]:
        described = {"name": self.name, "exact": self.exact}
        return described | {"doubtful": True} if self.doubtful else described

    @abstractmethod
    def shares(self, games: Games, rng: np.random.Generator) -> Floats:
        """By game and seat, with every hand in sight. `rewards` must hold all payoffs so far."""

    @abstractmethod
    def move_shares(self, views: View, rng: np.random.Generator) -> Floats:
        """By view and action, from what the mover knows. NaN where the action is illegal."""

    def share_in_view(self, view: View) -> float:
        """How the mover stands, if it makes the best move."""
        return float(
            np.nanmax(self.move_shares(view.select(slice(None)), np.random.default_rng(0)))
        )


@dataclass(frozen=True, eq=False)
class ExactJudge(Judge):
    """A solver, which takes it that all play perfectly from here on."""

    action_values: Callable[[View], Floats]
    exact = True

    def shares(self, games: Games, rng: np.random.Generator) -> Floats:
        shares = Stakes.of(games.setup).shares(games.rewards)
        rows = np.flatnonzero(~games.out.all(axis=1))
        if len(rows):
            movers = games.player[rows]
            best = np.nanmax(self.action_values(View.of(games, rows, movers)), axis=1)
            shares[rows] = (1 - best[:, None]) / (games.setup.players - 1)
            shares[rows, movers] = best
        return shares

    def move_shares(self, views: View, rng: np.random.Generator) -> Floats:
        return self.action_values(views)


@dataclass(frozen=True, eq=False)
class NetworkJudge(Judge):
    """A value network. It rates a move in `worlds` imagined deals of the hidden cards."""

    network: ValueNetwork
    worlds: int = 4

    def shares(self, games: Games, rng: np.random.Generator) -> Floats:
        rows, seats = np.indices(games.out.shape).reshape(2, -1)
        values = Lookahead(self.network, rng).values(games, rows, seats).reshape(games.out.shape)
        # A seat's value knows only its own cards. Making them add up to zero pools what all know.
        playing = ~games.out
        values -= playing * (values.sum(axis=1) / playing.sum(axis=1).clip(1))[:, None]
        return Stakes.of(games.setup).shares(values)

    def move_shares(self, views: View, rng: np.random.Generator) -> Floats:
        rater = LookaheadAgent(self.network, self.worlds, int(rng.integers(2**63)))
        return Stakes.of(views.setup).shares(rater.rate(views))

    def share_in_view(self, view: View) -> float:
        """The best of many estimates would be too hopeful, so it values the position itself."""
        value = LookaheadAgent(self.network, self.worlds, 0).value(view)
        return float(Stakes.of(view.setup).shares(np.array(value)))


class Judges(NamedTuple):
    """Who judges a tournament's luck and its losses, if they are wanted."""

    luck: Judge | None = None
    loss: Judge | None = None


def exact_judge(setup: Setup) -> ExactJudge | None:
    solver = find_solver(setup)
    return ExactJudge("optimal", solver.action_values) if solver and solver.action_values else None


def find_judge(setup: Setup, spec: Any = None) -> Judge:
    """By default the solver if it values moves, and otherwise the champion's value network."""
    if spec is not None and not isinstance(spec, str | os.PathLike):
        raise CardclashError(f"a judge is given by its name or its path, not as {spec!r}")
    if spec in (None, "optimal") and (exact := exact_judge(setup)):
        return exact
    if spec == "optimal":
        solver_for(setup)
        raise CardclashError(f"the solver of {setup.game.name} values no moves, so it cannot judge")
    if spec is None and not find_shipped("champion", setup):
        raise CardclashError(
            f"{setup.game.name} brings no value network to judge by: train one with "
            "--set lookahead=4, and give its run folder as the judge"
        )
    resolved = AgentSpec.parse(spec or "champion").resolve(setup, needs_network=True)
    name, path = str(resolved), resolved.weights(setup)
    network = read_networks(path, setup)[1] if path else None
    if path is None or network is None:
        raise CardclashError(
            f"{name} has no value network to judge {setup.game.name} by; give a checkpoint or a "
            "run folder that was trained with lookahead or value_after"
        )
    return NetworkJudge(name, network, doubtful=is_unsound_champion(path, setup))
