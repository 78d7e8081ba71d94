"""Independent runs that differ only in their seeds."""

import tempfile
from collections.abc import Generator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from ...envs.errors import CardclashError, require_extra, whole_number
from ...envs.registry import set_up
from ...envs.runtime.processes import Job, open_workers
from ...envs.runtime.threads import thread_count
from ...envs.storage import write_file
from ..settings import settings_for
from ..train import require_training, train
from .curves import CURVES_FILE, draw_curves, panels_by_name
from .folder import LOCK_FILE, RUN_FILE, Run, check_unused
from .memory import check_training_memory
from .request import recorded_setup

MAX_SEEDS = 1000
#: In the metadata of a picture that a later run of the same command may replace.
CURVES_MARK = "Learning curves, by cardclash train --seeds"
EXPERIMENT = {"game", "game_version", "options", "settings", "opponents", "init", "shipped"}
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
) -> Generator[tuple[Path, Run], None, None]:
    """Train into `out/seed-N`, and yield each run in order."""
    require_training()
    require_extra("train", "drawing learning curves", "matplotlib")
    numbers = range(first_seed, first_seed + whole_number("--seeds", seeds, 1, MAX_SEEDS))
    folders = {seed: out / f"seed-{seed}" for seed in numbers}
    begun = {seed for seed, folder in folders.items() if resume and (folder / RUN_FILE).exists()}
    if (out / RUN_FILE).exists():
        raise CardclashError(f"{out} already holds a single run: choose another --out")
    for seed in folders.keys() - begun:
        check_unused(folders[seed])
    # Files are read here, as the workers of a cluster may not have them.
    setup = set_up(game, **options)
    arguments |= {name: setup.options_json[name] for name in options}
    one, settings = partial(train, setup.game, resume=resume, **arguments), arguments["settings"]
    if begun:  # The others get its record without its progress, so they repeat the experiment.
        first = Run.read(folders[min(begun)])
        setup, settings = recorded_setup(first, setup.game, {}), first.settings | settings
        for seed in folders.keys() - begun:
            Run(seed=seed, **first.model_dump(include=EXPERIMENT, exclude_unset=True)).write(
                folders[seed]
            )
    workers = 1 if ray else min(seeds, thread_count())
    if workers > 1:  # Each would find enough memory for itself, before any had taken it.
        check_training_memory(setup, settings_for(setup.game, settings), workers)

    def job(seed: int) -> Job:
        run, folder = partial(one, seed=seed), folders[seed]
        return (
            partial(_train_away, run, seed, _pack(folder))
            if ray
            else partial(run, folder.absolute())
        )

    def bring_back(result: tuple[int, Files]) -> None:
        seed, files = result
        _unpack(files, folders[seed])

    with open_workers(workers, ray, bring_back) as run_all:
        for folder, result in zip(folders.values(), run_all(map(job, numbers)), strict=True):
            if ray:
                bring_back(result)
            run = Run.read(folder)
            if run.steps < run.settings["steps"]:  # Its machine was told to stop.
                raise KeyboardInterrupt
            yield folder, run


def draw_seeds(runs: Sequence[Run], out: Path) -> Path:
    """Plot them in `curves.png`, or beside it if somebody else's file has that name."""
    path, number = out / CURVES_FILE, 1
    while path.exists() and not (path.is_file() and CURVES_MARK.encode() in path.read_bytes()):
        number += 1
        path = out / f"curves-{number}.png"
    draw_curves(panels_by_name({runs[0].game: runs}), path, metadata={"Title": CURVES_MARK})
    return path


def _train_away(job: Any, seed: int, files: Files) -> tuple[int, Files]:
    """On a machine that shares no disk with ours: the run folder travels there and back."""
    with tempfile.TemporaryDirectory(prefix="cardclash-") as name:
        _unpack(files, Path(name))
        with suppress(KeyboardInterrupt):  # It has saved.
            job(name)
        # The user may have changed the others meanwhile.
        return seed, dict(_pack(Path(name)).items() - files.items())


def _pack(folder: Path) -> Files:
    paths = (path for path in folder.rglob("*") if path.is_file() and path.name != LOCK_FILE)
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def _unpack(files: Files, folder: Path) -> None:
    for name in sorted(files, key=lambda name: name == RUN_FILE):
        write_file(folder / name, files[name])
