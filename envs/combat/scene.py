"""Combat on a table."""

from dataclasses import replace

from ..contract import Event
from ..contract.scene import SEAT_NAMES, Face, Meter, Move, Scene, Side, Sight, Zone, backs, pile
from .options import CombatOptions
from .state import KINDS, Action, Card, Happening, Phase, State
from .text import CARD_NAMES, round_name

LOOKS = {
    Card.STRIKE: ("#b5382f", "sword", "Attack"),
    Card.POWER_BLAST: ("#b25a00", "burst", "Only a Dodge stops it"),
    Card.BLOCK: ("#2c62a8", "shield", "Stops a Strike"),
    Card.DODGE: ("#1d7a73", "wind", "Stops any attack"),
    Card.RUN: ("#6b4aa5", "arrows", "Flee from a Strike"),
}
PROMPTS = {
    Phase.ATTACKING: "Attack.",
    Phase.FACING_STRIKE: "A Strike is coming.",
    Phase.FACING_BLAST: "A Power Blast is coming.",
    Phase.CHASING: "They run. Chase them, or let them go.",
}
#: For a hand that allows nothing but to pass or to take the hit.
HELPLESS = {
    Phase.ATTACKING: "You hold no attack, so you pass.",
    Phase.FACING_STRIKE: "A Strike is coming, and you hold nothing to stop it.",
    Phase.FACING_BLAST: "A Power Blast is coming, and you hold no Dodge.",
    Phase.CHASING: "They run, and you hold nothing to chase them with.",
}
UNPLAYABLE = {
    Phase.ATTACKING: "Is no attack",
    Phase.FACING_STRIKE: "Stops no Strike",
    Phase.FACING_BLAST: "Stops no Blast",
    Phase.CHASING: "Is no way to chase",
}
BUTTONS = {
    Action.PURSUE: "Pursue with a Run and a Strike",
    Action.PASS: "Pass",
    Action.TAKE_HIT: "Take the hit",
}


def _face(kind: int, name: str = "") -> Face:
    colour, art, line = LOOKS[Card(kind)]
    return Face(name, CARD_NAMES[kind], colour=colour, art=art, lines=[line])


def _side(state: State, options: CombatOptions, sight: Sight, owner: int) -> Side:
    kinds = [kind for kind in range(KINDS) for _ in range(state.hand[owner, kind])]
    hand = [_face(kind, f"hand-{owner}-{kind}") for kind in kinds]
    if not sight.sees(owner):
        hand = backs(options.hand_size - state.played[owner].sum())
    lives = Meter("Lives left", options.hits_to_lose - state.hits[owner], options.hits_to_lose)
    return Side(SEAT_NAMES[owner], [lives], [Zone("Hand", hand, places=options.hand_size)])


def _played(event: Event) -> Face:
    face = Face(title="Hit!", colour="#3a3f4d", art="skull")
    if event.a != Action.TAKE_HIT:
        face = _face(Card.STRIKE if event.a == Action.PURSUE else event.a)
    return replace(face, subtitle=SEAT_NAMES[event.seat], lines=())


def _exchange(state: State, sight: Sight) -> Zone:
    """This round's cards, or the last round's until the first is played."""
    played: list[Face] = []
    for event in sight.events:
        if event.kind == Happening.ROUND_BEGINS and (
            state.history_length or event.a < state.rounds
        ):
            played = []
        elif event.kind == Happening.ACTED and event.a != Action.PASS:
            played.append(_played(event))
    label = "Last round" if played and not state.history_length else "This round"
    return Zone(label, played, small=True, places=1)


def scene(state: State, options: CombatOptions, sight: Sight) -> Scene:
    moves = [
        Move(action, BUTTONS[Action(action)])
        if action in BUTTONS
        else Move(action, f"Play {CARD_NAMES[action]}", [f"hand-{state.player}-{action}"])
        for action in sight.legal
    ]
    if state.phase == Phase.CHASING and moves:
        moves[-1] = replace(moves[-1], label="Let them go")
    stock = Zone("Cards not dealt", [pile(sum(options.deck) - 2 * options.hand_size)], small=True)
    helpless = list(sight.legal) in ([Action.PASS], [Action.TAKE_HIT])
    prompt = (HELPLESS if helpless else PROMPTS)[Phase(state.phase)]
    caught = options.pursuit_hits and Action.PURSUE in state.history[: state.history_length]
    if caught:
        prompt = "They have caught you, and nothing stops a pursuit."
    elif state.phase == Phase.ATTACKING and not (helpless or options.must_attack):
        prompt = "Attack, or pass."

    def why_not(face: Face) -> str:
        kind = face.id.removeprefix(f"hand-{state.player}-")
        if not kind.isdigit():
            return ""
        if state.phase == Phase.CHASING and int(kind) in (Card.RUN, Card.STRIKE):
            return "" if Action.PURSUE in sight.legal else "Pursuit takes a Run and a Strike"
        return "Stops no pursuit" if caught else UNPLAYABLE[Phase(state.phase)]

    return Scene(
        f"Combat, {round_name(state, options)}",
        prompt,
        [_side(state, options, sight, owner) for owner in range(2)],
        [stock, _exchange(state, sight)],
        moves=moves,
    ).excused(why_not)


def stage(scene: Scene, event: Event, options: CombatOptions, after: Scene) -> Scene | None:
    match Happening(event.kind):
        case Happening.ACTED if event.a == Action.TAKE_HIT:
            return scene.with_cards(1, [*scene.centre[1].cards, replace(_played(event), lit=True)])
        case Happening.ACTED:
            return after if after.title == scene.title else scene
        case Happening.HIT:
            lives = after.sides[event.seat].meters
            return scene.with_side(event.seat, replace(scene.sides[event.seat], meters=lives))
        case Happening.STAND_OFF | Happening.LAST_ROUND_OVER:
            return scene
    return None
