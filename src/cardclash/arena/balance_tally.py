"""One column of a balance study, added up block by block."""

from collections import Counter, defaultdict
from dataclasses import asdict, dataclass, field
from statistics import NormalDist
from typing import Any

import numpy as np

from ..envs.contract import seat_name
from ..envs.engine.setup import Setup
from .block import Block, Forfeit, Played
from .intervals import Mean
from .stakes import Stakes
from .tally import Tally, describe_lengths

#: An outlier's score is surely further than this from the mean. With amounts it is a part of the
#: range of payoffs.
OUTLIER_MARGIN = 0.03


@dataclass
class _Success:
    """The mean score of some seats, and their mean return on a scale from 0 to 1."""

    score: Mean = field(default_factory=Mean)
    share: Mean = field(default_factory=Mean)

    def describe(self, stakes: Stakes) -> dict[str, Any]:
        scored = {"score": self.score.value, "ci95": self.score.share_interval()}
        return scored | stakes.describe_return(self.share)

    def leading(self, stakes: Stakes) -> Mean:
        return self.share if stakes.amounts else self.score


class BalanceTally:
    def __init__(self, setup: Setup) -> None:
        self.setup, self.stakes = setup, Stakes.of(setup)
        self.seats, self.draws = [_Success() for _ in range(setup.players)], Mean()
        self.lengths: Counter[int] = Counter()
        self.truncated = self.forfeits = self.games = 0
        self.first_forfeit: Forfeit | None = None
        self.skill = Tally(0, 1, self.stakes)
        self.components: dict[str, dict[str, _Success]] = defaultdict(lambda: defaultdict(_Success))

    def add(self, block: Block, played: Played) -> None:
        self.games += played.lengths.size
        self.forfeits += sum(played.forfeits)
        self.first_forfeit = next(filter(None, [self.first_forfeit, *played.first_forfeits]), None)
        if block.rotate:
            self.skill.add(played)
        elif not block.random_draft:
            self._add_self_play(played)
        if played.states is not None:
            self._add_components(played)

    def _add_self_play(self, played: Played) -> None:
        payoffs = played.payoffs[:, 0]
        scores, shares = self.stakes.scores(payoffs), self.stakes.shares(payoffs)
        for seat, success in enumerate(self.seats):
            success.score.add(scores[:, seat])
            success.share.add(shares[:, seat])
        self.draws.add(scores.max(axis=1) < 1)
        self.lengths.update(played.lengths.ravel().tolist())
        self.truncated += int(played.truncated.sum())

    def _add_components(self, played: Played) -> None:
        """A game is one sample, however many of its seats had the component."""
        payoffs = played.payoffs[:, 0]
        found = self.setup.game.components(played.states, self.setup.options)
        for kind, (names, held) in found.items():
            holders = held.sum(axis=1)
            scores = np.einsum("gs,gsn->gn", self.stakes.scores(payoffs), held)
            shares = np.einsum("gs,gsn->gn", self.stakes.shares(payoffs), held)
            for column, name in enumerate(names):
                if (used := holders[:, column] > 0).any():
                    success = self.components[kind][name]
                    success.score.add(scores[used, column] / holders[used, column])
                    success.share.add(shares[used, column] / holders[used, column])

    def report(self) -> dict[str, Any]:
        """A figure that no game has been played for is empty or None."""
        stakes, games = self.stakes, self.draws.count
        skill = _Success(self.skill.score, self.skill.share)
        draws = {"share": self.draws.value, "ci95": self.draws.share_interval()} if games else None
        return {
            "options": self.setup.options.model_dump(mode="json"),
            "players": self.setup.players,
            "games": games,
            "seats": [
                {"seat": seat_name(seat), **success.describe(stakes)}
                for seat, success in enumerate(self.seats)
                if games
            ],
            "draws": draws,
            "lengths": describe_lengths(self.lengths),
            "truncated": self.truncated,
            "forfeits": self.forfeits,
            "first_forfeit": asdict(self.first_forfeit) if self.first_forfeit else None,
            "skill": skill.describe(stakes) if skill.score.count else None,
            "components": {kind: self._ranked(each) for kind, each in self.components.items()},
        }

    def _ranked(self, components: dict[str, _Success]) -> list[dict[str, Any]]:
        stakes = self.stakes
        even = sum(seat.leading(stakes).value for seat in self.seats) / len(self.seats)
        # Among many cards some look odd by luck, so flags use Bonferroni's wider interval.
        z = NormalDist().inv_cdf(1 - 0.025 / len(components))
        rows = []
        for name in sorted(components, key=lambda name: -components[name].leading(stakes).value):
            success = components[name]
            low, high = success.leading(stakes).share_interval(z)
            strong, weak = low > even + OUTLIER_MARGIN, high < even - OUTLIER_MARGIN
            outlier = "strong" if strong else "weak" if weak else None
            figures = {"games": success.score.count, **success.describe(stakes)}
            rows.append({"name": name, **figures, "outlier": outlier})
        return rows
