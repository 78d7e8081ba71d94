"""`+autodraft`: the heuristic makes an agent's picks, and the agent plays the rest."""

import copy
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..envs.engine.seeds import checked_seed, derived_seed
from ..envs.engine.view import View
from ..envs.protocol import Agent, require_view
from .stochastic import SeededAgent, StochasticAgent


class AutodraftAgent(Agent):
    """A network picks the cards that won in its training, and those may lose in another set.

    It has whatever else its `player` has, such as `network`.
    """

    sees_forced_moves = False

    def __init__(
        self,
        player: SeededAgent,
        drafter: StochasticAgent,
        drafting: Callable[[Any], NDArray[np.bool_]],
    ) -> None:
        self.player, self.drafter, self.drafting = player, drafter, drafting
        self.slow = player.slow

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name == "player":  # A copy asks before it has a player.
            raise AttributeError(name)
        found = getattr(self.player, name)
        return self._probabilities if name == "probabilities" else found

    def seed(self, seed: int | None) -> None:
        # A shallow copy of this agent, once seeded, shares no generator with it.
        self.player, self.drafter = copy.copy(self.player), copy.copy(self.drafter)
        self.player.seed(seed)
        self.drafter.seed(derived_seed(checked_seed(seed), 1))

    def choose(self, views: View) -> NDArray[np.int64]:
        return self._answers("choose", views, np.zeros(len(views), np.int64))

    def _probabilities(self, view: View) -> Any:
        require_view(view, self)
        return view.shaped(self._answers("probabilities", view, np.zeros(view.masks.shape)))

    def _answers(self, method: str, views: View, answers: NDArray[Any]) -> NDArray[Any]:
        picking = self.drafting(views.states)
        for agent, own in ((self.drafter, picking), (self.player, ~picking)):
            if own.any():
                answers[own] = getattr(agent, method)(
                    views.select(slice(None) if own.all() else own)
                )
        return answers
