"""Agents as the collector meets them: they answer for some rows of `TensorGames`."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from ...agents import Agent
from ...agents.heuristics import HeuristicAgent
from ...agents.mix import Mix
from ...agents.network import NetworkAgent
from ...agents.networks import MLP, CardNetwork, Network, OwnNetwork
from ...agents.networks.cards import torch_form as cards
from ...agents.networks.mlp import torch_form as mlp
from ...agents.stochastic import RandomAgent
from ...envs.engine.actions import as_actions, find_illegal
from ...envs.engine.seeds import derived_seed
from ...envs.engine.view import View
from ..masked import sample
from .tensor_games import HostGames, TensorGames


class Sitting(NamedTuple):
    """Where the learner sits in a collector's games.

    Attributes:
        first_row: The number of its first game among those of all collectors.
        seats: By game: the learner's seat.
    """

    first_row: int
    seats: Tensor


class Opponent(ABC):
    """Plays every seat of a game but the learner's.

    Attributes:
        name: What the learner's results against it are recorded under.
        sees_forced_moves: Whether it must be asked even when only one action is legal.
        needs_history: Whether its games must be `TrackedGames`.
        thread_safe: Whether several collectors may ask it at once, and in any order.
    """

    name: str
    sees_forced_moves = needs_history = False
    thread_safe = True

    def begin(self, rows: Tensor) -> None:  # noqa: B027
        """Hear of new games. `rows` counts from the first game of all collectors."""

    @abstractmethod
    def choose(
        self, games: TensorGames, rows: Tensor, sitting: Sitting, generator: torch.Generator
    ) -> Tensor:
        """A legal action for the mover in each of these games."""


def _in_torch(network: Network, device: torch.device) -> Callable[[Tensor, Tensor], Tensor]:
    if isinstance(network, CardNetwork):
        return cards.actor(network, device)
    assert isinstance(network, MLP)
    return mlp.actor(network, device)


class NetworkOpponent(Opponent):
    """A network, or `random` if there is none. It plays wherever the games are."""

    def __init__(self, name: str, agent: NetworkAgent | None) -> None:
        self.name, self._agent = name, agent
        self._torch_form: Callable[[Tensor, Tensor], Tensor] | None = None

    def choose(
        self, games: TensorGames, rows: Tensor, sitting: Sitting, generator: torch.Generator
    ) -> Tensor:
        observations, legal = games.observe(rows, games.player[rows])
        if self._agent is None:
            logits = observations.new_zeros(legal.shape)
        elif isinstance(games, HostGames):  # The NumPy form is the faster one on a CPU.
            masks = legal.numpy().view(np.int8)
            logits = torch.from_numpy(self._agent.network(observations.numpy(), masks))
        else:
            network = self._agent.network
            self._torch_form = self._torch_form or _in_torch(network, games.device)
            logits = self._torch_form(observations, legal)
        if self._agent and self._agent.greedy:
            return logits.masked_fill(~legal, -torch.inf).argmax(dim=1)
        return sample(logits, legal, generator)[0]


class ViewOpponent(Opponent):
    """Any other agent. It is shown views in the CPU's memory, wherever the games are."""

    def __init__(self, name: str, agent: Agent, players: int, games: int, seed: int) -> None:
        self.name, self._games, self._agents = name, games, [agent]
        self.sees_forced_moves = agent.sees_forced_moves
        self.needs_history = agent.needs_history
        self.thread_safe = type(agent) is HeuristicAgent
        if self.sees_forced_moves:  # It gets a copy for each seat, or it would know two hands.
            self._agents += [copy.deepcopy(agent) for _ in range(players - 2)]
        for place, each in enumerate(self._agents):
            each.seed(derived_seed(seed, place))

    def begin(self, rows: Tensor) -> None:
        beginning = np.zeros(self._games, np.bool_)
        beginning[rows.cpu().numpy()] = True
        for agent in self._agents:
            agent.reset(beginning)

    def choose(
        self, games: TensorGames, rows: Tensor, sitting: Sitting, generator: torch.Generator
    ) -> Tensor:
        host, asked, setup = games.on_host(), rows.cpu().numpy(), games.setup
        movers, actions = host.player[asked], np.zeros(len(asked), np.int64)
        places = (movers - sitting.seats[rows].cpu().numpy() - 1) % setup.players
        for place, agent in enumerate(self._agents):
            own = np.flatnonzero(places % len(self._agents) == place)
            if not len(own):
                continue
            views = View.of(host, asked[own], movers[own])
            views.rows += sitting.first_row
            masks = views.masks.copy()
            actions[own] = chosen = as_actions(setup, agent.choose(views), len(own))
            for wrong in find_illegal(masks, chosen):
                raise setup.illegal(int(chosen[wrong]), masks[wrong], " by the opponent")
        return torch.from_numpy(actions).to(games.device)


def as_opponent(name: str, agent: Agent, players: int, games: int, seed: int) -> Opponent:
    """`games` counts those of all collectors, and `seed` decides the agent's own luck."""
    # Not `isinstance`, as a subclass may choose in a way of its own.
    if type(agent) is NetworkAgent and not isinstance(agent.network, OwnNetwork):
        return NetworkOpponent(name, agent)
    if type(agent) is RandomAgent:
        return NetworkOpponent(name, None)
    return ViewOpponent(name, agent, players, games, seed)


class Opponents:
    """A league or another mix, as a collector meets it."""

    def __init__(self, mix: Mix, players: int, games: int, seed: int) -> None:
        self.mix, self._players, self._games, self._seed = mix, players, games, seed
        self._met: dict[str, Opponent] = {}
        self._made = 0

    def lineup(self) -> dict[Opponent | None, float]:
        """Whom new games meet, and how often. None is the learner itself."""
        chances = self.mix.lineup_with_mirror()
        self._met = {name: self._opponent(name) for name in chances if name is not None}
        return {self._met.get(name): chance for name, chance in chances.items()}

    def _opponent(self, name: str) -> Opponent:
        if name in self._met:
            return self._met[name]
        self._made += 1
        seed = derived_seed(self._seed, self._made)
        return as_opponent(name, self.mix.agent(name), self._players, self._games, seed)

    def record(self, results: Mapping[str, Tensor]) -> None:
        for name, payoffs in results.items():
            self.mix.record(name, payoffs.cpu().numpy())
