"""One game with its moves so far. Live matches and replays are both built on this."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict

from ..arena.absences import Absences
from ..envs.contract import seat_name
from ..envs.contract.scene import Scene
from ..envs.engine import rendering
from ..envs.engine.games import Games
from ..envs.engine.information_state import games_for
from ..envs.engine.setup import Setup
from ..envs.engine.view import View
from ..envs.errors import CardclashError

RECENT_MOVES, IMAGINED_WORLDS = 128, 256


class Conclusion(BaseModel):
    """How a game ended.

    Attributes:
        how: `played_out`, `truncated` (by `max_steps`), `conceded` or `forfeited`.
        seat: Whose conceding or forfeiting ended it.
    """

    model_config = ConfigDict(frozen=True, extra="forbid")

    how: Literal["played_out", "truncated", "conceded", "forfeited"]
    seat: int | None = None


class Departure(BaseModel):
    """A seat's giving up.

    Attributes:
        how: `conceded` or `forfeited`.
        seat: Who did.
        after: The number of moves that had been made.
    """

    model_config = ConfigDict(frozen=True, extra="forbid")

    how: Literal["conceded", "forfeited"]
    seat: int
    after: int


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
        departures: Who has conceded or forfeited, and when.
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
        self.departures: list[Departure] = []
        self._absences = Absences(self.games)
        self.ending: Conclusion | None = None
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
            True if it has been put out or has given up, or the game has ended.
        """
        return bool(self.games.out[0, seat] or self._absences.gone[0, seat])

    @property
    def stand_in_move(self) -> int | None:
        """The move to make for the mover, if that seat has given up and the game still needs it."""
        if not self.departures or self.mover is None or not self.is_out(self.mover):
            return None
        return int(self._absences.stand_in_moves(self.games.rows)[0])

    def legal(self, seat: int | None) -> list[int]:
        """List a seat's moves.

        Args:
            seat: The seat's number, or None for a watcher.

        Returns:
            The legal action ids, of which there are none unless the seat is to move.
        """
        if seat is None or seat != self.mover or (self.departures and self.is_out(seat)):
            return []
        return np.flatnonzero(self.mask).tolist()

    def play(self, action: Any) -> None:
        """Make a move for the seat whose turn it is.

        Args:
            action: Its id or name. An illegal one raises `IllegalActionError` and changes nothing.
        """
        number = self.setup.legal_action(action, self.mask)
        self.actions.append(number)
        self.recent.append((self.games.states.take(self.games.rows), self.games.log.total))
        if self.games.advance(self.games.rows, np.array([number], np.int64)) or self.departures:
            self._absences.follow(self.games.rows)
            self._settle()
        if self.games.terminated[0] or self.games.truncated[0]:
            self.ending = Conclusion(how="truncated" if self.games.truncated[0] else "played_out")
        self._look()

    def give_up(
        self, seat: int, how: Literal["conceded", "forfeited"], ends_game: bool = False
    ) -> None:
        """Put a seat out, with the worst payoff. The others play on, unless only one is left.

        Args:
            seat: Who gives up.
            how: Whether a person conceded or an agent forfeited.
            ends_game: Whether the others stop too, and share the win.
        """
        if seat not in range(self.setup.players) or self.is_out(seat):
            raise CardclashError(f"seat {seat} is not in the game, so it cannot give up")
        self.departures.append(Departure(how=how, seat=seat, after=len(self.actions)))
        self._absences.add(0, seat, ends_game)
        self._settle()
        if self.games.terminated[0]:
            self.ending = Conclusion(how=how, seat=seat)
        self._look()

    def _settle(self) -> None:
        self.games.settle(self.games.rows)
        rewards = self.rewards + self.games.rewards[0].astype(float)
        rewards[self._absences.gone[0]] = self.setup.payoff_range[0]
        self.rewards = self._absences.payoffs.get(0, rewards).round(6).tolist()

    def view(self, seat: int) -> View:
        """Show the game as an agent would see it.

        Args:
            seat: The seat's number.

        Returns:
            What that seat may know.
        """
        return View.of(self.games, self.games.rows, np.array([seat], np.int64), batched=False)

    def resume(self, actions: Sequence[int], departures: Sequence[Departure]) -> None:
        """Bring a new game to where one with the same seed had got.

        Args:
            actions: That game's `actions`.
            departures: Its `departures`.
        """
        deque(self._replaying(actions, departures), maxlen=0)

    def _replaying(
        self, actions: Sequence[int], departures: Sequence[Departure]
    ) -> Iterator[int | None]:
        """Yields the mover before each move."""
        for made in range(len(actions) + 1):
            for each in departures:
                if each.after == made:
                    self.give_up(each.seat, each.how)
            if made < len(actions):
                yield self.mover
                self.play(actions[made])

    def past(self, seat: int) -> Callable[[int], list[View]]:
        """Keep what an agent needs that takes a seat now, whatever this game goes on to do.

        Args:
            seat: The seat's number.

        Returns:
            A function from the agent's `needs_events` to the views of the seat's turns so far, and
            its view of the present.
        """
        setup, seed, moves = self.setup, self.seed, (list(self.actions), list(self.departures))

        def views(events: int) -> list[View]:
            game = RecordedGame(setup, seed)
            game.games.history = events
            earlier = [game.view(seat) for mover in game._replaying(*moves) if mover == seat]
            return [*earlier, game.view(seat)]

        return views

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
        return self.games.log.count(seat)

    @property
    def standing(self) -> str:
        """Who is to move, or how the game ended."""
        gave_up = {each.seat: f"{seat_name(each.seat)} has {each.how}" for each in self.departures}
        if gave_up and self.ending and self.setup.game.payoff:
            paid = (f"{who}, and pays {-self.rewards[seat]:g}." for seat, who in gave_up.items())
            return " ".join(paid)
        return ". ".join([*gave_up.values(), rendering.standing(self.games, 0)])

    def is_openly_forced(self, onlookers: Iterable[int]) -> bool:
        """Tell whether the mover has only one move, and others can see that it must be so.

        Playing any other forced move at once would tell them what is not in the mover's hand.

        Args:
            onlookers: The seats that must be able to see it.

        Returns:
            True if there is one move in the game, and in every world that they imagine.
        """

        def can_see(seat: int) -> bool:
            imagined = self.view(seat).sample_worlds(IMAGINED_WORLDS, 0).records()
            worlds = Games.holding(self.setup, imagined)
            return bool((worlds.observe(worlds.rows, worlds.player)[1].sum(axis=1) == 1).all())

        return len(self.legal(self.mover)) == 1 and all(map(can_see, onlookers))
