"""Independent runs that differ only in their seeds."""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from ..arena.workers import Job, open_workers
from ..envs.engine.threads import thread_count
from ..envs.errors import CardclashError, require_extra, whole_number
from ..envs.registry import find_game, set_up
from ..envs.storage import write_file
from .curves import CURVES_FILE, draw_curves
from .run_folder import LOCK_FILE, RUN_FILE, Run, check_unused
from .start import require_training, train

MAX_SEEDS = 1000
Files = dict[str, bytes]


def train_seeds(
    game: str,
    out: Path,
    seeds: int,
    first_seed: int,
    resume: bool,
    ray: str | None,
    options: dict[str, Any],
    **arguments: Any,
) -> Iterator[tuple[Path, Run]]:
    """Train into `out/seed-N`, yield each run in order, and draw their learning curves."""
    require_training()
    require_extra("train", "drawing learning curves", "matplotlib")
    numbers = range(first_seed, first_seed + whole_number("--seeds", seeds, 1, MAX_SEEDS))
    folders = {seed: out / f"seed-{seed}" for seed in numbers}
    begun = {seed for seed, folder in folders.items() if resume and (folder / RUN_FILE).exists()}
    if resume and not begun:
        raise CardclashError(f"{out} holds no seeds to resume; start them without --resume")
    if (out / RUN_FILE).exists():
        raise CardclashError(f"{out} already holds a single run: choose another --out")
    for seed in folders.keys() - begun:
        check_unused(folders[seed])
    # Files are read here, as the workers of a cluster may not have them.
    resolved = set_up(game, **options).options_json
    arguments |= {name: resolved[name] for name in options}
    if begun:  # Seeds that have not begun must repeat the same experiment.
        first = Run.read(folders[min(begun)])
        arguments = first.options | arguments
        arguments["settings"] = first.settings | arguments["settings"]
        arguments["opponents"] = arguments["opponents"] or first.opponents
        arguments["init"] = arguments["init"] or (first.init or {}).get("spec")
    one = partial(train, find_game(game), **arguments)

    def job(seed: int) -> Job:
        run, folder = partial(one, seed=seed, resume=seed in begun), folders[seed]
        return partial(_train_away, run, _pack(folder)) if ray else partial(run, folder.absolute())

    runs = []
    with open_workers(1 if ray else min(seeds, thread_count()), ray) as run_all:
        for folder, result in zip(folders.values(), run_all(map(job, numbers)), strict=True):
            if ray:
                _unpack(result, folder)
            runs.append(Run.read(folder))
            yield folder, runs[-1]
    draw_curves({game: runs}, out / CURVES_FILE)


def _train_away(job: Any, files: Files) -> Files:
    """On a machine that shares no disk with ours: the run folder travels there and back."""
    with tempfile.TemporaryDirectory(prefix="cardclash-") as name:
        _unpack(files, Path(name))
        job(name)
        return _pack(Path(name))


def _pack(folder: Path) -> Files:
    paths = (path for path in folder.rglob("*") if path.is_file() and path.name != LOCK_FILE)
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def _unpack(files: Files, folder: Path) -> None:
    for name in sorted(files, key=lambda name: name == RUN_FILE):
        write_file(folder / name, files[name])
