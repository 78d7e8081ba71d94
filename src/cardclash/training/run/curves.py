"""Learning curves: the mean over seeds, in its 95% band."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ...arena.stats.intervals import Floats, band_of_seeds
from ...envs.errors import CardclashError, printable, require_extra
from ...envs.storage import replacing
from ...envs.userfiles.tables import csv_text
from .folder import Run
from .series import (
    EXPLOITABILITY,
    SCORE,
    Series,
    Table,
    kind_of_figure,
    measured,
    measures_of,
    series_of_run,
    shared_opponents,
)

CURVES_FILE = "curves.png"
COLUMNS, MOST_POINTS = 3, 200
#: By what runs across: its units, of which the first that fits three times is used.
AXES: dict[str, dict[str, float]] = {
    "steps": {"Million steps": 1e6, "Thousand steps": 1e3, "Steps": 1},
    "time": {"Minutes": 60, "Seconds": 1},
}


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
    """Of the scores against the opponent `figure`, or with None of the exploitability."""
    return _mean_curve([series_of_run(run, figure, by) for run in runs], figure is None)


def _mean_curve(seeds: Sequence[Series], is_exploitability: bool) -> Curve:
    """It ends where the shortest seed does, so that every point has them all."""
    x = np.unique(np.concatenate([each.x for each in seeds]))
    x = x[(x >= max(each.x[0] for each in seeds)) & (x <= min(each.x[-1] for each in seeds))]
    if not len(x):
        raise CardclashError("these seeds have no stretch of steps or time in common")
    if len(x) > MOST_POINTS:
        x = np.linspace(x[0], x[-1], MOST_POINTS)
    lines, lows, highs = np.stack(
        [[np.interp(x, each.x, row) for row in each.points] for each in seeds], axis=1
    )
    mean = lines.mean(axis=0)
    if len(seeds) == 1:
        return Curve(1, x, mean, mean, mean)
    # Seeds that all won every game agree, but those games still leave some doubt.
    doubt = np.array([lines - lows, highs - lines]).mean(axis=1) / np.sqrt(len(seeds))
    band = band_of_seeds(lines, doubt)
    if is_exploitability:  # Seeds' exploitabilities differ by factors, so it is in logarithms.
        band = mean * np.exp((band - mean) / mean.clip(1e-12))
    low, high = band.clip(*seeds[0].bounds)
    return Curve(len(seeds), x, mean, low, high)


def panels_by_measure(
    sources: Mapping[str, Sequence[Run | Table]], measure: str | None, by: str
) -> Panels:
    """A line for each configuration. By default the measure is the first that all of them have."""
    offered = [(name, measures_of(seed)) for name, each in sources.items() for seed in each]
    if measure is None:
        shared = (each for each in offered[0][1] if all(each in own for _, own in offered))
        measure = next(shared, SCORE)
    found = {name: [measured(seed, measure, by) for seed in each] for name, each in sources.items()}
    every = [seed for each in found.values() for seed in each]
    for (name, own), seed in zip(offered, every, strict=True):
        if not seed:
            why = (
                ", which only self-play in a small game records"
                if own == [SCORE] and measure == EXPLOITABILITY
                else ""
            )
            has = printable(", ".join(own)) or "no column of numbers"
            raise CardclashError(f"{name} has no {measure}{why}; it has {has}")
    if not (titles := [title for title in every[0] if all(title in seed for seed in every)]):
        raise CardclashError(
            "these runs have no opponent in common, so their scores cannot be compared"
        )
    return {
        title: {
            name: _mean_curve([seed[title] for seed in each], measure == EXPLOITABILITY)
            for name, each in found.items()
        }
        for title in titles
    }


def panels_by_name(runs: Mapping[str, Sequence[Run]]) -> Panels:
    """A line for each opponent."""
    return {
        f"{name}: {kind_of_figure(each[0]).lower()}": {
            f"against {opponent}": curve(each, opponent) for opponent in shared_opponents(each)
        }
        for name, each in runs.items()
    }


def draw_curves(
    panels: Panels,
    path: Path,
    by: str = "steps",
    kind: str = "png",
    metadata: dict[str, str] | None = None,
) -> None:
    require_extra("train", "drawing learning curves", "matplotlib")
    from matplotlib.figure import Figure
    from matplotlib.ticker import LogLocator

    columns = min(len(panels), COLUMNS)
    rows = -(-len(panels) // columns)
    figure = Figure(figsize=(2.5 + 3.5 * columns, 1.2 + 2.6 * rows), layout="constrained")
    for place, (title, curves) in enumerate(panels.items(), 1):
        axes, lines, labels = figure.add_subplot(rows, columns, place), [], []
        end = max(each.x[-1] for each in curves.values())
        unit = next((name for name, size in AXES[by].items() if end >= 3 * size), [*AXES[by]][-1])
        for name, each in curves.items():
            x = each.x / AXES[by][unit]
            lines += axes.plot(x, each.mean, marker="o" if len(x) == 1 else "")
            axes.fill_between(x, each.low, each.high, color=lines[-1].get_color(), alpha=0.2, lw=0)
            labels.append(f"{name} ({each.seeds} seeds)" if each.seeds > 1 else name)
        if title == "Exploitability" and all((each.low > 0).all() for each in curves.values()):
            axes.set_yscale("log")
            low, high = axes.get_ylim()
            # As plain numbers, and enough of them to read a curve that falls less than tenfold.
            axes.yaxis.set_major_locator(LogLocator(subs=(1,) if high > 1e4 * low else (1, 2, 5)))
            axes.yaxis.set_major_formatter("{x:g}")
            axes.yaxis.set_minor_formatter("{x:g}" if high < 4 * low else "")
        axes.set_title(title, parse_math=False)
        axes.set_xlabel(unit)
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
