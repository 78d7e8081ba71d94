"""Each play is scored from the card in its slot, and a settlement from the card on the table."""

import numpy as np

from ..contract.wiring import Where, Wiring, one_hot, other_fields
from .observation import Column
from .options import MAX_HAND
from .state import Action


def wiring(where: Where) -> Wiring:
    # Without its number a card is known only by what it does, so users' own cards play too.
    hand, active = (np.delete(where[name], Column.NUMBER, axis=1) for name in ("hand", "active"))
    rest = other_fields(where, "hand", "active", "deck_lists", "places")
    kinds = np.maximum(np.arange(len(Action)), MAX_HAND - 1)
    named = np.vstack([hand, active[0], active[0]])
    return Wiring(np.concatenate([rest, active.ravel()]), (hand[None],), named, one_hot(kinds))
