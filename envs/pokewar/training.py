"""How PokéWar trains: where its settings differ from the defaults, and its network's wiring.

A choice moves the result so little that PPO needs a warm start, and small careful steps.
"""

import numpy as np

from ..contract.wiring import Where, Wiring, one_hot, other_fields
from .observation import CardColumn
from .options import MAX_HAND
from .state import Action

TACTICAL_SETTINGS = {
    "steps": 8_000_000,
    "save_every": 2_000_000,
    "score_games": 8000,
    "network": "cards",
    "hidden": [128, 128],
    "imitation_steps": 1_500_000,
    "lookahead": 3,
    "value_share": 0.5,
    "value_hidden": [128, 32],
    "epochs": 1,
    "batch_size": 2048,
    "gae_lambda": 0.3,
    "learning_rate": 0.001,
    "entropy": 0.0,
    "final_entropy": 0.0,
    "latest_share": 0.3,
    "baseline_share": 0.7,
}

#: Some forty forced moves lie between two choices, and the value network learns from them all.
SETTINGS = TACTICAL_SETTINGS | {
    "steps": 60_000,
    "save_every": 30_000,
    "imitation_steps": 200_000,
    "lookahead": 2,
    "value_share": 0.7,
    "num_envs": 128,
    "rollout": 4,
    "batch_size": 512,
    "learning_rate": 0.0002,
}


def wiring(where: Where) -> Wiring:
    """A play is scored from the card in its slot, and a settlement from the one on the table."""
    # Without its number a card is known only by what it does, so users' own cards play too.
    hand, active = (
        np.delete(where[name], CardColumn.NUMBER, axis=1) for name in ("hand", "active")
    )
    rest = other_fields(where, "hand", "active", "deck_lists", "places")
    kinds = np.maximum(np.arange(len(Action)), MAX_HAND - 1)
    named = np.vstack([hand, active[0], active[0]])
    return Wiring(np.concatenate([rest, active.ravel()]), (hand[None],), named, one_hot(kinds))
