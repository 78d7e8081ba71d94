"""Rolling for who takes which seat."""

import random

DIE_FACES = 6


def roll_for_seats(players: int, seed: int | None) -> list[tuple[int, list[int]]]:
    """By seat, the player and their rolls. The highest goes first, and ties roll again."""
    dice = random.SystemRandom() if seed is None else random.Random(seed)
    rolls: list[list[int]] = [[] for _ in range(players)]
    while tied := [each for each in rolls if rolls.count(each) > 1]:
        for each in tied:
            each.append(dice.randint(1, DIE_FACES))
    return sorted(enumerate(rolls), key=lambda player: player[1], reverse=True)
