"""Dice Duel on a table."""

from ..contract import Event
from ..contract.scene import SEAT_NAMES, Die, Face, Meter, Move, Scene, Side, Sight, Zone
from ..drawing.elements import look_of
from .odds import FULL_HP
from .options import DiceDuelOptions
from .rules import duels_fought, is_fresh
from .state import NOT_CALLED, Action, Happening, Phase, State

PROMPTS = {
    Phase.OPENING: "Call a Pokémon and attack first, or wait and answer.",
    Phase.MUST_CALL: "They wait, so you call first.",
    Phase.ANSWERING: "Answer with a Pokémon.",
    Phase.FIGHTING: "Odd numbers hit.",
}
BUTTONS = {Action.WAIT: "Wait", Action.ATTACK: "Roll to attack", Action.GIVE_UP: "Give up the duel"}


def _face(state: State, options: DiceDuelOptions, seat: int, place: int) -> Face:
    species, target = options.roster()[state.species[seat, place]], state.called[1 - seat]
    fights = state.called[seat] == place
    waits = state.called[seat] == NOT_CALLED and is_fresh(state, seat, place)
    stats = {}
    if target != NOT_CALLED and (fights or waits):
        stats = {"deals": state.damage[seat, place, target]}
        stats["takes"] = state.damage[1 - seat, target, place]
    return Face(
        f"{seat}-{place}",
        species.name,
        " / ".join(kind.title() for kind in species.types),
        *look_of(species.types[0]),
        corner=f"Lv {state.level[seat, place]}",
        stats=stats,
        meters=[Meter("HP", state.hp[seat], FULL_HP)] * fights,
        dim=not (fights or is_fresh(state, seat, place)),
    )


def _die(event: Event) -> Die | None:
    deed = {Happening.HITS: f"hits for {event.c}", Happening.MISSES: "misses"}.get(
        Happening(event.kind)
    )
    return Die(f"{SEAT_NAMES[event.seat]} {deed}", event.b) if deed else None


def scene(state: State, options: DiceDuelOptions, sight: Sight) -> Scene:
    sides, centre = [], []
    for seat, called in enumerate(state.called):
        places = [place for place, level in enumerate(state.level[seat]) if level]
        team = [_face(state, options, seat, place) for place in places if place != called]
        wins = Meter("Duels won", state.wins[seat], options.duels // 2 + 1)
        sides.append(Side(SEAT_NAMES[seat], [wins], [Zone("Team", team)]))
        fighter = [] if called == NOT_CALLED else [_face(state, options, seat, called)]
        centre.append(Zone(SEAT_NAMES[seat], fighter, places=1))
    moves = [
        Move(action, BUTTONS[Action(action)])
        if action in BUTTONS
        else Move(
            action,
            f"Call {options.roster()[state.species[state.player, action]].name}",
            [f"{state.player}-{action}"],
        )
        for action in sight.legal
    ]
    duel = f", duel {duels_fought(state) + (not state.losers)}" * (options.duels > 1)
    prompt = PROMPTS[Phase(state.phase)]
    return Scene(f"Dice Duel{duel}", prompt, sides, centre, sight.dice(_die, 2), moves)
