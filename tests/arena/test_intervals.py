"""A quick form of `benchmarks/intervals.py`, which counts how often intervals hold the truth."""

import json
from dataclasses import replace
from importlib import import_module
from pathlib import Path

import numpy as np
import pytest

import cardclash
from cardclash.arena.stats.intervals import Grouped
from cardclash.arena.stats.ratings import rate


@pytest.fixture(scope="module")
def benchmark():
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(Path(__file__).parents[2] / "benchmarks")
        yield import_module("intervals")


def held(benchmark, case, trials):
    return {
        kind: np.mean([figure[0] for figure in figures])
        for kind, figures in benchmark.count(case, trials).items()
    }


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "kept", "trials"),
    [
        ("lopsided", 200, 60),
        ("precision", 200, 30),
        ("solver as judge", 30, 30),
        ("compare", 200, 15),
    ],
)
def test_intervals_of_few_games_hold_the_truth_and_stay_in_range(benchmark, name, kept, trials):
    shares = held(benchmark, replace(benchmark.cases()[name], kept=kept), trials)
    assert min(shares.values()) >= 0.9, shares


@pytest.mark.parametrize("name", ["2 seeds, scores", "3 seeds, scores near 1", "bench"])
def test_so_do_those_of_few_seeds_and_timings(benchmark, name):
    assert min(held(benchmark, benchmark.cases()[name], 300).values()) >= 0.93


def test_the_check_finds_an_interval_that_is_too_narrow_or_out_of_range(benchmark):
    def narrow(rng, _):
        return (value := rng.normal()), value - 1, value + 1, -np.inf, np.inf

    case = benchmark.Simulated("narrow", narrow, lambda: 0, 1, "samples")
    assert held(benchmark, case, 300)["narrow"] < 0.8
    with pytest.raises(AssertionError, match="leaves its range"):
        held(benchmark, replace(case, draw=lambda *_: (0.9, 0.7, 1.1, 0, 1)), 1)


def test_the_check_sees_every_interval_of_a_result(benchmark):
    result = cardclash.evaluate("dice_duel", ["easy", "random"], 4, review=True, adjust_luck=True)
    study = cardclash.balance("dice_duel", "heuristic", 4, compare={"duels": 3})
    for found, figures in ((result, benchmark.of_tournament), (study, benchmark.of_study)):
        seen = dict(figures(found, (-1, 1)))
        assert len(seen) == json.dumps(found.to_dict()).count('ci95"')
        assert all(least <= low <= high <= most for _, low, high, least, most in seen.values())


@pytest.mark.parametrize(("lost", "deals"), [(0.002, 20), (0.1, 10), (0.3, 2000)])
def test_a_ratings_interval_holds_a_rare_upset_and_is_narrow_with_many_games(lost, deals):
    rng, true = np.random.default_rng(0), 1500 + 200 * np.log10(1 / lost - 1)
    found = []
    for seed in range(50 if deals < 100 else 1):
        shares = Grouped()
        shares.add(range(deals), rng.binomial(2, 1 - lost, deals) / 2)
        found.append(rate([(0, 1)], [shares], 2, 1.0, seed)[0][1])
    low, high = np.transpose(found)
    assert np.mean((low <= true) & (true <= high)) >= 0.93
    if deals > 100:
        needed = 2 * 1.96 * 200 / np.log(10) / np.sqrt(2 * deals * lost * (1 - lost))
        assert high - low == pytest.approx(needed, rel=0.1)
