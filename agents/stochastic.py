"""Agents that draw their moves from a distribution."""

from abc import abstractmethod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..envs.engine.actions import sample_legal
from ..envs.engine.compile.jit import Kernel
from ..envs.engine.seeds import checked_seed
from ..envs.engine.view import View
from ..envs.protocol import Agent, require_view


def _draw(weights: Any, uniforms: Any, actions: Any) -> None:
    for row in range(len(weights)):
        left = uniforms[row] * weights[row].sum()
        # If rounding leaves something over, the last action with any weight takes it.
        for action in range(weights.shape[1]):
            if weights[row, action] > 0 and left >= 0:
                actions[row] = action
                left -= weights[row, action]


_DRAW = Kernel(_draw)


def draw(weights: NDArray[np.floating[Any]], uniforms: NDArray[np.float64]) -> NDArray[np.int64]:
    """One action for each row of weights, as a number from 0 to 1 decides."""
    actions = np.zeros(len(weights), np.int64)
    _DRAW.run(weights.astype(np.float32, copy=False), uniforms, actions)
    return actions


class SeededAgent(Agent):
    """An agent with luck of its own and no memory."""

    sees_forced_moves = False

    def __init__(self, seed: int | None = None) -> None:
        self.seed(seed)

    def seed(self, seed: int | None) -> None:
        self.generator = np.random.default_rng(checked_seed(seed))


class StochasticAgent(SeededAgent):
    @abstractmethod
    def weigh(self, views: View) -> NDArray[np.floating[Any]]:
        """Weigh the moves. This is the method that a subclass writes.

        Args:
            views: The games.

        Returns:
            A weight for each game and action: 0 where illegal, else in proportion to its chance.
        """

    def probabilities(self, view: View) -> Any:
        """Tell how likely each move is.

        Args:
            view: One view or a batch.

        Returns:
            One number per action id. They sum to 1, or are all 0 for a seat that is not to move.
        """
        require_view(view, self)
        weights = self.weigh(view).astype(np.float64)
        totals = weights.sum(axis=1, keepdims=True)
        return view.shaped(weights / np.where(totals > 0, totals, 1))

    def choose(self, views: View) -> NDArray[np.int64]:
        return draw(self.weigh(views), self.generator.random(len(views)))


class RandomAgent(StochasticAgent):
    """Uniform over the legal actions."""

    def weigh(self, views: View) -> NDArray[np.floating[Any]]:
        return views.masks.astype(np.float64)

    def choose(self, views: View) -> NDArray[np.int64]:
        return sample_legal(views.masks, self.generator)


class DeterministicAgent(Agent):
    """An agent whose `choose` depends on the view alone."""

    sees_forced_moves = False

    def probabilities(self, view: View) -> Any:
        """Tell how likely each move is.

        Args:
            view: One view or a batch.

        Returns:
            One number per action id. They sum to 1, or are all 0 for a seat that is not to move.
        """
        require_view(view, self)
        certain = np.eye(view.masks.shape[1])[self.choose(view)]
        return view.shaped(certain * view.masks)
