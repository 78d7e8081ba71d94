"""The round robin."""

import copy
import math

from ..agents import Agent
from ..envs.engine.setup import Setup
from ..envs.runtime.clock import Clock
from ..envs.runtime.processes import open_workers
from .entries import Entry
from .exploitability import Exploitability, exploitability_of, is_exact
from .judges import Judges
from .match import Block
from .result import Result, TournamentConfig, summarise
from .schedule import Progress, Scheduler, keeping_partial_result
from .stats.stakes import Stakes
from .tally import Tally, pairs_of

DEFAULT_GAMES, MAX_GAMES = 10_000, 10**9


class Tournament:
    """Every pair of entries plays. With `exact`, each gets its exploitability if it can."""

    def __init__(
        self,
        setup: Setup,
        entries: list[Entry],
        config: TournamentConfig,
        judges: Judges,
        exact: bool,
    ) -> None:
        self.setup, self.entries, self.config = setup, entries, config
        self.judges, self.exact = judges, exact
        self.clocks = [Clock(entry.name, config.move_time) for entry in entries]
        stakes = Stakes.of(setup)
        self.tallies = [Tally(a, b, stakes) for a, b in pairs_of(len(entries), setup.players)]
        self.exploitabilities = [Exploitability()] * len(entries)

    def run(self, workers: int, ray: str | None, progress: Progress | None) -> Result:
        with keeping_partial_result(lambda: self._result(partial=True)):
            with open_workers(workers, ray) as run_all:
                self._play(Scheduler(run_all, ray is not None, progress))
            self._measure_exploitability()
            return self._result(partial=False)

    def _play(self, scheduler: Scheduler) -> None:
        first_deals = range(math.ceil(self.config.games / self.setup.players))
        series = [self._series(pair, first_deals) for pair in range(len(self.tallies))]
        precision = self.config.precision
        while series:
            for block, played in scheduler.play(series):
                tally = copy.deepcopy(self.tallies[block.series])  # So that Ctrl-C cannot tear it.
                tally.add(played)
                self.tallies[block.series] = tally
            series = [
                self._series(pair, _further_deals(tally, precision))
                for pair, tally in enumerate(self.tallies)
                if precision is not None and tally.half_width > precision
            ]

    def _series(self, pair: int, deals: range) -> Block:
        a, b = self.tallies[pair].a, self.tallies[pair].b
        return Block(
            self.setup,
            self.entries[a].agent,
            self.entries[b].agent,
            self.config.seed,
            deals,
            luck_judge=self.judges.luck,
            loss_judge=self.judges.loss,
            clocks=(self.clocks[a], self.clocks[b]),
            fresh_deals=self.config.fresh_deals,
            series=pair,
        )

    def _measure_exploitability(self) -> None:
        if not (self.exact and is_exact(self.setup)):
            return
        for index, clock in enumerate(self.clocks):
            self.exploitabilities[index] = exploitability_of(
                index, self.entries, self.tallies, self.setup, clock
            )

    def _result(self, partial: bool) -> Result:
        played = [tally for tally in self.tallies if tally.score.count]
        figures = (played, self.exploitabilities, self.judges)
        return summarise(self.setup, self.config, self.entries, *figures, partial)


def _further_deals(tally: Tally, precision: float) -> range:
    """The deals grow at most tenfold a round, since the first widths are rough."""
    growth = min(1.02 * (tally.half_width / precision) ** 2, 10)
    return range(tally.score.count, math.ceil(tally.score.count * growth))


def play_pair(setup: Setup, a: Agent, b: Agent, games: int, seed: int) -> Tally:
    """Just `a` against `b`, in this process."""
    tally = Tally(0, 1, Stakes.of(setup))
    for block in Block(setup, a, b, seed, range(math.ceil(games / setup.players))).split():
        tally.add(block.play())
    return tally
