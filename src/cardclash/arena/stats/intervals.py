"""95% intervals. `benchmarks/intervals.py` counts how often each kind holds the truth.

A few samples may all have missed something, and then they agree by luck. So every interval here
allows for some imagined samples at the extremes, whose part fades as the real ones grow.
"""

from dataclasses import dataclass, field, replace
from statistics import NormalDist
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Z95 = NormalDist().inv_cdf(0.975)
#: Deals are pooled into this many groups, so that figures from the same deals can be compared.
GROUPS = 1024
#: How many deals are imagined beyond each end of an `Estimate`.
IMAGINED = 4
Floats = NDArray[np.float64]
Numbers = NDArray[np.int64]
SIDES = np.array([-1.0, 1.0])


@dataclass
class Mean:
    """Of samples from 0 to 1, as running sums, so that memory does not grow."""

    count: int = 0
    total: float = 0.0
    squares: float = 0.0

    def add(self, samples: Floats) -> None:
        self.count += samples.size
        self.total += float(samples.sum())
        self.squares += float(np.square(samples).sum())

    @property
    def value(self) -> float:
        return self.total / self.count

    @property
    def variance(self) -> float:
        return max(self.squares / self.count - self.value**2, 0.0)

    def interval(self, z: float = Z95) -> list[float]:
        """Agresti and Coull's, which imagines z²/2 samples at each end.

        Here they do not add to the precision, or 10 wins and losses would be held only 92.5% of
        the time at worst.
        """
        imagined = z * z / 2
        count = self.count + 2 * imagined
        centre = (self.total + imagined) / count
        margin = z * np.sqrt(((self.squares + imagined) / count - centre**2) / (self.count + 1))
        low, high = min(centre - margin, self.value), max(centre + margin, self.value)
        return [max(float(low), 0.0), min(float(high), 1.0)]


class AdjustedMean:
    """Results less their luck, which counts for as much as it has been seen to predict them.

    So a poor judge adds no noise. Each group of deals takes that weight from the other groups,
    which keeps the estimate unbiased.
    """

    #: Until a few deals say otherwise, the judge is believed in full.
    TRUST = 0.05
    #: The doubt that is left however well deals agree: the squared error of one that went wrong.
    DOUBT = 0.25

    def __init__(self) -> None:
        self.raw = Mean()
        #: By group, the sums of all products of two among 1, the result and the luck.
        self._products = np.zeros((GROUPS, 3, 3))

    def add(self, groups: Numbers, results: Floats, luck: Floats) -> None:
        self.raw.add(results)
        samples = np.stack([np.ones_like(luck), results, luck], axis=1)
        np.add.at(self._products, groups, samples[:, :, None] * samples[:, None, :])

    def _weights(self) -> Floats:
        """By group: what 1, the result and the luck are multiplied by."""
        others = self._products.sum(axis=0) - self._products
        count, results, luck = others[:, 0].T
        shared = others[:, 1, 2] - results * luck / count.clip(1)
        spread = others[:, 2, 2] - luck * luck / count.clip(1)
        coefficients = (shared + self.TRUST) / (spread + self.TRUST)
        return np.stack([np.zeros(GROUPS), np.ones(GROUPS), -coefficients], axis=1)

    @property
    def totals(self) -> Floats:
        """By group."""
        totals: Floats = (self._products[:, 0] * self._weights()).sum(axis=1)
        return totals

    @property
    def mean(self) -> Mean:
        weights = self._weights()
        squares = np.einsum("gi,gij,gj->", weights, self._products, weights)
        return Mean(self.raw.count, float(self.totals.sum()), float(squares))

    @property
    def value(self) -> float:
        return min(max(self.mean.value, 0.0), 1.0)

    def interval(self, z: float = Z95) -> list[float]:
        """The raw interval, shrunk as the samples' spread has, but never within their own."""
        raw, mean = self.raw, self.mean
        after, before = (each.variance * each.count + self.DOUBT for each in (mean, raw))
        arms = np.abs(np.subtract(raw.interval(z), raw.value)) * np.sqrt(after / before)
        least = z * np.sqrt(mean.variance / max(mean.count - 1, 1))
        return [float(end) for end in (self.value + SIDES * arms.clip(least)).clip(0, 1)]


@dataclass(frozen=True)
class Estimate:
    """A figure that can be added to others from the same deals, whose errors then cancel."""

    mean: float
    #: Each group of deals' part in its error.
    errors: Floats
    #: How far one unseen deal could move it, down and up.
    reach: Floats
    #: The least and the most that it can be.
    bounds: Floats

    @classmethod
    def exactly(cls, value: float) -> "Estimate":
        return cls(value, np.zeros(GROUPS), np.zeros(2), np.full(2, value))

    def __add__(self, other: "Estimate") -> "Estimate":
        errors, reach = self.errors + other.errors, self.reach + other.reach
        return Estimate(self.mean + other.mean, errors, reach, self.bounds + other.bounds)

    def __sub__(self, other: "Estimate") -> "Estimate":
        return self + other * -1

    def __mul__(self, factor: float) -> "Estimate":
        reach, bounds = np.sort(self.reach * factor), np.sort(self.bounds * factor)
        return Estimate(self.mean * factor, self.errors * factor, reach, bounds)

    def within(self, low: float, high: float) -> "Estimate":
        return replace(self, bounds=np.array([low, high]))

    @property
    def value(self) -> float:
        return float(np.clip(self.mean, *self.bounds))

    def interval(self, z: float = Z95) -> list[float]:
        arms = z * np.sqrt(self.errors @ self.errors + IMAGINED * self.reach**2)
        return [float(end) for end in (self.value + SIDES * arms).clip(*self.bounds)]


@dataclass
class Grouped:
    """A ratio of two sums, such as losses to decisions, kept by group of deals."""

    totals: Floats = field(default_factory=lambda: np.zeros(GROUPS))
    counts: Floats = field(default_factory=lambda: np.zeros(GROUPS))

    def add(self, deals: Any, totals: ArrayLike, counts: ArrayLike = 1) -> None:
        groups = np.asarray(deals, np.int64) % GROUPS
        np.add.at(self.totals, groups, totals)
        np.add.at(self.counts, groups, counts)

    def __add__(self, other: "Grouped") -> "Grouped":
        return Grouped(self.totals + other.totals, self.counts + other.counts)

    @property
    def count(self) -> int:
        return int(self.counts.sum())

    def _mean_and_errors(self) -> tuple[float, Floats]:
        mean, used = float(self.totals.sum() / self.count), int((self.counts > 0).sum())
        errors = (self.totals - mean * self.counts) / self.count
        return mean, errors * np.sqrt(used / max(used - 1, 1))

    def share(self, deals: int | None = None) -> Estimate:
        """Of samples from 0 to 1. `deals` says how many there are, if each gave several samples."""
        (mean, errors), bounds = self._mean_and_errors(), np.array([0.0, 1.0])
        return Estimate(mean, errors, (bounds - mean) / (deals or self.count), bounds)

    def amount(self, scale: float) -> Estimate:
        """Of samples from 0 up, such as lengths and losses, most of which are far from any limit.

        An unseen deal is like the most extreme one that was seen. While samples are few it may be
        further out, by up to `scale`.
        """
        mean, errors = self._mean_and_errors()
        reach = np.abs([errors.min(), errors.max()]).clip(scale / self.count**1.5)
        return Estimate(mean, errors, SIDES * reach, np.array([0.0, np.inf]))


def band_of_seeds(lines: Floats, least_arms: Floats) -> Floats:
    """Student's interval for the mean of each column of `lines`, which has a row for each seed.

    Seeds' results are often skewed, so one more is imagined, as far out as the furthest.
    `least_arms` and the result have a row for each end.
    """
    from scipy.special import stdtrit

    seeds, mean = len(lines), lines.mean(axis=0)
    errors = (lines - mean) / np.sqrt(seeds * (seeds - 1))
    variance = np.square(errors).sum(axis=0)
    furthest = np.array([errors.min(axis=0), errors.max(axis=0)])
    arms = stdtrit(seeds - 1, 0.975) * np.sqrt(variance + furthest**2)
    band: Floats = mean + SIDES[:, None] * np.maximum(arms, least_arms)
    return band


def interval_over_strata(strata: list[Floats]) -> list[float]:
    """Student's interval for the mean of samples from 0 to 1, with a fixed number in each stratum.

    The samples may all have missed a rare failure or triumph, so one more is imagined at each end.
    """
    from scipy.special import stdtrit

    count, mean = sum(map(len, strata)), np.concatenate(strata).mean()
    variance = sum(len(each) * each.var(ddof=1) for each in strata) / count**2
    reach = (np.array([0.0, 1.0]) - mean) / count
    arms = stdtrit(count - len(strata), 0.975) * np.sqrt(variance + reach**2)
    return [float(end) for end in (mean + SIDES * arms).clip(0, 1)]


def interval_of_least(means: list[Mean]) -> list[float]:
    """For the least of their true values.

    The lower end fails only if the truly least one's does. The upper end fails if any one's does,
    so those share the risk.
    """
    strict = NormalDist().inv_cdf(1 - 0.025 / len(means))
    return [
        min(each.interval()[0] for each in means),
        min(each.interval(strict)[1] for each in means),
    ]
