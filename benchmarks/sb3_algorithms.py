"""Algorithms that know nothing of masks, as they come: `python benchmarks/sb3_algorithms.py`.

Each learns Combat with its default settings, and then plays `random`.
"""

import argparse
import time

import results
import tables
import torch
from sb3_contrib import RecurrentPPO
from stable_baselines3 import DQN

import cardclash

#: Its policy, the games played at once, and the steps.
ALGORITHMS = {DQN: ("MlpPolicy", 8, 200_000), RecurrentPPO: ("MlpLstmPolicy", 8, 16_384)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    results.add_save_flag(parser)
    arguments, rows = parser.parse_args(), []
    torch.set_num_threads(1)
    for kind, (policy, games, steps) in ALGORITHMS.items():
        began, env = (
            time.perf_counter(),
            cardclash.make_sb3_vec("combat", games, seed=0, on_illegal="random"),
        )
        model = kind(policy, env, seed=0).learn(steps)
        seconds, agents = (
            time.perf_counter() - began,
            [cardclash.from_sb3(model, "combat"), "random"],
        )
        (pair,) = cardclash.evaluate("combat", agents, 4000, seed=1000, exact=False).pairs
        row = {"Algorithm": kind.__name__, "Steps": f"{steps:,}", "Seconds": f"{seconds:.0f}"}
        rows.append(
            row
            | {
                "Against `random`": tables.estimate(pair, "score"),
                "Forfeits": str(pair["forfeits"]),
            }
        )
        print(tables.figures(rows[-1:]), flush=True)
    results.save_timings("algorithms", arguments.save, rows)


if __name__ == "__main__":
    main()
