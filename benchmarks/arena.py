"""The arena's speed, memory and intervals: `python benchmarks/arena.py`."""

import resource
import time

import numpy as np

import cardclash
from cardclash.agents.solvers import combat
from cardclash.arena.tournament import play_pair
from cardclash.envs.registry import set_up

REPEATS, GAMES = 2000, 200


def timed(what: str, work) -> None:
    start = time.perf_counter()
    work()
    seconds, peak = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    print(f"{what}: {seconds:.1f} s, peak memory {peak / 1024:.0f} MiB", flush=True)


def coverage(setup) -> float:
    """How often a small tournament's interval holds the score of a very large one."""
    agents = [cardclash.load_agent(spec, setup) for spec in ("heuristic", "random")]
    truth = play_pair(setup, *agents, 2_000_000, REPEATS).score.value
    tallies = (play_pair(setup, *agents, GAMES, seed) for seed in range(REPEATS))
    low, high = np.transpose([tally.score.share_interval() for tally in tallies])
    return np.mean((low <= truth) & (truth <= high))


def main() -> None:
    setup, networks = set_up("combat"), ["champion-v0", "medium-v0"]
    cardclash.evaluate(setup, networks, 100, exact=False)  # Compiles.
    for games, workers in ((10**4, 1), (10**6, 1), (10**6, 2)):
        timed(
            f"{games:,} Combat games between two networks, {workers=}",
            lambda n=games, w=workers: cardclash.evaluate(
                setup, networks, n, exact=False, workers=w
            ),
        )
    timed("Solving Combat", lambda: combat.equilibrium(setup))
    champion = cardclash.load_agent("champion-v0", setup)
    timed("One exploitability", lambda: combat.exploitability(setup, champion))
    print(f"Of {REPEATS:,} intervals from {GAMES} games, {coverage(setup):.1%} hold the true score")


if __name__ == "__main__":
    main()
