"""One pair's results, added up block by block."""

from collections import Counter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .block import Forfeit, Played
from .intervals import Mean

#: Deals are pooled into this many groups, which the bootstrap of the ratings resamples.
GROUPS = 1024


def scores_of(payoffs: NDArray[np.float32]) -> NDArray[np.float64]:
    """1 for the sole winner, 0 for a loser, and a half for each who drew."""
    return np.where(payoffs > 0.999, 1.0, np.where(payoffs < 0, 0.0, 0.5))


def describe_lengths(lengths: Counter[int]) -> dict[str, Any]:
    values, counts = np.array(sorted(lengths.items())).T
    low, median, high = values[
        np.searchsorted(counts.cumsum(), counts.sum() * np.r_[0.05, 0.5, 0.95])
    ]
    mean = Mean(int(counts.sum()), float(values @ counts), float(values**2.0 @ counts))
    return {
        "mean": mean.value,
        "ci95": mean.interval(),
        "p05": int(low),
        "median": int(median),
        "p95": int(high),
        "counts": [[int(value), int(count)] for value, count in zip(values, counts, strict=True)],
    }


class Tally:
    """The games of one deal share their luck, so a deal, not a game, is one sample."""

    def __init__(self, a: int, b: int, players: int) -> None:
        self.a, self.b, self.players = a, b, players
        self.score, self.share = Mean(), Mean()
        self.by_seat = [Mean() for _ in range(players)]
        self.outcomes: Counter[float] = Counter()
        self.lengths: Counter[int] = Counter()
        self.truncated = 0
        self.forfeits = [0, 0]
        self.first_forfeits: list[Forfeit | None] = [None, None]
        #: By group: deals; `a`'s share of the wins; each side's regret; each seat's score.
        self.deals, self.shares = np.zeros(GROUPS), np.zeros(GROUPS)
        self.regrets, self.seat_scores = np.zeros((GROUPS, 2)), np.zeros((GROUPS, players))

    def add(self, played: Played) -> None:
        own = played.payoffs.diagonal(axis1=1, axis2=2)
        scores = scores_of(own)
        self.score.add(scores.mean(axis=1))
        for seat, mean in enumerate(self.by_seat):
            mean.add(scores[:, seat])
        self.outcomes.update(scores.ravel().tolist())
        self.lengths.update(played.lengths.ravel().tolist())
        self.truncated += int(played.truncated.sum())
        for side in range(2):
            self.forfeits[side] += played.forfeits[side]
            self.first_forfeits[side] = self.first_forfeits[side] or played.first_forfeits[side]
        groups = np.asarray(played.deals) % GROUPS
        # Unlike the score, a share splits a draw among those who drew.
        returns = own.mean(axis=1, dtype=np.float64)
        shares = ((returns * (self.players - 1) + 1) / self.players).clip(0, 1)
        self.share.add(shares)
        np.add.at(self.deals, groups, 1)
        np.add.at(self.shares, groups, shares)
        np.add.at(self.regrets, groups, played.regrets.mean(axis=1))
        np.add.at(self.seat_scores, groups, scores_of(played.payoffs).mean(axis=1))

    @property
    def half_width(self) -> float:
        low, high = self.score.share_interval()
        return (high - low) / 2

    @property
    def variance_ratio(self) -> float | None:
        """The score's variance, over what it would be with a fresh deal for every game."""
        unpaired = sum(mean.variance for mean in self.by_seat) / self.players**2
        return self.score.variance / unpaired if unpaired > 1e-12 else None
