"""Users' policies, which are functions of arrays: how they are called, and as agents."""

import copy
import inspect
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..envs.cuda.device import on_host
from ..envs.engine.games import Numbers
from ..envs.engine.history import History, history_size
from ..envs.engine.view import View
from ..envs.errors import CardclashError, true_or_false, unknown
from ..envs.protocol import Agent, as_agent
from .stochastic import StochasticAgent, Weights, masked_softmax, sample

ARRAYS = ("numpy", "torch")


class PolicyOutput(NamedTuple):
    """What a policy returned. The last two may be None."""

    logits: Any
    values: Any
    state: Any


def has_state(policy: Any) -> bool:
    return callable(policy) and getattr(policy, "initial_state", None) is not None


def _takes_history(policy: Any) -> bool:
    with suppress(TypeError, ValueError):  # Some built-in functions have no signature.
        return "history" in inspect.signature(getattr(policy, "forward", policy)).parameters
    return False


def events_of(policy: Any) -> int:
    """How many events it is given, wherever it plays."""
    if _takes_history(policy) and not hasattr(policy, "needs_events"):
        raise CardclashError("this policy takes a history: say how long, with needs_events = 64")
    return history_size(getattr(policy, "needs_events", 0), "needs_events")


def ask_policy(
    policy: Any, observations: Any, masks: Any, history: History | None, state: Any
) -> PolicyOutput:
    """It is given a history and a state only if it has them."""
    memory = (history.by_name() if history else {}) | ({} if state is None else {"state": state})
    answer = policy(observations, masks, **memory)
    parts = list(answer) if isinstance(answer, tuple) else [answer]
    if state is None:
        return PolicyOutput(*parts, None) if len(parts) == 2 else PolicyOutput(answer, None, None)  # type: ignore[call-arg]
    if len(parts) not in (2, 3):
        raise CardclashError(
            "a policy with an initial_state must return (logits, state) or (logits, values, state)"
        )
    return PolicyOutput(parts[0], parts[1] if len(parts) == 3 else None, parts[-1])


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
    arrays: str | None = None,
    greedy: bool = False,
    seed: int | None = None,
) -> StochasticAgent:
    """Make an agent of a policy that a `Collector` takes, with its history and its state.

    It answers for many games in one call, and keeps a state for each seat of each. As in a
    collector, the policy is not shown forced moves. A torch module plays in `eval` mode. A policy
    with a history or a state needs no such call: it is accepted wherever an agent is.

    Args:
        policy: A function from observations and masks to logits, as for a `Collector`.
        arrays: `"numpy"` or `"torch"`: what it is given. By default a torch module gets tensors.
        greedy: Always take the likeliest legal move.
        seed: Makes the sampling repeatable.

    Returns:
        A batched `Agent`. It follows the policy as that learns on; `League.add` takes a snapshot.

    Example:
        >>> agent = cardclash.from_policy(lambda observations, masks: masks * 1.0)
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
    kind = RecurrentPolicyAgent if has_state(policy) else PolicyAgent
    return kind(policy, events_of(policy), arrays, true_or_false("greedy", greedy), seed)


def as_users_agent(given: Any) -> Agent:
    """As `as_agent`, but what has a state or takes a history, and has no `act`, is a policy."""
    may_be_policy = callable(given) and not (hasattr(given, "act") or isinstance(given, type))
    is_policy = may_be_policy and (
        has_state(given) or (hasattr(given, "needs_events") and _takes_history(given))
    )
    return from_policy(given) if is_policy else as_agent(given)


@contextmanager
def _playing(policy: Any) -> Iterator[None]:
    """Without gradients, dropout, or statistics of the games that happen to share a batch."""
    import torch

    modules = policy.modules() if isinstance(policy, torch.nn.Module) else ()
    learning = [module for module in modules if module.training]
    try:
        for module in learning:
            module.training = False
        with torch.no_grad():
            yield
    finally:
        for module in learning:
            module.training = True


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
        history = views.events if self.needs_events else None
        answer = self._ask(views.observations, views.masks != 0, history, self._state(views))
        logits = _as_numpy(answer.logits, "the policy's logits", views.masks.shape)
        found = masked_softmax(logits.astype(np.float64), views.masks, self.greedy)
        is_number = ~np.isnan(logits[views.masks != 0])
        if not (is_number.all() and np.isfinite(found).all() and found.any(axis=1).all()):
            raise CardclashError("the policy's logits for the legal actions are not finite")
        if remember:
            self._remember(views, answer.state)
        weights[free] = found
        return weights

    def _ask(
        self, observations: Any, masks: Any, history: History | None, state: Any
    ) -> PolicyOutput:
        given = self._given
        history = history and History(*map(given, history))
        with _playing(self.policy) if self._in_torch else nullcontext():
            return ask_policy(self.policy, given(observations), given(masks), history, given(state))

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

    def follow(self, views: View) -> None:
        """Go on as after a move from these views, whichever it was."""
        self._step(views, remember=True)

    def as_policy(self) -> Any:
        """For a collector, which keeps the states itself, and has arrays of its own kind."""

        def policy(observations: Any, masks: Any, state: Any, **past: Any) -> Any:
            history = History(*map(on_host, past.values())) if past else None
            legal = on_host(masks)
            answer = self._ask(on_host(observations), legal, history, on_host(state))
            logits = _as_numpy(answer.logits, "the policy's logits", legal.shape)
            if self.greedy:
                logits = np.where(masked_softmax(logits, legal, True), 0, -np.inf)
            return logits, answer.state

        vars(policy).update(needs_events=self.needs_events, initial_state=self.policy.initial_state)
        return policy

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
