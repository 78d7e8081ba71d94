"""How a person makes each of Podmobs' moves."""

import re

from ..contract.scene import Move
from .actions import NAMES
from .cards import CardSet
from .options import PodmobsOptions
from .state import Phase, State
from .text import names_under_way

PROMPTS = {
    Phase.DRAFTING: "Draft a mob.",
    Phase.PICKING_ITEMS: "Pick an item.",
    Phase.FIELDING: "Put a mob on the field.",
    Phase.ACTING: "Pick a mob and its target, or a card.",
    Phase.CHOOSING_CASTER: "Who casts {card}?",
    Phase.CHOOSING_TARGET: "Choose the target of {card}.",
    Phase.DEFENDING: "{mob} faces {damage} damage.",
    Phase.LUCKY_DAMAGE: "Choose a mob to lose 3 health.",
    Phase.LUCKY_HEALTH: "Choose a mob to gain 3 temporary health.",
    Phase.LUCKY_MANA: "Choose a mob to gain 2 mana.",
}
BUTTONS = {
    "lucky_draw": "Lucky Draw",
    "end_turn": "End turn",
    "roll_defence": "Roll in defence",
    "take_hit": "Take the hit",
}


def mob_id(owner: int, place: int) -> str:
    return f"mob-{owner}-{place}"


def slot_id(owner: int, slot: int) -> str:
    return f"support-{owner}-{slot}"


def prompt(state: State, cards: CardSet) -> str:
    return PROMPTS[Phase(state.phase)].format(**names_under_way(state, cards))


def label_move(state: State, options: PodmobsOptions, action: int) -> Move:
    cards, seat, name = options.card_set, state.player, NAMES[action]

    def on_mobs(words: str, *spots: tuple[int, int]) -> Move:
        """A spot is a side and a place."""
        owned = [((seat + side) % options.players, place) for side, place in spots]
        names = [cards.mobs[state.mobs[spot].card].name for spot in owned]
        return Move(action, words.format(*names), [mob_id(*spot) for spot in owned])

    match name.partition("_")[0], [int(number) for number in re.findall(r"\d+", name)]:
        case "draft", [mob]:
            return Move(action, f"Draft {cards.mobs[mob].name}", [f"offer-{mob}"])
        case "pick", [item]:
            return Move(action, f"Pick {cards.items[item].name}", [f"offer-{item}"])
        case "play", [slot]:
            card = cards.support(state.support[seat, slot])
            return Move(action, f"Play {card.name}", [slot_id(seat, slot)])
        case "attack", [side, place, own]:
            return on_mobs("{} attacks {}", (0, own), (side, place))
        case "swap", [place, reserve]:
            return on_mobs("Swap {} out for {}", (0, place), (0, reserve))
        case "target", [side, place]:
            return on_mobs("Target {}", (side, place))
        case "cast", [place]:
            return on_mobs("Cast with {}", (0, place))
        case verb, [place]:
            return on_mobs(f"{verb.title()} {{}}", (0, place))
    return Move(action, BUTTONS[name])
