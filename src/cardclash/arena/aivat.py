"""Going through finished games again, to tell luck from play.

The *luck* of a deal or a move is the judge's value of what came, less its mean over all that might
have come. Its own mean is zero whoever plays and whoever judges, so a result less all its luck is
still a fair estimate (AIVAT, arXiv 1612.06915). The *loss* of a move is how much better the judge
rates the best one.
"""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..envs.engine.chance import list_outcomes, words_of
from ..envs.engine.games import Games, Numbers
from ..envs.engine.seeds import next_seeds
from ..envs.engine.setup import Setup
from ..envs.engine.view import View
from ..envs.runtime.threads import stop_if_abandoned
from .judges import Judge
from .stats.intervals import Floats

#: Chance that can fall in more ways than this is sampled, which adds 1/samples of its variance.
MOST_LISTED, SAMPLES = 64, 16
MOVES_AT_ONCE = 512
#: Turns a game's seed into the first of a chain that no game is dealt from.
OTHER_SEEDS = 0x2545F4914F6CDD1D
WHOLE_GAME = "play"
States = NDArray[np.void]


class RecordedMoves(NamedTuple):
    """Moves from many games, each with its game's row and the states on either side of it."""

    rows: Numbers
    actions: Numbers
    before: States
    after: States


class Decisions(NamedTuple):
    """Those of some `RecordedMoves` in which the mover had a choice."""

    places: Numbers
    best: Numbers
    best_shares: Floats
    losses: Floats
    phases: NDArray[np.str_]


class Aivat:
    """Judges games that were dealt from `seeds`. It is never shown an agent, nor an agent it."""

    def __init__(self, setup: Setup, seeds: Numbers, samples: int = SAMPLES) -> None:
        self.setup, self.seeds, self.samples = setup, seeds, samples
        self._rng = np.random.default_rng(seeds[0] ^ OTHER_SEEDS)

    def moves(
        self, played: Iterable[tuple[Numbers, Numbers]], folded: bool
    ) -> Iterator[RecordedMoves]:
        """`played` has rows and their actions. With `folded`, it leaves the forced moves out."""
        games, waiting, count = self._dealt(self.seeds), [], 0
        for rows, actions in played:
            while len(rows):
                before = words_of(games.states)[rows]
                games.advance(rows, actions)
                waiting.append((rows, actions, before, words_of(games.states)[rows]))
                count += len(rows)
                if count >= MOVES_AT_ONCE:
                    yield from self._in_parts(waiting)
                    waiting, count = [], 0
                if not folded:
                    break
                masks = games.observe(rows, games.player[rows])[1]
                forced = masks.sum(axis=1) == 1
                rows, actions = rows[forced], masks[forced].argmax(axis=1)
        if waiting:
            yield from self._in_parts(waiting)

    def _in_parts(self, waiting: list[Any]) -> Iterator[RecordedMoves]:
        rows, actions, *words = map(np.concatenate, zip(*waiting, strict=True))
        before, after = (each.ravel().view(self.setup.state_type.dtype) for each in words)
        for first in range(0, len(rows), 2 * MOVES_AT_ONCE):
            stop_if_abandoned()
            part = slice(first, first + 2 * MOVES_AT_ONCE)
            yield RecordedMoves(rows[part], actions[part], before[part], after[part])

    def shares(self, judge: Judge, states: States) -> Floats:
        """By state and seat."""
        return judge.shares(Games.standing(self.setup, states), self._rng)

    def deals(self, judge: Judge) -> tuple[Floats, Floats]:
        """By game and seat: the share before the deal, and after it."""
        seeds = self._other_seeds(self.seeds, np.zeros_like(self.seeds))
        before = self._mean_of_samples(self.shares(judge, self._dealt(seeds).states))
        return before, self.shares(judge, self._dealt(self.seeds).states)

    def luck(self, judge: Judge, moves: RecordedMoves) -> Floats:
        """By move and seat."""
        count, players = len(moves.rows), self.setup.players
        expected, listed = np.zeros((count, players)), np.zeros(count, np.bool_)
        chancy = np.ones(count, np.bool_)
        # Where cards lie in an order, the state knows the next draw, and a listing would miss it.
        if self.setup.game.reshuffle is None:
            games = Games(self.setup, count, states=moves.before)
            found = list_outcomes(games, moves.actions, MOST_LISTED, 1, 0, threaded=False)
            listed = found.exact
            chancy = ~listed | (np.bincount(found.source) > 1)
            wanted = np.flatnonzero((listed & chancy)[found.source])
            parts = found.chance[wanted, None] * self.shares(judge, found.states.take(wanted))
            np.add.at(expected, found.source[wanted], parts)
        if len(sampled := np.flatnonzero(~listed)):
            expected[sampled] = self._sampled_mean(judge, moves, sampled)
        came = np.zeros_like(expected)
        came[chancy] = self.shares(judge, moves.after.take(np.flatnonzero(chancy)))
        return came - expected

    def _sampled_mean(self, judge: Judge, moves: RecordedMoves, places: Numbers) -> Floats:
        setup, copies = self.setup, places.repeat(self.samples)
        games = Games(setup, len(copies), states=moves.before.take(copies))
        seeds = self._other_seeds(self.seeds[moves.rows[places]], moves.before["steps"][places] + 1)
        setup.kernels.reseed.run(games.states, setup.tables, seeds)
        games.advance(games.rows, moves.actions[copies])
        return self._mean_of_samples(self.shares(judge, games.states))

    def _other_seeds(self, seeds: Numbers, steps: NDArray[np.integer]) -> Numbers:
        """The games of one deal get the same samples, so their errors cancel as their luck does."""
        skips = steps[:, None].astype(np.int64) * self.samples + np.arange(self.samples)
        return next_seeds(seeds[:, None] ^ OTHER_SEEDS, skips).ravel()

    def _mean_of_samples(self, shares: Floats) -> Floats:
        means: Floats = shares.reshape(-1, self.samples, self.setup.players).mean(axis=1)
        return means

    def _dealt(self, seeds: Numbers) -> Games:
        games = Games(self.setup, len(seeds))
        games.start(games.rows, seeds)
        return games

    def decisions(self, judge: Judge, moves: RecordedMoves, wanted: NDArray[np.bool_]) -> Decisions:
        """Among the moves that are `wanted`."""
        games, places = Games.standing(self.setup, moves.before), np.flatnonzero(wanted)
        places = places[games.observe(places, games.player[places])[1].sum(axis=1) > 1]
        rated = np.zeros((0, len(self.setup.action_names)))
        if len(places):
            rated = judge.move_shares(View.of(games, places), self._rng)
        best, each = np.nan_to_num(rated, nan=-np.inf).argmax(axis=1), np.arange(len(places))
        losses = rated[each, best] - rated[each, moves.actions[places]]
        return Decisions(places, best, rated[each, best], losses, self._phases(moves)[places])

    def _phases(self, moves: RecordedMoves) -> NDArray[np.str_]:
        phases = self.setup.game.phases
        flags = phases(moves.before, moves.actions) if phases else {}
        return np.select([*flags.values(), moves.rows >= 0], [*flags, WHOLE_GAME], WHOLE_GAME)
