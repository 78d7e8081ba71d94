"""A mean with the luck taken out."""

import numpy as np

from .intervals import GROUPS, Z95, Floats, Mean, Numbers

#: Until a few deals say otherwise, the judge is believed in full.
TRUST = 0.05
#: The doubt that is left however well deals agree: the squared error of one that went wrong.
DOUBT = 0.25


class Adjusted:
    """Results less their luck, which counts for as much as it has been seen to predict them.

    So a poor judge adds no noise. Each group of deals takes that weight from the other groups,
    which keeps the estimate unbiased.
    """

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
        return np.stack(
            [np.zeros(GROUPS), np.ones(GROUPS), -(shared + TRUST) / (spread + TRUST)], 1
        )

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

    def share_interval(self, z: float = Z95) -> list[float]:
        """The raw interval, shrunk as the samples' spread has, but never within their own."""
        raw, mean, value = self.raw, self.mean, self.value
        after, before = (each.variance * each.count + DOUBT for each in (mean, raw))
        arms = np.abs(np.subtract(raw.share_interval(z), raw.value)) * np.sqrt(after / before)
        below, above = arms.clip(mean.margin(z)).tolist()
        return [max(value - below, 0.0), min(value + above, 1.0)]
