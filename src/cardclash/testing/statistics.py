"""Random-play statistics, to hold against known values."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..envs.engine.actions import sample_legal
from ..envs.engine.games import Games
from ..envs.engine.seeds import spread_seeds
from ..envs.registry import set_up
from ..factories import AnyGame


@dataclass(frozen=True)
class RandomPlay:
    """What `random_play` returns. Each array has one entry per game.

    Attributes:
        rewards: What each seat won.
        decisions: The moves of all seats, forced ones included.
        final_states: The whole state at the end.

    Example:
        >>> from cardclash.testing import random_play
        >>> random_play("combat", 100).rewards.shape
        (100, 2)
    """

    rewards: NDArray[np.float32]
    decisions: NDArray[np.int32]
    final_states: NDArray[np.void]


def random_play(game: AnyGame, count: int, seed: int = 0, **options: Any) -> RandomPlay:
    """Play games to their ends with uniformly random moves, to compare with known statistics.

    Args:
        game: An id, a `Game`, or an env's `setup`.
        count: How many games.
        seed: Decides the games and the moves.
        **options: The game's options.

    Returns:
        A `RandomPlay`.

    Example:
        >>> from cardclash.testing import random_play
        >>> bool(random_play("combat", 100).decisions.min() >= 6)
        True
    """
    games, rng = Games(set_up(game, **options), count), np.random.default_rng(seed)
    games.start(games.rows, spread_seeds(seed, count))
    for rows in np.array_split(games.rows, -(-count // 4096)):
        while len(rows := rows[games.states["status"][rows] == 0]):
            games.advance(rows, sample_legal(games.observe(rows, games.player[rows])[1], rng))
    games.settle(games.rows)
    return RandomPlay(games.rewards, games.states["steps"], games.states)
