"""Running a game's heuristic over a batch of views."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib import import_module
from importlib.util import find_spec
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...envs.contract import Bool, Cells, Game, Record
from ...envs.engine.jit import Kernel, UncompiledKernel
from ...envs.engine.setup import Setup
from ...envs.engine.threads import in_parallel
from ...envs.engine.view import View
from ...envs.registry import BUILT_IN
from ..stochastic import DeterministicAgent

SMALLEST_SLICE = 2048


class NoNotes(Record):
    unused = Bool()


def no_notes(setup: Setup) -> Record:
    return NoNotes.blank()


@dataclass(frozen=True)
class Heuristic:
    #: The rule `(state, table, notes, mask) -> action`. It changes nothing and reads only what
    #: the mover may know, because search calls it on states that are not redacted.
    choose: Callable[[Any, Any, Any, Cells], int]
    #: Works out the notes, a read-only record of odds and values, once for a set of options.
    prepare: Callable[[Setup], Record] = no_notes
    #: Where games are long and mostly luck, search stops after this many moves and asks the rule
    #: `(state, table, notes, seat) -> payoff` instead.
    horizon: int = 0
    estimate: Callable[[Any, Any, Any, int], float] | None = None


def find_heuristic(game: Game) -> Heuristic | None:
    """A built-in game's is the `HEURISTIC` of the module here that is named like its folder."""
    folder = BUILT_IN.get(game.id, "").partition(":")[0].rpartition(".")[2]
    if not folder or find_spec(f".{folder}", __package__) is None:
        return None
    heuristic: Heuristic = import_module(f".{folder}", __package__).HEURISTIC
    return heuristic


@lru_cache(maxsize=32)
def notes_for(heuristic: Heuristic, setup: Setup) -> tuple[type[Record], NDArray[np.void]]:
    notes = heuristic.prepare(setup)
    return type(notes), notes.to_array()


@cache
def _kernel(heuristic: Heuristic, name: str, compiled: bool, *records: type[Record]) -> Kernel:
    choose = heuristic.choose

    def choose_all(states: Any, tables: Any, notes: Any, masks: Any, actions: Any) -> None:
        for row in range(len(states)):
            if masks[row].sum():
                actions[row] = choose(states[row], tables[0], notes[0], masks[row])

    if compiled:
        return Kernel(choose_all, about=f"the heuristic of {name}")
    return UncompiledKernel(choose_all, *records)


class HeuristicAgent(DeterministicAgent):
    def __init__(self, heuristic: Heuristic) -> None:
        self.heuristic = heuristic

    def choose(self, views: View) -> NDArray[np.int64]:
        setup = views.setup
        kind, notes = notes_for(self.heuristic, setup)
        records: tuple[Any, ...] = (setup.game.state, type(setup.table), kind)
        kernel = _kernel(self.heuristic, setup.game.name, setup.compiled, *records)
        states, masks = np.ascontiguousarray(views.states), np.ascontiguousarray(views.masks)
        actions = np.zeros(len(views), np.int64)

        def choose_slice(part: slice) -> None:
            kernel.run(states[part], setup.tables, notes, masks[part], actions[part])

        in_parallel(choose_slice, len(views), SMALLEST_SLICE, len(views))
        return actions
