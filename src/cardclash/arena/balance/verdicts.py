"""When a card is called strong or weak, and when more games could still change that."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import NormalDist

from ..stats.intervals import Estimate

#: A flagged card's score is surely further than this from an even one. With amounts it is a part
#: of the range of payoffs.
MARGIN = 0.03
FLAGS = {1: "strong", -1: "weak"}
UNSURE = "unsure"


@dataclass(frozen=True)
class Opinion:
    """What one judge makes of one card."""

    #: Its score less an even one.
    edge: Estimate
    #: How many cards were judged with it.
    among: int

    @property
    def side(self) -> int:
        """1 or -1 where the score itself is beyond the margin, and else 0."""
        return (self.edge.value > MARGIN) - (self.edge.value < -MARGIN)

    @property
    def is_sure(self) -> bool:
        """Among many cards some look odd by luck, so this takes a wider interval (Bonferroni's)."""
        low, high = self.edge.interval(NormalDist().inv_cdf(1 - 0.025 / self.among))
        return low > MARGIN or high < -MARGIN


def verdict(opinions: Sequence[Opinion]) -> str | None:
    """One judge must be sure, and any other must have the card on the same side."""
    if not any(each.is_sure for each in opinions):
        return None
    sides = {each.side for each in opinions}
    return FLAGS[sides.pop()] if len(sides) == 1 else UNSURE


def is_open(own: Opinion, others: Sequence[Opinion]) -> bool:
    """Whether more games of this judge could well change the verdict."""
    if own.is_sure:
        return False
    low, high = own.edge.interval()
    if sure := [each for each in others if each.is_sure]:
        return any(low < each.side * MARGIN < high for each in sure)
    # A card that is nearer to the margin than this would take more games than a study has.
    return max(-low, high) > 2 * MARGIN


def is_worthless(gain: Estimate) -> bool:
    """From what a card adds over a blank."""
    low, high = gain.interval()
    return low <= 0 and high < MARGIN


def may_be_worthless(gain: Estimate) -> bool:
    return gain.value < MARGIN / 2 and gain.interval()[1] >= MARGIN
