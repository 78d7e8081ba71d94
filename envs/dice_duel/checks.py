"""What must hold in every state of Dice Duel, and what a balance report compares."""

from collections import Counter
from collections.abc import Iterator
from functools import partial
from statistics import median

import numpy as np
from numpy.typing import NDArray

from ..contract import Components, Trial, is_over
from .files.teams import TEAM_SIZE, Pokemon
from .options import DiceDuelOptions
from .rules import duels_fought, wins_needed, work_out_damage
from .species import type_names
from .state import NOT_CALLED, Phase, State
from .table import Table


def cards(state: State, table: Table) -> Counter[tuple[int, int, int]]:
    return Counter(
        (seat, state.species[seat, place], state.level[seat, place])
        for seat in range(2)
        for place in range(table.team_size[seat])
    )


def audit(state: State, table: Table) -> Iterator[str]:
    recomputed = State(state.to_array()[0])
    work_out_damage(recomputed, table)
    if not np.array_equal(recomputed.damage, state.damage):
        yield "the damage does not follow from the teams"
    if (max(state.wins) == wins_needed(table)) != bool(state.losers):
        yield "the game does not end with the deciding duel"
    if is_over(state):
        return
    if state.phase == Phase.MUST_CALL and not table.may_wait:
        yield "the opener has waited, which these options do not allow"
    called = [place != NOT_CALLED for place in state.called]
    if sum(called) != {Phase.ANSWERING: 1, Phase.FIGHTING: 2}.get(Phase(state.phase), 0):
        yield "the Pokémon called do not fit the phase"
    for seat in range(2):
        if (
            table.team_size[seat] - state.fresh[seat].bit_count()
            != duels_fought(state) + called[seat]
        ):
            yield "a trainer has not used one Pokémon for each duel"
        if called[seat] and not 0 < state.hp[seat] <= table.full_hp:
            yield f"a Pokémon fights with {state.hp[seat]} HP"


LEVELS_PER_BAND = 10
ORDINARY = ("Normal",)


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
    starts = range(1, max(given, default=options.highest_level) + 1, LEVELS_PER_BAND)
    bands = [f"{start} to {start + LEVELS_PER_BAND - 1}" for start in starts]
    band = np.maximum(levels - 1, 0) // LEVELS_PER_BAND
    return {
        "species called": (names, any_called(is_named, states["species"])),
        "type called": (chart, any_called(has_type, states["species"])),
        "level called": (bands, any_called(np.eye(len(bands), dtype=np.bool_), band)),
    }


def phases(states: NDArray[np.void], actions: NDArray[np.int64]) -> dict[str, NDArray[np.bool_]]:
    phase = states["phase"]
    return {
        "opening": phase < Phase.ANSWERING,
        "answering": phase == Phase.ANSWERING,
        "fighting": phase == Phase.FIGHTING,
    }


def trials(options: DiceDuelOptions) -> dict[str, list[Trial]]:
    """Dealt teams are random already. A given team's members would all get that team's score."""
    if options.teams is None:
        return {}
    level = round(median(each.level for team in options.teams for each in team))
    found = []
    for seat, team in enumerate(options.teams):
        for place, member in enumerate(team):
            teams = list(options.teams)
            teams[seat] = (*team[:place], Pokemon(member.name, level, ORDINARY), *team[place + 1 :])
            without = options.model_copy(update={"teams": tuple(teams)})
            name = f"{member.name} (team {seat + 1}, place {place + 1})"
            found.append(Trial(name, options, without, partial(_in_seat, seat)))
    return {"team member": found}


def _in_seat(seat: int, states: NDArray[np.void]) -> NDArray[np.bool_]:
    return np.tile(np.arange(2) == seat, (len(states), 1))
