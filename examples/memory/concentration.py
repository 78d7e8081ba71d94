"""Concentration, a game of memory alone: `cardclash check examples/memory/concentration.py`.

Five pairs of cards lie face down. In a turn a player turns two of them up for all to see. A pair is
theirs, and they go again. Other cards are turned back. Whoever has three pairs wins.

An observation shows the table as it lies. What was turned up before is only in the events.
"""

from enum import IntEnum

import numpy as np

from cardclash.envs.contract import (
    Array,
    Feature,
    Game,
    GameState,
    Int,
    Observation,
    below,
    emit,
    lose,
    rule,
)

PAIRS = 5
CARDS, NONE = 2 * PAIRS, -1


class Happening(IntEnum):
    TURNS_UP = 0  # a: the place; b: the face


class State(GameState):
    #: By place, from 1. A card gets its face when it is first turned up, so nothing is hidden.
    faces = Array(np.int8, CARDS)
    taken = Array(np.int8, CARDS)
    pairs = Array(np.int8, 2)
    face_up = Int()


class Seen(Observation):
    taken = Feature(CARDS, doc="1 for each place whose card has been won")
    place = Feature(CARDS, doc="The place of the card that is face up, if one is")
    face = Feature(PAIRS, doc="Its face")
    pairs = Feature(2, high=PAIRS, doc="Pairs won, own and opposing")


@rule
def reset(state, table, log):
    state.face_up = NONE


@rule
def legal(state, table, mask):
    for place in range(CARDS):
        mask[place] = not state.taken[place] and place != state.face_up


@rule
def places_with(state, face):
    count = 0
    for place in range(CARDS):
        count += state.faces[place] == face
    return count


@rule
def draw_face(state):
    """One of the cards that nobody has seen yet."""
    face, number = 1, below(state, places_with(state, 0))
    while number >= 2 - places_with(state, face):
        number -= 2 - places_with(state, face)
        face += 1
    return face


@rule
def apply(state, table, place, log):
    seat, first = state.player, state.face_up
    if not state.faces[place]:
        state.faces[place] = draw_face(state)
    emit(log, Happening.TURNS_UP, seat, place, state.faces[place])
    state.face_up = place if first == NONE else NONE
    if first != NONE and state.faces[first] != state.faces[place]:
        state.player = 1 - seat
    elif first != NONE:
        state.taken[first] = state.taken[place] = 1
        state.pairs[seat] += 1
        if 2 * state.pairs[seat] > PAIRS:
            lose(state, table, 1 - seat)


@rule
def observe(state, table, seat, out):
    for place in range(CARDS):
        out.taken[place] = state.taken[place]
    if state.face_up != NONE:
        out.place[state.face_up] = out.face[state.faces[state.face_up] - 1] = 1
    out.pairs[0], out.pairs[1] = state.pairs[seat], state.pairs[1 - seat]


def narrate(event, options):
    return f"player_{event.seat} turns up a {event.b} at place {event.a}."


CONCENTRATION = Game(
    name="concentration",
    title="Concentration",
    summary="Find the pairs among cards that lie face down",
    actions=tuple(f"turn_{place}" for place in range(CARDS)),
    state=State,
    observation=Seen,
    reset=reset,
    legal=legal,
    apply=apply,
    observe=observe,
    narrate=narrate,
)
