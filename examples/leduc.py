"""Leduc poker, as a game from outside the package: `cardclash check examples/leduc.py`.

The rules are those of OpenSpiel's `leduc_poker`. The deck has two Jacks, two Queens and two Kings.
Each player antes 1 chip and gets one hidden card. After a round of betting a public card is turned
up, and a second round follows. A raise is 2 chips in the first round and 4 in the second, and a
round has at most two. A pair with the public card wins, and otherwise the higher card.
"""

from collections.abc import Iterator
from enum import IntEnum

import numpy as np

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
    end_game,
    has_lost,
    lose,
    rule,
    whisper,
)

CARD_NAMES = ("J♠", "J♥", "Q♠", "Q♥", "K♠", "K♥")
CARDS, SUITS, NO_CARD = len(CARD_NAMES), 2, -1
ANTE, RAISE_SIZES, MAX_RAISES = 1, (2, 4), 2
MOST_CHIPS = ANTE + MAX_RAISES * sum(RAISE_SIZES)


class Action(IntEnum):
    FOLD = 0
    CALL = 1  # With nothing to call, this checks.
    RAISE = 2


class Happening(IntEnum):
    DEALT = 0  # a: the card
    ACTS = 1  # a: the action
    PUBLIC_CARD = 2  # a: the card
    SHOWS = 3  # a: the card


class State(GameState):
    card = Array(np.int8, 2)
    public_card = Int()
    #: What each player has put into the pot.
    chips = Array(np.int8, 2)
    round = Int()
    showdown = Bool()
    # By round. These two tell all of its betting.
    raises = Array(np.int8, 2)
    checked = Array(np.int8, 2)


class Seen(Observation):
    seat = Feature(2, doc="Which player this is")
    card = Feature(CARDS, doc="One's own card")
    public_card = Feature(CARDS, doc="The public card, once it is turned up")
    chips = Feature(2, high=MOST_CHIPS, unit=8, doc="Chips in the pot, own and opposing")
    raises = Feature(2, high=MAX_RAISES, doc="The raises in each round")
    checked = Feature(2, doc="1 for each round that began with a check")


@rule
def draw_card(state: State, taken: int, also_taken: int) -> int:
    """One of the cards that are left. Either of the two that are out may be `NO_CARD`."""
    low, high = min(taken, also_taken), max(taken, also_taken)
    card = below(state, CARDS - (low != NO_CARD) - (high != NO_CARD))
    card += low != NO_CARD and card >= low
    card += high != NO_CARD and card >= high
    return card


@rule
def reset(state: State, table: GameTable, log: Log) -> None:
    state.card[0] = draw_card(state, NO_CARD, NO_CARD)
    state.card[1] = draw_card(state, state.card[0], NO_CARD)
    state.public_card = NO_CARD
    for seat in range(2):
        state.chips[seat] = ANTE
        whisper(log, Happening.DEALT, seat, state.card[seat])


@rule
def legal(state: State, table: GameTable, mask: Cells) -> None:
    mask[Action.FOLD] = state.chips[0] != state.chips[1]
    mask[Action.CALL] = 1
    mask[Action.RAISE] = state.raises[state.round] < MAX_RAISES


@rule
def apply(state: State, table: GameTable, action: int, log: Log) -> None:
    seat, other = state.player, 1 - state.player
    emit(log, Happening.ACTS, seat, action)
    state.player = other
    if action == Action.FOLD:
        lose(state, table, seat)
    elif action == Action.RAISE:
        state.chips[seat] = state.chips[other] + RAISE_SIZES[state.round]
        state.raises[state.round] += 1
    elif state.raises[state.round] == 0 and not state.checked[state.round]:
        state.checked[state.round] = 1
    else:
        state.chips[seat] = state.chips[other]
        end_round(state, table, log)


@rule
def end_round(state: State, table: GameTable, log: Log) -> None:
    if state.round == 0:
        state.round, state.player = 1, 0
        state.public_card = draw_card(state, state.card[0], state.card[1])
        emit(log, Happening.PUBLIC_CARD, 0, state.public_card)
        return
    state.showdown = True
    for seat in range(2):
        emit(log, Happening.SHOWS, seat, state.card[seat])
    first, second = strength(state, 0), strength(state, 1)
    if first == second:
        end_game(state)
    else:
        lose(state, table, 0 if first < second else 1)


@rule
def strength(state: State, seat: int) -> int:
    rank = state.card[seat] // SUITS
    return rank + CARDS * (rank == state.public_card // SUITS)


@rule
def payoff(state: State, table: GameTable, seat: int) -> float:
    if has_lost(state, seat):
        return -state.chips[seat]
    return state.chips[1 - seat] if has_lost(state, 1 - seat) else 0


@rule
def observe(state: State, table: GameTable, seat: int, out: Seen) -> None:
    out.seat[seat] = out.card[state.card[seat]] = 1
    if state.public_card != NO_CARD:
        out.public_card[state.public_card] = 1
    out.chips[0], out.chips[1] = state.chips[seat], state.chips[1 - seat]
    for each in range(2):
        out.raises[each], out.checked[each] = state.raises[each], state.checked[each]


@rule
def redact(state: State, table: GameTable, seat: int) -> None:
    if not state.showdown:
        state.card[1 - seat] = NO_CARD


@rule
def redeal(state: State, table: GameTable, seat: int) -> None:
    if not state.showdown:
        state.card[1 - seat] = draw_card(state, state.card[seat], state.public_card)


def card_name(card: int) -> str:
    return "?" if card == NO_CARD else CARD_NAMES[card]


def render(state: State, options: Options, seat: int | None) -> str:
    hands = [
        f"player_{each} holds {card_name(state.card[each])} and has bet {state.chips[each]}"
        for each in range(2)
    ]
    return "\n".join([*hands, f"Public card: {card_name(state.public_card)}"])


def narrate(event: Event, options: Options) -> str:
    match event.kind:
        case Happening.DEALT:
            return f"player_{event.seat} is dealt {card_name(event.a)}."
        case Happening.ACTS:
            return f"player_{event.seat} {Action(event.a).name.lower()}s."
        case Happening.PUBLIC_CARD:
            return f"The public card is {card_name(event.a)}."
    return f"player_{event.seat} shows {card_name(event.a)}."


def audit(state: State, table: GameTable) -> Iterator[str]:
    if len({*state.card, state.public_card}) < 3:
        yield "one card is in two places"


LEDUC = Game(
    name="leduc",
    title="Leduc poker",
    summary="Two rounds of betting on one hidden card and one public card",
    actions=action_names(Action),
    state=State,
    observation=Seen,
    reset=reset,
    legal=legal,
    apply=apply,
    observe=observe,
    redact=redact,
    redeal=redeal,
    payoff=payoff,
    payoff_range=(-MOST_CHIPS, MOST_CHIPS),
    render=render,
    narrate=narrate,
    hidden=("card",),
    audit=audit,
)
