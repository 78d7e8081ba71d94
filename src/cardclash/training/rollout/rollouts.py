"""All the games of a run: in groups that threads share out, some with randomly edited cards."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor

from ...agents.networks import ValueNetwork
from ...envs.engine.games import check_memory
from ...envs.engine.seeds import derived_seed
from ...envs.engine.setup import Setup
from ..cores import each_of, pieces
from ..settings import Settings
from .advantages import Foresight, Positions
from .collector import Annotate, Collector, Experience, Lineup, Policy, Shaping
from .opponents import Opponent
from .tensor_games import TensorGames, tensor_games

LARGEST_GROUP = 1024
#: The edited sets in play at a time, and the moves of each seat before a set is replaced.
VARIED_SETS, SET_LIFETIME = 2, 256


@dataclass
class _Group:
    collector: Collector
    #: Its games among all the games, and its decisions in a rollout of all the groups.
    rows: slice
    decisions: slice


@dataclass
class _CardSet:
    groups: list[_Group]
    #: The moves after which it gives way to another; None for the cards that were asked for.
    lifetime: int | None


class Rollouts:
    """One collector for each group of games. Which groups there are depends on the settings alone.

    `opponents` are those known from the start, which decide how the games must be kept; networks
    may join later. With a `gpu` the games are played there, unless an opponent needs its history.
    With `leading` the value network picks the learner's moves.
    """

    def __init__(
        self,
        setup: Setup,
        settings: Settings,
        opponents: Iterable[Opponent],
        seed: int,
        gpu: torch.device | None = None,
        annotate: Annotate | None = None,
        leading: bool = False,
        shaping: Shaping | None = None,
    ) -> None:
        opponents = list(opponents)
        self._setup, self._luck = setup, np.random.default_rng(seed)
        self._tracked = any(each.needs_history for each in opponents)
        self.gpu = None if self._tracked else gpu
        shareable = not (self.gpu or shaping) and all(each.thread_safe for each in opponents)
        self._threads = settings.cores if shareable else 1
        self._rollout: Experience | None = None

        def group(cards: Setup, first: int, stop: int) -> _Group:
            size, games = settings.rollout * (stop - first), self._games(cards, stop - first)
            estimate = settings.gamma, settings.gae_lambda
            own_seed = derived_seed(seed, first)
            foresight = None
            if settings.lookahead:
                foresight = Foresight(setup, settings, stop - first, own_seed, leading)
            collector = Collector(
                games, size, own_seed, *estimate, first, annotate, foresight, shaping
            )
            place = settings.rollout * first
            return _Group(collector, slice(first, stop), slice(place, place + size))

        count = check_memory(setup, settings.num_envs)
        edges = np.linspace(count * (1 - settings.varied_share), count, VARIED_SETS + 1)
        self.sets: list[_CardSet] = []
        for varied, (first, stop) in enumerate(pairwise([0, *edges.round().astype(int).tolist()])):
            if stop == first:
                continue
            cards = self._edited() if varied else setup
            # Edited sets are halves already, and a GPU wants its games in one piece.
            whole = self.gpu or (varied and stop - first <= LARGEST_GROUP)
            parts = [slice(0, stop - first)] if whole else pieces(stop - first, LARGEST_GROUP)
            groups = [group(cards, first + part.start, first + part.stop) for part in parts]
            # The first sets last for different times, so that they are never replaced together.
            self.sets.append(_CardSet(groups, self._lifetime * varied // VARIED_SETS or None))
        self._groups = [group for each in self.sets for group in each.groups]

    @property
    def _lifetime(self) -> int:
        return SET_LIFETIME * self._setup.players

    def _edited(self) -> Setup:
        game = self._setup.game
        assert game.vary
        return Setup(game, game.vary(self._setup.options, self._luck))

    def _games(self, setup: Setup, count: int) -> TensorGames:
        return tensor_games(setup, count, self.gpu, self._tracked)

    def collect(self, policy: Policy, lineup: Lineup) -> Experience:
        """`rollout` decisions for each game. The next call writes over these tensors."""
        self._replace_old_sets(policy)
        whole = self._rollout

        def collect_group(group: _Group) -> Experience:
            out = whole and Experience(*(column[group.decisions] for column in whole))
            return group.collector.collect(policy, lineup, out)

        parts = each_of(collect_group, self._groups, self._threads)
        self._rollout = whole or Experience(*map(torch.cat, zip(*parts, strict=True)))
        return self._rollout

    def judge_by(self, network: ValueNetwork) -> None:
        """With `lookahead`, this must come before each `collect`."""
        for foresight in self._foresights:
            foresight.judge_by(network)

    @property
    def positions(self) -> list[Positions]:
        """With `lookahead`: what the value network can learn from the last rollout, by group."""
        return [foresight.positions for foresight in self._foresights]

    @property
    def _foresights(self) -> list[Foresight]:
        return [each.collector.foresight for each in self._groups if each.collector.foresight]

    def _replace_old_sets(self, policy: Policy) -> None:
        for each in self.sets:
            if each.lifetime and each.groups[0].collector.moves >= each.lifetime:
                cards, each.lifetime = self._edited(), self._lifetime
                for group in each.groups:
                    games = self._games(cards, group.rows.stop - group.rows.start)
                    group.collector.replace_games(games, policy)

    @property
    def results(self) -> dict[str, Tensor]:
        """By opponent's name: the learner's payoffs in the games that ended in the last rollout."""
        parts: dict[str, list[Tensor]] = {}
        for group in self._groups:
            for name, payoffs in group.collector.results.items():
                parts.setdefault(name, []).append(payoffs)
        return {name: torch.cat(payoffs).cpu() for name, payoffs in parts.items()}
