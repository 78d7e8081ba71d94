"""A live game between people and agents."""

import secrets
from collections.abc import Sequence
from typing import Any

import numpy as np

from ..agents import Agent
from ..arena.judges import Judge
from ..arena.referee import Referee
from ..arena.stats.stakes import Stakes
from ..envs.engine.games import Games
from ..envs.engine.rendering import scene_of
from ..envs.engine.seeds import checked_seed, derived_seed
from ..envs.engine.setup import Setup
from ..envs.engine.view import View
from ..envs.errors import CardclashError
from ..envs.runtime.clock import Clock, checked_move_time
from .record import RecordedGame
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
        self._versions = None if versions is None else list(versions)
        clocks = {seat: Clock(name, self.move_time) for seat, name in enumerate(names)}
        self.players = [
            Referee(agent, derived_seed(self.seed, seat), 1, clocks.get(seat)) if agent else None
            for seat, agent in enumerate(agents)
        ]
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
        return Replay.of(self, self.names, self._versions)


def advice(
    agent: Agent, view: View, seed: int | None = None, clock: Clock | None = None
) -> tuple[str, dict[str, float]]:
    """An agent's move and its chance of each legal one. One that cannot say is sure of its move."""
    player, names = Referee(agent, checked_seed(seed), 1, clock), view.setup.action_names
    legal, chances = np.flatnonzero(view.action_mask), None
    if not player.is_users and hasattr(player.agent, "probabilities"):  # So search runs only once.
        # A posted `legal_actions` may allow fewer moves than the state, which some agents go by.
        chances = player.agent.probabilities(view) * view.action_mask
        chances = chances / chances.sum() if chances.any() else view.action_mask / len(legal)
        action = np.random.default_rng(seed).choice(len(names), p=chances / chances.sum())
    else:
        (action,) = player.choose(view)
        for failure in player.failures.values():
            raise CardclashError(f"the agent failed: {failure}")
        chances = player.chances(view)
    if chances is None:
        chances = np.arange(len(names)) == action
    return names[action], {names[each]: float(chances[each]) for each in legal}


def full_advice(
    agent: Agent, view: View, judge: Judge | None, seed: int | None, clock: Clock
) -> dict[str, Any]:
    """With the move in the game's own words, and how the seat stands before it."""
    setup, legal = view.setup, np.flatnonzero(view.action_mask).tolist()
    scene = scene_of(Games.holding(setup, view.states), 0, view.seat, legal)
    share = judge.share_in_view(view) if judge else None
    action, chances = advice(agent, view, seed, clock)
    move = next(each for each in scene.moves if each.action == setup.action_ids[action])
    titles, stakes = {face.id: face.title for face in scene.faces()}, Stakes.of(setup)
    return {
        "action": action,
        "action_id": move.action,
        "probabilities": chances,
        "words": move.label,
        "cards": [titles[each] for each in move.clicks],
        "win_chance": None if stakes.amounts else share,
        "expected_return": None if share is None else stakes.as_return(share),
    }
