"""The rules of Dice Duel."""

from ..contract import Cells, Log, below, emit, lose, open_stream, roll, rule
from .files.teams import TEAM_SIZE
from .odds import MAX_LEVEL_DAMAGE
from .options import MAX_DUELS
from .species import SPECIES
from .state import NOT_CALLED, Action, Happening, Phase, State
from .table import SpeciesStats, Table

TEAM_STREAM, FIRST_DICE_STREAM = 0, 1


@rule
def is_super_effective(attacker: SpeciesStats, defender: SpeciesStats) -> bool:
    return attacker.types & defender.weak_to != 0


@rule
def damage_of_hit(
    table: Table, attacker: SpeciesStats, level: int, defender: SpeciesStats, defender_level: int
) -> int:
    by_level = 1
    for times in range(2, MAX_LEVEL_DAMAGE + 1):
        by_level += level >= times * defender_level
    damage: int = table.damage[int(is_super_effective(attacker, defender)), by_level]
    return damage


@rule
def reset(state: State, table: Table, log: Log) -> None:
    open_stream(state, TEAM_STREAM, 0)
    for seat in range(2):
        state.fresh[seat] = (1 << table.team_size[seat]) - 1
        for place in range(table.team_size[seat]):
            species, level = seat * table.team_size[0] + place, table.given_level[seat, place]
            if level == 0:
                species = below(state, SPECIES)
                levels = table.highest_level - table.lowest_level + 1
                level = table.lowest_level + below(state, levels)
            if table.is_rigged and place == 0 and seat == state.seed & 1:
                species, level = table.tried_species[species], table.tried_level[level]
            state.species[seat, place], state.level[seat, place] = species, level
            emit(log, Happening.JOINS, seat, species, level)
    work_out_damage(state, table)
    begin_duel(state, 0, log)


@rule
def work_out_damage(state: State, table: Table) -> None:
    for seat in range(2):
        for place in range(table.team_size[seat]):
            attacker, level = table.roster[state.species[seat, place]], state.level[seat, place]
            for target in range(table.team_size[1 - seat]):
                defender = table.roster[state.species[1 - seat, target]]
                other_level = state.level[1 - seat, target]
                damage = damage_of_hit(table, attacker, level, defender, other_level)
                state.damage[seat, place, target] = damage


@rule
def duels_fought(state: State) -> int:
    return int(state.wins[0] + state.wins[1])


@rule
def wins_needed(table: Table) -> int:
    return table.duels // 2 + 1


@rule
def is_fresh(state: State, seat: int, place: int) -> bool:
    return bool(state.fresh[seat] >> place & 1)


@rule
def begin_duel(state: State, opener: int, log: Log) -> None:
    state.player, state.phase = opener, Phase.OPENING
    for seat in range(2):
        state.called[seat] = NOT_CALLED
        state.hp[seat] = state.rolls[seat] = 0
    emit(log, Happening.DUEL_BEGINS, opener, duels_fought(state) + 1)


@rule
def legal(state: State, table: Table, mask: Cells) -> None:
    if state.phase == Phase.FIGHTING:
        mask[Action.ATTACK] = 1
        mask[Action.GIVE_UP] = table.may_give_up
        return
    for place in range(TEAM_SIZE):
        mask[place] = is_fresh(state, state.player, place)
    mask[Action.WAIT] = table.may_wait and state.phase == Phase.OPENING


@rule
def apply(state: State, table: Table, action: int, log: Log) -> None:
    seat = state.player
    state.player = 1 - seat
    if action == Action.ATTACK:
        attack(state, seat, log)
        if state.hp[1 - seat] == 0:
            end_duel(state, table, 1 - seat, Happening.KNOCKED_OUT, log)
    elif action == Action.GIVE_UP:
        end_duel(state, table, seat, Happening.GIVES_UP, log)
    elif action == Action.WAIT:
        state.phase = Phase.MUST_CALL
        emit(log, Happening.WAITS, seat)
    else:
        call(state, table, seat, action, log)


@rule
def call(state: State, table: Table, seat: int, place: int, log: Log) -> None:
    state.fresh[seat] &= ~(1 << place)
    state.called[seat], state.hp[seat] = place, table.full_hp
    state.phase = Phase.FIGHTING if state.phase == Phase.ANSWERING else Phase.ANSWERING
    emit(log, Happening.CALLS, seat, state.species[seat, place], state.level[seat, place])


@rule
def attack(state: State, seat: int, log: Log) -> None:
    # A seat's rolls in a duel are the same whoever was called and whoever attacks first.
    open_stream(
        state, FIRST_DICE_STREAM + seat * MAX_DUELS + duels_fought(state), state.rolls[seat]
    )
    state.rolls[seat] += 1
    die = roll(state)
    hits = die % 2
    damage = hits * state.damage[seat, state.called[seat], state.called[1 - seat]]
    state.hp[1 - seat] = max(state.hp[1 - seat] - damage, 0)
    if log.recording:
        outcome = Happening.HITS if hits else Happening.MISSES
        attacker = state.species[seat, state.called[seat]]
        emit(log, outcome, seat, attacker, die, damage, state.hp[1 - seat])


@rule
def end_duel(state: State, table: Table, loser: int, how: Happening, log: Log) -> None:
    emit(log, how, loser, state.species[loser, state.called[loser]])
    state.wins[1 - loser] += 1
    emit(log, Happening.WINS_DUEL, 1 - loser, state.wins[1 - loser])
    if state.wins[1 - loser] == wins_needed(table):
        lose(state, table, loser)
    else:
        begin_duel(state, loser, log)
