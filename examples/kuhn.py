"""Kuhn poker, the game that docs/tutorial.md builds: `cardclash check examples/kuhn.py`.

The deck is a Jack, a Queen and a King. Each player antes 1 chip and gets one hidden card. In turn,
each passes or bets 1 more chip. Whoever passes after a bet has folded. After two passes or two
bets, the higher card wins the pot.
"""

from enum import IntEnum

import numpy as np

from cardclash.agents.heuristics import Heuristic
from cardclash.envs.contract import (
    Array,
    Bool,
    Feature,
    Game,
    GameState,
    Observation,
    action_names,
    below,
    emit,
    has_lost,
    lose,
    rule,
    whisper,
)

CARD_NAMES = ("?", "Jack", "Queen", "King")
BLANK, JACK, QUEEN, KING = range(4)


class Action(IntEnum):
    PASS = 0
    BET = 1


class Happening(IntEnum):
    DEALT = 0  # a: the card
    ACTS = 1  # a: the action


class State(GameState):
    card = Array(np.int8, 2)
    bet = Array(np.int8, 2)
    passed = Bool()


class Seen(Observation):
    card = Feature(3, doc="One's own card: Jack, Queen or King")
    bet = Feature(2, doc="1 for each who has bet, own and opposing")
    passed = Feature(doc="1 if the game began with a pass")


@rule
def another_card(state, taken):
    """One of the two cards that are not `taken`."""
    card = JACK + below(state, 2)
    return card + 1 if card >= taken else card


@rule
def reset(state, table, log):
    state.card[0] = JACK + below(state, 3)
    state.card[1] = another_card(state, state.card[0])
    for seat in range(2):
        whisper(log, Happening.DEALT, seat, state.card[seat])


@rule
def legal(state, table, mask):
    mask[Action.PASS] = mask[Action.BET] = 1


@rule
def apply(state, table, action, log):
    seat, other = state.player, 1 - state.player
    emit(log, Happening.ACTS, seat, action)
    state.bet[seat], state.player = action, other
    if state.bet[seat] < state.bet[other]:
        lose(state, table, seat)
    elif seat == 0 and action == Action.PASS:
        state.passed = True
    elif state.bet[seat] == state.bet[other]:
        lose(state, table, 0 if state.card[0] < state.card[1] else 1)


@rule
def payoff(state, table, seat):
    """The loser's ante and bet change hands."""
    if has_lost(state, seat):
        return -1 - state.bet[seat]
    return 1 + state.bet[1 - seat]


@rule
def observe(state, table, seat, out):
    out.card[state.card[seat] - JACK] = 1
    out.bet[0], out.bet[1] = state.bet[seat], state.bet[1 - seat]
    out.passed = state.passed


@rule
def redact(state, table, seat):
    state.card[1 - seat] = BLANK


@rule
def redeal(state, table, seat):
    state.card[1 - seat] = another_card(state, state.card[seat])


def render(state, options, seat):
    return "\n".join(
        f"player_{each} holds {CARD_NAMES[state.card[each]]} and has bet {state.bet[each]}"
        for each in range(2)
    )


def narrate(event, options):
    if event.kind == Happening.DEALT:
        return f"player_{event.seat} is dealt the {CARD_NAMES[event.a]}."
    return f"player_{event.seat} {'bets' if event.a == Action.BET else 'passes'}."


@rule
def bet_unless_jack(state, table, notes, mask):
    return Action.PASS if state.card[state.player] == JACK else Action.BET


KUHN = Game(
    name="kuhn",
    title="Kuhn poker",
    summary="One hidden card of three, and one bet",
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
    payoff_range=(-2, 2),
    render=render,
    narrate=narrate,
    hidden=("card",),
    heuristic=Heuristic(bet_unless_jack),
    training={"steps": 200_000, "save_every": 50_000, "hidden": [32]},
)
