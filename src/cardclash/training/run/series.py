"""One seed's figures as it learned, from a run's record or from anybody's CSV."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ...arena.stats.intervals import Floats
from ...envs.errors import CardclashError, printable
from ...envs.userfiles.place import Place, quoted
from ...envs.userfiles.tables import CELL, find_columns, text_sheet
from ...envs.userfiles.text import read_text
from .folder import Run, Save

SCORE, EXPLOITABILITY = "score", "exploitability"
#: The columns that are no measure, with the headings that other libraries give them.
PLACES = {
    "steps": ("step", "global_step", "timesteps", "time/total_timesteps"),
    "time": ("seconds", "time/seconds", "time/time_elapsed"),
    "seed": (),
    "date": ("wall time",),
}
#: By the prefix of a column of `progress.csv`.
AGAINST = {"return/": "Mean return", "score/": "Score"}

#: One seed's rows of a CSV, by column. A blank cell is NaN.
Table = Mapping[str, Floats]


@dataclass(frozen=True)
class Series:
    #: In steps or in seconds, in order.
    x: Floats
    #: The figures, and the two ends of their intervals, which are the same if they have none.
    points: Floats
    #: The least and the most that such a figure can be.
    bounds: tuple[float, float] = (-math.inf, math.inf)


def series_of_run(run: Run, figure: str | None, by: str) -> Series:
    """Of the scores against the opponent `figure`, or with None of the exploitability."""
    x = [save.steps for save in run.pool] if by == "steps" else _times(run)
    points = np.array([_point(save, figure) for save in run.pool]).T
    if run.pool[0].returns:
        return Series(np.array(x), points, run.payoff_range or (-math.inf, math.inf))
    return Series(np.array(x), points, (0.0, 1.0))


def _point(save: Save, figure: str | None) -> list[float]:
    if figure is None:
        return [save.exploitability or 0.0] * 3
    value = save.figures[figure]
    return [value, *(save.return_ci95 if save.returns else save.ci95).get(figure, [value] * 2)]


def _times(run: Run) -> list[float]:
    """Older runs recorded only their whole time, which is shared out by the steps."""
    return [
        run.seconds * save.steps / max(run.steps, 1) if save.seconds is None else save.seconds
        for save in run.pool
    ]


def kind_of_figure(run: Run) -> str:
    return AGAINST["return/" if run.pool[0].returns else "score/"]


def shared_opponents(runs: Sequence[Run]) -> list[str]:
    met = [save.figures for run in runs for save in run.pool]
    return [name for name in met[0] if all(name in figures for figures in met)]


def measured(source: Run | Table, measure: str, by: str) -> dict[str, Series]:
    """By a panel's title. It is empty if the source lacks this measure."""
    if not isinstance(source, Run):
        return {
            title: _column(source, name, by) for title, name in _titles(source, measure).items()
        }
    if measure == SCORE:
        return {
            f"{kind_of_figure(source)} against {name}": series_of_run(source, name, by)
            for name in shared_opponents([source])
        }
    has_it = all(save.exploitability is not None for save in source.pool)
    return (
        {"Exploitability": series_of_run(source, None, by)}
        if has_it and measure == EXPLOITABILITY
        else {}
    )


def measures_of(source: Run | Table) -> list[str]:
    if isinstance(source, Run):
        return [each for each in (SCORE, EXPLOITABILITY) if measured(source, each, "steps")]
    known = [each for each in (SCORE, EXPLOITABILITY) if _titles(source, each)]
    return list(dict.fromkeys([*known, *(name.lower() for name in source if name not in PLACES)]))


def _titles(table: Table, measure: str) -> dict[str, str]:
    """The columns that hold a measure, whose heading may have a prefix such as `train/`."""
    names = [name for name in table if name not in PLACES]
    whole = [name for name in names if name.lower() == measure]
    if found := whole or [name for name in names if name.lower().endswith(f"/{measure}")]:
        return {measure[:1].upper() + measure[1:]: found[0]}
    for prefix, kind in AGAINST.items() if measure == SCORE else ():
        opponents = [name.removeprefix(prefix) for name in names if name.startswith(prefix)]
        if opponents := [name for name in opponents if name != EXPLOITABILITY]:
            return {f"{kind} against {name}": prefix + name for name in opponents}
    return {}


def _column(table: Table, name: str, by: str) -> Series:
    x, values = table[by], table[name]
    filled = np.flatnonzero(np.isfinite(x) & np.isfinite(values))
    if not len(filled):
        raise CardclashError(f"no row has both {printable(name)} and its {by}")
    filled = filled[x[filled].argsort(kind="stable")]
    return Series(x[filled], np.tile(values[filled], (3, 1)))


def read_tables(path: Path, by: str) -> list[Table]:
    """A CSV's columns of numbers: one table, or one for each value in its column `seed`."""
    text = read_text(path)
    first = next((line for line in text.split("\n") if line.strip()[:1] not in "#"), "")
    # Any heading may be a measure, so all count as known while the separator is found.
    known = dict.fromkeys(CELL.findall(first), ()) | PLACES
    (_, headings), *rows = text_sheet(text, path, known).rows or [(Place(path), [])]
    meanings = find_columns(headings, PLACES)
    names = [meaning or heading for meaning, heading in zip(meanings, headings, strict=True)]
    if by not in names:
        raise Place(path).error(f"the header has no column {'seconds' if by == 'time' else 'step'}")
    if not rows:
        raise Place(path).error("it has no rows under its header")
    cells = {
        name: [row[column] if column < len(row) else "" for _, row in rows]
        for column, name in enumerate(names)
        if name and names.index(name) == column
    }
    seeds = np.array(cells.pop("seed", [""] * len(rows)))
    table = {name: np.array([_number(cell) for cell in each]) for name, each in cells.items()}
    for (place, _), cell, number in zip(rows, cells[by], table[by], strict=True):
        if cell and not math.isfinite(number):
            raise place.error(f"its {by} must be a number, not {quoted(cell)}")
    table = {name: each for name, each in table.items() if name == by or np.isfinite(each).any()}
    return [
        {name: each[seeds == seed] for name, each in table.items()} for seed in np.unique(seeds)
    ]


def _number(cell: str) -> float:
    try:
        return float(cell)
    except ValueError:
        return math.nan
