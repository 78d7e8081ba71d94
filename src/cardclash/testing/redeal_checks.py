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
from ..envs.engine.compile.chance_kernels import DEAL
from ..envs.engine.games import Games, Numbers
from ..envs.engine.setup import Setup
from .support import ConformanceError, same

States = NDArray[np.void]
Events = list[tuple[int, ...]]
AUDIENCE = list(Event.slots).index("audience")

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
#: Wide numbers with more values than this are read only as sets of bits.
MOST_VALUES = 128


class RealMove(NamedTuple):
    """A move of a real game: the state that it led to, and by seat the events that were seen."""

    action: int
    state: States
    events: list[Events]


def check_redeal(setup: Setup, seed: int = 0) -> None:
    """No imagined world forgets what a deal or a move has shown about the hidden fields."""
    if not setup.game.hidden:
        return
    rng = np.random.default_rng(seed)
    games: list[list[RealMove]] = []
    while sum(map(len, games)) < PLAYED_MOVES:
        games.append(list(islice(_random_game(setup, rng), LONGEST_GAME)))
    readings = Readings(setup, _joined([move.state for game in games for move in game]))
    for moves, seat in islice(_varied_moves(games, rng), EXAMINED_MOVES):
        Sighting(setup, moves, seat, readings, rng).examine()


def _joined(states: list[States]) -> States:
    return np.concatenate([words_of(each) for each in states]).view(states[0].dtype).ravel()


def _masks(setup: Setup, states: States) -> NDArray[np.int8]:
    games = Games(setup, len(states), states=states)
    return games.observe(games.rows, games.movers())[1]


def _redacted(setup: Setup, states: States, seat: int) -> States:
    copies = states.take(np.arange(len(states)))
    setup.kernels.redact.run(copies, setup.tables, np.full(len(states), seat))
    return copies


def _redealt(setup: Setup, states: States, seat: int, seeds: Numbers) -> States:
    """A world for each seed. A single state serves all the seeds."""
    worlds = _redacted(setup, states, seat).take(np.arange(len(seeds)), mode="clip")
    setup.kernels.redeal.run(worlds, setup.tables, np.full(len(worlds), seat), seeds)
    return worlds


def _events(log: Any, seat: int) -> Events:
    """Those in the log that the seat saw."""
    events = log["events"][: log["count"]].tolist()
    return [event for event in events if event[AUDIENCE] >> seat & 1]


def _random_game(setup: Setup, rng: np.random.Generator) -> Iterator[RealMove]:
    games, action = Games(setup, 1, recording=True), DEAL
    games.start(games.rows, rng.integers(2**63, size=1))
    while not games.states["status"][0]:
        events = [_events(games.log.logs[0], seat) for seat in range(setup.players)]
        yield RealMove(action, games.states.take(games.rows), events)
        games.log.clear()
        action = sample_legal(games.observe(games.rows, games.player)[1], rng).item()
        games.advance(games.rows, np.array([action]))


def _varied_moves(
    games: list[list[RealMove]], rng: np.random.Generator
) -> Iterator[tuple[list[RealMove], int]]:
    """A game up to some move, and a seat that watched. Rare actions and events get their turn."""
    by_action, by_event = defaultdict(list), defaultdict(list)
    for number, game in enumerate(games):
        for place, move in enumerate(game):
            for seat, events in enumerate(move.events):
                is_own = place > 0 and game[place - 1].state["player"][0] == seat
                by_action[move.action, is_own].append((number, place, seat))
                for kind in {kind for kind, *_ in events}:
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
        self._readers = {
            label: list(_readers(cells, _order_matters(setup, true, name)))
            for name in self._hidden
            for label, cells in _arrays(name, true[name])
        }
        self.names = [
            name.format(f"`{label}{list(index) or ''}`")
            for label, names, numbers in self._read(true[:1])
            for index in np.ndindex(numbers.shape[1:-1])
            for name in names
        ]

    def _read(self, states: States) -> Iterator[tuple[str, list[str], NDArray[Any]]]:
        for label, cells in chain(*(_arrays(name, states[name]) for name in self._hidden)):
            for names, read in self._readers[label]:
                yield label, names, read(cells[..., None])

    def of(self, states: States) -> NDArray[Any]:
        """By state and reading."""
        flat = [each.reshape(len(each), each[:1].size) for *_, each in self._read(states)]
        return np.concatenate(flat, axis=1)


def _readers(true: NDArray[Any], is_ordered: bool) -> Iterator[tuple[list[str], Any]]:
    """Ways to read an array: the readings' names, and a function that puts them on a last axis."""
    values, bits = np.unique(true), np.arange(8 * true.itemsize, dtype=np.int8)
    may_be_sets = true.dtype.kind in "iu" and true.itemsize > 1
    if not is_ordered and len(values) <= MOST_VALUES:
        names = [f"the count of {value}s in {{}}" for value in values]
        yield names, lambda cells: (cells == values).sum(axis=-2, dtype=np.int16)
        return
    if not may_be_sets or len(values) <= MOST_VALUES:
        yield ["{}"], lambda cells: cells
    if may_be_sets:
        yield [f"bit {bit} of {{}}" for bit in bits], lambda cells: cells >> bits & 1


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
    moves: list[RealMove]
    seat: int
    readings: Readings
    rng: np.random.Generator

    def examine(self) -> None:
        played = self._play_again(FEW_WORLDS, FIRST_LOOK)[2]
        if 1 < len(played) < FIRST_LOOK // 2:
            enough = FEW_WORLDS * FIRST_LOOK // len(played)
            played = self._play_again(min(enough, MANY_WORLDS), FIRST_LOOK)[2]
        if len(played) < FEWEST_WORLDS:
            return
        imagined = self.readings.of(self._imagined(self.moves[-1], FEW_WORLDS))
        suspects = _suspects(imagined, self.readings.of(played))
        if suspects and not self._may_pass_unseen():
            self._look_closely(suspects)

    def _look_closely(self, suspects: list[tuple[int, Any]]) -> None:
        imagined = self.readings.of(self._imagined(self.moves[-1], MANY_WORLDS))
        worlds, actions, played = self._play_again(4 * MANY_WORLDS, CLOSE_LOOK)
        for column, value in suspects:
            dealt = (imagined[:, column] == value).mean()
            found = self.readings.of(played)[:, column] == value
            # The worlds in which it did come about are those most likely to favour it.
            best = np.flatnonzero(found)[:BEST_WORLDS]
            replays = (self._replayed(worlds, actions, place)[:, column] for place in best)
            rarer = (_is_rarer(replay == value, dealt, 1e-3) for replay in replays)
            if _is_rarer(found, dealt, 1e-6) and all(rarer) and not self._reveals_a_choice():
                raise ConformanceError(self._blame(column, value, dealt, found))

    def _replayed(self, worlds: States, actions: Numbers, place: int) -> NDArray[Any]:
        """The readings after one world's move is made many times, with new dice."""
        copies = np.full(2 * MANY_WORLDS, place)
        same_world = worlds.take(copies)
        self.setup.kernels.reseed.run(same_world, self.setup.tables, self._seeds(len(copies)))
        played = self._alike(self.moves[-1], same_world, actions[copies], CLOSE_LOOK // 2)[1]
        return self.readings.of(played)

    def _seeds(self, count: int) -> Numbers:
        return self.rng.integers(2**63, size=count)

    def _imagined(self, move: RealMove, count: int) -> States:
        return _redealt(self.setup, move.state, self.seat, self._seeds(count))

    def _play_again(self, count: int, most: int) -> tuple[States, Numbers, States]:
        """The worlds and actions that look as the real move did, and what they lead to."""
        move, before = self.moves[-1], self.moves[-2:][0]
        worlds, actions = self._imagined(before, count), np.full(count, move.action)
        if move.action != DEAL and before.state["player"][0] != self.seat:
            actions = sample_legal(_masks(self.setup, worlds), self.rng)
        places, played = self._alike(move, worlds, actions, most)
        return worlds.take(places), actions[places], played

    def _alike(
        self, move: RealMove, worlds: States, actions: Numbers, most: int
    ) -> tuple[Numbers, States]:
        """The places of the worlds in which the seat sees `move` happen, and their new states."""

        def play(games: Games, rows: Numbers, places: Numbers) -> None:
            if move.action == DEAL:
                games.start(rows, worlds["seed"][places])
            else:
                games.advance(rows, actions[places])

        def tells_the_same(row: int) -> bool:
            recorded.log.clear()
            play(recorded, recorded.rows[row : row + 1], places[row : row + 1])
            return _events(log, self.seat) == move.events[self.seat]

        games = Games.holding(self.setup, worlds)
        play(games, games.rows, games.rows)
        seen, real = (_redacted(self.setup, each, self.seat) for each in (games.states, move.state))
        places = np.flatnonzero((words_of(seen) == words_of(real)).all(axis=1))
        # Events are slow to compare, so only the worlds that end up looking the same are recorded.
        recorded = Games(self.setup, len(places), recording=True, states=worlds.take(places))
        log = recorded.log.logs[0]
        places = places[list(islice(filter(tells_the_same, range(len(places))), most))]
        return places, games.states.take(places)

    def _may_pass_unseen(self) -> bool:
        """Whether a move here can go unnoticed, so that the seat cannot tell how many were made."""
        before, move = self.moves[-2:][0], self.moves[-1]
        if move.action == DEAL or before.state["player"][0] == self.seat:
            return False
        nothing = RealMove(move.action, before.state, [[]] * self.setup.players)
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
        events = map(Event, np.array(move.events[self.seat], Event.dtype))
        options = setup.options_in(move.state[0])
        told = " ".join(setup.game.narrate(event, options) for event in events)
        what = "the deal" if move.action == DEAL else f"the move {setup.action_names[move.action]}"
        return (
            f'`redeal` forgets what {seat} saw of {what} ("{told}"). Right after it, '
            f"{self.readings.names[column]} is {value} in {dealt:.0%} of the worlds imagined for "
            f"it, but in {found.sum()} of {len(found)} games that went as {seat} saw, and no way "
            "of playing explains that. Keep what was shown in the state, and have `redeal` respect "
            "it."
        )


def _is_rarer(found: NDArray[np.bool_], dealt: float, likelihood: float) -> bool:
    return bool(binom.cdf(found.sum(), len(found), MARGIN * dealt) < likelihood)


def _suspects(imagined: NDArray[Any], played: NDArray[Any]) -> list[tuple[int, Any]]:
    """The readings, each with a value, that are most in excess in the imagined worlds."""
    values = np.unique(imagined)
    dealt, found = (
        np.array([(each == value).sum(axis=0, dtype=np.int16) for value in values]) / len(each)
        for each in (imagined, played)
    )
    variance = dealt * (1 - dealt) * (1 / len(imagined) + 1 / len(played))
    errors = (dealt - found) / np.sqrt(variance + len(played) ** -2.0)
    worst = np.argsort(-errors, axis=None)[: min(SUSPECTS, (errors > SUSPICIOUS).sum())]
    rows, columns = np.unravel_index(worst, errors.shape)
    return list(zip(columns.tolist(), values[rows], strict=True))
