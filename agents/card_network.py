"""A network that shares its weights across cards, in NumPy. `training/card_policy.py` trains it.

One reader for each kind of card turns every card into a vector, and a pile is the sum of its
cards. A trunk reads the piles and the context. One scorer then rates each legal action from the
cards that it names and the trunk's output.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import count, takewhile
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from ..envs.errors import CardclashError
from .mlp import ACTIVATIONS, Floats

_relu = ACTIVATIONS["relu"]


@dataclass(frozen=True, eq=False)
class CardNetwork:
    #: The weights and the wiring, under the names that torch gives them.
    tensors: Mapping[str, NDArray[Any]]

    kind: ClassVar[str] = "cards"
    activation: ClassVar[str] = "relu"

    @classmethod
    def checked(cls, tensors: Mapping[str, NDArray[Any]], source: Path) -> "CardNetwork":
        network = cls(tensors)
        try:
            inputs, *_, actions = network.sizes
            logits = network(np.ones((1, inputs), np.float32), np.ones((1, actions), np.int8))
        except (KeyError, IndexError, ValueError, TypeError, MemoryError) as error:
            raise CardclashError(f"{source} is damaged: its layers do not fit together") from error
        if not np.isfinite(logits).all():
            raise CardclashError(f"{source} is damaged: some weights are not finite")
        return network

    def _numbered(self, pattern: str) -> list[NDArray[Any]]:
        names = takewhile(self.tensors.__contains__, map(pattern.format, count()))
        return [self.tensors[name] for name in names]

    @property
    def sizes(self) -> list[int]:
        """The observation, the trunk's layers and the actions."""
        hidden = map(len, self._numbered("trunk.{}.bias"))
        return [int(self.tensors["inputs"]), *hidden, len(self.tensors["named"])]

    @property
    def settings(self) -> dict[str, Any]:
        """The training settings that give this shape."""
        width = len(self.tensors["steer.bias"])
        return {"network": self.kind, "hidden": self.sizes[1:-1], "card_width": width}

    def _layer(self, name: str, values: Floats) -> Floats:
        result: Floats = values @ self.tensors[f"{name}.weight"].T
        result += self.tensors[f"{name}.bias"]
        return result

    def __call__(self, observations: Floats, masks: NDArray[np.int8]) -> Floats:
        """The logits. Those of illegal actions are 0."""
        tensors, games = self.tensors, len(observations)
        # The position `BLANK` is the last column.
        padded = np.concatenate([observations, np.zeros((games, 1), np.float32)], axis=1)
        parts = [padded.take(tensors["context"], axis=1)]
        for kind, pile in enumerate(self._numbered("pile_{}")):
            piles, cards, columns = pile.shape
            rows = padded.take(pile.transpose(1, 0, 2), axis=1).reshape(-1, columns)
            read = _relu(self._layer(f"readers.{kind}", rows))
            parts.append(read.reshape(games, cards, piles * read.shape[1]).sum(axis=1))
        summary = np.concatenate(parts, axis=1)
        for layer in range(len(self._numbered("trunk.{}.bias"))):
            summary = _relu(self._layer(f"trunk.{layer}", summary))

        game, action = np.nonzero(masks)
        places = tensors["named"].take(action, axis=0) + padded.shape[1] * game[:, None]
        # `BLANK` lands on the padding of the game before, and the first game's on the last's.
        named = np.concatenate([padded.take(places), tensors["traits"].take(action, 0)], axis=1)
        scored = self._layer("scorer.0", named) + self._layer("steer", summary).take(game, axis=0)
        logits = np.zeros(masks.shape, np.float32)
        scored = _relu(self._layer("scorer.1", _relu(scored)))
        logits[game, action] = self._layer("scorer.2", scored)[:, 0]
        return logits
