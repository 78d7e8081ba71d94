"""How fast `outcomes` lists positions, and what generated sets and a second core do to a batch.

python benchmarks/batches.py
"""

import argparse
import os
import time
from statistics import median

import results
import tables

import cardclash
from cardclash.envs.registry import set_up
from cardclash.speed import Work, batch_work

GAMES, ROUNDS, WARM_UP_STEPS = 4096, 15, 200


def rate(work: Work, seconds: float) -> float:
    start, done = time.perf_counter(), 0
    while time.perf_counter() - start < seconds:
        done += work()
    return done / (time.perf_counter() - start)


def compared(what: str, ours: Work, against: Work, seconds: float) -> dict[str, str]:
    """The two take turns, so that a machine whose speed drifts is fair to both."""
    for work in (ours, against) * WARM_UP_STEPS:
        work()
    pairs = [(rate(ours, seconds / ROUNDS), rate(against, seconds / ROUNDS)) for _ in range(ROUNDS)]
    ratios = [first / second for first, second in pairs]
    first, second = (tables.rounded(median(rates)) for rates in zip(*pairs, strict=True))
    spread = f"{median(ratios):.2f} ({min(ratios):.2f}–{max(ratios):.2f})"
    return {"Of 4,096 games": what, "Per second": first, "Against": second, "Ratio": spread}


def with_threads(count: int, game: str) -> Work:
    """A batch settles on its threads at its first step."""
    os.environ["CARDCLASH_THREADS"] = str(count)
    work = batch_work(set_up(game), GAMES)
    work()
    del os.environ["CARDCLASH_THREADS"]
    return work


def outcomes_work(game: str) -> Work:
    """Positions from all phases of a game, each with its observation and mask, as a step gives."""
    batch = cardclash.make_batch(game, GAMES, seed=0)
    batch.reset()
    for _ in range(1000):
        batch.step(batch.sample_actions())
    return lambda: len(batch.outcomes(batch.sample_actions()).games.turn.observation)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=3.0, help="time for each figure")
    results.add_save_flag(parser)
    arguments = parser.parse_args()
    stepping = batch_work(set_up("podmobs"), GAMES)
    works = {"`podmobs` outcomes, against its steps": (outcomes_work("podmobs"), stepping)}
    drawing = batch_work(set_up("podmobs_open", card_seeds="0..99999"), GAMES)
    works["`podmobs_open` steps with `card_seeds`, against `podmobs`"] = drawing, stepping
    for game in ("combat", "podmobs"):
        works[f"`{game}` steps on two cores, against one"] = [with_threads(n, game) for n in (2, 1)]
    rows = [compared(what, *pair, arguments.seconds) for what, pair in works.items()]
    print(tables.figures(rows))
    results.save_timings("batches", arguments.save, rows)


if __name__ == "__main__":
    main()
