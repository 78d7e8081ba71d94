"""The module's exports that play a game and look at it. `docs/webassembly/` describes each."""

from collections.abc import Hashable
from enum import IntEnum
from typing import Any, NamedTuple, cast

import numpy as np

from ....envs.contract import Cells, Legend, is_over, rule
from ....envs.contract.state import count_losers
from ....envs.engine.compile.moves import Results, seats_out, settling, whole_observation
from ....envs.engine.games import EventLog, Games
from ....envs.engine.positions import SLACK
from ....envs.engine.seeds import SEED_MASK
from ....envs.engine.setup import Setup
from .module import SEED, WHOLE_NUMBER, WasmModule


class Answer(IntEnum):
    """What an export returns if it can refuse."""

    DONE = 0
    ILLEGAL_ACTION = 1
    NO_SUCH_SEAT = 2
    IMPOSSIBLE_VIEW = 3
    #: Plus the place in the observation of the first number that is.
    OUT_OF_RANGE = 100


class ViewMemory(NamedTuple):
    """What one seat knows, with a leading axis of one. It is all that the agent is given."""

    states: Any
    observations: Any
    #: `observations`, by name.
    fields: Any
    masks: Any


def export_rules(module: WasmModule, setup: Setup, legend: Legend) -> ViewMemory:
    games, cards = Games(setup, 1, recording=True), EventLog(recording=True).logs
    observations = np.zeros((1, setup.layout.size), np.float32)
    fields = np.frombuffer(observations, setup.layout.record.dtype)
    masks = np.zeros((1, len(setup.action_names)), np.int8)
    view = ViewMemory(np.zeros_like(games.states), observations, fields, masks)
    payoffs = np.zeros(setup.players, np.float32)
    shared = {
        "state": games.states,
        "payoffs": payoffs,
        "events": games.log.logs,
        "view": view.states,
        "observation": observations,
        "mask": masks,
        "cards": cards,
    }
    for name, array in shared.items():
        module.share(name, array)
    _export_moves(module, games, payoffs, masks[0])
    _export_looks(module, games, view, cards, legend)
    _export_taking(module, setup, view)
    return view


def _export_moves(module: WasmModule, games: Games, payoffs: Any, mask: Any) -> None:
    setup = games.setup
    reset, apply, mark_legal = setup.dynamics.reset, setup.dynamics.apply, setup.dynamics.legal
    settle = settling(setup.dynamics, setup.players)

    def deal(states: Any, tables: Any, logs: Any, payoffs: Cells, blank: Any, seed: int) -> int:
        states[0] = blank[0]
        logs[0].count = 0
        for seat in range(len(payoffs)):
            payoffs[seat] = 0
        reset(states[0], tables[0], seed & SEED_MASK, logs[0])
        return Answer.DONE.value

    def play(
        states: Any,
        tables: Any,
        logs: Any,
        payoffs: Cells,
        results: Results,
        mask: Cells,
        action: int,
    ) -> int:
        state, table = states[0], tables[0]
        mark_legal(state, table, state.player, mask)
        if not (0 <= action < len(mask) and mask[action]):
            return Answer.ILLEGAL_ACTION.value
        out = seats_out(state)
        logs[0].count = 0
        apply(state, table, action, logs[0])
        if seats_out(state) != out:
            results.paid[0] = out
            settle(state, table, 0, results)
            for seat in range(len(payoffs)):
                payoffs[seat] += results.rewards[0, seat]
        return Answer.DONE.value

    def legal(states: Any, tables: Any, mask: Cells) -> int:
        mark_legal(states[0], tables[0], states[0].player, mask)
        return int(mask.sum())

    def player(states: Any) -> int:
        return int(states[0].player + 0)

    def status(states: Any) -> int:
        return int(states[0].status + 0)

    game = games.states, setup.tables, games.log.logs, payoffs
    module.export("deal", deal, *game, games.blank, takes=[SEED])
    module.export("play", play, *game, games.results, np.zeros_like(mask), takes=[WHOLE_NUMBER])
    module.export("legal", legal, games.states, setup.tables, mask)
    module.export("player", player, games.states)
    module.export("status", status, games.states)


def _export_looks(
    module: WasmModule, games: Games, view: ViewMemory, cards: Any, legend: Legend
) -> None:
    setup, locate, rename = games.setup, legend.locate, legend.rename
    legal, redact = setup.dynamics.legal, setup.dynamics.redact
    fill_observation = whole_observation(setup.dynamics, cast(Hashable, setup.layout.record))

    @rule
    def observe(states: Any, tables: Any, view: ViewMemory, seat: int) -> int:
        if not 0 <= seat < tables[0].players:
            return Answer.NO_SUCH_SEAT
        fill_observation(states[0], tables[0], seat, view.fields[0], view.observations[0])
        legal(states[0], tables[0], seat, view.masks[0])
        return Answer.DONE

    def look(states: Any, tables: Any, view: ViewMemory, cards: Any, seat: int) -> int:
        answer = observe(states, tables, view, seat)
        if not answer:
            view.states[0] = states[0]
            redact(view.states[0], tables[0], seat)
            cards[0].count = 0
            locate(view.states[0], tables[0], seat, cards[0])
        return answer

    def card_name(states: Any, tables: Any, card: int) -> int:
        return rename(states[0], tables[0], card) + 0

    game = games.states, setup.tables
    module.export("observe", observe, *game, view, takes=[WHOLE_NUMBER])
    module.export("look", look, *game, view, cards, takes=[WHOLE_NUMBER])
    module.export("card_name", card_name, *game, takes=[WHOLE_NUMBER])


def _export_taking(module: WasmModule, setup: Setup, view: ViewMemory) -> None:
    legal, redact, redeal = setup.dynamics.legal, setup.dynamics.redact, setup.dynamics.redeal
    fill_observation = whole_observation(setup.dynamics, cast(Hashable, setup.layout.record))

    def take_view(
        tables: Any, view: ViewMemory, worlds: Any, as_bytes: Any, bounds: Any, seat: int
    ) -> int:
        """As `checked_game`: look at a whole game that agrees with the view, if there is one."""
        state, world, table = view.states[0], worlds[0], tables[0]
        if not 0 <= seat < table.players:
            return Answer.NO_SUCH_SEAT.value
        if not 0 <= state.player < table.players or state.losers >> table.players:
            return Answer.IMPOSSIBLE_VIEW.value
        if count_losers(state, table) >= table.players - 1 and not is_over(state):
            return Answer.IMPOSSIBLE_VIEW.value
        redact(state, table, seat)
        worlds[0] = state
        redeal(world, table, seat, 0)
        fill_observation(world, table, seat, view.fields[0], view.observations[0])
        legal(world, table, seat, view.masks[0])
        redact(world, table, seat)
        for place in range(len(as_bytes[0])):
            if as_bytes[0][place] != as_bytes[1][place]:
                return Answer.IMPOSSIBLE_VIEW.value
        if seat == state.player and not (is_over(state) or view.masks[0].sum()):
            return Answer.IMPOSSIBLE_VIEW.value
        for place in range(bounds.shape[1]):
            if not bounds[0, place] <= view.observations[0, place] <= bounds[1, place]:
                return Answer.OUT_OF_RANGE.value + place
        return Answer.DONE.value

    worlds = np.zeros_like(view.states)
    as_bytes = view.states.view(np.uint8), worlds.view(np.uint8)
    bounds = np.stack([setup.layout.low - SLACK, setup.layout.high + SLACK])
    fixed = setup.tables, view, worlds, as_bytes, bounds
    module.export("take_view", take_view, *fixed, takes=[WHOLE_NUMBER], may_hang=True)
