"""The card network in torch. Training wraps it in a Stable-Baselines3 policy, `CardPolicy`."""

from collections.abc import Callable, Mapping
from itertools import pairwise
from typing import Any

import torch
from torch import Tensor, nn

from ....envs.contract.wiring import Wiring
from ..reader.torch_form import ReaderModule
from .inference import CardNetwork

#: Where the module's weights are in a `CardPolicy`'s state dict.
PREFIX = "cards."


class CardModule(ReaderModule):
    """The trunk, with a scorer for the actions and a critic."""

    named: Tensor
    traits: Tensor
    pairs: Tensor

    def __init__(
        self, wiring: Wiring, inputs: int, hidden: list[int], width: int, pair_width: int = 0
    ) -> None:
        super().__init__(wiring, inputs, hidden, width // 2 + 1)
        self.register_buffer("named", torch.tensor(wiring.named, dtype=torch.int64).contiguous())
        self.register_buffer("traits", torch.tensor(wiring.traits, dtype=torch.float32))
        self.steer, self.value = nn.Linear(self.outputs, width), nn.Linear(self.outputs, 1)
        sizes = [wiring.named.shape[1] + wiring.traits.shape[1], width, width, 1]
        self.scorer = nn.ModuleList(nn.Linear(*pair) for pair in pairwise(sizes))
        self.matcher = nn.ModuleList()
        if pair_width:
            self.register_buffer("pairs", torch.tensor(wiring.pairs).long().contiguous())
            sizes = [self.pairs.shape[2], pair_width, pair_width, width]
            self.matcher.extend(nn.Linear(*pair) for pair in pairwise(sizes))
        self.initialise()

    def values(self, observations: Tensor) -> Tensor:
        """The values alone, in one column."""
        padded = nn.functional.pad(observations, (0, 1))
        values: Tensor = self.value(self.summarise(self.pool(padded)))
        return values

    def forward(self, observations: Tensor, legal: Tensor) -> tuple[Tensor, Tensor]:
        """The logits and the values. Only the legal actions are scored, as most are not."""
        padded = nn.functional.pad(observations, (0, 1))
        summary, (game, action) = self.summarise(self.pool(padded)), legal.nonzero(as_tuple=True)
        named = _look_up(padded, self.named, game, action)
        first, second, last = self.scorer
        of_cards, of_traits = torch.tensor_split(first.get_parameter("weight"), [named.shape[1]], 1)
        scored = (self.steer(summary) + first.bias).index_select(0, game)
        scored.addmm_(named, of_cards.T).addmm_(self.traits.index_select(0, action), of_traits.T)
        if self.matcher:
            read = _look_up(padded, self.pairs, game, action)
            for layer in self.matcher[:-1]:
                read = layer(read).relu()
            scored += self.matcher[-1](read.sum(dim=1))
        scored.relu_()
        scores = last(second(scored).relu_())[:, 0]
        return scores.new_zeros(legal.shape).index_put((game, action), scores), self.value(summary)


def _look_up(padded: Tensor, positions: Tensor, game: Tensor, action: Tensor) -> Tensor:
    """For each game and action, the observed numbers at that action's positions."""
    places = (positions.flatten(1) % padded.shape[1]).index_select(0, action)
    places += (game * padded.shape[1])[:, None]
    return padded.view(-1).index_select(0, places.view(-1)).view(len(game), *positions.shape[1:])


def to_numpy(weights: Mapping[str, Any]) -> CardNetwork:
    """A copy of the network in a policy's state dict."""
    return CardNetwork(
        {key.removeprefix(PREFIX): each.cpu().numpy().copy() for key, each in weights.items()}
    )


def actor(network: CardNetwork, device: torch.device) -> Callable[[Tensor, Tensor], Tensor]:
    """A function from observations and masks on this device to the network's logits."""
    tensors, shape = network.tensors, network.settings
    of_actions = tensors["named"], tensors["traits"], tensors.get("pairs")
    wiring = Wiring(tensors["context"], tuple(network.piles), *of_actions)
    widths = shape["card_width"], shape["pair_width"]
    module = CardModule(wiring, network.sizes[0], shape["hidden"], *widths)
    module.load_state_dict({name: torch.tensor(each) for name, each in tensors.items()})
    module.to(device)
    return lambda observations, legal: module.forward(observations, legal)[0]


def from_numpy(network: CardNetwork) -> Mapping[str, Any]:
    """The state dict of a policy that is this network."""
    return {PREFIX + name: torch.tensor(each) for name, each in network.tensors.items()}
