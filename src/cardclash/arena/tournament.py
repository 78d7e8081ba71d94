"""The round robin."""

import copy
import math
from collections.abc import Iterable, Iterator, Mapping
from itertools import combinations, permutations
from numbers import Real
from typing import Any

from ..agents import Agent
from ..agents.solvers import find_solver
from ..envs.contract import Game
from ..envs.engine.setup import Setup
from ..envs.errors import CardclashError, true_or_false, whole_number
from ..envs.registry import set_up
from .block import Block, split_deals
from .clock import Clock, checked_move_time
from .entries import Entry, load_entries
from .exploitability import Exploitability, exploitability_of
from .interruption import keeping_partial_result
from .result import Asked, Result, summarise
from .schedule import Progress, play_interleaved
from .stakes import Stakes
from .tally import Tally
from .workers import RunAll, open_workers

DEFAULT_GAMES, FIRST_ROUND_GAMES = 10_000, 1_000
MAX_GAMES, MAX_AGENTS, FINEST_PRECISION = 10**9, 64, 0.0001


def evaluate(
    game: str | Game | Setup,
    agents: Iterable[Any] | Mapping[str, Any],
    games: int | None = None,
    seed: int = 0,
    *,
    precision: float | None = None,
    exact: bool = True,
    workers: int = 1,
    ray: str | None = None,
    progress: Progress | None = None,
    move_time: float | None = None,
    fresh_deals: bool = False,
    **options: Any,
) -> Result:
    """Find out which agents are stronger, by playing every pair of them.

    All pairs play the same deals, and each deal is played from every seat, so that much of the
    luck cancels. An agent of yours that raises, plays an illegal move or runs out of time forfeits
    that game, and the tournament goes on.

    Args:
        game: A game's id, such as `"combat"`, or a `Game`.
        agents: Two or more of anything that `load_agent` takes: names such as `"champion"`, paths,
            functions or objects. A mapping gives them names of your choice.
        games: Games for each pair, rounded up to whole deals. By default 10,000, or a first round
            of 1,000 with `precision`.
        seed: Decides the deals and the agents' luck.
        precision: Play on until each pair's 95% interval reaches no further than this to each
            side. It is the score's interval, or the mean return's in a game that pays amounts.
        exact: Whether to work out exploitability or regret, in a game that is solved.
        workers: Processes to play in, which helps agents of your own. Built-in agents use every
            core without them. The result does not depend on either.
        ray: The address of a Ray cluster to play on, or `"auto"`.
        progress: Called now and then with the games played so far and the games planned.
        move_time: Seconds that an agent of yours may take over one move before it forfeits the
            game. Without it there is no limit. Built-in agents are never timed.
        fresh_deals: Give every game a deal of its own. Intervals get wider, but an agent that
            remembers earlier games learns nothing from them about hidden cards.
        **options: The game's options, such as `hand_size=3`.

    Returns:
        The ratings and each pair's results. Printing it shows the leaderboard.

    Raises:
        CardclashError: If an argument is wrong or an agent cannot be loaded.
        KeyboardInterrupt: On Ctrl-C, as usual. Once play has begun, the exception's
            `partial_result` is a `Result` of the games that were finished.

    Example:
        >>> result = cardclash.evaluate("combat", ["heuristic", "random"], 1000, exact=False)
        >>> pair = result.pairs[0]
        >>> pair["a"], pair["games"], pair["score"] > 0.5
        ('heuristic', 1000, True)
    """
    setup = set_up(game, **options)
    if games is None:
        games = DEFAULT_GAMES if precision is None else FIRST_ROUND_GAMES
    asked = Asked(
        seed=whole_number("seed", seed, 0),
        games=whole_number("games", games, 1, MAX_GAMES),
        precision=_checked_precision(precision, Stakes.of(setup)),
        move_time=checked_move_time(move_time),
        fresh_deals=true_or_false("fresh_deals", fresh_deals),
    )
    entries = load_entries([agents] if isinstance(agents, str) else agents, setup)
    if not 2 <= len(entries) <= MAX_AGENTS:
        raise CardclashError(
            f"a tournament takes 2 to {MAX_AGENTS} agents, not {len(entries)}"
            + (": add one, such as random" if len(entries) < 2 else "")
        )
    tournament = _Tournament(setup, entries, asked, exact, progress)
    with keeping_partial_result(lambda: tournament.result(partial=True)):
        with open_workers(workers, ray) as run_all:
            tournament.play(run_all, remote=ray is not None)
        tournament.measure_exploitability()
        return tournament.result(partial=False)


def _checked_precision(precision: Any, stakes: Stakes) -> float | None:
    if precision is None:
        return None
    widest = (stakes.best - stakes.worst) / 2 if stakes.amounts else 0.5
    if not (isinstance(precision, Real) and FINEST_PRECISION <= float(precision) <= widest):
        raise CardclashError(
            f"precision must be from {FINEST_PRECISION} to {widest:g}, not {precision!r}"
        )
    return float(precision)


def pairs_of(agents: int, players: int) -> list[tuple[int, int]]:
    """With more than two seats the first agent meets copies of the second, so order matters."""
    return list((combinations if players == 2 else permutations)(range(agents), 2))


def _deals_needed(tally: Tally, precision: float) -> int:
    """Grows at most tenfold a round, since the first widths are rough."""
    growth = min(1.02 * (tally.half_width / precision) ** 2, 10)
    return math.ceil(tally.score.count * growth)


class _Tournament:
    def __init__(
        self, setup: Setup, entries: list[Entry], asked: Asked, exact: bool, report: Progress | None
    ) -> None:
        self.setup, self.entries, self.asked = setup, entries, asked
        self.progress = report or (lambda played, planned: None)
        self.solver = find_solver(setup) if exact else None
        self.with_regret = self.solver is not None and self.solver.action_values is not None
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
                regret=self.with_regret,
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
        figures = (played, self.exploitabilities, self.with_regret)
        return summarise(self.setup, self.asked, self.entries, *figures, partial)


def play_pair(setup: Setup, a: Agent, b: Agent, games: int, seed: int) -> Tally:
    """Just `a` against `b`, in this process."""
    tally = Tally(0, 1, Stakes.of(setup))
    for deals in split_deals(range(math.ceil(games / setup.players)), setup.players, a, b):
        tally.add(Block(setup, a, b, seed, deals).play())
    return tally
