"""Other cards and other house rules, so that a network does not learn one game by heart."""

from contextlib import suppress
from typing import Any

import numpy as np

from ...envs.engine.setup import Setup
from ...envs.errors import CardclashError
from ...envs.validation import choices_of

#: The sets that `varied_share` draws from. Later seeds are left for testing.
TRAINING_SEEDS = "0..99999999"
#: These are no house rules.
KEPT_OPTIONS = ("players", "max_steps", "card_effects")
#: The chance that a rule is drawn anew, and the draws after which the usual rules will do.
CHANGED, TRIES = 0.3, 20


def with_generated_cards(setup: Setup) -> Setup:
    if setup.options_json["card_seeds"]:
        return setup
    kept = {name: each for name, each in setup.options_json.items() if name != "cards"}
    return Setup.of(setup.game, setup.compiled, **kept | {"card_seeds": TRAINING_SEEDS})


def with_house_rules(setup: Setup, rng: np.random.Generator) -> Setup:
    """A random mix that the same network can play. Options that were set stay as they are."""
    fields, given = type(setup.options).model_fields, setup.options_json
    free = {
        name: values
        for name, field in fields.items()
        if name not in KEPT_OPTIONS
        and given[name] == field.default
        and (values := choices_of(field))
    }
    for _ in range(TRIES):
        drawn = {name: values[int(rng.integers(len(values)))] for name, values in free.items()}
        changes: dict[str, Any] = {name: drawn[name] for name in drawn if rng.random() < CHANGED}
        with suppress(CardclashError):
            other = Setup.of(setup.game, setup.compiled, **given | changes)
            if (other.layout.slices, other.action_names) == (
                setup.layout.slices,
                setup.action_names,
            ):
                return other
    return setup
