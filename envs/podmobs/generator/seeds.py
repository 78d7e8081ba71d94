"""The option `card_seeds`: which sets games draw from."""

import re
from collections.abc import Iterable
from numbers import Integral

from ...errors import CardclashError
from ...userfiles.place import quoted
from .sets import LAST_SEED

MAX_RUNS, MAX_SEEDS = 256, 2**32
RUN = re.compile(r"(\d{1,19})(?:\s*\.\.\s*(\d{1,19}))?")


def seed_runs(given: object) -> list[range]:
    """Seeds as runs of neighbours, in order, from a number, text such as `1,5..9`, or a list."""
    runs: list[range] = []
    for run in sorted(_listed(given), key=lambda run: run.start):
        if runs and run.start <= runs[-1].stop:
            runs[-1] = range(runs[-1].start, max(runs[-1].stop, run.stop))
        else:
            runs.append(run)
    if not runs:
        raise CardclashError("card_seeds lists no seed")
    if len(runs) > MAX_RUNS or sum(run.stop - run.start for run in runs) > MAX_SEEDS:
        raise CardclashError(
            f"card_seeds takes up to {MAX_SEEDS:,} seeds, in up to {MAX_RUNS} unbroken runs"
        )
    return runs


def _listed(given: object) -> Iterable[range]:
    if isinstance(given, range) and given.step == 1:
        return [_run(f"{given.start}..{given.stop - 1}")]
    if isinstance(given, range):
        given = given[: MAX_RUNS + 1]
    if isinstance(given, str | Integral):
        given = str(given).split(",")
    return map(_run, given) if isinstance(given, Iterable) else [_run(given)]


def _run(given: object) -> range:
    found = RUN.fullmatch(str(given).strip())
    first, last = (int(found[1]), int(found[2] or found[1])) if found else (1, 0)
    if not first <= last <= LAST_SEED:
        raise CardclashError(
            f"card_seeds takes seeds from 0 up, such as 7 or 0..99999, not {quoted(given)}"
        )
    return range(first, last + 1)


def seeds_text(runs: Iterable[range]) -> str:
    return ",".join(f"{run[0]}..{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)
