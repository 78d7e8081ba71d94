"""The reader in torch."""

from itertools import pairwise

import torch
from torch import Tensor, nn

from ....envs.contract.wiring import Wiring

#: Keeps the first policy close to uniform, and the first values close to each other.
LAST_LAYER_GAIN = 0.05


class ReaderModule(nn.Module):
    """The layers, and the wiring that says where in an observation each card is."""

    context: Tensor

    def __init__(self, wiring: Wiring, inputs: int, hidden: list[int], read: int) -> None:
        """`read` is the width of the layer that reads a card."""
        super().__init__()
        piles = {f"pile_{kind}": pile for kind, pile in enumerate(wiring.piles)}
        for name, found in {"inputs": inputs, "context": wiring.context, **piles}.items():
            self.register_buffer(name, torch.tensor(found, dtype=torch.int64).contiguous())
        self.readers = nn.ModuleList(nn.Linear(pile.shape[2], read) for pile in wiring.piles)
        sizes = [len(wiring.context) + read * sum(map(len, wiring.piles)), *hidden]
        self.trunk = nn.ModuleList(nn.Linear(*pair) for pair in pairwise(sizes))
        self.outputs = sizes[-1]

    def initialise(self) -> None:
        """Draw the first weights, once all the layers are there."""
        for layer in self.modules():
            if isinstance(layer, nn.Linear):
                is_last = layer.out_features == 1
                nn.init.orthogonal_(layer.weight, LAST_LAYER_GAIN if is_last else 1)
                nn.init.zeros_(layer.bias)

    def pool(self, padded: Tensor) -> list[Tensor]:
        """The context, and for each kind of card the sums of its piles, end to end.

        The observations have a 0 added, for blanks to point at.
        """
        games, blank = len(padded), padded.shape[1]
        parts = [padded.index_select(1, self.context % blank)]
        for kind, reader in enumerate(self.readers):
            pile = self.get_buffer(f"pile_{kind}").transpose(0, 1) % blank
            rows = padded.index_select(1, pile.flatten()).view(-1, pile.shape[2])
            parts.append(reader(rows).relu_().view(games, len(pile), -1).sum(dim=1))
        return parts

    def summarise(self, parts: list[Tensor]) -> Tensor:
        """The trunk's output."""
        summary = torch.cat(parts, dim=1)
        for layer in self.trunk:
            summary = layer(summary).relu_()
        return summary
