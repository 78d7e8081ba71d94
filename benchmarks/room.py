"""How much room PokéWar leaves above its heuristic: `python benchmarks/room.py`.

A player who knows that it meets the heuristic tries every legal move in the same imagined worlds,
which the heuristic then finishes. It changes the heuristic's move only for one that is clearly
better. Its score is a floor for the room. Play-outs of whole games are long and tell little, so it
starts to think when few cards are left.
"""

import argparse

import numpy as np
import tables

import cardclash
from cardclash.agents.heuristics import find_heuristic
from cardclash.agents.heuristics.play_out import play_out
from cardclash.envs.engine.games import Games

GAME, SEED, STANDARD_ERRORS = "pokewar_tactical", 1000, 1.5


class Improver:
    def __init__(self, cards: int, worlds: int) -> None:
        self.cards, self.worlds = cards, worlds
        self.heuristic = cardclash.load_agent("heuristic", GAME)
        self.generator = np.random.default_rng(0)

    def act(self, view) -> int:
        usual, actions = self.heuristic.act(view), np.flatnonzero(view.masks[0])
        left = (view["held"] + view["deck_size"] + view["winners"]).sum()
        if len(actions) == 1 or left > self.cards:
            return usual
        deal, dice = self.generator.integers(2**62, size=2).tolist()
        imagined = view.sample_worlds(self.worlds, deal).records()
        gains = np.array([self._payoffs(view, imagined, action, dice) for action in actions])
        gains -= gains[actions == usual]
        sure = gains.mean(axis=1) - STANDARD_ERRORS * gains.std(axis=1) / np.sqrt(self.worlds)
        return int(actions[sure.argmax()]) if sure.max() > 0 else usual

    def _payoffs(self, view, imagined, action: int, dice: int) -> np.ndarray:
        games = Games.holding(view.setup, imagined)
        games.advance(games.rows, np.full(self.worlds, action))
        payoffs = play_out(find_heuristic(view.setup.game), games, np.random.default_rng(dice))
        return payoffs[:, view.seats[0]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=1000)
    parser.add_argument("--cards", type=int, default=16, help="left, at most, when it thinks")
    parser.add_argument("--worlds", type=int, default=200)
    arguments = parser.parse_args()
    agents = {"improver": Improver(arguments.cards, arguments.worlds), "heuristic": "heuristic"}
    result = cardclash.evaluate(GAME, agents, arguments.games, SEED)
    print(tables.estimate(result.pairs[0], "score"))


if __name__ == "__main__":
    main()
