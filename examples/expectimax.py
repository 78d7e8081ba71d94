"""A search of your own, in a page: `python examples/expectimax.py`.

For each legal move it imagines the hidden cards, lists every way that the dice can fall, and rates
the positions that follow. Here that is one move of Podmobs, rated by the health that is left.
"""

import numpy as np

import cardclash

WORLDS = 8


def rating(games, seat):
    """What each position is worth to `seat`: its result, or else its lead in health."""
    health = games.records()["mobs"]["health"].sum(axis=2)
    lead = health[:, seat] - health[:, 1 - seat]
    return np.where(games.turn.out[:, seat], 1000 * games.turn.rewards[:, seat], lead)


def expectimax(view):
    moves = np.flatnonzero(view.action_mask)
    worlds = view.sample_worlds(WORLDS, seed=0)
    # Every move is tried in the same worlds, so that the luck of the cards cancels.
    tried = worlds.clone(np.tile(np.arange(WORLDS), len(moves)))
    found = tried.outcomes(moves.repeat(WORLDS))
    expected = np.bincount(found.source, found.chance * rating(found.games, view.seat))
    return moves[expected.reshape(len(moves), WORLDS).mean(axis=1).argmax()]


if __name__ == "__main__":
    print(cardclash.evaluate("podmobs", [expectimax, "random"], games=40))
