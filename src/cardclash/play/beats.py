"""The latest moves as one seat saw them, an event at a time, for a table to play out."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..envs.contract.scene import EVENTS_IN_SIGHT, Scene
from ..envs.engine.games import Games
from ..envs.engine.rendering import Sentence, scene_of, with_seats
from .record import RecordedGame

#: So far below `RECENT_MOVES` that hidden moves, which are kept too, cannot change what is staged.
STAGED_MOVES = 8


@dataclass
class Beat:
    #: Of the log.
    lines: list[Sentence]
    #: The table as they leave it. Without one there is nothing to pause for.
    table: Scene | None = None
    #: How many of the last lines are news.
    news: int = 0


class _PlayedMove(NamedTuple):
    before: NDArray[np.void]
    after: NDArray[np.void]
    #: Its lines of the seat's log.
    start: int
    stop: int


def _moves_seen(game: RecordedGame, seat: int | None, start: int) -> list[_PlayedMove]:
    moves: list[_PlayedMove] = []
    after, stop = game.games.states, game.log_length(seat)
    for before, events in reversed(game.recent):
        first = game.games.log.count(seat, events)
        if first < start or len(moves) == STAGED_MOVES:
            break
        if first < stop:
            moves.insert(0, _PlayedMove(before, after, first, stop))
        after, stop = before, first
    return moves


def _staged(
    game: RecordedGame, seat: int | None, move: _PlayedMove, lines: list[Sentence]
) -> list[Beat]:
    setup, log = game.setup, game.games.log
    options = setup.options_in(move.after[0])

    def scene_at(states: NDArray[np.void], told: int) -> Scene:
        events = log.events(seat, max(told - EVENTS_IN_SIGHT, 0), told)
        return scene_of(Games.holding(setup, states), 0, seat, events=events)

    after = scene_at(move.after, move.stop)
    if setup.game.stage is None:
        return [Beat(lines, after, len(lines))]
    scene, beats, told = scene_at(move.before, move.start), [], 0
    for number, event in enumerate(log.events(seat, move.start, move.stop), 1):
        if staged := setup.game.stage(scene.at_rest(), event, options, after):
            beats.append(Beat(lines[told:number], staged, 1))
            scene, told = staged, number
    return beats if scene is after and told == len(lines) else [*beats, Beat(lines[told:], after)]


def beats_of(game: RecordedGame, seat: int | None, start: int) -> list[Beat]:
    """Together they hold the seat's log from the line `start` on."""
    lines = with_seats(game.setup, lambda: game.log(seat, start))
    moves = _moves_seen(game, seat, start)
    earlier = lines[: moves[0].start - start] if moves else lines
    beats = [Beat(earlier)] if earlier else []
    for move in moves:
        beats += _staged(game, seat, move, lines[move.start - start : move.stop - start])
    return beats
