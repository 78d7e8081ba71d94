"""The learner's opponents."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ..agents import Agent
from ..agents.checkpoint import Checkpoint
from ..agents.mlp import MLP
from ..agents.network import NetworkAgent
from ..agents.stochastic import SeededAgent
from ..envs.engine.view import View
from .settings import Settings


class Mixture(SeededAgent):
    """Draws one opponent for each game as it begins, and keeps it until the game ends."""

    def __init__(self, games: int) -> None:
        self._agents: dict[int, Agent] = {}
        self._offered: list[int] = []
        self._chances = np.ones(0)
        self.playing = np.full(games, -1)
        self.last_played = self.playing.copy()
        super().__init__(seed=0)

    def seed(self, seed: int | None) -> None:
        super().seed(seed)
        for agent in self._agents.values():
            agent.seed(int(self.generator.integers(2**63)))

    def offer(self, agents: Sequence[Agent], weights: Sequence[float]) -> list[int]:
        """Set whom new games meet. Returns the number that each goes by in `playing`."""
        known = {id(agent): number for number, agent in self._agents.items()}
        fresh = max(self._agents, default=-1) + 1
        self._offered = [known.get(id(agent), fresh + place) for place, agent in enumerate(agents)]
        self._chances = np.divide(weights, sum(weights))
        busy = {number: self._agents[number] for number in set(self.playing.tolist()) - {-1}}
        self._agents = dict(sorted((busy | dict(zip(self._offered, agents, strict=True))).items()))
        for agent in agents:
            if id(agent) not in known:
                agent.seed(int(self.generator.integers(2**63)))
        return self._offered

    def reset(self, which: NDArray[np.bool_] | None = None) -> None:
        which = np.ones(len(self.playing), np.bool_) if which is None else which
        self.last_played[which] = self.playing[which]
        self.playing[which] = self.generator.choice(self._offered, which.sum(), p=self._chances)
        for number in self._offered:
            if self._agents[number].sees_forced_moves:
                self._agents[number].reset(which & (self.playing == number))

    def choose(self, views: View) -> NDArray[np.int64]:
        playing = self.playing[views.rows]
        order = playing.argsort(kind="stable")
        grouped, actions, start = views.select(order), np.zeros(len(views), np.int64), 0
        stops = playing[order].searchsorted(list(self._agents), "right").tolist()
        for agent, stop in zip(self._agents.values(), stops, strict=True):
            if stop > start:
                actions[order[start:stop]] = agent.choose(grouped.select(slice(start, stop)))
            start = stop
        return actions


class League:
    """Self-play that does not overfit to a mirror: the latest weights, the pool and baselines."""

    def __init__(self, settings: Settings, baselines: list[Agent], fixed: bool) -> None:
        """With `fixed`, the baselines are the only opponents."""
        self.settings, self.baselines, self.fixed = settings, baselines, fixed
        self.mixture = Mixture(settings.num_envs)
        self.mixture.sees_forced_moves = any(agent.sees_forced_moves for agent in baselines)
        self._rivals: dict[str, Agent] = {}
        self._rival_names: dict[int, str] = {}
        #: By pool file: the learner's recent losses against it, and the games they are out of.
        self.records: dict[str, list[float]] = {}
        if fixed:
            self.mixture.offer(baselines, [1] * len(baselines))

    def draw_rivals(self, folder: Path, pool: list[str], generator: np.random.Generator) -> None:
        """Reload a few checkpoints, favouring those that the learner loses to."""
        for name in pool:
            losses, games = self.records.get(name, (0.5, 1))
            self.records[name] = [losses / 2, games / 2] if games > 1 else [losses, games]
        threat = np.array([self.records[name][0] / self.records[name][1] for name in pool]) ** 2
        chances = (threat + 1e-3) / (threat + 1e-3).sum()
        drawn = generator.choice(pool, min(self.settings.rivals, len(pool)), False, chances)
        self._rivals = {
            name: self._rivals.get(name) or NetworkAgent(Checkpoint.read(folder / name).network)
            for name in drawn.tolist()
        }

    def update(self, latest: MLP) -> None:
        if self.fixed:
            return
        settings, rivals, baselines = self.settings, list(self._rivals.values()), self.baselines
        pool_share = max(1 - settings.latest_share - settings.baseline_share, 0)
        weights = [pool_share / len(rivals)] * len(rivals) + [settings.latest_share]
        weights += [settings.baseline_share / len(baselines)] * len(baselines)
        numbers = self.mixture.offer([*rivals, NetworkAgent(latest), *baselines], weights)
        self._rival_names = dict(zip(numbers, self._rivals, strict=False))

    def record(self, ended: NDArray[np.bool_], rewards: NDArray[np.float32]) -> None:
        for number, name in self._rival_names.items():
            results = rewards[ended & (self.mixture.last_played == number)]
            self.records[name][0] += float((results < 0).sum())
            self.records[name][1] += len(results)
