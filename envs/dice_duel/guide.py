"""Dice Duel's rules for a player, as the options make them."""

from .options import DiceDuelOptions


def how_to_play(options: DiceDuelOptions) -> list[str]:
    series = "One duel decides the game."
    if options.duels > 1:
        series = (
            f"The first to win {options.duels // 2 + 1} duels wins the game. A Pokémon fights only "
            "once, and the loser of a duel opens the next."
        )
    return [
        "In a duel each trainer calls one Pokémon. The opener calls first, or waits and so makes "
        "the other call first. Whoever calls first attacks first; whoever answers picks the "
        "match-up.",
        "Both Pokémon have 10 HP. They take turns to roll a die, and hit on 1, 3 or 5.",
        "A hit does 1 damage. It does 2 if the attacker is super effective or has twice the level, "
        "3 with three times the level, and 4 with four times.",
        series + " A trainer may give up a duel instead of rolling." * options.give_up,
    ]
