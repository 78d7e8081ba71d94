"""Dice Duel's rules for a player, as the options make them."""

from .options import DiceDuelOptions


def how_to_play(options: DiceDuelOptions) -> list[str]:
    series = "One duel decides the game."
    if options.duels > 1:
        series = (
            f"The first to win {options.duels // 2 + 1} duels wins the game. A Pokémon fights only "
            "once, and the loser of a duel opens the next."
        )
    waiting = ", or waits and so makes the other call first" * options.may_wait
    teams = ""
    if not options.teams:
        teams = f" Teams are dealt, at levels {options.lowest_level} to {options.highest_level}."
    double, triple, quadruple = (options.damage(times, super_effective=True) for times in (2, 3, 4))
    both = "If level and type both apply, the larger amount counts."
    if options.level_and_type != "larger":
        both = (
            f"Level and type {options.level_and_type}: a super effective hit does {double} with "
            f"twice the level, {triple} with three times, and {quadruple} with four."
        )
    two_types = "One of a defender's two types can cancel a weakness of the other."
    if not options.types_cancel:
        two_types = "A weakness of either of a defender's types counts, whatever the other is."
    return [
        f"In a duel each trainer calls one Pokémon. The opener calls first{waiting}. Whoever calls "
        f"first attacks first; whoever answers picks the match-up.{teams}",
        f"Both Pokémon have {options.hp} HP. They take turns to roll a die, and hit on 1, 3 or 5.",
        "A hit does 1 damage. It does 2 if the attacker is super effective or has twice the level, "
        f"3 with three times the level, and 4 with four times. {both} {two_types}",
        series + " A trainer may give up a duel instead of rolling." * options.give_up,
    ]
