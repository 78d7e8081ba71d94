"""A live game between people and agents."""

import secrets
from collections.abc import Sequence
from typing import Any

import numpy as np

from ..agents import Agent
from ..arena.referee import Player, is_users
from ..envs.engine.seeds import checked_seed, derived_seed
from ..envs.engine.setup import Setup
from ..envs.engine.view import View
from ..envs.errors import CardclashError
from .record import RecordedGame
from .replay import Replay

HUMAN = "human"
#: JavaScript's numbers hold this many bits exactly.
SEED_BITS = 53


class Match(RecordedGame):
    """`agents` and `names` go by seat, with None for a person."""

    def __init__(
        self,
        setup: Setup,
        agents: Sequence[Agent | None],
        names: Sequence[str],
        seed: int | None = None,
    ) -> None:
        if len(agents) != setup.players:
            raise CardclashError(f"this game has {setup.players} seats, not {len(agents)}")
        super().__init__(setup, secrets.randbits(SEED_BITS) if seed is None else checked_seed(seed))
        self.names = list(names)
        self.players = [
            agent and Player(agent, derived_seed(self.seed, seat), 1)
            for seat, agent in enumerate(agents)
        ]
        #: By seat. A count of all moves would tell how many hidden choices an opponent has made.
        self.moves_made = [0] * setup.players
        #: What went wrong, if an agent forfeited.
        self.failure: str | None = None

    @property
    def agent_to_move(self) -> bool:
        return self.mover is not None and self.players[self.mover] is not None

    def play(self, action: Any) -> None:
        seat = self.games.player.item()
        super().play(action)
        self.moves_made[seat] += 1

    def let_agent_move(self) -> None:
        seat = self.games.player.item()
        player, legal = self.players[seat], self.legal(seat)
        assert player
        if len(legal) == 1 and not player.agent.sees_forced_moves:
            self.play(legal[0])
            return
        actions, errors = player.ask(self.view(seat))
        if errors:
            self.failure = errors[0]
            self.give_up(seat, "forfeited")
        else:
            self.play(actions.item())

    def let_agents_move(self) -> None:
        """Until a person is to move, or the game is over."""
        while self.agent_to_move:
            self.let_agent_move()

    def advance(self, seat: int) -> None:
        """Let agents move until `seat` sees something happen. Hidden choices pass uncounted."""
        seen = self.log_length(seat)
        while self.agent_to_move and self.log_length(seat) == seen:
            self.let_agent_move()

    def replay(self) -> Replay:
        return Replay.of(self, self.names)


def advice(agent: Agent, view: View, seed: int | None = None) -> tuple[str, dict[str, float]]:
    """An agent's move and its chance of each legal one. One that cannot say is sure of its move."""
    player, names = Player(agent, checked_seed(seed), 1), view.setup.action_names
    legal, chances = np.flatnonzero(view.action_mask), None
    if not is_users(agent) and hasattr(player.agent, "probabilities"):  # So search runs only once.
        chances = player.agent.probabilities(view)
        action = np.random.default_rng(seed).choice(len(names), p=chances / chances.sum())
    else:
        (action,), errors = player.ask(view)
        if errors:
            raise CardclashError(f"the agent failed: {errors[0]}")
        chances = player.chances(view)
    if chances is None:
        chances = np.arange(len(names)) == action
    return names[action], {names[each]: float(chances[each]) for each in legal}
