"""What each card causes: the same deals, played with it and with another in its place."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from ...envs.contract import Options, Trial
from ...envs.engine.games import Games, Numbers
from ...envs.engine.seeds import derived_seed
from ...envs.engine.setup import Setup
from ..match import Block, Played, deal_seeds, draft_at_random
from ..stats.intervals import Estimate, Floats, Grouped
from ..stats.stakes import Stakes

#: A card that one player alone holds less often than once in this many deals gets fewer games.
RAREST = 30
DEALS_AT_ONCE = 4096


class Success(NamedTuple):
    """The mean score of some seats, their mean return on a scale from 0 to 1, and its games."""

    score: Estimate
    share: Estimate
    games: int

    @classmethod
    def even(cls, stakes: Stakes) -> "Success":
        share = 1 / (stakes.odds + 1)
        return cls(Estimate.exactly(1 / stakes.players), Estimate.exactly(share), 0)

    def headline(self, stakes: Stakes) -> Estimate:
        """The one that the reports go by."""
        return self.share if stakes.amounts else self.score


#: By kind and name.
Successes = dict[str, dict[str, Success]]


class Arm:
    """One side of a trial: games with one set of options, and what their holders were paid."""

    def __init__(self, block: Block, deals: Numbers, holders: Numbers) -> None:
        self.block = replace(block, deals=range(len(deals)), chosen_deals=deals)
        self._deals, self._holders, self.payoffs = deals, holders, np.zeros(0)

    def add(self, played: Played) -> None:
        """An arm's blocks arrive in order."""
        own = played.payoffs[np.arange(len(played.deals)), 0, self._holders[played.deals]]
        self.payoffs = np.concatenate([self.payoffs, own])

    def mean(self, figure: Callable[[Floats], Floats], games: int) -> Estimate:
        grouped = Grouped()
        grouped.add(self._deals[:games], figure(self.payoffs[:games]))
        return grouped.share()


class Trials:
    """The trials of one setting. Those that need the very same games share them."""

    def __init__(self, self_play: Block, trials: Mapping[str, Sequence[Trial]], games: int) -> None:
        self._self_play, self._games = self_play, games
        self._arms: dict[Any, Arm] = {}
        self._dealt: dict[tuple[int, int], Any] = {}
        self._held: dict[tuple[Any, int], tuple[Numbers, Numbers]] = {}
        self._trials = {
            kind: [
                (each, self._arm(each, each.with_card), self._arm(each, each.without))
                for each in listed
            ]
            for kind, listed in trials.items()
        }
        self._dealt = {}

    @property
    def arms(self) -> list[Arm]:
        return list(self._arms.values())

    def _arm(self, trial: Trial, options: Options) -> Arm:
        block, seed = self._self_play, self._self_play.seed
        if block.fresh_deals:
            seed, self._dealt = derived_seed(seed, len(self._arms)), {}
        if (trial.holders, seed) not in self._held:
            self._held[trial.holders, seed] = self._deals_with_one_holder(trial, seed)
        deals, holders = self._held[trial.holders, seed]
        key = id(options), seed, deals.tobytes(), holders.tobytes()
        if key not in self._arms:
            setup = Setup(block.setup.game, options, block.setup.compiled)
            block = replace(block, setup=setup, seed=seed, random_draft=True, keep_states=False)
            self._arms[key] = Arm(block, deals, holders)
        return self._arms[key]

    def _deals_with_one_holder(self, trial: Trial, seed: int) -> tuple[Numbers, Numbers]:
        """Their numbers, and the holder's seat in each."""
        held = np.zeros((0, self._self_play.setup.players), np.bool_)
        for states in self._drafted(seed):
            held = np.concatenate([held, trial.holders(states)])
            if len(deals := np.flatnonzero(held.sum(axis=1) == 1)[: self._games]) == self._games:
                break
        return deals, held[deals].argmax(axis=1)

    def _drafted(self, seed: int) -> Iterator[Any]:
        count = min(4 * self._games, DEALS_AT_ONCE)
        for first in range(0, RAREST * self._games, count):
            if (seed, first) not in self._dealt:
                games = Games(self._self_play.setup, count)
                games.start(games.rows, deal_seeds(seed, first + games.rows))
                list(draft_at_random(games))
                self._dealt[seed, first] = games.states
            yield self._dealt[seed, first]

    def successes(self, field: "Trials") -> Successes:
        """How a seat fares in an even game with each card in place of the average one of `field`.

        A card that has no games yet is left out.
        """
        even, found = Success.even(Stakes.of(self._self_play.setup)), Successes()
        for kind in self._trials:
            usual = field._effects(kind).values()
            score = even.score - _average([each.score for each in usual])
            share = even.share - _average([each.share for each in usual])
            found[kind] = {
                name: Success((score + own).within(0, 1), (share + paid).within(0, 1), games)
                for name, (own, paid, games) in self._effects(kind).items()
            }
        return found

    def _effects(self, kind: str) -> dict[str, Success]:
        """What one copy of each card adds, over its stand-in."""
        stakes, found = Stakes.of(self._self_play.setup), {}
        for trial, had, other in self._trials[kind]:
            if games := min(len(had.payoffs), len(other.payoffs)):
                score, share = (
                    (had.mean(figure, games) - other.mean(figure, games)) * (1 / trial.copies)
                    for figure in (stakes.scores, stakes.shares)
                )
                found[trial.name] = Success(score, share, games)
        return found


def _average(effects: list[Estimate]) -> Estimate:
    """An unseen deal would move them this way and that, so it hardly moves their average."""
    total = sum(effects, Estimate.exactly(0))
    return replace(total, reach=np.zeros(2)) * (1 / max(len(effects), 1))
