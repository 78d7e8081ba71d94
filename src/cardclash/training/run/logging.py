"""A run's losses and scores, for TensorBoard and as a spreadsheet."""

import csv
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from stable_baselines3.common.logger import KVWriter, Logger, configure

from ...envs.storage import write_file
from ...envs.userfiles.tables import csv_text
from .folder import PROGRESS_FILE, Run

COLUMNS = (
    "steps",
    "time/seconds",
    "time/fps",
    "rollout/ep_rew_mean",
    *(f"train/{name}" for name in ("loss", "policy_gradient_loss", "value_loss", "entropy_loss")),
    *(f"train/{name}" for name in ("approx_kl", "clip_fraction", "explained_variance")),
    "train/learning_rate",
    "train/value_network_error",
    "score/exploitability",
)


class ProgressLog(KVWriter):
    """A row for each update and each save. Stable-Baselines3's own would start anew on resuming.

    Rows from after the last save are dropped, as the run goes through those steps again.
    """

    def __init__(self, path: Path, run: Run, figures: Sequence[str]) -> None:
        self._path, self._columns = path, [*COLUMNS, *figures]
        earlier = path.read_text("utf-8", "replace") if run.pool and path.is_file() else ""
        rows = (row for row in csv.reader(earlier.splitlines()) if row and row[0].isdecimal())
        write_file(path, csv_text([self._columns]))
        self._append([row for row in rows if int(row[0]) <= run.steps])

    def _append(self, rows: Sequence[Sequence[Any]]) -> None:
        with self._path.open("a", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows(rows)

    def write(self, key_values: dict[str, Any], key_excluded: Any, step: int = 0) -> None:
        figures = (key_values.get(name) for name in self._columns[1:])
        self._append([[step, *("" if each is None else f"{each:.6g}" for each in figures)]])

    def close(self) -> None:
        pass


def open_logger(folder: Path, run: Run, baselines: Iterable[str], pays_amounts: bool) -> Logger:
    kinds = ("score", "return") if pays_amounts else ("score",)
    figures = [f"{kind}/{name}" for kind in kinds for name in baselines]
    logger = configure(str(folder / "tensorboard"), ["tensorboard"])
    logger.output_formats.append(ProgressLog(folder / PROGRESS_FILE, run, figures))
    return logger
