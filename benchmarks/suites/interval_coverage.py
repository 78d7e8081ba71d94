"""How often suites' intervals hold the truth: `python benchmarks/suites/interval_coverage.py`.

Each trial draws the true scores of 64 sets from a known population, simulates every deal, and
hands those to the code that sums up a real suite.
"""

import argparse
import sys
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from types import SimpleNamespace

import numpy as np

from cardclash.arena.stats.intervals import Grouped, Mean
from cardclash.arena.suites.podmobs import UNSEEN_CARDS_V1 as SUITE
from cardclash.arena.suites.result import overall_figures

sys.path.insert(0, str(Path(__file__).parents[1]))

import results
import tables

HALF, DEALS, LEAST_COVERAGE = len(SUITE.tasks) // 2, SUITE.games // 2, 0.93
#: Draws the true scores of some sets.
Population = Callable[[np.random.Generator, int], np.ndarray]


def spread(mean: float, deviation: float) -> Population:
    size = mean * (1 - mean) / deviation**2 - 1
    return lambda rng, count: rng.beta(mean * size, (1 - mean) * size, count)


def failing(share: float) -> Population:
    return lambda rng, count: spread(0.75, 0.05)(rng, count) * (rng.random(count) > share)


#: The populations of the two halves.
CASES = {
    "About 0.5, spread by 0.07": (spread(0.5, 0.07),) * 2,
    "The same on every set": (lambda rng, count: np.full(count, 0.7),) * 2,
    "Halves of 0.75 and 0.4": (spread(0.75, 0.05), spread(0.4, 0.12)),
    "Almost always loses": (spread(0.01, 0.02),) * 2,
    "Loses all on 2% of sets": (failing(0.02),) * 2,
    "Loses all on 8% of sets": (failing(0.08),) * 2,
}


def tally_of(rng: np.random.Generator, true: float) -> SimpleNamespace:
    """In a third of the deals, luck gives both games the same winner."""
    shared = rng.random(DEALS) < 1 / 3
    scores = np.where(shared, rng.binomial(1, true, DEALS), rng.binomial(2, true, DEALS) / 2)
    score, by_deal = Mean(), Grouped()
    score.add(scores)
    by_deal.add(range(DEALS), scores)
    return SimpleNamespace(score=score, shares=by_deal.totals, deals=by_deal.counts)


def coverage(halves: tuple[Population, ...], trials: int) -> dict[str, float]:
    rng, held = np.random.default_rng(0), defaultdict(list)
    means = [half(rng, 10**6).mean() for half in halves]
    for _ in range(trials):
        sets = np.concatenate([half(rng, HALF) for half in halves])
        found = overall_figures(SUITE, [tally_of(rng, true) for true in sets])
        for kind, (low, high), true in [
            ("Headline", found["ci95"], np.mean(means)),
            *(
                ("A half", each["ci95"], true)
                for each, true in zip(found["groups"], means, strict=True)
            ),
            ("These sets", found["deals_ci95"], sets.mean()),
            ("The worst set", found["worst"]["ci95"], sets.min()),
        ]:
            held[kind].append(low <= true <= high)
    return {kind: float(np.mean(each)) for kind, each in held.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=1000)
    parser.add_argument("--save", action="store_true", help="record the figures for the docs")
    arguments = parser.parse_args()
    found = {name: coverage(halves, arguments.trials) for name, halves in CASES.items()}
    rows = [
        {"The agent's true scores": name} | {kind: f"{share:.1%}" for kind, share in held.items()}
        for name, held in found.items()
    ]
    print(tables.figures(rows))
    if arguments.save:
        results.save("suite_coverage", {"trials": arguments.trials, "rows": rows})
    sys.exit(min(min(held.values()) for held in found.values()) < LEAST_COVERAGE)


if __name__ == "__main__":
    main()
