"""The unit of work: a run of deals between two agents, played from every seat.

A block's result depends on the block alone, never on where or when it is played.
"""

from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from itertools import product

import numpy as np
from numpy.typing import NDArray

from ..agents import Agent
from ..envs.adapters.seating import Seating
from ..envs.engine.games import Games, Numbers
from ..envs.engine.information_state import games_for
from ..envs.engine.seeds import derived_seed, next_seeds
from ..envs.engine.setup import Setup
from ..envs.protocol import is_users
from ..envs.runtime.clock import Clock
from ..envs.runtime.threads import single_threaded_blas, stop_if_abandoned
from .absences import Absences
from .aivat import Aivat, Decisions, RecordedMoves
from .judges import Judge
from .referee import Referee, seeded_globals, torch_generators

DEAL_SEEDS, AGENT_SEEDS, FRESH_DEAL_SEEDS, ORDER_SEEDS = range(4)
GAMES_PER_BLOCK, SLOW_GAMES_PER_BLOCK = 4096, 32
FIRST_DEALS_OF_USERS, FIRST_DEALS_OF_SERVICES = 16, 2
#: An estimating judge is slow, and this many games of a pair hold thousands of decisions.
REVIEWED_GAMES = 400


def deal_seeds(seed: int, deals: Numbers) -> Numbers:
    return next_seeds(np.array([derived_seed(seed, DEAL_SEEDS)]), deals)


def draft_at_random(games: Games) -> Iterator[tuple[Numbers, Numbers]]:
    """Make every pick of the draft, and yield the rows and actions of each round of picks."""
    drafting, states = games.setup.game.drafting, games.states
    while drafting and len(rows := np.flatnonzero(drafting(states) & (states["status"] == 0))):
        actions = games.any_legal(rows, games.observe(rows, games.player[rows])[1])
        games.advance(rows, actions)
        yield rows, actions


@dataclass(frozen=True)
class Block:
    """`a` takes each seat in turn, and copies of `b` fill the others."""

    setup: Setup
    a: Agent
    b: Agent
    seed: int
    deals: range
    #: Without it each deal is played once, with `a` in the first seat.
    rotate: bool = True
    #: Who judges the luck of `a`'s games, and who judges the losses of both sides.
    luck_judge: Judge | None = None
    loss_judge: Judge | None = None
    #: Draft at random, so that every card gets played and none is only ever held by the strong.
    random_draft: bool = False
    keep_states: bool = False
    #: Forced moves too. Only without `rotate`.
    keep_moves: bool = False
    #: `a`'s and `b`'s.
    clocks: tuple[Clock, Clock] = (Clock(), Clock())
    #: Give every game a deal of its own, which no other seat or series gets.
    fresh_deals: bool = False
    #: Tells apart the runs of games that share a seed, such as a tournament's pairs.
    series: int = 0
    #: The numbers of the deals to play, one for each of `deals`, if they do not run on end.
    chosen_deals: Numbers | None = None

    @property
    def rotations(self) -> int:
        return self.setup.players if self.rotate else 1

    def game_seeds(self) -> Numbers:
        """By deal, and within a deal by `a`'s seat."""
        if self.chosen_deals is not None:
            return deal_seeds(self.seed, self.chosen_deals[self.deals].repeat(self.rotations))
        if self.fresh_deals:
            first = derived_seed(self.seed, FRESH_DEAL_SEEDS, self.series)
            skips = np.arange(self.deals.start * self.rotations, self.deals.stop * self.rotations)
            return next_seeds(np.array([first]), skips)
        return deal_seeds(self.seed, np.repeat(self.deals, self.rotations))

    @property
    def thread_safe(self) -> bool:
        """Our own agents keep to their own generators. A user's may use the process's."""
        return not (is_users(self.a) or is_users(self.b))

    def split(self) -> Iterator["Block"]:
        """The same deals, in blocks of a size that suits the agents.

        A user's agent may be slow without saying so, and a block that is interrupted is lost, so
        its blocks start small and double.
        """
        a, b, deals = self.a, self.b, self.deals
        games = SLOW_GAMES_PER_BLOCK if a.slow or b.slow else GAMES_PER_BLOCK
        uses_service = a.uses_service or b.uses_service
        first = FIRST_DEALS_OF_SERVICES if uses_service else FIRST_DEALS_OF_USERS
        while deals:
            size = games // self.rotations
            if not self.thread_safe:
                size = min(size, max(deals.start, first))
            yield replace(self, deals=deals[:size])
            deals = deals[size:]

    def __call__(self) -> "Played":
        return self.play()

    def play(self) -> "Played":
        if self.thread_safe:
            return self._play()
        seeded = len(torch_generators())
        played = self._play()
        # An agent that starts torch or CUDA in its first move has drawn from an unseeded generator.
        return played if len(torch_generators()) == seeded else self._play()

    def _play(self) -> "Played":
        played = Played.blank(self)
        for places, seed in self._sittings():
            with (
                nullcontext() if self.thread_safe else seeded_globals(seed),
                single_threaded_blas(),
            ):
                _Sitting(self, places, seed, played).play()
        return played

    def _sittings(self) -> Iterator[tuple[Numbers, int]]:
        """The games that are played side by side, as places in `game_seeds`, and the agents' seed.

        A user's agent may remember cards. It therefore meets each game of a deal in another
        sitting, as a new copy, and in an order that tells nothing about which games match.
        """
        seed = derived_seed(self.seed, AGENT_SEEDS, self.deals.start)
        places = np.arange(len(self.deals) * self.rotations)
        if not self.rotate or self.thread_safe:
            yield places, seed
            return
        key = derived_seed(self.seed, ORDER_SEEDS, self.series, self.deals.start)
        shuffler = np.random.default_rng(key)
        for seat in range(self.rotations):
            order = shuffler.permutation(places[seat :: self.rotations])
            yield order, derived_seed(seed, ORDER_SEEDS, seat)


@dataclass(frozen=True)
class Forfeit:
    """`env.reset(seed=seed)` and these actions lead to the position in which the agent failed.

    Where another seat had forfeited before it, they lead only that far.
    """

    error: str
    seed: int
    seat: int
    actions: list[int]


@dataclass
class Played:
    """A block's results. Arrays are by deal and by `a`'s seat, then by seat."""

    deals: range
    payoffs: NDArray[np.float32]
    lengths: NDArray[np.int32]
    truncated: NDArray[np.bool_]
    #: `a`'s, as a share.
    luck: NDArray[np.float64] | None = None
    #: By side and phase: each deal's losses, and the decisions that they come from.
    losses: dict[tuple[int, str], NDArray[np.float64]] = field(default_factory=dict)
    forfeits: list[int] = field(default_factory=lambda: [0, 0])
    first_forfeits: list[Forfeit | None] = field(default_factory=lambda: [None, None])
    states: NDArray[np.void] | None = None
    #: Round by round, the games that moved and their actions, up to each game's first forfeit.
    moves: list[tuple[Numbers, Numbers]] = field(default_factory=list)

    @classmethod
    def blank(cls, block: Block) -> "Played":
        shape, setup = (len(block.deals), block.rotations), block.setup
        states = (
            np.zeros(shape[0] * shape[1], setup.state_type.dtype) if block.keep_states else None
        )
        return cls(
            block.deals,
            payoffs=np.zeros((*shape, setup.players), np.float32),
            lengths=np.zeros(shape, np.int32),
            truncated=np.zeros(shape, np.bool_),
            luck=np.zeros(shape) if block.luck_judge else None,
            states=states,
        )


class _Sitting:
    """Some of a block's games, played side by side. Their results go into `played`."""

    def __init__(self, block: Block, places: Numbers, seed: int, played: Played) -> None:
        self.block, self.places, self.played = block, places, played
        setup, count = block.setup, len(places)
        self.games = games = games_for((block.a, block.b), setup, count)
        games.start(games.rows, block.game_seeds()[places])
        self.a_seats = places % block.rotations
        # By how many seats after `a`'s they sit.
        sides = [0] + [1] * (setup.players - 1)
        self.referees = [
            Referee((block.a, block.b)[side], derived_seed(seed, offset), count, block.clocks[side])
            for offset, side in enumerate(sides)
        ]
        self.seating, self.absences = Seating(self.referees, count), Absences(games)
        # A forfeit comes with all the moves that led to it, so none may be played unasked.
        self.may_forfeit = not block.thread_safe
        games.automatic[:] = 0 if self.may_forfeit or block.keep_moves else 0xFF
        #: Each game's moves up to its first forfeit, after which it is not judged.
        self.moves = list(draft_at_random(games)) if block.random_draft else []
        self.is_judged = bool(block.luck_judge or block.loss_judge)

    def play(self) -> None:
        games, rows = self.games, self.games.rows
        while len(rows := rows[games.states["status"][rows] == 0]):
            stop_if_abandoned()
            # By seat, which decides the order in which the agents' generators are drawn from.
            offsets = (games.player[rows] - self.a_seats[rows]) % len(self.referees)
            for offset in range(len(self.referees)):
                if len(turn := rows[offsets == offset]):
                    (self._refereed_move if self.may_forfeit else self._move)(turn)
        self._record()
        if self.is_judged:
            self._judge()

    def _move(self, rows: Numbers) -> None:
        actions = self.seating.choose(self.games, rows, self.a_seats[rows])
        if self.is_judged or self.block.keep_moves:
            self.moves.append((rows, actions))
        self.games.advance(rows, actions)

    def _refereed_move(self, rows: Numbers) -> None:
        games, absences = self.games, self.absences
        absent, actions = absences.awaits_stand_in(rows), np.zeros_like(rows)
        actions[~absent] = self.seating.choose(games, rows[~absent], self.a_seats[rows[~absent]])
        if absent.any():
            actions[absent] = absences.stand_in_moves(rows[absent])
        sound = ~np.isin(rows, self._take_forfeits())
        rows, actions = rows[sound], actions[sound]
        unbroken = ~absences.gone[rows].any(axis=1)
        self.moves.append((rows[unbroken], actions[unbroken]))
        games.advance(rows, actions)
        absences.follow(rows)

    def _take_forfeits(self) -> list[int]:
        """Returns the games in which an agent has just failed."""
        games, played = self.games, self.played
        failed: list[int] = []
        for offset, referee in enumerate(self.referees):
            failures, referee.failures, side = referee.failures, {}, min(offset, 1)
            for row, error in failures.items():
                gone, seat = self.absences.gone[row], games.player.item(row)
                # A game counts once against `b`, however many of its copies fail.
                played.forfeits[side] += not (side and np.delete(gone, self.a_seats[row]).any())
                if played.first_forfeits[side] is None:
                    actions = [a for rows, moves in self.moves for a in moves[rows == row].tolist()]
                    played.first_forfeits[side] = Forfeit(
                        error, games.seeds.item(row), seat, actions
                    )
                self.absences.add(row, seat)
            failed += failures
        return failed

    def _record(self) -> None:
        games, played = self.games, self.played
        games.settle(games.rows)
        for row, payoffs in self.absences.payoffs.items():
            games.rewards[row] = payoffs
        where = self.places // self.block.rotations, self.a_seats
        played.payoffs[where], played.lengths[where] = games.rewards, games.states["steps"]
        played.truncated[where] = games.truncated
        if played.states is not None:
            played.states[self.places] = games.states
        if self.block.keep_moves:
            played.moves = self.moves

    def _judge(self) -> None:
        block, played, rows = self.block, self.played, self.games.rows
        aivat, luck = Aivat(block.setup, self.games.seeds), np.zeros(self.games.out.shape)
        deals = self.places // block.rotations
        reviewed = (block.deals.start + deals) * block.rotations < REVIEWED_GAMES
        reviewed |= bool(block.loss_judge and block.loss_judge.exact)
        if not (block.luck_judge or reviewed.any()):
            return
        for moves in aivat.moves(self.moves, folded=not self.may_forfeit):
            if block.luck_judge:
                np.add.at(luck, moves.rows, aivat.luck(block.luck_judge, moves))
            if block.loss_judge:
                self._note_losses(
                    moves, aivat.decisions(block.loss_judge, moves, reviewed[moves.rows])
                )
        if block.luck_judge and played.luck is not None:
            before, after = aivat.deals(block.luck_judge)
            played.luck[deals, self.a_seats] = (luck + after - before)[rows, self.a_seats]

    def _note_losses(self, moves: RecordedMoves, judged: Decisions) -> None:
        rows, count = moves.rows[judged.places], len(self.block.deals)
        sides = moves.before["player"][judged.places] != self.a_seats[rows]
        deals = self.places[rows] // self.block.rotations
        for side, phase in product(range(2), np.unique(judged.phases).tolist()):
            own = (sides == side) & (judged.phases == phase)
            sums = self.played.losses.setdefault((side, phase), np.zeros((2, count)))
            sums[0] += np.bincount(deals[own], judged.losses[own], count)
            sums[1] += np.bincount(deals[own], minlength=count)
