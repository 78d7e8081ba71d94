"""Combat's rules for a player, as the options make them."""

from .options import CombatOptions
from .text import list_cards


def how_to_play(options: CombatOptions) -> list[str]:
    hits = "a hit" if options.hits_to_lose == 1 else f"{options.hits_to_lose} hits"
    cards = "one hidden card" if options.hand_size == 1 else f"{options.hand_size} hidden cards"
    lead = "The first player attacks first in every round."
    if options.lead == "alternate":
        lead = "The players take turns to attack first in a round."
    deck = "ten each of five kinds"
    if set(options.deck) != {10}:
        deck = f"a deck of {list_cards(options.deck)}"
    passing = "You pass only if you hold neither." if options.must_attack else "You may also pass."
    pursuit = " Nothing stops a pursuit: it hits outright." if options.pursuit_hits else ""
    limit = ""
    if options.max_rounds:
        limit = f" After round {options.max_rounds}, fewer hits win and equal hits draw."
    return [
        f"The first to take {hits} loses. Each round deals {cards} to each player, from {deck}, "
        f"and nobody draws until the next round. {lead}",
        f"On your attack turn, play a Strike or a Power Blast. {passing}",
        "A Block stops a Strike, and a Dodge stops either attack. Both earn you the attack turn. "
        "If you can stop an attack you must; otherwise you are hit.",
        "You may also Run from a Strike. The attacker then chases with a Power Blast, pursues by "
        f"spending a Run and a Strike, or lets you go, which gives you the attack turn.{pursuit}",
        f"A hit ends the round. So do two attack turns passed in a row.{limit}",
    ]
