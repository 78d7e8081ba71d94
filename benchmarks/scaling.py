"""Time and memory per game as a batch grows: `python benchmarks/scaling.py [GAME...]`."""

import argparse
import gc

import psutil
import results
import tables

import cardclash
from cardclash.envs.registry import set_up
from cardclash.speed import batch_work, measure

SIZES = (4096, 65_536, 1_048_576)
DECISIONS_TO_MIX = 100


def profile(game: str) -> dict:
    process, setup, nanoseconds = psutil.Process(), set_up(game), {}
    batch_work(setup, SIZES[0])()
    for size in SIZES:
        gc.collect()
        before = process.memory_info().rss
        work = batch_work(setup, size)
        for _ in range(DECISIONS_TO_MIX):
            work()
        bytes_per_game = (process.memory_info().rss - before) / size
        nanoseconds[size] = 1e9 / measure(work, 1.5).per_second
        del work
    return {"game": game, "ns": nanoseconds, "bytes": bytes_per_game}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ids", nargs="*", default=cardclash.games())
    results.add_save_flag(parser)
    arguments = parser.parse_args()
    rows = [profile(game) for game in arguments.ids]
    print(tables.scaling(rows))
    results.save_timings("scaling", arguments.save, rows)


if __name__ == "__main__":
    main()
