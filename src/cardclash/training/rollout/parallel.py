"""All the games of a run: in groups that threads share out, some with randomly edited cards."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import numpy as np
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
#: The edited sets in play at a time, and the moves of each seat before a set is replaced.
VARIED_SETS, SET_LIFETIME = 2, 256
#: From observations and masks to the logits, and to the critic's value for each observation.
Policy = Callable[[Tensor, Tensor], tuple[Tensor, Tensor]]


@dataclass
class _VariedSet:
    collectors: list[Collector]
    #: The moves after which it gives way to another.
    lifetime: int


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
        self._setup, self._steps, self._opponents = setup, settings.rollout, opponents
        self._rng, self._lifetime = np.random.default_rng(seed), SET_LIFETIME * setup.players
        self.on_gpu = device != "cpu" and not opponents.needs_history
        is_safe = all(each.thread_safe for each in opponents.distribution if each)
        self._threads = settings.cores if is_safe and not (self.on_gpu or shape_rewards) else 1
        self._rollout: Rollout | None = None
        self.collectors: list[Collector] = []
        self._varied: list[_VariedSet] = []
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

        count = settings.num_envs
        edges = np.linspace(count * (1 - settings.varied_share), count, VARIED_SETS + 1)
        for varied, (first, stop) in enumerate(pairwise([0, *edges.round().astype(int).tolist()])):
            if stop == first:
                continue
            cards = self._edited() if varied else setup
            # Edited sets are halves already, and a GPU wants its games in one piece.
            whole = self.on_gpu or (varied and stop - first <= LARGEST_GROUP)
            parts = [slice(0, stop - first)] if whole else pieces(stop - first, LARGEST_GROUP)
            made = [collector(cards, first + each.start, each.stop - each.start) for each in parts]
            self.collectors += made
            if varied:  # The first sets last for different times, so that they never end together.
                self._varied.append(_VariedSet(made, self._lifetime * varied // VARIED_SETS))
        #: Those of the collectors, if the settings have `lookahead`.
        self.lookaheads = [each.lookahead for each in self.collectors if each.lookahead]

    def _edited(self) -> Setup:
        game = self._setup.game
        assert game.vary
        return Setup(game, game.vary(self._setup.options, self._rng))

    def collect(
        self, policy: Policy, values: ValueNetwork | None = None, distilling: bool = False
    ) -> Rollout:
        """`rollout` decisions for each game. The next call writes over these tensors."""
        for lookahead in self.lookaheads:
            assert values
            lookahead.use(values, distilling)
        for each in self._varied:
            if each.collectors[0].moves >= each.lifetime:
                cards, each.lifetime = self._edited(), self._lifetime
                for collector in each.collectors:
                    collector._switch_to(cards, policy)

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
