"""A bout, played out on the two cards."""

from dataclasses import replace

from ...contract import Event
from ...contract.scene import Face, Meter, Scene
from ..cards import Card
from ..effects import Condition
from ..options import PokeWarOptions
from ..state import Happening
from .scene import coin_of, fighter_of

NO_NEWS = (
    Happening.DEALT,
    Happening.BOUT_BEGINS,
    Happening.RESHUFFLES,
    Happening.DRAWS,
    Happening.PLAYS_FACE_DOWN,
    Happening.LEADS,
)
TAGS = {
    Happening.LOCKED: "Locked",
    Happening.WEAK: "Weak",
    Happening.RESISTED: "Resisted",
    Happening.SURVIVES: "Survived",
}
#: A Pokémon has one of these at a time.
EXCLUSIVE = {each.name.title() for each in Condition if each != Condition.POISONED}


def _changed(face: Face, event: Event, cards: tuple[Card, ...]) -> Face:
    (hp,), kind = face.meters, Happening(event.kind)
    cured = [tag for tag in face.tags if tag not in EXCLUSIVE]
    match kind:
        case Happening.HARMED:
            return face.at(hp.full - event.d)
        case Happening.HEALS:
            return face.at(hp.value + event.b)
        case Happening.TRANSFORMS:
            full = cards[event.b].hp
            return replace(face, meters=[Meter("HP", max(full - hp.full + hp.value, 0), full)])
        case Happening.AFFLICTED:
            tags = face.tags if event.b == Condition.POISONED else cured
            return replace(face, tags=tags).tagged(Condition(event.b).name.title())
        case Happening.RECOVERS:
            return replace(face, tags=cured)
        case Happening.KNOCKED_OUT:
            return face.tagged("Knocked out", dim=True)
    return face.tagged(TAGS[kind]) if kind in TAGS else face


def stage(scene: Scene, event: Event, options: PokeWarOptions, after: Scene) -> Scene | None:
    seat, cards = event.seat, options.in_play.cards
    if event.kind in NO_NEWS:
        return None
    if event.kind in (Happening.OUT_OF_CARDS, Happening.STALEMATE):
        return after
    if event.kind == Happening.SHOWS:
        face = fighter_of(cards[event.a], seat)
        if not scene.centre[seat].cards:
            scene = scene.with_side(seat, scene.sides[seat].without("Hand", face.title))
        return replace(scene, centre=scene.centre[:2], dice=[]).with_cards(seat, [face])
    if event.kind in (Happening.DISCARDS, Happening.RETREATS, Happening.PAYS):
        return scene.with_cards(seat, [])
    (face,) = scene.centre[seat].cards
    face = replace(_changed(face, event, cards), lit=event.kind != Happening.KNOCKED_OUT)
    return scene.with_cards(seat, [face]).with_roll(coin_of(event))
