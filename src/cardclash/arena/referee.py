"""Asking an agent for its moves, and catching the games in which it fails."""

import copy
import random
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..agents import Agent
from ..agents.policy import RecurrentPolicyAgent
from ..envs.adapters.seating import ask
from ..envs.engine.games import Numbers
from ..envs.engine.view import View
from ..envs.errors import ServiceError
from ..envs.protocol import UserAgent, is_users
from ..envs.runtime.clock import Clock

AGENT_ERRORS = (Exception, SystemExit)


def torch_generators() -> list[Any]:
    """None unless somebody else has imported torch, and a GPU's only once CUDA has started."""
    torch: Any = sys.modules.get("torch")
    if not hasattr(torch, "cuda"):
        return []
    return [torch.default_generator, *torch.cuda.default_generators]


@contextmanager
def seeded_globals(seed: int) -> Iterator[None]:
    """Make agents that draw from `random`, NumPy or torch repeatable, and put those back after."""
    python_state, numpy_state = random.getstate(), np.random.get_state()
    torch_states = [(generator, generator.get_state()) for generator in torch_generators()]
    try:
        random.seed(seed)
        np.random.seed(seed % 2**32)
        for generator, _ in torch_states:
            generator.manual_seed(seed)
        yield
    finally:
        random.setstate(python_state)
        np.random.set_state(numpy_state)
        for generator, state in torch_states:
            generator.set_state(state)


def describe_error(error: BaseException) -> str:
    return " ".join(f"{type(error).__name__}: {error}".split())


def _fault(error: BaseException) -> str:
    """An agent answers for its own errors, but not for those of a service that it calls."""
    if isinstance(error, ServiceError):
        raise error
    return describe_error(error)


class Referee(Agent):
    """A private copy of an agent, so that nothing carries over between seats or blocks.

    A user's agent is put on the clock, and its failures are noted in place of being raised.

    Attributes:
        failures: By row, what went wrong in the last `choose`. Those moves are not to be played.
    """

    def __init__(self, agent: Agent, seed: int, games: int, clock: Clock | None = None) -> None:
        self.is_users, self.clock = is_users(agent), clock or Clock()
        self.sees_forced_moves, self.needs_events = agent.sees_forced_moves, agent.needs_events
        self.failures: dict[int, str] = {}
        self._broken: str | None = None
        self.agent = agent
        with suppress(*AGENT_ERRORS):  # It holds a lock or a connection, say.
            self.agent = copy.deepcopy(agent) if self.is_users else copy.copy(agent)
        try:
            self.call(self.agent.seed, seed)
            self.call(self.agent.reset, np.ones(games, np.bool_))
        except AGENT_ERRORS as error:
            self._broken = _fault(error)

    def call(self, method: Callable[..., Any], *arguments: Any) -> Any:
        """Call one of the agent's methods, on the clock if it is a user's."""
        return self.clock.call(method, *arguments) if self.is_users else method(*arguments)

    @property
    def can_catch_up(self) -> bool:
        """Only a policy's state: any other agent would remember moves that it did not make."""
        return isinstance(self.agent, RecurrentPolicyAgent)

    def catch_up(self, earlier: Iterable[View]) -> None:
        """Show such an agent its seat's earlier turns in a game that is under way."""
        try:
            for view in earlier if self.can_catch_up else ():
                self.call(self.agent.follow, view)  # type: ignore[attr-defined]
        except AGENT_ERRORS as error:
            self._broken = _fault(error)

    def choose(self, views: View) -> Numbers:
        self.failures = {}
        if not self.is_users:
            return self.agent.choose(views)
        actions = self._ask(views)
        if self.failures and self.agent.uses_service:
            raise ServiceError(f"{self.clock.name} failed: {next(iter(self.failures.values()))}")
        return actions

    def _ask(self, views: View) -> Numbers:
        if self._broken:
            self.failures = dict.fromkeys(views.rows.tolist(), self._broken)
            return np.zeros(len(views), np.int64)
        if isinstance(self.agent, UserAgent) and not self.agent.takes_batches:
            return self._ask_each(self.agent, views)
        return self._ask_batch(views)

    def chances(self, view: View) -> NDArray[np.float64] | None:
        """The agent's probabilities for one view, if it can give sound ones."""
        with suppress(*AGENT_ERRORS):
            chances = np.asarray(self.call(self.agent.probabilities, view), np.float64)  # type: ignore[attr-defined]
            if chances.shape == view.masks[0].shape and np.isfinite(chances).all():
                return chances
        return None

    def _ask_each(self, agent: UserAgent, views: View) -> Numbers:
        actions: list[int] = []
        rows = views.rows.tolist()
        while places := range(len(actions), len(views)):
            moves = (partial(agent.choose_one, views, place) for place in places)
            try:
                self.clock.call_each(moves, actions)
            except AGENT_ERRORS as error:
                if len(actions) < len(views):  # Or the time ran out just after the last answer.
                    self.failures[rows[len(actions)]] = _fault(error)
                    actions.append(0)
        return np.array(actions, np.int64)

    def _ask_batch(self, views: View) -> Numbers:
        try:
            actions, illegal = self.clock.call(ask, self.agent, views.select(np.arange(len(views))))
        except AGENT_ERRORS as error:
            fault = _fault(error)
            if len(views) == 1:
                self.failures[views.rows.item()] = fault
                return np.zeros(1, np.int64)
            # Only the games that cause the error are forfeited: ask about each alone.
            return np.concatenate([self._ask_batch(views.select([at])) for at in range(len(views))])
        self.failures |= {row: describe_error(error) for row, error in illegal.items()}
        return actions
