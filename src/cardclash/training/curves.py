"""Learning curves."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from ..envs.storage import replacing
from .run_folder import Run

CURVES_FILE = "curves.png"
COLUMNS = 3


def draw_curves(panels: Mapping[str, Sequence[Run]], path: Path) -> None:
    """A panel for each group of runs: their mean score, in a band from lowest to highest."""
    from matplotlib.figure import Figure

    columns = min(len(panels), COLUMNS)
    rows = -(-len(panels) // columns)
    figure = Figure(figsize=(2.5 + 3 * columns, 1 + 2.6 * rows), layout="constrained")
    for place, (title, runs) in enumerate(panels.items(), 1):
        axes = figure.add_subplot(rows, columns, place)
        # A run that was stopped and resumed has saves at steps of its own.
        steps = sorted({save.steps for run in runs for save in run.pool})
        millions = np.divide(steps, 1e6)
        met = [save.figures for run in runs for save in run.pool]
        for opponent in (name for name in met[0] if all(name in scores for scores in met)):
            points = [[(save.steps, save.figures[opponent]) for save in run.pool] for run in runs]
            scores = np.array([np.interp(steps, *np.transpose(each)) for each in points])
            label = f"against {opponent}".replace("$", r"\$")
            (line,) = axes.plot(millions, scores.mean(axis=0), label=label)
            axes.fill_between(
                millions,
                scores.min(axis=0),
                scores.max(axis=0),
                color=line.get_color(),
                alpha=0.2,
                lw=0,
            )
        spread = f": mean and range of {len(runs)} seeds" if len(runs) > 1 else ""
        measure = "Mean return" if runs[0].pool[0].returns else "Score"
        axes.set(title=title + spread, xlabel="Million steps", ylabel=measure)
        axes.grid(alpha=0.25)
        axes.legend(fontsize=8)
    with replacing(path) as temporary:
        figure.savefig(temporary, format="png", dpi=100)
