"""`--sweep`: a setting for each value of a card's number."""

import math
import re
from collections.abc import Sequence
from itertools import product
from typing import Any

from ...envs.engine.setup import Setup
from ...envs.errors import CardclashError
from ...envs.registry import set_up

MOST_VALUES, MOST_COLUMNS = 20, 100
WHOLE = r"\s*(-?\d{1,9})\s*"


def _read_sweep(text: Any) -> tuple[str, str, Sequence[int]]:
    """The card, the number and the values in `Riftfang.attack=6..11`."""
    target, _, given = str(text).rpartition("=")
    card, _, number = (part.strip() for part in target.rpartition("."))
    values: Sequence[int] = ()
    if span := re.fullmatch(rf"{WHOLE}\.\.{WHOLE}(?::\s*([1-9]\d{{0,8}})\s*)?", given):
        values = range(int(span[1]), int(span[2]) + 1, int(span[3] or 1))
    elif all(re.fullmatch(WHOLE, each) for each in given.split(",")):
        values = list(dict.fromkeys(map(int, given.split(","))))
    if not (card and number and values):
        raise CardclashError(
            "a sweep is CARD.NUMBER=LOW..HIGH, where the values may also be LOW..HIGH:STEP or a "
            f"list such as 6,8,10; not {text!r}"
        )
    if len(values) > MOST_VALUES:
        raise CardclashError(
            f"a sweep takes at most {MOST_VALUES} values, not {len(values):,}: add a :STEP"
        )
    return card, number.lower(), values


def swept_settings(
    texts: Sequence[Any], given: Setup, options: dict[str, Any]
) -> tuple[dict[str, Setup], list[dict[str, Any]]]:
    """A column for each combination of values, by its label, and what each sweep changes."""
    if (edit_card := given.game.edit_card) is None:
        raise CardclashError(f"{given.game.name} has no cards whose numbers can be swept")
    cards, numbers, values = zip(*map(_read_sweep, texts), strict=True)
    if (count := math.prod(map(len, values))) > MOST_COLUMNS:
        raise CardclashError(
            f"these sweeps make {count:,} combinations; {MOST_COLUMNS} is the most"
        )
    columns, sweeps = list(product(*values)), dict[str, dict[str, Any]]()
    for card, number, taken in zip(cards, numbers, zip(*columns, strict=True), strict=True):
        edit = edit_card(given.options, card, number, taken[0])
        if (name := f"{edit.name}.{number}") in sweeps:
            raise CardclashError(f"{name} is swept twice; give all its values in one sweep")
        sweeps[name] = {"kind": edit.kind, "name": edit.name, "number": number, "values": [*taken]}
    setups = {}
    for column in columns:
        setup, changed = given, dict(options)
        for card, number, value in zip(cards, numbers, column, strict=True):
            changed |= edit_card(setup.options, card, number, value).options
            setup = set_up(given.game, **changed)
        setups[" ".join(map("{}={}".format, sweeps, column))] = setup
    return setups, list(sweeps.values())
