"""This checkout's speed as a ratio to another's, for batches, tournaments and training.

    git worktree add --detach ../other COMMIT
    python benchmarks/side_by_side.py ../other
    python benchmarks/side_by_side.py ../other --batches warriors pokewar

Each round starts a process for each checkout, and the two take turns, so that a busy moment slows
both. The 95% interval is Student's, over the rounds. Neither checkout needs installing. One whose
games are not compiled yet adds a minute or two, outside the timings.
"""

import argparse
import os
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack
from functools import cache, partial
from pathlib import Path

import numpy as np
import tables
from scipy.special import stdtrit
from training import steps_per_second

import cardclash
from cardclash.envs.registry import set_up
from cardclash.speed import WARM_UP_STEPS, Work, batch_work


@cache
def warm_batch(game: str) -> Work:
    work = batch_work(set_up(game), 4096)
    for _ in range(WARM_UP_STEPS):
        work()
    return work


def batch(game: str) -> float:
    work, decisions, start = warm_batch(game), 0, time.perf_counter()
    while time.perf_counter() - start < 0.15:
        decisions += work()
    return decisions / (time.perf_counter() - start)


def tournament(game: str, games: int) -> float:
    play = partial(cardclash.evaluate, game, ["champion-v1", "medium-v0"], exact=False)
    play(10)  # Compiles.
    start = time.perf_counter()
    play(games)
    return games / (time.perf_counter() - start)


#: By title: what gives the rate, and how many turns each checkout has in a round.
MEASUREMENTS = {
    "Batch, `combat`, decisions/s": (partial(batch, "combat"), 4),
    "Batch, `podmobs`, decisions/s": (partial(batch, "podmobs"), 4),
    "Tournament, `combat`, games/s": (partial(tournament, "combat", 40_000), 3),
    "Tournament, `podmobs`, games/s": (partial(tournament, "podmobs", 1000), 2),
    "Training, `combat`, steps/s": (partial(steps_per_second, "combat", 1.0), 1),
    "Training, `podmobs`, first stage, steps/s": (partial(steps_per_second, "podmobs", 9.0), 1),
    "Training, `podmobs`, PPO, steps/s": (
        partial(steps_per_second, "podmobs", 9.0, init="champion-v1"),
        1,
    ),
}


def measurements(batches: list[str]) -> dict[str, tuple[Callable[[], float], int]]:
    chosen = {f"Batch, `{game}`, decisions/s": (partial(batch, game), 4) for game in batches}
    return chosen or MEASUREMENTS


def measure_on_request() -> None:
    for title in sys.stdin:
        print(measurements(sys.argv[1:])[title.strip()][0](), flush=True)


def start(checkout: Path, batches: list[str]) -> subprocess.Popen:
    return subprocess.Popen(
        [sys.executable, "-c", "import side_by_side; side_by_side.measure_on_request()", *batches],
        cwd=Path(__file__).parent,
        env=os.environ | {"PYTHONPATH": str(checkout / "src")},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    )


def ask(process: subprocess.Popen, title: str) -> float:
    print(title, file=process.stdin, flush=True)
    return float(process.stdout.readline() or sys.exit(f"This failed: {title}"))


def one_round(checkouts: list[Path], batches: list[str], chosen: dict, number: int) -> np.ndarray:
    """The logarithms of the rates, by measurement and checkout."""
    logarithms = np.zeros((len(chosen), 2))
    with ExitStack() as stack:
        processes = [stack.enter_context(start(checkout, batches)) for checkout in checkouts]
        for process in processes:  # So that neither is timed while the other is starting.
            ask(process, next(iter(measurements(batches))))
        for row, (title, (_, turns)) in enumerate(chosen.items()):
            for turn in range(turns):
                for side in (0, 1) if (number + turn) % 2 else (1, 0):
                    logarithms[row, side] += np.log(ask(processes[side], title)) / turns
    return logarithms


def summary(title: str, logarithms: np.ndarray) -> list[str]:
    gains = logarithms[:, 0] - logarithms[:, 1]
    margin = stdtrit(len(gains) - 1, 0.975) * gains.std(ddof=1) / np.sqrt(len(gains))
    ratio = "{:.3f} [{:.3f}, {:.3f}]".format(*np.exp(gains.mean() + np.array([0, -1, 1]) * margin))
    return [title, *map(tables.rounded, np.exp(logarithms.mean(axis=0))), ratio]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("other", type=Path, help="a checkout of another commit")
    parser.add_argument("--minutes", type=float, default=3.5, help="no round starts after this")
    parser.add_argument("--batches", nargs="+", default=[], metavar="GAME", help="time only these")
    parser.add_argument("--only", default="", metavar="TEXT", help="the rows with this in them")
    arguments = parser.parse_args()
    checkouts = [Path(__file__).resolve().parents[1], arguments.other.resolve()]
    for checkout in checkouts:
        if not (checkout / "src" / "cardclash" / "envs").is_dir():
            parser.error(f"{checkout} is not a checkout of Cardclash with its links")
    chosen = {
        key: each for key, each in measurements(arguments.batches).items() if arguments.only in key
    }
    rounds, deadline = [], time.perf_counter() + 60 * arguments.minutes
    while len(rounds) < 2 or time.perf_counter() < deadline:
        print(f"Round {len(rounds) + 1}", file=sys.stderr)
        rounds.append(one_round(checkouts, arguments.batches, chosen, len(rounds)))
    rows = map(summary, chosen, np.stack(rounds, axis=1))
    print(tables.markdown(["Measurement", "This checkout", "The other", "Ratio"], rows))


if __name__ == "__main__":
    main()
