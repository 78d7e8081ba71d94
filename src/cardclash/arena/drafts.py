"""Random drafts."""

from collections.abc import Iterator

import numpy as np

from ..envs.engine.games import Games, Numbers


def draft_at_random(games: Games) -> Iterator[tuple[Numbers, Numbers]]:
    """Make every pick of the draft, and yield the rows and actions of each round of picks."""
    drafting, states = games.setup.game.drafting, games.states
    while drafting and len(rows := np.flatnonzero(drafting(states) & (states["status"] == 0))):
        actions = games.any_legal(rows, games.observe(rows, games.player[rows])[1])
        games.advance(rows, actions)
        yield rows, actions
