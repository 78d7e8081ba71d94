"""The suites by name. `tests/arena/test_suites.py` keeps each one as it was released."""

from ...envs.errors import unknown
from .definition import FIRST_SEED, Suite, Task
from .podmobs import UNSEEN_CARDS_V1

_CLASSIC_GAMES: dict[str, dict[str, str]] = {
    "combat": {},
    "warriors": {},
    "warriors_tactical": {},
    "dice_duel": {},
    "dice_duel_tactical": {},
    "pokewar": {},
    "pokewar_tactical": {},
    "podmobs": {},
    "podmobs_open": {"cards": "carnival"},
}
CLASSIC_V1 = Suite(
    "classic-v1",
    "The nine shipped ids, with their shipped cards",
    tuple(
        Task(name, f"{name}-v0", FIRST_SEED + 100 + place, options)
        for place, (name, options) in enumerate(_CLASSIC_GAMES.items())
    ),
    games=8192,
    noun="id",
)
SUITES = {suite.name: suite for suite in (CLASSIC_V1, UNSEEN_CARDS_V1)}


def find_suite(name: object) -> Suite:
    """Only by its whole name, so that a score is never quoted without the version."""
    if not isinstance(name, str) or name not in SUITES:
        raise unknown("suite", name, SUITES)
    return SUITES[name]
