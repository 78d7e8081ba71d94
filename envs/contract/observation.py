"""Observation fields, declared once. Spaces, names and the docs' tables all come from here."""

import copy
import math
from collections.abc import Callable
from typing import Any, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .records import Record, Slot


class Feature(Slot[Any]):
    """A block of numbers in the observation. Spaces, names and the docs' tables come from these.

    Rules write natural numbers, such as 70 for 70 HP. `low`, `high` and `unit` are each one number,
    or one for each column of the last axis.

    Args:
        *shape: The length of each axis. Without any it is a single number.
        doc: What it means, for people.
        high: The largest natural number.
        low: The smallest.
        unit: Networks read the numbers divided by this, so that all inputs are of a similar size.
        reaches: Where an option can carry the number past `high`: a function from the options to
            the largest that it can then be. The bound only ever rises, and nothing compiles anew.

    Example:
        >>> from cardclash.envs.contract import Feature, Observation
        >>> class Seen(Observation):
        ...     health = Feature(2, high=100, unit=50, doc="Own and opposing")
        >>> Seen.slots["health"].size
        2
    """

    def __init__(
        self,
        *shape: int,
        doc: str,
        high: ArrayLike = 1,
        low: ArrayLike = 0,
        unit: ArrayLike = 1,
        reaches: Callable[[Any], ArrayLike] | None = None,
    ) -> None:
        super().__init__(np.float32, *shape)
        self.doc, self.low, self.high, self.unit = doc, low, high, unit
        self.size, self.reaches = math.prod(shape), reaches


def _under(options: Any, feature: Feature) -> Feature:
    if options is None or feature.reaches is None:
        return feature
    widened = copy.copy(feature)
    widened.high = np.maximum(feature.high, feature.reaches(options))
    return widened


class Observation(Record):
    """What a seat sees. Subclass this and list `Feature`s. It is all 0 when `observe` gets it.

    Example:
        >>> from cardclash.envs.contract import Feature, Observation
        >>> class Seen(Observation):
        ...     health = Feature(2, high=100, unit=50, doc="Own and opposing")
        >>> Seen.blank().health
        [0.0, 0.0]
    """


class Layout:
    """An `Observation` class seen as one flat vector."""

    def __init__(self, record: type[Observation], options: Any = None) -> None:
        self.record = record
        declared = cast(dict[str, Feature], record.slots)
        self.features = {name: _under(options, each) for name, each in declared.items()}
        self.slices: dict[str, slice] = {}
        self.size = 0
        for name, feature in self.features.items():
            self.slices[name] = slice(self.size, self.size + feature.size)
            self.size += feature.size
        self.units = self._flat("unit")
        self.scale = 1 / self.units
        self.low = self._flat("low") * self.scale
        self.high = self._flat("high") * self.scale

    def _flat(self, attribute: str) -> NDArray[np.float32]:
        blocks = [
            np.broadcast_to(getattr(feature, attribute), feature.shape).ravel()
            for feature in self.features.values()
        ]
        return np.concatenate(blocks).astype(np.float32)

    def positions(self) -> dict[str, NDArray[np.int64]]:
        """Where each field's numbers lie in the vector, in the field's own shape."""
        return {
            name: np.arange(self.size)[self.slices[name]].reshape(feature.shape)
            for name, feature in self.features.items()
        }

    def read(self, observation: NDArray[np.float32], name: str) -> Any:
        """One field in its own shape and natural numbers, keeping any leading axis."""
        where = self.slices[name]
        natural = (observation[..., where] * self.units[where]).round(3)
        return natural.reshape(observation.shape[:-1] + self.features[name].shape)[()]
