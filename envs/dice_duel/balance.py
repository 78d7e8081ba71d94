"""What each seat had, for balance reports."""

import numpy as np
from numpy.typing import NDArray

from ..contract import Components
from .options import DiceDuelOptions
from .rules import HIGHEST_DEALT_LEVEL
from .species import type_names
from .teams import TEAM_SIZE

LEVELS_PER_BAND = 10


def components(states: NDArray[np.void], options: DiceDuelOptions) -> Components:
    """Species and types count where they were called, since most of a team may never fight."""
    roster, chart = options.roster(), type_names()
    names = list(dict.fromkeys(species.name for species in roster))
    is_named = np.array([[species.name == name for name in names] for species in roster])
    has_type = np.array([[name in species.types for name in chart] for species in roster])
    levels = states["level"]
    fought = (levels > 0) & (states["fresh"][..., None] >> np.arange(TEAM_SIZE) & 1 == 0)

    def any_called(flags: NDArray[np.bool_], rows: NDArray[np.integer]) -> NDArray[np.bool_]:
        found = np.zeros((len(states), 2, flags.shape[1]), np.bool_)
        for place in range(TEAM_SIZE):
            found |= flags[rows[..., place]] & fought[..., place, None]
        return found

    # The bands depend on the options alone, so that reports on parts of a run can be added up.
    given = [pokemon.level for team in options.teams or () for pokemon in team]
    starts = range(1, max(given, default=HIGHEST_DEALT_LEVEL) + 1, LEVELS_PER_BAND)
    bands = [f"{start} to {start + LEVELS_PER_BAND - 1}" for start in starts]
    band = np.maximum(levels - 1, 0) // LEVELS_PER_BAND
    return {
        "species called": (names, any_called(is_named, states["species"])),
        "type called": (chart, any_called(has_type, states["species"])),
        "level called": (bands, any_called(np.eye(len(bands), dtype=np.bool_), band)),
    }
