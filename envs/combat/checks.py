"""What must hold in every state of Combat, for the conformance suite."""

from collections import Counter
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from ..contract import Cells, Log
from .options import Table
from .rules import apply, legal
from .state import ACTIONS, Action, Card, Phase, State


def cards(state: State, table: Table) -> Counter[str]:
    piles = [state.stock, *state.hand, *state.played]
    return Counter({card.name: sum(pile[card] for pile in piles) for card in Card})


def audit(state: State, table: Table) -> Iterator[str]:
    """Give the played cards back, and see whether the round could have gone as recorded."""
    dealt = np.add(state.hand, state.played)
    if min(np.min(state.stock), np.min(state.hand)) < 0:
        yield "a pile holds fewer than no cards"
    if (dealt.sum(axis=1) != table.hand_size).any():
        yield "a player was not dealt hand_size cards"
    if not state.status and not all(0 <= hits < table.hits_to_lose for hits in state.hits):
        yield "the game goes on with hits that are out of range"
    if 0 < table.max_rounds < state.rounds:
        yield "the game has gone past max_rounds"
    replay = State.blank()
    replay.hand[:], replay.player = dealt, state.leader
    for action in state.history[: state.history_length]:
        mask = Cells(np.zeros(ACTIONS, np.int8))
        legal(replay, table, mask)
        if not mask[action]:
            yield f"with these hands, {Action(action).name.lower()} would have been illegal"
            return
        apply(replay, table, action, Log.blank())


def phases(states: NDArray[np.void], actions: NDArray[np.int64]) -> dict[str, NDArray[np.bool_]]:
    phase = states["phase"]
    return {
        "attacking": phase == Phase.ATTACKING,
        "chasing": phase == Phase.CHASING,
        "defending": (phase == Phase.FACING_STRIKE) | (phase == Phase.FACING_BLAST),
    }
