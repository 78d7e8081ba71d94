"""A view in words."""

from dataclasses import dataclass

import numpy as np

from ..contract import seat_name
from .games import Games
from .rendering import position, scene_of
from .view import View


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


def in_words(views: View, place: int) -> InWords:
    setup, seat = views.setup, int(views.seats[place])
    games = Games.holding(setup, views.states[place : place + 1])
    scene = scene_of(games, 0, seat, np.flatnonzero(views.masks[place]).tolist())
    return InWords(
        title=setup.game.title,
        you=seat_name(seat),
        rules=setup.rules,
        history=views.histories[place].told[seat].splitlines() if views.histories else None,
        position=position(games, 0, seat),
        question=scene.prompt if scene.moves else "",
        moves={setup.action_names[move.action]: move.label for move in scene.moves},
    )
