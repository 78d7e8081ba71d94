"""Warriors on a table."""

from dataclasses import replace

from ..contract import Event
from ..contract.scene import Die, Face, Meter, Move, Scene, Side, Sight, Zone, backs
from .cards import (
    CARD_NAMES,
    NUMBERS,
    SHAPE_SHIFTER,
    SPELL_CASTERS,
    SUIT_NAMES,
    SUITS,
    numbers_in,
    total_score,
)
from .options import BATTLES, WarriorsOptions
from .rules import battle_winner, next_choice
from .state import FIGHT, SHIFT, BattleStep, Happening, State, TieBreak
from .text import SIDES, card_name

LOOKS = (("#a33a32", "helm"), ("#6847a3", "star"), ("#2f5f93", "sword"), ("#2f7444", "wheel"))


def card_face(
    suit: int, number: int, name: str = "", shifted: bool = False, dim: bool = False
) -> Face:
    colour, art = LOOKS[suit]
    tags = ["Shifted"] * shifted + ["Spell"] * (SPELL_CASTERS >> number & 1)
    title, corner = CARD_NAMES[number][suit], str(number)
    return Face(name, title, colour=colour, art=art, corner=corner, tags=tags, dim=dim)


def _zones(state: State, options: WarriorsOptions, sight: Sight, owner: int) -> list[Zone]:
    if state.fought == BATTLES:
        return []
    if not sight.sees(owner):
        held = SUITS * min(options.hand_size, BATTLES - state.fought)
        return [Zone("Hand", backs(held), small=True)]
    committed, cards, numbers = state.committed[owner], state.cards[owner], state.numbers[owner]
    line_up = [
        card_face(suit, numbers[suit], shifted=cards[suit] != numbers[suit])
        for suit in range(committed)
    ]
    label = f"Line-up, worth {total_score(numbers, 1, False)}" if all(numbers) else "Line-up"
    zones = [Zone(label, line_up, places=SUITS)]
    for suit in range(SUITS * (options.hand_size > 1)):
        held_cards = [
            card_face(suit, number, f"{owner}-{suit}-{number}", dim=suit < committed)
            for number in numbers_in(state.hand[owner, suit])
            if suit >= committed or number != cards[suit]
        ]
        zones.append(Zone(SUIT_NAMES[suit], held_cards, small=True))
    return zones


def _fought(state: State, options: WarriorsOptions, seat: int) -> Zone:
    """A card scores its number for each card that has it, and a spell multiplies the highest."""
    numbers, total = state.last_numbers[seat].tolist(), state.last_total[seat]
    terms = [
        str(number) + f"×{numbers.count(number)}" * (numbers.count(number) > 1)
        for number in numbers
    ]
    if roll := state.last_roll[seat]:
        highest = [suit for suit in range(SUITS) if numbers[suit] == max(numbers)]
        for suit in highest if options.spell_on_all else highest[:1]:
            terms[suit] += f"×{roll} (spell)"
    won = battle_winner(state, TieBreak[options.tie_break.upper()]) == seat
    return Zone(
        f"Battle {state.fought}: {SIDES[seat]} {'won with' if won else 'scored'} {total}",
        [card_face(suit, number) for suit, number in enumerate(numbers)],
        small=True,
        note=f"{' + '.join(terms)} = {total}",
        won=won,
    )


def _past(state: State, options: WarriorsOptions) -> list[Zone]:
    gone = [
        numbers_in(state.set_aside[0, suit] | state.set_aside[1, suit]) for suit in range(SUITS)
    ]
    piles = [
        Face(title=name, colour=colour, lines=[", ".join(map(str, numbers))])
        for name, (colour, _), numbers in zip(SUIT_NAMES, LOOKS, gone, strict=True)
    ]
    return [
        *(_fought(state, options, seat) for seat in range(2)),
        Zone("Numbers set aside", piles, small=True),
    ]


def scene(state: State, options: WarriorsOptions, sight: Sight) -> Scene:
    step, suit = next_choice(state, state.player)
    centre = _past(state, options) if state.fought else []
    if step == BattleStep.COMMITTING:
        prompt = f"Choose one of your {SUIT_NAMES[suit]} cards."
        moves = [
            Move(number, f"Commit {card_name(suit, number)}", [f"{state.player}-{suit}-{number}"])
            for number in sight.legal
        ]
    elif step == BattleStep.SHIFTING:
        prompt = "Choose what your Shape Shifter becomes."
        moves = [
            Move(action, f"Become {card_name(suit, action - SHIFT)}", [f"shape-{action - SHIFT}"])
            for action in sight.legal
        ]
        shapes = [
            card_face(suit, each, f"shape-{each}") for each in range(SHAPE_SHIFTER + 1, NUMBERS)
        ]
        centre += [Zone("Shapes", shapes, small=True)] if moves else []
    else:
        highest = "cards" if options.spell_on_all else "card"
        spell = f" A spell multiplies your highest {highest} by a die." * (len(sight.legal) > 1)
        prompt = f"Your line-up is ready.{spell}"
        moves = [
            Move(each, "Fight" if each == FIGHT else "Fight with a spell") for each in sight.legal
        ]
    sides = [
        Side(
            name,
            [Meter("Discs won", state.discs[seat], BATTLES)]
            + [Meter("Spell Dice", 1, 1)] * (state.spell_holder == seat),
            _zones(state, options, sight, seat),
        )
        for seat, name in enumerate(SIDES)
    ]
    dice = [
        Die(f"{SIDES[seat]}'s spell", roll) for seat, roll in enumerate(state.last_roll) if roll
    ]
    title = f"Warriors, battle {min(state.fought + 1, BATTLES)} of {BATTLES}"

    def why_not(face: Face) -> str:
        if face.id.startswith("shape-"):
            return "set aside"
        if not face.id.startswith(f"{state.player}-"):
            return ""
        return "for later battles" if face.dim else "not yet"

    return Scene(title, prompt, sides, centre, dice, moves).excused(why_not)


def stage(scene: Scene, event: Event, options: WarriorsOptions, after: Scene) -> Scene | None:
    seat, side = event.seat, scene.sides[event.seat]
    match Happening(event.kind):
        case Happening.SHOWS:
            if seat == 0:
                scene = replace(
                    scene, centre=[Zone(name, [], True, SUITS) for name in SIDES], dice=[]
                )
            zones = [
                replace(zone, label="Line-up", cards=[]) if zone.places else zone
                for zone in side.zones
            ]
            cards = list(map(card_face, range(SUITS), (event.a, event.b, event.c, event.d)))
            return scene.with_cards(seat, cards).with_side(seat, replace(side, zones=zones))
        case Happening.SHOWS_SHIFT:
            cards = list(scene.centre[seat].cards)
            cards[event.a] = replace(card_face(event.a, event.b, shifted=True), lit=True)
            return scene.with_cards(seat, cards)
        case Happening.CASTS:
            return scene.with_roll(Die(f"{SIDES[seat]}'s spell", event.a))
        case Happening.SCORES:
            return scene.with_cards(seat, scene.centre[seat].cards, note=after.centre[seat].note)
        case Happening.BREAKS_TIE | Happening.BREAKS_DRAW:
            return scene
        case Happening.WINS_BATTLE | Happening.TIE:
            pairs = zip(scene.sides, after.sides, strict=True)
            sides = [replace(now, meters=later.meters) for now, later in pairs]
            return replace(scene, sides=sides, centre=after.centre[:2])
    return None
