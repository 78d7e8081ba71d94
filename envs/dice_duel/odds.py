"""The exact chances of a duel that is rolled to its end."""

from functools import cache

from ..errors import whole_number

USUAL_HP, MAX_HP = 10, 100
#: The most that a hit does by level alone, and under any options.
MAX_LEVEL_DAMAGE, MAX_DAMAGE = 4, 8


@cache
def race_chance(own_hits: int, other_hits: int) -> float:
    """The chance of landing `own_hits` before the other lands `other_hits`, rolling first."""
    if own_hits == 0 or other_hits == 0:
        return float(own_hits == 0)
    after_own_hit = 1 - race_chance(other_hits, own_hits - 1)
    after_other_hit = race_chance(own_hits, other_hits - 1)
    # Two misses change nothing. Of the other rolls, two in three bring one's own hit first.
    return (2 * after_own_hit + after_other_hit) / 3


def first_attacker_wins(own_damage: int, other_damage: int, hp: int = USUAL_HP) -> float:
    """Work out one duel exactly, from full HP.

    Args:
        own_damage: What a hit by the Pokémon that was called first takes off.
        other_damage: The same for the other one.
        hp: What both start with.

    Returns:
        The first one's chance of winning.

    Example:
        >>> from cardclash.envs.dice_duel.odds import first_attacker_wins
        >>> first_attacker_wins(2, 1) > first_attacker_wins(1, 1) > 0.5
        True
    """
    own = whole_number("own_damage", own_damage, 1, MAX_DAMAGE)
    other = whole_number("other_damage", other_damage, 1, MAX_DAMAGE)
    full = whole_number("hp", hp, 1, MAX_HP)
    return race_chance(-(-full // own), -(-full // other))
