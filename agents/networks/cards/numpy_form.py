"""The card network's weights in NumPy, and its forward pass."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import count, takewhile
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from ....envs.contract.wiring import Wiring
from ....envs.errors import CardclashError
from ..compiled import Floats, Forward, Plan, Vector
from ..mlp.numpy_form import all_finite


@dataclass(frozen=True, eq=False)
class CardNetwork(Forward):
    """Calling it gives the logits of a batch of observations and their masks."""

    #: The weights and the wiring, under the names that torch gives them.
    tensors: Mapping[str, NDArray[Any]]
    #: Some numbers that it was fed in training, if its file kept them.
    last_inputs: Floats | None = None

    kind: ClassVar[str] = "cards"
    activation: ClassVar[str] = "relu"
    has_value: ClassVar[bool] = True

    @classmethod
    def checked(cls, tensors: Mapping[str, NDArray[Any]], source: Path) -> "CardNetwork":
        """A network from tensors that were read from `source`, which may be damaged."""
        network = cls(tensors)
        not_finite = CardclashError(f"{source} is damaged: some weights are not finite")
        if not all(map(all_finite, tensors.values())):
            raise not_finite
        try:
            plan = network.plan(policy=True, value=True)
            ones = np.ones((1, plan.inputs), np.float32), np.ones((1, network.sizes[-1]), np.int8)
            outputs = network.logits_and_values(*ones)
        except (KeyError, IndexError, ValueError, TypeError, OverflowError) as error:
            raise CardclashError(f"{source} is damaged: its layers do not fit together") from error
        if not all(map(all_finite, outputs)):
            raise not_finite
        return network

    def _numbered(self, pattern: str) -> list[NDArray[Any]]:
        names = takewhile(self.tensors.__contains__, map(pattern.format, count()))
        return [self.tensors[name] for name in names]

    @cached_property
    def piles(self) -> list[NDArray[Any]]:
        return self._numbered("pile_{}")

    @cached_property
    def sizes(self) -> list[int]:
        """The observation, the trunk's layers and the actions."""
        hidden = map(len, self._numbered("trunk.{}.bias"))
        return [int(self.tensors["inputs"]), *hidden, len(self.tensors["named"])]

    @property
    def settings(self) -> dict[str, Any]:
        """The training settings that give this shape."""
        width = len(self.tensors["steer.bias"])
        return {"network": self.kind, "hidden": self.sizes[1:-1], "card_width": width}

    def rewired(self, wiring: Wiring, inputs: int) -> "CardNetwork":
        """The same weights for another number of players, or this network if they do not fit."""
        wires = {"context": wiring.context, "named": wiring.named}
        wires |= {f"pile_{kind}": pile for kind, pile in enumerate(wiring.piles)}
        for name, wire in wires.items():
            # Only the number of cards in a pile may change.
            shapes = (wire.shape, np.shape(self.tensors.get(name, 0)))
            if len({shape[::2] if wire.ndim == 3 else shape for shape in shapes}) > 1:
                return self
        return CardNetwork({**self.tensors, **wires, "inputs": np.array(inputs)})

    def _layer(self, name: str) -> tuple[NDArray[Any], NDArray[Any]]:
        return self.tensors[f"{name}.weight"], self.tensors[f"{name}.bias"]

    def plan(self, policy: bool, value: bool) -> Plan:
        plan = Plan(self.sizes[0])
        summary = self._plan_summary(plan)
        if policy:
            self._plan_scores(plan, summary)
        if value:
            (critic,) = plan.output_layers(*self._layer("value"))
            with plan.head():
                plan.output(critic, summary)
        return plan

    def _plan_summary(self, plan: Plan) -> Vector:
        """The trunk's output, from the context and from the sum of each pile's cards."""
        parts = plan.observed(self.tensors["context"][None])
        for kind, piles in enumerate(self.piles):
            reader = plan.layer(*self._layer(f"readers.{kind}"))
            parts += [plan.pooled(reader, plan.observed(cards)) for cards in piles]
        summary = plan.joined(parts)
        for index in range(len(self.sizes) - 2):
            summary = plan.relu(plan.apply(plan.layer(*self._layer(f"trunk.{index}")), summary))
        return summary

    def _plan_scores(self, plan: Plan, summary: Vector) -> None:
        """A head for each action, which reads the summary and the cards that the action names."""
        named, (weight, bias) = plan.observed(self.tensors["named"]), self._layer("scorer.0")
        of_cards, of_traits = np.hsplit(weight, [self.tensors["named"].shape[1]])
        if bias.shape != weight.shape[:1] or len(self.tensors["traits"]) != len(named):
            raise ValueError("NumPy would broadcast these without a word")
        # An action's traits never change, so they are part of its bias.
        by_action = self.tensors["traits"].astype(np.float64) @ of_traits.T + bias
        second = plan.layer(*self._layer("scorer.1"))
        (last,) = plan.output_layers(*self._layer("scorer.2"))
        steering = plan.apply(plan.layer(*self._layer("steer")), summary)
        for first, cards in zip(plan.layers(of_cards, by_action), named, strict=True):
            with plan.head():
                scored = plan.relu(plan.apply(first, cards, plus=steering))
                plan.output(last, plan.relu(plan.apply(second, scored)))
