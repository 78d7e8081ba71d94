"""Dice Duel on a table."""

from dataclasses import replace

from ..contract import Event, is_over
from ..contract.scene import SEAT_NAMES, Die, Face, Meter, Move, Scene, Side, Sight, Zone
from ..drawing.elements import look_of
from .files.teams import TEAM_SIZE
from .options import DiceDuelOptions
from .rules import duels_fought, is_fresh
from .species import weaknesses
from .state import NOT_CALLED, Action, Happening, Phase, State

PROMPTS = {
    Phase.OPENING: "Call a Pokémon and attack first, or wait and answer.",
    Phase.MUST_CALL: "They wait, so you call first.",
    Phase.ANSWERING: "Answer with a Pokémon.",
    Phase.FIGHTING: "Odd numbers hit.",
}
FATES = {
    Happening.KNOCKED_OUT: "Knocked out",
    Happening.GIVES_UP: "Gave up",
    Happening.WINS_DUEL: "Won",
}
BUTTONS = {Action.WAIT: "Wait", Action.ATTACK: "Roll to attack", Action.GIVE_UP: "Give up the duel"}


def pokemon_face(options: DiceDuelOptions, number: int, level: int = 0) -> Face:
    species = options.roster()[number]
    kind = " / ".join(kind.title() for kind in species.types)
    return Face(
        "", species.name, kind, *look_of(species.types[0]), corner=f"Lv {level}" * bool(level)
    )


def _face(state: State, options: DiceDuelOptions, seat: int, place: int) -> Face:
    target = state.called[1 - seat]
    fights = state.called[seat] == place
    waits = state.called[seat] == NOT_CALLED and is_fresh(state, seat, place)
    stats = {}
    if target != NOT_CALLED and (fights or waits):
        stats = {"deals": state.damage[seat, place, target]}
        stats["takes"] = state.damage[1 - seat, target, place]
    return replace(
        pokemon_face(options, state.species[seat, place], state.level[seat, place]),
        id=f"{seat}-{place}",
        stats=stats,
        meters=[Meter("HP", state.hp[seat], options.hp)] * fights,
        dim=not (fights or is_fresh(state, seat, place)),
    )


def _match_up(state: State, options: DiceDuelOptions, place: int) -> str:
    """Against the Pokémon that has been called, or else against all that may answer."""
    seat, target = state.player, state.called[1 - state.player]
    if target == NOT_CALLED:
        others = [each for each in range(TEAM_SIZE) if is_fresh(state, 1 - seat, each)]
        leads = [state.damage[seat, place, to] - state.damage[1 - seat, to, place] for to in others]
        ahead, behind = sum(lead > 0 for lead in leads), sum(lead < 0 for lead in leads)
        return f"Outhits {ahead} of {len(others)}, outhit by {behind}"
    own, other = (options.roster()[state.species[at]] for at in ((seat, place), (1 - seat, target)))
    lead = state.damage[seat, place, target] - state.damage[1 - seat, target, place]
    own_weak, other_weak = (weaknesses(each.types, options.types_cancel) for each in (own, other))
    remarks = [
        "Advantage" if lead > 0 else "Disadvantage" if lead < 0 else "Even",
        "super effective" * any(kind in other_weak for kind in own.types),
        "weak to it" * any(kind in own_weak for kind in other.types),
    ]
    return ", ".join(filter(None, remarks))


def _die(event: Event) -> Die | None:
    deed = {Happening.HITS: f"hits for {event.c}", Happening.MISSES: "misses"}.get(
        Happening(event.kind)
    )
    return Die(f"{SEAT_NAMES[event.seat]} {deed}", event.b) if deed else None


def _marked(face: Face, event: Event) -> Face:
    return face.tagged(FATES[Happening(event.kind)], dim=event.kind != Happening.WINS_DUEL)


def _last_duel(options: DiceDuelOptions, sight: Sight) -> list[Face]:
    """By seat, as it ended. There are none if it began too long ago."""
    fighters: dict[int, Face] = {}
    ended = []
    for event in sight.events:
        if event.kind == Happening.CALLS:
            full = [Meter("HP", options.hp, options.hp)]
            face = pokemon_face(options, event.a, event.b)
            fighters[event.seat] = replace(face, subtitle=SEAT_NAMES[event.seat], meters=full)
        elif len(fighters) == 2 and event.kind == Happening.HITS:
            fighters[1 - event.seat] = fighters[1 - event.seat].at(event.d)
        elif len(fighters) == 2 and event.kind in FATES:
            fighters[event.seat] = _marked(fighters[event.seat], event)
            ended = [fighters[0], fighters[1]]
    return ended


def scene(state: State, options: DiceDuelOptions, sight: Sight) -> Scene:
    sides, centre = [], []
    for seat, called in enumerate(state.called):
        places = [place for place, level in enumerate(state.level[seat]) if level]
        team = [_face(state, options, seat, place) for place in places if place != called]
        wins = Meter("Duels won", state.wins[seat], options.duels // 2 + 1)
        sides.append(Side(SEAT_NAMES[seat], [wins], [Zone("Team", team)]))
        fighter = [] if called == NOT_CALLED else [_face(state, options, seat, called)]
        centre.append(Zone(SEAT_NAMES[seat], fighter, places=1))
    if state.phase != Phase.FIGHTING:
        centre.append(Zone("Last duel", _last_duel(options, sight), small=True))
    elif is_over(state):
        for seat, last in enumerate(_last_duel(options, sight)):
            fighter = [replace(centre[seat].cards[0], tags=last.tags, dim=last.dim)]
            centre[seat] = replace(centre[seat], cards=fighter)
    moves = [
        Move(action, BUTTONS[Action(action)])
        if action in BUTTONS
        else Move(
            action,
            f"Call {options.roster()[state.species[state.player, action]].name}",
            [f"{state.player}-{action}"],
            note=_match_up(state, options, action),
        )
        for action in sight.legal
    ]
    duel = f", duel {duels_fought(state) + (not state.losers)}" * (options.duels > 1)
    prompt = PROMPTS[Phase(state.phase)]
    if state.phase == Phase.OPENING and not options.may_wait:
        prompt = "Call a Pokémon, which will attack first."
    whole = Scene(f"Dice Duel{duel}", prompt, sides, centre, sight.dice(_die, 2), moves)
    return whole.excused(
        lambda face: "Has fought" * (face.dim and face.id[:1] == f"{state.player}")
    )


def stage(scene: Scene, event: Event, options: DiceDuelOptions, after: Scene) -> Scene | None:
    if event.kind in (Happening.WAITS, Happening.CALLS):
        return after
    if event.kind in (Happening.JOINS, Happening.DUEL_BEGINS):
        return None
    own, other = (scene.centre[seat].cards[0] for seat in (event.seat, 1 - event.seat))
    if event.kind in FATES:
        return scene.with_cards(event.seat, [_marked(own, event)])
    scene = scene.with_cards(event.seat, [replace(own, lit=True)]).with_roll(_die(event), 2)
    return scene.with_cards(1 - event.seat, [other.at(event.d)])
