"""Combat's cards and events by name."""

from enum import IntEnum
from typing import Any

from ..contract import Legend, Log, emit, rule
from .options import CombatOptions, Table
from .state import KINDS, Action, Happening, Phase, State
from .text import CARD_NAMES


class Area(IntEnum):
    HAND = 0
    PLAYED = 1


@rule
def locate(state: State, table: Table, seat: int, log: Log) -> None:
    for owner in range(2):
        held = played = 0
        for kind in range(KINDS):
            for _ in range(state.hand[owner, kind]):
                emit(log, Area.HAND, owner, kind, held)
                held += 1
            for _ in range(state.played[owner, kind]):
                emit(log, Area.PLAYED, owner, kind, played)
                played += 1


def legend(options: CombatOptions) -> Legend:
    events: dict[Happening, Any] = {
        Happening.ROUND_BEGINS: {"round": int},
        Happening.DEALT: dict.fromkeys(("strikes", "power_blasts", "blocks", "dodges"), int),
        Happening.ACTED: {"action": Action, "phase": Phase},
        Happening.HIT: {"hits": int},
        Happening.STAND_OFF: {},
        Happening.LAST_ROUND_OVER: {"hits_of_0": int, "hits_of_1": int},
    }
    return Legend(cards=CARD_NAMES, zones=Area, locate=locate, phase=Phase, events=events)
