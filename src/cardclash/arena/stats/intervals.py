"""95% intervals for means of independent samples."""

from dataclasses import dataclass
from statistics import NormalDist
from typing import Any

import numpy as np
from numpy.typing import NDArray

Z95 = NormalDist().inv_cdf(0.975)
#: Deals are pooled into this many groups, so that figures from the same deals can be compared.
GROUPS = 1024
Floats = NDArray[np.float64]
Numbers = NDArray[np.int64]


@dataclass
class Mean:
    """Running sums, so that memory stays the same however many samples are added."""

    count: int = 0
    total: float = 0.0
    squares: float = 0.0

    @classmethod
    def of(cls, samples: Any) -> "Mean":
        mean = cls()
        mean.add(samples)
        return mean

    def add(self, samples: Any) -> None:
        samples = np.asarray(samples, np.float64)
        self.count += samples.size
        self.total += float(samples.sum())
        self.squares += float(np.square(samples).sum())

    @property
    def value(self) -> float:
        return self.total / self.count

    @property
    def variance(self) -> float:
        return max(self.squares / self.count - self.value**2, 0.0)

    def margin(self, z: float = Z95) -> float:
        return float(z * np.sqrt(self.variance / max(self.count - 1, 1)))

    def interval(self) -> list[float]:
        return [self.value - self.margin(), self.value + self.margin()]

    def share_interval(self, z: float = Z95) -> list[float]:
        """For samples from 0 to 1. As in Agresti and Coull's interval, z²/2 imagined samples at
        each end keep it honest when there are few samples or they all agree."""
        imagined = z * z / 2
        count = self.count + 2 * imagined
        centre = (self.total + imagined) / count
        margin = z * np.sqrt(((self.squares + imagined) / count - centre**2) / count)
        low, high = min(centre - margin, self.value), max(centre + margin, self.value)
        return [max(float(low), 0.0), min(float(high), 1.0)]


@dataclass(frozen=True)
class Estimate:
    """A figure, and each group of deals' part in its error. Sums and differences keep both."""

    value: float
    errors: Floats
    #: A variance that stays however well the deals agree, as few may all have missed something.
    doubt: float = 0.0

    def __add__(self, other: "Estimate") -> "Estimate":
        return Estimate(
            self.value + other.value, self.errors + other.errors, self.doubt + other.doubt
        )

    def __sub__(self, other: "Estimate") -> "Estimate":
        return self + other * -1

    def __mul__(self, factor: float) -> "Estimate":
        return Estimate(self.value * factor, self.errors * factor, self.doubt * factor**2)

    def interval(self, z: float = Z95) -> list[float]:
        margin = z * float(np.sqrt(self.errors @ self.errors + self.doubt))
        return [self.value - margin, self.value + margin]


class Grouped:
    """A ratio of two sums, such as losses to decisions, kept by group of deals."""

    def __init__(self) -> None:
        self.totals, self.counts = np.zeros((2, GROUPS))

    def add(self, deals: Any, totals: Any, counts: Any = 1) -> None:
        groups = np.asarray(deals, np.int64) % GROUPS
        np.add.at(self.totals, groups, totals)
        np.add.at(self.counts, groups, counts)

    def __add__(self, other: "Grouped") -> "Grouped":
        both = Grouped()
        both.totals, both.counts = self.totals + other.totals, self.counts + other.counts
        return both

    @property
    def count(self) -> int:
        return int(self.counts.sum())

    @property
    def estimate(self) -> Estimate:
        value, used = float(self.totals.sum() / self.count), int(np.count_nonzero(self.counts))
        errors = (self.totals - value * self.counts) / self.count
        return Estimate(value, errors * np.sqrt(used / max(used - 1, 1)), 0.5 / self.count**2)
