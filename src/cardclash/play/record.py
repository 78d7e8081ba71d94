"""One game with its moves so far. Live matches and replays are both built on this."""

from collections import deque
from collections.abc import Iterable
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict

from ..arena.stats.stakes import Stakes
from ..envs.contract import end_game, lose, seat_name
from ..envs.contract.scene import Scene
from ..envs.engine import rendering
from ..envs.engine.setup import Setup
from ..envs.engine.tracker import games_for
from ..envs.engine.view import View

RECENT_MOVES = 128


class Ending(BaseModel):
    """How a game ended.

    Attributes:
        how: `played_out`, `truncated` (by `max_steps`), `conceded` or `forfeited`.
        seat: Who conceded or forfeited.
    """

    model_config = ConfigDict(frozen=True, extra="forbid")

    how: Literal["played_out", "truncated", "conceded", "forfeited"]
    seat: int | None = None


class RecordedGame:
    """One game with its moves so far. `Replay.positions` yields one, and a `Match` is one.

    Args:
        setup: The game with its options, such as an env's `setup`.
        seed: Decides the deal and the dice.
        agents: Those who will be shown its views, in case one needs its history.

    Attributes:
        setup: As given.
        seed: As given.
        actions: The ids of the moves so far.
        ending: How the game ended, or None while it goes on.
        rewards: What each seat has won or lost: 0 until it leaves the game.

    Example:
        >>> from cardclash.play.record import RecordedGame
        >>> game = RecordedGame(cardclash.make("combat").setup, seed=0)
        >>> game.play(game.legal(game.mover)[0])
        >>> len(game.actions), game.ending
        (1, None)
    """

    def __init__(self, setup: Setup, seed: int, agents: Iterable[Any] = ()) -> None:
        self.setup, self.seed = setup, seed
        self.games = games_for(agents, setup, 1, recording=True)
        self.games.start(self.games.rows, np.array([seed], np.int64))
        self.actions: list[int] = []
        #: Before each of the latest moves: the state, and the number of events so far.
        self.recent: deque[tuple[NDArray[np.void], int]] = deque(maxlen=RECENT_MOVES)
        self.ending: Ending | None = None
        self.rewards = [0.0] * setup.players
        self._look()
        self.view(0)  # Whoever starts a game waits for all the compiling, and no later caller.
        self.games.advance(self.games.rows[:0], self.games.rows[:0])
        self._settle()

    def _look(self) -> None:
        self.mask = self.games.observe(self.games.rows, self.games.player)[1][0]

    @property
    def mover(self) -> int | None:
        """The seat that is to move, or None once the game is over."""
        return None if self.ending else self.games.player.item()

    def is_out(self, seat: int) -> bool:
        """Tell whether the game is over for a seat.

        Args:
            seat: The seat's number.

        Returns:
            True if it has been put out, or the game has ended.
        """
        return bool(self.games.out[0, seat])

    def legal(self, seat: int | None) -> list[int]:
        """List a seat's moves.

        Args:
            seat: The seat's number, or None for a watcher.

        Returns:
            The legal action ids, of which there are none unless the seat is to move.
        """
        return np.flatnonzero(self.mask).tolist() if seat == self.games.player.item() else []

    def play(self, action: Any) -> None:
        """Make a move for the seat whose turn it is.

        Args:
            action: Its id or name. An illegal one raises `IllegalActionError` and changes nothing.
        """
        number = self.setup.legal_action(action, self.mask)
        self.actions.append(number)
        self.recent.append((self.games.states.take(self.games.rows), self.games.history.total))
        if self.games.advance(self.games.rows, np.array([number], np.int64)):
            self._settle()
        if self.games.terminated[0] or self.games.truncated[0]:
            self.ending = Ending(how="truncated" if self.games.truncated[0] else "played_out")
        self._look()

    def give_up(self, seat: int, how: Literal["conceded", "forfeited"]) -> None:
        """End the game with a loss for one seat. No rule says how to play on without it.

        The others share the win. In a game that pays amounts, the seat pays the worst payoff.

        Args:
            seat: Who gives up.
            how: Whether a person conceded or an agent forfeited.
        """
        state = self.setup.game.state(self.games.states[0])
        lose(state, self.setup.table, seat)
        end_game(state)
        self.ending = Ending(how=how, seat=seat)
        self._settle()
        if (stakes := Stakes.of(self.setup)).amounts:
            self.rewards = stakes.forfeit(np.arange(stakes.players) == seat).round(6).tolist()
        self._look()

    def _settle(self) -> None:
        self.games.settle(self.games.rows)
        self.rewards = (self.rewards + self.games.rewards[0].astype(float)).round(6).tolist()

    def view(self, seat: int) -> View:
        """Show the game as an agent would see it.

        Args:
            seat: The seat's number.

        Returns:
            What that seat may know.
        """
        return self.games.view(self.games.rows, np.array([seat], np.int64), batched=False)

    def scene(self, seat: int | None) -> Scene:
        """Describe the position for drawing.

        Args:
            seat: Whose eyes to see it through. None shows every card.

        Returns:
            The cards, meters and moves.
        """
        return rendering.scene_of(self.games, 0, seat, self.legal(seat))

    def log(self, seat: int | None, start: int = 0) -> list[str]:
        """Tell what has happened.

        Args:
            seat: Tell only what this seat saw. None tells everything.
            start: The number of lines to skip.

        Returns:
            One line for each event.
        """
        return rendering.narration(self.games, seat, start)

    def log_length(self, seat: int | None) -> int:
        """Count the lines of `log`.

        Args:
            seat: As for `log`.

        Returns:
            The number of events that the seat has seen.
        """
        return self.games.history.count(seat)

    @property
    def standing(self) -> str:
        """Who is to move, or how the game ended."""
        ending, standing = self.ending, rendering.standing(self.games, 0)
        if ending is None or ending.seat is None:
            return standing
        gave_up = f"{seat_name(ending.seat)} has {ending.how}"
        if self.setup.game.payoff is not None:
            return f"{gave_up}, and pays {-self.rewards[ending.seat]:g}."
        return f"{gave_up}. {standing}"
