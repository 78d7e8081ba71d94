"""Dice Duel in words."""

from ..contract import Event, is_over, seat_name
from .options import DiceDuelOptions
from .rules import duels_fought, is_fresh
from .state import NOT_CALLED, Happening, Phase, State

SITUATIONS = {
    Phase.OPENING: "calls first or waits",
    Phase.MUST_CALL: "must call first",
    Phase.ANSWERING: "answers the call",
    Phase.FIGHTING: "attacks",
}


def standing(state: State, options: DiceDuelOptions, seat: int, place: int) -> str:
    """How a Pokémon stands, and what it would do to the opposing one that has been called."""
    if state.called[seat] == place:
        status = f"HP {state.hp[seat]}/{options.hp}"
    elif not is_fresh(state, seat, place):
        return "has fought"
    elif state.called[seat] == NOT_CALLED:
        status = "fresh"
    else:
        return "fresh"
    if (target := state.called[1 - seat]) == NOT_CALLED:
        return status
    dealt, taken = state.damage[seat, place, target], state.damage[1 - seat, target, place]
    return f"{status}, deals {dealt}, takes {taken}"


def render(state: State, options: DiceDuelOptions, seat: int | None) -> str:
    roster = options.roster()
    width = max(len(species.name) for species in roster)
    duel = duels_fought(state) + (not state.losers)
    lines = [
        f"Dice Duel, duel {duel} of at most {options.duels}" if options.duels > 1 else "Dice Duel"
    ]
    for owner in range(2):
        lines.append(f"{seat_name(owner)}  duels won {state.wins[owner]}")
        for place, level in enumerate(filter(None, state.level[owner])):
            species = roster[state.species[owner, place]]
            pokemon = f"{species.name:<{width}} Lv. {level:<3} {'/'.join(species.types):<17}"
            lines.append(f"  {place} {pokemon} {standing(state, options, owner, place)}")
    if not is_over(state):
        must_call = state.phase == Phase.OPENING and not options.may_wait
        situation = SITUATIONS[Phase.MUST_CALL if must_call else Phase(state.phase)]
        lines.append(f"{seat_name(state.player)} {situation}")
    return "\n".join(lines)


def narrate(event: Event, options: DiceDuelOptions) -> str:
    who = seat_name(event.seat)

    def pokemon() -> str:
        return options.roster()[event.a].name

    match Happening(event.kind):
        case Happening.JOINS:
            return f"{who} brings {pokemon()} (Lv. {event.b})."
        case Happening.DUEL_BEGINS:
            return f"{who} opens duel {event.a}."
        case Happening.WAITS:
            return f"{who} waits."
        case Happening.CALLS:
            return f"{who} calls {pokemon()} (Lv. {event.b})."
        case Happening.MISSES:
            return f"{who}'s {pokemon()} rolls {event.b} and misses."
        case Happening.HITS:
            return (
                f"{who}'s {pokemon()} rolls {event.b} and hits for {event.c}, leaving {event.d} HP."
            )
        case Happening.KNOCKED_OUT:
            return f"{who}'s {pokemon()} is knocked out."
        case Happening.GIVES_UP:
            return f"{who} gives up and calls {pokemon()} back."
        case Happening.WINS_DUEL if options.duels == 1:
            return f"{who} wins the duel."
        case Happening.WINS_DUEL:
            return f"{who} wins the duel, and has {event.a} of the {options.duels // 2 + 1} needed."
