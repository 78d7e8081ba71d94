"""Warriors' cards, for balance studies."""

from itertools import product

import numpy as np
from numpy.typing import NDArray

from ..contract import CardDesign, Components, Options, Plays, Trial
from ..contract.balance import held_by_turns
from .cards import CARD_NAMES, NUMBERS, SHAPE_SHIFTER, SUIT_NAMES, SUITS
from .options import RiggedWarriorsOptions, WarriorsOptions
from .scene import card_face
from .state import FIGHT, FIGHT_WITH_SPELL

#: Each card's suit and number, by its name in a report.
CARDS = {
    f"{CARD_NAMES[number][suit]} ({SUIT_NAMES[suit]} {number})": (suit, number)
    for suit, number in product(range(SUITS), range(NUMBERS))
}


def components(states: NDArray[np.void], options: Options) -> Components:
    dealt = states["hand"] | states["set_aside"]
    had = (dealt[..., None] >> np.arange(NUMBERS) & 1).astype(np.bool_)
    counts = np.arange(SUITS + 1)
    shifters = had[..., SHAPE_SHIFTER].sum(axis=-1, keepdims=True)
    return {
        "card": (list(CARDS), had.reshape(len(states), 2, len(CARDS))),
        "Shape Shifters dealt": ([str(count) for count in counts], shifters == counts),
    }


def plays(states: NDArray[np.void], options: Options) -> Plays:
    """A line-up is played when one fights with it."""
    line_ups = states["cards"][np.arange(len(states)), states["player"]]
    cards = np.arange(SUITS) * NUMBERS + line_ups
    return {"card": ([FIGHT] * SUITS + [FIGHT_WITH_SPELL] * SUITS, np.tile(cards, 2))}


def trials(options: WarriorsOptions) -> dict[str, list[Trial]]:
    """A seat's first card of the suit is the tried one, in place of whichever it would draw."""
    rigged = RiggedWarriorsOptions.model_construct
    return {
        "card": [
            Trial(name, rigged(**vars(options), tried=card), options, held_by_turns)
            for name, card in CARDS.items()
        ]
    }


def designs(options: Options) -> list[CardDesign]:
    return [CardDesign("card", name, card_face(*card)) for name, card in CARDS.items()]
