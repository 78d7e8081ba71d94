"""One learner against an opponent in every other seat: the core of the single-agent envs."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from ..engine.actions import as_actions, find_illegal
from ..engine.games import Numbers
from ..engine.history import as_observed, history_size, history_spaces, require_events
from ..engine.information_state import TrackedGames, games_for
from ..engine.rendering import seat_number
from ..engine.seeds import NO_SEED, checked_seed, next_seeds, spread_seeds
from ..engine.setup import NotResetError, Setup
from ..errors import CardclashError, note, unknown
from ..protocol import as_agent
from .seating import Seating

ON_ILLEGAL = ("lose", "random", "raise")
OPPONENT_SEEDS = 1
MAX_FALSE_STARTS = 100
#: How many games must have ended before it is said that most are lost to illegal moves.
TELLING_GAMES = 100


@dataclass(frozen=True)
class StepResult:
    """What one step did to the learner, by game. The arrays are the caller's to keep."""

    rewards: NDArray[np.float32]
    terminated: NDArray[np.bool_]
    truncated: NDArray[np.bool_]
    illegal: NDArray[np.bool_]

    @property
    def ended(self) -> Numbers:
        return np.flatnonzero(self.terminated | self.truncated)


class SeatedGames:
    """Between calls, every game waits for the learner or is over for the learner."""

    def __init__(
        self,
        setup: Setup,
        count: int,
        opponent: Any,
        seat: int | str | None = None,
        on_illegal: str = "lose",
        seed: int | None = None,
        recording: bool = False,
        history: int = 0,
    ) -> None:
        if on_illegal not in ON_ILLEGAL:
            raise unknown("on_illegal", on_illegal, ON_ILLEGAL)
        self.setup, self.on_illegal, self.history = setup, on_illegal, history_size(history)
        opponent = as_agent(opponent)
        self.games = games_for([opponent], setup, count, recording, self.history)
        self.seats = np.zeros(count, np.int64)
        self.masks = self.games.buffers(count)[1]
        self.started = self._has_warned = False
        self._ended = self._forfeited = 0
        self._first_seed = checked_seed(seed)
        self._fixed_seat = None if seat is None else seat_number(setup, seat)
        self.seating = Seating.of_opponent(opponent, setup.players, count)

    def set_opponent(self, opponent: Any) -> None:
        """Seat another opponent, which takes over the games in progress."""
        opponent, games = as_agent(opponent), self.games
        if opponent.needs_history and not isinstance(games, TrackedGames):
            raise CardclashError(
                "this opponent needs each game's history, which this env does not keep: "
                "make a new env with it"
            )
        require_events(opponent.needs_events, games.history)
        self.seating = Seating.of_opponent(opponent, self.setup.players, len(games.rows))
        if self.started:
            self.seating.seed(int(games.seeds[0]), OPPONENT_SEEDS)
            self.seating.begin(games.rows)
            games.automatic[:] = self._opponents_automatic(games.rows) | 1 << self.seats

    def reset(self, seed: int | None = None, seeds: Numbers | None = None) -> None:
        """Begin all games anew. `seed` decides the opponent's draws and, by default, `seeds`."""
        games = self.games
        if seed is None and seeds is None and self.started:
            self.restart(games.rows)
            return
        seed = self._first_seed if seed is None else checked_seed(seed)
        self.seating.seed(seed, OPPONENT_SEEDS)
        usual = spread_seeds(seed, len(games.rows))
        if seeds is not None:
            usual = np.where(
                seeds == NO_SEED, next_seeds(games.seeds) if self.started else usual, seeds
            )
        self._begin(games.rows, usual)
        self.started = True

    def restart(self, rows: Numbers, seeds: Numbers | None = None) -> None:
        """Begin some games anew, by default with the ones that follow them."""
        if not len(rows):
            return
        following = next_seeds(self.games.seeds[rows])
        if seeds is not None and (seeds != NO_SEED).any():
            following = np.where(seeds == NO_SEED, following, seeds)
            # Seeding an opponent that follows its games would make it forget the other ones.
            if not self.seating.sees_forced_moves:
                self.seating.seed(int(seeds.max()), OPPONENT_SEEDS)
        self._begin(rows, following)

    def _begin(self, rows: Numbers, seeds: Numbers) -> None:
        games = self.games
        for _ in range(MAX_FALSE_STARTS):
            games.start(rows, seeds)
            self.seats[rows] = self._draw_seats(seeds)
            games.automatic[rows] = self._opponents_automatic(rows)
            self.seating.begin(rows)
            self._play_opponents(rows)
            games.automatic[rows] |= (1 << self.seats[rows]).astype(np.uint8)
            # `reset` has no way to report a game that ended before the learner's first turn.
            rows = rows[games.out[rows, self.seats[rows]]]
            if not len(rows):
                return
            seeds = next_seeds(games.seeds[rows])
        raise CardclashError("the games end before the learner's first turn: raise max_steps")

    def _draw_seats(self, seeds: Numbers) -> Numbers | int:
        if self._fixed_seat is not None:
            return self._fixed_seat
        mixed = seeds.astype(np.uint64)
        for multiplier in (0xBF58476D1CE4E5B9, 0x94D049BB133111EB):
            mixed = (mixed ^ mixed >> np.uint64(29)) * np.uint64(multiplier)
        return (mixed >> np.uint64(32)).astype(np.int64) % self.setup.players

    def _opponents_automatic(self, rows: Numbers) -> Numbers | int:
        return 0 if self.seating.sees_forced_moves else 0xFF ^ 1 << self.seats[rows]

    def step(self, actions: Any, excused: NDArray[np.bool_] | None = None) -> StepResult:
        """Play the learner's actions and the replies. `excused` games sit this step out."""
        self.require_reset()
        games = self.games
        numbers = as_actions(self.setup, actions, len(games.rows))
        illegal = np.zeros(len(games.rows), np.bool_)
        illegal[find_illegal(self.masks, numbers, excused)] = True
        if self.on_illegal == "raise" and illegal.any():
            row = int(illegal.argmax())
            where = f" in game {row}" if len(illegal) > 1 else ""
            raise self.setup.illegal(
                np.ravel(actions)[row : row + 1].item(), self.masks[row], where
            )
        forfeited = illegal & (self.on_illegal == "lose")
        if self.on_illegal == "random" and len(wrong := np.flatnonzero(illegal)):
            numbers = numbers.copy()
            numbers[wrong] = games.any_legal(wrong, self.masks[wrong])
        playing = ~forfeited if excused is None else ~forfeited & ~excused
        rows = games.rows[playing]
        games.advance(rows, numbers[rows])
        self._play_opponents(rows)

        left = games.out[games.rows, self.seats] & playing
        rewards = np.where(left, games.rewards[games.rows, self.seats], np.float32(0))
        truncated = left & games.truncated
        if truncated.any():  # A learner who lost before the cut has had a whole game.
            truncated &= games.states["losers"] >> self.seats & 1 == 0
        rewards[forfeited] = self.setup.payoff_range[0]
        if len(ended := np.flatnonzero(left | forfeited)):
            for opponent in self.seating.agents:
                opponent.hear_results(ended, rewards[ended])
            self._watch_forfeits(len(ended), int(forfeited.sum()))
        return StepResult(rewards, left & ~truncated | forfeited, truncated, illegal)

    def _watch_forfeits(self, ended: int, forfeited: int) -> None:
        self._ended += ended
        self._forfeited += forfeited
        if (
            self._ended >= TELLING_GAMES
            and 2 * self._forfeited > self._ended
            and not self._has_warned
        ):
            self._has_warned = True
            note(
                "most games are being lost to illegal moves, so little can be learned: use the "
                'action mask, or make the env with on_illegal="random" to play a legal move instead'
            )

    def _play_opponents(self, rows: Numbers) -> None:
        games = self.games
        while len(rows):
            games.settle(rows)
            seats = self.seats[rows]
            rows = rows[(games.player[rows] != seats) & ~games.out[rows, seats]]
            if len(rows):
                games.advance(rows, self.seating.choose(games, rows, self.seats[rows] + 1))

    def observe(self) -> Any:
        """The learner's observations, in new arrays. This also brings `masks` up to date."""
        observations, self.masks = self.games.observe(self.games.rows, self.seats)
        return self._with_history(observations, self.games.rows)

    def final_observations(self, rows: Numbers) -> tuple[list[Any], NDArray[np.int8]]:
        """One by one, and their masks."""
        observations, masks = self.games.observe(rows, self.seats[rows])
        return one_by_one(self._with_history(observations, rows)), masks

    def _with_history(self, observations: NDArray[np.float32], rows: Numbers) -> Any:
        if not self.history:
            return observations
        history = self.games.recall(rows, self.seats[rows], self.history)
        return {"observation": observations, **as_observed(history)}

    def observation_space(self) -> "spaces.Space[Any]":
        plain = self.setup.observation_space()
        if not self.history:
            return plain
        return spaces.Dict([("observation", plain), *history_spaces(self.history).items()])

    def require_reset(self) -> None:
        if not self.started:
            raise NotResetError


def one_by_one(observations: Any) -> list[Any]:
    """Each game's own, from an array or from a dict of arrays."""
    if not isinstance(observations, dict):
        return list(observations)
    by_game = zip(*observations.values(), strict=True)
    return [dict(zip(observations, parts, strict=True)) for parts in by_game]
