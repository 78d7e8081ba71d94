"""How an agent plays Podmobs against itself: `python benchmarks/podmobs_play.py [AGENT]`."""

import argparse
from collections import Counter

import numpy as np
from podmobs_balance import MOVES, play, share

from cardclash.envs.podmobs import actions, shipped_cards
from cardclash.envs.podmobs.state import LAST_ROUND
from cardclash.envs.registry import set_up

SEED = 1000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("agent", nargs="?", default="champion")
    parser.add_argument("--games", type=int, default=4_000)
    arguments = parser.parse_args()
    played = play(set_up("podmobs"), [arguments.agent] * 2, arguments.games, SEED)
    cards, rounds = shipped_cards(), played.states["rounds"]
    print(f"Player One wins {share(played.won[:, 0])}")
    print(f"{rounds.mean():.1f} rounds a game; over before the last: {share(rounds < LAST_ROUND)}")
    for name, (start, stop) in MOVES.items():
        counts = ((start <= played.moves) & (played.moves < stop)).sum(axis=1) / 2
        error = 1.96 * counts.std() / np.sqrt(len(counts))
        print(f"{counts.mean():.2f} ± {error:.2f} {name} for each player")
    names = [mob.name for mob in cards.mobs] + [""] * (actions.PICK_ITEM - len(cards.mobs))
    names += [item.name for item in cards.items]

    def listed(picks: np.ndarray, most: int | None) -> str:
        common = Counter(picks.ravel().tolist()).most_common(most)
        return ", ".join(f"{names[action]} {count / len(picks):.0%}" for action, count in common)

    for pick in range(14):
        print(f"Pick {pick + 1}: {listed(played.moves[:, pick], 4)}")
    print(f"In all: {listed(played.moves[:, :14], None)}")


if __name__ == "__main__":
    main()
