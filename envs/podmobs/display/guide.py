"""Podmobs' rules for a player, as the options make them."""

from ..options import PodmobsOptions
from ..table import CHART


def how_to_play(options: PodmobsOptions) -> list[str]:
    attacks = (
        f"A mob may attack {'only' if options.one_attack_per_mob else 'more than'} once a turn."
    )
    return [
        "The last player with a mob wins. Draft five mobs, get three hidden abilities, pick two "
        "items, and field three mobs. The other two wait in reserve.",
        "A turn gives 3 action points (AP), 1 mana to each fielded mob, and cards until you hold "
        "two. For 1 AP you may attack, play a card, summon a reserve mob or swap one in. "
        f"{attacks}",
        "A hit does attack + bonus − defence, and at least 1. The bonus for a roll of 1 to 6 is: "
        "miss, miss, 0, 0, 1, 2. With the advantage: miss, 0, 0, 1, 2, 2. At a disadvantage: miss, "
        "miss, miss, 0, 0, 1.",
        " ".join(
            f"{region.name.title()} has the advantage against {good.name.title()} and a "
            f"disadvantage against {bad.name.title()}."
            for region, (good, bad) in CHART.items()
        ),
        "After a hit that is not neutral, the defender may roll. Against the advantage a 1 doubles "
        "the damage and a 6 halves it. Against a disadvantage a 5 halves it and a 6 stops it.",
        "An ability costs its caster mana and goes under your deck. An item is free and works "
        "once. Cards ignore defence, and an ability does 1 more damage with the advantage and 1 "
        "less at a disadvantage. A swapped mob loses its timed effects.",
        "The Lucky Draw may be your first move, for 1 AP. 1: lose another AP. 2: deal 3 damage. "
        "3: draw a card. 4: gain an AP. 5: give an own mob 3 temporary health. 6: give a mob 2 "
        "mana.",
        "After 40 rounds the most health wins.",
    ]
