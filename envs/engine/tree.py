"""A game as a tree in which every draw is a node of its own, for algorithms that walk one."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..contract import Event, GameState, Log, is_over
from ..contract.chance import MAX_SCRIPT, scripted
from ..errors import CardclashError
from .compile.chance_kernels import DEAL
from .games import Games
from .information_state import InformationStates
from .setup import Setup
from .view import View

#: A draw with more results than this is settled by several nodes, each narrowing its range.
MOST_BRANCHES = 256


@dataclass(frozen=True)
class Draw:
    """A move that waits for chance."""

    action: int
    #: The results of its draws so far.
    results: tuple[int, ...]
    #: Those that the next draw may still have.
    possible: range

    @property
    def branches(self) -> list[range]:
        size = -(-len(self.possible) // MOST_BRANCHES)
        return [self.possible[at : at + size] for at in range(0, len(self.possible), size)]


@dataclass(frozen=True, eq=False)
class Node:
    """It never changes. While a `draw` is pending, the rest describes the game before the move."""

    setup: Setup
    #: An array of one state, which is blank until the deal is complete.
    states: NDArray[np.void]
    information: InformationStates
    draw: Draw | None = None

    @classmethod
    def root(cls, setup: Setup) -> "Node":
        blank = np.zeros(1, setup.state_type.dtype)
        return cls(setup, blank, InformationStates.blank(setup))._try(DEAL, ())

    @classmethod
    def imagined(cls, view: View, seed: int) -> "Node":
        """A world that agrees with a single view and its history."""
        node = cls(view.setup, view.sample_worlds(1, seed).records(), view.recall()[0])
        return node if node.state.player == view.seat else node._with_turn_noted()

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickled, (self.setup, self.states.tobytes(), self.information, self.draw)

    def __deepcopy__(self, memo: dict[int, Any]) -> "Node":
        return self

    @cached_property
    def state(self) -> GameState:
        return self.setup.state_type(self.states[0])

    @property
    def is_dealt(self) -> bool:
        return self.draw is None or self.draw.action != DEAL

    @cached_property
    def is_terminal(self) -> bool:
        return self.draw is None and is_over(self.state)

    @cached_property
    def mover(self) -> int:
        return self.state.player

    @cached_property
    def legal_actions(self) -> list[int]:
        legal: list[int] = np.flatnonzero(self._movers_sight[1]).tolist()
        return legal

    @cached_property
    def _movers_sight(self) -> tuple[NDArray[np.float32], NDArray[np.int8]]:
        return self.observe(self.mover)

    def observe(self, seat: int) -> tuple[NDArray[np.float32], NDArray[np.int8]]:
        """The observation and the mask."""
        setup, rows = self.setup, np.zeros(1, np.int64)
        observations = np.zeros((1, setup.layout.size), np.float32)
        masks = np.zeros((1, len(setup.action_names)), np.int8)
        if self.is_dealt:
            fields = np.frombuffer(observations, setup.layout.record.dtype)
            seen = (fields, observations, masks)
            setup.kernels.look.run(self.states, setup.tables, rows, rows + seat, *seen)
        return observations[0], masks[0]

    def games(self) -> Games:
        return Games.holding(self.setup, self.states)

    def view(self, seat: int) -> View:
        games = self.games()
        view = View.of(games, games.rows, games.rows + seat, batched=False)
        view.information = [self.information.known_to(seat)]
        return view

    def after_action(self, action: int) -> "Node":
        self.setup.legal_action(action, self._movers_sight[1])
        information = self.information.after_move(self.state.player, action)
        return replace(self, information=information)._try(action, ())

    def after_branch(self, branch: int) -> "Node":
        assert self.draw
        branches = self.draw.branches
        if not 0 <= branch < len(branches):
            raise CardclashError(f"this draw has {len(branches)} outcomes, so {branch} is none")
        if len(branches[branch]) > 1:
            return replace(self, draw=replace(self.draw, possible=branches[branch]))
        return self._try(self.draw.action, (*self.draw.results, branches[branch][0]))

    def _try(self, action: int, results: tuple[int, ...]) -> "Node":
        """Play the move from its start. If it draws more often than `results` says, stop there."""
        setup, kind = self.setup, self.setup.state_type
        scratch, logs = np.zeros(1, scripted(kind).dtype), np.zeros(1, Log.dtype)  # type: ignore[arg-type]
        scratch.view(np.uint8)[: kind.dtype.itemsize] = self.states.view(np.uint8)
        script, logs["recording"] = scratch["dice_script"], True
        script["dictated"], script["results"][0, : len(results)] = len(results), results
        setup.kernels.chance.follow.run(scratch, setup.tables, logs, action)
        if script["drawn"].item() > len(results):
            if len(results) == MAX_SCRIPT:
                raise CardclashError(f"a move may draw at most {MAX_SCRIPT:,} times in a tree")
            bound = script["bounds"].item(len(results))
            return replace(self, draw=Draw(action, results, range(bound)))
        states = scratch.view(np.uint8)[: kind.dtype.itemsize].copy().view(kind.dtype)
        events = map(Event, logs["events"][0, : logs["count"].item()])
        information = self.information.after_events(events, states[0])
        return Node(setup, states, information)._with_turn_noted()

    def _with_turn_noted(self) -> "Node":
        if self.is_terminal:
            return self
        noted = self.information.before_move(self.state.player, *self._movers_sight)
        node = replace(self, information=noted)
        vars(node)["_movers_sight"] = self._movers_sight
        return node


def _unpickled(
    setup: Setup, state: bytes, information: InformationStates, draw: Draw | None
) -> Node:
    return Node(setup, np.frombuffer(state, setup.state_type.dtype).copy(), information, draw)
