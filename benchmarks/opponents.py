"""The leaderboards of `docs/opponents.md`: `python benchmarks/opponents.py [GAME...]`.

`--curves FILE` instead draws the champions' learning curves from `runs/GAME/champion`.
"""

import argparse
from pathlib import Path

import cardclash
from cardclash.agents.checkpoint import Checkpoint
from cardclash.agents.loading import built_in_agents, network_file
from cardclash.agents.shipped import LEVELS
from cardclash.arena.reports.text import estimate, ranked
from cardclash.envs.registry import find_game, set_up
from cardclash.training.curves import draw_curves
from cardclash.training.run_folder import Run

#: No run was trained or chosen with this seed.
SEED = 1000


def commands(training: dict) -> list[str]:
    """Those of the runs that it started from come first."""
    earlier = commands(training["init"]["training"]) if training["init"] else []
    return [*earlier, training["command"]]


def leaderboard(game: str, games: int, workers: int) -> None:
    agents = [name for name in built_in_agents(find_game(game)) if name != "search"]
    agents.reverse()  # Levels first, so that a pair's score is theirs.
    result = cardclash.evaluate(game, agents, games, SEED, exact=game == "combat", workers=workers)
    pairs = {(pair["a"], pair["b"]): pair for pair in result.pairs}
    baselines = [name for name in agents if name not in LEVELS]
    header = ["Agent", "Rating", *(f"Against `{name}`" for name in baselines)]
    header += ["Exploitability"] * (game == "combat")
    print(f"## `{game}`\n\n| {' | '.join(header)} |\n|{' --- |' * len(header)}")
    for agent in ranked(result.to_dict()):
        cells = [f"`{agent['name']}`", estimate(agent, "rating", 0)]
        cells += [estimate(pairs.get((agent["name"], name)), "score") for name in baselines]
        cells += [f"{agent['exploitability']:.4f}"] if game == "combat" else []
        print(f"| {' | '.join(cells)} |")
    print("\n```")
    for level in LEVELS:
        print(*commands(Checkpoint.read(network_file(level, set_up(game))).training), sep="\n")
    print("```\n")
    ratio = pairs["champion", "heuristic"]["variance_ratio"]
    print(f"Duplicate deals leave {ratio:.0%} of the variance of `champion` against `heuristic`.\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ids", nargs="*", default=cardclash.games())
    parser.add_argument("--games", type=int, default=50_000, help="for each pair")
    parser.add_argument("--workers", type=int, default=1)
    parser.add_argument("--curves", type=Path)
    arguments = parser.parse_args()
    if arguments.curves:
        runs = {game: [Run.read(Path("runs", game, "champion"))] for game in arguments.ids}
        draw_curves(runs, arguments.curves)
        return
    for game in arguments.ids:
        leaderboard(game, arguments.games, arguments.workers)


if __name__ == "__main__":
    main()
