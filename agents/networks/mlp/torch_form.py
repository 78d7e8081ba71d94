"""The MLP in torch, which is Stable-Baselines3's own `MlpPolicy`."""

import re
from collections.abc import Callable, Mapping
from typing import Any

import torch

from ..inference import MLP

Layers = Any

ACTIVATIONS = {"relu": torch.nn.ReLU, "tanh": torch.nn.Tanh}
#: What Stable-Baselines3 calls the hidden layers and the last one.
ACTOR, CRITIC = ("policy_net", "action_net"), ("value_net", "value_net")

StateDict = Mapping[str, Any]


def layer_names(weights: StateDict, part: tuple[str, str]) -> list[str]:
    """The names of the `ACTOR`'s or the `CRITIC`'s layers in a policy's state dict."""
    hidden = [key for key in weights if re.fullmatch(rf"mlp_extractor\.{part[0]}\.\d+\.bias", key)]
    return [*(key.removesuffix(".bias") for key in hidden), part[1]]


def layers(weights: StateDict, part: tuple[str, str]) -> Layers:
    """The `ACTOR`'s or the `CRITIC`'s layers in a policy's state dict, copied to NumPy."""
    return [
        (
            weights[f"{name}.weight"].cpu().numpy().copy(),
            weights[f"{name}.bias"].cpu().numpy().copy(),
        )
        for name in layer_names(weights, part)
    ]


def to_numpy(weights: StateDict, activation: str) -> MLP:
    """A copy of the network in a policy's state dict."""
    return MLP(layers(weights, ACTOR), activation, MLP(layers(weights, CRITIC), activation))


def actor(network: MLP, device: torch.device) -> Callable[[Any, Any], torch.Tensor]:
    """A function from observations and masks on this device to the network's logits."""
    held = [[torch.tensor(each, device=device) for each in layer] for layer in network.layers]
    activation = ACTIVATIONS[network.activation]()

    def logits(values: torch.Tensor, legal: torch.Tensor) -> torch.Tensor:
        for index, (weight, bias) in enumerate(held):
            values = torch.addmm(bias, activation(values) if index else values, weight.T)
        return values

    return logits


def from_numpy(network: MLP, weights: StateDict) -> StateDict:
    """A state dict with `network` in it. Its critic stays if the network has none that fits."""
    given = dict(zip(layer_names(weights, ACTOR), network.layers, strict=True))
    if network.critic and network.critic.sizes[:-1] == network.sizes[:-1]:
        given |= zip(layer_names(weights, CRITIC), network.critic.layers, strict=True)
    merged = dict(weights)
    for name, (weight, bias) in given.items():
        merged[f"{name}.weight"], merged[f"{name}.bias"] = torch.tensor(weight), torch.tensor(bias)
    return merged
