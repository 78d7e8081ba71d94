"""Users' policies, which are functions of arrays: how they are called, and as agents."""

import copy
import sys
from contextlib import nullcontext
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..envs.engine.games import Numbers
from ..envs.engine.history import History, history_size
from ..envs.engine.view import View
from ..envs.errors import CardclashError, true_or_false, unknown
from ..envs.protocol import Agent, as_agent
from .stochastic import StochasticAgent, Weights, masked_softmax, sample

ARRAYS = ("numpy", "torch")


class Answer(NamedTuple):
    """What a policy returned. The last two may be None."""

    logits: Any
    values: Any
    state: Any


def has_state(policy: Any) -> bool:
    return callable(policy) and getattr(policy, "initial_state", None) is not None


def events_of(policy: Any, default: int = 0) -> int:
    return history_size(getattr(policy, "needs_events", default), "needs_events")


def ask_policy(
    policy: Any, observations: Any, masks: Any, history: History | None, state: Any
) -> Answer:
    """It is given a history and a state only if it has them."""
    memory = (history.by_name() if history else {}) | ({} if state is None else {"state": state})
    answer = policy(observations, masks, **memory)
    parts = list(answer) if isinstance(answer, tuple) else [answer]
    if state is None:
        return Answer(*parts, None) if len(parts) == 2 else Answer(answer, None, None)  # type: ignore[call-arg]
    if len(parts) not in (2, 3):
        raise CardclashError(
            "a policy with an initial_state must return (logits, state) or (logits, values, state)"
        )
    return Answer(parts[0], parts[1] if len(parts) == 3 else None, parts[-1])


def initial_state_of(policy: Any) -> NDArray[np.float32]:
    if isinstance(policy.initial_state, tuple):
        raise CardclashError("initial_state must be one array: stack the two parts of an LSTM's")
    return _as_numpy(policy.initial_state, "initial_state")


def _as_numpy(given: Any, what: str, shape: tuple[int, ...] | None = None) -> NDArray[np.float32]:
    try:
        array = np.array(
            given.detach().float().cpu().numpy() if hasattr(given, "detach") else given,
            np.float32,
            order="C",
        )
    except (TypeError, ValueError):
        raise CardclashError(f"{what} must be an array, not a {type(given).__name__}") from None
    if shape is not None and array.shape != shape:
        raise CardclashError(f"{what} must have the shape {shape}, not {array.shape}")
    return array


def from_policy(
    policy: Any,
    *,
    history: int | None = None,
    arrays: str | None = None,
    greedy: bool = False,
    seed: int | None = None,
) -> Agent:
    """Make an agent of a policy that a `Collector` takes, with its history and its state.

    It answers for many games in one call, and keeps a state for each seat of each. As in a
    collector, the policy is not shown forced moves. One that has an `initial_state` needs no such
    call: it is accepted wherever an agent is.

    Args:
        policy: A function from observations and masks to logits, as for a `Collector`.
        history: How many events it is given. By default this is its `needs_events`, or none.
        arrays: `"numpy"` or `"torch"`: what it is given. By default a torch module gets tensors.
        greedy: Always take the likeliest legal move.
        seed: Makes the sampling repeatable.

    Returns:
        A batched `Agent`. It follows the policy as that learns on; `League.add` takes a snapshot.

    Example:
        >>> def by_length(observations, masks, history, history_length):
        ...     return masks * history_length[:, None]
        >>> agent = cardclash.from_policy(by_length, history=64)
        >>> cardclash.evaluate("combat", [agent, "random"], 20, exact=False).agents[0]["forfeits"]
        0
    """
    if not callable(policy):
        raise CardclashError(f"a policy is a function or a module, not a {type(policy).__name__}")
    if arrays is None:
        torch, state = sys.modules.get("torch"), getattr(policy, "initial_state", None)
        is_torch = torch and (isinstance(policy, torch.nn.Module) or torch.is_tensor(state))
        arrays = "torch" if is_torch else "numpy"
    if arrays not in ARRAYS:
        raise unknown("kind of arrays", arrays, ARRAYS)
    events = events_of(policy) if history is None else history_size(history)
    kind = RecurrentPolicyAgent if has_state(policy) else PolicyAgent
    return kind(policy, events, arrays, true_or_false("greedy", greedy), seed)


def as_users_agent(given: Any) -> Agent:
    """As `as_agent`, but what has an `initial_state` and no `act` is taken as a policy."""
    is_policy = has_state(given) and not (hasattr(given, "act") or isinstance(given, type))
    return from_policy(given) if is_policy else as_agent(given)


class PolicyAgent(StochasticAgent):
    """A policy that goes by its view, and by the history in that."""

    runs_users_code = True

    def __init__(
        self, policy: Any, events: int, arrays: str, greedy: bool, seed: int | None
    ) -> None:
        super().__init__(seed)
        self.policy, self.needs_events, self.greedy = policy, events, greedy
        self._in_torch = arrays == "torch"

    def weigh(self, views: View) -> Weights:
        return self._step(views, remember=False)

    def choose(self, views: View) -> Numbers:
        return sample(self._step(views, remember=True), self.rng.random(len(views)))[0]

    def _step(self, views: View, remember: bool) -> Weights:
        weights, free = views.masks.astype(np.float64), views.masks.sum(axis=1) > 1
        views = views.with_last(self.needs_events)
        if not free.any():
            return weights
        views = views if free.all() else views.select(free)
        answer = self._ask(views)
        logits = _as_numpy(answer.logits, "the policy's logits", views.masks.shape)
        found = masked_softmax(logits.astype(np.float64), views.masks, self.greedy)
        is_number = ~np.isnan(logits[views.masks != 0])
        if not (is_number.all() and np.isfinite(found).all() and found.any(axis=1).all()):
            raise CardclashError("the policy's logits for the legal actions are not finite")
        if remember:
            self._remember(views, answer.state)
        weights[free] = found
        return weights

    def _ask(self, views: View) -> Answer:
        events = views.events if self.needs_events else None
        history = events and History(*map(self._given, events))
        arrays = map(self._given, (views.observations, views.masks != 0))
        with sys.modules["torch"].no_grad() if self._in_torch else nullcontext():
            return ask_policy(self.policy, *arrays, history, self._given(self._state(views)))  # type: ignore[call-arg]

    def _given(self, array: NDArray[Any] | None) -> Any:
        if array is None or not self._in_torch:
            return array
        import torch

        weights = self.policy.parameters() if isinstance(self.policy, torch.nn.Module) else iter(())
        return torch.as_tensor(array, device=getattr(next(weights, None), "device", None))

    def _state(self, views: View) -> NDArray[np.float32] | None:
        return None

    def _remember(self, views: View, state: Any) -> None:
        pass


class RecurrentPolicyAgent(PolicyAgent):
    """A policy with a state. A move changes that, and a call of `probabilities` does not."""

    #: By game and seat, once it has met a game.
    _states: NDArray[np.float32] | None = None

    def __copy__(self) -> "RecurrentPolicyAgent":
        twin = object.__new__(type(self))
        vars(twin).update(vars(self), _states=copy.copy(self._states))
        return twin

    def reset(self, which: NDArray[np.bool_] | None = None) -> None:
        if which is None or self._states is None:
            self._states = None
        else:
            rows = np.flatnonzero(which[: len(self._states)])
            self._states[rows] = initial_state_of(self.policy)

    def _state(self, views: View) -> NDArray[np.float32]:
        known, wanted = 0 if self._states is None else len(self._states), views.rows.max() + 1
        if self._states is None or known < wanted:
            first = initial_state_of(self.policy)
            new = np.tile(first, (wanted - known, views.setup.players, *[1] * first.ndim))
            self._states = new if self._states is None else np.concatenate([self._states, new])
        return self._states[views.rows, views.seats]

    def _remember(self, views: View, state: Any) -> None:
        assert self._states is not None
        shape = (len(views), *self._states.shape[2:])
        self._states[views.rows, views.seats] = _as_numpy(state, "the policy's state", shape)
