"""Cards and decks, as options and stored files hold them."""

import re
import unicodedata
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator

from ..errors import CardclashError, unknown
from ..userfiles.names import fold
from ..userfiles.place import Place, quoted
from ..validation import validate
from .effects import MAX_POINTS, Does, attack_effects, power_effect

MAX_DECK = 60
MAX_ATTACKS = 4
MAX_RETREAT = 9
MAX_CARDS = 5_000

TYPES = (
    "Colorless",
    "Fighting",
    "Fire",
    "Grass",
    "Lightning",
    "Psychic",
    "Water",
    "Darkness",
    "Metal",
    "Dragon",
    "Fairy",
)
TYPE_SPELLINGS = {name.lower(): name for name in TYPES} | {
    "colourless": "Colorless",
    "normal": "Colorless",
    "electric": "Lightning",
    "dark": "Darkness",
    "steel": "Metal",
}
FOSSIL_TRAINER = re.compile(r"\b(?:fossil|old amber)\b", re.IGNORECASE)


def _known_type(name: str) -> str:
    if name.lower() not in TYPE_SPELLINGS:
        raise unknown("type", name[:30], TYPES)
    return TYPE_SPELLINGS[name.lower()]


def _one_line(name: str) -> str:
    name = " ".join(name.split())
    if any(unicodedata.category(character) == "Cc" for character in name):
        raise CardclashError(f"the name {quoted(name)} has a control character")
    return name


Name = Annotated[str, Field(min_length=1, max_length=100), AfterValidator(_one_line)]
Types = tuple[Annotated[str, AfterValidator(_known_type)], ...]


class Model(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)


class Attack(Model):
    """An attack: its name, its printed damage, and its effects in the effect vocabulary."""

    name: Name
    damage: int = Field(default=0, ge=0, le=MAX_POINTS)
    effects: str = ""


class Power(Model):
    """A Pokémon Power: its name, and at most one effect in the effect vocabulary."""

    name: Name
    effect: str = ""


class Card(Model):
    """A Pokémon card.

    Attributes:
        id: What tells it from other cards of its name, such as `base1-46`.
        name: The Pokémon's name.
        hp: The damage that knocks it out.
        types: Its types, usually one.
        evolves_from: The name that must be played before it may fight, or empty for a Basic.
        weaknesses: The types that knock it out without a fight.
        resistances: The types that it knocks out without a fight, unless they resist it too.
        retreat: The cards that it costs to shuffle it back while it is locked.
        power: Its Pokémon Power, if it has one.
        attacks: Up to four attacks, in their printed order.

    Example:
        >>> from cardclash.envs.pokewar.cards import Card
        >>> Card(id="mine-1", name="Sparkmouse", hp=60, types=["electric"]).types
        ('Lightning',)
    """

    id: Name
    name: Name
    hp: int = Field(ge=1, le=MAX_POINTS)
    types: Types = Field(min_length=1)
    evolves_from: str = ""
    weaknesses: Types = ()
    resistances: Types = ()
    retreat: int = Field(default=0, ge=0, le=MAX_RETREAT)
    power: Power | None = None
    attacks: tuple[Attack, ...] = Field(default=(), max_length=MAX_ATTACKS)

    @model_validator(mode="after")
    def _check_effects(self) -> Self:
        if self.power:
            power_effect(self.power.effect)
        for attack in self.attacks:
            for effect in attack_effects(attack.effects):
                if effect.does == Does.BOOST and self.attack_named(effect.attack) is None:
                    raise CardclashError(f"the card has no attack {quoted(effect.attack)} to boost")
        return self

    def attack_named(self, name: str) -> int | None:
        """The place in `attacks` of the attack with that name, or None if there is none."""
        names = [fold(attack.name) for attack in self.attacks]
        return names.index(fold(name)) if fold(name) in names else None

    @property
    def is_basic(self) -> bool:
        """A Pokémon that evolves from a Trainer card counts as Basic."""
        return not self.evolves_from or FOSSIL_TRAINER.search(self.evolves_from) is not None


class Deck(Model):
    """A deck of Pokémon.

    Attributes:
        name: The theme deck's name, or the file's.
        counts: Each card's id with its number of copies.
    """

    name: str
    counts: tuple[tuple[str, Annotated[int, Field(ge=1, le=MAX_DECK)]], ...]


def make_card(fields: dict[str, Any], place: Place) -> Card:
    try:
        return validate(Card, fields, "the card's")
    except CardclashError as problem:
        raise place.error(str(problem)) from None
