"""Asking an agent for its moves, and catching the games in which it fails."""

import copy
import random
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..agents import Agent
from ..envs.engine.actions import as_actions, find_illegal
from ..envs.engine.view import View
from ..envs.protocol import UserAgent
from ..envs.runtime.clock import Clock

AGENT_ERRORS = (Exception, SystemExit)


def is_users(agent: Agent) -> bool:
    """Users' agents forfeit when they fail. A failure of our own is a bug, and must be loud."""
    return agent.runs_users_code or not type(agent).__module__.startswith("cardclash.")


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


def _private_copy(agent: Agent) -> Agent:
    try:
        return copy.deepcopy(agent)
    except AGENT_ERRORS:  # It holds a lock or a connection, say.
        return agent


class Player:
    """A private copy of an agent, so that nothing carries over between seats or blocks."""

    def __init__(self, agent: Agent, seed: int, games: int, clock: Clock | None = None) -> None:
        self.is_users, self.clock = is_users(agent), clock or Clock()
        self._broken: str | None = None
        self.agent = _private_copy(agent) if self.is_users else copy.copy(agent)
        try:
            self.call(self.agent.seed, seed)
            self.call(self.agent.reset, np.ones(games, np.bool_))
        except AGENT_ERRORS as error:
            self._broken = describe_error(error)

    def call(self, method: Callable[..., Any], *arguments: Any) -> Any:
        """Call one of the agent's methods, on the clock if it is a user's."""
        return self.clock.call(method, *arguments) if self.is_users else method(*arguments)

    def ask(self, views: View) -> tuple[NDArray[np.int64], dict[int, str]]:
        """The actions, and what went wrong at each place where there is none."""
        if not self.is_users:
            return self.agent.choose(views), {}
        if self._broken:
            return np.zeros(len(views), np.int64), dict.fromkeys(range(len(views)), self._broken)
        if isinstance(self.agent, UserAgent) and not self.agent.takes_batches:
            return self._ask_each(self.agent, views)
        return self._ask_batch(views)

    def chances(self, view: View) -> NDArray[np.float64] | None:
        """The agent's probabilities for one view, if it can give sound ones."""
        try:
            chances = np.asarray(self.call(self.agent.probabilities, view), np.float64)  # type: ignore[attr-defined]
        except AGENT_ERRORS:
            return None
        return (
            chances if chances.shape == view.masks[0].shape and np.isfinite(chances).all() else None
        )

    def _ask_each(self, agent: UserAgent, views: View) -> tuple[NDArray[np.int64], dict[int, str]]:
        actions: list[int] = []
        errors = {}
        while places := range(len(actions), len(views)):
            moves = (partial(agent.choose_one, views, place) for place in places)
            try:
                self.clock.call_each(moves, actions)
            except AGENT_ERRORS as error:
                if len(actions) < len(views):  # Or the time ran out just after the last answer.
                    errors[len(actions)] = describe_error(error)
                    actions.append(0)
        return np.array(actions, np.int64), errors

    def _ask_batch(self, views: View) -> tuple[NDArray[np.int64], dict[int, str]]:
        try:
            answer = self.call(self.agent.choose, views.select(np.arange(len(views))))
            actions = as_actions(views.setup, answer, len(views))
        except AGENT_ERRORS as error:
            if len(views) == 1:
                return np.zeros(1, np.int64), {0: describe_error(error)}
            # Only the games that cause the error are forfeited: ask about each alone.
            answers = [self._ask_batch(views.select([place])) for place in range(len(views))]
            errors = {place: failed[0] for place, (_, failed) in enumerate(answers) if failed}
            return np.concatenate([action for action, _ in answers]), errors
        return actions, {
            place: describe_error(views.setup.illegal(int(actions[place]), views.masks[place]))
            for place in find_illegal(views.masks, actions).tolist()
        }
