"""The value network in torch."""

import torch
from torch import Tensor, nn

from ....envs.contract.wiring import Wiring
from ..reader.torch_form import ReaderModule
from .inference import ValueNetwork

CARD_WIDTH = 32
#: From the sums of two sides' piles to their difference and a little of their total. The lead is
#: what decides a game, and a network that is handed it learns much sooner.
COMPARISON = torch.tensor([[1.0, -1.0], [0.25, 0.25]])
FIRST_LAYER = "trunk.0.weight"


class ValueModule(ReaderModule):
    """Calling it gives the logit for each observation."""

    def __init__(self, wiring: Wiring, inputs: int, hidden: list[int]) -> None:
        super().__init__(wiring, inputs, hidden, CARD_WIDTH)
        self.value = nn.Linear(self.outputs, 1)
        self.initialise()
        self._compared = [False, *(len(piles) == 2 for piles in wiring.piles)]
        self._widths = [len(wiring.context), *(CARD_WIDTH * len(piles) for piles in wiring.piles)]

    def forward(self, observations: Tensor) -> Tensor:
        parts = self.pool(nn.functional.pad(observations, (0, 1)))
        logits: Tensor = self.value(self.summarise(self._mixed(parts, COMPARISON)))
        return logits[:, 0]

    def _mixed(self, parts: list[Tensor], mixing: Tensor) -> list[Tensor]:
        def mix(part: Tensor) -> Tensor:
            one, other = part.chunk(2, dim=1)
            return torch.cat([a * one + b * other for a, b in mixing.tolist()], dim=1)

        pairs = zip(parts, self._compared, strict=True)
        return [mix(part) if is_compared else part for part, is_compared in pairs]

    def _remixed(self, weights: dict[str, Tensor], mixing: Tensor) -> dict[str, Tensor]:
        parts = list(torch.split(weights[FIRST_LAYER], self._widths, dim=1))
        return weights | {FIRST_LAYER: torch.cat(self._mixed(parts, mixing), dim=1)}

    def to_numpy(self) -> ValueNetwork:
        """The comparison is linear, so it becomes a part of the first layer."""
        weights = self._remixed(self.state_dict(), COMPARISON.T)
        return ValueNetwork({name: each.cpu().numpy().copy() for name, each in weights.items()})

    def adopt(self, network: ValueNetwork) -> None:
        weights = {name: torch.tensor(each) for name, each in network.tensors.items()}
        self.load_state_dict(self._remixed(weights, COMPARISON.T.inverse()))
