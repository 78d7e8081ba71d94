"""The learner's opponents."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ..agents import Agent
from ..agents.checkpoint import Checkpoint, Network
from ..agents.network import NetworkAgent
from ..agents.stochastic import SeededAgent
from ..envs.engine.view import View
from .settings import Settings

#: So that no opponent is forgotten altogether.
LEAST_THREAT = 1e-3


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
    """Self-play that does not overfit to a mirror: the latest weights, the pool and baselines.

    Among checkpoints and among baselines, it favours those that the learner loses to.
    """

    def __init__(self, settings: Settings, baselines: Mapping[str, Agent], fixed: bool) -> None:
        """With `fixed`, the baselines are the only opponents, and are met equally often."""
        self.settings, self.baselines, self.fixed = settings, dict(baselines), fixed
        self.mixture = Mixture(settings.num_envs)
        self.mixture.sees_forced_moves = any(each.sees_forced_moves for each in baselines.values())
        self.rivals: dict[str, Agent] = {}
        self._names: dict[int, str] = {}
        #: By pool file or baseline: the learner's recent losses, and the games they are out of.
        self.records: dict[str, list[float]] = {}
        if fixed:
            self.mixture.offer(list(baselines.values()), [1] * len(baselines))

    def _chances(self, names: Iterable[str]) -> NDArray[np.float64]:
        losses, games = np.array([self.records[name] for name in names]).T
        threat: NDArray[np.float64] = (losses / games) ** 2 + LEAST_THREAT
        return threat / float(threat.sum())

    def draw_rivals(self, folder: Path, pool: list[str], generator: np.random.Generator) -> None:
        """Reload a few checkpoints, and let older results count for less."""
        for name in (*pool, *self.baselines):
            losses, games = self.records.get(name, (0.5, 1))
            self.records[name] = [losses / 2, games / 2] if games > 1 else [losses, games]
        count = min(self.settings.rivals, len(pool))
        self.rivals = {
            name: self.rivals.get(name) or NetworkAgent(Checkpoint.read(folder / name).network)
            for name in generator.choice(pool, count, False, self._chances(pool)).tolist()
        }

    def update(self, latest: Network) -> None:
        if self.fixed:
            return
        settings, known = self.settings, self.rivals | self.baselines
        pool_share = max(1 - settings.latest_share - settings.baseline_share, 0)
        weights = [
            *[pool_share / len(self.rivals)] * len(self.rivals),
            *settings.baseline_share * self._chances(self.baselines),
            settings.latest_share,
        ]
        numbers = self.mixture.offer([*known.values(), NetworkAgent(latest)], weights)
        self._names = dict(zip(numbers, known, strict=False))

    def record(self, ended: NDArray[np.bool_], rewards: NDArray[np.float32]) -> None:
        opponents, lost = self.mixture.last_played[ended], rewards[ended] < 0
        for number, name in self._names.items():
            met = opponents == number
            self.records[name][0] += int(lost[met].sum())
            self.records[name][1] += int(met.sum())
