"""A live game between people and agents."""

import secrets
from collections.abc import Sequence
from typing import Any

from ..agents import Agent
from ..arena.referee import Referee
from ..envs.engine.seeds import checked_seed, derived_seed
from ..envs.engine.setup import Setup
from ..envs.errors import CardclashError
from ..envs.runtime.clock import Clock, checked_move_time
from .record import Departure, RecordedGame
from .replay import Replay

HUMAN = "human"
#: JavaScript's numbers hold this many bits exactly.
SEED_BITS = 53


class Match(RecordedGame):
    """One live game between people and agents.

    Make people's moves with `play`, and call `let_agents_move` for the others.

    Args:
        setup: The game with its options, such as an env's `setup`.
        agents: For each seat, an agent from `load_agent`, or None for a person.
        names: For each seat, the name that the replay will give.
        seed: Decides the deal and the agents' draws. By default it is a secret one.
        move_time: Seconds that a user's agent may take over one move before it forfeits.
        versions: For each seat, the version of a shipped opponent, for the replay.

    Attributes:
        names: As given.
        versions: As given.
        people: The seats that no agent plays.
        moves_made: By seat. A count of all moves would tell how many hidden choices an opponent
            has made.
        failure: What went wrong, if an agent forfeited.

    Example:
        >>> from cardclash.play import Match
        >>> setup = cardclash.make("combat").setup
        >>> opponent = cardclash.load_agent("random", setup)
        >>> match = Match(setup, [None, opponent], ["me", "random"], seed=0)
        >>> while not match.ending:
        ...     match.play(match.legal(0)[0])
        ...     match.let_agents_move()
        >>> match.ending.how
        'played_out'
    """

    def __init__(
        self,
        setup: Setup,
        agents: Sequence[Agent | None],
        names: Sequence[str],
        seed: int | None = None,
        *,
        move_time: float | None = None,
        versions: Sequence[str | None] | None = None,
    ) -> None:
        if len(agents) != setup.players:
            raise CardclashError(f"this game has {setup.players} seats, not {len(agents)}")
        seed = secrets.randbits(SEED_BITS) if seed is None else checked_seed(seed)
        super().__init__(setup, seed, agents)
        self.names = list(names)
        self.move_time = checked_move_time(move_time)
        self.versions = None if versions is None else list(versions)
        clocks = {seat: Clock(name, self.move_time) for seat, name in enumerate(names)}
        self.players = [
            Referee(agent, derived_seed(self.seed, seat), 1, clocks.get(seat)) if agent else None
            for seat, agent in enumerate(agents)
        ]
        self.people = [seat for seat, agent in enumerate(agents) if not agent]
        self.moves_made = [0] * setup.players
        self.failure: str | None = None

    @property
    def agent_to_move(self) -> bool:
        """Whether the game goes on, and it is the turn of an agent or a stand-in."""
        return (seat := self.mover) is not None and bool(self.players[seat] or self.is_out(seat))

    def play(self, action: Any) -> None:
        """Make a move for the seat whose turn it is.

        Args:
            action: Its id or name. An illegal one raises `IllegalActionError` and changes nothing.
        """
        seat = self.games.player.item()
        super().play(action)
        self.moves_made[seat] += 1

    def resume(self, actions: Sequence[int], departures: Sequence[Departure]) -> None:
        """Bring a new match to where one with the same seed had got, without asking for any move.

        A policy gets its state back. Any other agent that remembers begins afresh.

        Args:
            actions: That match's `actions`.
            departures: Its `departures`.
        """
        super().resume(actions, departures)
        for seat, player in enumerate(self.players):
            if player and actions:  # Or it would repeat the draws of its first moves.
                seed = derived_seed(derived_seed(self.seed, seat), len(actions))
                self.players[seat] = player = Referee(player.agent, seed, 1, player.clock)
                if player.can_catch_up:
                    player.catch_up(self.past(seat)(player.needs_events)[:-1])

    def let_agent_move(self) -> None:
        """Let the agent whose turn it is make one move. A user's agent that fails forfeits."""
        if (action := self.stand_in_move) is not None:
            self.play(action)
            return
        seat = self.games.player.item()
        player, legal = self.players[seat], self.legal(seat)
        assert player
        if len(legal) == 1 and not player.agent.sees_forced_moves:
            self.play(legal[0])
            return
        actions = player.choose(self.view(seat))
        if player.failures:
            self.failure = player.failures[0]
            self.give_up(seat, "forfeited")
        else:
            self.play(actions.item())

    def let_agents_move(self) -> None:
        """Let agents move until a person is to move, or the game is over."""
        while self.agent_to_move:
            self.let_agent_move()

    def advance(self, seat: int) -> None:
        """Let agents move until `seat` sees something happen. Hidden choices pass uncounted.

        Args:
            seat: The number of the seat that is watching.
        """
        seen = self.log_length(seat)
        while self.agent_to_move and self.log_length(seat) == seen:
            self.let_agent_move()

    def replay(self) -> Replay:
        """Record the game, which must be over.

        Returns:
            The replay, which shows every hidden card.
        """
        return Replay.of(self, self.names, self.versions)
