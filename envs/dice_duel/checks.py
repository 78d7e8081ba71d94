"""What must hold in every state of Dice Duel."""

from collections import Counter
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from ..contract import is_over
from .rules import duels_fought, wins_needed, work_out_damage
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


def phases(states: NDArray[np.void], actions: NDArray[np.int64]) -> dict[str, NDArray[np.bool_]]:
    phase = states["phase"]
    return {
        "opening": phase < Phase.ANSWERING,
        "answering": phase == Phase.ANSWERING,
        "fighting": phase == Phase.FIGHTING,
    }
