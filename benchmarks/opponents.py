"""The leaderboards of `docs/opponents.md`: `python benchmarks/opponents.py [GAME...] [--save]`.

`--matches` instead plays the Podmobs champion's other matches, and `--curves FILE` draws the
champions' learning curves from `runs/GAME/champion`.
"""

import argparse
from pathlib import Path
from typing import NamedTuple

import results
import tables

import cardclash
from cardclash.agents.shipped import find_shipped, shipped_ids
from cardclash.agents.spec import AgentSpec, built_in_agents, shipped_names
from cardclash.arena.match import Block
from cardclash.arena.stats.stakes import Stakes
from cardclash.arena.tally import Tally
from cardclash.envs.registry import set_up
from cardclash.envs.runtime.processes import open_workers
from cardclash.training.run.curves import draw_curves, panels_by_name
from cardclash.training.run.folder import Run

#: No run was trained or chosen with this seed.
SEED = 1000
#: For each pair. Podmobs' games are long, so it plays fewer.
GAMES, PODMOBS_GAMES = 50_000, 8000
#: Training draws its sets from lower seeds.
UNTRAINED = "200000000..200009999"


class Match(NamedTuple):
    agent: str
    opponent: str
    games: int
    options: dict = {}  # noqa: RUF012 - a field's default.
    random_draft: bool = False


GENERATED = {"card_seeds": UNTRAINED, "card_effects": "basic"}
PODMOBS_MATCHES = [
    Match("champion", "champion-v1", 20_000),
    Match("champion", "champion-v1", 6000, {"cards": "examples/tidepool.csv"}),
    Match("champion", "champion-v1", 6000, GENERATED),
    Match("champion", "heuristic", 6000, GENERATED),
    Match("champion", "heuristic", 6000, GENERATED | {"card_effects": "all"}),
    Match("champion", "heuristic", 6000, {"cards": "carnival"}),
    Match("champion", "heuristic", 6000, random_draft=True),
    Match("champion+lookahead", "champion-v1", 600),
    Match("master", "champion-v0", 400),
    *(
        Match("champion", opponent, 3600, {"players": players} | cards)
        for players in (3, 4)
        for opponent, cards in [("champion-v1", {}), ("heuristic", {}), ("heuristic", GENERATED)]
    ),
]
# With other cards the heuristic drafts for `champion`, so the network also plays those alone.
PODMOBS_MATCHES += [
    match._replace(agent="champion-v2")
    for match in PODMOBS_MATCHES
    if match.options.keys() & {"cards", "card_seeds"}
]


def score_of(pair: dict) -> dict:
    return {"score": pair["score"], "ci95": pair["ci95"]}


def leaderboard(game: str, games: int, workers: int) -> dict:
    setup = set_up(game)
    # The strongest come first, so that a pair's score is from their side.
    trained = [find_shipped(name, setup).id for name in reversed(shipped_names(setup.game))]
    champions = sorted(name for name in shipped_ids(setup.game) if name.startswith("champion"))
    trained = list(dict.fromkeys([*reversed(champions), *trained]))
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


def podmobs_match(match: Match, workers: int) -> dict:
    setup = set_up("podmobs_open", **match.options)
    specs = [str(AgentSpec.parse(spec).resolve(setup)) for spec in (match.agent, match.opponent)]
    agents, tally = (
        [cardclash.load_agent(spec, setup) for spec in specs],
        Tally(0, 1, Stakes.of(setup)),
    )
    deals = range(match.games // setup.players)
    blocks = Block(setup, *agents, SEED, deals, random_draft=match.random_draft).split()
    with open_workers(workers) as run_all:
        for played in run_all(blocks):
            tally.add(played)
    row = match._asdict() | dict(zip(("agent", "opponent"), specs, strict=True))
    return row | {"score": tally.score.value, "ci95": tally.score.interval()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    ids = [game for game in cardclash.games() if game != "podmobs_open"]  # It shares Podmobs'.
    parser.add_argument("ids", nargs="*", default=ids)
    parser.add_argument("--games", type=int, help="for each pair")
    parser.add_argument("--workers", type=int, default=1)
    parser.add_argument("--matches", action="store_true")
    parser.add_argument("--curves", type=Path)
    parser.add_argument("--save", action="store_true", help="record the figures for the docs")
    arguments = parser.parse_args()
    if arguments.curves:
        runs = {game: [Run.read(Path("runs", game, "champion"))] for game in arguments.ids}
        draw_curves(panels_by_name(runs), arguments.curves)
    elif arguments.matches:
        rows = [podmobs_match(match, arguments.workers) for match in PODMOBS_MATCHES]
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
