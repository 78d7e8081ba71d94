"""Dice Duel's species, types, levels and team members, for balance studies."""

from collections.abc import Iterator, Sequence
from functools import partial
from statistics import median

import numpy as np
from numpy.typing import NDArray

from ..contract import CardDesign, Components, Plays, Trial
from ..contract.balance import held_by_turns
from .files.teams import TEAM_SIZE, Pokemon, Team
from .options import DiceDuelOptions, RiggedDuelOptions
from .scene import pokemon_face
from .species import all_species, type_names

LEVELS_PER_BAND = 10
ORDINARY = ("Normal",)
MEMBER = "team member"


def _pools(options: DiceDuelOptions) -> dict[str, dict[str, Sequence[int]]]:
    """By kind and name: the species' numbers, or the levels, that it stands for."""
    numbered = list(enumerate(all_species()))
    types = {name: [n for n, each in numbered if name in each.types] for name in type_names()}
    levels = range(options.lowest_level, options.highest_level + 1)
    bands = (
        [level for level in range(first, first + LEVELS_PER_BAND) if level in levels]
        for first in range(1, levels.stop, LEVELS_PER_BAND)
    )
    return {
        "species": {species.name: [number] for number, species in numbered},
        "type": {name: pool for name, pool in types.items() if pool},
        "level": {f"{band[0]} to {band[-1]}": band for band in bands if band},
    }


def _members(teams: Sequence[Team]) -> Iterator[tuple[str, int, int]]:
    """Each one's name, seat and place, in the order of the roster."""
    for seat, team in enumerate(teams):
        for place, member in enumerate(team):
            yield f"{member.name} (team {seat + 1}, place {place + 1})", seat, place


def components(states: NDArray[np.void], options: DiceDuelOptions) -> Components:
    if options.teams:
        names, seats, _ = zip(*_members(options.teams), strict=True)
        return {MEMBER: (names, np.tile(np.arange(2)[:, None] == seats, (len(states), 1, 1)))}
    found = {}
    for kind, pools in _pools(options).items():
        dealt = states["level" if kind == "level" else "species"]
        is_in = np.zeros((dealt.max() + 1, len(pools)), np.bool_)
        for column, pool in enumerate(pools.values()):
            is_in[[each for each in pool if each < len(is_in)], column] = True
        found[kind] = list(pools), is_in[dealt].any(axis=2)
    return found


def plays(states: NDArray[np.void], options: DiceDuelOptions) -> Plays:
    """A Pokémon is played when it is called."""
    team = states["species"][np.arange(len(states)), states["player"]]
    return {MEMBER if options.teams else "species": (range(TEAM_SIZE), team)}


def trials(options: DiceDuelOptions) -> dict[str, list[Trial]]:
    """In dealt teams, a seat's first Pokémon is of the tried sort, and else as it would be."""
    if options.teams:
        return {MEMBER: list(_member_trials(options, options.teams))}
    rigged = partial(RiggedDuelOptions.model_construct, **vars(options))
    found: dict[str, list[Trial]] = {}
    for kind, pools in _pools(options).items():
        for name, pool in pools.items():
            with_it = rigged(levels=tuple(pool)) if kind == "level" else rigged(species=tuple(pool))
            found.setdefault(kind, []).append(Trial(name, with_it, options, held_by_turns))
    return found


def _member_trials(options: DiceDuelOptions, teams: Sequence[Team]) -> Iterator[Trial]:
    level = round(median(each.level for team in teams for each in team))
    holders = [partial(_in_seat, seat) for seat in range(2)]
    for name, seat, place in _members(teams):
        changed, team = list(teams), teams[seat]
        stand_in = Pokemon(team[place].name, level, ORDINARY)
        changed[seat] = (*team[:place], stand_in, *team[place + 1 :])
        without = options.model_copy(update={"teams": tuple(changed)})
        yield Trial(name, options, without, holders[seat], stand_in_is_average=True)


def _in_seat(seat: int, states: NDArray[np.void]) -> NDArray[np.bool_]:
    return np.tile(np.arange(2) == seat, (len(states), 1))


def designs(options: DiceDuelOptions) -> list[CardDesign]:
    if options.teams is None:
        return [
            CardDesign("species", species.name, pokemon_face(options, number))
            for number, species in enumerate(all_species())
        ]
    return [
        CardDesign(MEMBER, name, pokemon_face(options, number, options.teams[seat][place].level))
        for number, (name, seat, place) in enumerate(_members(options.teams))
    ]
