"""A player that lets another decide about one card, to find out whether it misplays that card."""

import copy
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...envs.engine.view import View
from ...envs.protocol import Agent


class AdvisedAgent(Agent):
    """`adviser` alone says when and how a card is played. `agent` makes every other move.

    Both are built-in agents that go by the view alone, as each sees only some of the moves.
    """

    sees_forced_moves = False

    def __init__(self, agent: Agent, adviser: Agent, moves: Callable[[Any], Any]) -> None:
        self.agent, self.adviser, self._moves = agent, adviser, moves
        self.slow = agent.slow or adviser.slow
        self.needs_history = agent.needs_history or adviser.needs_history

    def seed(self, seed: int | None) -> None:
        # A referee's copy of this agent is shallow, and must not share generators with others.
        self.agent, self.adviser = copy.copy(self.agent), copy.copy(self.adviser)
        self.agent.seed(seed)
        self.adviser.seed(None if seed is None else seed ^ 1)

    def choose(self, views: View) -> NDArray[np.int64]:
        of_card = self._moves(views.states) & (views.masks != 0)
        actions, asked = np.zeros(len(views), np.int64), of_card.any(axis=1)
        if asked.any():
            actions[asked] = self.adviser.choose(views.select(asked))
        if (own := ~of_card[np.arange(len(views)), actions]).any():
            rest = views.select(own)
            rest.masks[of_card[own]] = 0
            actions[own] = self.agent.choose(rest)
        return actions
