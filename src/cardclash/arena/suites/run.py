"""`cardclash.run_suite`."""

import copy
import math
import platform
from collections.abc import Iterator
from dataclasses import asdict
from importlib.metadata import version
from typing import Any

from ...envs.errors import whole_number
from ...envs.protocol import is_users
from ...envs.runtime.clock import Clock, checked_move_time
from ...envs.runtime.processes import open_workers
from ..match import Block
from ..schedule import Progress, Scheduler, keeping_partial_result
from ..stats.stakes import Stakes
from ..tally import Tally
from ..tournament import MAX_GAMES
from .catalogue import find_suite
from .definition import Suite, cards_sha256, sha256_of_json
from .entrants import Entrant, load_entrants
from .result import SuiteResult, overall_figures, task_figures

SEATS = 2
NO_HEADLINE: dict[str, Any] = dict.fromkeys(("score", "ci95", "deals_ci95", "worst"))


def run_suite(
    name: str,
    agent: Any,
    *,
    opponent: Any = None,
    games: int | None = None,
    workers: int = 1,
    ray: str | None = None,
    progress: Progress | None = None,
    move_time: float | None = None,
) -> SuiteResult:
    """Score an agent on a benchmark whose games, deals and opponent never change.

    Each deal is played from both seats. An agent of yours that raises, plays an illegal move or
    runs out of time forfeits that game.

    Args:
        name: `"classic-v1"` for the shipped games, or `"unseen-cards-v1"` for Podmobs on card sets
            that training never draws.
        agent: A spec, which each game resolves and in which `{game}` stands for its name; a
            function or an object that plays them all; or a mapping from each game's name to one
            of those.
        opponent: Another opponent than the suite's own, given in the same ways. The score is then
            not official.
        games: Another number of games for each task, rounded up to whole deals. The score is then
            not official.
        workers: Processes to play in, which helps agents of your own. The result does not depend
            on it.
        ray: The address of a Ray cluster to play on, or `"auto"`.
        progress: Called now and then with the games played so far and the games planned.
        move_time: Seconds that an agent of yours may take over one move before it forfeits the
            game. Without it there is no limit. Built-in agents are never timed.

    Returns:
        The headline score with its interval, and each task's. Printing it shows the report.

    Raises:
        CardclashError: Before any game, if an argument is wrong or an agent does not fit a game.
        KeyboardInterrupt: On Ctrl-C, as usual. Once play has begun, the exception's
            `partial_result` has the games that were finished, and no headline.

    Example:
        >>> result = cardclash.run_suite("classic-v1", "heuristic")  # doctest: +SKIP
        >>> result.score, result.official  # doctest: +SKIP
        (0.5, True)
    """
    suite = find_suite(name)
    games = suite.games if games is None else whole_number("games", games, 1, MAX_GAMES)
    opponent = suite.opponent if opponent is None else opponent
    run = _SuiteRun(suite, agent, opponent, math.ceil(games / SEATS), checked_move_time(move_time))
    with keeping_partial_result(lambda: run.result(partial=True)):
        with open_workers(workers, ray) as run_all:
            run.play(Scheduler(run_all, ray is not None, progress))
        return run.result(partial=False)


class _SuiteRun:
    """Its lists go by task."""

    def __init__(
        self, suite: Suite, agent: Any, opponent: Any, deals: int, move_time: float | None
    ) -> None:
        self.suite, self.deals, self.move_time = suite, deals, move_time
        self.setups = [task.set_up() for task in suite.tasks]
        self.agents = load_entrants(agent, suite, self.setups)
        self.opponents = load_entrants(opponent, suite, self.setups)
        self.tallies = [Tally(0, 1, Stakes.of(setup)) for setup in self.setups]
        self.tasks = [
            asdict(task) | {"cards_sha256": cards_sha256(setup)}
            for task, setup in zip(suite.tasks, self.setups, strict=True)
        ]

    def play(self, scheduler: Scheduler) -> None:
        for block, played in scheduler.play([self._series(at) for at in range(len(self.tasks))]):
            tally = copy.deepcopy(self.tallies[block.series])  # So that Ctrl-C cannot tear it.
            tally.add(played)
            self.tallies[block.series] = tally

    def _series(self, place: int) -> Block:
        a, b = self.agents[place], self.opponents[place]
        clocks = Clock(a.name, self.move_time), Clock(b.name, self.move_time)
        seed, deals = self.suite.tasks[place].seed, range(self.deals)
        return Block(self.setups[place], a.agent, b.agent, seed, deals, clocks=clocks, series=place)

    def result(self, partial: bool) -> SuiteResult:
        suite, caveats = self.suite, list(self._caveats(partial))
        figures = NO_HEADLINE | {"groups": []} if partial else overall_figures(suite, self.tallies)
        return SuiteResult(
            suite=suite.name,
            summary=suite.summary,
            noun=suite.noun,
            sha256=sha256_of_json([self.tasks, suite.games, suite.opponent]),
            agent=_name_of(self.agents),
            opponent=_name_of(self.opponents),
            games=self.deals * SEATS,
            move_time=self.move_time,
            partial=partial,
            official=not caveats,
            caveats=caveats,
            **figures,
            tasks=[self._task(place) for place in range(len(self.tasks))],
            libraries={"python": platform.python_version()}
            | {name: version(name) for name in ("numpy", "numba")},
        )

    def _task(self, place: int) -> dict[str, Any]:
        tally, sides = self.tallies[place], {}
        entrants = {"agent": self.agents[place], "opponent": self.opponents[place]}
        for side, (key, entrant) in enumerate(entrants.items()):
            first = tally.first_forfeits[side]
            sides[key] = entrant.describe() | {
                "forfeits": tally.forfeits[side],
                "first_forfeit": asdict(first) if first else None,
            }
        return self.tasks[place] | task_figures(tally) | sides

    def _caveats(self, partial: bool) -> Iterator[str]:
        suite = self.suite
        if partial:
            yield "it was stopped before all games were played"
        # A function of the user's may have any name.
        if any(each.played_as != suite.opponent or is_users(each.agent) for each in self.opponents):
            yield f"the opponent is not the suite's own, {suite.opponent}"
        if self.deals * SEATS != suite.games:
            yield f"each {suite.noun} had {self.deals * SEATS:,} games in place of {suite.games:,}"
        if any(each.trained_on_suite for each in self.agents):
            yield f"the checkpoint's record shows that it was trained on this suite's {suite.noun}s"


def _name_of(entrants: list[Entrant]) -> str:
    return " / ".join(dict.fromkeys(each.name for each in entrants))
