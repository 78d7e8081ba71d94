"""Experience by seat, from games in which a policy plays one seat or all of them.

A seat's decision is *open* until that seat decides again or leaves the game. Only then is it known
what the decision led to, however many moves of others and forced moves lie between. So a rollout
holds closed decisions, and the open ones wait for the next rollout.
"""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from ...envs.engine.compile.moves import EVERY_SEAT
from ...envs.engine.seeds import SEED_MASK, SEED_STEP, derived_seed, spread_seeds
from ...envs.errors import CardclashError
from ..masked import sample
from .advantages import Foresight
from .buffer import Transitions
from .decisions import NOTHING, Decisions
from .opponents import Opponent, Sitting
from .tensor_games import TensorGames

#: From observations and masks to the logits, and to the critic's value for each observation.
Policy = Callable[[Tensor, Tensor], tuple[Tensor, Tensor]]
#: The chance that a new game meets each opponent. `None` is the policy itself, in every seat.
Lineup = Mapping[Opponent | None, float]
#: From the games, the rows in which the policy is deciding and their masks, to numbers by row.
Annotate = Callable[[TensorGames, Tensor, Tensor, Sitting, torch.Generator], Tensor]
#: From decisions, with what they led to, to the rewards that are learned from.
Shaping = Callable[[Transitions], Any]

DEALING, CHOOSING = range(2)
#: How many games in a row, in each place of the batch, may end without a decision.
MAX_EMPTY_GAMES = 100


class Experience(NamedTuple):
    """Closed decisions. Every field has a row for each, and a seat's are in the order made.

    Attributes:
        observations: What the seat saw.
        masks: Its legal actions, of which there are at least two.
        actions: The one that it took.
        log_chances: The log of that action's chance.
        values: The critic's value at the time.
        rewards: What the seat was paid before its next decision, over the game's largest stake.
        seats: The seat that decided.
        seeds: The seed that dealt its game.
        notes: What `annotate` gave for it.
        advantages: The generalised advantage estimate, along that seat's decisions.
        returns: The critic's target, which is the value plus the advantage.
    """

    observations: Tensor
    masks: Tensor
    actions: Tensor
    log_chances: Tensor
    values: Tensor
    rewards: Tensor
    seats: Tensor
    seeds: Tensor
    notes: Tensor
    advantages: Tensor
    returns: Tensor


class Collector:
    """Plays a batch of games without end, and hands out the policy's decisions in rollouts.

    Each game draws an opponent and the policy's seat as it begins. It gives way to the next game
    as soon as the policy has no seat left in it.

    Args:
        games: Where the games are played. Every tensor is on their device.
        size: The decisions in one rollout.
        seed: Decides the deals, the opponents and the moves.
        gamma: The discount from one decision of a seat to its next.
        gae_lambda: Bias against variance in the advantages.
        first_row: What opponents count these games from, if they also serve other collectors.
        annotate: Gives more numbers to keep with each decision.
        foresight: Takes the luck out of the advantages and returns. `actions`, `log_chances` and
            `advantages` then have a column for each move that it rated, the one played first.
        shaping: Changes the rewards.

    Attributes:
        games: The games in progress.
        moves: The moves asked for in each place of the batch since these games were put in.
        results: By opponent's name: the policy's payoffs in games that ended in the last rollout.
    """

    def __init__(
        self,
        games: TensorGames,
        size: int,
        seed: int,
        gamma: float = 1.0,
        gae_lambda: float = 1.0,
        first_row: int = 0,
        annotate: Annotate | None = None,
        foresight: Foresight | None = None,
        shaping: Shaping | None = None,
    ) -> None:
        self.foresight, self._shaping = foresight, shaping
        self.games, self._size, self._annotate = games, size, annotate
        self._gamma, self._gae_lambda = gamma, gae_lambda
        (count, players), device = games.out.shape, games.device
        self._stake = games.setup.largest_stake
        self._generator = torch.Generator(device).manual_seed(derived_seed(seed, CHOOSING))
        self._rows = torch.arange(count, device=device)
        self._seats = torch.arange(players, device=device)
        self._seeds = torch.from_numpy(spread_seeds(seed, count, DEALING)).to(device)
        self._sitting = Sitting(first_row, torch.zeros_like(self._rows))
        #: By game: the number of its opponent, or `NOTHING` in self-play.
        self._met = torch.full_like(self._rows, NOTHING)
        self._opponents: dict[int, Opponent] = {}
        #: By game and seat: whether the policy plays it, and its open decision or `NOTHING`.
        self._learning = torch.zeros_like(games.out)
        self._open = torch.full((count, players), NOTHING, device=device)
        # Beside a rollout, every seat may have an open decision and one move may add more.
        self._decisions = Decisions(size + count * (players + 1), device)
        self._endings: list[tuple[Tensor, Tensor]] = []
        self._begun, self._empty_games, self.moves = False, 0, 0
        self.results: dict[str, Tensor] = {}

    @torch.no_grad()
    def collect(self, policy: Policy, lineup: Lineup, out: Experience | None = None) -> Experience:
        """Play on until a rollout's worth of decisions has closed.

        Args:
            policy: Plays the learner's seats.
            lineup: Whom new games meet. Games in progress keep their opponents.
            out: Tensors to write the rollout to, in place of new ones.

        Returns:
            The oldest closed decisions. Every decision is handed out exactly once.
        """
        self.play_while(policy, lineup, lambda: self._decisions.closed < self._size)
        chosen = self._closed()[: self._size]
        rollout = {
            name: torch.index_select(column, 0, chosen, out=getattr(out, name, None))
            for name, column in self._estimated().items()
        }
        self._forget(chosen)
        return Experience(**rollout)

    def play_while(self, policy: Policy, lineup: Lineup, goes_on: Callable[[], bool]) -> None:
        self._offer(lineup)
        if not self._begun:
            self._begin(self._rows)
            self._begun = True
        while goes_on():
            self._move(policy)
        self._sort_results()

    @torch.no_grad()
    def replace_games(self, games: TensorGames, policy: Policy) -> None:
        """Cut every game short, and go on in another batch of as many games.

        Args:
            games: The new batch, which may have other options.
            policy: Its critic says how the old games would have ended.
        """
        self._cut_short(self._open != NOTHING, policy)
        self.games, self._begun, self.moves = games, False, 0

    def _offer(self, lineup: Lineup) -> None:
        in_play = set(torch.unique(self._met).tolist())
        numbers = {each: n for n, each in self._opponents.items() if n in in_play or each in lineup}
        for opponent in lineup:
            if opponent and opponent not in numbers:
                numbers[opponent] = max(numbers.values(), default=NOTHING) + 1
        self._opponents = {number: opponent for opponent, number in numbers.items()}
        device = self.games.device
        offered = [numbers[each] if each else NOTHING for each in lineup]
        self._offered = torch.tensor(offered, device=device)
        self._chances = torch.tensor([*lineup.values()], dtype=torch.float64, device=device)
        asked = [bool(each and each.sees_forced_moves) for each in lineup]
        self._asked_when_forced = torch.tensor(asked, device=device)

    def _begin(self, rows: Tensor) -> None:
        generator, players = self._generator, len(self._seats)
        drawn = torch.multinomial(self._chances, len(rows), True, generator=generator)
        seats = torch.randint(players, rows.shape, generator=generator, device=rows.device)
        met, seeds = self._offered[drawn], (self._seeds[rows] + SEED_STEP) & SEED_MASK
        self._met[rows], self._seeds[rows], self._sitting.seats[rows] = met, seeds, seats
        self._learning[rows] = (met == NOTHING)[:, None] | (seats[:, None] == self._seats)
        automatic = torch.where(self._asked_when_forced[drawn], 1 << seats, EVERY_SEAT)
        if self.foresight:  # It must see every roll, those of forced moves too.
            automatic.zero_()
        self.games.start(rows, seeds, automatic)
        if self.foresight:
            self.foresight.begin(self.games.on_host(), rows)
        for number, opponent in self._opponents.items():
            if opponent.sees_forced_moves:
                opponent.begin(rows[met == number] + self._sitting.first_row)

    def _move(self, policy: Policy) -> None:
        """One move in every game, by whoever's turn it is."""
        games, actions = self.games, torch.empty_like(self._rows)
        own = self._learning.gather(1, games.player[:, None])[:, 0]
        movers = self._met.masked_fill(own, NOTHING)
        if len(rows := own.nonzero()[:, 0]):
            actions[rows] = self._decide(rows, policy)
        for number, opponent in self._opponents.items():
            if len(rows := (movers == number).nonzero()[:, 0]):
                actions[rows] = opponent.choose(games, rows, self._sitting, self._generator)
        if self.foresight:
            self.foresight.before(games.on_host(), actions)
        games.play(actions)
        if self.foresight:
            self.foresight.after(games.on_host())
        self.moves += 1
        if games.out.any():
            self._settle(policy)

    def _assess(
        self, policy: Policy, rows: Tensor, seats: Tensor
    ) -> tuple[Tensor, dict[str, Tensor]]:
        """The logits, and what is kept of these seats' positions."""
        observations, masks = self.games.observe(rows, seats)
        logits, values = policy(observations, masks)
        return logits, {"observations": observations, "masks": masks, "values": values}

    def _decide(self, rows: Tensor, policy: Policy) -> Tensor:
        games, decisions, seats = self.games, self._decisions, self.games.player[rows]
        logits, columns = self._assess(policy, rows, seats)
        actions, log_chances = sample(logits, columns["masks"], self._generator)
        columns |= {"actions": actions, "log_chances": log_chances, "seats": seats}
        # The games fold the forced moves that follow a move, which leaves a game's very first.
        free = columns["masks"].sum(dim=1) > 1
        if not free.all():
            rows, logits = rows[free], logits[free]
            columns = {name: each[free] for name, each in columns.items()}
        if not len(rows):
            return actions
        if self.foresight:
            host = games.on_host()
            played, rated = self.foresight.rate(host, rows, logits, columns, self._generator)
            actions, columns = actions.index_put((free,), played), columns | rated
        notes = logits.new_empty(len(rows), 0)
        if self._annotate:
            notes = self._annotate(games, rows, columns["masks"], self._sitting, self._generator)
        numbers = decisions.add(**columns, seeds=self._seeds[rows], notes=notes)
        earlier = self._open[rows, columns["seats"]]
        self._open[rows, columns["seats"]], self._empty_games = numbers, 0
        followed = (earlier != NOTHING).nonzero()[:, 0]
        decisions.close(earlier[followed], decisions.following, numbers[followed])
        return actions

    def _settle(self, policy: Policy) -> None:
        """Close the decisions of the seats that have left, and replace the games that are done."""
        games, decisions = self.games, self._decisions
        if games.truncated.any():
            standing = games.losers[:, None] >> self._seats & 1 == 0
            self._cut_short(games.truncated[:, None] & standing & (self._open != NOTHING), policy)
        leaving = (games.out & (self._open != NOTHING)).nonzero(as_tuple=True)
        paid = games.rewards[leaving] / self._stake
        decisions.close(self._open[leaving], decisions.rewards, paid)
        self._open[leaving] = NOTHING
        done = (games.out | ~self._learning).all(dim=1).nonzero()[:, 0]
        if not len(done):
            return
        self._empty_games += len(done)
        if self._empty_games > MAX_EMPTY_GAMES * len(self._rows):
            raise CardclashError("the games end before the learner has a choice: raise max_steps")
        self._endings.append((self._met[done], games.rewards[done, self._sitting.seats[done]]))
        self._begin(done)

    def _cut_short(self, which: Tensor, policy: Policy) -> None:
        """The critic's value stands for the whole payoff, so what the cut paid is not added."""
        rows, seats = (each.contiguous() for each in which.nonzero(as_tuple=True))
        if len(rows):
            values = self._assess(policy, rows, seats)[1]["values"]
            self._decisions.is_cut[self._open[rows, seats]] = True
            self._decisions.close(self._open[rows, seats], self._decisions.left, values)
            self._open[rows, seats] = NOTHING

    def _sort_results(self) -> None:
        self.results = {}
        if self._endings:
            met, payoffs = map(torch.cat, zip(*self._endings, strict=True))
            for number, opponent in self._opponents.items():
                earlier = self.results.get(opponent.name, payoffs[:0])
                self.results[opponent.name] = torch.cat([earlier, payoffs[met == number]])
        self._endings = []

    def _closed(self) -> Tensor:
        return (~self._decisions.is_open[: self._decisions.count]).nonzero()[:, 0]

    def _forget(self, numbers: Tensor) -> None:
        self._open = self._decisions.drop(numbers)[self._open]

    def _estimated(self) -> dict[str, Tensor]:
        """Every decision's columns, with its reward, its advantage and its return."""
        decisions = self._decisions
        columns = {name: each[: decisions.count] for name, each in decisions.columns.items()}
        columns["rewards"] = decisions.rewards[: decisions.count]
        if self.foresight:
            return self.foresight.estimate(columns)
        if self._shaping:
            columns["rewards"] = self._shaped(self._shaping, columns | decisions.transitions())
        advantages = decisions.advantages(columns["rewards"], self._gamma, self._gae_lambda)
        return columns | {"advantages": advantages, "returns": advantages + columns["values"]}

    def _shaped(self, shaping: Shaping, columns: dict[str, Tensor]) -> Tensor:
        closed, layout = self._closed(), self.games.setup.layout
        given = {name: each[closed].cpu().numpy() for name, each in columns.items()}
        before, after = (
            {name: layout.read(given[key], name) for name in layout.slices}
            for key in ("observations", "next_observations")
        )
        done = given["terminated"] | given["truncated"]
        answer = shaping(Transitions(before, given["actions"], given["rewards"], after, done))
        shaped = torch.as_tensor(np.asarray(answer, np.float32), device=closed.device)
        if shaped.shape != closed.shape or not shaped.isfinite().all():
            raise CardclashError("shape_rewards must return one finite number for each transition")
        return columns["rewards"].index_put((closed,), shaped)
