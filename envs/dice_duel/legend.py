"""Dice Duel's Pokémon and events by name."""

from enum import IntEnum
from typing import Any

from ..contract import Legend, Log, emit, rule
from .options import DiceDuelOptions
from .rules import is_fresh
from .state import Happening, Phase, State
from .table import Table


class Area(IntEnum):
    """A Pokémon keeps its place in the team, wherever it is."""

    FRESH = 0
    CALLED = 1
    HAS_FOUGHT = 2


@rule
def locate(state: State, table: Table, seat: int, log: Log) -> None:
    for owner in range(2):
        for place in range(table.team_size[owner]):
            zone = Area.FRESH if is_fresh(state, owner, place) else Area.HAS_FOUGHT
            if state.called[owner] == place:
                zone = Area.CALLED
            emit(log, zone, owner, state.species[owner, place], place)


def legend(options: DiceDuelOptions) -> Legend:
    roster = options.roster()
    pokemon = range(len(roster))
    events: dict[Happening, Any] = {
        Happening.JOINS: {"pokemon": pokemon, "level": int},
        Happening.DUEL_BEGINS: {"duel": int},
        Happening.WAITS: {},
        Happening.CALLS: {"pokemon": pokemon, "level": int},
        Happening.MISSES: {"pokemon": pokemon, "die": int},
        Happening.HITS: {"pokemon": pokemon, "die": int, "damage": int, "hp_left": int},
        Happening.KNOCKED_OUT: {"pokemon": pokemon},
        Happening.GIVES_UP: {"pokemon": pokemon},
        Happening.WINS_DUEL: {"wins": int},
    }
    return Legend(
        cards=[species.name for species in roster],
        printed=[{"types": species.types} for species in roster],
        zones=Area,
        locate=locate,
        phase=Phase,
        events=events,
    )
