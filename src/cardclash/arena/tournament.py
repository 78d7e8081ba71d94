"""The round robin."""

import math
from collections.abc import Callable, Iterable, Mapping
from itertools import combinations, permutations
from typing import Any

from ..agents import Agent
from ..agents.solvers import find_solver
from ..envs.contract import Game
from ..envs.engine.setup import Setup
from ..envs.errors import CardclashError, note, whole_number
from ..envs.registry import set_up
from .block import Block, single_threaded_blas, split_deals
from .entries import Entry, load_entries
from .referee import AGENT_ERRORS, describe_error, is_users
from .result import Result, summarise
from .tally import Tally
from .workers import RunAll, open_workers

DEFAULT_GAMES, FIRST_ROUND_GAMES = 10_000, 1_000
MAX_GAMES, MAX_AGENTS, FINEST_PRECISION = 10**9, 64, 0.0001

#: Called with the games played so far and the games planned.
Progress = Callable[[int, int], None]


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
    **options: Any,
) -> Result:
    """Play every pair of agents on the same deals, each deal from every seat.

    `games` is per pair, rounded up to whole deals. With `precision`, pairs play on until their
    intervals reach no further than that to each side. `exact=False` leaves out the exploitability
    and regret of solved games. `workers` and `ray` change the speed, never the result.
    """
    setup = set_up(game, **options)
    if games is None:
        games = DEFAULT_GAMES if precision is None else FIRST_ROUND_GAMES
    games, seed = whole_number("games", games, 1, MAX_GAMES), whole_number("seed", seed, 0)
    if precision is not None and not FINEST_PRECISION <= precision <= 0.5:
        raise CardclashError(f"precision must be from {FINEST_PRECISION} to 0.5, not {precision}")
    entries = load_entries([agents] if isinstance(agents, str) else agents, setup)
    if not 2 <= len(entries) <= MAX_AGENTS:
        raise CardclashError(
            f"a tournament takes 2 to {MAX_AGENTS} agents, not {len(entries)}"
            + (": add one, such as random" if len(entries) < 2 else "")
        )
    solver = find_solver(setup) if exact else None
    with_regret = solver is not None and solver.action_values is not None
    pairing = combinations if setup.players == 2 else permutations
    tallies = [Tally(a, b, setup.players) for a, b in pairing(range(len(entries)), 2)]
    tournament = _Tournament(setup, entries, seed, with_regret, progress)
    with open_workers(workers, ray) as run_all:
        wanted = dict.fromkeys(tallies, math.ceil(games / setup.players))
        while wanted:
            tournament.play_up_to(wanted, run_all)
            wanted = {
                tally: _deals_needed(tally, precision)
                for tally in tallies
                if precision is not None and tally.half_width > precision
            }
    measure = solver.exploitability if solver else None
    exploitabilities = [measure and _exploitability(measure, setup, entry) for entry in entries]
    asked = {"seed": seed, "games": games, "precision": precision}
    return summarise(setup, asked, entries, tallies, exploitabilities, with_regret)


def _deals_needed(tally: Tally, precision: float) -> int:
    """Grows at most tenfold a round, since the first widths are rough."""
    growth = min(1.02 * (tally.half_width / precision) ** 2, 10)
    return math.ceil(tally.score.count * growth)


def _exploitability(measure: Callable[..., float], setup: Setup, entry: Entry) -> float | None:
    if not hasattr(entry.agent, "probabilities"):
        return None
    try:
        with single_threaded_blas():
            return measure(setup, entry.agent)
    except AGENT_ERRORS as error:
        if not is_users(entry.agent):
            raise
        note(f"{entry.name} gets no exploitability: {describe_error(error)}")
        return None


class _Tournament:
    def __init__(
        self, setup: Setup, entries: list[Entry], seed: int, regret: bool, progress: Progress | None
    ) -> None:
        self.setup, self.entries, self.seed, self.regret = setup, entries, seed, regret
        self.progress = progress or (lambda played, planned: None)
        self.played = self.planned = 0

    def play_up_to(self, wanted: dict[Tally, int], run_all: RunAll) -> None:
        setup, work = self.setup, []
        for tally, total in wanted.items():
            a, b = self.entries[tally.a].agent, self.entries[tally.b].agent
            for deals in split_deals(range(tally.score.count, total), setup.players, a, b):
                work.append((tally, Block(setup, a, b, self.seed, deals, regret=self.regret)))
                self.planned += len(deals) * setup.players
        self.progress(self.played, self.planned)
        for (tally, _), played in zip(work, run_all(block.play for _, block in work), strict=True):
            tally.add(played)
            self.played += played.lengths.size
            self.progress(self.played, self.planned)


def play_pair(setup: Setup, a: Agent, b: Agent, games: int, seed: int) -> Tally:
    """Just `a` against `b`, in this process."""
    tally = Tally(0, 1, setup.players)
    for deals in split_deals(range(math.ceil(games / setup.players)), setup.players, a, b):
        tally.add(Block(setup, a, b, seed, deals).play())
    return tally
