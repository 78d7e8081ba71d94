"""All the games of a run: in groups that threads share out, some with generated cards."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import torch
from torch import Tensor

from ...agents.networks import ValueNetwork
from ...envs.engine.seeds import derived_seed
from ...envs.engine.setup import Setup
from ..cores import pieces, torch_map
from ..settings import Settings
from .advantages import LookaheadAdvantages
from .buffer import COLUMNS, Rollout, columns_of
from .collector import Collector
from .opponents import Opponents

LARGEST_GROUP = 1024
#: The sets that `varied_share` draws from. Later seeds are left for testing.
TRAINING_SEEDS = "0..99999999"
#: From observations and masks to the logits, and to the critic's value for each observation.
Policy = Callable[[Tensor, Tensor], tuple[Tensor, Tensor]]


def _shares(setup: Setup, settings: Settings) -> list[tuple[Setup, int]]:
    """The games that are played as they were asked for, and those with generated cards."""
    varied = round(settings.num_envs * settings.varied_share)
    if not varied or setup.options_json["card_seeds"]:
        return [(setup, settings.num_envs)]
    kept = {name: each for name, each in setup.options_json.items() if name != "cards"}
    generated = Setup.of(setup.game, setup.compiled, **kept | {"card_seeds": TRAINING_SEEDS})
    shares = (setup, settings.num_envs - varied), (generated, varied)
    return [share for share in shares if share[1]]


class ParallelCollector:
    """A `Collector` for each group of games. Which groups there are depends on the settings alone.

    The `opponents` of the start decide how the games are kept, so only networks may join later.
    """

    def __init__(
        self,
        setup: Setup,
        settings: Settings,
        opponents: Opponents,
        seed: int,
        device: str = "cpu",
        shape_rewards: Any = None,
    ) -> None:
        self._steps, self._opponents = settings.rollout, opponents
        self.on_gpu = device != "cpu" and not opponents.needs_history
        is_safe = all(each.thread_safe for each in opponents.distribution if each)
        self._threads = settings.cores if is_safe and not (self.on_gpu or shape_rewards) else 1
        self._rollout: Rollout | None = None
        self.collectors: list[Collector] = []
        shared = {"gamma": settings.gamma, "gae_lambda": settings.gae_lambda, "arrays": "torch"}
        shared |= {"shape_rewards": shape_rewards, "device": device}

        def collector(cards: Setup, first: int, count: int) -> Collector:
            own_seed = derived_seed(seed, first)
            made = Collector(cards, count, opponents, own_seed, **shared)  # type: ignore[arg-type]
            made.group.first_row = first
            made.columns = [name for name in COLUMNS if not name.startswith("next_")]
            if settings.lookahead:
                made.lookahead = LookaheadAdvantages(setup, settings, count, own_seed)
            return made

        first = 0
        for cards, count in _shares(setup, settings):
            # A GPU wants its games in one piece.
            for part in [slice(0, count)] if self.on_gpu else pieces(count, LARGEST_GROUP):
                self.collectors.append(collector(cards, first + part.start, part.stop - part.start))
            first += count
        #: Those of the collectors, if the settings have `lookahead`.
        self.lookaheads = [each.lookahead for each in self.collectors if each.lookahead]

    def collect(
        self, policy: Policy, values: ValueNetwork | None = None, distilling: bool = False
    ) -> Rollout:
        """`rollout` decisions for each game. The next call writes over these tensors."""
        for lookahead in self.lookaheads:
            assert values
            lookahead.use(values, distilling)

        def collect_group(collector: Collector) -> Rollout:
            group = collector.group
            first, count = self._steps * group.first_row, self._steps * len(group.learner_seats)
            collector.reused = self._rollout[first : first + count] if self._rollout else None
            return collector.collect(policy, count)

        with self._opponents.rollout():
            parts = torch_map(collect_group, self.collectors, self._threads)
        if not self._rollout:
            names = columns_of(parts[0])
            joined = {name: torch.cat([getattr(each, name) for each in parts]) for name in names}
            self._rollout = replace(parts[0], **joined)
        return self._rollout
