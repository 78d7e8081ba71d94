"""The arena's speed and memory: `python benchmarks/arena.py`."""

import resource
import time

import cardclash
from cardclash.envs.registry import set_up


def timed(what: str, work) -> None:
    start = time.perf_counter()
    work()
    seconds, peak = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    print(f"{what}: {seconds:.1f} s, peak memory {peak / 1024:.0f} MiB", flush=True)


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
    timed("Solving Combat", lambda: cardclash.load_agent("optimal", setup))
    timed("One exploitability", lambda: cardclash.exploitability(setup, "champion-v0"))


if __name__ == "__main__":
    main()
