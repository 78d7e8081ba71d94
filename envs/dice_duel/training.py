"""How Dice Duel trains: where its settings differ from the defaults, and its network's wiring.

The solver teaches far more than results can, so PPO only takes a few small steps at the end.
"""

import numpy as np

from ..contract.wiring import BLANK, Positions, Where, Wiring, one_hot, other_fields
from .files.teams import TEAM_SIZE
from .state import Action

SETTINGS = {
    "steps": 250_000,
    "score_games": 8000,
    "network": "cards",
    "hidden": [64, 64],
    "pair_width": 48,
    "teacher": "optimal",
    "imitation_steps": 600_000,
    "lookahead": 2,
    "value_share": 0.9,
    "num_envs": 512,
    "rollout": 8,
    "epochs": 1,
    "batch_size": 4096,
    "learning_rate": 0.00003,
    "final_learning_rate": 0.0,
    "entropy": 0.0,
    "final_entropy": 0.0,
}

TACTICAL_SETTINGS = SETTINGS | {
    "steps": 2_000_000,
    "save_every": 1_000_000,
    "imitation_steps": 13_000_000,
    "num_envs": 1024,
    "rollout": 16,
    "batch_size": 8192,
}


def wiring(where: Where) -> Wiring:
    """Each call is scored from its Pokémon's odds, and from how it meets each opposing one."""
    team = np.dstack([where["fresh"], where["odds"], where["outlook"]])
    named = np.full((len(Action), team.shape[-1]), BLANK)
    named[:TEAM_SIZE] = team[0]
    by_place = ("level", "types", "fresh", "called", "damage", "odds", "outlook")
    kinds = np.maximum(np.arange(len(Action)), TEAM_SIZE - 1)
    return Wiring(other_fields(where, *by_place), (team,), named, one_hot(kinds), _pairs(where))


def _pairs(where: Where) -> Positions:
    own, opposing = np.dstack([where[name] for name in ("fresh", "called", "odds", "outlook")])
    both = np.broadcast_arrays(own[:, None], opposing[None])
    calls = np.dstack([*both, *where["damage"]])
    return np.pad(calls, [(0, len(Action) - TEAM_SIZE), (0, 0), (0, 0)], constant_values=BLANK)
