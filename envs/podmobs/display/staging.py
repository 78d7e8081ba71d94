"""A move, played out on the mobs."""

from collections.abc import Callable
from dataclasses import replace

from ...contract import Event
from ...contract.scene import Face, Scene, Zone
from ..options import PodmobsOptions
from ..state import Happening
from .scene import die_of, support_face

#: The place of its meter on a mob.
MANA = 1
NO_NEWS = (Happening.DEALT, Happening.TURN_BEGINS, Happening.DREW_UNSEEN, Happening.DREW)
TAGS = {
    Happening.SHIELDED: "{} temp. health",
    Happening.ATTACK_CHANGED: "{:+} attack",
    Happening.DEFENCE_CHANGED: "{:+} defence",
    Happening.STUNNED: "Stunned ({})",
    Happening.POISONED: "Poison {}",
}


def stage(scene: Scene, event: Event, options: PodmobsOptions, after: Scene) -> Scene | None:
    cards, kind = options.card_set, Happening(event.kind)

    def on_mobs(change: Callable[[Face], Face], *mobs: int) -> Scene:
        names = [cards.mobs[mob].name for mob in mobs or [event.a]]
        return scene.edited(
            lambda face: (
                replace(change(face), lit=True) if face.meters and face.title in names else face
            )
        )

    match kind:
        case Happening.ATTACKED:
            return on_mobs(replace, event.a, event.b).with_roll(die_of(event))
        case Happening.SET_OFF | Happening.SINGLED_OUT | Happening.SICKENED:
            return on_mobs(replace)
        case Happening.HIT:
            return None if event.a else scene
        case Happening.DEFENDED | Happening.LUCKY_DRAW | Happening.ROLLED | Happening.ROLLED_AMOUNT:
            return scene.with_roll(die_of(event))
        case Happening.PLAYED:
            face = replace(support_face(cards, event.a), lit=True)
            scene = scene.with_side(event.seat, scene.sides[event.seat].without("Hand", face.title))
            return replace(scene, centre=[Zone("In play", [face], small=True)])
        case Happening.CAST:
            return on_mobs(lambda face: face.at(face.meters[MANA].value - event.b, MANA))
        case Happening.DAMAGED if not event.d:
            return on_mobs(lambda face: face.at(0).tagged("Knocked out"))
        case Happening.DAMAGED:
            return on_mobs(lambda face: face.at(event.d))
        case Happening.HEALED:
            return on_mobs(lambda face: face.at(event.c))
        case Happening.MANA_CHANGED:
            return on_mobs(lambda face: face.at(event.c, MANA))
    if kind in TAGS:
        return on_mobs(lambda face: face.tagged(TAGS[kind].format(event.b)))
    return None if kind in NO_NEWS else after
