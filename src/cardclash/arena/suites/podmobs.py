"""`unseen-cards-v1`: Podmobs on generated sets that training never draws."""

from collections.abc import Mapping
from typing import Any

from ...envs.podmobs import generate_cards
from ...envs.podmobs.cards import as_document
from ...envs.podmobs.generator.seeds import seed_runs
from .definition import FIRST_SEED, Suite, Task

#: By a set's seed, its effects.
SETS = {FIRST_SEED + place: "basic" if place < 32 else "all" for place in range(64)}


def _leaks(options: Mapping[str, Any]) -> bool:
    """A seed counts with either kind of effects, as its two sets may share cards."""
    if seeds := options.get("card_seeds"):
        return any(seed in run for run in seed_runs(seeds) for seed in SETS)
    sets = (as_document(generate_cards(*each)) for each in SETS.items())
    return bool(options.get("cards")) and options["cards"] in sets


UNSEEN_CARDS_V1 = Suite(
    "unseen-cards-v1",
    "Podmobs on 64 generated card sets that training never draws",
    tuple(
        Task(
            str(seed),
            "podmobs_open-v0",
            seed,
            {"card_seeds": seed, "card_effects": effects},
            f"{effects} effects",
        )
        for seed, effects in SETS.items()
    ),
    games=512,
    noun="set",
    is_sample=True,
    leaks=_leaks,
)
