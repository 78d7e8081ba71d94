"""The whole tree of any small game for two, found by playing every move with the real rules.

Two histories look alike to a seat if its information state is the same in both: the narration that
it has heard, and its own observations and moves. Each is followed here as a 64-bit hash.
"""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...envs.contract import Event, Game
from ...envs.contract.chance import GOLDEN_GAMMA
from ...envs.engine.chance import Branches, TooManyBranchesError, hashes_of, list_branches
from ...envs.engine.compile.chance_kernels import DEAL
from ...envs.engine.games import Games, Numbers
from ...envs.engine.history import History, records_of
from ...envs.engine.information_state import InformationStates
from ...envs.engine.setup import Setup
from ...envs.engine.view import View
from ...envs.errors import CardclashError
from . import solver_for
from .sequence_form import Plan, Sequences
from .size import may_fit, most_histories, too_large

Hashes = NDArray[np.uint64]
NONE = -1
SEATS = (0, 1)
#: For each history that fits, this many ways for the dice to fall may be played out.
TRIES_A_HISTORY = 8
VIEWS_AT_ONCE = 16_384


class TreeTurns(NamedTuple):
    """Every view that a mover can have, forced moves included, each after those that lead to it."""

    #: Redacted for the mover.
    states: NDArray[np.void]
    masks: NDArray[np.int8]
    #: The mover's turn before this one or `NONE`, and its action there.
    previous: Numbers
    previous_actions: Numbers
    #: The first turn with the same information state. It is another only where a game's `redact`
    #: leaves more in the state than its events and observations tell.
    first_alike: Numbers
    #: One of the histories in which it comes up.
    histories: Numbers


class Leaves(NamedTuple):
    """The game's ends. Those that agree in all but their chance are counted as one."""

    #: By seat, then by leaf: the sequence that leads there.
    sequences: Numbers
    #: The chance of the deals and rolls on the way, and what `player_0` is paid.
    chances: NDArray[np.float64]
    payoffs: NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class GameTree:
    setup: Setup
    turns: TreeTurns
    seats: tuple[Sequences, Sequences]
    leaves: Leaves
    #: By history, of its last move: the history before it, the place in `news` of its events, and
    #: who made it. For a deal, the first and the last are `NONE`.
    histories: NDArray[np.int32]
    news: Sequence[tuple[Event, ...]]

    def information_sets(self, seat: int) -> int:
        """Counting those with one legal action too."""
        firsts = self.turns.first_alike == np.arange(len(self.turns.states))
        return int((firsts & (self.turns.states["player"] == seat)).sum())

    def views(self, turns: Numbers, with_history: bool = False, events: int = 0) -> View:
        """With their information states, or this many of their last events, if need be."""
        views = View.of(Games.holding(self.setup, self.turns.states.take(turns)))
        if with_history:
            views.information = [self._information[turn] for turn in turns.tolist()]
        if events:
            paths = zip(self.turns.histories[turns].tolist(), views.seats.tolist(), strict=True)
            seen = [records_of(self._events_seen(*each)) for each in paths]
            views.events = History.of(seen, events)
        return views

    def _events_seen(self, history: int, seat: int) -> list[Event]:
        parent, told, _ = self.histories[history].tolist()
        earlier = [] if parent == NONE else self._events_seen(parent, seat)
        return earlier + [each for each in self.news[int(told)] if each.audience >> seat & 1]

    @cached_property
    def _information(self) -> list[InformationStates]:
        """By turn. Each goes on from the mover's previous one, with what has been told since."""
        turns, found = self.turns, list[InformationStates]()
        for part in in_parts(np.arange(len(turns.states))):
            views = self.views(part)
            for turn, seat, observation, mask in zip(
                part.tolist(), views.seats.tolist(), views.observations, views.masks, strict=True
            ):
                known, previous = InformationStates.blank(self.setup), turns.previous[turn]
                if previous != NONE:
                    known = found[previous].after_move(seat, turns.previous_actions[turn])
                events = self._events_before(turns.histories[turn], seat)
                known = known.after_events(events, turns.states[turn])
                found.append(known.before_move(seat, observation, mask).known_to(seat))
        return found

    def _events_before(self, history: int, seat: int) -> tuple[Event, ...]:
        """Back to the seat's last move, or to the deal."""
        parent, told, mover = self.histories[history].tolist()
        earlier = () if mover in (seat, NONE) else self._events_before(parent, seat)
        return earlier + self.news[int(told)]

    def gains(self, seat: int, other: Plan, payoffs: NDArray[np.float64] | None = None) -> Plan:
        """By a seat's sequence: what it gets from the leaves that this leads straight to."""
        sequences, chances, usual = self.leaves
        amounts = chances * (usual if payoffs is None else payoffs) * other[sequences[1 - seat]]
        gains = np.bincount(sequences[seat], amounts, self.seats[seat].size).astype(np.float64)
        return -gains if seat else gains

    def exploitability(self, plans: Sequence[Plan]) -> float:
        """Of whoever plays these plans, one in each seat."""
        gains = (self.gains(seat, plans[1 - seat]) for seat in SEATS)
        won = (own.best_response(each)[1] for own, each in zip(self.seats, gains, strict=True))
        return max(sum(won) / 2, 0.0)


def tree_for(setup: Setup) -> GameTree:
    """Raises quickly if the game has no tree that fits."""
    if setup.players != 2:
        raise CardclashError(
            f"exact exploitability and solving are for two players, not {setup.players}"
        )
    found = _built(_Rules.of(setup))
    if isinstance(found, str):
        raise CardclashError(f"{too_large(setup, found)}{_about_own_solver(setup)}")
    return found


def _about_own_solver(setup: Setup) -> str:
    try:
        solver_for(setup)
    except CardclashError as reason:
        return f". {reason}" if setup.game.solver else ""
    return ". As it is, the agent optimal plays it perfectly"


def find_tree(setup: Setup) -> GameTree | None:
    found = _built(_Rules.of(setup)) if setup.players == 2 else None
    return found if isinstance(found, GameTree) else None


@dataclass(frozen=True)
class _Rules:
    """A setup as a key, which is equal to that of any other with the same game and options."""

    game: Game
    options: str
    compiled: bool
    setup: Setup = field(compare=False)

    @classmethod
    def of(cls, setup: Setup) -> "_Rules":
        return cls(setup.game, json.dumps(setup.options_json), setup.compiled, setup)


@lru_cache(maxsize=4)
def _built(rules: _Rules) -> GameTree | str:
    """Or why not, if that is more than its estimated size."""
    setup = rules.setup
    try:
        return build_tree(setup, most_histories(setup)) if may_fit(setup) else ""
    except TooManyBranchesError as cause:
        return str(cause)


def in_parts(rows: Numbers) -> list[Numbers]:
    """So few at a time that their observations take little memory."""
    return [rows[first : first + VIEWS_AT_ONCE] for first in range(0, len(rows), VIEWS_AT_ONCE)]


def observation_keys(seats: Numbers, observations: Any, masks: Any) -> Hashes:
    """A hash of all that a mover is shown but its history."""
    return hashes_of(np.hstack([seats[:, None], masks, observations], dtype=np.float32))


def text_key(text: str) -> int:
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest(), "little")


class _Level(NamedTuple):
    """The histories that have the same number of moves."""

    numbers: Numbers
    states: NDArray[np.void]
    chances: NDArray[np.float64]
    #: By history and seat: the hash of its information state, and its last turn and action there.
    keys: Hashes
    turns: Numbers
    actions: Numbers

    def take(self, places: Numbers) -> "_Level":
        columns: list[Any] = [each.take(places, 0) for each in self]
        return _Level(*columns)


def build_tree(setup: Setup, most: int, deals: Branches | None = None) -> GameTree:
    """Of at most `most` histories. `deals` stand in for listing them, if there is a quicker way."""
    builder, nothing = _Builder(setup, most), np.full((1, 2), NONE)
    blank, keys = np.zeros(1, setup.state_type.dtype), np.array([SEATS], np.uint64) + 1
    level = _Level(nothing[0, :1], blank, np.ones(1), keys, nothing, nothing)
    level = builder.after(level, deals or builder.branches(level, np.array([DEAL])))
    while len((level := builder.without_leaves(level)).states):
        level, actions = builder.moves(level)
        level = builder.after(level, builder.branches(level, actions))
    return builder.tree()


class _Builder:
    """Goes through the tree a move at a time, and then joins the turns that look alike."""

    def __init__(self, setup: Setup, most: int) -> None:
        self._setup, self._most = setup, most
        self._histories = self._turn_count = 0
        self._tries = 0.0
        self._news: list[tuple[Event, ...]] = []
        self._lines: dict[int, tuple[int, int]] = {}
        #: These have arrays for each level.
        self._last_moves: list[NDArray[np.int32]] = []
        self._turns: list[tuple[Any, ...]] = []
        self._leaves: list[tuple[Any, ...]] = []

    def branches(self, level: _Level, actions: Numbers) -> Branches:
        left = self._most - self._histories, TRIES_A_HISTORY * self._most - self._tries
        return list_branches(self._setup, level.states, actions, *left)

    def after(self, level: _Level, branches: Branches) -> _Level:
        """The histories that these outcomes of its moves make."""
        level, count = level.take(branches.source), len(branches.source)
        movers = np.where(level.numbers == NONE, NONE, level.states["player"])
        last_moves = level.numbers, branches.told + len(self._news), movers
        self._last_moves.append(np.column_stack(last_moves).astype(np.int32))
        self._news += branches.news
        examples = branches.states.take(np.unique(branches.told, True)[1])
        heard = np.array([*map(self._heard, branches.news, examples)], np.uint64)[branches.told]
        numbers = self._histories + np.arange(count)
        self._histories, self._tries = self._histories + count, self._tries + branches.tries
        return level._replace(
            numbers=numbers,
            states=branches.states,
            chances=level.chances * branches.chance,
            keys=level.keys * heard[..., 0] + heard[..., 1],
        )

    def _heard(self, events: tuple[Event, ...], state: np.void) -> list[tuple[int, int]]:
        """By seat: what to multiply a hash by and add to it, for a line on each event that it sees.

        The hash is a polynomial in the lines, so it cannot tell which move brought which.
        """
        heard = [(1, 0), (1, 0)]
        for event in events:
            if id(event) not in self._lines:  # `_news` keeps it alive.
                line = self._setup.game.narrate(event, self._setup.options_in(state))
                self._lines[id(event)] = event.audience, text_key(line)
            audience, key = self._lines[id(event)]
            for seat, (factor, term) in enumerate(heard):
                if audience >> seat & 1:
                    heard[seat] = factor * GOLDEN_GAMMA % 2**64, (term * GOLDEN_GAMMA + key) % 2**64
        return heard

    def without_leaves(self, level: _Level) -> _Level:
        over = level.states["status"] != 0
        ended = level.take(np.flatnonzero(over))
        payoffs = Games.standing(self._setup, ended.states).rewards[:, 0].astype(np.float64)
        self._leaves.append((ended.turns, ended.actions, ended.chances, payoffs))
        return level.take(np.flatnonzero(~over))

    def moves(self, level: _Level) -> tuple[_Level, Numbers]:
        """Note the turns. Returns each history once for each of its legal actions, and those."""
        games = Games.standing(self._setup, level.states)
        rows, movers = games.rows, games.player
        masks, shown = np.empty((len(rows), len(self._setup.action_names)), np.int8), []
        for part in in_parts(rows):
            observations, masks[part] = games.observe(part, movers[part])
            shown.append(observation_keys(movers[part], observations, masks[part]))
        if not masks.any(axis=1).all():
            raise CardclashError(f"{self._setup.game.name} has a turn without a legal action")
        keys = hashes_of(np.column_stack([level.keys[rows, movers], np.concatenate(shown)]))
        redacted = games.redacted(rows, movers)
        views = keys + hashes_of(redacted)
        # In the order of play and not of the hashes, since stored solutions go by it.
        firsts, turns = np.unique(_first_equal(views), return_inverse=True)
        last = (each[firsts, movers[firsts]] for each in (level.turns, level.actions))
        seen = (redacted.take(firsts), masks[firsts], *last, level.numbers[firsts])
        self._turns.append((views[firsts], keys[firsts], *seen))

        places, actions = map(np.ascontiguousarray, np.nonzero(masks))
        level, own = level.take(places), (np.arange(len(places)), movers[places])
        level.keys[own] = hashes_of(np.column_stack([keys[places], actions.astype(np.uint64)]))
        level.turns[own], level.actions[own] = turns[places] + self._turn_count, actions
        self._turn_count += len(firsts)
        return level, actions

    def tree(self) -> GameTree:
        if not self._turns:
            raise CardclashError(f"{self._setup.game.name} is over before anybody moves")
        views, keys, states, masks, previous, actions, histories = _joined(self._turns)
        # A seat may not know how many moves the other has made, so one turn can be on many levels.
        kept = np.flatnonzero(_first_equal(views) == np.arange(len(views)))
        renumbered = np.r_[np.searchsorted(kept, _first_equal(keys)), NONE]
        turns = TreeTurns(
            states.take(kept),
            masks[kept],
            renumbered[previous[kept]],
            actions[kept],
            renumbered[kept],
            histories[kept],
        )
        seats, sequence_after = _sequences(turns)
        last_turns, last_actions, chances, payoffs = _joined(self._leaves)
        sequences = sequence_after[renumbered[last_turns], last_actions]
        alike = hashes_of(np.column_stack([sequences, payoffs.view(np.int64)]))
        _, firsts, leaves = np.unique(alike, True, True)
        order = np.lexsort(sequences[firsts].T)  # So that passes over them run through memory.
        totals, firsts = np.bincount(leaves, chances).astype(np.float64)[order], firsts[order]
        merged = Leaves(np.ascontiguousarray(sequences[firsts].T), totals, payoffs[firsts])
        last_moves = np.concatenate(self._last_moves)
        return GameTree(self._setup, turns, seats, merged, last_moves, self._news)


def _joined(levels: list[tuple[Any, ...]]) -> list[Any]:
    return [np.concatenate(each) for each in zip(*levels, strict=True)]


def _first_equal(keys: Hashes) -> Numbers:
    _, firsts, which = np.unique(keys, True, True)
    return firsts[which]


def _sequences(turns: TreeTurns) -> tuple[tuple[Sequences, Sequences], Numbers]:
    """Both seats', and by turn and action the sequence that has then been played.

    A forced move makes no new sequence. The last row is for `NONE`.
    """
    after = np.zeros((len(turns.masks) + 1, turns.masks.shape[1]), np.int64)
    counts, seats = turns.masks.sum(axis=1), []
    has_choice = (counts > 1) & (turns.first_alike == np.arange(len(counts)))
    for seat in SEATS:
        own = np.flatnonzero(has_choice & (turns.states["player"] == seat))
        sets, actions = map(np.ascontiguousarray, np.nonzero(turns.masks[own]))
        after[own[sets], actions] = 1 + np.arange(len(sets))
        seats.append((np.r_[1, 1 + counts[own].cumsum()], own, sets, actions))
    # Back from each turn, past forced moves, to the mover's last choice.
    choices, chosen = turns.previous.copy(), turns.previous_actions.copy()
    while len(forced := np.flatnonzero((choices != NONE) & (counts[choices] == 1))):
        choices[forced], chosen[forced] = choices[choices[forced]], chosen[choices[forced]]
    parents = after[choices, chosen]
    after[:-1][counts == 1] = parents[counts == 1, None]
    first, second = (Sequences(starts, parents[own], own, *rest) for starts, own, *rest in seats)
    return (first, second), after
