"""Agents at the table. Envs, training and tournaments all ask their opponents through this."""

import copy
from collections.abc import Sequence
from typing import Self

import numpy as np

from ..engine.actions import as_actions, find_illegal
from ..engine.games import Games, Numbers
from ..engine.seeds import derived_seed
from ..engine.view import View
from ..errors import IllegalActionError
from ..protocol import Agent, is_users


def ask(
    agent: Agent, views: View, blame: str = ""
) -> tuple[Numbers, dict[int, IllegalActionError]]:
    """The agent's moves, and by row what is wrong with any of them.

    The rules trust a move, so a user's is checked against masks that it cannot reach.
    """
    views = views.with_last(agent.needs_events)
    if not is_users(agent):
        return agent.choose(views), {}
    setup, rows, masks = views.setup, views.rows.copy(), views.masks.copy()
    actions = as_actions(setup, agent.choose(views), len(rows))
    return actions, {
        rows.item(place): setup.illegal(actions.item(place), masks[place], blame)
        for place in find_illegal(masks, actions).tolist()
    }


class Seating:
    """The agents at `count` tables, in the order of play from each table's first seat.

    A single agent fills every seat.
    """

    def __init__(self, agents: Sequence[Agent], count: int) -> None:
        self.agents, self._count = list(agents), count

    @classmethod
    def of_opponent(cls, opponent: Agent, players: int, count: int) -> Self:
        """For all seats but a learner's.

        An opponent that follows the game gets a copy for each seat, or it would know two hands.
        """
        copies = players - 2 if opponent.sees_forced_moves else 0
        return cls([opponent, *(copy.deepcopy(opponent) for _ in range(copies))], count)

    @property
    def sees_forced_moves(self) -> bool:
        return any(agent.sees_forced_moves for agent in self.agents)

    def seed(self, seed: int, *keys: int) -> None:
        for place, agent in enumerate(self.agents):
            agent.seed(derived_seed(seed, *keys, place))

    def begin(self, rows: Numbers) -> None:
        """Tell the agents that new games begin at these tables."""
        beginning = np.zeros(self._count, np.bool_)
        beginning[rows] = True
        for agent in self.agents:
            agent.reset(beginning)

    def choose(
        self, games: Games, rows: Numbers, first_seats: Numbers, first_row: int = 0
    ) -> Numbers:
        """A legal action for the mover in each of these games.

        `first_seats` has the first agent's seat in each. Where `games` are only some of the tables,
        they begin at the table `first_row`.
        """
        movers, actions = games.player[rows], np.zeros(len(rows), np.int64)
        places = (movers - first_seats) % games.setup.players % len(self.agents)
        for place, agent in enumerate(self.agents):
            if len(own := np.flatnonzero(places == place)):
                views = View.of(games, rows[own], movers[own], history=agent.needs_events)
                views.rows += first_row
                actions[own], illegal = ask(agent, views, " by the opponent")
                for error in illegal.values():
                    raise error
        return actions
