"""The agent protocol, and the one form in which adapters and the arena call any agent."""

import copy
import inspect
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from .engine.actions import as_actions
from .engine.view import View
from .errors import CardclashError


class Agent(ABC):
    """An agent that takes single views and batches alike.

    Users need not inherit from this: see `as_agent`.
    """

    batched: ClassVar[bool] = True
    #: Whether the agent must be shown the turns on which only one action is legal.
    sees_forced_moves = True
    #: Whether each game costs so much time or memory that tournaments should play few at once.
    slow = False

    @abstractmethod
    def choose(self, views: View) -> NDArray[np.int64]:
        """One action for each of `views.rows`. Where nothing is legal, any number."""

    def act(self, view: View) -> Any:
        """An action id for one view, or an array of them for a batch."""
        return view.shaped(self.choose(view))

    def reset(self, which: NDArray[np.bool_] | None = None) -> None:  # noqa: B027
        """Games begin. `which` has one flag for each game of the batch; None means all."""

    def seed(self, seed: int | None) -> None:  # noqa: B027
        """Restart the agent's own randomness."""


class UserAgent(Agent):
    """A user's function, or their object with `act`.

    An object that has `reset` remembers things about its game. Unless it is batched, each game of
    a batch therefore gets its own deep copy.
    """

    def __init__(self, agent: Any) -> None:
        self.agent = agent
        self.sees_forced_moves = getattr(agent, "sees_forced_moves", True)
        self.takes_batches = bool(getattr(agent, "batched", False))
        self.slow = getattr(agent, "slow", hasattr(agent, "reset") and not self.takes_batches)
        self._copies = {0: agent}

    def __getattr__(self, name: str) -> Callable[[View], Any]:
        if name == "probabilities" and hasattr(self.agent, name):
            return self._probabilities
        raise AttributeError(name)

    def _agent_for(self, row: int) -> Any:
        if not hasattr(self.agent, "reset"):
            return self.agent
        if row not in self._copies:
            self._copies[row] = copy.deepcopy(self.agent)
            _reset(self._copies[row], np.ones(1, np.bool_))
        return self._copies[row]

    def choose(self, views: View) -> NDArray[np.int64]:
        if self.takes_batches:
            answer = _act(self.agent)(views.select(slice(None)))
            return as_actions(views.setup, answer, len(views))
        actions = np.zeros(len(views), np.int64)
        for place in np.flatnonzero(views.masks.any(axis=1)).tolist():
            actions[place] = self.choose_one(views, place)
        return actions

    def choose_one(self, views: View, place: int) -> int:
        mask = views.masks[place].copy()
        answer = _act(self._agent_for(int(views.rows[place])))(views.single(place))
        return views.setup.legal_action(answer, mask)

    def _probabilities(self, views: View) -> Any:
        if self.takes_batches:
            return views.shaped(np.asarray(self.agent.probabilities(views.select(slice(None)))))
        chances = np.zeros(views.masks.shape)
        for place in np.flatnonzero(views.masks.any(axis=1)).tolist():
            agent = self._agent_for(int(views.rows[place]))
            chances[place] = agent.probabilities(views.single(place))
        return views.shaped(chances)

    def reset(self, which: NDArray[np.bool_] | None = None) -> None:
        if not hasattr(self.agent, "reset"):
            return
        if self.takes_batches:
            _reset(self.agent, which)
            return
        for row in self._copies if which is None else np.flatnonzero(which).tolist():
            if row in self._copies:
                _reset(self._copies[row], np.ones(1, np.bool_))

    def seed(self, seed: int | None) -> None:
        if callable(getattr(self.agent, "seed", None)):
            self._copies = {0: self.agent}
            self.agent.seed(seed)


def _act(agent: Any) -> Any:
    return getattr(agent, "act", agent)


def _reset(agent: Any, which: NDArray[np.bool_] | None) -> None:
    if inspect.signature(agent.reset).parameters:
        agent.reset(which)
    else:
        agent.reset()


def as_agent(agent: Any) -> Agent:
    """Accept an `Agent`, an object or class with `act(view)`, or a function of a view."""
    if isinstance(agent, type):
        try:
            agent = agent()
        except TypeError as error:
            raise CardclashError(
                f"an agent class must work without arguments, but {error}"
            ) from error
    if isinstance(agent, Agent):
        return agent
    if not callable(_act(agent)):
        raise CardclashError(
            f"an agent is a function of a view or has act(view); {type(agent).__name__} is neither"
        )
    return UserAgent(agent)
