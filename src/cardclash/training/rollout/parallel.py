"""All the games of a run: in groups that threads share out, some with other cards or rules."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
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
from .variety import with_generated_cards, with_house_rules

LARGEST_GROUP = 1024
#: The decisions for each game after which a group takes other house rules, and begins again.
RULES_LAST = 256
RULING = 3
#: From observations and masks to the logits, and to the critic's value for each observation.
Policy = Callable[[Tensor, Tensor], tuple[Tensor, Tensor]]


def _shares(setup: Setup, settings: Settings) -> list[tuple[Setup, int, bool]]:
    """Games as they were asked for, with generated cards, and with random house rules besides."""
    varied, ruled = (
        round(settings.num_envs * share)
        for share in (settings.varied_share, settings.house_rules_share)
    )
    cards = with_generated_cards(setup) if varied else setup
    usual = 0 if cards is setup else max(varied - ruled, 0)
    shares = (setup, settings.num_envs - usual - ruled, False), (cards, usual, False)
    return [share for share in (*shares, (cards, ruled, True)) if share[1]]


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

        rng = np.random.default_rng(derived_seed(seed, RULING, 0))

        def collector(cards: Setup, first: int, count: int, is_ruled: bool) -> Collector:
            own_seed = int(rng.integers(2**63)) if is_ruled else derived_seed(seed, first)
            cards = with_house_rules(cards, rng) if is_ruled else cards
            made = Collector(cards, count, opponents, own_seed, **shared)  # type: ignore[arg-type]
            made.group.first_row = first
            made.columns = [name for name in COLUMNS if not name.startswith("next_")]
            if settings.lookahead:
                made.lookahead = LookaheadAdvantages(setup, settings, count, own_seed)
            return made

        #: By place in `collectors`: what makes the next one, for those with random house rules.
        self._successors: dict[int, Callable[[], Collector]] = {}
        self._rounds = first = 0
        for cards, count, is_ruled in _shares(setup, settings):
            # A GPU wants its games in one piece.
            for part in [slice(0, count)] if self.on_gpu else pieces(count, LARGEST_GROUP):
                make = partial(
                    collector, cards, first + part.start, part.stop - part.start, is_ruled
                )
                if is_ruled:
                    self._successors[len(self.collectors)] = make
                self.collectors.append(make())
            first += count

    @property
    def lookaheads(self) -> list[LookaheadAdvantages]:
        """Those of the collectors, if the settings have `lookahead`."""
        return [each.lookahead for each in self.collectors if each.lookahead]

    def collect(
        self, policy: Policy, values: ValueNetwork | None = None, distilling: bool = False
    ) -> Rollout:
        """`rollout` decisions for each game. The next call writes over these tensors."""
        if self._rounds * self._steps >= RULES_LAST:
            self._rounds = 0
            for place, make in self._successors.items():
                label, self.collectors[place] = self.collectors[place].label, make()
                self.collectors[place].label = label
        self._rounds += 1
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
