"""What a table leaves to chance before a game: who takes which seat, and teams or decks."""

import random
from collections.abc import Mapping
from typing import Any

from ..envs.contract import FromFile
from ..envs.engine.setup import Setup

DIE_FACES = 6


def _dice(seed: int | None) -> random.Random:
    return random.SystemRandom() if seed is None else random.Random(seed)


def roll_for_seats(players: int, seed: int | None) -> list[tuple[int, list[int]]]:
    """By seat, the player and their rolls. The highest goes first, and ties roll again."""
    dice = _dice(seed)
    rolls: list[list[int]] = [[] for _ in range(players)]
    while tied := [each for each in rolls if rolls.count(each) > 1]:
        for each in tied:
            each.append(dice.randint(1, DIE_FACES))
    return sorted(enumerate(rolls), key=lambda player: player[1], reverse=True)


def file_options(setup: Setup) -> dict[str, FromFile]:
    fields = type(setup.options).model_fields.items()
    marks = ((name, mark) for name, field in fields for mark in field.metadata)
    return {name: mark for name, mark in marks if isinstance(mark, FromFile)}


def left_to_chance(setup: Setup, options: Mapping[str, Any]) -> dict[str, list[int]]:
    """By option, the seat whose team or deck is None while the other's is given."""
    return {
        name: [options[name].index(None)]
        for name, mark in file_options(setup).items()
        if mark.per_seat and mark.deal and isinstance(options.get(name), list)
        if len(options[name]) == 2 and options[name].count(None) == 1
    }


def with_dealt(setup: Setup, options: Mapping[str, Any], seed: int | None) -> dict[str, Any]:
    whole, marks = dict(options), file_options(setup)
    for name, (seat,) in left_to_chance(setup, options).items():
        deal, whole[name] = marks[name].deal, list(options[name])
        assert deal
        whole[name][seat] = deal(_dice(seed), options[name][1 - seat])
    return whole


def without_dealt(options: Mapping[str, Any], dealt: Mapping[str, list[int]]) -> dict[str, Any]:
    return dict(options) | {
        name: [None if seat in seats else each for seat, each in enumerate(options[name])]
        for name, seats in dealt.items()
    }
