"""The table that Dice Duel's rules read: the options, the species and the odds."""

from collections.abc import Iterable
from itertools import product

import numpy as np

from ..contract import Array, Bool, GameTable, Int, Record, Records
from .files.teams import MAX_LEVEL, TEAM_SIZE
from .odds import MAX_DAMAGE, MAX_LEVEL_DAMAGE, first_attacker_wins
from .options import DiceDuelOptions, RiggedDuelOptions
from .species import SPECIES, type_names, weaknesses


class SpeciesStats(Record):
    """A species. A set of types is a number with a bit for each."""

    types = Int(np.int32)
    weak_to = Int(np.int32)
    #: The types' places in the chart, counted from 1; 0 for no second type.
    type_numbers = Array(np.int8, 2)


class Table(GameTable):
    duels = Int()
    may_give_up = Bool()
    may_wait = Bool()
    full_hp = Int()
    lowest_level = Int()
    highest_level = Int()
    #: A hit's damage, by whether it is super effective and by what the levels alone would do.
    damage = Array(np.int8, 2, MAX_LEVEL_DAMAGE + 1)
    team_size = Array(np.int8, 2)
    #: The levels of the users' own teams, or zeros when teams are dealt.
    given_level = Array(np.int8, 2, TEAM_SIZE)
    is_rigged = Bool()
    #: What the Pokémon that is tried is then dealt, in place of each species and each level.
    tried_species = Array(np.int16, SPECIES)
    tried_level = Array(np.int8, MAX_LEVEL + 1)
    roster = Records(SpeciesStats, SPECIES)
    #: The first attacker's chance of winning a duel, by its damage and the other's.
    first_wins = Array(np.float64, MAX_DAMAGE + 1, MAX_DAMAGE + 1)


def build_table(options: DiceDuelOptions) -> Table:
    table = Table.blank()
    table.duels, table.may_give_up = options.duels, options.give_up
    table.may_wait, table.full_hp = options.may_wait, options.hp
    table.lowest_level, table.highest_level = options.lowest_level, options.highest_level
    for effective, by_level in product(range(2), range(1, MAX_LEVEL_DAMAGE + 1)):
        table.damage[effective, by_level] = options.damage(by_level, bool(effective))
    table.team_size[:] = TEAM_SIZE
    for seat, team in enumerate(options.teams or ()):
        table.team_size[seat] = len(team)
        table.given_level[seat, : len(team)] = [pokemon.level for pokemon in team]
    if isinstance(options, RiggedDuelOptions):
        table.is_rigged = True
        table.tried_species[:] = np.resize(options.species or np.arange(SPECIES), SPECIES)
        table.tried_level[:] = np.resize(options.levels or np.arange(MAX_LEVEL + 1), MAX_LEVEL + 1)
    chart = type_names()

    def as_set(types: Iterable[str]) -> int:
        return sum(1 << chart.index(name) for name in types)

    for kind, species in zip(table.roster, options.roster(), strict=False):
        kind.types = as_set(species.types)
        kind.weak_to = as_set(weaknesses(species.types, options.types_cancel))
        kind.type_numbers[: len(species.types)] = [chart.index(name) + 1 for name in species.types]
    for own, other in product(range(1, MAX_DAMAGE + 1), repeat=2):
        table.first_wins[own, other] = first_attacker_wins(own, other, options.hp)
    return table
