"""95% intervals for means of independent samples."""

from dataclasses import dataclass
from statistics import NormalDist
from typing import Any

import numpy as np

Z95 = NormalDist().inv_cdf(0.975)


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
