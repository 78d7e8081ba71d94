"""Advantages and value targets with the luck taken out.

Before each move, the value network rates all that the policy and the dice may bring. What the move
then brings beyond that is luck. A seat's *error* at a move is the change in its value, less its
share of that luck. Were the network right, every error would be about 0 however the dice fell. So
sums of errors teach what plain returns would, with far less noise.
"""

from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from ...agents.networks import Floats, ValueNetwork
from ...agents.search.lookahead import Lookahead, Values, in_mid_move
from ...agents.stochastic import masked_softmax
from ...agents.stochastic import sample as sample_weights
from ...envs.engine.actions import sample_legal
from ...envs.engine.games import Games, Numbers
from ...envs.engine.seeds import derived_seed
from ...envs.engine.setup import Setup
from ..masked import log_softmax
from ..settings import Settings

LOOKING_AHEAD = 2
#: How much moves usually differ, as a share of the stake. It is the unit of the advantages.
USUAL_GAIN = 0.05
#: In distillation, a move that is rated lower by this share of the stake is e times less likely.
#: Copying the best move alone would waste the policy's effort on near ties.
TEMPERATURE = 0.01
#: The chance that it rates a move which the policy has given up.
LONG_SHOTS = 0.1
#: The chance at each move that a decided game is given up. Some go on, to keep the values true.
GIVING_UP = 0.1
Flags = NDArray[np.bool_]


class _Ply(NamedTuple):
    """One action in every game. A move that has several parts takes as many steps."""

    #: By game: whether this was its first action, and whether it ended a move.
    first: Flags
    ended: Flags
    #: By game and seat: the errors of the moves that it ended, and otherwise 0.
    errors: Values


class _Ratings(NamedTuple):
    """By decision: the action chosen, what the seat could expect, and what it can learn from."""

    actions: Numbers
    expected: Values
    columns: dict[str, Tensor]


class _Seen(NamedTuple):
    """Positions between moves, by the step that came next."""

    steps: Numbers
    rows: Numbers
    seats: Numbers
    values: Values
    #: Whether it is a game's first. If any other is followed by a first step, it was given up.
    first: Flags


class LookaheadAdvantages:
    """Follows one collector's games. For each action it needs `rate`, `before` and `after`.

    A rollout's `actions`, `log_chances` and `advantages` then have a column for each move that it
    rated, the one played first.
    """

    def __init__(self, setup: Setup, settings: Settings, count: int, seed: int) -> None:
        self._setup, self._settings = setup, settings
        self._gain = USUAL_GAIN * setup.largest_stake
        self._rng = np.random.default_rng(derived_seed(seed, LOOKING_AHEAD))
        self._first, self._ended = np.ones(count, np.bool_), np.ones(count, np.bool_)
        #: By game, for the move under way: who began it, and what they could expect of it.
        self._movers, self._expected = np.zeros(count, np.int64), np.full(count, np.nan)
        #: By game and seat: the value before that move and the newest, and who was playing then.
        self._earlier, self._values = np.zeros((2, count, setup.players))
        self._playing = np.ones((count, setup.players), np.bool_)
        #: Those of this rollout and of the one before, whose last decisions were still open.
        self._steps: list[_Ply] = []
        self._forgotten = self._handed_out = 0
        self._seen: list[_Seen] = []
        #: Theirs are the rows in `_waiting`. Memory that is used again is much quicker to fill.
        self._observations = np.empty((0, setup.layout.size), np.float32)
        self._waiting = slice(0, 0)

    @property
    def _now(self) -> int:
        return self._forgotten + len(self._steps)

    def use(self, network: ValueNetwork, distilling: bool = False) -> None:
        """Before each rollout. While `distilling`, it picks among the policy's suggestions."""
        self._lookahead, self._distilling = Lookahead(network, self._rng), distilling

    def begin(self, games: Games, rows: Tensor) -> None:
        """Hear of new games."""
        new = rows.cpu().numpy()
        self._first[new] = self._ended[new] = self._playing[new] = True
        self._expected[new] = np.nan
        self._value(games, new, first=True)

    def rate(
        self,
        games: Games,
        rows: Tensor,
        logits: Tensor,
        decisions: dict[str, Tensor],
        rng: torch.Generator,
    ) -> tuple[Tensor, dict[str, Tensor]]:
        """Returns the actions to play, of which a few explore, and columns for the decisions."""
        deciding, masks = rows.cpu().numpy(), decisions["masks"].cpu().numpy()
        if self._distilling:
            ratings = self._rate_for_distillation(games, deciding, logits, decisions)
        else:
            ratings = self._rate_for_ppo(games, deciding, logits, decisions, rng)
        chosen, expected, columns = ratings
        begins = self._ended[deciding]
        self._expected[deciding[begins]] = expected[begins]
        played = self._exploring(games, deciding, chosen, masks)
        return rows.new_tensor(played), columns | {
            "returns": logits.new_tensor(expected),
            "followed": logits.new_tensor(played == chosen),
            "rows": rows,
            "steps": torch.full_like(rows, self._now),
        }

    def _rate_for_distillation(
        self, games: Games, rows: Numbers, logits: Tensor, decisions: dict[str, Tensor]
    ) -> _Ratings:
        """Rate the likely actions and a few others, and draw one of the best.

        `masks` become the rated actions, and `advantages` their chances in that draw.
        """
        legal = decisions["masks"]
        likely = log_softmax(logits, legal).exp().cpu().numpy()
        wanted = self._rng.random(likely.shape) < likely * self._settings.lookahead + LONG_SHOTS
        wanted &= legal.cpu().numpy()
        np.put_along_axis(wanted, decisions["actions"].cpu().numpy()[:, None], True, axis=1)
        values = np.nan_to_num(self._lookahead.rate(games, rows, wanted, games.player[rows]))
        scaled = (values / (TEMPERATURE * self._setup.largest_stake)).astype(np.float32)
        chances = masked_softmax(scaled, wanted)
        chances /= chances.sum(axis=1, keepdims=True)
        columns = {"masks": legal.new_tensor(wanted), "advantages": logits.new_tensor(chances)}
        chosen = sample_weights(chances, self._rng.random(len(rows)))[0]
        return _Ratings(chosen, (chances * values).sum(axis=1), columns)

    def _rate_for_ppo(
        self,
        games: Games,
        rows: Numbers,
        logits: Tensor,
        decisions: dict[str, Tensor],
        rng: torch.Generator,
    ) -> _Ratings:
        """Draw more actions from the policy beside the one that it plays, and rate them all."""
        chances = logits.masked_fill(~decisions["masks"], -torch.inf).softmax(dim=1)
        actions = torch.multinomial(chances, self._settings.lookahead, True, generator=rng)
        actions[:, 0] = decisions["actions"]
        log_chances = chances.gather(1, actions).log()
        drawn, wanted = actions.cpu().numpy(), np.zeros(logits.shape, np.bool_)
        np.put_along_axis(wanted, drawn, True, axis=1)
        rated = self._lookahead.rate(games, rows, wanted, games.player[rows])
        values = np.take_along_axis(rated, drawn, axis=1)
        expected = values.mean(axis=1)
        gains = logits.new_tensor((values - expected[:, None]) / self._gain)
        columns = {"actions": actions, "log_chances": log_chances, "advantages": gains}
        return _Ratings(drawn[:, 0], expected, columns)

    def _exploring(self, games: Games, rows: Numbers, actions: Numbers, masks: Flags) -> Numbers:
        """A value network learns only where games go, yet must also rate the moves passed over."""
        chances = np.full(len(rows), self._settings.random_moves)
        if drafting := games.setup.game.drafting:
            chances[drafting(games.states)[rows]] = self._settings.random_picks
        anything = sample_legal(masks.view(np.int8), self._rng)
        return np.where(self._rng.random(len(rows)) < chances, anything, actions)

    def before(self, games: Games, actions: Tensor) -> None:
        """Note the action that is about to be taken in every game."""
        self._movers[self._ended] = games.player[self._ended]
        self._earlier[self._ended] = self._values[self._ended]
        unrated = np.flatnonzero(np.isnan(self._expected))  # Forced moves, and opponents'.
        if len(unrated):
            taken, movers = actions.cpu().numpy()[unrated], self._movers[unrated]
            self._expected[unrated] = self._lookahead.after_move(games, unrated, taken, movers)

    def after(self, games: Games) -> None:
        """Note what those actions led to."""
        self._values = np.where(games.rewards != 0, games.rewards, self._values * ~games.out)
        self._values[~self._playing] = 0
        ended = ~in_mid_move(games) | games.out.any(axis=1, where=self._playing)
        step = _Ply(self._first, ended, np.zeros_like(self._values))
        self._steps.append(step)
        rows, players = np.flatnonzero(ended), self._setup.players
        counted = self._playing[rows]
        self._playing &= ~games.out
        self._value(games, rows)
        movers = self._movers[rows]
        luck = self._values[rows, movers] - self._expected[rows]
        # What the mover gains by luck, the others lose. Any shares would leave the mean right.
        rivals = counted.sum(axis=1, keepdims=True) - 1
        shares = np.where(movers[:, None] == np.arange(players), 1, -1 / rivals.clip(1))
        change = self._values[rows] - self._earlier[rows]
        step.errors[rows] = (change - shares * luck[:, None]) * counted
        self._expected[rows] = np.nan
        self._first, self._ended = np.zeros_like(ended), ended.copy()

    def given_up(self, learning: Tensor) -> tuple[Numbers, Values]:
        """Some games in which no move can matter any more to these seats, and their values."""
        worst, best = self._setup.payoff_range
        leads = abs(2 * self._values - worst - best) / (best - worst)
        is_open = (leads <= self._settings.decided_lead) & self._playing & learning.cpu().numpy()
        rows = np.flatnonzero(self._ended & ~self._first & ~is_open.any(axis=1))
        rows = rows[self._rng.random(len(rows)) < GIVING_UP * (self._settings.decided_lead < 1)]
        return rows, self._values[rows]

    def _value(self, games: Games, rows: Numbers, first: bool = False) -> None:
        """Value these games for every seat that is playing, and keep what it sees."""
        places, seats = map(np.ascontiguousarray, np.nonzero(self._playing[rows]))
        rows = rows[places]
        observations = self._room_for(len(rows))
        games.look(rows, seats, observations, games.buffers(len(rows))[1])
        values = self._lookahead.network.payoffs(observations, *self._setup.payoff_range)
        self._values[rows, seats] = values
        steps = np.full_like(rows, self._now)
        self._seen.append(
            _Seen(steps, rows, seats, self._values[rows, seats], np.full(len(rows), first))
        )

    def _room_for(self, count: int) -> Floats:
        """It writes over the `positions` that were handed over."""
        waiting = self._observations[self._waiting]
        kept, needed = len(waiting), len(waiting) + count
        if is_full := needed > len(self._observations):
            self._observations = np.empty((2 * needed, waiting.shape[1]), np.float32)
        if is_full or self._waiting.start:
            self._observations[:kept] = waiting
        self._waiting = slice(0, needed)
        return self._observations[kept:needed]

    def estimate(self, decisions: dict[str, Tensor]) -> dict[str, Tensor]:
        """End a rollout. Returns the decisions' full advantages and their returns."""
        settings = self._settings
        steps = _Ply(*map(np.stack, zip(*self._steps, strict=True)))
        errors_from, errors_after = _sums(steps, settings.value_lambda)
        at, rows = decisions["steps"].cpu().numpy(), decisions["rows"].cpu().numpy()
        where = (at - self._forgotten).clip(0), rows, decisions["seats"].cpu().numpy()
        like, known = decisions["values"].new_tensor, at >= self._forgotten
        advantages = decisions["advantages"].clone()
        if not self._distilling:
            # Only the action that was played has a future, so it counts for all that were drawn.
            future = _sums(steps, settings.gae_lambda)[1][where] * known * settings.lookahead
            advantages[:, 0] += like(future / self._gain) * decisions["followed"]
        returns = decisions["returns"] + like(errors_after[where] * known)
        self._hand_over(errors_from, steps.first)
        return {"advantages": advantages, "returns": returns / self._setup.largest_stake}

    def _hand_over(self, errors_from: Values, first: Flags) -> None:
        """Those positions that no action has followed yet wait for the next rollout."""
        done = [each for each in self._seen if (each.steps < self._now).any()]
        self._seen = [each for each in self._seen if (each.steps == self._now).any()]
        if done:
            seen = _Seen(*map(np.concatenate, zip(*done, strict=True)))
            where = seen.steps - self._forgotten, seen.rows
            errors = errors_from[*where, seen.seats] * (first[where] == seen.first)
            targets = (seen.values + errors).astype(np.float32)
            #: Every seat's observations in the last rollout, and the values that they should have.
            self.positions = self._observations[: len(targets)], targets
            self._waiting = slice(len(targets), self._waiting.stop)
            del self._steps[: self._handed_out - self._forgotten]
            self._forgotten = self._handed_out
            self._handed_out += len(self._steps)


def _sums(steps: _Ply, fading: float) -> tuple[Values, Values]:
    """By step, game and seat: the game's errors from its move on, and those after its move.

    They fade with each move.
    """
    sums, later = np.zeros((2, *steps.errors.shape))
    sums[-1] = steps.errors[-1]
    for step in reversed(range(len(sums) - 1)):
        goes_on, ended = ~steps.first[step + 1, :, None], steps.ended[step, :, None]
        later[step] = goes_on * np.where(ended, fading * sums[step + 1], later[step + 1])
        sums[step] = goes_on * np.where(ended, fading, 1) * sums[step + 1] + steps.errors[step]
    return sums, later
