"""A whole game from outside the package: `python examples/high_card.py` checks and plays it.

Each player holds one hidden card of ten. In turn, each keeps it or shuffles it back and draws
again. The higher card wins.
"""

from collections import Counter
from collections.abc import Iterator
from enum import IntEnum

import numpy as np

import cardclash
from cardclash.envs.contract import (
    Array,
    Bool,
    Cells,
    Event,
    Feature,
    Game,
    GameState,
    GameTable,
    Int,
    Log,
    Observation,
    Options,
    action_names,
    below,
    emit,
    lose,
    rule,
    whisper,
)
from cardclash.testing import check_game

CARDS, BLANK = 10, 0


class Action(IntEnum):
    KEEP = 0
    REDRAW = 1


class Happening(IntEnum):
    DRAWS = 0  # a: the card
    CHOOSES = 1  # a: the action


class State(GameState):
    card = Array(np.int8, 2)
    redrew = Bool()
    #: The card that `player_0` has shuffled back, and so knows that `player_1` does not hold.
    put_back = Int()


class Seen(Observation):
    card = Feature(high=CARDS, unit=CARDS, doc="One's own card")
    seat = Feature(doc="0 for `player_0`, 1 for `player_1`")
    redrew = Feature(doc="1 if `player_0` has redrawn")


@rule
def draw(state: State, seat: int) -> None:
    """Any card but the opponent's."""
    state.card[seat] = state.card[1 - seat]
    while state.card[seat] == state.card[1 - seat]:
        state.card[seat] = 1 + below(state, CARDS)


@rule
def reset(state: State, table: GameTable, log: Log) -> None:
    for seat in range(2):
        draw(state, seat)
        whisper(log, Happening.DRAWS, seat, state.card[seat])


@rule
def legal(state: State, table: GameTable, mask: Cells) -> None:
    mask[Action.KEEP] = mask[Action.REDRAW] = 1


@rule
def apply(state: State, table: GameTable, action: int, log: Log) -> None:
    seat = state.player
    emit(log, Happening.CHOOSES, seat, action)
    if action == Action.REDRAW:
        state.put_back = state.card[0] if seat == 0 else BLANK
        draw(state, seat)
        whisper(log, Happening.DRAWS, seat, state.card[seat])
    if seat == 0:
        state.player, state.redrew = 1, action == Action.REDRAW
    else:
        lose(state, table, 0 if state.card[0] < state.card[1] else 1)


@rule
def observe(state: State, table: GameTable, seat: int, out: Seen) -> None:
    out.card, out.seat, out.redrew = state.card[seat], seat, state.redrew


@rule
def redact(state: State, table: GameTable, seat: int) -> None:
    state.card[1 - seat] = BLANK
    if seat == 1:
        state.put_back = BLANK


@rule
def redeal(state: State, table: GameTable, seat: int) -> None:
    draw(state, 1 - seat)
    while state.card[1 - seat] == state.put_back:
        draw(state, 1 - seat)


def build_table(options: Options) -> GameTable:
    return GameTable.blank()


def render(state: State, options: Options, seat: int | None) -> str:
    return " against ".join(str(card or "?") for card in state.card)


def narrate(event: Event, options: Options) -> str:
    if event.kind == Happening.DRAWS:
        return f"player_{event.seat} draws the {event.a}."
    return f"player_{event.seat} {Action(event.a).name.lower()}s."


def cards(state: State, table: GameTable) -> Counter[str]:
    return Counter("held" if card else "missing" for card in state.card)


def audit(state: State, table: GameTable) -> Iterator[str]:
    if state.card[0] == state.card[1]:
        yield "both players hold the same card"


HIGH_CARD = Game(
    name="high_card",
    summary="Keep your card or draw again; the higher card wins",
    actions=action_names(Action),
    options=Options,
    table=build_table,
    state=State,
    observation=Seen,
    reset=reset,
    legal=legal,
    apply=apply,
    observe=observe,
    redact=redact,
    redeal=redeal,
    render=render,
    narrate=narrate,
    hidden=("card",),
    cards=cards,
    audit=audit,
)

if __name__ == "__main__":
    cardclash.register(HIGH_CARD)
    check_game("high_card")
    print(cardclash.evaluate("high_card", ["search", "random"], games=1000))
