"""The balance figures on the Podmobs page: `python benchmarks/podmobs_balance.py`."""

import argparse
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.stats import binomtest

import cardclash
from cardclash.envs.engine.games import Games
from cardclash.envs.engine.seeds import spread_seeds
from cardclash.envs.engine.setup import Setup
from cardclash.envs.engine.view import View
from cardclash.envs.podmobs import actions
from cardclash.envs.podmobs.state import LAST_ROUND, Phase
from cardclash.envs.registry import set_up

CHUNK, LONGEST = 2048, 2048
MOVES = {
    "Lucky Draws": (actions.LUCKY_DRAW, actions.ATTACK),
    "attacks": (actions.ATTACK, actions.SUMMON),
    "summons": (actions.SUMMON, actions.SWAP),
    "swaps": (actions.SWAP, actions.PLAY),
    "abilities": (actions.PLAY, actions.PLAY + 3),
    "items": (actions.PLAY + 3, actions.END_TURN),
}


@dataclass(frozen=True)
class Played:
    states: NDArray[np.void]
    won: NDArray[np.bool_]
    #: By game, its actions in order and then -1.
    moves: NDArray[np.int8]


def play(
    setup: Setup, specs: Sequence[str], count: int, seed: int, random_until: int = Phase.DRAFTING
) -> Played:
    """`specs` play one seat each. The phases before `random_until` are played at random."""
    agents = {spec: cardclash.load_agent(spec, setup, seed) for spec in {*specs, "random"}}
    games, moves = Games(setup, count), np.full((count, LONGEST), -1, np.int8)
    games.start(games.rows, spread_seeds(seed, count))
    for rows in np.array_split(games.rows, -(-count // CHUNK)):
        while len(rows := rows[games.states["status"][rows] == 0]):
            movers = np.array(specs, object)[games.player[rows]]
            movers[games.states["phase"][rows] < random_until] = "random"
            for spec in sorted(set(movers)):
                own = rows[movers == spec]
                chosen = agents[spec].act(View.of(games, own))
                moves[own, games.states["steps"][own]] = chosen
                games.advance(own, chosen)
    games.settle(games.rows)
    return Played(games.states, games.rewards > 0.999, moves)


def share(flags: NDArray[Any]) -> str:
    """With Wilson's 95% interval."""
    low, high = binomtest(int(flags.sum()), flags.size).proportion_ci(method="wilson")
    return f"{flags.mean():.2%} ({low:.2%} to {high:.2%})"


def print_components(setup: Setup, played: Played, *kinds: str) -> None:
    components = setup.game.components(played.states, setup.options)
    for kind in kinds:
        names, had = components[kind]
        for number, name in enumerate(names):
            # A region may be on both sides, which says nothing about it.
            alone = had[..., number] & (had[..., number].sum(axis=1, keepdims=True) == 1)
            print(f"  {kind:<8}{name:<16}{share(played.won[alone])}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=20_000, help="for each figure")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--cards", help="a card set in place of the shipped one")
    arguments = parser.parse_args()
    count, seed = arguments.games, arguments.seed
    setup, pair = set_up("podmobs", cards=arguments.cards), ["heuristic"] * 2

    first = play(setup, ["heuristic", "random"], count // 2, seed).won[:, 0]
    second = play(setup, ["random", "heuristic"], count // 2, seed + 1).won[:, 1]
    print(f"The heuristic beats random: {share(np.concatenate([first, second]))}")

    mirror = play(setup, pair, count, seed + 2)
    rounds = mirror.states["rounds"]
    print(f"Between heuristics, over before round {LAST_ROUND}: {share(rounds < LAST_ROUND)}")
    print(f"Between heuristics, Player One wins: {share(mirror.won[:, 0])}")
    print(f"  {rounds.mean():.1f} rounds and {mirror.states['steps'].mean():.0f} decisions a game")

    dealt = play(setup, pair, count, seed + 3, random_until=Phase.PICKING_ITEMS)
    print(f"With mobs dealt at random, Player One wins: {share(dealt.won[:, 0])}")
    made = (
        f"{((start <= dealt.moves) & (dealt.moves < stop)).sum() / count:.1f} {name}"
        for name, (start, stop) in MOVES.items()
    )
    print(f"  a game has {', '.join(made)}")
    print_components(setup, dealt, "mob", "region", "ability")
    print("With items dealt at random too:")
    print_components(setup, play(setup, pair, count, seed + 4, Phase.FIELDING), "item")


if __name__ == "__main__":
    main()
