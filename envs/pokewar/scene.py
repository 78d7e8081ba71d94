"""PokéWar on a table."""

from dataclasses import replace

from ..contract import Event
from ..contract.scene import (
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
from ..drawing.elements import look_of
from .cards import Card
from .effects import attack_effects, power_effect
from .options import PokeWarOptions
from .phrases import phrase
from .piles import is_face_down, may_fight
from .state import Action, Coin, Happening, Phase, State
from .stats import NONE
from .text import kinds_of

PROMPTS = {
    Phase.CHOOSING: "Lay a card face down.",
    Phase.SETTLING: "This evolution may not fight yet.",
    Phase.REPLACING: "Play another card, face up.",
}


def _face(card: Card, name: str = "", locked: bool = False) -> Face:
    lines = [f"{card.power.name}: {phrase(power_effect(card.power.effect))}"] if card.power else []
    for attack in card.attacks:
        effects = ", ".join(map(phrase, attack_effects(attack.effects)))
        blow = f"{attack.name} {attack.damage or ''}".strip()
        lines.append(f"{blow}: {effects}" if effects else blow)
    lines += [f"Weak to {', '.join(card.weaknesses)}"] if card.weaknesses else []
    lines += [f"Resists {', '.join(card.resistances)}"] if card.resistances else []
    kind = " / ".join(card.types) + ("" if card.is_basic else f", from {card.evolves_from}")
    look, tags = look_of(card.types[0]), ["Locked"] * locked
    return Face(name, card.name, kind, *look, corner=f"{card.hp} HP", lines=lines, tags=tags)


def _own_face(state: State, options: PokeWarOptions, owner: int, kind: int, name: str = "") -> Face:
    return _face(kinds_of(state, options, owner)[kind], name, not may_fight(state, owner, kind))


def _side(state: State, options: PokeWarOptions, sight: Sight, owner: int) -> Side:
    hand = backs(state.held[owner])
    if sight.sees(owner):
        kinds = enumerate(state.hand[owner, : state.held[owner]])
        hand = [_own_face(state, options, owner, kind, f"{owner}-{slot}") for slot, kind in kinds]
    deck = options.in_play.decks[state.deck_list[owner]]
    total = sum(copies for _, copies in deck.counts)
    piles = [pile(state.deck_size[owner]), pile(state.won[owner], "Winners")]
    zones = [
        Zone("Hand", hand, small=not sight.sees(owner), places=options.hand_size),
        Zone(deck.name, [*piles, pile(state.lost[owner], "Losers")], small=True),
    ]
    return Side(SEAT_NAMES[owner], [Meter("Pokémon", total - state.lost[owner], total)], zones)


def _centre(state: State, options: PokeWarOptions, sight: Sight) -> list[Zone]:
    zones = []
    for owner, kind in enumerate(state.active):
        cards = backs(is_face_down(state, owner))
        if kind != NONE:
            cards = [_own_face(state, options, owner, kind)]
        zones.append(
            Zone(SEAT_NAMES[owner], cards, small=not cards or not cards[0].title, places=1)
        )
    if state.bouts == 1:
        return zones
    fought = []
    for owner in range(2):
        fighter, cards_in_play = state.arena.fighters[owner], options.in_play.cards
        full = cards_in_play[fighter.form].hp
        left = Meter("HP", 0 if fighter.out else max(full - fighter.damage, 0), full)
        fate = f"{SEAT_NAMES[owner]}: {'fell' if fighter.out else 'survived'}"
        face = _face(cards_in_play[fighter.card])
        fought.append(replace(face, meters=[left], lines=(), tags=[fate], dim=fighter.out))
    return [*zones, Zone("Last bout", fought)]


def _coin(event: Event) -> Die | None:
    if event.kind != Happening.COIN:
        return None
    return Die(
        f"{SEAT_NAMES[event.seat]}'s {Coin(event.b).name.lower()} flip",
        "heads" if event.c else "tails",
    )


def _move(state: State, options: PokeWarOptions, action: int) -> Move:
    seat, kinds = state.player, kinds_of(state, options, state.player)
    if action == Action.DISCARD:
        return Move(action, f"Discard {kinds[state.active[seat]].name}")
    if action == Action.PAY_RETREAT:
        return Move(action, f"Pay {kinds[state.active[seat]].retreat} to shuffle it back")
    return Move(action, f"Play {kinds[state.hand[seat, action]].name}", [f"{seat}-{action}"])


def scene(state: State, options: PokeWarOptions, sight: Sight) -> Scene:
    return Scene(
        f"PokéWar, bout {state.bouts}",
        PROMPTS[Phase(state.phase)],
        [_side(state, options, sight, owner) for owner in range(2)],
        _centre(state, options, sight),
        sight.dice(_coin),
        [_move(state, options, action) for action in sight.legal],
    )
