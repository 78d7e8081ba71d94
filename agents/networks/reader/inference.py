"""The reader's weights in NumPy, and its part of a forward pass."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import count, takewhile
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from ....envs.contract.wiring import Wiring
from ....envs.errors import CardclashError
from ..compiled import Floats, Forward, Plan, Vector
from ..mlp.inference import all_finite


@dataclass(frozen=True, eq=False)
class CardReader(Forward):
    """A network that begins with the reader."""

    #: The weights and the wiring, under the names that torch gives them.
    tensors: Mapping[str, NDArray[Any]]

    @classmethod
    def checked(cls, tensors: Mapping[str, NDArray[Any]], source: Path) -> Self:
        """A network from tensors that were read from `source`, which may be damaged."""
        network = cls(tensors)
        not_finite = CardclashError(f"{source} is damaged: some weights are not finite")
        if not all(map(all_finite, tensors.values())):
            raise not_finite
        try:
            outputs = network._trial()
        except (KeyError, IndexError, ValueError, TypeError, OverflowError) as error:
            raise CardclashError(f"{source} is damaged: its layers do not fit together") from error
        if not all(map(all_finite, outputs)):
            raise not_finite
        return network

    def _trial(self) -> tuple[Floats, ...]:
        """Every output, for an observation of ones. The plan comes first: it checks the sizes."""
        raise NotImplementedError

    def _numbered(self, pattern: str) -> list[NDArray[Any]]:
        names = takewhile(self.tensors.__contains__, map(pattern.format, count()))
        return [self.tensors[name] for name in names]

    @cached_property
    def piles(self) -> list[NDArray[Any]]:
        return self._numbered("pile_{}")

    @property
    def inputs(self) -> int:
        return int(self.tensors["inputs"])

    @property
    def hidden(self) -> list[int]:
        """The widths of the trunk's layers."""
        return list(map(len, self._numbered("trunk.{}.bias")))

    def rewired(self, wiring: Wiring, inputs: int) -> Self:
        """The same weights for another number of players, or this network if they do not fit."""
        wires = self._wires(wiring)
        for name, wire in wires.items():
            # Only the number of cards in a pile may change.
            shapes = (wire.shape, np.shape(self.tensors.get(name, 0)))
            if len({shape[::2] if wire.ndim == 3 else shape for shape in shapes}) > 1:
                return self
        return type(self)({**self.tensors, **wires, "inputs": np.array(inputs)})

    def _wires(self, wiring: Wiring) -> dict[str, NDArray[Any]]:
        piles = {f"pile_{kind}": pile for kind, pile in enumerate(wiring.piles)}
        return {"context": wiring.context, **piles}

    def _layer(self, name: str) -> tuple[NDArray[Any], NDArray[Any]]:
        return self.tensors[f"{name}.weight"], self.tensors[f"{name}.bias"]

    def _plan_summary(self, plan: Plan) -> Vector:
        """The trunk's output, from the context and from the sum of each pile's cards."""
        parts = plan.observed(self.tensors["context"][None])
        for kind, piles in enumerate(self.piles):
            reader = plan.layer(*self._layer(f"readers.{kind}"))
            parts += [plan.pooled([reader], plan.observed(cards)) for cards in piles]
        summary = plan.joined(parts)
        for index in range(len(self.hidden)):
            summary = plan.relu(plan.apply(plan.layer(*self._layer(f"trunk.{index}")), summary))
        return summary

    def _plan_value(self, plan: Plan, summary: Vector) -> None:
        (last,) = plan.output_layers(*self._layer("value"))
        with plan.head():
            plan.output(last, summary)
