"""What the engine does to one game around the game's own rules, on any device."""

from collections.abc import Callable, Hashable
from functools import cache
from typing import Any, NamedTuple, cast

import numpy as np

from ...contract import Cells, Game, GameState, GameTable, Log, open_stream, rule
from ...contract.chance import uint64
from ...contract.observation import Layout, Observation
from ...contract.state import Status, count_losers, has_lost, is_over
from ...contract.state import payoff as win_or_lose

ENGINE_STREAM = 0xFFFF
NO_ACTION = -1
EVERY_SEAT = 0xFF
#: Scaling skips a longer stretch of numbers whose unit is 1.
LONGEST_GAP = 256


class Results(NamedTuple):
    """How games stand, by game. The first two are also by seat."""

    rewards: Any
    out: Any
    terminated: Any
    truncated: Any
    #: The seats that have been paid, as bits. It is the only one that kernels read, so the others
    #: can be handed to users.
    paid: Any


@rule
def seed_state(state: GameState, seed: int) -> None:
    state.seed = seed
    open_stream(state, ENGINE_STREAM, 0)


@rule
def only_action(mask: Cells) -> int:
    """The one legal action, or `NO_ACTION` if there are more or none."""
    count = total = 0
    for action in range(len(mask)):
        count += mask[action]
        total += mask[action] * action
    return total if count == 1 else NO_ACTION


@rule
def seats_out(state: GameState) -> int:
    """The seats that have left the game, as bits."""
    return EVERY_SEAT if is_over(state) else state.losers


@rule
def nothing_in_order(state: GameState, table: GameTable) -> None:
    pass


def _paying_amounts(amount: Callable[[Any, Any, int], float]) -> Callable[[Any, Any, int], float]:
    @rule
    def payoff(state: GameState, table: GameTable, seat: int) -> float:
        if has_lost(state, seat) or state.status == Status.FINISHED:
            return float(amount(state, table, seat))
        if not is_over(state):
            return 0.0
        # The game was cut short, so those who are still in share what the others have lost.
        pot = 0.0
        for other in range(table.players):
            if has_lost(state, other):
                pot -= amount(state, table, other)
        return pot / (table.players - count_losers(state, table))

    return payoff


class Dynamics:
    """A game's rules under their own names, each with the engine's part added. All are rules."""

    def __init__(self, actions: int, *rules: Any) -> None:
        game_reset, game_legal, game_apply, self.observe, game_redact, game_redeal = rules[:6]
        amount, reshuffle = rules[6:]
        self.actions = actions
        payoff = _paying_amounts(amount) if amount else win_or_lose

        @rule
        def reset(state: GameState, table: GameTable, seed: int, log: Log) -> None:
            seed_state(state, seed)
            game_reset(state, table, log)

        @rule
        def legal(state: GameState, table: GameTable, seat: int, mask: Cells) -> None:
            for action in range(actions):
                mask[action] = 0
            if seat == state.player and not is_over(state):
                game_legal(state, table, mask)

        @rule
        def apply(state: GameState, table: GameTable, action: int, log: Log) -> None:
            game_apply(state, table, action, log)
            state.steps += 1
            if state.steps >= table.max_steps and not is_over(state):
                state.status = Status.TRUNCATED

        @rule
        def redact(state: GameState, table: GameTable, seat: int) -> None:
            # The step count goes too: it would tell how many hidden choices were made.
            state.seed = state.generator = state.steps = 0
            game_redact(state, table, seat)

        @rule
        def redeal(state: GameState, table: GameTable, seat: int, seed: int) -> None:
            seed_state(state, seed)
            game_redeal(state, table, seat)

        @rule
        def reseed(state: GameState, table: GameTable, seed: int) -> None:
            """Give the game another future, and change nothing that anyone has seen."""
            seed_state(state, seed)
            reshuffle(state, table)

        self.reset, self.legal, self.apply = reset, legal, apply
        self.redact, self.redeal, self.reseed = redact, redeal, reseed
        self.payoff = payoff


@cache
def _shared(state_type: Hashable, actions: int, *rules: Any) -> Dynamics:
    """Kernels are kept by their dynamics, and each takes only one type of state."""
    return Dynamics(actions, *rules)


def dynamics_of(game: Game, state_type: type[GameState]) -> Dynamics:
    """Ids that share their rules share the compiled code."""
    rules = (game.reset, game.legal, game.apply, game.observe, game.redact, game.redeal)
    optional = (game.payoff, game.reshuffle or nothing_in_order)
    return _shared(cast(Hashable, state_type), len(game.actions), *rules, *optional)


@cache
def settling(dynamics: Dynamics, players: int) -> Callable[..., None]:
    """The rule that writes how a game stands. The number of players is compiled in."""
    payoff = dynamics.payoff

    @rule
    def settle(state: GameState, table: GameTable, row: int, results: Results) -> None:
        """Each seat that has left since the last time is paid."""
        out = seats_out(state)
        leaving = out & ~results.paid[row]
        results.paid[row] = out
        results.terminated[row] = state.status == Status.FINISHED
        results.truncated[row] = state.status == Status.TRUNCATED
        for seat in range(players):
            results.out[row, seat] = out >> seat & 1
            results.rewards[row, seat] = payoff(state, table, seat) if leaving >> seat & 1 else 0

    return settle


@cache
def whole_observation(dynamics: Dynamics, observation: type[Observation]) -> Callable[..., None]:
    """The game's `observe`, on a cleared vector that is then scaled. Its size is compiled in."""
    game_observe, scale = dynamics.observe, Layout(observation).scale
    size, scaled = len(scale), np.flatnonzero(scale != 1)
    runs = np.split(scaled, 1 + np.flatnonzero(np.diff(scaled) > LONGEST_GAP))
    spans = tuple((run.item(0), run.item(-1) + 1) if len(run) else (0, 0) for run in runs)

    @rule
    def observe(state: GameState, table: GameTable, seat: int, fields: Any, vector: Cells) -> None:
        """`fields` and `vector` are the same memory, by name and by position."""
        for column in range(size):
            vector[column] = 0
        game_observe(state, table, seat, fields)
        for first, stop in spans:
            # Unsigned, so that indexing need not allow for negative columns.
            for column in range(uint64(first), uint64(stop)):
                vector[column] *= scale[column]

    return observe
