"""Each call is scored from its Pokémon's odds."""

import numpy as np

from ..contract.wiring import BLANK, Where, Wiring, one_hot, other_fields
from .state import Action
from .teams import TEAM_SIZE


def wiring(where: Where) -> Wiring:
    team = np.dstack([where["fresh"], where["odds"], where["outlook"]])
    named = np.full((len(Action), team.shape[-1]), BLANK)
    named[:TEAM_SIZE] = team[0]
    by_place = ("level", "types", "fresh", "called", "damage", "odds", "outlook")
    kinds = np.maximum(np.arange(len(Action)), TEAM_SIZE - 1)
    return Wiring(other_fields(where, *by_place), (team,), named, one_hot(kinds))
