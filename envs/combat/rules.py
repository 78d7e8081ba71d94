"""The rules of Combat."""

from ..contract import Cells, Log, draw_from, emit, end_game, lose, open_stream, rule, whisper
from .options import Table
from .state import KINDS, MAX_ROUND, Action, Card, Happening, Phase, State

DEAL_STREAM = 0


@rule
def reset(state: State, table: Table, log: Log) -> None:
    deal(state, table, log)


@rule
def deal(state: State, table: Table, log: Log) -> None:
    open_stream(state, DEAL_STREAM, state.rounds)
    state.leader = state.rounds % 2 if table.alternate_lead else 0
    state.rounds += 1
    state.player, state.phase = state.leader, Phase.ATTACKING
    state.passes = state.history_length = 0
    for place in range(MAX_ROUND):
        state.history[place] = 0
    for kind in range(KINDS):
        state.stock[kind] = table.deck[kind]
        for seat in range(2):
            state.hand[seat, kind] = state.played[seat, kind] = state.lacks[seat, kind] = 0
    for dealt in range(2 * table.hand_size):
        state.hand[dealt % 2, draw_from(state, state.stock, table.deck_size - dealt)] += 1
    if log.recording:
        announce_deal(state, log)


@rule
def announce_deal(state: State, log: Log) -> None:
    emit(log, Happening.ROUND_BEGINS, state.leader, state.rounds)
    for seat in range(2):
        hand = state.hand[seat]
        strikes, blasts = hand[Card.STRIKE], hand[Card.POWER_BLAST]
        whisper(log, Happening.DEALT, seat, strikes, blasts, hand[Card.BLOCK], hand[Card.DODGE])


@rule
def is_caught(state: State, table: Table) -> bool:
    """Whether the Strike that the mover faces is a pursuit which nothing stops."""
    last = max(state.history_length - 1, 0)
    return table.pursuit_hits and state.history[last] == Action.PURSUE


@rule
def legal(state: State, table: Table, mask: Cells) -> None:
    hand = state.hand[state.player]
    strike, blast = hand[Card.STRIKE] > 0, hand[Card.POWER_BLAST] > 0
    block, dodge, run = hand[Card.BLOCK] > 0, hand[Card.DODGE] > 0, hand[Card.RUN] > 0
    if state.phase == Phase.ATTACKING:
        mask[Action.STRIKE] = strike
        mask[Action.POWER_BLAST] = blast
        mask[Action.PASS] = not (table.must_attack and strike | blast)
    elif state.phase == Phase.FACING_STRIKE and is_caught(state, table):
        mask[Action.TAKE_HIT] = True
    elif state.phase == Phase.FACING_STRIKE:
        mask[Action.BLOCK] = block
        mask[Action.DODGE] = dodge
        mask[Action.RUN] = run
        mask[Action.TAKE_HIT] = not (block | dodge)
    elif state.phase == Phase.FACING_BLAST:
        mask[Action.DODGE] = dodge
        mask[Action.TAKE_HIT] = not dodge
    else:
        mask[Action.POWER_BLAST] = blast
        mask[Action.PURSUE] = run & strike
        mask[Action.PASS] = True


@rule
def apply(state: State, table: Table, action: int, log: Log) -> None:
    emit(log, Happening.ACTED, state.player, action, state.phase)
    round_over = False
    if action == Action.TAKE_HIT:
        round_over = take_hit(state, table, log)
    elif action == Action.PASS:
        round_over = pass_turn(state, table, log)
    elif action == Action.PURSUE:
        spend(state, Card.RUN)
        play_card(state, Card.STRIKE)
    else:
        play_card(state, action)
    state.history[state.history_length] = action
    state.history_length += 1
    if round_over and state.rounds == table.max_rounds:
        count_hits(state, table, log)
    elif round_over:
        deal(state, table, log)


@rule
def count_hits(state: State, table: Table, log: Log) -> None:
    emit(log, Happening.LAST_ROUND_OVER, state.player, state.hits[0], state.hits[1])
    if state.hits[0] == state.hits[1]:
        end_game(state)
    else:
        lose(state, table, 0 if state.hits[0] > state.hits[1] else 1)


@rule
def spend(state: State, card: int) -> None:
    state.hand[state.player, card] -= 1
    state.played[state.player, card] += 1


@rule
def play_card(state: State, card: int) -> None:
    spend(state, card)
    if card in (Card.BLOCK, Card.DODGE):
        state.phase = Phase.ATTACKING
        return
    state.player = 1 - state.player
    state.passes = 0
    if card == Card.RUN:
        state.phase = Phase.CHASING
    else:
        state.phase = Phase.FACING_STRIKE if card == Card.STRIKE else Phase.FACING_BLAST


@rule
def pass_turn(state: State, table: Table, log: Log) -> bool:
    """Returns whether a new round is due."""
    if state.phase == Phase.ATTACKING:
        state.passes += 1
        state.lacks[state.player, Card.STRIKE] = table.must_attack
        state.lacks[state.player, Card.POWER_BLAST] = table.must_attack
    state.player, state.phase = 1 - state.player, Phase.ATTACKING
    if state.passes == 2:
        emit(log, Happening.STAND_OFF, state.player)
    return state.passes == 2


@rule
def take_hit(state: State, table: Table, log: Log) -> bool:
    """Returns whether a new round is due."""
    seat = state.player
    if not is_caught(state, table):
        state.lacks[seat, Card.DODGE] = True
        state.lacks[seat, Card.BLOCK] = state.phase == Phase.FACING_STRIKE
    state.hits[seat] += 1
    emit(log, Happening.HIT, seat, state.hits[seat])
    if state.hits[seat] < table.hits_to_lose:
        return True
    lose(state, table, seat)
    return False
