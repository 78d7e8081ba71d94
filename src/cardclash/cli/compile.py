"""`cardclash compile`."""

import time
from collections import defaultdict
from functools import partial
from typing import Annotated, Any

import typer

from ..compiling import compile_game
from ..envs.engine.setup import Setup
from ..envs.runtime.processes import open_workers
from ..envs.runtime.threads import thread_count
from . import arguments


def compile(
    games: arguments.GameNames = None,
    option: arguments.GameOptions = None,
    workers: Annotated[
        int | None, typer.Option(help="Games to compile at once. [default: one per core]")
    ] = None,
) -> None:
    """Compile games now, as for a container image or a cluster, so that no first use waits."""
    by_rules: dict[Any, list[Setup]] = defaultdict(list)
    for setup in arguments.setups_of(games, option):
        by_rules[setup.dynamics].append(setup)
    # Larger games first, so that no core is left with one at the end.
    families = sorted(by_rules.values(), key=lambda family: -family[0].layout.size)
    workers = min(thread_count() if workers is None else workers, len(families))
    with open_workers(workers) as run_all:
        for report in run_all(partial(_compile_family, family) for family in families):
            print(report, flush=True)


def _compile_family(setups: list[Setup]) -> str:
    """Ids with the same rules share their code, so one process takes them all."""
    start = time.monotonic()
    for setup in setups:
        compile_game(setup)
    return f"{', '.join(each.game.id for each in setups)}: {time.monotonic() - start:.0f} s"
