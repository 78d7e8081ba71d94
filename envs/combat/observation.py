"""What a Combat player sees, and what they cannot."""

from ..contract import Feature, Observation, draw_from, rule
from .options import MAX_HAND, MAX_HITS, Table
from .state import ACTIONS, KINDS, MAX_ROUND, PHASES, State

BY_KIND = "Strike, Power Blast, Block, Dodge, Run"


class CombatObservation(Observation):
    hand = Feature(KINDS, high=MAX_HAND, doc=f"Own cards: {BY_KIND}")
    played = Feature(2, KINDS, high=MAX_HAND, doc="Cards played this round, own and opposing")
    held = Feature(2, high=MAX_HAND, unit=4, doc="Cards in hand, own and opposing")
    lacks = Feature(2, KINDS, doc="1 where a pass or a hit has shown that a card is not held")
    phase = Feature(PHASES, doc="One of: attack turn, facing a Strike, facing a Blast, chasing")
    to_move = Feature(doc="1 on one's own turn")
    passes = Feature(doc="1 if the last attack turn was passed")
    hits = Feature(2, high=MAX_HITS, unit=2, doc="Hits taken, own and opposing")
    hits_to_lose = Feature(high=MAX_HITS, unit=4, doc="The option")
    alternate_lead = Feature(doc="1 if the lead changes with every deal")
    seat = Feature(doc="0 for `player_0`, 1 for `player_1`")
    led = Feature(doc="1 if one had the first attack turn of this round")
    history = Feature(
        MAX_ROUND,
        high=ACTIONS,
        unit=4,
        doc="This round's actions in order, each as its id plus 1, then zeros",
    )


@rule
def observe(state: State, table: Table, seat: int, out: CombatObservation) -> None:
    for kind in range(KINDS):
        out.hand[kind] = state.hand[seat, kind]
    for side in range(2):
        owner = seat ^ side
        held = table.hand_size
        for kind in range(KINDS):
            out.played[side, kind] = state.played[owner, kind]
            out.lacks[side, kind] = state.lacks[owner, kind]
            held -= state.played[owner, kind]
        out.held[side] = held
        out.hits[side] = state.hits[owner]
    out.phase[state.phase] = 1
    out.to_move = state.player == seat
    out.passes = state.passes > 0
    out.hits_to_lose = table.hits_to_lose
    out.alternate_lead = table.alternate_lead
    out.seat = seat
    out.led = state.leader == seat
    for place in range(state.history_length):
        out.history[place] = state.history[place] + 1


@rule
def redact(state: State, table: Table, seat: int) -> None:
    for kind in range(KINDS):
        state.hand[1 - seat, kind] = state.stock[kind] = 0


@rule
def unseen(state: State, table: Table, seat: int, kind: int) -> int:
    """The cards of a kind that `seat` neither holds nor has seen played."""
    played = state.played[0, kind] + state.played[1, kind]
    count: int = table.deck[kind] - state.hand[seat, kind] - played
    return count


@rule
def redeal(state: State, table: Table, seat: int) -> None:
    other = 1 - seat
    for kind in range(KINDS):
        state.stock[kind] = 0 if state.lacks[other, kind] else unseen(state, table, seat, kind)
    possible = state.stock.sum()
    for dealt in range(table.hand_size - state.played[other].sum()):
        state.hand[other, draw_from(state, state.stock, possible - dealt)] += 1
    for kind in range(KINDS):
        state.stock[kind] = unseen(state, table, seat, kind) - state.hand[other, kind]
