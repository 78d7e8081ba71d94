"""What a game's payoffs mean for scores and ratings."""

from dataclasses import dataclass
from typing import Any, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from ...envs.engine.setup import Setup
from .intervals import Z95, AdjustedMean, Estimate, Floats, Mean

#: A mean of samples from 0 to 1.
Measured = Mean | AdjustedMean | Estimate
Share = TypeVar("Share", float, Floats)


@dataclass(frozen=True)
class Stakes:
    """The least and the most that a seat can be paid, and whether the game pays amounts."""

    players: int
    worst: float
    best: float
    amounts: bool = False

    @classmethod
    def of(cls, setup: Setup) -> Self:
        worst, best = setup.payoff_range
        return cls(setup.players, float(worst), float(best), setup.game.payoff is not None)

    def scores(self, payoffs: NDArray[Any]) -> Floats:
        """1 for a win, 0 for a loss, and a half for a draw. With amounts, any gain is a win."""
        wins = payoffs > (0 if self.amounts else 0.999 * self.best)
        return np.where(wins, 1.0, np.where(payoffs < 0, 0.0, 0.5))

    @property
    def odds(self) -> float:
        """The odds against the best payoff that make a gamble on the best and the worst fair."""
        return self.best / -self.worst

    def shares(self, returns: NDArray[Any]) -> Floats:
        """Returns on a scale from 0 for the worst payoff to 1 for the best."""
        losses = np.asarray(returns, np.float64) * (1 / -self.worst)
        shares: Floats = ((losses + 1) / (self.odds + 1)).clip(0, 1)
        return shares

    def as_return(self, share: float) -> float:
        return self.worst + share * (self.best - self.worst)

    @property
    def unit(self) -> float:
        """What a difference of shares is multiplied by, to be one of returns if those lead."""
        return self.best - self.worst if self.amounts else 1.0

    def figure(self, share: Share) -> Share:
        """What reviews and hints show: the expected return if those lead, or else the share."""
        return (self.worst if self.amounts else 0.0) + self.unit * share

    def return_interval(self, shares: Measured, z: float = Z95) -> list[float]:
        """With imagined samples at both extremes, as a few games may all have missed a big pot."""
        return [self.as_return(bound) for bound in shares.interval(z)]

    def describe(self, score: Measured, share: Measured) -> dict[str, Any]:
        """The two measures of success, as the reports give them."""
        return {
            "score": score.value,
            "ci95": score.interval(),
            "mean_return": round(self.as_return(share.value), 12) + 0.0,  # Never -0.0 or 1e-17.
            "return_ci95": [round(bound, 12) for bound in self.return_interval(share)],
        }
