"""`Riftfang.attack=6..11`: one number of one card, at several values."""

import re
from typing import Any, NamedTuple

from ...envs.contract import Edit
from ...envs.engine.setup import Setup
from ...envs.errors import CardclashError

MOST_VALUES = 20
WHOLE = r"\s*(-?\d{1,9})\s*"


class Sweep(NamedTuple):
    number: str
    #: By value.
    edits: dict[int, Edit]

    def describe(self) -> dict[str, Any]:
        edit = next(iter(self.edits.values()))
        return {
            "kind": edit.kind,
            "name": edit.name,
            "number": self.number,
            "values": [*self.edits],
        }


def read_sweep(text: Any, setup: Setup) -> Sweep:
    edit_card = setup.game.edit_card
    if edit_card is None:
        raise CardclashError(f"{setup.game.name} has no cards whose numbers can be swept")
    target, _, given = str(text).rpartition("=")
    card, _, number = (part.strip() for part in target.rpartition("."))
    values: Any = ()
    if span := re.fullmatch(rf"{WHOLE}\.\.{WHOLE}(?::\s*([1-9]\d{{0,8}})\s*)?", given):
        values = range(int(span[1]), int(span[2]) + 1, int(span[3] or 1))
    elif all(re.fullmatch(WHOLE, each) for each in given.split(",")):
        values = list(map(int, given.split(",")))
    if not (card and number and values):
        raise CardclashError(
            "a sweep is CARD.NUMBER=LOW..HIGH, where the values may also be LOW..HIGH:STEP or a "
            f"list such as 6,8,10; not {text!r}"
        )
    if len(values) > MOST_VALUES:
        raise CardclashError(
            f"a sweep takes at most {MOST_VALUES} values, not {len(values):,}: add a :STEP"
        )
    number = number.lower()
    return Sweep(number, {value: edit_card(setup.options, card, number, value) for value in values})
