"""Podmobs' rules for a player, as the options make them."""

from ...errors import joined
from ..card_table import beyond_columns
from ..effects import Region
from ..options import PodmobsOptions
from ..state import MOST_AP_GAINED
from ..table import leans

NUMBERS = ("no", "one", "two", "three", "four", "five")
LUCKY_DAMAGE = {"anyone": "", "enemy": " to an enemy", "ally": " to an own mob"}
LUCKY_CARDS = {
    "deck": "draw a card",
    "leftovers": "draw a card that nobody took, in place of a used card or your deck's top one",
}
EFFECTS = (
    "A mob's own effects act on the field: when an attack damages it, when it comes from the "
    "reserve, when it falls, or as its owner's turn begins. They set off no others. Poison deals "
    "its damage as the owner's turn begins. Changes to attack and defence for good add up, and "
    "outlast a swap. A revival brings back the fallen mob with the most full health, without mana. "
    "AP gained or lost out of turn count in the next turn, which has at least 1. A turn gains at "
    f"most {MOST_AP_GAINED} AP."
)


def _chart(options: PodmobsOptions) -> str:
    told = []
    for region, row in zip(Region, leans(options.chart_column), strict=True):
        parts = [
            f"{words} against {joined(others)}"
            for lean, words in ((1, "the advantage"), (-1, "a disadvantage"))
            if (others := [other.name.title() for other in Region if row[other] == lean])
        ]
        told.append(f"{region.name.title()} has {' and '.join(parts)}.")
    return " ".join(told)


def _turn(options: PodmobsOptions) -> str:
    points = (
        "1 action point" if options.ap_per_turn == 1 else f"{options.ap_per_turn} action points"
    )
    mobs = "mob" if options.mana_in_reserve else "fielded mob"
    attacks = "only" if options.one_attack_per_mob else "more than"
    opening = f" The game's first turn has {options.opening_ap} AP."
    return (
        f"A turn gives {points} (AP), {options.mana_per_turn or 'no'} mana to each {mobs}, and "
        f"cards until you hold {NUMBERS[options.hand_size]}. For 1 AP you may attack, play a card, "
        f"summon a reserve mob or swap one in. A mob may attack {attacks} once a turn."
    ) + opening * (options.first_turn_ap is not None)


def _support(options: PodmobsOptions) -> str:
    afterwards = "works once" if options.abilities_once else "goes under your deck"
    matchups = ", and an ability does 1 more damage with the advantage and 1 less at a disadvantage"
    return (
        f"An ability costs its caster mana and {afterwards}. An item is free and works once. Cards "
        f"ignore defence{matchups * options.ability_matchups}. A swapped mob loses its timed "
        "effects."
    )


def how_to_play(options: PodmobsOptions) -> list[str]:
    has_sentences = (
        options.draws_all_effects if options.card_seeds else beyond_columns(options.card_set)
    )
    lucky_draw = (
        "The Lucky Draw may be your first move, for 1 AP. 1: lose another AP. 2: deal 3 damage"
        f"{LUCKY_DAMAGE[options.lucky_damage_to]}. 3: {LUCKY_CARDS[options.lucky_card_from]}. "
        "4: gain an AP. 5: give an own mob 3 temporary health. 6: give a mob 2 mana."
    )
    order = "" if options.snake_draft else " in seat order"
    rounds = "1 round" if options.max_rounds == 1 else f"{options.max_rounds} rounds"
    return [
        f"The last player with a mob wins. Draft five mobs{order}, get three hidden abilities, "
        "pick two items, and field three mobs. The other two wait in reserve.",
        _turn(options),
        "A hit does attack + bonus − defence, and at least 1. The bonus for a roll of 1 to 6 is: "
        "miss, miss, 0, 0, 1, 2. With the advantage: miss, 0, 0, 1, 2, 2. At a disadvantage: miss, "
        "miss, miss, 0, 0, 1.",
        _chart(options),
        "After a hit that is not neutral, the defender may roll. Against the advantage a 1 doubles "
        "the damage and a 6 halves it. Against a disadvantage a 5 halves it and a 6 stops it.",
        _support(options),
        *[EFFECTS] * bool(has_sentences),
        *[lucky_draw] * options.lucky_draw,
        f"After {rounds} the most health wins.",
    ]
