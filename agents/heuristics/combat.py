"""Combat: attack with what is hardest to stop, and defend with what is cheapest to spend."""

from ...envs.combat.options import Table
from ...envs.combat.state import Action, Card, Phase, State
from ...envs.contract import Cells, rule
from .agent import Heuristic, NoNotes


@rule
def choose(state: State, table: Table, notes: NoNotes, mask: Cells) -> int:
    if table.pursuit_hits and mask[Action.PURSUE]:
        return Action.PURSUE
    if mask[Action.POWER_BLAST]:
        return Action.POWER_BLAST
    if state.phase == Phase.FACING_STRIKE:
        return answer_strike(state, mask)
    for action in (Action.STRIKE, Action.DODGE, Action.PURSUE, Action.PASS):
        if mask[action]:
            return action
    return Action.TAKE_HIT


@rule
def answer_strike(state: State, mask: Cells) -> int:
    """A Dodge is the only answer to a Blast, so spend it only if an attack can follow."""
    if mask[Action.BLOCK]:
        return Action.BLOCK
    hand = state.hand[state.player]
    can_hit_back = hand[Card.POWER_BLAST] + hand[Card.STRIKE] > 0
    if mask[Action.RUN] and not (mask[Action.DODGE] and can_hit_back):
        return Action.RUN
    return Action.DODGE if mask[Action.DODGE] else Action.TAKE_HIT


HEURISTIC = Heuristic(choose)
