"""What a history costs a batch, and what a state costs a policy.

    python benchmarks/memory/cost.py --save "your hardware"

The variants take turns, so that a busy moment slows them all. A figure is the median of the rounds'
ratios, with their range.
"""

import argparse
import sys
import time
import tracemalloc
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

import cardclash

sys.path.insert(0, str(Path(__file__).parents[1]))

import results
import tables

GAMES, EVENTS, ROUNDS, SECONDS, WARM_UP_STEPS = 4096, 64, 7, 0.15, 200
Work = Callable[[], object]


def rate(work: Work) -> float:
    calls, began = 0, time.perf_counter()
    while not calls or time.perf_counter() - began < SECONDS:
        work()
        calls += 1
    return calls / (time.perf_counter() - began)


def ratios(plain: Work, *others: Work) -> list[str]:
    for work in (plain, *others):
        work()
    rates = np.array([[rate(work) for work in (plain, *others)] for _ in range(ROUNDS)])
    found = (rates[:, 1:] / rates[:, :1]).T
    return [f"{np.median(each):.2f} ({each.min():.2f}–{each.max():.2f})" for each in found]


def stepping(game: str, history: int) -> Work:
    batch = cardclash.make_batch(game, GAMES, seed=0, history=history)
    batch.reset()
    for _ in range(WARM_UP_STEPS):
        batch.step(batch.sample_actions())
    return lambda: batch.step(batch.sample_actions())


def batch_row(game: str) -> dict[str, str]:
    keeping = stepping(game, EVENTS)
    kept, read = ratios(stepping(game, 0), keeping, lambda: keeping().history)
    return {"Id": f"`{game}`", "Kept": kept, "Kept, and read at every step": read}


def bytes_for_an_event(games: int, events: int) -> float:
    def held(history: int) -> int:
        tracemalloc.start()
        turn = cardclash.make_batch("combat", games, seed=0, history=history).reset()
        _ = history and turn.history
        size = tracemalloc.get_traced_memory()[0]
        tracemalloc.stop()
        return size

    held(0), held(events)  # Compiles.
    return (held(events) - held(0)) / (games * events)


class Even:
    """A policy that costs next to nothing, so that only the work around it is timed."""

    def __init__(self, width: int) -> None:
        self.initial_state = np.zeros(width, np.float32) if width else None

    def __call__(self, observations, masks, state=None):
        logits = np.zeros(masks.shape, np.float32)
        return logits if state is None else (logits, state + 1)


def in_tournament(policy: Even) -> Work:
    agents = [cardclash.from_policy(policy), "heuristic"]
    return partial(cardclash.evaluate, "combat", agents, 20_000, exact=False)


def in_league(policy: Even) -> Work:
    league = cardclash.League("combat", seed=0, latest_share=0, baseline_share=0)
    league.add(cardclash.from_policy(policy))
    return partial(cardclash.Collector("combat", GAMES, league, 0).collect, Even(0), 20_000)


def in_collector(policy: Even) -> Work:
    return partial(cardclash.Collector("combat", GAMES, seed=0).collect, policy, 20_000)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    results.add_save_flag(parser)
    hardware = parser.parse_args().save
    places = {"a collector": in_collector, "a league": in_league, "a tournament": in_tournament}
    sections = {
        "history_speed": [batch_row(game) for game in cardclash.games()],
        "history_bytes": [
            {"Games": f"{games:,}"}
            | {f"N = {n}": f"{bytes_for_an_event(games, n):.1f}" for n in (16, 64, 256)}
            for games in (1024, 16_384)
        ],
        "state_speed": [
            {
                "In": name,
                "Speed with a state of 64 numbers": ratios(work(Even(0)), work(Even(64)))[0],
            }
            for name, work in places.items()
        ],
    }
    for section, rows in sections.items():
        print(tables.figures(rows))
        results.save_timings(section, hardware, rows)


if __name__ == "__main__":
    main()
