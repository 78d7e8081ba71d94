"""The run folder. `run.json` is written last and names the files of one consistent save."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from pydantic import BaseModel, ValidationError

from ..envs.errors import CardclashError
from ..envs.storage import PARTIAL_SUFFIX, check_format, write_file

RUN_FORMAT = 1
RUN_FILE, LOCK_FILE, MODEL_FILE = "run.json", ".lock", "model.zip"


class Save(BaseModel):
    steps: int
    #: Its checkpoint in the pool.
    file: str
    #: Against each baseline.
    scores: dict[str, float]
    exploitability: float | None = None

    @property
    def merit(self) -> float:
        if self.exploitability is not None:
            return -self.exploitability
        return sum(self.scores.values()) / len(self.scores)


class Run(BaseModel):
    format_version: int = RUN_FORMAT
    game: str
    game_version: int
    options: dict[str, Any]
    seed: int
    settings: dict[str, Any]
    opponents: list[str]
    #: The `spec` and `sha256` of the checkpoint that it began from, and that one's `training`.
    init: dict[str, Any] | None = None
    #: The command that began the run, then each that resumed it.
    commands: list[str] = []
    steps: int = 0
    seconds: float = 0
    #: The file with the weights and the optimiser; None before the first save.
    state: str | None = None
    pool: list[Save] = []
    #: The steps of the save that `policy.safetensors` is a copy of.
    best_steps: int = 0
    league: dict[str, list[float]] = {}

    @property
    def best(self) -> Save:
        return next(save for save in self.pool if save.steps == self.best_steps)

    def write(self, folder: Path) -> None:
        write_file(folder / RUN_FILE, self.model_dump_json(indent=1))
        for stale in (*folder.glob("state-*.safetensors"), *folder.rglob(f".*{PARTIAL_SUFFIX}")):
            if stale.name != self.state:
                stale.unlink()

    @classmethod
    def read(cls, folder: Path) -> "Run":
        path = folder / RUN_FILE
        if not path.is_file():
            has_seeds = any(folder.glob(f"seed-*/{RUN_FILE}"))
            advice = (
                "add --seeds to resume its seeds" if has_seeds else "start one without --resume"
            )
            raise CardclashError(f"{folder} holds no run to resume; {advice}")
        try:
            fields = dict(json.loads(path.read_bytes()))
            check_format(path, fields.get("format_version"), RUN_FORMAT)
            run = cls.model_validate(fields)
        except (json.JSONDecodeError, UnicodeError, TypeError, ValidationError) as error:
            raise CardclashError(f"{path} is damaged, so the run cannot be resumed") from error
        for name in filter(None, (run.state, *(save.file for save in run.pool))):
            if not (folder / name).is_file():
                raise CardclashError(f"{folder / name} is missing, so the run cannot be resumed")
        return run


def check_unused(folder: Path) -> None:
    if (folder / RUN_FILE).exists():
        with suppress(CardclashError):
            if Run.read(folder).state is None:  # It failed before its first save: nothing is lost.
                return
        raise CardclashError(
            f"{folder} already holds a run: add --resume to carry it on, or choose another --out"
        )
    others = folder.iterdir() if folder.is_dir() else [folder] if folder.exists() else []
    if any(path.name != LOCK_FILE and path.suffix != PARTIAL_SUFFIX for path in others):
        raise CardclashError(f"{folder} is not an empty folder: choose another --out")


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """The system drops the lock when its process dies, so a killed run can be resumed."""
    folder.mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder / LOCK_FILE, timeout=0)
    try:
        lock.acquire()
    except Timeout:
        raise CardclashError(f"another process is training in {folder}") from None
    try:
        yield
    finally:
        lock.release()
