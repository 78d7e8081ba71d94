"""How Warriors trains: where its settings differ from the defaults, and its network's wiring."""

import numpy as np

from ..contract.wiring import BLANK, Where, Wiring, one_hot, other_fields
from .cards import NUMBERS, SHAPE_SHIFTER, SPELL_CASTERS

SETTINGS = {
    "steps": 2_000_000,
    "save_every": 500_000,
    "network": "cards",
    "hidden": [96, 96],
    "card_width": 48,
    "imitation_steps": 200_000,
    "lookahead": 3,
    "value_share": 0.5,
    "learning_rate": 0.0005,
    "entropy": 0.005,
    "final_entropy": 0.0,
}

#: Its best play is mixed, so it meets itself in most games, and keeps exploring for long.
TACTICAL_SETTINGS = {
    "steps": 110_000_000,
    "save_every": 5_000_000,
    "score_games": 4000,
    "network": "cards",
    "hidden": [96, 96],
    "card_width": 48,
    "num_envs": 1024,
    "rollout": 32,
    "epochs": 1,
    "batch_size": 4096,
    "gae_lambda": 0.8,
    "entropy": 0.02,
    "final_entropy": 0.0,
    "value_after": 0.03,
    "latest_share": 0.6,
    "baseline_share": 0.1,
    "rivals": 4,
}


def wiring(where: Where) -> Wiring:
    """A commit or shift is scored from what its number gives up and where else that number is."""
    best_total = np.full(NUMBERS, where["best_total"])
    by_number = np.vstack([where["shortfall"], best_total, where["hand"], where["set_aside"]]).T
    numbers = np.array([*range(NUMBERS), *range(1, NUMBERS), NUMBERS, NUMBERS])
    kinds = np.repeat(range(4), [NUMBERS, NUMBERS - 1, 1, 1])
    named = np.vstack([by_number, np.full(by_number.shape[1], BLANK)])[numbers]
    traits = [numbers % NUMBERS / 8, numbers == SHAPE_SHIFTER, SPELL_CASTERS >> numbers & 1]
    context = other_fields(where, "shortfall")
    return Wiring(context, (), named, np.column_stack([one_hot(kinds), *traits]))
