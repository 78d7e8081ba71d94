"""A run's losses and scores as a spreadsheet."""

import csv
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from stable_baselines3.common.logger import KVWriter

from ...envs.storage import write_file
from ...envs.userfiles import csv_text

PROGRESS_FILE = "progress.csv"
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

    Rows from after `saved_steps` are dropped, as the run goes through those steps again.
    """

    def __init__(self, folder: Path, figures: Sequence[str], saved_steps: int | None) -> None:
        self._path, self._columns = folder / PROGRESS_FILE, [*COLUMNS, *figures]
        kept = []
        if saved_steps is not None and self._path.is_file():
            lines = self._path.read_text(encoding="utf-8", errors="replace").splitlines()
            rows = csv.reader(lines)
            kept = [
                row for row in rows if row and row[0].isdecimal() and int(row[0]) <= saved_steps
            ]
        write_file(self._path, csv_text([self._columns]))
        self._append(kept)

    def _append(self, rows: Sequence[Sequence[Any]]) -> None:
        with self._path.open("a", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows(rows)

    def write(self, key_values: dict[str, Any], key_excluded: Any, step: int = 0) -> None:
        figures = (key_values.get(name) for name in self._columns[1:])
        self._append([[step, *("" if each is None else f"{each:.6g}" for each in figures)]])

    def close(self) -> None:
        pass
