"""The collector as users meet it: with their functions, and all the columns that they may want."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from ...agents import Agent, load_agent
from ...agents.mix import MixedAgent
from ...agents.sb3.models import is_sb3_model
from ...envs.cuda.device import open_device
from ...envs.engine.actions import as_actions, find_illegal
from ...envs.engine.setup import Setup
from ...envs.engine.view import View
from ...envs.errors import CardclashError
from ...envs.protocol import UserAgent
from .buffer import COLUMNS, Rollout
from .collector import Collector, Shaping
from .decisions import NOTHING
from .opponents import Opponents
from .tensor_games import tensor_games


class Wishes(NamedTuple):
    gamma: float
    gae_lambda: float
    full_state: bool
    shape_rewards: Shaping | None
    arrays: str
    device: str


class Gathering(Collector):
    def __init__(self, setup: Setup, count: int, opponent: Any, seed: int, wishes: Wishes) -> None:
        self._setup, self._wishes, self._has_values = setup, wishes, False
        agent = None if opponent is None else load_agent(opponent, setup)
        mixed = agent if isinstance(agent, MixedAgent) or agent is None else MixedAgent.of(agent)
        self._rivals = Opponents(mixed.mix, setup.players, count, seed) if mixed else None
        gpu = None if wishes.device == "cpu" else open_device(wishes.device)
        games = tensor_games(setup, count, gpu, bool(agent and agent.needs_history))
        super().__init__(
            games, 0, seed, wishes.gamma, wishes.gae_lambda, shaping=wishes.shape_rewards
        )
        #: By place in the batch: the number of its game.
        self._numbers, self._dealt = torch.zeros_like(self._rows), 0

    @torch.no_grad()
    def some_decisions(self, policy: Any, critic: Any, count: int) -> Rollout:
        self._play(policy, critic, lambda: self._decisions.closed < count)
        return self._rollout(self._closed()[:count])

    @torch.no_grad()
    def whole_games(self, policy: Any, critic: Any, games: int) -> Rollout:
        """The first that were begun. The first to end would be shorter than most."""
        self._play(policy, critic, lambda: bool((self._numbers < games).any()))
        closed = self._closed()
        return self._rollout(closed[self._decisions.columns["games"][closed] < games])

    def _play(self, policy: Any, critic: Any, goes_on: Callable[[], bool]) -> None:
        is_agent = not callable(policy) or hasattr(policy, "act") or is_sb3_model(policy)
        self._agent = self._without_memory(policy) if is_agent else None
        self._critic = critic
        self.play_while(policy, self._rivals.lineup() if self._rivals else {None: 1.0}, goes_on)
        if self._rivals:
            self._rivals.record(self.results)

    def _without_memory(self, policy: Any) -> Agent:
        agent = load_agent(policy, self._setup)
        own = agent.agent if isinstance(agent, UserAgent) else agent
        if agent.needs_history or getattr(type(own), "reset", Agent.reset) is not Agent.reset:
            raise CardclashError(
                "a collector's policy plays many seats and skips forced moves, so it cannot be an "
                "agent that remembers; such an agent can be the opponent"
            )
        if own is not policy:
            agent.seed(
                int(torch.randint(2**62, (), generator=self._generator, device=self.games.device))
            )
        return agent

    def _begin(self, rows: Tensor) -> None:
        super()._begin(rows)
        self._numbers[rows] = self._dealt + torch.arange(len(rows), device=rows.device)
        self._dealt += len(rows)

    def _assess(self, policy: Any, rows: Tensor, seats: Tensor) -> tuple[Tensor, dict[str, Tensor]]:
        observations, masks = self.games.observe(rows, seats)
        states, players = observations[:, :0], self._setup.players
        if self._wishes.full_state:
            others = (
                self.games.observe(rows, (seats + after) % players)[0]
                for after in range(1, players)
            )
            states = torch.cat([observations, *others], dim=1)
        if self._agent:
            logits, values = self._logits_of_agent(self._agent, rows, seats), None
        else:
            answer = policy(self._given(observations), self._given(masks))
            logits, values = answer if isinstance(answer, tuple) else (answer, None)
        if self._critic:
            values = self._critic(self._given(states if self._wishes.full_state else observations))
        self._has_values = values is not None
        if not self._has_values and self._gae_lambda < 1:
            raise CardclashError("a gae_lambda below 1 needs values: give a critic")
        logits = self._checked("the policy's logits", logits, masks.shape, masks)
        values = self._checked(
            "the values", torch.zeros(len(rows)) if values is None else values, (len(rows),)
        )
        columns = {"observations": observations, "masks": masks, "values": values}
        return logits, columns | {"states": states, "games": self._numbers[rows]}

    def _logits_of_agent(self, agent: Any, rows: Tensor, seats: Tensor) -> Any:
        views = View.of(self.games.on_host(), rows.cpu().numpy(), seats.cpu().numpy())
        if hasattr(agent, "probabilities"):
            chances = agent.probabilities(views)
        else:
            masks, actions = (
                views.masks.copy(),
                as_actions(self._setup, agent.choose(views), len(views)),
            )
            for wrong in find_illegal(masks, actions, masks.sum(axis=1) == 0):
                raise self._setup.illegal(int(actions[wrong]), masks[wrong], " by the policy")
            chances = np.eye(masks.shape[1])[actions]
        return np.log(np.maximum(np.asarray(chances, np.float64), 1e-300))

    def _given(self, tensor: Tensor) -> Any:
        return tensor.cpu().numpy() if self._wishes.arrays == "numpy" else tensor

    def _checked(self, what: str, answer: Any, shape: Any, used: Any = Ellipsis) -> Tensor:
        found = torch.as_tensor(answer, dtype=torch.float32, device=self.games.device)
        found = found[:, 0] if found.shape == (*shape, 1) else found
        if found.shape != shape:
            raise CardclashError(
                f"{what} must have the shape {tuple(shape)}, not {tuple(found.shape)}"
            )
        if not found[used].isfinite().all():
            raise CardclashError(f"{what} are not all finite, so training may have diverged")
        return found

    def _rollout(self, chosen: Tensor) -> Rollout:
        decisions = self._decisions
        columns = self._estimated() | decisions.transitions()
        if not self._has_values:
            seats = columns["games"] * self._setup.players + columns["seats"]
            goes_on = torch.isin(seats, seats[self._open[self._open != NOTHING]])
            unknown = goes_on | torch.isin(seats, seats[columns["truncated"]])
            for name in ("returns", "advantages"):
                columns[name] = columns[name].masked_fill(unknown, torch.nan)
        arrays = {name: self._given(columns[name][chosen]) for name in COLUMNS}
        self._forget(chosen)
        return Rollout(self._setup.game.id, self._setup.options_json, **arrays)
