"""Pig, a dice game for two to four: `cardclash play examples/pig.py --option players=3`."""

import numpy as np
from pydantic import Field

from cardclash.envs.contract import (
    Array,
    Feature,
    Game,
    GameState,
    Int,
    Observation,
    Options,
    emit,
    has_lost,
    lose,
    roll,
    rule,
)

ROLL, HOLD = range(2)
GOAL = 30


class PigOptions(Options):
    players: int = Field(default=2, ge=2, le=4, description="How many play")


class State(GameState):
    banked = Array(np.int8, 4)
    at_stake = Int()


class Seen(Observation):
    banked = Feature(4, high=GOAL, unit=GOAL, doc="Each side's points, one's own first")
    at_stake = Feature(high=GOAL + 5, unit=GOAL, doc="The points of this turn")


@rule
def reset(state, table, log):
    state.player = 0


@rule
def legal(state, table, mask):
    mask[ROLL], mask[HOLD] = True, state.at_stake > 0


@rule
def pass_the_die(state, table):
    state.at_stake, state.player = 0, (state.player + 1) % table.players
    while has_lost(state, state.player):
        state.player = (state.player + 1) % table.players


@rule
def apply(state, table, action, log):
    seat = state.player
    if action == HOLD:
        emit(log, HOLD, seat, state.at_stake)
        state.banked[seat] += state.at_stake
        pass_the_die(state, table)
        return
    die = roll(state)
    emit(log, ROLL, seat, die)
    state.at_stake += die
    if die == 1:
        pass_the_die(state, table)
    elif state.banked[seat] + state.at_stake >= GOAL:
        for other in range(table.players):
            if other != seat:
                lose(state, table, other)


@rule
def observe(state, table, seat, out):
    for side in range(table.players):
        out.banked[side] = state.banked[(seat + side) % table.players]
    out.at_stake = state.at_stake


def withdraw(state, table, seat, log):
    lose(state, table, seat)
    if state.player == seat:
        pass_the_die(state, table)
    return True


def narrate(event, options):
    return f"player_{event.seat} {'rolls' if event.kind == ROLL else 'banks'} {event.a}."


def players(options):
    return options.players


PIG = Game(
    name="pig",
    actions=("roll", "hold"),
    options=PigOptions,
    players=players,
    state=State,
    observation=Seen,
    reset=reset,
    legal=legal,
    apply=apply,
    observe=observe,
    withdraw=withdraw,
    narrate=narrate,
)
