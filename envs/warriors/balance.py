"""What each seat had, for balance reports."""

import numpy as np
from numpy.typing import NDArray

from ..contract import Components, Options
from .cards import CARD_NAMES, NUMBERS, SHAPE_SHIFTER, SUIT_NAMES, SUITS
from .state import FIGHT, SHIFT


def components(states: NDArray[np.void], options: Options) -> Components:
    dealt = states["hand"] | states["set_aside"]
    had = (dealt[..., None] >> np.arange(NUMBERS) & 1).astype(np.bool_)
    names = [
        f"{CARD_NAMES[number][suit]} ({SUIT_NAMES[suit]} {number})"
        for suit in range(SUITS)
        for number in range(NUMBERS)
    ]
    counts = np.arange(SUITS + 1)
    shifters = had[..., SHAPE_SHIFTER].sum(axis=-1, keepdims=True)
    return {
        "card": (names, had.reshape(len(states), 2, len(names))),
        "Shape Shifters dealt": ([str(count) for count in counts], shifters == counts),
    }


def phases(states: NDArray[np.void], actions: NDArray[np.int64]) -> dict[str, NDArray[np.bool_]]:
    return {
        "line-up": actions <= SHIFT,
        "shape shifting": actions < FIGHT,
        "spell": actions >= FIGHT,
    }
