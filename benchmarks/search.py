"""Search's time a move and its score against `heuristic`.

python benchmarks/search.py warriors_tactical --games 1000 --simulations 100 1000
"""

import argparse
import time

import numpy as np

import cardclash
from cardclash.arena.reports.layout import interval


def move_times(game: str, spec: str, moves: int) -> list[float]:
    """Milliseconds for each free choice of whole games, one view at a time and so on one core."""
    env, times = cardclash.make(game), []
    search, heuristic = (cardclash.load_agent(each, game, seed=0) for each in (spec, "heuristic"))
    env.reset(seed=0)
    search.act(env.view())  # Compiles.
    while len(times) < moves:
        while len((view := env.view()).legal_actions):
            if len(view.legal_actions) > 1:
                start = time.perf_counter()
                search.act(view)
                times.append(1000 * (time.perf_counter() - start))
            env.step(heuristic.act(view))
        env.reset()
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ids", nargs="*", default=cardclash.games())
    parser.add_argument("--games", type=int, default=0, help="against heuristic; 0 only times")
    parser.add_argument("--simulations", type=int, nargs="+", default=[1000])
    arguments = parser.parse_args()
    print("| Game | Simulations | Mean ms a move | Slowest | Score against `heuristic` | Games |")
    print("| --- | ---: | ---: | ---: | --- | ---: |")
    for game in arguments.ids:
        for simulations in arguments.simulations:
            spec, score = f"search@{simulations}", ""
            times = move_times(game, spec, 100)
            if arguments.games:
                result = cardclash.evaluate(game, [spec, "heuristic"], arguments.games, exact=False)
                score = f"{result.pairs[0]['score']:.3f} {interval(result.pairs[0]['ci95'])}"
            print(
                f"| `{game}` | {simulations:,} | {np.mean(times):.1f} | {max(times):.0f} | "
                f"{score} | {arguments.games:,} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
