"""Warriors on a table."""

from ..contract.scene import Die, Face, Meter, Move, Scene, Side, Sight, Zone, backs
from .cards import CARD_NAMES, NUMBERS, SHAPE_SHIFTER, SPELL_CASTERS, SUIT_NAMES, SUITS, numbers_in
from .options import BATTLES, WarriorsOptions
from .rules import next_choice
from .scoring import total_score
from .state import FIGHT, SHIFT, State, Step
from .text import SIDES, card_name

LOOKS = (("#a33a32", "helm"), ("#6847a3", "star"), ("#2f5f93", "sword"), ("#2f7444", "wheel"))


def _face(suit: int, number: int, name: str = "", shifted: bool = False, dim: bool = False) -> Face:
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
        _face(suit, numbers[suit], shifted=cards[suit] != numbers[suit])
        for suit in range(committed)
    ]
    label = f"Line-up, worth {total_score(numbers, 1)}" if all(numbers) else "Line-up"
    zones = [Zone(label, line_up, places=SUITS)]
    for suit in range(SUITS * (options.hand_size > 1)):
        held_cards = [
            _face(suit, number, f"{owner}-{suit}-{number}", dim=suit < committed)
            for number in numbers_in(state.hand[owner, suit])
            if suit >= committed or number != cards[suit]
        ]
        zones.append(Zone(SUIT_NAMES[suit], held_cards, small=True))
    return zones


def _past(state: State) -> list[Zone]:
    zones = [
        Zone(
            f"Last battle: {side} scored {state.last_total[seat]}",
            [_face(suit, number) for suit, number in enumerate(state.last_numbers[seat])],
            small=True,
        )
        for seat, side in enumerate(SIDES)
    ]
    gone = [
        numbers_in(state.set_aside[0, suit] | state.set_aside[1, suit]) for suit in range(SUITS)
    ]
    piles = [
        Face(title=name, colour=colour, count=len(numbers), lines=[", ".join(map(str, numbers))])
        for name, (colour, _), numbers in zip(SUIT_NAMES, LOOKS, gone, strict=True)
    ]
    return [*zones, Zone("Set aside", piles, small=True)]


def scene(state: State, options: WarriorsOptions, sight: Sight) -> Scene:
    step, suit = next_choice(state, state.player)
    centre = _past(state) if state.fought else []
    if step == Step.COMMITTING:
        prompt = f"Choose one of your {SUIT_NAMES[suit]} cards."
        moves = [
            Move(number, f"Commit {card_name(suit, number)}", [f"{state.player}-{suit}-{number}"])
            for number in sight.legal
        ]
    elif step == Step.SHIFTING:
        prompt = "Choose what your Shape Shifter becomes."
        moves = [
            Move(action, f"Become {card_name(suit, action - SHIFT)}", [f"shape-{action - SHIFT}"])
            for action in sight.legal
        ]
        shapes = [_face(suit, each, f"shape-{each}") for each in range(SHAPE_SHIFTER + 1, NUMBERS)]
        centre = [Zone("Shapes", shapes, small=True)] if moves else centre
    else:
        prompt = "Your line-up is ready."
        moves = [
            Move(each, "Fight" if each == FIGHT else "Fight with a spell") for each in sight.legal
        ]
    sides = [
        Side(
            name,
            [Meter("Discs", state.discs[seat], BATTLES)]
            + [Meter("Spell Dice", 1, 1)] * (state.spell_holder == seat),
            _zones(state, options, sight, seat),
        )
        for seat, name in enumerate(SIDES)
    ]
    dice = [
        Die(f"{SIDES[seat]}'s spell", roll) for seat, roll in enumerate(state.last_roll) if roll
    ]
    title = f"Warriors, battle {min(state.fought + 1, BATTLES)} of {BATTLES}"
    return Scene(title, prompt, sides, centre, dice, moves)
