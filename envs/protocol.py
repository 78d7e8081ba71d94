"""The agent protocol, and the one form in which adapters and the arena call any agent."""

import copy
import inspect
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from .contract import Game
from .engine.actions import as_actions
from .engine.history import history_size
from .engine.view import View
from .errors import CardclashError


class Agent(ABC):
    """A player: it is shown a view, and answers with an action.

    `cardclash.load_agent` returns one. Your own agent need not inherit from this class, since a
    function of a view, or any object with `act(view)`, is accepted wherever an agent is. Inherit
    from it, and write `choose`, to answer for many games in one call.

    An agent may also have `probabilities(view)`, which gives the chance of each action id.

    Attributes:
        batched: Always true: the agent takes single views and batches of them alike.
        sees_forced_moves: Whether the agent must be shown the turns on which only one action is
            legal. An agent without memory can do without them.
        slow: Whether each game costs so much time or memory that tournaments should play few at
            once.
        needs_history: Whether its views must carry `information_state`, which is slow to keep.
        needs_events: How many of the last events its views must carry as `history`, or 0.
        runs_users_code: Whether it calls code that is not Cardclash's. Tournaments then time it,
            and let it forfeit when it fails.
        uses_service: Whether it plays through a service, such as a language model's. Where it would
            forfeit, as by being late, the games stop with a `ServiceError`.
        made_for: The game whose rules it depends on, if any. Another game's views are refused.

    Example:
        >>> class FirstLegal(cardclash.Agent):
        ...     def choose(self, views):
        ...         return views.masks.argmax(axis=1)
        >>> env = cardclash.make("combat")
        >>> env.reset(seed=0)
        >>> env.step(FirstLegal().act(env.view()))
    """

    batched: ClassVar[bool] = True
    sees_forced_moves = True
    slow = False
    needs_history = False
    needs_events = 0
    runs_users_code = False
    uses_service = False
    made_for: Game | None = None

    @abstractmethod
    def choose(self, views: View) -> NDArray[np.int64]:
        """Choose a move in each of several games. This is the method that a subclass writes.

        Args:
            views: The games. Its plural attributes, such as `masks` and `observations`, have one
                row for each game, even if there is only one.

        Returns:
            One action id for each game. Where nothing is legal, any number will do.
        """

    def act(self, view: View) -> Any:
        """Choose a move.

        Args:
            view: What the seat knows, from `env.view()` or `batch.view()`.

        Returns:
            An action id for one view, or an array of them for a batch.

        Raises:
            CardclashError: If given anything but a view, such as an observation.

        Example:
            >>> env = cardclash.make("combat")
            >>> env.reset(seed=0)
            >>> view = env.view()
            >>> action = cardclash.load_agent("random", "combat").act(view)
            >>> int(view.action_mask[action])
            1
        """
        require_view(view, self)
        return view.shaped(self.choose(view.with_last(self.needs_events)))

    def reset(self, which: NDArray[np.bool_] | None = None) -> None:  # noqa: B027
        """Forget the games that have ended, as new ones begin. By default this does nothing.

        Args:
            which: One flag for each game of the batch, set where a new game begins. None means
                all of them.
        """

    def hear_results(self, rows: NDArray[np.int64], payoffs: NDArray[np.float32]) -> None:  # noqa: B027
        """Hear how a learner fared against it, as an env's opponent. By default this does nothing.

        Args:
            rows: The games that have ended for the learner.
            payoffs: What the learner got in each.
        """

    def seed(self, seed: int | None) -> None:  # noqa: B027
        """Restart the agent's own randomness. By default this does nothing.

        Args:
            seed: The same seed gives the same choices again. None takes a fresh one.
        """


def is_users(agent: Agent) -> bool:
    """Users' agents forfeit when they fail. A failure of our own is a bug, and must be loud."""
    return agent.runs_users_code or not type(agent).__module__.startswith("cardclash.")


def has_reset(agent: Agent) -> bool:
    """Whether it may remember things, as one that has a `reset` of its own does."""
    if isinstance(agent, UserAgent):
        return hasattr(agent.agent, "reset")
    return type(agent).reset is not Agent.reset


def require_view(view: object, agent: Agent | None = None) -> None:
    """Refuse an observation where an agent needs a view, and a view of another game."""
    if not isinstance(view, View):
        raise CardclashError(
            f"an agent takes a view, not an observation or other {type(view).__name__}: "
            "pass env.view()"
        )
    if agent is not None:
        require_fit(agent, view.setup.game)


def require_fit(agent: Agent, game: Game) -> None:
    """Variants of a game share its state, and may share its agents."""
    if agent.made_for is not None and agent.made_for.state is not game.state:
        raise CardclashError(
            f"this agent was loaded for {agent.made_for.name}, so it cannot play {game.name}: "
            f"call load_agent with {game.name!r}"
        )


class UserAgent(Agent):
    """A user's function, or their object with `act`.

    An object that has `reset` remembers things about its game. Unless it is batched, each game of
    a batch therefore gets its own deep copy.
    """

    runs_users_code = True

    def __init__(self, agent: Any) -> None:
        self.agent = agent
        self.sees_forced_moves = getattr(agent, "sees_forced_moves", True)
        self.needs_history = getattr(agent, "needs_history", False)
        self.needs_events = history_size(getattr(agent, "needs_events", 0), "needs_events")
        self.uses_service = getattr(agent, "uses_service", False)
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
        answer = _act(self._agent_for(int(views.rows[place])))(
            views.single(place).with_last(self.needs_events)
        )
        return views.setup.legal_action(answer, mask)

    def _probabilities(self, views: View) -> Any:
        require_view(views)
        views = views.with_last(self.needs_events)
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
