"""`cardclash.evaluate`: a tournament, and the training that may follow it."""

import tempfile
from collections.abc import Iterable, Mapping
from dataclasses import replace
from numbers import Real
from pathlib import Path
from typing import Any

from .agents.solvers import find_solver
from .agents.spec import AgentSpec
from .arena.entries import MAX_AGENTS, load_labelled, with_folders_opened
from .arena.exploitability import is_exact
from .arena.judges import Judges, exact_judge, find_judge
from .arena.result import Result, TournamentConfig
from .arena.schedule import Progress, keeping_partial_result
from .arena.stats.stakes import Stakes
from .arena.tournament import DEFAULT_GAMES, MAX_GAMES, Tournament
from .envs.contract import Game
from .envs.engine.setup import Setup
from .envs.errors import CardclashError, true_or_false, whole_number
from .envs.registry import set_up
from .envs.runtime.clock import checked_move_time
from .training.response import best_response, check_response
from .training.run.folder import RUN_FILE, check_unused

FIRST_ROUND_GAMES, FINEST_PRECISION = 1_000, 0.0001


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
    adjust_luck: bool = False,
    review: bool = False,
    judge: str | Path | None = None,
    exploit: bool | Mapping[str, Any] = False,
    **options: Any,
) -> Result:
    """Find out which agents are stronger, by playing every pair of them.

    All pairs play the same deals, and each deal is played from every seat, so that much of the
    luck cancels. An agent of yours that raises, plays an illegal move or runs out of time forfeits
    that game, and the tournament goes on.

    Args:
        game: A game's id, such as `"combat"`, or a `Game`.
        agents: Anything that `load_agent` takes: names such as `"champion"`, paths, functions or
            objects. A mapping gives them names of your choice. A run's `pool` folder, or a folder
            of seeds, enters the agents that it holds, or an even spread of them if a tournament's
            64 are too few. One agent alone gets just its exploitability.
        games: Games for each pair, rounded up to whole deals. By default 10,000, or a first round
            of 1,000 with `precision`.
        seed: Decides the deals and the agents' luck.
        precision: Play on until each pair's 95% interval reaches no further than this to each
            side. It is the score's interval, or the mean return's in a game that pays amounts.
        exact: Whether to work out exploitability or regret, in a game that is small enough.
        workers: Processes to play in, which helps agents of your own. Built-in agents use every
            core without them. The result does not depend on either.
        ray: The address of a Ray cluster to play on, or `"auto"`.
        progress: Called now and then with the games played so far and the games planned.
        move_time: Seconds that an agent of yours may take over one move before it forfeits the
            game. Without it there is no limit. Built-in agents are never timed.
        fresh_deals: Give every game a deal of its own. Intervals get wider, but an agent that
            remembers earlier games learns nothing from them about hidden cards.
        adjust_luck: Also give each pair an `adjusted_score`, from which the luck of every deal,
            draw and roll is taken out. The ratings and `precision` then go by it.
        review: Give each agent's mean loss for a decision, in all and by phase of the game.
        judge: A checkpoint or a run folder whose value network judges luck and losses. By default
            it is the solver where that values moves, and otherwise `champion`.
        exploit: Train a `best_response` to the first agent, to bound its exploitability from below.
            A mapping gives settings for that training, such as `{"steps": 500_000}`, and may give
            `best_response`'s `out`, `games` and `simulations`.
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
    config = TournamentConfig(
        seed=whole_number("seed", seed, 0),
        games=whole_number("games", games, 1, MAX_GAMES),
        precision=_checked_precision(precision, Stakes.of(setup)),
        move_time=checked_move_time(move_time),
        fresh_deals=true_or_false("fresh_deals", fresh_deals),
        adjust_luck=true_or_false("adjust_luck", adjust_luck),
        review=true_or_false("review", review),
    )
    response = response_arguments(setup, exploit)
    judges = _judges(setup, config, judge, exact)
    field = with_folders_opened(agents, setup)
    if not 1 <= len(field) <= MAX_AGENTS:
        raise CardclashError(f"a tournament takes 1 to {MAX_AGENTS} agents, not {len(field)}")
    if len(field) == 1 and not (exact and is_exact(setup)):
        if exact and find_solver(setup):
            field.append((None, AgentSpec("optimal")))  # Regret shows only in games.
        elif response is None:
            raise CardclashError(
                "one agent alone gets only its exploitability, which is exact only in a small "
                "game: add another agent, such as random, or ask for a lower bound with exploit"
            )
    entries = load_labelled(field, setup)
    result = Tournament(setup, entries, config, judges, exact).run(workers, ray, progress)
    if response is not None:
        add_lower_bound(result, setup, field[0][1], response)
    return result


def response_arguments(setup: Setup, asked: Any) -> dict[str, Any] | None:
    """From `exploit`, checked before any game is played. None if no response is wanted."""
    if not isinstance(asked, Mapping) and not true_or_false("exploit", asked):
        return None
    settings = dict(asked) if isinstance(asked, Mapping) else {}
    given = {name: settings.pop(name, None) for name in ("out", "games", "simulations")}
    for name in ("games", "simulations"):  # The command line gives text.
        if isinstance(given[name], str) and given[name].isdecimal():
            given[name] = int(given[name][:20])
    check_response(setup, settings, given["games"], given["simulations"])
    if given["out"] is not None and not (Path(given["out"]).expanduser() / RUN_FILE).is_file():
        check_unused(Path(given["out"]).expanduser())
    return given | {"settings": settings}


def add_lower_bound(result: Result, setup: Setup, first: Any, arguments: Mapping[str, Any]) -> None:
    """Give a finished tournament's first agent its `exploitability_lower_bound`."""
    with (
        keeping_partial_result(lambda: replace(result, partial=True)),
        tempfile.TemporaryDirectory(prefix="cardclash-exploit-") as folder,
    ):
        arguments = {**arguments, "out": arguments["out"] or folder}
        found = best_response(setup, first, seed=result.seed, **arguments)
    result.agents[0]["exploitability_lower_bound"] = {
        "return": found.mean_return,
        "ci95": found.ci95,
        "steps": found.run.steps,
        "games": found.games,
        "simulations": found.simulations,
    }


def _judges(setup: Setup, config: TournamentConfig, spec: Any, exact: bool) -> Judges:
    if spec is not None and not (config.adjust_luck or config.review):
        raise CardclashError(
            "a judge is used only to adjust luck or to review; ask for one of those"
        )
    judge = find_judge(setup, spec) if config.adjust_luck or config.review else None
    regret = exact_judge(setup) if exact else None
    luck = judge if config.adjust_luck else None
    return Judges(luck, regret or (judge if config.review else None))


def _checked_precision(precision: Any, stakes: Stakes) -> float | None:
    if precision is None:
        return None
    widest = (stakes.best - stakes.worst) / 2 if stakes.amounts else 0.5
    if not (isinstance(precision, Real) and FINEST_PRECISION <= float(precision) <= widest):
        raise CardclashError(
            f"precision must be from {FINEST_PRECISION} to {widest:g}, not {precision!r}"
        )
    return float(precision)
