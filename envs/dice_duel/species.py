"""The first 151 species and the type chart."""

import csv
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from math import prod

SPECIES, TYPES = 151, 18
MULTIPLIERS = {"double against": 2.0, "half against": 0.5, "nothing against": 0.0}


@dataclass(frozen=True)
class Species:
    name: str
    types: tuple[str, ...]


def _rows(file: str) -> Iterable[dict[str, str]]:
    return csv.DictReader(files(__package__).joinpath(file).read_text("utf-8").splitlines())


@cache
def all_species() -> tuple[Species, ...]:
    return tuple(
        Species(row["name"], tuple(row["types"].split("/"))) for row in _rows("species.csv")
    )


@cache
def type_chart() -> dict[str, dict[str, float]]:
    """The multipliers other than 1, by the attacking and then the defending type."""
    return {
        row["attack"]: {
            defence: multiplier
            for column, multiplier in MULTIPLIERS.items()
            for defence in row[column].split()
        }
        for row in _rows("type_chart.csv")
    }


def type_names() -> list[str]:
    return list(type_chart())


@cache
def weaknesses(types: tuple[str, ...], types_cancel: bool) -> tuple[str, ...]:
    """The attacking types that are super effective against a Pokémon of these types."""
    combined = prod if types_cancel else max
    return tuple(
        attack
        for attack, against in type_chart().items()
        if combined([against.get(defence, 1) for defence in types]) > 1
    )
