"""Checking that a user's agent is the fixed strategy that its `probabilities` describe.

A solver asks an agent about positions out of the blue, and takes the answers for how it plays.
Nothing shows from outside whether code remembers things, so the audit watches real games: the
answers there must be those that the solver gets, and the moves must be drawn from them.
"""

import copy
from contextlib import suppress
from functools import partial
from typing import Any

import cloudpickle
import numpy as np
from numpy.typing import NDArray

from ..agents import Agent
from ..agents.solvers.strategies import DISAGREES, ROUNDING, checked_chances
from ..envs.engine.actions import sample_legal
from ..envs.engine.chance import hashes_of
from ..envs.engine.games import Games, Numbers
from ..envs.engine.information_state import TrackedGames
from ..envs.engine.seeds import derived_seed, spread_seeds
from ..envs.engine.setup import Setup
from ..envs.engine.view import View
from ..envs.errors import CardclashError
from ..envs.protocol import UserAgent, has_reset
from ..envs.runtime.clock import Clock
from .match import SLOW_GAMES_PER_BLOCK
from .referee import AGENT_ERRORS, Referee
from .stats.intervals import Floats

#: The audit goes on until it has seen this many moves with a choice, or this many games.
AUDIT_CHOICES, MOST_GAMES = 10_000, 32_768
GAMES_AT_ONCE = 512
#: Each test of the moves accuses an honest agent with a chance below 2 × e^-EVIDENCE.
EVIDENCE = 16

REMEMBERS = "it remembers things, which its reset clears"


class Audit:
    """Stands in for the agent before a solver. Raises `CardclashError` to give a reason against."""

    def __init__(self, setup: Setup, agent: Agent, clock: Clock, seed: int, has_tree: bool) -> None:
        """On a tree, the agent may go by all that its seat has seen, and not just its view."""
        self._setup, self._agent, self._clock, self._seed = setup, agent, clock, seed
        self._one_by_one = isinstance(agent, UserAgent) and not agent.takes_batches
        self._has_tree = has_tree
        #: Whether the views that it is asked about must have their histories.
        self.by_history = has_tree and bool(
            agent.needs_history or agent.needs_events or has_reset(agent)
        )
        #: Whether its `reset` was seen to clear anything.
        self.remembers = False
        #: The probabilities that the agent gave in real games, by what they may depend on.
        self._claims: dict[Any, Floats] = {}
        self._draws = _Draws(len(setup.action_names))

    def watch_games(self) -> None:
        """Play the agent from every seat against random moves, which go everywhere."""
        at_once = SLOW_GAMES_PER_BLOCK if self._agent.slow else GAMES_AT_ONCE
        for start in range(0, MOST_GAMES, at_once):
            seed = derived_seed(self._seed, start)
            player = Referee(self._agent, seed, at_once, self._clock)
            self._play(player, at_once, seed)
            if start == 0:
                self.remembers = _reset_changes(player, at_once)
            if self._draws.count >= AUDIT_CHOICES or (self.remembers and not self._has_tree):
                break
        if self._draws.are_biased():
            raise CardclashError(DISAGREES)

    def probabilities(self, views: View) -> Floats:
        """The agent's answer to the solver, which must be what it said in the real games."""
        player = Referee(self._agent, self._seed, GAMES_AT_ONCE, self._clock)
        chances = np.zeros(views.masks.shape)
        for start in range(0, len(views), GAMES_AT_ONCE):
            places = slice(start, start + GAMES_AT_ONCE)
            part = views.select(places)
            # One copy answers for all, where each game would otherwise get a copy of its own.
            part.rows = np.zeros_like(part.rows) if self._one_by_one else np.arange(len(part))
            chances[places] = self._ask(player, part)
        self.hold_to_games(views, chances)
        return chances

    def hold_to_games(self, views: View, chances: Floats) -> None:
        for known, answer in zip(self._known(views), chances, strict=True):
            self._compare(self._claims.get(known), answer)

    def _known(self, views: View) -> list[Any]:
        """For each view, all that the agent's answer may depend on."""
        if not self._has_tree:
            return [observation.tobytes() for observation in views.observations]
        states: list[int] = hashes_of(views.states).tolist()
        if self.by_history and len(views):
            return list(zip(states, views.information_state, strict=True))
        return states

    def _compare(self, claimed: Floats | None, answer: Floats) -> None:
        if claimed is not None and np.abs(claimed - answer).max() > ROUNDING:
            allowed = "the view" if self._has_tree else "the view's observation"
            raise CardclashError(
                "its probabilities depend on more than its seat has seen and done in the game"
                if self.by_history
                else f"its probabilities depend on more than {allowed}, such as on memory"
            )

    def _play(self, player: Referee, count: int, seed: int) -> None:
        kind = TrackedGames if self.by_history else Games
        games = kind(self._setup, count, history=self._agent.needs_events)
        rng = np.random.default_rng(seed)
        games.start(games.rows, spread_seeds(seed, count))
        while len(rows := games.rows[games.states["status"] == 0]):
            views = View.of(games, rows)
            actions = sample_legal(views.masks, rng)
            own = games.player[rows] == rows % self._setup.players
            if own.any():
                actions[own] = self._watch_moves(player, views.select(own), games.seeds[rows[own]])
            games.advance(rows, actions)

    def _watch_moves(self, player: Referee, views: View, game_seeds: Numbers) -> Numbers:
        free = views.masks.sum(axis=1) > 1
        choices = views.select(free)
        asked = copy.copy(player)
        if self.by_history and has_reset(self._agent):  # Being asked might leave a memory.
            asked.agent = copy.deepcopy(player.agent)
        chances = self._ask(asked, choices) if len(choices) else np.zeros(0)
        actions = player.choose(views)
        for error in player.failures.values():
            raise CardclashError(f"it failed in a game: {error}")
        moves = (self._known(choices), chances, actions[free], game_seeds[free].tolist())
        for seen, claimed, action, game in zip(*moves, strict=True):
            self._compare(self._claims.setdefault(seen, claimed), claimed)
            if claimed[action] <= 0:
                raise CardclashError(DISAGREES)
            self._draws.add(claimed, action, (seen, game, None))
        return actions

    def _ask(self, player: Referee, views: View) -> Floats:
        agent: Any = player.agent
        copies = views.select(np.arange(len(views)))
        if self._one_by_one:  # So that the clock times one move, not all.
            singles = map(copies.single, range(len(copies)))
            answer: Any = []
            player.clock.call_each((partial(agent.probabilities, view) for view in singles), answer)
        else:
            answer = player.call(agent.probabilities, copies)
        return checked_chances(answer, views)


def _reset_changes(player: Referee, games: int) -> bool:
    """This finds memory even where it seldom changes a move."""
    before = _snapshot(player.agent)
    player.call(player.agent.reset, np.ones(games, np.bool_))
    return _snapshot(player.agent) != before


def _snapshot(agent: Agent) -> bytes | None:
    with suppress(*AGENT_ERRORS):
        return bytes(cloudpickle.dumps(agent))
    return None


class _Draws:
    """Tests whether moves are independent draws from the probabilities claimed for them.

    Each test bets on the next move, at the claimed odds, so that against an honest agent it gains
    nothing on average. The bets are on each action, on the likely actions, and on a repeat of the
    last residual in each of the move's contexts. Freedman's inequality bounds what luck can gain.
    """

    CONTEXTS = 3

    def __init__(self, actions: int) -> None:
        self.count = 0
        self._each_action = np.eye(actions)
        self._gains, self._variances = np.zeros((2, actions + 1 + self.CONTEXTS))
        self._residuals: dict[Any, Floats] = {}

    def add(self, chances: Floats, action: int, contexts: tuple[Any, Any, Any]) -> None:
        self.count += 1
        nothing = np.zeros_like(chances)
        earlier = [self._residuals.get(context, nothing) for context in contexts]
        bets: NDArray[Any] = np.vstack([self._each_action, chances, *earlier])
        expected = bets @ chances
        self._gains += bets[:, action] - expected
        self._variances += np.square(bets - expected[:, None]) @ chances
        self._residuals |= dict.fromkeys(contexts, self._each_action[action] - chances)

    def are_biased(self) -> bool:
        largest_gain = 2
        bound = np.sqrt(2 * EVIDENCE * self._variances) + 2 / 3 * EVIDENCE * largest_gain
        return bool((np.abs(self._gains) > bound).any())
