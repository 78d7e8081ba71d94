"""Each commit or shift is scored from what its number gives up and where else that number is."""

import numpy as np

from ..contract.wiring import BLANK, Where, Wiring, one_hot, other_fields
from .cards import NUMBERS, SHAPE_SHIFTER, SPELL_CASTERS


def wiring(where: Where) -> Wiring:
    best_total = np.full(NUMBERS, where["best_total"])
    by_number = np.vstack([where["shortfall"], best_total, where["hand"], where["set_aside"]]).T
    numbers = np.array([*range(NUMBERS), *range(1, NUMBERS), NUMBERS, NUMBERS])
    kinds = np.repeat(range(4), [NUMBERS, NUMBERS - 1, 1, 1])
    named = np.vstack([by_number, np.full(by_number.shape[1], BLANK)])[numbers]
    traits = [numbers % NUMBERS / 8, numbers == SHAPE_SHIFTER, SPELL_CASTERS >> numbers & 1]
    context = other_fields(where, "shortfall")
    return Wiring(context, (), named, np.column_stack([one_hot(kinds), *traits]))
