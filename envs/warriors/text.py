"""Warriors in words."""

from collections.abc import Iterator

from ..contract import Event, seat_name
from .cards import CARD_NAMES, SHAPE_SHIFTER, SUIT_NAMES, SUITS, numbers_in
from .options import BATTLES, WarriorsOptions
from .state import Happening, State, TieBreak

SIDES = ("Silver", "Bronze")


def card_name(suit: int, number: int) -> str:
    return f"{CARD_NAMES[number][suit]} ({number})"


def list_line_up(state: State, seat: int) -> str:
    names = []
    for suit in range(state.committed[seat]):
        card, number = state.cards[seat, suit], state.numbers[seat, suit]
        shifted = card == SHAPE_SHIFTER and number
        names.append(f"Shape Shifter (as {number})" if shifted else card_name(suit, card))
    return ", ".join(names) + (", with a spell" if state.casting[seat] else "")


def describe_cards(state: State, options: WarriorsOptions, seat: int) -> Iterator[str]:
    if options.hand_size > 1:
        for suit, name in enumerate(SUIT_NAMES):
            held = (card_name(suit, number) for number in numbers_in(state.hand[seat, suit]))
            yield f"  {name:<10} {', '.join(held)}"
    yield f"  {'Line-up':<10} {list_line_up(state, seat) or 'nothing yet'}"


def describe_past(state: State) -> Iterator[str]:
    results = []
    for seat, side in enumerate(SIDES):
        spell = f", spell ×{state.last_roll[seat]}" if state.last_roll[seat] else ""
        numbers = " ".join(map(str, state.last_numbers[seat]))
        results.append(f"{side} {state.last_total[seat]} ({numbers}{spell})")
    if any(state.last_total):  # A written position does not tell of it.
        yield f"Last battle: {', '.join(results)}"
    yield "Set aside"
    for suit, name in enumerate(SUIT_NAMES):
        gone = numbers_in(state.set_aside[0, suit] | state.set_aside[1, suit])
        yield f"  {name:<10} {' '.join(map(str, gone))}"


def render(state: State, options: WarriorsOptions, seat: int | None) -> str:
    lines = [f"Warriors, battle {min(state.fought + 1, BATTLES)} of {BATTLES}"]
    for owner, side in enumerate(SIDES):
        spell_dice = "  holds the Spell Dice" if state.spell_holder == owner else ""
        lines.append(f"{side} ({seat_name(owner)})  discs {state.discs[owner]}{spell_dice}")
        if state.fought < BATTLES and seat in (None, owner):
            lines += describe_cards(state, options, owner)
        elif state.fought < BATTLES:
            lines.append(f"  {SUITS * min(options.hand_size, BATTLES - state.fought)} hidden cards")
    if state.fought:
        lines += describe_past(state)
    return "\n".join(lines)


def narrate(event: Event, options: WarriorsOptions) -> str:
    who = seat_name(event.seat)
    match kind := Happening(event.kind):
        case Happening.BATTLE_BEGINS:
            return f"Battle {event.a} of {BATTLES} begins."
        case Happening.DRAWS | Happening.SHOWS:
            cards = map(card_name, range(SUITS), (event.a, event.b, event.c, event.d))
            return f"{who} {kind.name.lower()} {', '.join(cards)}."
        case Happening.COMMITS:
            return f"{who} commits {card_name(event.a, event.b)}."
        case Happening.SHIFTS:
            return f"{who} turns a Shape Shifter into {card_name(event.a, event.b)}."
        case Happening.DECIDES:
            return f"{who} will fight {'with' if event.a else 'without'} a spell."
        case Happening.IS_READY:
            return f"{who} is ready."
        case Happening.SHOWS_SHIFT:
            return f"{who}'s Shape Shifter fights as {card_name(event.a, event.b)}."
        case Happening.CASTS:
            return f"{who} casts a spell and rolls {event.a}."
        case Happening.SCORES:
            return f"{who} scores {event.a}."
        case Happening.WINS_BATTLE:
            return f"{who} wins the battle, takes disc number {event.a} and holds the Spell Dice."
        case Happening.TIE:
            return "The battle is tied, so nobody takes a disc."
        case Happening.BREAKS_TIE:
            edge = "the higher card" if event.a == TieBreak.HIGHEST_CARD else "the Spell Dice"
            return f"The totals are equal, and {who} has {edge}."
        case Happening.BREAKS_DRAW:
            return f"The discs are equal, so {who} wins by holding the Spell Dice."
