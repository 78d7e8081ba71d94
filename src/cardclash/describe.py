"""A game's options, actions and observation as tables, for the docs and `cardclash games`."""

import re
from collections.abc import Callable
from itertools import groupby

import numpy as np

from .envs.engine.setup import Setup
from .envs.validation import allowed_values

Rows = list[list[str]]


def options_table(setup: Setup) -> Rows:
    rows = [["Option", "Default", "Values", "Meaning"]]
    fields = type(setup.options).model_fields
    for name in sorted(fields, key=lambda name: name == "max_steps"):
        value = getattr(setup.options, name)
        default = f"`{value}`" if isinstance(value, int | float | str) else ""
        field = fields[name]
        rows.append([f"`{name}`", default, allowed_values(field) or "", field.description or ""])
    return rows


def actions_table(setup: Setup) -> Rows:
    """Numbered families such as `play_0` to `play_4` take one row."""
    rows = [["Id", "Action"]]
    numbered = enumerate(setup.action_names)
    for _, family in groupby(numbered, key=lambda action: re.sub(r"\d+", "#", action[1])):
        (first, first_name), *others = family
        if others:
            last, last_name = others[-1]
            rows.append([f"{first}–{last}", f"`{first_name}` to `{last_name}`"])
        else:
            rows.append([str(first), f"`{first_name}`"])
    return rows


def observation_table(setup: Setup) -> Rows:
    rows = [["Field", "Slice", "Shape", "Range", "Unit", "Meaning"]]
    for name, feature in setup.layout.features.items():
        part = setup.layout.slices[name]
        units = np.unique(feature.unit)
        rows.append(
            [
                f"`{name}`",
                f"{part.start}:{part.stop}",
                " × ".join(map(str, feature.shape or (1,))),
                f"{np.min(feature.low):g} to {np.max(feature.high):g}",
                f"{units[0]:g}" if len(units) == 1 else "by column",
                feature.doc,
            ]
        )
    return rows


TABLES: dict[str, Callable[[Setup], Rows]] = {
    "options": options_table,
    "actions": actions_table,
    "observation": observation_table,
}
