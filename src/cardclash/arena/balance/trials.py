"""What each card causes: the same deals, played with it and with another in its place.

Games come in stages. The chosen cards play all of a stage's deals, and the others share those
deals out among them, which keeps the average of the kind as well known as the chosen cards are.
"""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

import numpy as np

from ...envs.contract import Trial
from ...envs.protocol import Agent
from ..stats.intervals import Estimate, Grouped
from ..stats.stakes import Stakes
from .advice import AdvisedAgent
from .arms import Arm, Arms, Series


@dataclass(frozen=True)
class Success:
    """The mean score of some seats, their mean return on a scale from 0 to 1, and its games."""

    score: Estimate
    share: Estimate
    games: int = 0

    @classmethod
    def even(cls, stakes: Stakes) -> "Success":
        return cls(Estimate.exactly(1 / stakes.players), Estimate.exactly(1 / (stakes.odds + 1)))

    def headline(self, stakes: Stakes) -> Estimate:
        """The one that the reports go by."""
        return self.share if stakes.amounts else self.score

    def edge(self, stakes: Stakes) -> Estimate:
        """Its headline less an even one."""
        return self.headline(stakes) - Success.even(stakes).headline(stakes)

    def __add__(self, other: "Success") -> "Success":
        return Success(self.score + other.score, self.share + other.share, self.games + other.games)

    def __mul__(self, factor: float) -> "Success":
        return Success(self.score * factor, self.share * factor, self.games)


def _mean(weighted: Sequence[tuple[Success, float]]) -> Success | None:
    total = sum(weight for _, weight in weighted)
    parts = [each * (weight / total) for each, weight in weighted]
    return sum(parts[1:], parts[0]) if parts else None


@dataclass
class TriedCard:
    trial: Trial
    #: The player's own games with the card, and those with its stand-in.
    own: Arm
    without: Arm
    #: The games that count: its own, the advised ones, or the blank's.
    arm: Arm
    advised: Arm | None = None
    #: By stage: all its deals for a card that was chosen, and some of them for one that was not.
    whole: dict[int, range] = field(default_factory=dict)
    sampled: dict[int, range] = field(default_factory=dict)


class Trials:
    """One player's trials of the cards of one kind, in one setting.

    With a `reference`, whose stages must be the same, cards are measured against its average.
    """

    def __init__(
        self, arms: Arms, trials: Sequence[Trial], reference: "Trials | None" = None
    ) -> None:
        self.player, self.stakes = arms.self_play.a, Stakes.of(arms.self_play.setup)
        self.cards: dict[str, TriedCard] = {}
        for each in trials:
            own, without = arms.of(each, each.with_card), arms.of(each, each.without)
            self.cards[each.name] = TriedCard(each, own, without, own)
        self.blank: TriedCard | None = None
        if optional := next((each for each in trials if each.blank), None):
            arm = arms.of(optional, optional.blank or optional.without)
            self.blank = TriedCard(optional, arm, self.cards[optional.name].without, arm)
        self.stages: list[range] = []
        self._reference, self._finished = reference, 0
        #: Where all have one stand-in, its luck cancels only against an average of the same deals.
        self._share_deals = len({id(card.without) for card in self.cards.values()}) == 1
        self._averages: dict[int, Success | None] = {}

    def plan(self, size: int, chosen: Collection[str]) -> list[Series]:
        """The next stage. Call `finish` once it has been played."""
        start, stage = self.stages[-1].stop if self.stages else 0, len(self.stages)
        self.stages.append(span := range(start, start + size))
        whole = [self.cards[name] for name in chosen]
        whole += [self.blank] if self.blank else []
        others = [
            card
            for name, card in self.cards.items()
            if name not in chosen and not self._reference and (self._share_deals or not card.whole)
        ]
        series: list[Series] = []
        for card in whole:
            card.whole[stage] = span
            series += card.without.plan(span) + card.arm.plan(span)
        edges = np.linspace(span.start, span.stop, len(others) + 1).round().astype(int).tolist()
        for card, part in zip(others, pairwise(edges), strict=True):
            card.sampled[stage] = range(*part)
            series += card.without.plan(span if self._share_deals else range(*part))
            series += card.arm.plan(range(*part))
        return series

    def finish(self) -> None:
        self._finished, self._averages = len(self.stages), {}

    def advise(self, card: TriedCard, adviser: Agent) -> list[Series]:
        """The card's games again, in which `adviser` decides about it."""
        if card.advised is None and card.trial.moves:
            card.advised = card.own.played_by(AdvisedAgent(self.player, adviser, card.trial.moves))
        spans = [*card.whole.values(), *card.sampled.values()]
        return [each for span in spans if card.advised for each in card.advised.plan(span)]

    def count(self, card: TriedCard, arm: Arm) -> None:
        """Go by other games for this card."""
        card.arm, self._averages = arm, {}

    def _counted(self, stages: Iterable[int]) -> list[int]:
        """A later stage that was cut short would lack the cards that make its average."""
        return [stage for stage in stages if stage < max(self._finished, 1)]

    def _difference(self, pairs: Iterable[tuple[Arm, Arm, list[range], float]]) -> Success | None:
        """The first arm less the second for one copy, over all these games that both have had."""
        scores, shares = Grouped(), Grouped()
        for had, other, spans, copies in pairs:
            places = np.intersect1d(had.places(spans), other.places(spans), assume_unique=True)
            for grouped, figure in ((scores, self.stakes.scores), (shares, self.stakes.shares)):
                gaps = (figure(had.payoffs[places]) - figure(other.payoffs[places])) / copies
                grouped.add(had.deals[places], (gaps + 1) / 2)
        if not scores.count:
            return None
        score, share = (each.share() * 2 - Estimate.exactly(1) for each in (scores, shares))
        return Success(score, share, scores.count)

    def gain(self, card: TriedCard, arm: Arm, over: Arm) -> Estimate | None:
        """How much better the holder does in one of the card's arms than in another."""
        spans = [card.whole[stage] for stage in self._counted(card.whole)]
        found = self._difference([(arm, over, spans, 1)])
        return found.headline(self.stakes) if found else None

    def _average(self, stage: int) -> Success | None:
        """What a card of the kind adds over its stand-in, on the whole."""
        stages = [stage] if self._share_deals else self._counted(range(len(self.stages)))
        if stages[0] not in self._averages:
            parts, pooled = [], []
            for card in self.cards.values():
                whole = [card.whole[each] for each in stages if each in card.whole]
                spans = whole or [card.sampled[each] for each in stages if each in card.sampled]
                pair = card.arm, card.without, spans, card.trial.copies
                if whole:
                    parts.append((self._difference([pair]), 1))
                else:
                    pooled.append(pair)
            parts.append((self._difference(pooled), len(pooled)))
            self._averages[stages[0]] = _mean([(each, weight) for each, weight in parts if each])
        return self._averages[stages[0]]

    def blanks_success(self) -> Success | None:
        return self.success(self.blank) if self.blank else None

    def success(self, card: TriedCard, arm: Arm | None = None) -> Success | None:
        """How a seat fares in an even game with the card in place of an average one."""
        parts = []
        for stage in self._counted(card.whole):
            pair = arm or card.arm, card.without, [card.whole[stage]], card.trial.copies
            own, usual = self._difference([pair]), (self._reference or self)._average(stage)
            if own and card.trial.stand_in_is_average:
                parts.append((own, own.games))
            elif own and usual:
                # An unseen deal would move the cards this way and that, and hardly their average.
                steady = (replace(each, reach=np.zeros(2)) for each in (usual.score, usual.share))
                parts.append((own + Success(*steady) * -1, own.games))  # type: ignore[arg-type]
        if (edge := _mean(parts)) is None:
            return None
        found = Success.even(self.stakes) + edge
        return Success(found.score.within(0, 1), found.share.within(0, 1), found.games)
