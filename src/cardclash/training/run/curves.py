"""Learning curves: the mean over seeds, in its 95% band."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ...arena.stats.intervals import Floats, band_of_seeds
from ...envs.errors import CardclashError, require_extra, unknown
from ...envs.storage import replacing
from ...envs.userfiles.tables import csv_text
from .folder import Run, Save

CURVES_FILE = "curves.png"
COLUMNS, MOST_POINTS = 3, 200
AXES = {"steps": "Million steps", "time": "Minutes"}
MEASURES = ("score", "exploitability")


@dataclass(frozen=True)
class Curve:
    """One configuration's figure as it learned. `x` is in steps or in seconds."""

    seeds: int
    x: Floats
    mean: Floats
    #: The ends of the 95% band, which needs more than one seed.
    low: Floats
    high: Floats


#: By a panel's title, and by the label of a line in it.
Panels = Mapping[str, Mapping[str, Curve]]


def curve(runs: Sequence[Run], figure: str | None, by: str = "steps") -> Curve:
    """Of the scores against the opponent `figure`, or with None of the exploitability.

    It ends where the shortest run does, so that every point has all the seeds.
    """
    places = [[save.steps for save in run.pool] if by == "steps" else _times(run) for run in runs]
    x = np.unique(np.concatenate(places))
    x = x[(x >= max(each[0] for each in places)) & (x <= min(each[-1] for each in places))]
    if not len(x):
        raise CardclashError("these seeds have no stretch of time in common: compare by steps")
    if len(x) > MOST_POINTS:
        x = np.linspace(x[0], x[-1], MOST_POINTS)
    points = [np.array([_point(save, figure) for save in run.pool]).T for run in runs]
    lines, lows, highs = np.stack(
        [[np.interp(x, at, row) for row in rows] for at, rows in zip(places, points, strict=True)],
        axis=1,
    )
    mean = lines.mean(axis=0)
    if len(runs) == 1:
        return Curve(1, x, mean, mean, mean)
    # Seeds that all won every game agree, but those games still leave some doubt.
    doubt = np.array([lines - lows, highs - lines]).mean(axis=1) / np.sqrt(len(runs))
    band, (worst, best) = band_of_seeds(lines, doubt), (0.0, 1.0)
    if runs[0].pool[0].returns:
        worst, best = runs[0].payoff_range or (-np.inf, np.inf)
    if figure is None:  # Seeds' exploitabilities differ by factors, so this band is in logarithms.
        band = mean * np.exp((band - mean) / mean.clip(1e-12))
    low, high = band.clip(worst, best)
    return Curve(len(runs), x, mean, low, high)


def _point(save: Save, figure: str | None) -> list[float]:
    """A save's figure and the ends of its interval, which are the same if it has none."""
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


def shared_opponents(runs: Sequence[Run]) -> list[str]:
    met = [save.figures for run in runs for save in run.pool]
    return [name for name in met[0] if all(name in figures for figures in met)]


def panels_by_opponent(runs: Mapping[str, Sequence[Run]], measure: str, by: str) -> Panels:
    """A line for each configuration."""
    if by not in AXES:
        raise unknown("axis", by, AXES)
    if measure not in MEASURES:
        raise unknown("measure", measure, MEASURES)
    every = [run for each in runs.values() for run in each]
    if measure == "exploitability":
        for name, each in runs.items():
            if any(save.exploitability is None for run in each for save in run.pool):
                raise CardclashError(
                    f"{name} has no exploitability, which only self-play in a solved game records"
                )
        return {"Exploitability": {name: curve(each, None, by) for name, each in runs.items()}}
    if not (opponents := shared_opponents(every)):
        raise CardclashError(
            "these runs have no opponent in common, so their scores cannot be compared"
        )
    return {
        f"{_measure(every[0])} against {opponent}": {
            name: curve(each, opponent, by) for name, each in runs.items()
        }
        for opponent in opponents
    }


def panels_by_name(runs: Mapping[str, Sequence[Run]]) -> Panels:
    """A line for each opponent."""
    return {
        f"{name}: {_measure(each[0]).lower()}": {
            f"against {opponent}": curve(each, opponent) for opponent in shared_opponents(each)
        }
        for name, each in runs.items()
    }


def _measure(run: Run) -> str:
    return "Mean return" if run.pool[0].returns else "Score"


def draw_curves(
    panels: Panels,
    path: Path,
    by: str = "steps",
    kind: str = "png",
    metadata: dict[str, str] | None = None,
) -> None:
    require_extra("train", "drawing learning curves", "matplotlib")
    from matplotlib.figure import Figure

    columns = min(len(panels), COLUMNS)
    rows = -(-len(panels) // columns)
    figure = Figure(figsize=(2.5 + 3.5 * columns, 1.2 + 2.6 * rows), layout="constrained")
    for place, (title, curves) in enumerate(panels.items(), 1):
        axes, lines, labels = figure.add_subplot(rows, columns, place), [], []
        for name, each in curves.items():
            x = each.x / (1e6 if by == "steps" else 60)
            lines += axes.plot(x, each.mean, marker="o" if len(x) == 1 else "")
            axes.fill_between(x, each.low, each.high, color=lines[-1].get_color(), alpha=0.2, lw=0)
            labels.append(f"{name} ({each.seeds} seeds)" if each.seeds > 1 else name)
        if title == "Exploitability" and all((each.low > 0).all() for each in curves.values()):
            axes.set_yscale("log")
        axes.set_title(title, parse_math=False)
        axes.set_xlabel(AXES[by])
        axes.grid(alpha=0.25)
        for label in axes.legend(lines, labels, fontsize=8).get_texts():
            label.set_parse_math(False)
    if any(each.seeds > 1 for curves in panels.values() for each in curves.values()):
        figure.supxlabel("Means over seeds, in 95% bands", fontsize=8)
    with replacing(path) as temporary:
        figure.savefig(temporary, format=kind, dpi=100, metadata=metadata)


def curves_csv(panels: Panels, by: str) -> str:
    axis = "steps" if by == "steps" else "seconds"
    header = ["name", "measure", axis, "mean", "ci95_low", "ci95_high", "seeds"]
    rows = [
        [name, title, x, mean, *(band if each.seeds > 1 else ["", ""]), each.seeds]
        for title, curves in panels.items()
        for name, each in curves.items()
        for x, mean, *band in np.column_stack([each.x, each.mean, each.low, each.high]).tolist()
    ]
    return csv_text([header, *rows])
