"""The networks' weights in NumPy, and their forward passes."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count, takewhile
from pathlib import Path
from typing import Any, ClassVar, Self, cast

import numpy as np
from numpy.typing import NDArray

from ...envs.contract.wiring import BLANK, Wiring
from ...envs.engine.setup import Setup
from ...envs.errors import CardclashError
from .compiled.plan import Plan, Vector
from .compiled.program import Floats, Forward

ACTIVATIONS = {"tanh": Plan.tanh, "relu": Plan.relu}
#: Two layers read each of an action's pairs, and the third hands their sum to the scorer.
MATCHER = ("matcher.0", "matcher.1", "matcher.2")


def _require_finite(arrays: Iterable[NDArray[Any]], source: Path) -> None:
    """They must hold only real numbers that a float32 can hold."""
    for array in arrays:
        if array.dtype.kind not in "fiu" or not (abs(array) <= np.finfo(np.float32).max).all():
            raise CardclashError(f"{source} is damaged: some weights are not finite")


def misfit(source: Path) -> CardclashError:
    return CardclashError(f"{source} is damaged: its layers do not fit together")


@dataclass(frozen=True, eq=False)
class MLP(Forward):
    """A fully connected policy network, with a second one beside it for the value."""

    #: Weights are outputs by inputs, as in torch. The last layer has no activation.
    layers: Sequence[tuple[Floats, Floats]]
    activation: str
    #: The value network, which only search needs.
    critic: "MLP | None" = None
    #: Some numbers that it was fed in training, if its file kept them.
    last_inputs: Floats | None = None

    kind: ClassVar[str] = "mlp"

    def validated(self, source: Path) -> "MLP":
        """Itself in float32, unless the file that it was read from is damaged."""
        if self.activation not in ACTIVATIONS:
            raise CardclashError(
                f"{source} uses the activation {self.activation}; "
                f"only {' and '.join(ACTIVATIONS)} play"
            )
        if not self.layers:
            raise CardclashError(f"{source} is damaged: it has no layers")
        _require_finite(self.tensors.values(), source)
        width = None
        for weight, bias in self.layers:
            fits = weight.ndim == 2 and bias.shape == weight.shape[:1]
            if not fits or width not in (None, weight.shape[1]):
                raise misfit(source)
            width = len(bias)
        critic = self.critic.validated(source) if self.critic else None
        if critic and (critic.sizes[0], critic.sizes[-1]) != (self.sizes[0], 1):
            raise misfit(source)
        layers = [(each.astype(np.float32), bias.astype(np.float32)) for each, bias in self.layers]
        return replace(self, layers=layers, critic=critic)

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


def _fit_width(tensors: dict[str, NDArray[Any]], name: str, width: int) -> None:
    """Make a wire and the weights that read it this wide. What either lacks counts as 0."""
    layer = {"context": "trunk.0", "named": "scorer.0"}.get(name, name.replace("pile_", "readers."))
    known, key = tensors[name].shape[-1], f"{layer}.weight"
    for each, filler in ((key, 0), (name, BLANK)):
        padded = np.insert(tensors[each], [known] * (width - known), filler, axis=-1)
        tensors[each] = np.delete(padded, slice(width, known), axis=-1)


@dataclass(frozen=True, eq=False)
class CardReader(Forward):
    """The first layers of the card network and of the value network.

    Every card of a kind is read by the same layer, and each pile is the sum of its cards. A trunk
    then reads the piles and the rest of the observation.
    """

    #: The weights and the wiring, under the names that torch gives them.
    tensors: Mapping[str, NDArray[Any]]

    def validated(self, source: Path) -> Self:
        """Itself, unless the file that it was read from is damaged."""
        _require_finite(self.tensors.values(), source)
        try:
            # The plan checks the sizes, so it comes before any array of a size from the file.
            actions = len(self.plan(policy=True, value=True).heads) - 1
            ones = np.ones((1, self.inputs), np.float32), np.ones((1, actions), np.int8)
            outputs = self.logits_and_values(*ones)
        except (KeyError, IndexError, ValueError, TypeError, OverflowError) as error:
            raise misfit(source) from error
        _require_finite(outputs, source)
        return self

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
        """The same weights for another table or id of the game, or itself if they do not fit."""
        wires, tensors = self._wires(wiring), dict(self.tensors)
        for name, wire in wires.items():
            known = self.tensors.get(name, np.array(0))
            if wiring.extensible and known.ndim == wire.ndim:
                _fit_width(tensors, name, wire.shape[-1])
                known = tensors[name]
            # Only the number of cards in a pile may change.
            if len({each.shape[:: 2 if wire.ndim == 3 else 1] for each in (wire, known)}) > 1:
                return self
        return type(self)({**tensors, **wires, "inputs": np.array(inputs)})

    def _wires(self, wiring: Wiring) -> dict[str, NDArray[Any]]:
        piles = {f"pile_{kind}": pile for kind, pile in enumerate(wiring.piles)}
        return {"context": wiring.context, **piles}

    def _layer(self, name: str) -> tuple[NDArray[Any], NDArray[Any]]:
        return self.tensors[f"{name}.weight"], self.tensors[f"{name}.bias"]

    def plan(self, policy: bool, value: bool, reversible: bool = False) -> Plan:
        plan = Plan(self.inputs, reversible)
        parts = plan.observed(self.tensors["context"][None])
        for kind, piles in enumerate(self.piles):
            reader = plan.layer(*self._layer(f"readers.{kind}"))
            parts += [plan.pooled([reader], plan.observed(cards)) for cards in piles]
        summary = plan.joined(parts)
        for index in range(len(self.hidden)):
            summary = plan.relu(plan.apply(plan.layer(*self._layer(f"trunk.{index}")), summary))
        if policy:
            self._plan_scores(plan, summary)
        if value:
            (last,) = plan.output_layers(*self._layer("value"))
            with plan.head():
                plan.output(last, summary)
        return plan

    def _plan_scores(self, plan: Plan, summary: Vector) -> None:
        """The actions' heads, which a value network lacks."""


@dataclass(frozen=True, eq=False)
class CardNetwork(CardReader):
    """A policy that shares its weights across cards.

    One scorer rates each legal action from the cards that it names and the trunk's output. The
    value head reads the trunk's output alone.
    """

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


def value_wiring(setup: Setup) -> Wiring:
    """What a value network reads. In a game that does not say, it is the whole observation."""
    wiring = setup.game.value_wiring or setup.game.wiring
    return wiring(setup.layout.positions()) if wiring else Wiring(np.arange(setup.layout.size))


@dataclass(frozen=True, eq=False)
class ValueNetwork(CardReader):
    """What a position is worth to a seat, whoever is to move.

    Its one output is a logit, since advantages add up in the odds more than in the chance.
    """

    @property
    def settings(self) -> dict[str, Any]:
        """The training settings that give this shape."""
        width = {"value_width": len(self.tensors["readers.0.bias"])} if self.piles else {}
        return {"value_hidden": self.hidden} | width

    def payoffs(self, observations: Floats, worst: float, best: float) -> Floats:
        """What the seats that see these observations can expect, in a game with that range."""
        leads = np.tanh(self.values(observations) / 2)
        return cast(Floats, (best + worst + (best - worst) * leads) / 2)
