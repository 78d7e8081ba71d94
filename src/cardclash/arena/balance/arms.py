"""The games behind a trial: one set of options, on the deals in which one seat holds the card."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from ...envs.contract import Options, Trial
from ...envs.engine.games import Games, Numbers
from ...envs.engine.seeds import derived_seed
from ...envs.engine.setup import Setup
from ..match import Block, Played, deal_seeds, draft_at_random
from ..schedule import Scheduler

#: A card that one player alone holds less often than once in this many deals gets fewer games.
RAREST = 30
DEALS_AT_ONCE = 4096

#: Games that are yet to be split into blocks, and what takes each block's results.
Series = tuple[Block, Callable[[Block, Played], None]]
#: The numbers of some deals, and the holder's seat in each.
Held = tuple[Numbers, Numbers]


def play(scheduler: Scheduler, series: Sequence[Series]) -> None:
    numbered = [replace(whole, series=number) for number, (whole, _) in enumerate(series)]
    for block, played in scheduler.play(numbered):
        series[block.series][1](block, played)


class Deals:
    """Finds the deals in which a trial's place has one holder, as far as they are needed."""

    def __init__(self, setup: Setup, card_games: int) -> None:
        self._setup, self._at_once = setup, min(4 * card_games, DEALS_AT_ONCE)
        #: By `holders` and seed: flags by deal and seat.
        self._held: dict[Any, Any] = {}
        self._dealt: dict[tuple[int, int], Any] = {}

    def held(self, holders: Callable[[Any], Any], seed: int, count: int) -> Held:
        flags = self._held.get((holders, seed), np.zeros((0, self._setup.players), np.bool_))
        while (flags.sum(axis=1) == 1).sum() < count and len(flags) < RAREST * count:
            flags = np.concatenate([flags, holders(self._drafted(seed, len(flags)))])
        self._held[holders, seed] = flags
        deals = np.flatnonzero(flags[: RAREST * count].sum(axis=1) == 1)[:count]
        return deals, flags[deals].argmax(axis=1)

    def _drafted(self, seed: int, first: int) -> Any:
        if (seed, first) not in self._dealt:
            if (seed, 0) not in self._dealt and not first:
                self.forget_states()
            games = Games(self._setup, self._at_once)
            games.start(games.rows, deal_seeds(seed, first + games.rows))
            list(draft_at_random(games))
            self._dealt[seed, first] = games.states
        return self._dealt[seed, first]

    def forget_states(self) -> None:
        """They are large, and are kept only while several trials look through them."""
        self._dealt = {}


class Arm:
    """One side of a trial. Its games are numbered by their places among the deals with a holder."""

    def __init__(self, block: Block, held: Callable[[int], Held]) -> None:
        self.block, self._held, self.forfeits, self._sought = block, held, 0, 0
        self.deals = self._seats = np.zeros(0, np.int64)
        #: The holder's, or NaN for a game that has not been played.
        self.payoffs, self._planned = np.zeros(0), np.zeros(0, np.bool_)

    def played_by(self, agent: Any) -> "Arm":
        return Arm(replace(self.block, a=agent, b=agent), self._held)

    def plan(self, span: range) -> list[Series]:
        """Those games of `span` that are not planned yet."""
        if span and span.stop > self._sought:  # A rare card has fewer deals than were sought.
            self._sought = span.stop
            self.deals, self._seats = self._held(span.stop)
            more = 0, len(self.deals) - len(self.payoffs)
            self.payoffs = np.pad(self.payoffs, more, constant_values=np.nan)
            self._planned = np.pad(self._planned, more)
        is_new = ~self._planned[span.start : span.stop]
        self._planned[span.start : span.stop] = True
        edges = span.start + np.flatnonzero(np.diff(is_new, prepend=False, append=False))
        return [
            (replace(self.block, deals=range(*run), chosen_deals=self.deals), self._add)
            for run in edges.reshape(-1, 2).tolist()
        ]

    def _add(self, block: Block, played: Played) -> None:
        seats = self._seats[played.deals]
        self.payoffs[played.deals] = played.payoffs[np.arange(len(seats)), 0, seats]
        self.forfeits += sum(played.forfeits)

    def places(self, spans: Iterable[range]) -> Numbers:
        """Those of these games that have been played."""
        wanted = np.concatenate([np.arange(0), *(np.arange(s.start, s.stop) for s in spans)])
        wanted = wanted[wanted < len(self.payoffs)]
        return wanted.compress(~np.isnan(self.payoffs[wanted]))


class Arms:
    """One player's arms in one setting. Trials that need the very same games share them."""

    def __init__(self, self_play: Block, deals: Deals) -> None:
        self.self_play, self.deals = self_play, deals
        self._arms: dict[Any, Arm] = {}

    def of(self, trial: Trial, options: Options) -> Arm:
        block, seed = self.self_play, self.self_play.seed
        key = id(options), trial.holders
        if key not in self._arms:
            if block.fresh_deals:
                seed = derived_seed(seed, len(self._arms))
            setup = Setup(block.setup.game, options, block.setup.compiled)
            block = replace(block, setup=setup, seed=seed, random_draft=True, keep_states=False)
            self._arms[key] = Arm(block, partial(self.deals.held, trial.holders, seed))
        return self._arms[key]

    @property
    def forfeits(self) -> int:
        return sum(arm.forfeits for arm in self._arms.values())
