"""The round robin."""

import copy
import math
from collections.abc import Iterator

from ..agents import Agent
from ..agents.solvers import Solver
from ..envs.engine.setup import Setup
from ..envs.runtime.clock import Clock
from ..envs.runtime.processes import RunAll, open_workers
from .entries import Entry
from .exploitability import Exploitability, exploitability_of
from .judges import Judges
from .match import Block, split_deals
from .result import Asked, Result, summarise
from .schedule import Progress, keeping_partial_result, play_interleaved
from .stats.stakes import Stakes
from .tally import Tally, pairs_of

DEFAULT_GAMES, MAX_GAMES = 10_000, 10**9


def play_tournament(
    setup: Setup,
    entries: list[Entry],
    asked: Asked,
    judges: Judges,
    solver: Solver | None,
    workers: int,
    ray: str | None,
    progress: Progress | None,
) -> Result:
    """With a `solver`, the agents also get their exploitability."""
    tournament = _Tournament(setup, entries, asked, judges, solver, progress)
    with keeping_partial_result(lambda: tournament.result(partial=True)):
        with open_workers(workers, ray) as run_all:
            tournament.play(run_all, remote=ray is not None)
        tournament.measure_exploitability()
        return tournament.result(partial=False)


def _deals_needed(tally: Tally, precision: float) -> int:
    """Grows at most tenfold a round, since the first widths are rough."""
    growth = min(1.02 * (tally.half_width / precision) ** 2, 10)
    return math.ceil(tally.score.count * growth)


class _Tournament:
    def __init__(
        self,
        setup: Setup,
        entries: list[Entry],
        asked: Asked,
        judges: Judges,
        solver: Solver | None,
        report: Progress | None,
    ) -> None:
        self.setup, self.entries, self.asked = setup, entries, asked
        self.judges, self.solver = judges, solver
        self.progress = report or (lambda played, planned: None)
        self.clocks = [Clock(entry.name, asked.move_time) for entry in entries]
        stakes = Stakes.of(setup)
        self.tallies = [Tally(a, b, stakes) for a, b in pairs_of(len(entries), setup.players)]
        self.exploitabilities = [Exploitability()] * len(entries)

    def play(self, run_all: RunAll, remote: bool) -> None:
        players, precision = self.setup.players, self.asked.precision
        games = planned = 0
        # By pair: the deals that it is still to play.
        wanted = dict.fromkeys(
            range(len(self.tallies)), range(math.ceil(self.asked.games / players))
        )
        while wanted:
            planned += players * sum(map(len, wanted.values()))
            self.progress(games, planned)
            series = [self._blocks(pair, deals) for pair, deals in wanted.items()]
            for block, played in play_interleaved(series, run_all, remote):
                tally = copy.deepcopy(self.tallies[block.series])  # So that Ctrl-C cannot tear it.
                tally.add(played)
                self.tallies[block.series] = tally
                games += played.lengths.size
                self.progress(games, planned)
            wanted = {
                pair: range(tally.score.count, _deals_needed(tally, precision))
                for pair, tally in enumerate(self.tallies)
                if precision is not None and tally.half_width > precision
            }

    def _blocks(self, pair: int, deals: range) -> Iterator[Block]:
        tally = self.tallies[pair]
        a, b = self.entries[tally.a].agent, self.entries[tally.b].agent
        for part in split_deals(deals, self.setup.players, a, b):
            yield Block(
                self.setup,
                a,
                b,
                self.asked.seed,
                part,
                luck_judge=self.judges.luck,
                loss_judge=self.judges.loss,
                clocks=(self.clocks[tally.a], self.clocks[tally.b]),
                fresh_deals=self.asked.fresh_deals,
                series=pair,
            )

    def measure_exploitability(self) -> None:
        if self.solver is None or (measure := self.solver.exploitability) is None:
            return
        for index, clock in enumerate(self.clocks):
            self.exploitabilities[index] = exploitability_of(
                index, self.entries, self.tallies, self.setup, measure, clock
            )

    def result(self, partial: bool) -> Result:
        played = [tally for tally in self.tallies if tally.score.count]
        figures = (played, self.exploitabilities, self.judges)
        return summarise(self.setup, self.asked, self.entries, *figures, partial)


def play_pair(setup: Setup, a: Agent, b: Agent, games: int, seed: int) -> Tally:
    """Just `a` against `b`, in this process."""
    tally = Tally(0, 1, Stakes.of(setup))
    for deals in split_deals(range(math.ceil(games / setup.players)), setup.players, a, b):
        tally.add(Block(setup, a, b, seed, deals).play())
    return tally
