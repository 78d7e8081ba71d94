"""One game with its moves so far. Live matches and replays are both built on this."""

from typing import Any, Literal

import numpy as np
from pydantic import BaseModel, ConfigDict

from ..envs.adapters import rendering
from ..envs.contract import end_game, lose, seat_name
from ..envs.contract.scene import Scene
from ..envs.engine.games import Games
from ..envs.engine.setup import Setup
from ..envs.engine.view import View


class Ending(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    how: Literal["played_out", "truncated", "conceded", "forfeited"]
    #: Who conceded or forfeited.
    seat: int | None = None


class RecordedGame:
    def __init__(self, setup: Setup, seed: int) -> None:
        self.setup, self.seed = setup, seed
        self.games = Games(setup, 1, recording=True)
        self.games.start(self.games.rows, np.array([seed], np.int64))
        self.actions: list[int] = []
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
        return None if self.ending else self.games.player.item()

    def is_out(self, seat: int) -> bool:
        return bool(self.games.out[0, seat])

    def legal(self, seat: int | None) -> list[int]:
        return np.flatnonzero(self.mask).tolist() if seat == self.games.player.item() else []

    def play(self, action: Any) -> None:
        """An illegal action raises and changes nothing."""
        number = self.setup.legal_action(action, self.mask)
        self.actions.append(number)
        if self.games.advance(self.games.rows, np.array([number], np.int64)):
            self._settle()
        if self.games.terminated[0] or self.games.truncated[0]:
            self.ending = Ending(how="truncated" if self.games.truncated[0] else "played_out")
        self._look()

    def give_up(self, seat: int, how: Literal["conceded", "forfeited"]) -> None:
        """No rule says how to play on without a seat, so the others share the win."""
        state = self.setup.game.state(self.games.states[0])
        lose(state, self.setup.table, seat)
        end_game(state)
        self.ending = Ending(how=how, seat=seat)
        self._settle()
        self._look()

    def _settle(self) -> None:
        self.games.settle(self.games.rows)
        self.rewards = (self.rewards + self.games.rewards[0].astype(float)).round(6).tolist()

    def view(self, seat: int) -> View:
        return self.games.view(self.games.rows, np.array([seat], np.int64), batched=False)

    def scene(self, seat: int | None) -> Scene:
        return rendering.scene_of(self.games, 0, seat, self.legal(seat))

    def log(self, seat: int | None, start: int = 0) -> list[str]:
        return rendering.narration(self.games, seat, start)

    def log_length(self, seat: int | None) -> int:
        return self.games.history.count(seat)

    @property
    def standing(self) -> str:
        """Who is to move, or how the game ended."""
        ending, standing = self.ending, rendering.standing(self.games, 0)
        if ending is None or ending.seat is None:
            return standing
        return f"{seat_name(ending.seat)} has {ending.how}. {standing}"
