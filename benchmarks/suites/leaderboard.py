"""Our baselines on a suite: `python benchmarks/suites/leaderboard.py NAME [AGENT...]`.

`--save` records their rows, and keeps those of the other agents.
"""

import argparse
import sys
import time
from pathlib import Path

import cardclash
from cardclash.arena.suites.catalogue import SUITES

sys.path.insert(0, str(Path(__file__).parents[1]))

import results
import tables

#: A bare `champion` is each game's newest, for which the heuristic drafts from unseen cards.
BASELINES = (
    "champion",
    "champion-v1",
    "champion-v0",
    "medium-v0",
    "easy-v0",
    "heuristic",
    "random",
)


def row_of(suite: str, agent: str) -> dict:
    start = time.process_time()
    found = cardclash.run_suite(suite, agent)
    assert found.official, found.caveats
    row = {key: getattr(found, key) for key in ("score", "ci95", "deals_ci95", "groups", "worst")}
    return row | {"seconds": round(time.process_time() - start, 1)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suite", choices=SUITES)
    parser.add_argument("agents", nargs="*", help="by default, all our baselines")
    parser.add_argument("--save", action="store_true", help="record the figures for the docs")
    arguments = parser.parse_args()
    usual = [*BASELINES, *["champion-v2"] * (arguments.suite == "unseen-cards-v1")]
    board = {agent: row_of(arguments.suite, agent) for agent in arguments.agents or usual}
    print(tables.suite(board))
    if arguments.save:
        boards = results.read().get("suites", {})
        results.save("suites", boards | {arguments.suite: boards.get(arguments.suite, {}) | board})


if __name__ == "__main__":
    main()
