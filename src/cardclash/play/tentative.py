"""Half-made moves, which a person may take back."""

import copy
from typing import Any

import numpy as np

from ..envs.engine.games import Games
from .match import Match
from .record import RecordedGame


class Tentative:
    """People's way into a match. The steps of a half-made move are played on a copy that only the
    mover sees, and reach the match with the step that completes it.

    Attributes:
        steps: Those of the move that is half made.
        changes: By seat, how often it has moved or taken a step back.
    """

    def __init__(self, match: Match, allowed: bool) -> None:
        self._match = match
        self._half_made = match.setup.game.half_made if allowed else None
        self.steps: list[int] = []
        self._copy: RecordedGame | None = None
        self.changes = [0] * match.setup.players

    def may_take_back(self, seat: int) -> bool:
        return bool(self.steps) and self._match.mover == seat

    def seen_by(self, seat: int) -> RecordedGame:
        if not self.may_take_back(seat):
            return self._match
        if self._copy is None:
            players = self._match.players
            self._copy = copy.deepcopy(self._match, {id(players): players})
            for action in self.steps:
                self._copy.play(action)
        return self._copy

    def play(self, seat: int, action: Any) -> None:
        game = self.seen_by(seat)
        number = game.setup.legal_action(action, game.mask)
        self.steps.append(number)
        self.changes[seat] += 1
        if not self._stays_open(game, number):
            for step in self.steps:
                self._match.play(step)
            self.steps, self._copy = [], None
        elif self._copy:
            self._copy.play(number)

    def take_back(self, seat: int) -> None:
        self.steps.pop()
        self._copy = None
        self.changes[seat] += 1

    def concede(self, seat: int) -> None:
        """A half-made move is dropped, as it may have aimed at the seat that leaves."""
        self.steps, self._copy = [], None
        self._match.give_up(seat, "conceded")

    def _stays_open(self, game: RecordedGame, action: int) -> bool:
        if self._half_made is None or (game is self._match and game.mask.sum() == 1):
            return False
        trial = Games.holding(game.setup, game.games.states)
        ended = trial.advance(trial.rows, np.array([action], np.int64))
        return not ended and trial.player[0] == game.mover and self._half_made(trial.states)[0]
