"""The masked softmax, sampling from it, and the agents that draw their moves."""

import math
from abc import abstractmethod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..envs.contract import rule
from ..envs.engine.actions import sample_legal
from ..envs.engine.compile.jit import Kernel
from ..envs.engine.seeds import checked_seed
from ..envs.engine.view import View
from ..envs.protocol import Agent, require_view

Weights = NDArray[np.floating[Any]]


@rule
def softmax_rows(logits: Any, masks: Any, greedy: bool) -> None:
    for row in range(len(logits)):
        best, top = -1, -math.inf
        for action in range(masks.shape[1]):
            if masks[row, action] and logits[row, action] > top:
                best, top = action, logits[row, action]
        for action in range(masks.shape[1]):
            soft = masks[row, action] and not greedy
            logits[row, action] = math.exp(logits[row, action] - top) if soft else action == best


@rule
def sample_rows(weights: Any, uniforms: Any, actions: Any, chances: Any) -> None:
    for row in range(len(weights)):
        total = weights[row].sum()
        left = uniforms[row] * total
        # If rounding leaves something over, the last action with any weight takes it.
        for action in range(weights.shape[1]):
            if weights[row, action] > 0 and left >= 0:
                actions[row] = action
                left -= weights[row, action]
        chances[row] = weights[row, actions[row]] / total if total else 0


_SOFTMAX = {np.dtype(precision): Kernel(softmax_rows) for precision in (np.float32, np.float64)}
_SAMPLE = Kernel(sample_rows)


def masked_softmax(logits: Weights, masks: NDArray[Any], greedy: bool = False) -> Weights:
    """Turn logits, in place, into weights in proportion to the chances of the legal actions."""
    _SOFTMAX[logits.dtype].run(logits, np.ascontiguousarray(masks).view(np.int8), greedy)
    return logits


def sample(weights: Weights, uniforms: Weights) -> tuple[NDArray[np.int64], NDArray[np.float32]]:
    """For each row of weights, the action that a number from 0 to 1 picks, and its chance."""
    found = np.zeros(len(weights), np.int64), np.empty(len(weights), np.float32)
    _SAMPLE.run(np.asarray(weights, np.float32), np.asarray(uniforms, np.float64), *found)
    return found


def normalised(weights: Weights) -> NDArray[np.float64]:
    """Each row as chances. A row of zeros stays so."""
    totals = weights.sum(axis=1, keepdims=True, dtype=np.float64)
    return np.divide(weights, np.where(totals > 0, totals, 1))


class SeededAgent(Agent):
    """An agent with a random generator of its own and no memory."""

    sees_forced_moves = False

    def __init__(self, seed: int | None = None) -> None:
        self.seed(seed)

    def seed(self, seed: int | None) -> None:
        self.rng = np.random.default_rng(checked_seed(seed))


class StochasticAgent(SeededAgent):
    @abstractmethod
    def weigh(self, views: View) -> Weights:
        """By game and action: 0 where it is illegal, and else in proportion to its chance."""

    def probabilities(self, view: View) -> Any:
        """Tell how likely each move is.

        Args:
            view: One view or a batch.

        Returns:
            One number per action id. They sum to 1, or are all 0 for a seat that is not to move.
        """
        require_view(view, self)
        return view.shaped(normalised(self.weigh(view)))

    def choose(self, views: View) -> NDArray[np.int64]:
        return sample(self.weigh(views), self.rng.random(len(views)))[0]


class RandomAgent(StochasticAgent):
    """Uniform over the legal actions."""

    def weigh(self, views: View) -> Weights:
        return views.masks.astype(np.float64)

    def choose(self, views: View) -> NDArray[np.int64]:
        return sample_legal(views.masks, self.rng)


class DeterministicAgent(StochasticAgent):
    """An agent that writes `choose` in place of `weigh`, and goes by the view alone."""

    def weigh(self, views: View) -> Weights:
        certain: Weights = np.eye(views.masks.shape[1])[self.choose(views)]
        return certain * views.masks
