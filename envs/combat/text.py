"""Combat in words."""

from collections.abc import Iterable

from ..contract import Event, seat_name
from .options import CombatOptions
from .state import Action, Card, Happening, Phase, State

CARD_NAMES = [card.name.replace("_", " ").title() for card in Card]
SITUATIONS = {
    Phase.ATTACKING: "has the attack turn",
    Phase.FACING_STRIKE: "faces a Strike",
    Phase.FACING_BLAST: "faces a Power Blast",
    Phase.CHASING: "may chase",
}
DEEDS = {
    Action.STRIKE: "strikes",
    Action.POWER_BLAST: "fires a Power Blast",
    Action.BLOCK: "blocks",
    Action.DODGE: "dodges",
    Action.RUN: "runs",
    Action.PURSUE: "pursues with a Run and a Strike",
    Action.PASS: "has no attack and passes",
    Action.TAKE_HIT: "is hit",
}


def list_cards(counts: Iterable[int]) -> str:
    named = zip(CARD_NAMES, counts, strict=True)
    return ", ".join(f"{count} {name}" for name, count in named if count) or "nothing"


def round_name(state: State, options: CombatOptions) -> str:
    return f"round {state.rounds}" + (f" of {options.max_rounds}" if options.max_rounds else "")


def render(state: State, options: CombatOptions, seat: int | None) -> str:
    lines = [f"Combat, {round_name(state, options)}: {seat_name(state.leader)} leads"]
    for owner in range(2):
        if seat in (None, owner):
            hand = list_cards(state.hand[owner])
        else:
            hand = f"{options.hand_size - state.played[owner].sum()} hidden"
        hits = f"hits {state.hits[owner]}/{options.hits_to_lose}"
        lines.append(f"{seat_name(owner)}  {hits}  holds {hand}")
    history = [Action(action).name.lower() for action in state.history[: state.history_length]]
    lines.append(f"This round: {', '.join(history) or 'no action yet'}")
    if not state.status:
        lines.append(f"{seat_name(state.player)} {SITUATIONS[Phase(state.phase)]}")
    return "\n".join(lines)


def narrate(event: Event, options: CombatOptions) -> str:
    who = seat_name(event.seat)
    match Happening(event.kind):
        case Happening.ROUND_BEGINS:
            return f"Round {event.a} is dealt, and {who} leads."
        case Happening.DEALT:
            counts = [event.a, event.b, event.c, event.d]
            return f"{who} is dealt {list_cards([*counts, options.hand_size - sum(counts)])}."
        case Happening.ACTED if event.a == Action.PASS and event.b == Phase.CHASING:
            return f"{who} gives up the chase."
        case Happening.ACTED if event.a == Action.PASS and not options.must_attack:
            return f"{who} passes."
        case Happening.ACTED:
            return f"{who} {DEEDS[Action(event.a)]}."
        case Happening.HIT:
            return f"{who} has taken {event.a} of {options.hits_to_lose} hits."
        case Happening.STAND_OFF:
            why = "Neither player can attack" if options.must_attack else "Both players pass"
            return f"{why}, so the round ends without a hit."
        case Happening.LAST_ROUND_OVER:
            hits = f"{seat_name(0)} has taken {event.a} and {seat_name(1)} {event.b}"
            return f"That was the last round, so fewer hits win: {hits}."
