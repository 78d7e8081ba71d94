"""One pair's results, added up block by block."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from itertools import combinations, permutations
from typing import Any

import numpy as np

from .match import Forfeit, Played
from .stats.intervals import GROUPS, AdjustedMean, Estimate, Grouped, Mean
from .stats.stakes import Measured, Stakes


def pairs_of(agents: int, players: int) -> list[tuple[int, int]]:
    """With more than two seats the first agent meets copies of the second, so order matters."""
    return list((combinations if players == 2 else permutations)(range(agents), 2))


@dataclass
class Lengths:
    """The decisions in each game."""

    counts: Counter[int] = field(default_factory=Counter)
    by_deal: Grouped = field(default_factory=Grouped)

    def add(self, played: Played) -> None:
        self.counts.update(played.lengths.ravel().tolist())
        self.by_deal.add(played.deals, played.lengths.sum(axis=1), played.lengths.shape[1])

    def __add__(self, other: "Lengths") -> "Lengths":
        return Lengths(self.counts + other.counts, self.by_deal + other.by_deal)

    def mean(self, max_steps: int) -> Estimate:
        return self.by_deal.amount(scale=max(self.counts)).within(0, max_steps)

    def describe(self, max_steps: int) -> dict[str, Any]:
        """Empty if no game was played."""
        if not self.counts:
            return {}
        mean, counts = self.mean(max_steps), sorted(map(list, self.counts.items()))
        values, games = np.transpose(counts)
        places = np.searchsorted(games.cumsum(), games.sum() * np.r_[0.05, 0.5, 0.95])
        quantiles = dict(zip(("p05", "median", "p95"), values[places].tolist(), strict=True))
        return {"mean": mean.value, "ci95": mean.interval(), **quantiles, "counts": counts}


class Tally:
    """The games of one deal share their luck, so a deal, not a game, is one sample."""

    def __init__(self, a: int, b: int, stakes: Stakes) -> None:
        players = stakes.players
        self.a, self.b, self.stakes, self.players = a, b, stakes, players
        #: `a`'s score, and its return on a scale from 0 to 1; then the same for each of its seats.
        self.score, self.share = Mean(), Mean()
        self.by_seat = [Mean() for _ in range(players)]
        self.share_by_seat = [Mean() for _ in range(players)]
        self.outcomes: Counter[float] = Counter()
        self.lengths = Lengths()
        self.truncated = 0
        self.forfeits = [0, 0]
        self.first_forfeits: list[Forfeit | None] = [None, None]
        #: By group: deals; `a`'s share; each seat's score and share.
        self.deals, self.shares = np.zeros((2, GROUPS))
        self.seat_scores, self.seat_shares = np.zeros((2, GROUPS, players))
        #: `score` and `share` with the luck taken out, if it was judged.
        self.adjusted_score: AdjustedMean | None = None
        self.adjusted_share: AdjustedMean | None = None
        #: By side and phase: the losses of the decisions that were judged.
        self.losses = [defaultdict[str, Grouped](Grouped) for _ in range(2)]

    def sides_of(self, agent: int) -> list[int]:
        """0 if the agent is `a` and 1 if it is `b`; empty if it is neither."""
        return [side for side, each in enumerate((self.a, self.b)) if each == agent]

    def add(self, played: Played) -> None:
        own = played.payoffs.diagonal(axis1=1, axis2=2)
        scores = self.stakes.scores(own)
        self.score.add(scores.mean(axis=1))
        for seat in range(self.players):
            self.by_seat[seat].add(scores[:, seat])
            self.share_by_seat[seat].add(self.stakes.shares(own[:, seat]))
        self.outcomes.update(scores.ravel().tolist())
        self.lengths.add(played)
        self.truncated += int(played.truncated.sum())
        for side in range(2):
            self.forfeits[side] += played.forfeits[side]
            self.first_forfeits[side] = self.first_forfeits[side] or played.first_forfeits[side]
        groups = np.asarray(played.deals) % GROUPS
        # Unlike the score, a share splits a draw among those who drew.
        shares = self.stakes.shares(own.mean(axis=1, dtype=np.float64))
        self.share.add(shares)
        np.add.at(self.deals, groups, 1)
        np.add.at(self.shares, groups, shares)
        np.add.at(self.seat_scores, groups, self.stakes.scores(played.payoffs).mean(axis=1))
        np.add.at(self.seat_shares, groups, self.stakes.shares(played.payoffs).mean(axis=1))
        for (side, phase), (losses, decisions) in played.losses.items():
            self.losses[side][phase].add(played.deals, losses, decisions)
        if played.luck is not None:
            self.adjusted_score = self.adjusted_score or AdjustedMean()
            self.adjusted_share = self.adjusted_share or AdjustedMean()
            self.adjusted_score.add(groups, scores.mean(axis=1), played.luck.mean(axis=1))
            self.adjusted_share.add(groups, shares, played.luck.mean(axis=1))

    @property
    def rated_shares(self) -> Grouped:
        """What the ratings go by."""
        totals = self.adjusted_share.totals if self.adjusted_share else self.shares
        return Grouped(totals, self.deals)

    @property
    def best_share(self) -> Measured:
        """`a`'s share, with the luck taken out if it was judged."""
        return self.adjusted_share or self.share

    @property
    def half_width(self) -> float:
        """Of the interval that matters: the return's if the game pays amounts, else the score's."""
        if self.stakes.amounts:
            low, high = self.stakes.return_interval(self.best_share)
        else:
            low, high = (self.adjusted_score or self.score).interval()
        return (high - low) / 2

    def variance_ratio(self, score: Mean, share: Mean) -> float | None:
        """That figure's variance, over the raw one's with a fresh deal for every game."""
        paired, by_seat = (
            (share, self.share_by_seat) if self.stakes.amounts else (score, self.by_seat)
        )
        unpaired = sum(mean.variance for mean in by_seat) / self.players**2
        return paired.variance / unpaired if unpaired > 1e-12 else None
