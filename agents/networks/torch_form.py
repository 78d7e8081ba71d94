"""The networks in torch, and their conversion to and from NumPy. It needs the `train` extra.

An MLP is Stable-Baselines3's own `MlpPolicy`. Training wraps a `CardModule` in its `CardPolicy`.
"""

import re
from collections.abc import Callable, Mapping
from itertools import pairwise

import torch
from torch import Tensor, nn

from ...envs.contract.wiring import Wiring
from .compiled.program import Floats
from .inference import MLP, CardNetwork, ValueNetwork

ACTIVATIONS = {"relu": nn.ReLU, "tanh": nn.Tanh}
#: What Stable-Baselines3 calls an MLP's hidden layers and its last one.
ACTOR, CRITIC = ("policy_net", "action_net"), ("value_net", "value_net")
#: Where a `CardModule`'s weights are in a `CardPolicy`'s state dict.
PREFIX = "cards."
#: Keeps the first policy close to uniform, and the first values close to each other.
LAST_LAYER_GAIN = 0.05
#: From the sums of two sides' piles to their difference and a little of their total. The lead is
#: what decides a game, and a network that is handed it learns much sooner.
COMPARISON = torch.tensor([[1.0, -1.0], [0.25, 0.25]])
FIRST_LAYER = "trunk.0.weight"

StateDict = Mapping[str, Tensor]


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

    def as_planned(self) -> dict[str, Tensor]:
        """The tensors of a network that does the same, and whose plan only rearranges its weights.

        Each action has a trait of its own there, whose weights are that action's whole bias.
        """
        tensors: dict[str, Tensor] = self.state_dict(keep_vars=True)
        weight, bias = tensors["scorer.0.weight"], tensors["scorer.0.bias"]
        of_cards, of_traits = torch.tensor_split(weight, [self.named.shape[1]], 1)
        return tensors | {
            "scorer.0.weight": torch.hstack([of_cards, of_traits @ self.traits.T + bias[:, None]]),
            "scorer.0.bias": torch.zeros(len(bias)),
            "traits": torch.eye(len(self.traits)),
        }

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


class ValueModule(ReaderModule):
    """Calling it gives the logit for each observation."""

    def __init__(self, wiring: Wiring, inputs: int, hidden: list[int], width: int) -> None:
        super().__init__(wiring, inputs, hidden, width)
        self.value = nn.Linear(self.outputs, 1)
        self.initialise()
        self._compared = [False, *(len(piles) == 2 for piles in wiring.piles)]
        self._widths = [len(wiring.context), *(width * len(piles) for piles in wiring.piles)]

    def forward(self, observations: Tensor) -> Tensor:
        parts = self.pool(nn.functional.pad(observations, (0, 1)))
        logits: Tensor = self.value(self.summarise(self._mixed(parts, COMPARISON)))
        return logits[:, 0]

    def _mixed(self, parts: list[Tensor], mixing: Tensor) -> list[Tensor]:
        kept, crossed = (
            mixing.to(parts[0]).diag()[:, None],
            mixing.to(parts[0]).fliplr().diag()[:, None],
        )

        def mix(part: Tensor) -> Tensor:
            sides = torch.unflatten(part, 1, (2, -1))
            return torch.addcmul(sides * kept, sides.flip(1), crossed).flatten(1)

        pairs = zip(parts, self._compared, strict=True)
        return [mix(part) if is_compared else part for part, is_compared in pairs]

    def _remixed(self, weights: dict[str, Tensor], mixing: Tensor) -> dict[str, Tensor]:
        parts = list(torch.split(weights[FIRST_LAYER], self._widths, dim=1))
        return weights | {FIRST_LAYER: torch.cat(self._mixed(parts, mixing), dim=1)}

    def as_planned(self) -> dict[str, Tensor]:
        """The comparison is linear, so it becomes a part of the first layer."""
        return self._remixed(self.state_dict(keep_vars=True), COMPARISON.T)

    def to_numpy(self) -> ValueNetwork:
        return ValueNetwork(_arrays(self.as_planned()))

    def adopt(self, network: ValueNetwork) -> None:
        weights = _widened(_tensors(network.tensors), self.state_dict())
        self.load_state_dict(self._remixed(weights, COMPARISON.T.inverse()))


def _widened(given: StateDict, fresh: StateDict, prefix: str = "") -> dict[str, Tensor]:
    """The `given` network in the `fresh` one's shape. Nothing reads the further units yet."""
    widened = dict(given)
    for name, narrow in given.items():
        if narrow.shape == fresh[name].shape:
            continue
        widened[name] = wide = fresh[name].cpu().clone()
        wide[: len(narrow)] = 0
        columns = torch.arange(narrow.shape[-1])
        if name == prefix + FIRST_LAYER and len(columns) < wide.shape[1]:
            context = len(given[f"{prefix}context"])
            read, more = (len(each[f"{prefix}readers.0.bias"]) for each in (given, fresh))
            columns[context:] += (columns[context:] - context) // read * (more - read)
        wide[(slice(len(narrow)), columns) if narrow.ndim == 2 else columns] = narrow
    return widened


def _arrays(weights: StateDict) -> dict[str, Floats]:
    return {
        key.removeprefix(PREFIX): each.numpy(force=True).copy() for key, each in weights.items()
    }


def _tensors(arrays: Mapping[str, Floats], prefix: str = "") -> dict[str, Tensor]:
    return {prefix + name: torch.tensor(each) for name, each in arrays.items()}


def _layer_names(weights: StateDict, part: tuple[str, str]) -> list[str]:
    """The names of the `ACTOR`'s or the `CRITIC`'s layers in a policy's state dict."""
    hidden = [key for key in weights if re.fullmatch(rf"mlp_extractor\.{part[0]}\.\d+\.bias", key)]
    return [*(key.removesuffix(".bias") for key in hidden), part[1]]


def to_numpy(weights: StateDict, activation: str) -> MLP | CardNetwork:
    """A copy of the network in a policy's state dict, which does not tell an MLP's activation."""
    arrays = _arrays(weights)
    if f"{PREFIX}inputs" in weights:
        return CardNetwork(arrays)
    actor, critic = (
        [(arrays[f"{name}.weight"], arrays[f"{name}.bias"]) for name in _layer_names(weights, part)]
        for part in (ACTOR, CRITIC)
    )
    return MLP(actor, activation, MLP(critic, activation))


def from_numpy(network: MLP | CardNetwork, weights: StateDict) -> StateDict:
    """A policy's state dict with `network` in it. Its critic stays if an MLP has none that fits."""
    if isinstance(network, CardNetwork):
        return _widened(_tensors(network.tensors, PREFIX), weights, PREFIX)
    given = dict(zip(_layer_names(weights, ACTOR), network.layers, strict=True))
    if network.critic and network.critic.sizes[:-1] == network.sizes[:-1]:
        given |= zip(_layer_names(weights, CRITIC), network.critic.layers, strict=True)
    merged = dict(weights)
    for name, (weight, bias) in given.items():
        merged |= _tensors({"weight": weight, "bias": bias}, f"{name}.")
    return merged


def actor(network: MLP | CardNetwork, device: torch.device) -> Callable[[Tensor, Tensor], Tensor]:
    """A function from observations and masks on this device to the network's logits."""
    if isinstance(network, CardNetwork):
        tensors, shape = network.tensors, network.settings
        of_actions = tensors["named"], tensors["traits"], tensors.get("pairs")
        wiring = Wiring(tensors["context"], tuple(network.piles), *of_actions)
        widths = shape["card_width"], shape["pair_width"]
        module = CardModule(wiring, network.inputs, network.hidden, *widths)
        module.load_state_dict(_tensors(tensors))
        module.to(device)
        return lambda observations, legal: module.forward(observations, legal)[0]
    held = [[torch.tensor(each, device=device) for each in layer] for layer in network.layers]
    activation = ACTIVATIONS[network.activation]()

    def logits(values: Tensor, legal: Tensor) -> Tensor:
        for index, (weight, bias) in enumerate(held):
            values = torch.addmm(bias, activation(values) if index else values, weight.T)
        return values

    return logits
