"""What the engine does to one game around the game's own rules, on any device."""

from collections.abc import Callable
from functools import cache
from typing import Any

from ..contract import Cells, Game, GameState, GameTable, Log, is_over, open_stream, rule
from ..contract.state import Status

ENGINE_STREAM = 0xFFFF
NO_ACTION = -1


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


class Moves:
    """A game's six rule functions with the engine's part added. All are rules themselves."""

    def __init__(self, *rules: Callable[..., None]) -> None:
        reset, legal, apply, observe, redact, redeal = rules

        @rule
        def begin(state: GameState, table: GameTable, seed: int, log: Log) -> None:
            seed_state(state, seed)
            reset(state, table, log)

        @rule
        def mark_legal(state: GameState, table: GameTable, seat: int, mask: Cells) -> None:
            for action in range(len(mask)):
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
    return _moves(game.reset, game.legal, game.apply, game.observe, game.redact, game.redeal)


@cache
def _moves(*rules: Any) -> Moves:
    return Moves(*rules)
