"""Dice Duel's options."""

from random import Random
from typing import Annotated, Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from ..contract import FromFile, Options
from ..errors import CardclashError
from ..userfiles.text import two_sources
from .files.teams import Team, read_team
from .species import Species, all_species

MAX_DUELS = 5


def _deal_team(rng: Random, other: Any) -> list[str]:
    """Of the other team's levels, as those of an ordinary deal may be no match for them."""
    levels = [pokemon.level for pokemon in read_team(other, "the team")]
    return [
        f"{rng.choice(all_species()).name}, {level}" for level in rng.sample(levels, len(levels))
    ]


TEAMS = FromFile("Team", "Dealt at random", per_seat=True, deal=_deal_team)


class DiceDuelOptions(Options):
    """The options of Dice Duel. Any files are read at once, so the fields hold no paths.

    Attributes:
        duels: The length of the series.
        teams: The two players' teams, or None to deal new ones for every game.
        give_up: Whether a trainer may give up a duel.
    """

    duels: Literal[1, 3, 5] = Field(
        default=1,
        description="The length of the series, at most the smaller team's size; "
        "5 in `dice_duel_tactical`",
    )
    teams: Annotated[tuple[Team, Team] | None, TEAMS] = Field(
        default=None,
        description="Two teams, as lists or files; without them, every game deals new ones",
    )
    give_up: bool = Field(default=False, description="Whether a trainer may give up a duel")

    @field_validator("duels", mode="before")
    @classmethod
    def _read_duels(cls, value: Any) -> Any:
        return int(value) if isinstance(value, str) and value.strip() in ("1", "3", "5") else value

    @field_validator("teams", mode="before")
    @classmethod
    def _read_teams(cls, value: Any) -> Any:
        if value is None:
            return None
        first, second = two_sources(value, "teams")
        return read_team(first, "team 1"), read_team(second, "team 2")

    @model_validator(mode="after")
    def _check_team_sizes(self) -> Self:
        if self.teams and (smaller := min(map(len, self.teams))) < self.duels:
            raise CardclashError(
                f"a series of {self.duels} needs {self.duels} Pokémon in each team, and one has "
                f"{smaller}: add Pokémon, or set duels to {3 if smaller >= 3 else 1}"
            )
        return self

    def roster(self) -> tuple[Species, ...]:
        """What a state's species numbers stand for: the 151, or the given teams' members."""
        if self.teams is None:
            return all_species()
        return tuple(Species(each.name, each.types) for team in self.teams for each in team)
