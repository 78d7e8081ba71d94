"""A position of Dice Duel, written down."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field

from ..contract import Part, Position
from ..contract.position import Name, number_of, require
from ..userfiles.place import Place
from ..userfiles.pokemon_names import refuse_absent_pokemon
from .files.teams import MAX_LEVEL, TEAM_SIZE
from .odds import MAX_HP
from .options import MAX_DUELS, DiceDuelOptions
from .rules import is_fresh, wins_needed, work_out_damage
from .state import NOT_CALLED, Phase, State
from .table import Table


class Member(Part):
    """A Pokémon of a team."""

    name: Name
    """One of the first 151 species, or as the option `teams` has it."""
    level: int = Field(ge=1, le=MAX_LEVEL)
    has_fought: bool = False
    """Whether it was called in an earlier duel."""
    hp: Annotated[int, Field(ge=0, le=MAX_HP)] | None = None
    """Only for the one that is called in this duel: the HP that it has left."""


class DiceDuelPosition(Position):
    """Nothing is hidden, so both seats know the same."""

    to_move: Literal[0, 1]
    teams: list[Annotated[list[Member], Field(max_length=TEAM_SIZE)]] = Field(
        min_length=2, max_length=2
    )
    """By seat, in the order of the actions `call_0` to `call_5`."""
    wins: list[Annotated[int, Field(ge=0, le=MAX_DUELS)]] = Field(min_length=2, max_length=2)
    """The duels that each seat has won."""
    opener_waited: bool
    """Whether the opener has just waited, so that the other trainer must call."""

    @classmethod
    def of(cls, state: State, table: Table, options: DiceDuelOptions, **common: Any) -> Self:
        roster = options.roster()

        def member(seat: int, place: int) -> Member:
            is_called = state.called[seat] == place
            return Member(
                name=roster[state.species[seat, place]].name,
                level=state.level[seat, place],
                has_fought=not (is_called or is_fresh(state, seat, place)),
                hp=state.hp[seat] if is_called else None,
            )

        return cls(
            to_move=1 if state.player else 0,
            teams=[[member(seat, at) for at in range(table.team_size[seat])] for seat in range(2)],
            wins=state.wins.tolist(),
            opener_waited=state.phase == Phase.MUST_CALL,
            **common,
        )

    def fill(self, state: State, table: Table, options: DiceDuelOptions) -> None:
        needed = wins_needed(table)
        require(self.ending or max(self.wins) < needed, "wins", f"{needed} wins end the game")
        state.player, state.wins[:] = self.to_move, self.wins
        for seat in range(2):
            self._fill_team(seat, state, table, options)
        work_out_damage(state, table)
        callers = [seat for seat in range(2) if state.called[seat] != NOT_CALLED]
        require(callers != [self.to_move], "to_move", "this seat has called, so the other answers")
        require(not (callers and self.opener_waited), "opener_waited", "somebody has called since")
        require(options.may_wait or not self.opener_waited, "opener_waited", "may_wait is off")
        waiting = Phase.MUST_CALL if self.opener_waited else Phase.OPENING
        state.phase = (waiting, Phase.ANSWERING, Phase.FIGHTING)[len(callers)]
        is_unhurt = len(callers) != 1 or state.hp[callers[0]] == options.hp
        require(is_unhurt, "teams", f"a Pokémon has {options.hp} hp until both are called")

    def _fill_team(self, seat: int, state: State, table: Table, options: DiceDuelOptions) -> None:
        team = self.teams[seat]
        size = table.team_size[seat]
        names = [each.name for each in options.roster()]
        problem = f"it must have {size} Pokémon, not {len(team)}"
        require(len(team) == size, f"teams[{seat}]", problem)
        fought = sum(each.has_fought for each in team)
        fits_wins = self.ending or fought == sum(self.wins)
        require(fits_wins, f"teams[{seat}]", "one has_fought for each duel in wins")
        state.called[seat] = NOT_CALLED
        for place, member in enumerate(team):
            field = f"teams[{seat}][{place}]"
            advice = "it is not loaded; give it in the option teams, with its types"
            refuse_absent_pokemon(member.name, names, Place(f"position.{field}.name"), advice)
            species = number_of(member.name, names, "Pokémon", f"{field}.name")
            if options.teams:
                given, own = options.teams[seat][place], seat * table.team_size[0] + place
                is_same = (names[species], member.level) == (given.name, given.level)
                require(is_same, field, f"the option teams has {given.name} {given.level} here")
                species = own
            state.species[seat, place], state.level[seat, place] = species, member.level
            if member.hp is not None:
                is_free = state.called[seat] == NOT_CALLED and not member.has_fought
                require(is_free, f"{field}.hp", "only one that has not fought can be called")
                require(member.hp or self.ending, f"{field}.hp", "at 0 its duel is over")
                require(member.hp <= options.hp, f"{field}.hp", f"it has at most {options.hp}")
                state.called[seat], state.hp[seat] = place, member.hp
            elif not member.has_fought:
                state.fresh[seat] |= 1 << place
