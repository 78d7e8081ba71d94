"""Games that keep each seat's information state."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from ..contract import is_over
from .compile.moves import NO_ACTION, only_action
from .games import Games, Numbers
from .information_state import Recollection
from .setup import Setup
from .view import View


class Witness:
    """Plays one game again from its seed, a move at a time, and notes what each seat learns."""

    def __init__(self, setup: Setup, seed: int) -> None:
        self._games = Games(setup, 1, recording=True)
        self._games.start(self._games.rows, np.array([seed], np.int64))
        self.recollection, self.moves = Recollection.blank(setup), 0
        self._note_position()

    def follow(self, action: int) -> None:
        games = self._games
        self.recollection = self.recollection.after_move(games.player.item(), action)
        games.advance(games.rows, np.array([action], np.int64))
        self.moves += 1
        self._note_position()

    def withdraw(self, seat: int) -> None:
        self._games.withdraw(0, seat)
        self._note_position()

    def follow_forced_moves(self, until: int) -> None:
        while self.moves < until and (action := only_action(self._mask.tolist())) != NO_ACTION:
            self.follow(action)

    def _note_position(self) -> None:
        games = self._games
        self.recollection = self.recollection.after_events(games.history.events(None))
        games.history.clear()
        (observation,), (self._mask,) = games.observe(games.rows, games.player)
        if not is_over(games.setup.game.state(games.states[0])):
            seat = games.player.item()
            self.recollection = self.recollection.before_move(seat, observation, self._mask)


class WitnessedGames(Games):
    """For agents that ask for their history: every view comes with its information state."""

    def __init__(self, setup: Setup, count: int, recording: bool = False) -> None:
        super().__init__(setup, count, recording)
        self._witnesses: dict[int, Witness] = {}

    def start(self, rows: Numbers, seeds: Numbers) -> None:
        super().start(rows, seeds)
        for row, seed in zip(rows.tolist(), seeds.tolist(), strict=True):
            self._witnesses[row] = Witness(self.setup, seed)

    def advance(self, rows: Numbers, actions: Numbers) -> int:
        settled = super().advance(rows, actions)
        for row, action in zip(rows.tolist(), actions.tolist(), strict=True):
            witness, steps = self._witnesses[row], self.states["steps"].item(row)
            if witness.moves < steps:
                witness.follow(action)
                witness.follow_forced_moves(steps)
        return settled

    def withdraw(self, row: int, seat: int) -> bool:
        if done := super().withdraw(row, seat):
            self._witnesses[row].withdraw(seat)
        return done

    def view(self, rows: Numbers, seats: Numbers, batched: bool = True) -> View:
        view = super().view(rows, seats, batched)
        places = zip(rows.tolist(), seats.tolist(), strict=True)
        view.histories = [self._witnesses[row].recollection.known_to(seat) for row, seat in places]
        return view


def games_for(agents: Iterable[Any], setup: Setup, count: int, recording: bool = False) -> Games:
    """Games whose views have all that these agents ask for."""
    witnessed = any(agent.needs_history for agent in agents if agent is not None)
    return (WitnessedGames if witnessed else Games)(setup, count, recording)
