"""The MLP's weights in NumPy, and its forward pass."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from ....envs.errors import CardclashError
from ..compiled import Floats, Forward, Plan, Vector

Layers = Sequence[tuple[Any, Any]]

ACTIVATIONS = {"tanh": Plan.tanh, "relu": Plan.relu}


def all_finite(array: NDArray[Any]) -> bool:
    """Whether it holds only real numbers that a float32 can hold."""
    return array.dtype.kind in "fiu" and bool((abs(array) <= np.finfo(np.float32).max).all())


@dataclass(frozen=True, eq=False)
class MLP(Forward):
    """Calling it gives the logits of a batch of observations."""

    #: Weights are outputs by inputs, as in torch. The last layer has no activation.
    layers: Sequence[tuple[Floats, Floats]]
    activation: str
    #: The value network, which only search needs.
    critic: "MLP | None" = None
    #: Some numbers that it was fed in training, if its file kept them.
    last_inputs: Floats | None = None

    kind: ClassVar[str] = "mlp"

    @classmethod
    def checked(cls, layers: Layers, activation: str, source: Path, critic: Layers = ()) -> "MLP":
        """A network from layers that were read from `source`, which may be damaged."""
        if activation not in ACTIVATIONS:
            raise CardclashError(
                f"{source} uses the activation {activation}; only {' and '.join(ACTIVATIONS)} play"
            )
        width = None
        for weight, bias in layers:
            fits = weight.ndim == 2 and bias.shape == weight.shape[:1]
            if not fits or width not in (None, weight.shape[1]):
                raise CardclashError(f"{source} is damaged: its layers do not fit together")
            if not (all_finite(weight) and all_finite(bias)):
                raise CardclashError(f"{source} is damaged: some weights are not finite")
            width = len(bias)
        if width is None:
            raise CardclashError(f"{source} is damaged: it has no layers")
        judge = cls.checked(critic, activation, source) if critic else None
        if judge and (judge.sizes[0], judge.sizes[-1]) != (layers[0][0].shape[1], 1):
            raise CardclashError(f"{source} is damaged: its layers do not fit together")
        floats = [(weight.astype(np.float32), bias.astype(np.float32)) for weight, bias in layers]
        return cls(floats, activation, judge)

    @property
    def has_value(self) -> bool:
        return self.critic is not None

    @property
    def sizes(self) -> list[int]:
        return [self.layers[0][0].shape[1], *(len(bias) for _, bias in self.layers)]

    @property
    def settings(self) -> dict[str, Any]:
        """The training settings that give this shape."""
        return {"network": self.kind, "hidden": self.sizes[1:-1], "activation": self.activation}

    @property
    def tensors(self) -> dict[str, Floats]:
        parts = {"layers": self.layers, "critic": self.critic.layers if self.critic else ()}
        return {
            f"{part}.{index}.{name}": array
            for part, layers in parts.items()
            for index, layer in enumerate(layers)
            for name, array in zip(("weight", "bias"), layer, strict=True)
        }

    def plan(self, policy: bool, value: bool) -> Plan:
        plan, networks = Plan(self.sizes[0]), [self] if policy else []
        if value:
            assert self.critic
            networks.append(self.critic)
        for network, hidden in [(each, each._plan_hidden(plan)) for each in networks]:
            for output in plan.output_layers(*network.layers[-1]):
                with plan.head():
                    plan.output(output, hidden)
        return plan

    def _plan_hidden(self, plan: Plan) -> Vector:
        vector = plan.observation()
        for weight, bias in self.layers[:-1]:
            vector = plan.apply(plan.layer(weight, bias), vector)
            vector = ACTIVATIONS[self.activation](plan, vector)
        return vector
