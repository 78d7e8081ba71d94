"""Random games of `podmobs_open` on generated sets, in search of a broken invariant or a leak.

python benchmarks/house_rules/generated_cards.py

At every move, the observation must be in bounds and a move legal. At every eighth, dealing the
secrets anew must change nothing that a seat sees. Each game is audited at one random move, or at
its end if that comes first, and its rewards must sum to zero. It stops at the first failure.
"""

import argparse

import numpy as np

from cardclash.envs.engine.actions import sample_legal
from cardclash.envs.engine.chance import words_of
from cardclash.envs.engine.games import Games
from cardclash.envs.engine.setup import Setup
from cardclash.envs.engine.view import View
from cardclash.envs.registry import set_up
from cardclash.testing.rules_checks import check_state
from cardclash.testing.support import require, same

SETS_AT_ONCE, LEAK_EVERY, LATEST_AUDIT = 10, 8, 250


def check_leaks(games: Games, rows: np.ndarray, rng: np.random.Generator) -> None:
    seats = rng.integers(games.setup.players, size=len(rows))
    true = View.of(games, rows, seats)
    other = true.sample_worlds(1, int(rng.integers(2**62))).records()
    imagined = View.of(Games(games.setup, len(rows), states=other), seats=seats)
    require(same(true.observations, imagined.observations), "an observation leaks")
    require(same(true.masks, imagined.masks), "a mask leaks")
    require(same(words_of(true.states), words_of(imagined.states)), "a redacted state leaks")


def play(setup: Setup, count: int, rng: np.random.Generator) -> tuple[int, set[int]]:
    """The moves that were made, and the seeds of the sets."""
    games, layout = Games(setup, count), setup.layout
    games.start(games.rows, rng.integers(2**62, size=count))
    seeds, firsts = np.unique(games.states["drawn"]["seed"], return_index=True)
    cards = {
        seed: setup.game.cards(setup.state_type(games.states[row]), setup.table)
        for seed, row in zip(seeds, firsts, strict=True)
    }
    due, move = rng.integers(LATEST_AUDIT, size=count), 0
    while len(rows := np.flatnonzero(games.states["status"] == 0)):
        seen, masks = games.observe(rows, games.player[rows])
        inside = (layout.low <= seen.min(axis=0)) & (seen.max(axis=0) <= layout.high)
        require(inside.all(), f"the observation leaves its bounds at {np.flatnonzero(~inside)}")
        require(masks.any(axis=1).all(), "no move is legal")
        check_leaks(games, rows[(rows + move) % LEAK_EVERY == 0], rng)
        games.advance(rows, sample_legal(masks, rng))
        ended = games.states["status"][rows] != 0
        for state in games.states[rows[(due[rows] == move) | (ended & (due[rows] > move))]]:
            check_state(setup, state, cards[state["drawn"]["seed"]], f"in game {state['seed']}")
        move += 1
    games.settle(games.rows)
    require(games.terminated.all(), "a game was cut short")
    require(np.allclose(games.rewards.sum(axis=1), 0, atol=1e-6), "rewards do not sum to zero")
    return int(games.states["steps"].sum()), set(seeds.tolist())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sets", type=int, default=1000)
    parser.add_argument("--games", type=int, default=100, help="for each set, on average")
    arguments = parser.parse_args()
    rng, games, moves, sets = np.random.default_rng(0), 0, 0, set()
    for block, first in enumerate(range(0, arguments.sets, SETS_AT_ONCE)):
        seeds = range(first, min(first + SETS_AT_ONCE, arguments.sets))
        setup = set_up("podmobs_open", card_seeds=seeds, players=(2, 2, 3, 2, 4)[block % 5])
        made, drawn = play(setup, arguments.games * len(seeds), rng)
        games, moves, sets = games + arguments.games * len(seeds), moves + made, sets | drawn
    print(f"{games:,} games on {len(sets):,} sets, {moves:,} moves: no fault")


if __name__ == "__main__":
    main()
