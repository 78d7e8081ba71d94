"""Speed of self-play training: `python benchmarks/training.py [GAME...]`.

Each id trains with its defaults, less any warm start. The updates that are timed lie between two
saves, so scoring and saving are left out.
"""

import argparse
import tempfile
import time
from contextlib import suppress

import results
import tables

import cardclash

UNTIMED_UPDATES = 2


def steps_per_second(
    game: str, seconds: float, device: str = "cpu", init=None, **settings
) -> float:
    marks = []

    def progress(steps: int, run) -> None:
        marks.append((steps, time.perf_counter()))
        timed = marks[UNTIMED_UPDATES:]
        if timed and timed[-1][1] - timed[0][1] > seconds:
            raise KeyboardInterrupt

    settings |= {"imitation_steps": 0, "score_games": 2, "save_every": 10**12}
    with tempfile.TemporaryDirectory() as folder, suppress(KeyboardInterrupt):
        cardclash.train(
            game, folder, 10**12, init=init, settings=settings, device=device, progress=progress
        )
    (first, began), (last, ended) = marks[UNTIMED_UPDATES], marks[-1]
    return (last - first) / (ended - began)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ids", nargs="*", default=cardclash.games())
    parser.add_argument("--seconds", type=float, default=4.0, help="time for each figure")
    results.add_save_flag(parser)
    arguments = parser.parse_args()
    rows = [
        {
            "game": game,
            "one": steps_per_second(game, arguments.seconds, threads=1),
            "all": steps_per_second(game, arguments.seconds),
        }
        for game in arguments.ids
    ]
    print(tables.training(rows))
    results.save_timings("training", arguments.save, rows)


if __name__ == "__main__":
    main()
