"""What the checks share."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..envs.adapters.aec import CardclashEnv
from ..envs.engine.actions import sample_legal
from ..envs.engine.games import Games
from ..envs.engine.setup import Setup
from ..envs.engine.view import View


class ConformanceError(AssertionError):
    """A game breaks the contract. The message says how.

    Example:
        >>> from cardclash.testing import ConformanceError, check_playthrough
        >>> try:
        ...     check_playthrough("combat", "missing.txt")
        ... except ConformanceError as error:
        ...     print(error)
        there is no missing.txt: set CARDCLASH_UPDATE_GOLDEN=1 to write it
    """


def require(condition: Any, failure: str) -> None:
    if not condition:
        raise ConformanceError(failure)


def same(first: Any, second: Any) -> bool:
    return bool(np.array_equal(first, second))


def scripted(view: View) -> int:
    """A varied but repeatable move, so that every adapter can be asked for the same game."""
    legal = np.flatnonzero(view.action_mask)
    digest = int(view.observation.view(np.uint32).sum(dtype=np.uint64)) % 1_000_003
    return int(legal[digest % len(legal)])


def play_out(env: CardclashEnv, limit: int | None = None) -> tuple[list[Any], dict[str, float]]:
    """Play on with `scripted`. Returns each decision, and the rewards that `last` gave."""
    decisions: list[Any] = []
    rewards = dict.fromkeys(env.possible_agents, 0.0)
    for agent in env.agent_iter(limit or 2**62):
        seen, reward, terminated, truncated, _ = env.last()
        rewards[agent] += reward
        if terminated or truncated:
            env.step(None)
            continue
        view = env.view()
        action = scripted(view)
        decisions.append((view.seat, seen["observation"].tobytes(), view.legal_actions, action))
        env.step(action)
    return decisions, rewards


def random_positions(setup: Setup, count: int) -> Iterator[Games]:
    """The same `count` games after each round of random moves, from their start to their end."""
    games, rng = Games(setup, count), np.random.default_rng(0)
    games.start(games.rows, games.rows + 1)
    while True:
        yield games
        if games.states["status"].all():
            return
        masks = games.observe(games.rows, games.player)[1]
        stuck = ~masks.any(axis=1) & (games.states["status"] == 0)
        require(not stuck.any(), "a player is to move but has no legal action")
        games.advance(games.rows, sample_legal(masks, rng))


def random_states(setup: Setup, count: int) -> NDArray[np.void]:
    """Every state that `count` random games pass through, once each."""
    states = np.concatenate([games.states.copy() for games in random_positions(setup, count)])
    return states.take(np.unique(states[["seed", "steps"]], return_index=True)[1])
