"""Podmobs on a table."""

from dataclasses import replace
from functools import cache

from ...contract import Event, is_over
from ...contract.scene import SEAT_NAMES, Die, Face, Meter, Scene, Side, Sight, Zone, backs, pile
from ...drawing.art import creature
from ...drawing.elements import look_of
from ..cards import MAX_ABILITIES, CardSet, MobCard
from ..effects import FOR_GOOD, Region, Verb
from ..language import effects_of
from ..options import PodmobsOptions
from ..state import FIELD, NO_CARD, TEAM, Happening, Phase, Pile, State
from ..table import leans
from .controls import label_move, mob_id, prompt, reasons, slot_id
from .text import places_fielded, revivable
from .wording import clauses, mob_lines, turns

ABILITY_COLOUR, ITEM_COLOUR = "#3d56a6", "#7a5a34"
#: A card shows the emblem of the first of these verbs that it has.
EMBLEMS = {
    Verb.REVIVE: "star",
    Verb.POISON: "drop",
    Verb.STUN: "moon",
    Verb.DEAL: "burst",
    Verb.HEAL: "heart",
    Verb.SHIELD: "shield",
    Verb.AP: "bolt",
    Verb.ATTACK: "sword",
    Verb.DEFENCE: "shield",
    Verb.MANA: "drop",
    Verb.DRAW: "star",
}


@cache
def _kind(region: str, chart_column: str) -> str:
    row = leans(chart_column)[Region[region.upper()]]
    beaten = [other.name.title() for other in Region if row[other] > 0]
    return region.title() + f", beats {' and '.join(beaten)}" * bool(beaten)


def mob_face(mob: MobCard, options: PodmobsOptions, name: str = "") -> Face:
    stats = {"attack": mob.attack, "defence": mob.defence, "health": mob.health, "mana": mob.mana}
    kind, lines = _kind(mob.region, options.chart_column), mob_lines(mob)
    face = Face(name, mob.name, kind, look_of(mob.region)[0], creature(mob.name), stats=stats)
    return replace(face, lines=[line[0].upper() + line[1:] for line in lines]) if lines else face


def _lasting(count: int) -> str:
    return "" if count == FOR_GOOD else f", {turns(count)}"


def _mob(state: State, options: PodmobsOptions, owner: int, place: int) -> Face:
    mob = state.mobs[owner, place]
    card = options.card_set.mobs[mob.card]
    effects = [
        (mob.stun_turns, f"Stunned{_lasting(mob.stun_turns)}"),
        (mob.shield, f"{mob.shield} temp. health{_lasting(mob.shield_turns)}"),
        (mob.lucky_health, f"{mob.lucky_health} lucky health"),
        (mob.attack_change, f"{mob.attack_change:+} attack{_lasting(mob.attack_turns)}"),
        (mob.defence_change, f"{mob.defence_change:+} defence{_lasting(mob.defence_turns)}"),
        (mob.poison, f"Poison {mob.poison}{_lasting(mob.poison_turns)}"),
        (mob.attack_gain, f"{mob.attack_gain:+} attack for good"),
        (mob.defence_gain, f"{mob.defence_gain:+} defence for good"),
    ]
    struck = state.phase == Phase.DEFENDING and (owner, place) == (state.player, state.struck)
    return replace(
        mob_face(card, options, mob_id(owner, place)),
        stats={
            "attack": max(card.attack + mob.attack_gain + mob.attack_change, 0),
            "defence": max(card.defence + mob.defence_gain + mob.defence_change, 0),
        },
        meters=[Meter("health", mob.health, card.health), Meter("mana", mob.mana, card.mana)],
        tags=[words for present, words in effects if present],
        lit=struck or (owner, place) == (state.active, state.actor) or mob.card == state.aimed - 1,
    )


def support_face(cards: CardSet, number: int, name: str = "") -> Face:
    card, is_ability = cards.support(number), number < MAX_ABILITIES
    kind, verbs = "Ability" if is_ability else "Item", {each.verb for each in effects_of(card)}
    (whom, lines), *others = told = clauses(effects_of(card))
    if others:
        lines = [f"{whom}: {', '.join(deeds)}".removeprefix(": ") for whom, deeds in told]
    elif whom:
        kind += f", {whom}"
    return Face(
        name,
        card.name,
        kind,
        ABILITY_COLOUR if is_ability else ITEM_COLOUR,
        next(art for verb, art in EMBLEMS.items() if verb in verbs),
        corner=f"{card.cost} mana" if is_ability else "0 mana",
        lines=[f"On a roll of {card.roll}+:"] * (card.roll > 1) + lines,
    )


def _support_zones(state: State, options: PodmobsOptions, sight: Sight, owner: int) -> list[Zone]:
    cards = options.card_set
    known = [
        (Pile(state.pile[owner, slot]), support_face(cards, number, slot_id(owner, slot)))
        for slot, number in enumerate(state.support[owner])
        if number != NO_CARD
    ]
    small = not sight.sees(owner)
    if not state.rounds:
        return [Zone("Support", [face for _, face in known], small=True)] if known else []
    hand = [face for where, face in known if where == Pile.HAND]
    hand += backs(state.held[owner] - len(hand))

    def titles(*piles: Pile) -> list[str]:
        return [face.title for where, face in known if where in piles]

    certain = titles(Pile.SHUFFLED, Pile.UNDER_DECK)
    details = {"In the deck": certain, "In the deck or the hand": titles(Pile.UNKNOWN)}
    count = state.shuffled[owner] + state.under_count[owner]
    unseen = [f"and {count - len(certain)} unseen"] * (0 < len(certain) < count)
    deck = pile(count, "Cards to draw" * bool(certain), certain + unseen, details)
    return [Zone("Hand", hand, small, places=options.hand_size), Zone("Deck", [deck], small=True)]


def _side(state: State, options: PodmobsOptions, sight: Sight, owner: int) -> Side:
    def mobs(start: int, stop: int) -> list[Face]:
        places = (place for place in range(start, stop) if state.mobs[owner, place].health)
        return [_mob(state, options, owner, place) for place in places]

    fielded = places_fielded(state, owner)
    zones = [Zone("Team", mobs(0, TEAM), small=True, places=TEAM)]
    if state.phase >= Phase.FIELDING:
        fallen = ", ".join(revivable(state, options.card_set, owner))
        note = f"Fallen: {fallen}" if fallen else ""
        # An empty reserve is not drawn, so the note stands under the field.
        field = Zone("Field", mobs(0, fielded), places=FIELD, note=note)
        zones = [field, Zone("Reserve", mobs(fielded, TEAM), small=True)]
    has_turn = bool(state.rounds) and state.active == owner and not is_over(state)
    meters = [Meter("AP left", state.ap, max(state.ap, options.ap_per_turn))] * has_turn
    if state.next_ap[owner] and not is_over(state):
        due = max(options.ap_per_turn + state.next_ap[owner], 1)
        meters.append(Meter("AP next turn", due, max(due, options.ap_per_turn)))
    return Side(SEAT_NAMES[owner], meters, zones + _support_zones(state, options, sight, owner))


def _centre(state: State, options: PodmobsOptions) -> list[Zone]:
    cards = options.card_set
    if state.phase == Phase.DRAFTING:
        left = (number for number in range(len(cards.mobs)) if not state.drafted >> number & 1)
        return [
            Zone("Mobs", [mob_face(cards.mobs[n], options, f"offer-{n}") for n in left], small=True)
        ]
    if state.phase == Phase.PICKING_ITEMS:
        left = (number for number in range(len(cards.items)) if not state.picked >> number & 1)
        return [Zone("Items", [support_face(cards, MAX_ABILITIES + n, f"offer-{n}") for n in left])]
    if state.slot < 0:
        return []
    return [
        Zone("In play", [support_face(cards, state.support[state.active, state.slot])], small=True)
    ]


def die_of(event: Event) -> Die | None:
    rolls = {
        Happening.ATTACKED: ("attacks", event.c),
        Happening.DEFENDED: ("defends", event.a),
        Happening.LUCKY_DRAW: ("tries luck", event.a),
        Happening.ROLLED: (f"needs {event.b}", event.a),
        # Only one die of six sides can be drawn.
        Happening.ROLLED_AMOUNT: ("rolls", event.a if (event.b, event.c) == (1, 6) else 0),
    }
    deed, pips = rolls.get(Happening(event.kind), ("", 0))
    return Die(f"{SEAT_NAMES[event.seat]} {deed}", pips) if pips else None


def scene(state: State, options: PodmobsOptions, sight: Sight) -> Scene:
    why_not = reasons(state, options) if sight.legal else {}
    return Scene(
        f"Podmobs, round {state.rounds}" if state.rounds else "Podmobs, set-up",
        prompt(state, options, sight.legal),
        [_side(state, options, sight, owner) for owner in range(options.players)],
        _centre(state, options),
        sight.dice(die_of),
        [label_move(state, options, action) for action in sight.legal],
    ).excused(lambda face: why_not.get(face.id, ""))
