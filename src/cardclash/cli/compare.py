"""`cardclash compare`."""

import glob
from collections.abc import Sequence
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Annotated

import typer

from ..agents.spec import AgentSpec
from ..arena.entries import seed_folders
from ..arena.reports.layout import interval, table
from ..envs.errors import CardclashError, note, unknown
from ..envs.storage import write_file
from ..training.run.curves import AXES, Panels, curves_csv, draw_curves, panels_by_measure
from ..training.run.folder import PROGRESS_FILE, RUN_FILE, Run, read_record
from ..training.run.series import EXPLOITABILITY, SCORE, Table, read_tables
from . import outputs

RUNS_HELP = (
    "A configuration's name and its runs: a folder that --seeds made, a run folder, a CSV with a "
    "column `step`, a folder of those, a pattern such as 'runs/lr-*', or several with commas "
    "between. A name may be repeated."
)
MEASURE_HELP = (
    "score, exploitability, or a column of the CSVs or of the runs' progress.csv. "
    "[default: the first that all have]"
)
File = Annotated[Path | None, typer.Option(metavar="FILE", help="Write the curves here.")]


def compare(
    configurations: Annotated[list[str], typer.Argument(metavar="NAME=RUNS...", help=RUNS_HELP)],
    by: Annotated[str, typer.Option(help="What runs across: steps or time.")] = "steps",
    measure: Annotated[str | None, typer.Option(help=MEASURE_HELP)] = None,
    png: File = None,
    pdf: File = None,
    csv: File = None,
) -> None:
    """Compare the learning curves of several configurations, each over its seeds."""
    by, measure = by.lower(), measure and measure.lower()
    if by not in AXES:
        raise unknown("axis", by, AXES)
    paths: dict[str, dict[Path, None]] = {}
    for given in configurations:
        spec = AgentSpec.parse(given)
        paths.setdefault(spec.label or str(spec), {}).update(dict.fromkeys(_paths_of(str(spec))))
    every = [path for each in paths.values() for path in each]
    outputs.check_outputs(png, pdf, csv, inputs=[_log_of(path) for path in every])
    runs = {path: _saved_run(path) for path in every if path.is_dir()}
    if len(games := {run.game for run in runs.values()}) > 1:
        raise CardclashError(f"these runs are of different games: {', '.join(sorted(games))}")
    for name, each in paths.items():
        own = [(runs[path].settings, runs[path].options) for path in each if path in runs]
        if any(recipe != own[0] for recipe in own):
            note(f"the runs of {name} differ in more than their seeds")

    def seeds_in(path: Path) -> Sequence[Run | Table]:
        if path in runs and measure in (None, SCORE, EXPLOITABILITY):
            return [runs[path]]
        return read_tables(_log_of(path), by)

    sources = {name: [*chain(*map(seeds_in, each))] for name, each in paths.items()}
    panels = panels_by_measure(sources, measure, by)
    outputs.deliver(
        _last_points(panels, by),
        (png, partial(draw_curves, panels, by=by)),
        (pdf, partial(draw_curves, panels, by=by, kind="pdf")),
        (csv, lambda path: write_file(path, curves_csv(panels, by).encode("utf-8-sig"))),
    )


def _paths_of(places: str) -> list[Path]:
    """Run folders and CSV files."""
    if not (path := Path(places).expanduser()).exists():
        if "," in places:
            return [run for each in places.split(",") for run in _paths_of(each.strip())]
        matches = sorted(glob.glob(str(path)))  # noqa: PTH207
        matches = [each for each in matches if Path(each).is_dir() or each.lower().endswith(".csv")]
        if not matches:
            raise CardclashError(f"there is no folder or CSV file {places!r}")
        return [run for each in matches for run in _paths_of(each)]
    if not path.is_dir() or (path / RUN_FILE).is_file():
        return [path.resolve()]
    if not (runs := seed_folders(path) or sorted(path.glob("*.csv"))):
        raise CardclashError(f"{path} holds no run, no seeds of --seeds and no CSV file")
    return [run.resolve() for run in runs]


def _log_of(path: Path) -> Path:
    return path / PROGRESS_FILE if path.is_dir() else path


def _saved_run(folder: Path) -> Run:
    run = read_record(folder)
    if not run.pool:
        raise CardclashError(f"{folder} has no saves yet")
    return run


def _last_points(panels: Panels, by: str) -> str:
    """Where each curve ends."""
    tables = []
    for title, curves in panels.items():
        rows = [
            [title, "seeds", "steps" if by == "steps" else "seconds", "at the end", "95% interval"]
        ]
        for name, each in curves.items():
            band = interval([each.low[-1], each.high[-1]], 4) if each.seeds > 1 else "-"
            rows.append([name, str(each.seeds), f"{each.x[-1]:,.0f}", f"{each.mean[-1]:.4f}", band])
        tables.append(table(rows))
    return "\n\n".join(tables)
