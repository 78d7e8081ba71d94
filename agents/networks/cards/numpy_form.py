"""The card network in NumPy."""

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
from ..mlp.numpy_form import ACTIVATIONS, Floats, all_finite

_relu = ACTIVATIONS["relu"]
#: Far above any game's, so that a damaged size cannot use up the memory.
MAX_INPUTS = 2**24


@dataclass(frozen=True, eq=False)
class CardNetwork:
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
        try:
            for name in tensors:
                layer = name.removesuffix(".bias")
                # NumPy would broadcast a bias of another shape without a word.
                if layer != name and tensors[name].shape != tensors[f"{layer}.weight"].shape[:-1]:
                    raise ValueError(name)
            inputs, *_, actions = network.sizes
            ones = np.ones((1, min(inputs, MAX_INPUTS)), np.float32)
            logits = network(ones, np.ones((1, actions), np.int8)) + network.values(ones)
        except (KeyError, IndexError, ValueError, TypeError, OverflowError) as error:
            raise CardclashError(f"{source} is damaged: its layers do not fit together") from error
        if not all(map(all_finite, (logits, *tensors.values()))):
            raise CardclashError(f"{source} is damaged: some weights are not finite")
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

    def _layer(self, name: str, values: Floats) -> Floats:
        result: Floats = values @ self.tensors[f"{name}.weight"].T
        result += self.tensors[f"{name}.bias"]
        return result

    def _summarise(self, observations: Floats) -> tuple[Floats, Floats]:
        """The padded observations and the trunk's output."""
        tensors, games = self.tensors, len(observations)
        # The position `BLANK` is the last column.
        padded = np.concatenate([observations, np.zeros((games, 1), np.float32)], axis=1)
        parts = [padded.take(tensors["context"], axis=1)]
        for kind, pile in enumerate(self.piles):
            piles, cards, columns = pile.shape
            rows = padded.take(pile.transpose(1, 0, 2), axis=1).reshape(-1, columns)
            read = _relu(self._layer(f"readers.{kind}", rows))
            parts.append(read.reshape(games, cards, piles * read.shape[1]).sum(axis=1))
        summary = np.concatenate(parts, axis=1)
        for layer in range(len(self.sizes) - 2):
            summary = _relu(self._layer(f"trunk.{layer}", summary))
        return padded, summary

    def values(self, observations: Floats) -> Floats:
        """The returns that the critic expects."""
        return self._layer("value", self._summarise(observations)[1])[:, 0]

    def __call__(self, observations: Floats, masks: NDArray[np.int8]) -> Floats:
        """The logits. Those of illegal actions are 0."""
        tensors, (padded, summary) = self.tensors, self._summarise(observations)
        game, action = np.nonzero(masks)
        places = tensors["named"].take(action, axis=0) + padded.shape[1] * game[:, None]
        # `BLANK` lands on the padding of the game before, and the first game's on the last's.
        named = np.concatenate([padded.take(places), tensors["traits"].take(action, 0)], axis=1)
        scored = self._layer("scorer.0", named) + self._layer("steer", summary).take(game, axis=0)
        logits = np.zeros(masks.shape, summary.dtype)
        scored = _relu(self._layer("scorer.1", _relu(scored)))
        logits[game, action] = self._layer("scorer.2", scored)[:, 0]
        return logits
