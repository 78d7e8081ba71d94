"""The list of checks."""

from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from ..envs.engine.setup import Setup
from ..envs.errors import note
from ..envs.registry import set_up
from ..factories import AnyGame
from . import adapter_checks, chance_checks, leak_checks, rules_checks
from .playthrough import check_playthrough
from .redeal_checks import check_redeal

#: Every check by name. Each takes a `Setup` (any env's `.setup`) and raises `AssertionError`.
CHECKS: dict[str, Callable[[Setup], None]] = {
    check.__name__.removeprefix("check_"): check
    for check in (
        rules_checks.check_declarations,
        rules_checks.check_plain_python,
        rules_checks.check_observations,
        rules_checks.check_cards_conserved,
        rules_checks.check_zero_sum,
        rules_checks.check_truncation,
        rules_checks.check_text,
        rules_checks.check_scenes,
        rules_checks.check_staging,
        leak_checks.check_no_leak,
        check_redeal,
        leak_checks.check_positions,
        chance_checks.check_outcomes,
        chance_checks.check_information_states,
        adapter_checks.check_pettingzoo,
        adapter_checks.check_gymnasium,
        adapter_checks.check_sb3,
        adapter_checks.check_uncompiled,
        adapter_checks.check_batch,
        adapter_checks.check_single_agent,
        adapter_checks.check_gymnasium_vector,
        adapter_checks.check_sb3_vector,
        adapter_checks.check_copies,
        adapter_checks.check_returned_arrays,
        adapter_checks.check_illegal_actions,
        adapter_checks.check_other_process,
    )
}


def checks_for(setup: Setup, golden: str | Path | None) -> dict[str, Callable[[Setup], None]]:
    checks = dict(CHECKS)
    if find_spec("sb3_contrib") is None:
        for name in [name for name in checks if "sb3" in name]:
            note(f"the check {name} was skipped: it needs the 'train' extra")
            del checks[name]
    if golden is not None:
        checks["playthrough"] = lambda setup: check_playthrough(setup, golden)
    return checks


def check_game(game: AnyGame, *, golden: str | Path | None = None, **options: Any) -> None:
    """Run the conformance suite, as `cardclash check` does. The first failure raises.

    Args:
        game: An id, a `Game`, or an env's `setup`.
        golden: A file with a playthrough to compare with, as for `check_playthrough`.
        **options: The game's options.

    Example:
        >>> from cardclash.testing import check_game
        >>> check_game("combat", hand_size=3)  # doctest: +SKIP
    """
    setup = set_up(game, **options)
    for name, check in checks_for(setup, golden).items():
        try:
            check(setup)
        except Exception as error:
            error.add_note(f"{setup.game.id} failed the conformance check {name!r}")
            raise
