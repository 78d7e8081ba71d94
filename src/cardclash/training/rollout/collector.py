"""Rollouts by seat, from games in which a policy plays one seat or all of them.

A seat's decision is *open* until that seat decides again or leaves the game. Only then is it known
what the decision led to, however many moves of others and forced moves lie between. So a rollout
holds closed decisions, and the open ones wait for the next rollout.
"""

from __future__ import annotations

import copy
import math
from collections.abc import Callable
from importlib.util import find_spec
from numbers import Real
from typing import TYPE_CHECKING, Any

import numpy as np

from ...agents import Agent, load_agent
from ...agents.policy import (
    ARRAYS,
    PolicyOutput,
    RecurrentPolicyAgent,
    ask_policy,
    events_of,
    has_state,
    initial_state_of,
)
from ...agents.sb3.models import is_sb3_model
from ...envs.adapters.seating import ask
from ...envs.contract import Game
from ...envs.engine.compile.moves import EVERY_SEAT
from ...envs.engine.games import check_memory
from ...envs.engine.history import History, history_size, require_events
from ...envs.engine.seeds import SEED_MASK, SEED_STEP, checked_seed, derived_seed, spread_seeds
from ...envs.engine.setup import Setup
from ...envs.engine.view import View
from ...envs.errors import CardclashError, require_extra, true_or_false, unknown, whole_number
from ...envs.protocol import UserAgent, has_reset
from ...envs.registry import set_up
from .buffer import COLUMNS, NOTHING, Rollout, RolloutBuffer, Transitions

if TYPE_CHECKING or find_spec("torch"):  # Without it, `Collector(...)` names the extra to install.
    import torch
    from torch import Tensor

    from ..masked import sample
    from .advantages import LookaheadAdvantages
    from .opponents import GameGroup, Opponent, Opponents
    from .tensor_games import tensor_games

MOST_DECISIONS = 10**8
DEALING, CHOOSING = range(2)
#: How many games in a row, in each place of the batch, may end without a decision.
MAX_EMPTY_GAMES = 100


class Collector:
    """Plays many games, and gives each seat's decisions with their returns and advantages.

    In a game of turns, a reward belongs to a decision that was made some moves ago, and the next
    observation is usually an opponent's. The collector follows each seat through its own decisions,
    so that your algorithm can treat them as one player's. It needs the `train` extra.

    A *policy* is a function from observations and masks to logits by action, or to a pair of those
    and values. The collector applies the masks and draws the moves. An agent without memory, or its
    spec, is a policy too.

    A policy that has `needs_events` also gets the keywords `history` and `history_length`. One that
    has an `initial_state`, which is one seat's, gets `state`, and returns the next state last. The
    collector keeps a state for each seat of each game.

    Args:
        game: A game's id, a `Game`, or an env's `setup`.
        num_envs: The number of games that are played at once.
        opponent: Who plays the other seats, as for `make_single`. Without one the policy plays them
            all. In a `League` it plays them all in the latest snapshot's share of the games.
        seed: Decides the deals and the moves.
        gamma: The discount from one decision of a seat to its next.
        gae_lambda: Bias against variance in the advantages. At 1, the returns of finished games are
            plain sums of rewards. It needs a critic to be less.
        full_state: Whether the critic is given, and the rollout keeps, every seat's observation.
        history: How many of each seat's last events are kept, for the policy, the rollout and the
            opponents. It must be at least the policy's `needs_events`.
        shape_rewards: A function from `Transitions` to the rewards to use in place of theirs.
        arrays: `"numpy"` or `"torch"`: what the policy is given and the rollout holds.
        device: `"cpu"`, or `"cuda"` to play on a GPU, with the `cuda` extra.
        **options: The game's options.

    Attributes:
        setup: The game with its options.
        observation_size: The numbers in an observation.
        state_size: The numbers that the critic is given.
        action_count: The number of action ids.

    Example:
        >>> import numpy as np
        >>> collector = cardclash.Collector("combat", 64, seed=0, gae_lambda=0.9)
        >>> def policy(observations, masks):
        ...     return np.zeros(masks.shape), np.zeros(len(masks))
        >>> collector.collect(policy, 500).advantages.shape
        (500,)
    """

    def __init__(
        self,
        game: str | Game | Setup,
        num_envs: int = 1024,
        opponent: Any = None,
        seed: int | None = None,
        *,
        gamma: float = 1.0,
        gae_lambda: float = 1.0,
        full_state: bool = False,
        history: int = 0,
        shape_rewards: Callable[[Transitions], Any] | None = None,
        arrays: str = "numpy",
        device: str = "cpu",
        **options: Any,
    ) -> None:
        self.setup = setup = set_up(game, **options)
        for name, value in (("gamma", gamma), ("gae_lambda", gae_lambda)):
            if not (isinstance(value, Real) and 0 <= value <= 1):
                raise CardclashError(f"{name} must be from 0 to 1, not {value!r}")
        if arrays not in ARRAYS:
            raise unknown("kind of arrays", arrays, ARRAYS)
        if not (shape_rewards is None or callable(shape_rewards)):
            raise CardclashError("shape_rewards must be a function from transitions to rewards")
        self._full_state, self._history = (
            true_or_false("full_state", full_state),
            history_size(history),
        )
        self._gamma, self._gae_lambda, self._shape_rewards = gamma, gae_lambda, shape_rewards
        self._opponent, self._arrays, self._device = opponent, arrays, str(device)
        self.observation_size, self.action_count = setup.layout.size, len(setup.action_names)
        self.state_size = self.observation_size * (setup.players if self._full_state else 1)
        require_extra("train", "the collector", "torch")
        self._seed, self._datasets = checked_seed(seed), 0
        self._set_out(check_memory(setup, num_envs, history=self._history), self._seed)

        # Only the trainer changes these: see `ParallelCollector`.
        #: The columns that a rollout has, and one to write it over.
        self.columns = COLUMNS
        self.reused: Rollout | None = None
        #: Takes the place of generalised advantage estimation.
        self.lookahead: LookaheadAdvantages | None = None
        #: Gives the `labels`, from the games, the rows that are deciding and their masks.
        self.label: Callable[[GameGroup, Tensor, Tensor], Tensor] | None = None

    def _set_out(self, count: int, seed: int) -> None:
        """Make games that have not begun, and all that is known of them."""
        self._opponents = opponents = Opponents.of(self._opponent, self.setup, count, seed)
        self._kept = max(self._history, opponents.needs_events)
        games = tensor_games(self.setup, count, self._device, opponents.needs_history, self._kept)
        players, device = self.setup.players, games.device
        self._rng = torch.Generator(device).manual_seed(derived_seed(seed, CHOOSING))
        self._rows = torch.arange(count, device=device)
        self._seats = torch.arange(players, device=device)
        self.group = GameGroup(games, torch.zeros_like(self._rows), self._rng)
        #: By game: its seed, its own number, and its opponent's or `NOTHING` in self-play.
        self._seeds = torch.from_numpy(spread_seeds(seed, count, DEALING)).to(device)
        self._numbers = torch.zeros_like(self._rows)
        self._met = torch.full_like(self._rows, NOTHING)
        #: By game and seat: whether the policy plays it, and its open decision or `NOTHING`.
        self._learning = torch.zeros_like(games.out)
        self._open = torch.full((count, players), NOTHING, device=device)
        #: By game and seat, for a policy that has a state.
        self._states: Tensor | None = None
        self._buffer = RolloutBuffer(device)
        self._in_play: list[Opponent] = []
        self._dealt = self._empty_games = self.moves = 0

    def collect(self, policy: Any, decisions: int, critic: Any = None) -> Rollout:
        """Play on until it is known what this many decisions led to.

        The games go on in the next call, and every decision is given out once.

        Args:
            policy: Plays the learner's seats.
            decisions: The length of the rollout.
            critic: A function from observations, or with `full_state` from states, to values. It
                is not needed if the policy gives them.

        Returns:
            The rollout.
        """
        count = whole_number("decisions", decisions, 1, MOST_DECISIONS)
        # Beside a rollout, every seat may have an open decision and one move may add more.
        self._buffer.reserve(count + len(self._rows) * (self.setup.players + 1))
        self._play(policy, critic, lambda: self._buffer.closed_count < count)
        return self._hand_out(self._buffer.closed()[:count])

    def collect_games(self, policy: Any, games: int, critic: Any = None) -> Rollout:
        """Play this many new games to their ends, as for a dataset.

        Args:
            policy: Plays the learner's seats.
            games: How many games.
            critic: As for `collect`.

        Returns:
            All the learner's decisions in them.
        """
        games = whole_number("games", games, 1, MOST_DECISIONS)
        self._datasets += 1
        fresh = copy.copy(self)
        fresh._set_out(min(len(self._rows), games), derived_seed(self._seed, self._datasets))
        # The first that were begun, as the first to end would be shorter than most.
        numbers, buffer = fresh._numbers, fresh._buffer
        fresh._play(
            policy, critic, lambda: bool((numbers < games).any() or not buffer.closed_count)
        )
        closed = buffer.closed()
        return fresh._hand_out(closed[buffer["games"][closed] < games])

    def _play(self, policy: Any, critic: Any, goes_on: Callable[[], bool]) -> None:
        if not (critic is None or callable(critic)):
            raise CardclashError("a critic must be a function from observations to values")
        is_agent = not callable(policy) or hasattr(policy, "act") or is_sb3_model(policy)
        if is_agent and not has_state(policy):
            policy = self._policy_of_agent(policy)
        self._provide_for(policy)
        self._policy, self._critic = policy, critic
        self._endings: list[tuple[Tensor, Tensor]] = []
        with torch.no_grad(), self._opponents.rollout() as distribution:
            self._offer(distribution)
            if not self.moves:
                self._begin(self._rows)
            while goes_on():
                self._move()
            if self._endings:
                met, payoffs = map(torch.cat, zip(*self._endings, strict=True))
                self._opponents.report(
                    {each: payoffs[met == each.number] for each in self._in_play}
                )

    def _provide_for(self, policy: Any) -> None:
        """The events and the state that it needs, which the decisions so far must have too."""
        self._reads_events = bool(events := require_events(events_of(policy), self._kept))
        events = events or self._history
        first = initial_state_of(policy) if has_state(policy) else None
        needs = events, None if first is None else first.shape
        if self.moves and needs != self._needs:
            raise CardclashError(
                "this policy has another history or state than the last, whose games are under "
                "way: make a new collector for it"
            )
        self._needs: tuple[int, Any] = needs
        self._events = events
        if first is not None:
            self._first_state = torch.from_numpy(first).to(self._rows.device)
        if not self.moves:
            self._states = (
                None
                if first is None
                else self._first_state.new_empty(*self._open.shape, *first.shape)
            )

    def _policy_of_agent(self, policy: Any) -> Any:
        agent = load_agent(policy, self.setup)
        if isinstance(agent, RecurrentPolicyAgent):
            return agent.as_policy()
        own = agent.agent if isinstance(agent, UserAgent) else agent
        if agent.needs_history or has_reset(agent):
            raise CardclashError(
                "a collector's policy plays many seats and skips forced moves, so it cannot be an "
                "agent that remembers. Such an agent can be the opponent, and a policy can have an "
                "initial_state"
            )
        if own is not policy:
            agent.seed(self.group.draw_seed())
        return agent

    def _offer(self, distribution: dict[Opponent | None, float]) -> None:
        """Say whom new games meet. Games in progress keep their opponents."""
        met, tensor = set(torch.unique(self._met).tolist()), self._rows.new_tensor
        kept = [each for each in self._in_play if each.number in met or each in distribution]
        self._in_play = kept + [each for each in distribution if each and each not in kept]
        self._offered = tensor([each.number if each else NOTHING for each in distribution])
        self._chances = tensor([*distribution.values()], dtype=torch.float64)
        asked = [bool(each and each.sees_forced_moves) for each in distribution]
        self._asked_when_forced = tensor(asked, dtype=torch.bool)

    def _begin(self, rows: Tensor) -> None:
        """Each new game draws an opponent and the policy's seat."""
        group, rng = self.group, self._rng
        drawn = torch.multinomial(self._chances, len(rows), True, generator=rng)
        seats = torch.randint(self.setup.players, rows.shape, generator=rng, device=rows.device)
        met, seeds = self._offered[drawn], (self._seeds[rows] + SEED_STEP) & SEED_MASK
        self._met[rows], self._seeds[rows], group.learner_seats[rows] = met, seeds, seats
        self._numbers[rows] = self._dealt + self._rows[: len(rows)]
        self._dealt += len(rows)
        self._learning[rows] = (met == NOTHING)[:, None] | (seats[:, None] == self._seats)
        automatic = torch.where(self._asked_when_forced[drawn], 1 << seats, EVERY_SEAT)
        if self.lookahead:  # It must see every roll, those of forced moves too.
            automatic.zero_()
        group.games.start(rows, seeds, automatic)
        if self._states is not None:
            self._states[rows] = self._first_state
        if self.lookahead:
            self.lookahead.begin(group.games.on_host(), rows)
        for opponent in self._in_play:
            if not opponent.thread_safe:  # Those that are have no memory.
                opponent.begin(group, rows[met == opponent.number])

    def _move(self) -> None:
        """One move in every game, by whoever's turn it is."""
        games, actions = self.group.games, torch.empty_like(self._rows)
        own = self._learning.gather(1, games.player[:, None])[:, 0]
        movers = self._met.masked_fill(own, NOTHING)
        if len(rows := own.nonzero()[:, 0]):
            actions[rows] = self._decide(rows)
        for opponent in self._in_play:
            if len(rows := (movers == opponent.number).nonzero()[:, 0]):
                actions[rows] = opponent.choose(self.group, rows)
        if self.lookahead:
            self.lookahead.before(games.on_host(), actions)
        games.play(actions)
        if self.lookahead:
            self.lookahead.after(games.on_host())
        self.moves += 1
        if games.out.any():
            self._settle()
        if self.lookahead:
            self._give_up(*self.lookahead.given_up(self._learning))

    def _decide(self, rows: Tensor) -> Tensor:
        """The policy's moves. Each opens a decision, and closes that seat's last one."""
        games, seats = self.group.games, self.group.games.player[rows]
        (logits, _, states), columns = self._assess(rows, seats)
        actions, log_chances = sample(logits, columns["masks"], self._rng)
        _require_finite("the policy's logits", log_chances)
        columns |= {"actions": actions, "log_chances": log_chances, "seats": seats}
        # The games fold the forced moves that follow a move, which leaves a game's very first.
        free = columns["masks"].sum(dim=1) > 1
        if self._states is not None:
            self._states[rows[free], seats[free]] = states[free]
        if not free.all():
            rows, logits = rows[free], logits[free]
            columns = {name: each[free] for name, each in columns.items()}
        if not len(rows):
            return actions
        if self.lookahead:
            played, rated = self.lookahead.rate(games.on_host(), rows, logits, columns, self._rng)
            actions, columns = actions.index_put((free,), played), columns | rated
        if self.label:
            columns["labels"] = self.label(self.group, rows, columns["masks"])
        columns |= {"seeds": self._seeds[rows], "games": self._numbers[rows]}
        numbers = self._buffer.add(columns) + self._rows[: len(rows)]
        earlier = self._open[rows, columns["seats"]]
        self._open[rows, columns["seats"]], self._empty_games = numbers, 0
        followed = (earlier != NOTHING).nonzero()[:, 0]
        self._buffer.close(earlier[followed], following=numbers[followed])
        return actions

    def _assess(self, rows: Tensor, seats: Tensor) -> tuple[PolicyOutput, dict[str, Tensor]]:
        """The policy's answer, and what is kept of these seats' positions."""
        games, players = self.group.games, self.setup.players
        observations, masks = games.observe(rows, seats)
        columns, for_critic = {"observations": observations, "masks": masks}, observations
        history = state = None
        if self._events:
            columns |= (recalled := games.recall(rows, seats, self._events)).by_name()
            history = History(*map(self._given, recalled)) if self._reads_events else None
        if self._states is not None:  # A copy each, as the policy may write to its own.
            columns["policy_states"], state = (
                self._states[rows, seats],
                self._given(self._states[rows, seats]),
            )
        if self._full_state:
            others = (games.observe(rows, (seats + n) % players)[0] for n in range(1, players))
            columns["states"] = for_critic = torch.cat([observations, *others], dim=1)
        if isinstance(self._policy, Agent):
            logits, values = self._logits_of_agent(rows, seats), None
        else:
            given = self._given(observations), self._given(masks)
            logits, values, state = ask_policy(self._policy, *given, history, state)
        logits = self._checked("the policy's logits", logits, masks.shape)
        if self._states is not None:
            state = self._checked("the policy's state", state, columns["policy_states"].shape)
        self._has_values = not (values is None and self._critic is None)
        if self._critic is not None:
            values = self._critic(self._given(for_critic))
        elif not self._has_values:
            if self._gae_lambda < 1:
                raise CardclashError("a gae_lambda below 1 needs values: give a critic")
            values = torch.zeros(len(rows))
        columns["values"] = self._checked("the values", values, rows.shape)
        _require_finite("the values", columns["values"])
        return PolicyOutput(logits, columns["values"], state), columns

    def _logits_of_agent(self, rows: Tensor, seats: Tensor) -> Any:
        events = self._policy.needs_events
        games = self.group.games.on_host(bool(events))
        views = View.of(games, rows.cpu().numpy(), seats.cpu().numpy(), history=events)
        if hasattr(self._policy, "probabilities"):
            chances = self._policy.probabilities(views)
        else:
            moving = views.masks.any(axis=1)  # A game that is cut short needs only its value.
            chances = np.zeros(views.masks.shape)
            if moving.any():
                actions, illegal = ask(self._policy, views.select(moving), " by the policy")
                for error in illegal.values():
                    raise error
                chances[moving, actions] = 1
        return np.log(np.maximum(np.asarray(chances, np.float64), 1e-300))

    def _given(self, tensor: Tensor) -> Any:
        return tensor.cpu().numpy() if self._arrays == "numpy" else tensor

    def _checked(self, what: str, answer: Any, shape: torch.Size) -> Tensor:
        """What a user's function returned, as a tensor beside the games."""
        try:
            found = answer if torch.is_tensor(answer) else torch.tensor(np.array(answer, float))
        except (TypeError, ValueError):
            found = torch.tensor(math.nan)
        found = found[:, 0] if found.shape == (*shape, 1) else found
        if found.shape != shape:
            given = tuple(found.shape) or f"be {type(answer).__name__}"
            raise CardclashError(f"{what} must have the shape {tuple(shape)}, not {given}")
        return found.to(self._rows.device, torch.float32)

    def _settle(self) -> None:
        """Close the decisions of the seats that have left, and replace the games that are done."""
        games = self.group.games
        if games.truncated.any():
            standing = games.losers[:, None] >> self._seats & 1 == 0
            self._cut_short(games.truncated[:, None] & standing & (self._open != NOTHING))
        leaving = (games.out & (self._open != NOTHING)).nonzero(as_tuple=True)
        paid = games.rewards[leaving] / self.setup.largest_stake
        self._buffer.close(self._open[leaving], rewards=paid)
        self._open[leaving] = NOTHING
        # A game gives way to the next as soon as the policy has no seat left in it.
        done = (games.out | ~self._learning).all(dim=1).nonzero()[:, 0]
        if not len(done):
            return
        self._empty_games += len(done)
        if self._empty_games > MAX_EMPTY_GAMES * len(self._rows):
            raise CardclashError("the games end before the learner has a choice: raise max_steps")
        self._endings.append((self._met[done], games.rewards[done, self.group.learner_seats[done]]))
        self._begin(done)

    def _give_up(self, given_up: Any, values: Any) -> None:
        """Replace these games. Their values by seat stand for their payoffs."""
        if len(given_up):
            rows, payoffs = (
                self._rows.new_tensor(given_up),
                self.group.games.rewards.new_tensor(values),
            )
            waiting = self._open[rows]
            self._buffer.close(waiting[waiting != NOTHING], truncated=True)
            self._open[rows] = NOTHING
            own = payoffs.gather(1, self.group.learner_seats[rows, None])[:, 0]
            self._endings.append((self._met[rows], own))
            self._begin(rows)

    def _cut_short(self, which: Tensor) -> None:
        """The critic's value stands for the whole payoff, so what the cut paid is not added."""
        rows, seats = (each.contiguous() for each in which.nonzero(as_tuple=True))
        if len(rows):
            values = self._assess(rows, seats)[0].values
            self._buffer.close(self._open[rows, seats], truncated=True, final_values=values)
            self._open[rows, seats] = NOTHING

    def _hand_out(self, chosen: Tensor) -> Rollout:
        """These closed decisions with their advantages and returns. The buffer forgets them."""
        columns = self._buffer.columns()
        columns.setdefault("states", columns["observations"][:, :0])
        if self._shape_rewards or "next_observations" in self.columns:
            columns |= self._buffer.transitions()
        if self._shape_rewards:
            columns["rewards"] = self._shaped(self._shape_rewards, columns)
        if self.lookahead:
            columns |= self.lookahead.estimate(columns)
        else:
            columns |= self._buffer.estimate(columns["rewards"], self._gamma, self._gae_lambda)
        if not self._has_values:  # Nothing stands in for the rest of a game.
            seats = columns["games"] * self.setup.players + columns["seats"]
            unfinished = torch.isin(seats, seats[columns["open"] | columns["truncated"]])
            for name in ("returns", "advantages"):
                columns[name] = columns[name].masked_fill(unfinished, torch.nan)
        arrays = {}
        for name in columns.keys() & self.columns:
            out = getattr(self.reused, name, None)
            arrays[name] = self._given(torch.index_select(columns[name], 0, chosen, out=out))
        self._open = self._buffer.drop(chosen, self._open)
        return Rollout(self.setup.game.id, self.setup.options_json, **arrays)

    def _shaped(self, shape_rewards: Any, columns: dict[str, Tensor]) -> Tensor:
        closed, layout = self._buffer.closed(), self.setup.layout
        given = {name: each[closed].cpu().numpy() for name, each in columns.items()}
        before, after = (
            {name: layout.read(given[key], name) for name in layout.slices}
            for key in ("observations", "next_observations")
        )
        done = given["terminated"] | given["truncated"]
        answer = shape_rewards(Transitions(before, given["actions"], given["rewards"], after, done))
        shaped = self._checked("the rewards from shape_rewards", answer, closed.shape).detach()
        if not shaped.isfinite().all():
            raise CardclashError("shape_rewards must return one finite number for each transition")
        return columns["rewards"].index_put((closed,), shaped)


def _require_finite(what: str, numbers: Tensor) -> None:
    if not math.isfinite(numbers.sum()):
        raise CardclashError(f"{what} are not all finite, so training may have diverged")
