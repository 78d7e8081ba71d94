"""The torch side of `agents/card_network.py`, which describes the layers."""

from itertools import pairwise
from typing import Any

import torch
from sb3_contrib.common.maskable.distributions import MaskableDistribution
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from torch import Tensor, nn

from ..envs.contract.wiring import Wiring

#: Keeps the first policy close to uniform.
LAST_LAYER_GAIN = 0.05


class CardModule(nn.Module):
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

    def forward(self, observations: Tensor, legal: Tensor) -> tuple[Tensor, Tensor]:
        """The logits and the values. Only the legal actions are scored, as most are not."""
        padded = nn.functional.pad(observations, (0, 1))
        summary, (game, action) = self.summarise(padded), legal.nonzero(as_tuple=True)
        places = (self.named % padded.shape[1]).int().index_select(0, action)
        places += (game * padded.shape[1]).int()[:, None]
        named = padded.view(-1).index_select(0, places.view(-1)).view_as(places)
        named = torch.cat([named, self.traits.index_select(0, action)], dim=1)
        first, second, last = self.scorer
        scored = first(named).add_(self.steer(summary).index_select(0, game)).relu_()
        scores = last(second(scored).relu_())[:, 0]
        return scores.new_zeros(legal.shape).index_put((game, action), scores), self.value(summary)


class CardPolicy(MaskableActorCriticPolicy):
    def __init__(self, *arguments: Any, wiring: Wiring, card_width: int, **keywords: Any) -> None:
        self.wiring, self.card_width = wiring, card_width
        super().__init__(*arguments, **keywords)

    def _get_constructor_parameters(self) -> dict[str, Any]:
        own = {"wiring": self.wiring, "card_width": self.card_width}
        return super()._get_constructor_parameters() | own

    def _build(self, lr_schedule: Any) -> None:
        assert isinstance(self.net_arch, list)
        self.cards = CardModule(self.wiring, self.features_dim, self.net_arch, self.card_width)
        settings = {"lr": lr_schedule(1), **self.optimizer_kwargs}
        self.optimizer = self.optimizer_class(self.parameters(), **settings)

    def _assess(self, observations: Any, masks: Any) -> tuple[MaskableDistribution, Tensor]:
        shape = len(observations), len(self.wiring.named)
        legal = torch.ones(shape) if masks is None else torch.as_tensor(masks).reshape(shape)
        legal = legal.to(observations.device, torch.bool)
        logits, values = self.cards(observations.float(), legal)
        distribution = self.action_dist.proba_distribution(action_logits=logits)
        distribution.apply_masking(legal)
        return distribution, values

    def forward(
        self, obs: Tensor, deterministic: bool = False, action_masks: Any = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        distribution, values = self._assess(obs, action_masks)
        actions = distribution.get_actions(deterministic)
        return actions, values, distribution.log_prob(actions)

    def evaluate_actions(
        self, obs: Tensor, actions: Tensor, action_masks: Any = None
    ) -> tuple[Tensor, Tensor, Tensor | None]:
        distribution, values = self._assess(obs, action_masks)
        return values, distribution.log_prob(actions), distribution.entropy()

    def get_distribution(self, obs: Any, action_masks: Any = None) -> MaskableDistribution:
        return self._assess(obs, action_masks)[0]

    def predict_values(self, obs: Any) -> Tensor:
        summary = self.cards.summarise(nn.functional.pad(obs.float(), (0, 1)))
        values: Tensor = self.cards.value(summary)
        return values
