"""Text, scenes and pictures, from one seat's side of the table."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..contract import Event, GameState, seat_name
from ..contract.scene import EVENTS_IN_SIGHT, SEAT_NAMES, Move, Scene, Side, Sight
from ..contract.state import Status, has_lost, seat_pattern
from ..errors import joined, setting, unknown
from .games import Games
from .setup import Setup

RENDER_MODES = ["ansi", "human", "rgb_array"]
RENDER_FPS = 2
RECENT_EVENTS = 8
#: Pieces of text, and between them the numbers of seats.
Sentence = list[str | int]
MARK = "\0{}\0"


def seat_number(setup: Setup, seat: Any, *others: str) -> int:
    """A seat given as 1 or as "player_1". `others` are further choices for the error to list."""
    names = [seat_name(each) for each in range(setup.players)]
    if isinstance(seat, str) and seat in names:
        return names.index(seat)
    if isinstance(seat, int | np.integer) and 0 <= seat < setup.players:
        return int(seat)
    raise unknown("seat", seat, [*map(str, range(setup.players)), *names, *others])


def narration(games: Games, seat: int | None, start: int = 0) -> list[str]:
    """What `seat` has seen happen, or everything for None, from the event `start` on."""
    game, options = games.setup.game, games.setup.options_in(games.states[0])
    return [game.narrate(event, options) for event in games.log.events(seat, start)]


def _state_for(games: Games, row: int, seat: int | None) -> GameState:
    """A game's renderers are handed the redacted state, so they have no secret to give away."""
    rows = games.rows[row : row + 1]
    states = games.states.take(rows) if seat is None else games.redacted(rows, np.array([seat]))
    return games.setup.state_type(states[0])


def standing(games: Games, row: int) -> str:
    state, seats = games.setup.state_type(games.states[row]), range(games.setup.players)
    if state.status == Status.PLAYING:
        return f"{seat_name(state.player)} to move."
    if games.setup.game.payoff and state.status == Status.FINISHED:
        paid = (games.setup.dynamics.payoff(state, games.setup.table, seat) for seat in seats)
        return ", ".join(f"{seat_name(seat)} {won:+g}" for seat, won in enumerate(paid)) + "."
    left = [seat_name(each) for each in seats if not has_lost(state, each)]
    if state.status == Status.TRUNCATED:
        return "The game was cut short as a draw."
    return f"{left[0]} wins." if len(left) == 1 else f"{joined(left)} draw."


def position(games: Games, row: int, seat: int | None) -> str:
    state = _state_for(games, row, seat)
    return games.setup.game.render(state, games.setup.options.in_game(state), seat)


def picture(games: Games, row: int, seat: int | None) -> str:
    recent = [f"  {line}" for line in narration(games, seat, -RECENT_EVENTS)]
    return "\n".join([position(games, row, seat), *recent, standing(games, row)])


def scene_of(
    games: Games,
    row: int,
    seat: int | None,
    legal: Sequence[int] = (),
    events: Sequence[Event] | None = None,
) -> Scene:
    """With a move for each of the `legal` actions. `events` stand in for the game's latest."""
    setup, state = games.setup, _state_for(games, row, seat)
    if setup.game.scene:
        events = games.log.events(seat, -EVENTS_IN_SIGHT) if events is None else events
        scene = setup.game.scene(state, setup.options.in_game(state), Sight(seat, events, legal))
    else:
        scene = _text_scene(games, row, seat, legal)
    if setup.players == 2:  # Nobody plays on without the other.
        return scene
    sides = [replace(side, out=bool(has_lost(state, n))) for n, side in enumerate(scene.sides)]
    return replace(scene, sides=sides)


def _text_scene(games: Games, row: int, seat: int | None, legal: Sequence[int]) -> Scene:
    setup = games.setup
    sides = [Side(name, (), ()) for name in SEAT_NAMES[: setup.players]]
    moves = [Move(each, setup.action_names[each].replace("_", " ").capitalize()) for each in legal]
    (text,) = with_seats(setup, lambda: [position(games, row, seat)])
    return Scene(
        setup.game.name, "Choose a move.", sides, moves=moves, text=in_names(text, SEAT_NAMES)
    )


def pixels(
    games: Games, row: int, seat: int | None, ending: Callable[[], str] | None = None
) -> NDArray[np.uint8]:
    from ..drawing.canvas import paint

    def lines() -> list[str]:
        last = ending() if ending else standing(games, row)
        return [*narration(games, seat, -3 * RECENT_EVENTS), last]

    scene = scene_of(games, row, seat)
    names = [side.name for side in scene.sides]
    *log, last = (in_names(line, names) for line in with_seats(games.setup, lines))
    return paint(scene, seat or 0, log, last)


class Renderer:
    """An env's `render_mode` and `render_seat`."""

    def __init__(self, setup: Setup, mode: str | None, seat: int | str | None) -> None:
        if mode is not None and mode not in RENDER_MODES:
            raise unknown("render_mode", mode, RENDER_MODES)
        self.mode = mode
        self._shows_all = seat == "all"
        self._seat = None if seat in (None, "all") else seat_number(setup, seat, "all")

    def render(self, games: Games, row: int, default_seat: int) -> Any:
        if self.mode is None:
            return None
        seat = default_seat if self._seat is None else self._seat
        if self.mode == "rgb_array":
            return pixels(games, row, None if self._shows_all else seat)
        text = picture(games, row, None if self._shows_all else seat)
        if self.mode == "ansi":
            return text
        print(text, end="\n\n")
        return None


@dataclass(frozen=True)
class InWords:
    """What `view.in_words()` gives. Printing it shows all its parts, with the moves numbered.

    Attributes:
        title: The game's name.
        you: The seat, as the other parts call it.
        rules: The rules as the options make them, by paragraph.
        history: A line for each thing that the seat has seen happen, or None if the view has no
            history.
        position: The position, as the seat sees it.
        question: What the seat has to decide. It is empty unless the seat is to move.
        moves: The words for each legal move, by the action's name.

    Example:
        >>> env = cardclash.make("combat", hits_to_lose=1)
        >>> env.reset(seed=0)
        >>> env.view(history=True).in_words().rules[0][:30]
        'The first to take a hit loses.'
    """

    title: str
    you: str
    rules: list[str]
    history: list[str] | None
    position: str
    question: str
    moves: dict[str, str]

    def __str__(self) -> str:
        moves = [f"{number}. {words}" for number, words in enumerate(self.moves.values(), 1)]
        parts = {
            "Rules": self.rules,
            "So far": self.history,
            "Position": [self.position],
            "Your move": [self.question, *moves] if moves else None,
        }
        told = ("\n".join([f"## {title}", *lines]) for title, lines in parts.items() if lines)
        return "\n\n".join([f"You are {self.you} in a game of {self.title}.", *told])


def in_words(games: Games, seat: int, legal: list[int], history: list[str] | None) -> InWords:
    setup, scene = games.setup, scene_of(games, 0, seat, legal)
    return InWords(
        title=setup.game.title,
        you=seat_name(seat),
        rules=setup.rules,
        history=history,
        position=position(games, 0, seat),
        question=scene.prompt if scene.moves else "",
        moves={setup.action_names[move.action]: move.label for move in scene.moves},
    )


def with_seats(setup: Setup, say: Callable[[], Iterable[str]]) -> list[Sentence]:
    """The lines of `say()`. A card that is called `player_1` stays a card."""
    with setting(seat_pattern, MARK):
        lines = list(say())
    digit = f"([0-{setup.players - 1}])"
    seats = rf"\bplayer_{digit}\b"
    # A game may also spell its seats out, which is safe to go by unless a user's text does too.
    if not re.search(seats, str(setup.options_json)):
        lines = [re.sub(seats, MARK.format(r"\1"), line) for line in lines]
    marked = re.compile(MARK.format(digit))
    return [
        [int(piece) if n % 2 else piece for n, piece in enumerate(marked.split(line)) if piece]
        for line in lines
    ]


def in_names(sentence: Sentence, names: Sequence[str]) -> str:
    return "".join(names[piece] if isinstance(piece, int) else piece for piece in sentence)
