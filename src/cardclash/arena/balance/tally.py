"""One column of a balance study, added up block by block."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ...envs.engine.setup import Setup
from ..match import Block, Forfeit, Played
from ..stats.intervals import Floats, Grouped, Mean
from ..stats.stakes import Stakes


@dataclass
class Success:
    """The mean score of some seats, and their mean return on a scale from 0 to 1."""

    stakes: Stakes
    score: Mean = field(default_factory=Mean)
    share: Mean = field(default_factory=Mean)
    #: Whichever of the two leads the reports.
    by_deal: Grouped = field(default_factory=Grouped)

    def add(self, deals: Any, scores: Floats, shares: Floats) -> None:
        self.score.add(scores)
        self.share.add(shares)
        self.by_deal.add(deals, shares if self.stakes.amounts else scores)

    def describe(self) -> dict[str, Any]:
        scored = {"score": self.score.value, "ci95": self.score.share_interval()}
        return scored | self.stakes.describe_return(self.share)

    @property
    def leading(self) -> Mean:
        return self.share if self.stakes.amounts else self.score


class BalanceTally:
    def __init__(self, setup: Setup) -> None:
        self.setup, self.stakes = setup, Stakes.of(setup)
        self.seats = [Success(self.stakes) for _ in range(setup.players)]
        self.skill = Success(self.stakes)
        self.draws, self.draws_by_deal, self.lengths_by_deal = Mean(), Grouped(), Grouped()
        self.lengths: Counter[int] = Counter()
        self.truncated = self.forfeits = 0
        self.first_forfeit: Forfeit | None = None
        self.components = defaultdict[str, dict[str, Success]](dict)
        #: By kind and name: in how many of the agent's own drafts somebody picked it.
        self.picks = defaultdict[tuple[str, str], Mean](Mean)

    def add(self, block: Block, played: Played) -> None:
        self.forfeits += sum(played.forfeits)
        self.first_forfeit = next(filter(None, [self.first_forfeit, *played.first_forfeits]), None)
        if block.rotate:
            own = played.payoffs.diagonal(axis1=1, axis2=2)
            scores, shares = self.stakes.scores(own), self.stakes.shares(own)
            self.skill.add(played.deals, scores.mean(axis=1), shares.mean(axis=1))
            return
        components = self.setup.game.components(played.states, self.setup.options)
        if not block.random_draft:
            self._add_self_play(played)
            for kind in self.setup.game.drafted:
                names, held = components[kind]
                for column, name in enumerate(names):
                    self.picks[kind, name].add(held[..., column].any(axis=1))
        if block.random_draft or not self.setup.game.drafting:
            for kind, (names, held) in components.items():
                self._add_holders(played, self.components[kind], names, held)

    def _add_self_play(self, played: Played) -> None:
        payoffs = played.payoffs[:, 0]
        scores, shares = self.stakes.scores(payoffs), self.stakes.shares(payoffs)
        for seat, success in enumerate(self.seats):
            success.add(played.deals, scores[:, seat], shares[:, seat])
        self.draws.add(scores.max(axis=1) < 1)
        self.draws_by_deal.add(played.deals, scores.max(axis=1) < 1)
        self.lengths.update(played.lengths.ravel().tolist())
        self.lengths_by_deal.add(played.deals, played.lengths[:, 0])
        self.truncated += int(played.truncated.sum())

    def _add_holders(
        self, played: Played, found: dict[str, Success], names: Any, held: Any
    ) -> None:
        """A game is one sample, however many of its seats had the component."""
        payoffs, holders = played.payoffs[:, 0], held.sum(axis=1)
        scores = np.einsum("gs,gsn->gn", self.stakes.scores(payoffs), held) / holders.clip(1)
        shares = np.einsum("gs,gsn->gn", self.stakes.shares(payoffs), held) / holders.clip(1)
        for column, name in enumerate(names):
            if (used := holders[:, column] > 0).any():
                success = found.setdefault(name, Success(self.stakes))
                success.add(
                    np.array(played.deals)[used], scores[used, column], shares[used, column]
                )
