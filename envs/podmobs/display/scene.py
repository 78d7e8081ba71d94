"""Podmobs on a table."""

from dataclasses import replace

from ...contract import Event, is_over
from ...contract.scene import SEAT_NAMES, Die, Face, Meter, Scene, Side, Sight, Zone, backs, pile
from ...drawing.art import creature
from ...drawing.elements import look_of
from ..cards import MAX_ABILITIES, CardSet, MobCard, Region
from ..options import PodmobsOptions
from ..state import AP_PER_TURN, FIELD, NO_CARD, TEAM, Happening, Phase, Pile, State
from ..table import CHART
from .controls import label_move, mob_id, prompt, reasons, slot_id
from .text import effects_of, places_fielded

ABILITY_COLOUR, ITEM_COLOUR = "#3d56a6", "#7a5a34"
#: A card shows the emblem of the first of these effects that it has.
EMBLEMS = {"stun": "moon", "damage": "burst", "heal": "heart", "shield": "shield", "ap": "bolt"}
EMBLEMS |= {"attack": "sword", "defence": "shield", "mana": "drop"}


def _offered(mob: MobCard, name: str) -> Face:
    stats = {"attack": mob.attack, "defence": mob.defence, "health": mob.health, "mana": mob.mana}
    beats = CHART[Region[mob.region.upper()]][0].name.title()
    kind = f"{mob.region.title()}, beats {beats}"
    return Face(name, mob.name, kind, look_of(mob.region)[0], creature(mob.name), stats=stats)


def _lasting(turns: int) -> str:
    return f", {turns} turn{'s' * (turns != 1)}"


def _mob(state: State, cards: CardSet, owner: int, place: int) -> Face:
    mob = state.mobs[owner, place]
    card = cards.mobs[mob.card]
    effects = [
        (mob.stun_turns, f"Stunned{_lasting(mob.stun_turns)}"),
        (mob.shield, f"{mob.shield} temp. health{_lasting(mob.shield_turns)}"),
        (mob.lucky_health, f"{mob.lucky_health} lucky health"),
        (mob.attack_change, f"{mob.attack_change:+} attack{_lasting(mob.attack_turns)}"),
        (mob.defence_change, f"{mob.defence_change:+} defence{_lasting(mob.defence_turns)}"),
    ]
    struck = state.phase == Phase.DEFENDING and (owner, place) == (state.player, state.struck)
    return replace(
        _offered(card, mob_id(owner, place)),
        stats={
            "attack": max(card.attack + mob.attack_change, 0),
            "defence": max(card.defence + mob.defence_change, 0),
        },
        meters=[Meter("health", mob.health, card.health), Meter("mana", mob.mana, card.mana)],
        tags=[words for present, words in effects if present],
        lit=struck or (owner, place) == (state.active, state.actor),
    )


def support_face(cards: CardSet, number: int, name: str = "") -> Face:
    card, is_ability = cards.support(number), number < MAX_ABILITIES
    kind = ("Ability" if is_ability else "Item") + f", {card.target}" * (card.target != "none")
    return Face(
        name,
        card.name,
        kind,
        ABILITY_COLOUR if is_ability else ITEM_COLOUR,
        next(art for effect, art in EMBLEMS.items() if getattr(card, effect)),
        corner=f"{card.cost} mana" if is_ability else "0 mana",
        lines=[f"On a roll of {card.roll}+:"] * (card.roll > 1) + effects_of(card),
    )


def _support_zones(state: State, cards: CardSet, sight: Sight, owner: int) -> list[Zone]:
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
    return [Zone("Hand", hand, small, places=2), Zone("Deck", [deck], small=True)]


def _side(state: State, cards: CardSet, sight: Sight, owner: int) -> Side:
    def mobs(start: int, stop: int) -> list[Face]:
        places = (place for place in range(start, stop) if state.mobs[owner, place].health)
        return [_mob(state, cards, owner, place) for place in places]

    fielded = places_fielded(state, owner)
    zones = [Zone("Team", mobs(0, TEAM), small=True, places=TEAM)]
    if state.phase >= Phase.FIELDING:
        reserve = Zone("Reserve", mobs(fielded, TEAM), small=True)
        zones = [Zone("Field", mobs(0, fielded), places=FIELD), reserve]
    has_turn = bool(state.rounds) and state.active == owner and not is_over(state)
    meters = [Meter("AP left", state.ap, max(state.ap, AP_PER_TURN))] * has_turn
    return Side(SEAT_NAMES[owner], meters, zones + _support_zones(state, cards, sight, owner))


def _centre(state: State, cards: CardSet) -> list[Zone]:
    if state.phase == Phase.DRAFTING:
        left = (number for number in range(len(cards.mobs)) if not state.drafted >> number & 1)
        return [Zone("Mobs", [_offered(cards.mobs[n], f"offer-{n}") for n in left], small=True)]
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
    }
    deed, pips = rolls.get(Happening(event.kind), ("", 0))
    return Die(f"{SEAT_NAMES[event.seat]} {deed}", pips) if pips else None


def scene(state: State, options: PodmobsOptions, sight: Sight) -> Scene:
    cards, why_not = options.card_set, reasons(state, options) if sight.legal else {}
    return Scene(
        f"Podmobs, round {state.rounds}" if state.rounds else "Podmobs, set-up",
        prompt(state, cards, sight.legal),
        [_side(state, cards, sight, owner) for owner in range(options.players)],
        _centre(state, cards),
        sight.dice(die_of),
        [label_move(state, options, action) for action in sight.legal],
    ).excused(lambda face: why_not.get(face.id, ""))
