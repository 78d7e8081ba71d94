"""Dice Duel's options."""

from random import Random
from typing import Annotated, Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from ..contract import FromFile, Options
from ..errors import CardclashError
from ..userfiles.text import two_sources
from .files.teams import MAX_LEVEL, Team, read_team
from .odds import MAX_HP, MAX_LEVEL_DAMAGE, USUAL_HP
from .species import Species, all_species

MAX_DUELS = 5
SUPER_EFFECTIVE_DAMAGE = 2
LOWEST_LEVEL, HIGHEST_LEVEL = 5, 50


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
        hp: What every Pokémon starts with.
        level_and_type: How the damage for a higher level and for being super effective combine.
        types_cancel: Whether one of a defender's types can cancel a weakness of the other.
        may_wait: Whether the opener may make the other trainer call first.
        lowest_level: Of a Pokémon that is dealt.
        highest_level: Likewise.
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
    hp: int = Field(
        default=USUAL_HP, ge=1, le=MAX_HP, description="The HP that every Pokémon starts with"
    )
    level_and_type: Literal["larger", "add", "multiply"] = Field(
        default="larger",
        description="How the damage for a higher level and for being super effective combine",
    )
    types_cancel: bool = Field(
        default=True,
        description="Whether one of a defender's two types can cancel a weakness of the other",
    )
    may_wait: bool = Field(
        default=True, description="Whether the opener may wait, and so make the other call first"
    )
    lowest_level: int = Field(
        default=LOWEST_LEVEL, ge=1, le=MAX_LEVEL, description="The lowest level in dealt teams"
    )
    highest_level: int = Field(
        default=HIGHEST_LEVEL, ge=1, le=MAX_LEVEL, description="The highest level in dealt teams"
    )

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

    @model_validator(mode="after")
    def _check_levels(self) -> Self:
        if self.lowest_level > self.highest_level:
            raise CardclashError(
                f"option lowest_level, {self.lowest_level}, is above "
                f"option highest_level, {self.highest_level}"
            )
        if self.teams and (self.lowest_level, self.highest_level) != (LOWEST_LEVEL, HIGHEST_LEVEL):
            raise CardclashError(
                "your own teams have their own levels, so leave "
                f"option lowest_level at {LOWEST_LEVEL} and option highest_level at {HIGHEST_LEVEL}"
            )
        return self

    def damage(self, by_level: int, super_effective: bool) -> int:
        """Work out what a hit takes off.

        Args:
            by_level: What it does by the levels alone, from 1 to 4.
            super_effective: Whether the attacker is.

        Returns:
            The damage.
        """
        if not super_effective:
            return by_level
        if by_level == 1 or self.level_and_type == "larger":
            return max(by_level, SUPER_EFFECTIVE_DAMAGE)
        if self.level_and_type == "add":
            return by_level + SUPER_EFFECTIVE_DAMAGE
        return by_level * SUPER_EFFECTIVE_DAMAGE

    @property
    def highest_damage(self) -> int:
        """The most that a hit can take off."""
        return self.damage(MAX_LEVEL_DAMAGE, super_effective=True)

    def roster(self) -> tuple[Species, ...]:
        """What a state's species numbers stand for: the 151, or the given teams' members."""
        if self.teams is None:
            return all_species()
        return tuple(Species(each.name, each.types) for team in self.teams for each in team)


class RiggedDuelOptions(DiceDuelOptions):
    """For a balance study: one seat's first Pokémon is dealt from these, where any are given."""

    species: tuple[int, ...] = ()
    levels: tuple[int, ...] = ()
