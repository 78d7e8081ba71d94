"""The card network in torch. Training wraps it in a Stable-Baselines3 policy, `CardPolicy`."""

from collections.abc import Callable, Mapping
from itertools import pairwise
from typing import Any

import torch
from torch import Tensor, nn

from ....envs.contract.wiring import Wiring
from .numpy_form import CardNetwork

#: Where the module's weights are in a `CardPolicy`'s state dict.
PREFIX = "cards."
#: Keeps the first policy close to uniform.
LAST_LAYER_GAIN = 0.05


class CardModule(nn.Module):
    """The layers, and the wiring that says where in an observation each card is."""

    context: Tensor
    named: Tensor
    traits: Tensor

    def __init__(self, wiring: Wiring, inputs: int, hidden: list[int], width: int) -> None:
        super().__init__()
        piles = {f"pile_{kind}": pile for kind, pile in enumerate(wiring.piles)}
        positions = {"inputs": inputs, "context": wiring.context, "named": wiring.named, **piles}
        for name, found in positions.items():
            self.register_buffer(name, torch.tensor(found, dtype=torch.int64).contiguous())
        self.register_buffer("traits", torch.tensor(wiring.traits, dtype=torch.float32))
        read = width // 2 + 1
        self.readers = nn.ModuleList(nn.Linear(pile.shape[2], read) for pile in wiring.piles)
        sizes = [len(wiring.context) + read * sum(map(len, wiring.piles)), *hidden]
        self.trunk = nn.ModuleList(nn.Linear(*pair) for pair in pairwise(sizes))
        self.steer, self.value = nn.Linear(sizes[-1], width), nn.Linear(sizes[-1], 1)
        sizes = [wiring.named.shape[1] + wiring.traits.shape[1], width, width, 1]
        self.scorer = nn.ModuleList(nn.Linear(*pair) for pair in pairwise(sizes))
        for layer in self.modules():
            if isinstance(layer, nn.Linear):
                is_last = layer.out_features == 1
                nn.init.orthogonal_(layer.weight, LAST_LAYER_GAIN if is_last else 1)
                nn.init.zeros_(layer.bias)

    def summarise(self, padded: Tensor) -> Tensor:
        games, blank = len(padded), padded.shape[1]
        parts = [padded.index_select(1, self.context % blank)]
        for kind, reader in enumerate(self.readers):
            pile = self.get_buffer(f"pile_{kind}").transpose(0, 1) % blank
            rows = padded.index_select(1, pile.flatten()).view(-1, pile.shape[2])
            parts.append(reader(rows).relu_().view(games, len(pile), -1).sum(dim=1))
        summary = torch.cat(parts, dim=1)
        for layer in self.trunk:
            summary = layer(summary).relu_()
        return summary

    def values(self, observations: Tensor) -> Tensor:
        """The values alone, in one column."""
        values: Tensor = self.value(self.summarise(nn.functional.pad(observations, (0, 1))))
        return values

    def forward(self, observations: Tensor, legal: Tensor) -> tuple[Tensor, Tensor]:
        """The logits and the values. Only the legal actions are scored, as most are not."""
        padded = nn.functional.pad(observations, (0, 1))
        summary, (game, action) = self.summarise(padded), legal.nonzero(as_tuple=True)
        places = (self.named % padded.shape[1]).index_select(0, action)
        places += (game * padded.shape[1])[:, None]
        named = padded.view(-1).index_select(0, places.view(-1)).view_as(places)
        first, second, last = self.scorer
        of_cards, of_traits = torch.tensor_split(first.get_parameter("weight"), [named.shape[1]], 1)
        scored = (self.steer(summary) + first.bias).index_select(0, game)
        scored.addmm_(named, of_cards.T).addmm_(self.traits.index_select(0, action), of_traits.T)
        scored.relu_()
        scores = last(second(scored).relu_())[:, 0]
        return scores.new_zeros(legal.shape).index_put((game, action), scores), self.value(summary)


def to_numpy(weights: Mapping[str, Any]) -> CardNetwork:
    """A copy of the network in a policy's state dict."""
    return CardNetwork(
        {key.removeprefix(PREFIX): each.cpu().numpy().copy() for key, each in weights.items()}
    )


def actor(network: CardNetwork, device: torch.device) -> Callable[[Tensor, Tensor], Tensor]:
    """A function from observations and masks on this device to the network's logits."""
    tensors, shape = network.tensors, network.settings
    wiring = Wiring(tensors["context"], tuple(network.piles), tensors["named"], tensors["traits"])
    module = CardModule(wiring, network.sizes[0], shape["hidden"], shape["card_width"])
    module.load_state_dict({name: torch.tensor(each) for name, each in tensors.items()})
    module.to(device)
    return lambda observations, legal: module.forward(observations, legal)[0]


def from_numpy(network: CardNetwork) -> Mapping[str, Any]:
    """The state dict of a policy that is this network."""
    return {PREFIX + name: torch.tensor(each) for name, each in network.tensors.items()}
