"""Text rendering and narration, from one seat's side of the table."""

from typing import Any

import numpy as np

from ..contract import seat_name
from ..contract.state import Status, has_lost
from ..engine.games import Games
from ..engine.setup import Setup
from ..errors import unknown

RENDER_MODES = ["ansi", "human"]
RECENT_EVENTS = 8


def seat_number(setup: Setup, seat: Any, *others: str) -> int:
    """A seat given as 1 or as "player_1". `others` are further choices for the error to list."""
    names = [seat_name(each) for each in range(setup.players)]
    if isinstance(seat, str) and seat in names:
        return names.index(seat)
    if isinstance(seat, int | np.integer) and 0 <= seat < setup.players:
        return int(seat)
    raise unknown("seat", seat, [*map(str, range(setup.players)), *names, *others])


def narration(games: Games, seat: int | None, last: int = 0) -> list[str]:
    """What `seat` has seen happen, or everything for None; only the `last` events if given."""
    game, options = games.setup.game, games.setup.options
    return [game.narrate(event, options) for event in games.history.events(seat)[-last:]]


def picture(games: Games, row: int, seat: int | None) -> str:
    """The game's renderer is handed the redacted state, so it has no secret to give away."""
    setup, rows = games.setup, games.rows[row : row + 1]
    states = games.states[rows] if seat is None else games.redacted(rows, np.array([seat]))
    state = setup.game.state(states[0])
    left = [seat_name(each) for each in range(setup.players) if not has_lost(state, each)]
    if state.status == Status.PLAYING:
        standing = f"{seat_name(state.player)} to move."
    elif state.status == Status.TRUNCATED:
        standing = "The game was cut short as a draw."
    else:
        standing = f"{left[0]} wins." if len(left) == 1 else f"{' and '.join(left)} draw."
    recent = [f"  {line}" for line in narration(games, seat, RECENT_EVENTS)]
    return "\n".join([setup.game.render(state, setup.options, seat), *recent, standing])


class Renderer:
    """An env's `render_mode` and `render_seat`."""

    def __init__(self, setup: Setup, mode: str | None, seat: int | str | None) -> None:
        if mode is not None and mode not in RENDER_MODES:
            raise unknown("render_mode", mode, RENDER_MODES)
        self.mode = mode
        self._shows_all = seat == "all"
        self._seat = None if seat in (None, "all") else seat_number(setup, seat, "all")

    def render(self, games: Games, row: int, default_seat: int) -> str | None:
        if self.mode is None:
            return None
        seat = default_seat if self._seat is None else self._seat
        text = picture(games, row, None if self._shows_all else seat)
        if self.mode == "ansi":
            return text
        print(text, end="\n\n")
        return None
