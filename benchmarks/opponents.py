"""The leaderboards of `docs/opponents.md`: `python benchmarks/opponents.py [GAME...] [--save]`.

`--matches` instead plays the Podmobs champion's other matches, and `--curves FILE` draws the
champions' learning curves from `runs/GAME/champion`.
"""

import argparse
from pathlib import Path

import results
import tables

import cardclash
from cardclash.agents.loading import built_in_agents
from cardclash.agents.shipped import find_shipped, shipped_names
from cardclash.envs.registry import set_up
from cardclash.training.curves import draw_curves
from cardclash.training.run_folder import Run

#: No run was trained or chosen with this seed.
SEED = 1000
#: For each pair. Podmobs' games are long, so it plays fewer.
GAMES, PODMOBS_GAMES = 50_000, 20_000
#: The opponent, the options and the number of games.
PODMOBS_MATCHES = [
    ("search", {}, 400),
    ("heuristic", {"cards": "examples/tidepool.csv"}, 10_000),
    ("heuristic", {"players": 3}, 3600),
    ("heuristic", {"players": 4}, 3600),
]


def score_of(pair: dict) -> dict:
    return {"score": pair["score"], "ci95": pair["ci95"]}


def leaderboard(game: str, games: int, workers: int) -> dict:
    setup = set_up(game)
    # The strongest come first, so that a pair's score is from their side.
    trained = [find_shipped(name, setup).id for name in reversed(shipped_names(setup.game))]
    baselines = [n for n in ("optimal", "heuristic", "random") if n in built_in_agents(setup.game)]
    result = cardclash.evaluate(
        game, trained + baselines, games, SEED, exact=game == "combat", workers=workers
    )
    pairs = {(pair["a"], pair["b"]): pair for pair in result.pairs}
    champion = find_shipped("champion", setup).id
    agents = [
        {key: agent[key] for key in ("name", "rating", "ci95", "exploitability")}
        | {
            "against": {
                b: score_of(pairs[a, b]) for a, b in pairs if a == agent["name"] and b in baselines
            }
        }
        for agent in sorted(result.agents, key=lambda agent: -agent["rating"])
    ]
    return {
        "games": games,
        "seed": SEED,
        "champion": champion,
        "baselines": baselines,
        "agents": agents,
        "variance_ratio": pairs[champion, "heuristic"]["variance_ratio"],
    }


def podmobs_match(opponent: str, options: dict, games: int, workers: int) -> dict:
    champion = find_shipped("champion", set_up("podmobs", **options)).id
    agents = [champion, opponent]
    result = cardclash.evaluate("podmobs", agents, games, SEED, workers=workers, **options)
    asked = {"agent": champion, "opponent": opponent, "options": options, "games": games}
    return asked | score_of(result.pairs[0])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ids", nargs="*", default=cardclash.games())
    parser.add_argument("--games", type=int, help="for each pair")
    parser.add_argument("--workers", type=int, default=1)
    parser.add_argument("--matches", action="store_true")
    parser.add_argument("--curves", type=Path)
    parser.add_argument("--save", action="store_true", help="record the figures for the docs")
    arguments = parser.parse_args()
    if arguments.curves:
        runs = {game: [Run.read(Path("runs", game, "champion"))] for game in arguments.ids}
        draw_curves(runs, arguments.curves)
    elif arguments.matches:
        rows = [podmobs_match(*match, arguments.workers) for match in PODMOBS_MATCHES]
        print(tables.matches(rows))
        if arguments.save:
            results.save("podmobs_matches", {"seed": SEED, "rows": rows})
    else:
        for game in arguments.ids:
            games = arguments.games or (PODMOBS_GAMES if game == "podmobs" else GAMES)
            board = leaderboard(game, games, arguments.workers)
            print(f"{game}\n\n{tables.leaderboard(board)}", flush=True)
            if arguments.save:
                results.save("leaderboards", results.read()["leaderboards"] | {game: board})


if __name__ == "__main__":
    main()
