"""Agents as the collector meets them: they answer for some rows of its games."""

import copy
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor

from ...agents import load_agent
from ...agents.heuristics.agent import HeuristicAgent
from ...agents.league import League
from ...agents.mix import Mix, MixedAgent
from ...agents.network import NetworkAgent
from ...agents.networks import OwnNetwork, torch_form
from ...agents.policy import PolicyAgent
from ...agents.stochastic import RandomAgent
from ...envs.adapters.seating import Seating
from ...envs.engine.seeds import derived_seed
from ...envs.engine.setup import Setup
from ...envs.protocol import has_reset
from ..masked import sample
from .tensor_games import HostGames


@dataclass
class GameGroup:
    """One collector's games, as opponents and teachers get them."""

    games: HostGames
    learner_seats: Tensor
    rng: torch.Generator
    #: The number of its first game among those of all collectors.
    first_row: int = 0

    def draw_seed(self) -> int:
        return int(torch.randint(2**62, (), generator=self.rng, device=self.games.device))


class Opponent:
    """Plays every seat of a game but the learner's.

    A network or `random` plays wherever the games are. Any other agent is shown views on the CPU.
    """

    def __init__(self, name: str, number: int, seating: Seating) -> None:
        self.name, self.number, self._seating = name, number, seating
        self._agent: Any = seating.agents[0]
        self._torch_form: Callable[[Tensor, Tensor], Tensor] | None = None
        self.sees_forced_moves = seating.sees_forced_moves
        self.needs_history: bool = self._agent.needs_history
        self.needs_events: int = self._agent.needs_events
        # Not `isinstance`, as a subclass may choose in a way of its own.
        kind, network = type(self._agent), getattr(self._agent, "network", None)
        self._is_network = kind is NetworkAgent and not isinstance(network, OwnNetwork)
        #: Whether several collectors may ask it at once, and in any order.
        self.thread_safe = self._is_network or kind in (RandomAgent, HeuristicAgent)

    def begin(self, group: GameGroup, rows: Tensor) -> None:
        """Hear of new games."""
        self._seating.begin(rows.cpu().numpy() + group.first_row)

    def choose(self, group: GameGroup, rows: Tensor) -> Tensor:
        """A legal action for the mover in each of these games."""
        games, agent = group.games, self._agent
        if not (self._is_network or type(agent) is RandomAgent):
            asked, first_seats = rows.cpu().numpy(), group.learner_seats[rows].cpu().numpy() + 1
            actions = self._seating.choose(
                games.on_host(bool(self.needs_events)), asked, first_seats, group.first_row
            )
            return torch.from_numpy(actions).to(games.device)
        observations, legal = games.observe(rows, games.player[rows])
        if not self._is_network:
            logits = observations.new_zeros(legal.shape)
        elif isinstance(games, HostGames):  # The NumPy form is the faster one on a CPU.
            masks = legal.numpy().view(np.int8)
            logits = torch.from_numpy(agent.network(observations.numpy(), masks))
        else:
            self._torch_form = self._torch_form or torch_form.actor(agent.network, games.device)
            logits = self._torch_form(observations, legal)
        if self._is_network and agent.greedy:
            return logits.masked_fill(~legal, -torch.inf).argmax(dim=1)
        return sample(logits, legal, group.rng)[0]


class Opponents:
    """A league or another mix, at `count` tables that several collectors may share.

    Without a mix, the learner plays itself.
    """

    def __init__(self, mix: Mix | None, setup: Setup, count: int, seed: int) -> None:
        self._mix, self._players, self._count, self._seed = mix, setup.players, count, seed
        self._seated, self._in_rollout = 0, False
        #: The chance that a new game meets each. None is the learner itself, in every seat.
        self.distribution: dict[Opponent | None, float] = {}
        #: By name: the learner's payoffs in the games that ended in the last rollout.
        self.payoffs: dict[str, list[Tensor]] = {}
        self.refresh()

    @classmethod
    def of(cls, given: Any, setup: Setup, count: int, seed: int) -> "Opponents":
        """From whatever a factory takes as `opponent`."""
        if isinstance(given, Opponents):
            return given
        if given is None:
            return cls(None, setup, count, seed)
        agent = load_agent(given, setup)
        mix = agent.mix if isinstance(agent, MixedAgent) else Mix({"opponent": agent}, [1.0])
        return cls(mix, setup, count, seed)

    @property
    def needs_history(self) -> bool:
        return any(each.needs_history for each in self.distribution if each)

    @property
    def needs_events(self) -> int:
        return max((each.needs_events for each in self.distribution if each), default=0)

    def refresh(self) -> None:
        """Ask the mix anew whom games meet, and load any member that is new."""
        chances = self._mix.opponent_distribution(mirror=True) if self._mix else {None: 1.0}
        known = {each and each.name: each for each in self.distribution} | {None: None}
        self.distribution = {
            known[name] if name is None or name in known else self._seat(name): chance
            for name, chance in chances.items()
        }

    def _seat(self, name: str) -> Opponent:
        assert self._mix
        self._seated += 1
        agent = self._mix.agent(name)
        # What it remembers goes by the row, and other collectors have the same rows.
        if isinstance(agent, PolicyAgent):
            agent = copy.copy(agent)
        elif has_reset(agent) and isinstance(self._mix, League):
            agent = copy.deepcopy(agent)
        seating = Seating.of_opponent(agent, self._players, self._count)
        seating.seed(derived_seed(self._seed, self._seated))
        return Opponent(name, self._seated, seating)

    @contextmanager
    def rollout(self) -> Iterator[dict[Opponent | None, float]]:
        """The mix hears results only after the outermost block, so threads cannot race for it."""
        if self._in_rollout:
            yield self.distribution
            return
        self.refresh()
        self.payoffs, self._in_rollout = {}, True
        try:
            yield self.distribution
        finally:
            self._in_rollout = False
        for name, payoffs in self.payoffs.items():
            assert self._mix
            self._mix.record(name, torch.cat(payoffs).cpu().numpy())

    def report(self, payoffs: Mapping[Opponent, Tensor]) -> None:
        for opponent, each in payoffs.items():
            self.payoffs.setdefault(opponent.name, []).append(each)
