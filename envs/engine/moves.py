"""What the engine does to one game around the game's own rules, on any device."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from ..contract import Cells, Game, GameState, GameTable, Log, open_stream, rule
from ..contract.observation import Layout, Observation
from ..contract.state import Status, has_lost, is_over, payoff

ENGINE_STREAM = 0xFFFF
NO_ACTION = -1

#: By game: rewards and out (both also by seat), terminated and truncated.
Results = tuple[Cells, Cells, Cells, Cells]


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
def pay_leavers(state: GameState, table: GameTable, row: int, results: Results) -> None:
    """Pay each seat that has left its game and is not yet marked as out."""
    rewards, out, terminated, truncated = results
    if state.losers or is_over(state):
        terminated[row] = state.status == Status.FINISHED
        truncated[row] = state.status == Status.TRUNCATED
        for seat in range(table.players):
            leaves = is_over(state) or has_lost(state, seat)
            rewards[row, seat] = payoff(state, table, seat) if leaves and not out[row, seat] else 0
            out[row, seat] = leaves


@rule
def forget_restarted(row: int, results: Results) -> None:
    """Clear the results of a game whose place a new one has taken."""
    rewards, out, terminated, truncated = results
    if terminated[row] or truncated[row]:
        terminated[row] = truncated[row] = False
        for seat in range(len(out[row])):
            rewards[row, seat] = out[row, seat] = 0


class Moves:
    """A game's six rule functions with the engine's part added. All are rules themselves."""

    def __init__(self, actions: int, *rules: Callable[..., None]) -> None:
        reset, legal, apply, observe, redact, redeal = rules

        @rule
        def begin(state: GameState, table: GameTable, seed: int, log: Log) -> None:
            seed_state(state, seed)
            reset(state, table, log)

        @rule
        def mark_legal(state: GameState, table: GameTable, seat: int, mask: Cells) -> None:
            for action in range(actions):
                mask[action] = 0
            if seat == state.player and not is_over(state):
                legal(state, table, mask)

        @rule
        def play(state: GameState, table: GameTable, action: int, log: Log) -> None:
            apply(state, table, action, log)
            state.steps += 1
            if state.steps >= table.max_steps and not is_over(state):
                state.status = Status.TRUNCATED

        @rule
        def conceal(state: GameState, table: GameTable, seat: int) -> None:
            # The step count goes too: it would tell how many hidden choices were made.
            state.seed = state.generator = state.steps = 0
            redact(state, table, seat)

        @rule
        def imagine(state: GameState, table: GameTable, seat: int, seed: int) -> None:
            seed_state(state, seed)
            redeal(state, table, seat)

        self.begin, self.mark_legal, self.play = begin, mark_legal, play
        self.observe, self.conceal, self.imagine = observe, conceal, imagine


def moves_of(game: Game) -> Moves:
    """Ids that share their rules share the compiled code."""
    rules = (game.reset, game.legal, game.apply, game.observe, game.redact, game.redeal)
    return _moves(len(game.actions), *rules)


@cache
def _moves(actions: int, *rules: Any) -> Moves:
    return Moves(actions, *rules)


@cache
def showing(moves: Moves, observation: type[Observation]) -> Callable[..., None]:
    """The rule that writes a whole observation. Its size and units are compiled in."""
    observe, scale = moves.observe, Layout(observation).scale
    size, scaled = len(scale), np.flatnonzero(scale != 1).tolist()
    first, stop = (scaled[0], scaled[-1] + 1) if scaled else (0, 0)

    @rule
    def show(state: GameState, table: GameTable, seat: int, fields: Any, vector: Cells) -> None:
        for column in range(size):
            vector[column] = 0
        observe(state, table, seat, fields)
        for column in range(first, stop):
            vector[column] *= scale[column]

    return show
