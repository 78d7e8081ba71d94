"""What each card causes: the same deals, played with it and with another in its place."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ...envs.contract import Options, Trial
from ...envs.engine.games import Games, Numbers
from ...envs.engine.seeds import derived_seed
from ...envs.engine.setup import Setup
from ..drafts import draft_at_random
from ..match import Block, Played, deal_seeds
from ..stats.intervals import Estimate, Floats, Grouped
from ..stats.stakes import Stakes

#: A card that one player alone holds less often than once in this many deals gets fewer games.
RAREST = 30
DEALS_AT_ONCE = 4096


@dataclass
class Arm:
    """One side of a trial: games with one set of options, and what their holders were paid."""

    block: Block
    holders: Numbers
    payoffs: Floats = field(init=False)

    def __post_init__(self) -> None:
        self.payoffs = np.full(len(self.holders), np.nan)

    def add(self, played: Played) -> None:
        deals = np.array(played.deals)
        self.payoffs[deals] = played.payoffs[deals - deals[0], 0, self.holders[deals]]

    def mean(self, figures: Floats, count: int) -> Estimate:
        assert self.block.chosen_deals is not None
        grouped = Grouped()
        grouped.add(self.block.chosen_deals[:count], figures[:count])
        return grouped.estimate

    @property
    def played(self) -> int:
        return int(np.isfinite(self.payoffs).sum())


@dataclass(frozen=True)
class Effect:
    """What one copy of a card adds to its holder's score and share, and the deals that show it."""

    score: Estimate
    share: Estimate
    games: int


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
            self._arms[key] = Arm(
                replace(block, deals=range(len(deals)), chosen_deals=deals), holders
            )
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

    def effects(self) -> dict[str, dict[str, Effect]]:
        """By kind and name, against the stand-in. A card that has no games yet is left out."""
        stakes = Stakes.of(self._self_play.setup)
        found: dict[str, dict[str, Effect]] = {kind: {} for kind in self._trials}
        for kind, trials in self._trials.items():
            for trial, *arms in trials:
                if games := min(arm.played for arm in arms):
                    scores = [arm.mean(stakes.scores(arm.payoffs), games) for arm in arms]
                    shares = [arm.mean(stakes.shares(arm.payoffs), games) for arm in arms]
                    score, share = (
                        (had - other) * (1 / trial.copies) for had, other in (scores, shares)
                    )
                    found[kind][trial.name] = Effect(score, share, games)
        return found


def against_the_mean(
    effects: Mapping[str, Effect], field: Mapping[str, Effect]
) -> dict[str, Effect]:
    """Each of the `effects`, less the mean of those in the `field`."""
    nothing, part = Estimate(0.0, np.zeros(1)), 1 / max(len(field), 1)
    score = sum((each.score * part for each in field.values()), nothing)
    share = sum((each.share * part for each in field.values()), nothing)
    return {
        name: Effect(each.score - score, each.share - share, each.games)
        for name, each in effects.items()
    }
