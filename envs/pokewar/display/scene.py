"""PokéWar on a table."""

from dataclasses import replace

from ...contract import Event, is_over
from ...contract.scene import (
    SEAT_NAMES,
    Die,
    Face,
    Meter,
    Move,
    Scene,
    Side,
    Sight,
    Zone,
    backs,
    pile,
)
from ...drawing.elements import look_of
from ..cards import Card
from ..effects import attack_effects, power_effect
from ..options import PokeWarOptions
from ..piles import is_face_down, may_fight
from ..state import Action, Coin, Happening, Harm, Phase, State
from ..stats import NONE
from .text import counted, deck_order, kinds_of, phrase, winner_pile

PROMPTS = {
    Phase.CHOOSING: "Lay a card face down.",
    Phase.SETTLING: "This evolution may not fight yet.",
    Phase.REPLACING: "Play another card, face up.",
}
CAUSES = {
    Harm.RECOIL: "its own recoil",
    Harm.CONFUSION: "its Confusion",
    Harm.POISON: "poison",
    Harm.RETALIATION: "a counterblow",
}


def face_of(card: Card, name: str = "", locked: bool = False) -> Face:
    lines = [f"{card.power.name}: {phrase(power_effect(card.power.effect))}"] if card.power else []
    for attack in card.attacks:
        effects = ", ".join(map(phrase, attack_effects(attack.effects)))
        blow = f"{attack.name} {attack.damage or ''}".strip()
        lines.append(f"{blow}: {effects}" if effects else blow)
    lines += [f"Weak to {', '.join(card.weaknesses)}"] if card.weaknesses else []
    lines += [f"Resists {', '.join(card.resistances)}"] if card.resistances else []
    kind = " / ".join(card.types) + ("" if card.is_basic else f", from {card.evolves_from}")
    lines += [f"Retreat costs {card.retreat}"] * locked
    look, tags = look_of(card.types[0]), [f"Locked: needs {card.evolves_from}"] * locked
    return Face(name, card.name, kind, *look, corner=f"{card.hp} HP", lines=lines, tags=tags)


def _own_face(state: State, options: PokeWarOptions, owner: int, kind: int, name: str = "") -> Face:
    return face_of(kinds_of(state, options, owner)[kind], name, not may_fight(state, owner, kind))


def _side(state: State, options: PokeWarOptions, sight: Sight, owner: int) -> Side:
    hand = backs(state.held[owner])
    if sight.sees(owner):
        kinds = enumerate(state.hand[owner, : state.held[owner]])
        hand = [_own_face(state, options, owner, kind, f"{owner}-{slot}") for slot, kind in kinds]
    deck = options.in_play.decks[state.deck_list[owner]]
    total = sum(copies for _, copies in deck.counts)
    unseen, lost = (counted(state, options, owner, each) for each in ("unseen", "lost"))
    heading, won = winner_pile(state, options, owner)
    cards = kinds_of(state, options, owner)
    names = {card.id: card.name for card in cards}
    order = [cards[kind].name for kind in deck_order(state, owner)]
    listed = [f"{copies} {names[card]}" for card, copies in deck.counts]
    piles = [
        pile(
            state.deck_size[owner],
            details={
                "From the top": order,
                "In the deck or the hand": unseen,
                "The whole list": listed,
            },
        ),
        pile(state.won[owner], "Winners", details={heading: won}),
        pile(state.lost[owner], "Losers", details={"Loser pile": lost}),
    ]
    zones = [
        Zone("Hand", hand, small=not sight.sees(owner), places=options.hand_size),
        Zone(f"{deck.name}: deck and piles", piles, small=True),
    ]
    return Side(SEAT_NAMES[owner], [Meter("Pokémon left", total - state.lost[owner], total)], zones)


def fighter_of(card: Card, owner: int, locked: bool = False) -> Face:
    full = [Meter("HP", card.hp, card.hp)]
    return replace(face_of(card, f"fighter-{owner}", locked), meters=full)


def _cause(options: PokeWarOptions, sight: Sight, owner: int) -> str:
    """What last harmed a fighter."""
    cards, attack, cause = options.in_play.cards, "", ""
    for event in sight.events:
        match Happening(event.kind) if event.seat == owner else None:
            case None if event.kind == Happening.ATTACKS:
                attack = cards[event.b].attacks[event.c].name
            case Happening.HARMED:
                cause = f"Fell to {CAUSES.get(Harm(event.b), attack)}"
            case Happening.WEAK:
                cause = f"Weak to {cards[event.b].name}"
            case Happening.RESISTED:
                cause = f"Resisted by {cards[event.b].name}"
            case Happening.DRAGGED_DOWN:
                cause = "Taken along by its foe"
    return cause or "Knocked out"


def _fought(state: State, options: PokeWarOptions, sight: Sight, owner: int) -> Face:
    fighter, cards = state.arena.fighters[owner], options.in_play.cards
    full = cards[fighter.form].hp
    return replace(
        face_of(cards[fighter.card]),
        subtitle=SEAT_NAMES[owner],
        meters=[Meter("HP", max(full - fighter.damage, 0), full)],
        lines=(),
        tags=[_cause(options, sight, owner) if fighter.out else "Survived"],
        dim=fighter.out,
    )


def _centre(state: State, options: PokeWarOptions, sight: Sight) -> list[Zone]:
    zones = []
    for owner, kind in enumerate(state.active):
        cards = backs(is_face_down(state, owner))
        if kind != NONE:
            card, locked = kinds_of(state, options, owner)[kind], not may_fight(state, owner, kind)
            cards = [fighter_of(card, owner, locked)]
        zones.append(Zone(SEAT_NAMES[owner], cards, places=1))
    if state.bouts == 1 and not (is_over(state) and any(each.out for each in state.arena.fighters)):
        return zones
    return [
        *zones,
        Zone("Last bout", [_fought(state, options, sight, owner) for owner in range(2)]),
    ]


def coin_of(event: Event) -> Die | None:
    if event.kind != Happening.COIN:
        return None
    return Die(
        f"{SEAT_NAMES[event.seat]}'s {Coin(event.b).name.lower()} flip",
        "heads" if event.c else "tails",
    )


def _match_up(own: Card, other: Card) -> str:
    remarks = {
        f"Weak to {other.name}": set(own.weaknesses) & set(other.types),
        f"{other.name} is weak to it": set(other.weaknesses) & set(own.types),
        f"Resists {other.name}": set(own.resistances) & set(other.types),
        f"{other.name} resists it": set(other.resistances) & set(own.types),
    }
    return (
        ". ".join(words for words, holds in remarks.items() if holds) or "No Weakness or Resistance"
    )


def _move(state: State, options: PokeWarOptions, action: int) -> Move:
    seat, kinds = state.player, kinds_of(state, options, state.player)
    if action == Action.DISCARD:
        return Move(action, f"Discard {kinds[state.active[seat]].name}")
    if action == Action.PAY_RETREAT:
        return Move(action, f"Retreat, for {kinds[state.active[seat]].retreat} from your deck")
    card, note = kinds[state.hand[seat, action]], ""
    if state.phase == Phase.REPLACING:
        note = _match_up(card, kinds_of(state, options, 1 - seat)[state.active[1 - seat]])
    return Move(action, f"Play {card.name}", [f"{seat}-{action}"], note=note)


def scene(state: State, options: PokeWarOptions, sight: Sight) -> Scene:
    prompt = PROMPTS[Phase(state.phase)]
    if list(sight.legal) == [Action.DISCARD]:
        may_retreat = state.retreats[state.player] < options.max_retreats
        prompt += (
            " You cannot pay its retreat cost." if may_retreat else " You have no retreat left."
        )
    return Scene(
        f"PokéWar, bout {state.bouts}",
        prompt,
        [_side(state, options, sight, owner) for owner in range(2)],
        _centre(state, options, sight),
        sight.dice(coin_of),
        [_move(state, options, action) for action in sight.legal],
        meters=[Meter("bouts without a loss", state.quiet_bouts, options.max_quiet_bouts)],
    )
