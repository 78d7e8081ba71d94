"""Games played to their end by the heuristic in every seat, without leaving compiled code."""

from functools import cache
from typing import Any

import numpy as np

from ...envs.contract import is_over
from ...envs.engine.compile.jit import Kernel
from ...envs.engine.compile.moves import NO_ACTION, Moves, only_action, seed_state
from ...envs.engine.games import Games
from .agent import Heuristic, notes_for


@cache
def _kernel(moves: Moves, heuristic: Heuristic, name: str) -> Kernel:
    legal, apply, choose = moves.legal, moves.apply, heuristic.choose

    def play_all(states: Any, tables: Any, notes: Any, logs: Any, seeds: Any, mask: Any) -> None:
        for row in range(len(states)):
            state, table = states[row], tables[0]
            seed_state(state, seeds[row])
            while not is_over(state):
                legal(state, table, state.player, mask)
                action = only_action(mask)
                if action == NO_ACTION:
                    action = choose(state, table, notes[0], mask)
                apply(state, table, action, logs[0])

    return Kernel(play_all, about=f"play-outs of {name}")


def play_out(heuristic: Heuristic, start: Games, rng: np.random.Generator) -> Any:
    """The payoffs, by game and seat, of copies of these games with new dice."""
    setup, games = start.setup, Games.holding(start.setup, start.states)
    seeds, mask = rng.integers(2**63, size=len(games.rows)), games.buffers(1)[1][0]
    fixed = (setup.tables, notes_for(heuristic, setup)[1], games.history.logs)
    _kernel(setup.moves, heuristic, setup.game.name).run(games.states, *fixed, seeds, mask)
    games.settle(games.rows)
    return games.rewards
