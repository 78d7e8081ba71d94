"""Running a game's heuristic over a batch of views, or to the ends of games."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...envs.contract import Bool, Cells, Game, Record, is_over
from ...envs.engine.compile.jit import Kernel, UncompiledKernel
from ...envs.engine.compile.moves import NO_ACTION, Dynamics, only_action, seed_state
from ...envs.engine.games import Games
from ...envs.engine.setup import Setup
from ...envs.engine.view import View
from ...envs.errors import CardclashError
from ...envs.pickling import UnpickledOnce
from ...envs.registry import imported
from ...envs.runtime.threads import in_parallel
from ..stochastic import DeterministicAgent

SMALLEST_SLICE = 2048


class NoNotes(Record):
    """The notes of a heuristic that prepares none."""

    unused = Bool()  # A record needs at least one field.


def no_notes(setup: Setup) -> Record:
    return NoNotes.blank()


@dataclass(frozen=True)
class Heuristic(UnpickledOnce):
    """A game's rules of thumb. Give it to `Game` as `heuristic`.

    Attributes:
        choose: The rule `(state, table, notes, mask)` that returns a legal action. It changes
            nothing and reads only what the mover may know, because search calls it on states that
            are not redacted.
        prepare: `(setup)`: works out the notes, a read-only `Record` of odds and values, once for a
            set of options.
        horizon: Where games are long and mostly luck, search stops after this many moves and asks
            `estimate`.
        estimate: The rule `(state, table, notes, seat)` that guesses the seat's payoff there.

    Example:
        >>> from dataclasses import replace
        >>> from cardclash.agents.heuristics import Heuristic
        >>> from cardclash.envs.combat import COMBAT
        >>> from cardclash.envs.contract import rule
        >>> @rule
        ... def first_legal(state, table, notes, mask):
        ...     action = 0
        ...     while not mask[action]:
        ...         action += 1
        ...     return action
        >>> lazy_combat = replace(COMBAT, name="lazy", heuristic=Heuristic(first_legal))
    """

    choose: Callable[[Any, Any, Any, Cells], int]
    prepare: Callable[[Setup], Record] = no_notes
    horizon: int = 0
    estimate: Callable[[Any, Any, Any, int], float] | None = None


def find_heuristic(game: Game) -> Heuristic | None:
    """The heuristic that a game brings, if any. It is imported if need be."""
    if game.heuristic is None:
        return None
    return imported_heuristic(game.heuristic, f"the heuristic of {game.id}")


def imported_heuristic(part: Any, what: str) -> Heuristic:
    heuristic = imported(part, what)
    if not isinstance(heuristic, Heuristic):
        raise CardclashError(
            f"{what} must be a cardclash.agents.heuristics.Heuristic, "
            f"not {type(heuristic).__name__}: wrap the rule as Heuristic(rule)"
        )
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
    """The agent that plays by a `Heuristic`. `load_agent("heuristic", game)` builds one."""

    def __init__(self, heuristic: Heuristic) -> None:
        super().__init__()
        self.heuristic = heuristic

    def choose(self, views: View) -> NDArray[np.int64]:
        setup = views.setup
        kind, notes = notes_for(self.heuristic, setup)
        records: tuple[Any, ...] = (setup.state_type, type(setup.table), kind)
        kernel = _kernel(self.heuristic, setup.game.name, setup.compiled, *records)
        states, masks = np.ascontiguousarray(views.states), np.ascontiguousarray(views.masks)
        actions = np.zeros(len(views), np.int64)

        def choose_slice(part: slice) -> None:
            kernel.run(states[part], setup.tables, notes, masks[part], actions[part])

        in_parallel(choose_slice, len(views), SMALLEST_SLICE, len(views))
        return actions


@cache
def _play_out_kernel(dynamics: Dynamics, heuristic: Heuristic, name: str) -> Kernel:
    legal, apply, choose = dynamics.legal, dynamics.apply, heuristic.choose

    def play_all(states: Any, tables: Any, notes: Any, logs: Any, seeds: Any, mask: Any) -> None:
        for row in range(len(states)):
            state, table = states[row], tables[0]
            seed_state(state, seeds[row])
            while not is_over(state):
                legal(state, table, state.player, mask)
                action = only_action(mask)
                if action == NO_ACTION:
                    action = choose(state, table, notes[0], mask)
                apply(state, table, action, logs[0])

    return Kernel(play_all, about=f"play-outs of {name}")


def play_out(heuristic: Heuristic, start: Games, rng: np.random.Generator) -> Any:
    """The payoffs, by game and seat, once the heuristic has finished copies of these games.

    It plays every seat, with new dice, and never leaves compiled code.
    """
    setup, games = start.setup, Games.holding(start.setup, start.states)
    seeds, mask = rng.integers(2**63, size=len(games.rows)), games.buffers(1)[1][0]
    fixed = (setup.tables, notes_for(heuristic, setup)[1], games.log.logs)
    kernel = _play_out_kernel(setup.dynamics, heuristic, setup.game.name)
    kernel.run(games.states, *fixed, seeds, mask)
    games.settle(games.rows)
    return games.rewards
