"""Finding the seats in a sentence, so that a table can call them by their colours."""

import re
from collections.abc import Callable, Iterable, Sequence

from ..contract.state import seat_pattern
from ..engine.setup import Setup

#: Pieces of text, and between them the numbers of seats.
Sentence = list[str | int]
MARK = "\0{}\0"


def with_seats(setup: Setup, say: Callable[[], Iterable[str]]) -> list[Sentence]:
    """The lines of `say()`. A card that is called `player_1` stays a card."""
    before = seat_pattern.set(MARK)
    try:
        lines = list(say())
    finally:
        seat_pattern.reset(before)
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
