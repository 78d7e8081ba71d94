"""The learner's opponents."""

from collections.abc import Iterable, Mapping
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from torch import Tensor

from ..agents.checkpoint import Checkpoint
from ..agents.network import NetworkAgent
from .collector import Lineup
from .opponents import NetworkOpponent, Opponent
from .settings import Settings

#: So that no opponent is forgotten altogether.
LEAST_THREAT = 1e-3


class League:
    """Self-play that does not overfit to a mirror: the latest weights, the pool and baselines.

    Among checkpoints and among baselines, it favours those that the learner loses to.
    """

    def __init__(self, settings: Settings, baselines: Iterable[Opponent], fixed: bool) -> None:
        """With `fixed`, the baselines are the only opponents, and are met equally often."""
        self.settings, self.fixed = settings, fixed
        self.baselines = {each.name: each for each in baselines}
        self.rivals: dict[str, Opponent] = {}
        #: By pool file or baseline: the learner's recent losses, and the games they are out of.
        self.records: dict[str, list[float]] = {}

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
            name: self.rivals.get(name)
            or NetworkOpponent(name, NetworkAgent(Checkpoint.read(folder / name).network))
            for name in generator.choice(pool, count, False, self._chances(pool)).tolist()
        }

    def lineup(self) -> Lineup:
        """Whom new games meet, and how often."""
        if self.fixed:
            return dict.fromkeys(self.baselines.values(), 1.0)
        settings = self.settings
        pool_share = max(1 - settings.latest_share - settings.baseline_share, 0)
        shares = (settings.baseline_share * self._chances(self.baselines)).tolist()
        return {
            None: settings.latest_share,
            **dict.fromkeys(self.rivals.values(), pool_share / len(self.rivals)),
            **dict(zip(self.baselines.values(), shares, strict=True)),
        }

    def record(self, results: Mapping[str, Tensor]) -> None:
        """Note the learner's payoffs against each opponent."""
        for name, payoffs in results.items():
            self.records[name][0] += int((payoffs < 0).sum())
            self.records[name][1] += len(payoffs)
