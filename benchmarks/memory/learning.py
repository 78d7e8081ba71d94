"""What memory is worth to `examples/memory/recurrent_ppo.py`: it learns with it and without.

    python benchmarks/memory/learning.py --save "your hardware"

Each seed trains both. A figure is the mean of the seeds' scores on new deals, and its 95% interval
is Student's, over the seeds.
"""

import argparse
import sys
import time
from pathlib import Path

import numpy as np
from scipy.special import stdtrit

import cardclash

sys.path.insert(0, str(Path(__file__).parents[1]))
sys.path.insert(0, str(Path(__file__).parents[2] / "examples" / "memory"))

import results
import tables
from concentration import CONCENTRATION
from recurrent_ppo import DECISIONS, UPDATES, learn

#: The game, who it learns against, the baseline, the updates, and the games of each match.
TRIALS = {
    "concentration": (CONCENTRATION, None, "random", UPDATES, 4000),
    "pokewar_tactical": ("pokewar_tactical", "heuristic", "heuristic", 250, 8000),
}
DEALS = 1000


def over_seeds(scores: list[float]) -> str:
    mean, count = np.mean(scores), len(scores)
    margin = stdtrit(count - 1, 0.975) * np.std(scores, ddof=1) / count**0.5
    return tables.estimate({"score": mean, "ci95": (mean - margin, mean + margin)}, "score")


def trial(name: str, seeds: int) -> dict[str, str]:
    game, opponent, baseline, updates, games = TRIALS[name]
    scores, seconds = [], 0.0
    for seed in range(seeds):
        began = time.process_time()
        *_, memory = learn(game, updates, seed, True, opponent)
        seconds += time.process_time() - began
        *_, plain = learn(game, updates, seed, False, opponent)
        matches = [memory, baseline], [plain, baseline], [memory, plain]
        played = (
            cardclash.evaluate(game, each, games, DEALS + seed, exact=False) for each in matches
        )
        scores.append([each.pairs[0]["score"] for each in played])
        print(name, seed, scores[-1], file=sys.stderr, flush=True)
    columns = ("With memory", "Without", "Against each other")
    figures = dict(zip(columns, map(over_seeds, zip(*scores, strict=True)), strict=True))
    about = {"Game": f"`{name}`", "Steps": f"{updates * DECISIONS:,}"}
    about |= {"Steps/s": tables.rounded(seeds * updates * DECISIONS / seconds)}
    return about | {"Baseline": f"`{baseline}`"} | figures


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--seeds", type=int, default=3)
    results.add_save_flag(parser)
    arguments = parser.parse_args()
    rows = [trial(name, arguments.seeds) for name in TRIALS]
    print(tables.figures(rows))
    results.save_timings("memory_learning", arguments.save, rows)


if __name__ == "__main__":
    main()
