"""Each call is scored from its Pokémon's odds, and from how it meets each opposing one."""

import numpy as np

from ..contract.wiring import BLANK, Positions, Where, Wiring, one_hot, other_fields
from .files.teams import TEAM_SIZE
from .state import Action


def wiring(where: Where) -> Wiring:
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
