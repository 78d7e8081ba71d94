"""The card network's weights in NumPy, and its forward pass."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from ....envs.contract.wiring import Wiring
from ..compiled import Floats, Plan, Vector
from ..reader.inference import CardReader

#: Two layers read each of an action's pairs, and the third hands their sum to the scorer.
MATCHER = ("matcher.0", "matcher.1", "matcher.2")


@dataclass(frozen=True, eq=False)
class CardNetwork(CardReader):
    """Calling it gives the logits of a batch of observations and their masks."""

    #: Some numbers that it was fed in training, if its file kept them.
    last_inputs: Floats | None = None

    kind: ClassVar[str] = "cards"
    activation: ClassVar[str] = "relu"
    has_value: ClassVar[bool] = True

    @cached_property
    def sizes(self) -> list[int]:
        """The observation, the trunk's layers and the actions."""
        return [self.inputs, *self.hidden, len(self.tensors["named"])]

    @property
    def settings(self) -> dict[str, Any]:
        """The training settings that give this shape."""
        return {
            "network": self.kind,
            "hidden": self.hidden,
            "card_width": len(self.tensors["steer.bias"]),
            "pair_width": len(self.tensors.get("matcher.0.bias", ())),
        }

    def _wires(self, wiring: Wiring) -> dict[str, NDArray[Any]]:
        pairs = {"pairs": np.asarray(wiring.pairs)} if "pairs" in self.tensors else {}
        return super()._wires(wiring) | {"named": wiring.named} | pairs

    def _trial(self) -> tuple[Floats, ...]:
        plan = self.plan(policy=True, value=True)
        ones = np.ones((1, plan.inputs), np.float32), np.ones((1, self.sizes[-1]), np.int8)
        return self.logits_and_values(*ones)

    def plan(self, policy: bool, value: bool) -> Plan:
        plan = Plan(self.inputs)
        summary = self._plan_summary(plan)
        if policy:
            self._plan_scores(plan, summary)
        if value:
            self._plan_value(plan, summary)
        return plan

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
        matcher = [plan.layer(*self._layer(name)) for name in MATCHER if "pairs" in self.tensors]
        if matcher and len(self.tensors["pairs"]) != len(named):
            raise ValueError("every action has its pairs")
        for action, first in enumerate(plan.layers(of_cards, by_action)):
            with plan.head():
                steered = steering
                if matcher:
                    met = plan.pooled(matcher[:-1], plan.observed(self.tensors["pairs"][action]))
                    steered = plan.apply(matcher[-1], met, plus=steering)
                scored = plan.relu(plan.apply(first, named[action], plus=steered))
                plan.output(last, plan.relu(plan.apply(second, scored)))
