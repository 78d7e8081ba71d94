"""Checks that the worlds which `redeal` imagines agree with what a seat has seen happen.

A move of a real game is played again, with new dice, in worlds that were imagined just before it.
Those in which the seat sees the same thing happen show what may be hidden afterwards, as in one
step of a particle filter, and `redeal` is compared with them.

How a player chooses may make any of those worlds the likely one. So `redeal` is blamed only for
dealing something more often than it comes about in each of them, which no way of playing explains.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice, pairwise, zip_longest
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.stats import binom

from ..envs.contract import Event, seat_name
from ..envs.engine.actions import sample_legal
from ..envs.engine.chance import words_of
from ..envs.engine.games import Games, Numbers
from ..envs.engine.setup import Setup
from .support import ConformanceError, same

States = NDArray[np.void]

PLAYED_MOVES, LONGEST_GAME, EXAMINED_MOVES = 2000, 250, 400
#: A move is played in many worlds if too few of the first ones look as the real game did.
FEW_WORLDS, MANY_WORLDS = 512, 4096
#: How many of those that do are compared.
FIRST_LOOK, CLOSE_LOOK = 128, 1024
#: A first look needs so many worlds that fit, and a gap of so many standard errors.
FEWEST_WORLDS, SUSPICIOUS = 16, 3.0
SUSPECTS, BEST_WORLDS = 3, 12
#: A `redeal` may approximate, so only this part of a frequency is held against it.
MARGIN = 0.8
#: In place of an action.
DEAL = -1


class Move(NamedTuple):
    """A move of a real game: the state that it led to, and by seat the events that were seen."""

    action: int
    state: States
    events: list[NDArray[np.void]]


def check_redeal(setup: Setup, seed: int = 0) -> None:
    """No imagined world forgets what a deal or a move has shown about the hidden fields."""
    if not setup.game.hidden:
        return
    rng = np.random.default_rng(seed)
    games: list[list[Move]] = []
    while sum(map(len, games)) < PLAYED_MOVES:
        games.append(list(islice(_random_game(setup, rng), LONGEST_GAME)))
    readings = Readings(setup, _joined([move.state for game in games for move in game]))
    for moves, seat in islice(_varied_moves(games, rng), EXAMINED_MOVES):
        Sighting(setup, moves, seat, readings, rng).examine()


def _joined(states: list[States]) -> States:
    return np.concatenate([words_of(each) for each in states]).view(states[0].dtype).ravel()


def _masks(setup: Setup, states: States) -> NDArray[np.int8]:
    games = Games.holding(setup, states)
    return games.observe(games.rows, games.player)[1]


def _redacted(setup: Setup, states: States, seat: int) -> States:
    return Games.holding(setup, states).redacted(np.arange(len(states)), np.full(len(states), seat))


def _redealt(setup: Setup, states: States, seat: int, seeds: Numbers) -> States:
    worlds = _redacted(setup, states, seat)
    setup.kernels.redeal.run(worlds, setup.tables, np.full(len(worlds), seat), seeds)
    return worlds


def _events(games: Games, seat: int) -> NDArray[np.void]:
    """Those of the last move that the seat saw."""
    logs = games.history.logs
    events: NDArray[np.void] = logs["events"][0, : logs["count"][0]]
    return events.compress(events["audience"] >> seat & 1)


def _random_game(setup: Setup, rng: np.random.Generator) -> Iterator[Move]:
    games, action = Games(setup, 1, recording=True), DEAL
    games.start(games.rows, rng.integers(2**63, size=1))
    while not games.states["status"][0]:
        events = [_events(games, seat) for seat in range(setup.players)]
        yield Move(action, games.states.take(games.rows), events)
        games.history.clear()
        action = sample_legal(games.observe(games.rows, games.player)[1], rng).item()
        games.advance(games.rows, np.array([action]))


def _varied_moves(
    games: list[list[Move]], rng: np.random.Generator
) -> Iterator[tuple[list[Move], int]]:
    """A game up to some move, and a seat that watched. Rare actions and events get their turn."""
    by_action, by_event = defaultdict(list), defaultdict(list)
    for number, game in enumerate(games):
        for place, move in enumerate(game):
            for seat, events in enumerate(move.events):
                is_own = place > 0 and game[place - 1].state["player"][0] == seat
                by_action[move.action, is_own].append((number, place, seat))
                for kind in set(events["kind"].tolist()):
                    by_event[kind, is_own].append((number, place, seat))

    def in_turn(groups: Iterable[Any]) -> Iterator[Any]:
        return filter(None, chain.from_iterable(zip_longest(*groups)))

    def fairly(groups: Iterable[Any]) -> Iterator[Any]:
        return in_turn(map(tuple, rng.permutation(group)) for group in groups)

    for number, place, seat in dict.fromkeys(
        in_turn([fairly(by_action.values()), fairly(by_event.values())])
    ):
        yield games[number][: place + 1], seat


class Readings:
    """Numbers that describe the hidden fields, whether these hold cards, counts or sets of bits."""

    def __init__(self, setup: Setup, true: States) -> None:
        self._hidden = setup.game.hidden
        #: For each array whose order means nothing, such as a hand's slots, the values to count.
        self._counted = {
            label: np.unique(cells)[:256]
            for name in self._hidden
            if not _order_matters(setup, true, name)
            for label, cells in _arrays(name, true[name])
        }
        self._texts = [
            text.format(cell=f"`{label}{list(index) or ''}`", value=value, reading="{}")
            for text, label, value, numbers in self._read(true[:1])
            for index in np.ndindex(numbers.shape[1:])
        ]

    def _read(self, states: States) -> Iterator[tuple[str, str, int, NDArray[Any]]]:
        for label, cells in chain(*(_arrays(name, states[name]) for name in self._hidden)):
            if label in self._counted:
                for value in self._counted[label]:
                    counts = (cells == value).sum(axis=-1)
                    yield "the count of {value}s in {cell} is {reading}", label, value, counts
                continue
            yield "{cell} is {reading}", label, 0, cells
            if cells.dtype.kind in "iu" and cells.itemsize > 1:
                for bit in range(8 * cells.itemsize):
                    yield "bit {value} of {cell} is {reading}", label, bit, cells >> bit & 1

    def of(self, states: States) -> NDArray[Any]:
        """By state and reading."""
        flat = [each.reshape(len(each), each[:1].size) for *_, each in self._read(states)]
        return np.concatenate(flat, axis=1)

    def text(self, column: int, value: Any) -> str:
        return self._texts[column].format(value)


def _arrays(label: str, field: NDArray[Any]) -> Iterator[tuple[str, NDArray[Any]]]:
    if field.dtype.names is None:
        yield label, field
    for name in field.dtype.names or ():
        yield from _arrays(f"{label}.{name}", field[name])


def _order_matters(setup: Setup, true: States, name: str) -> bool:
    """It does in a deck that is kept in order, or if swapping two cells changes what is imagined.

    Swapping two cards of one's hand leaves the others' cards as they were. Swapping the counts of
    two kinds does not.
    """
    if true[name].ndim == 1 or true[name].shape[-1] == 1:
        return True
    rows = np.arange(len(true))
    reshuffled, swapped = true.take(rows), true.take(rows)
    setup.kernels.reseed.run(reshuffled, setup.tables, rows)
    swapped[name][..., [0, 1]] = true[name][..., [1, 0]]
    changed = np.zeros(len(true), np.bool_)
    for seat in range(setup.players):
        worlds = [_redealt(setup, states, seat, rows) for states in (true, swapped)]
        for world in worlds:
            world[name].sort()
        changed |= (words_of(worlds[0]) != words_of(worlds[1])).any(axis=1)
    differing = (words_of(true) != words_of(swapped)).any(axis=1)
    return not same(reshuffled[name], true[name]) or bool(changed.sum() > differing.sum() / 2)


@dataclass
class Sighting:
    """What one seat saw of the last of a real game's `moves`."""

    setup: Setup
    moves: list[Move]
    seat: int
    readings: Readings
    rng: np.random.Generator

    def examine(self) -> None:
        played = self._play_again(FEW_WORLDS, FIRST_LOOK)[2]
        if 0 < len(played) < FIRST_LOOK // 2:
            played = self._play_again(MANY_WORLDS, FIRST_LOOK)[2]
        if len(played) < FEWEST_WORLDS:
            return
        imagined = self.readings.of(self._imagined(self.moves[-1], FEW_WORLDS))
        for column, value in _suspects(imagined, self.readings.of(played)):
            self._look_closely(column, value)

    def _look_closely(self, column: int, value: Any) -> None:
        def holds(states: States) -> Any:
            return self.readings.of(states)[:, column] == value

        def is_rarer(found: Any, likelihood: float) -> bool:
            return bool(binom.cdf(found.sum(), len(found), MARGIN * dealt) < likelihood)

        dealt = holds(self._imagined(self.moves[-1], MANY_WORLDS)).mean()
        worlds, actions, played = self._play_again(4 * MANY_WORLDS, CLOSE_LOOK)
        found = holds(played)
        if not is_rarer(found, 1e-6):
            return
        # The worlds in which it did come about are those most likely to favour it.
        for place in np.flatnonzero(found)[:BEST_WORLDS]:
            copies = np.full(2 * MANY_WORLDS, place)
            same_world = worlds.take(copies)
            self.setup.kernels.reseed.run(same_world, self.setup.tables, self._seeds(len(copies)))
            again = self._alike(self.moves[-1], same_world, actions[copies], CLOSE_LOOK // 2)[1]
            if not is_rarer(holds(again), 1e-3):
                return
        if not self._may_pass_unseen() and not self._reveals_a_choice():
            raise ConformanceError(self._blame(column, value, dealt, found))

    def _seeds(self, count: int) -> Numbers:
        return self.rng.integers(2**63, size=count)

    def _imagined(self, move: Move, count: int) -> States:
        copies = move.state.take(np.zeros(count, int))
        return _redealt(self.setup, copies, self.seat, self._seeds(count))

    def _play_again(self, count: int, most: int) -> tuple[States, Numbers, States]:
        """The worlds and actions that look as the real move did, and what they lead to."""
        move, before = self.moves[-1], self.moves[-2:][0]
        worlds, actions = self._imagined(before, count), np.full(count, move.action)
        if move.action != DEAL and before.state["player"][0] != self.seat:
            actions = sample_legal(_masks(self.setup, worlds), self.rng)
        places, played = self._alike(move, worlds, actions, most)
        return worlds.take(places), actions[places], played

    def _alike(
        self, move: Move, worlds: States, actions: Numbers, most: int
    ) -> tuple[Numbers, States]:
        """The places of the worlds in which the seat sees `move` happen, and their new states."""

        def play(games: Games, rows: Numbers) -> None:
            if move.action == DEAL:
                games.start(rows, worlds["seed"][rows])
            else:
                games.advance(rows, actions[rows])

        def tells_the_same(row: int) -> bool:
            recorded.history.clear()
            play(recorded, games.rows[row : row + 1])
            return _events(recorded, self.seat).tobytes() == move.events[self.seat].tobytes()

        # Events are slow to compare, so only the worlds that end up looking the same are recorded.
        games, recorded = (Games.holding(self.setup, worlds, each) for each in (False, True))
        play(games, games.rows)
        seen, real = (_redacted(self.setup, each, self.seat) for each in (games.states, move.state))
        rows = np.flatnonzero((words_of(seen) == words_of(real)).all(axis=1)).tolist()
        places = np.fromiter(islice(filter(tells_the_same, rows), most), np.int64)
        return places, games.states.take(places)

    def _may_pass_unseen(self) -> bool:
        """Whether a move here can go unnoticed, so that the seat cannot tell how many were made."""
        before, move = self.moves[-2:][0], self.moves[-1]
        if move.action == DEAL or before.state["player"][0] == self.seat:
            return False
        nothing = Move(move.action, before.state, [each[:0] for each in move.events])
        worlds = self._imagined(before, MANY_WORLDS)
        actions = sample_legal(_masks(self.setup, worlds), self.rng)
        return len(self._alike(nothing, worlds, actions, 1)[0]) > 0

    def _reveals_a_choice(self) -> bool:
        """Whether the move shows how another seat had chosen in secret, which `redeal` may guess.

        The real game is followed together with those in which that seat chose otherwise, for as
        long as they look the same.
        """
        others, revealed = self.moves[0].state[:0], False
        for before, move in pairwise(self.moves):
            others = others.take(np.flatnonzero(_masks(self.setup, others)[:, move.action]))
            choices = np.flatnonzero(_masks(self.setup, before.state)[0])
            if before.state["player"][0] == self.seat:
                choices = choices[:0]
            count = len(others)
            worlds = _joined([others, before.state.take(np.zeros_like(choices))])
            actions = np.concatenate([np.full(count, move.action), choices])
            places, others = self._alike(move, worlds, actions, len(worlds))
            revealed = (places < count).sum() < count
        return revealed

    def _blame(self, column: int, value: Any, dealt: float, found: Any) -> str:
        setup, move, seat = self.setup, self.moves[-1], seat_name(self.seat)
        events = map(Event, move.events[self.seat])
        told = " ".join(setup.game.narrate(event, setup.options) for event in events)
        what = "the deal" if move.action == DEAL else f"the move {setup.action_names[move.action]}"
        return (
            f'`redeal` forgets what {seat} saw of {what} ("{told}"). Right after it, '
            f"{self.readings.text(column, value)} in {dealt:.0%} of the worlds imagined for it, "
            f"but in {found.sum()} of {len(found)} games that went as {seat} saw, and no way of "
            "playing explains that. Keep what was shown in the state, and have `redeal` respect it."
        )


def _suspects(imagined: NDArray[Any], played: NDArray[Any]) -> list[tuple[int, Any]]:
    """The readings, each with a value, that are most in excess in the imagined worlds."""
    gaps = []
    for value in np.unique(imagined):
        dealt, found = (imagined == value).mean(axis=0), (played == value).mean(axis=0)
        variance = dealt * (1 - dealt) * (1 / len(imagined) + 1 / len(played))
        errors = (dealt - found) / np.sqrt(variance + len(played) ** -2.0)
        gaps += [(errors[each], each, value) for each in np.flatnonzero(errors > SUSPICIOUS)]
    return [(int(column), value) for _, column, value in sorted(gaps, reverse=True)[:SUSPECTS]]
