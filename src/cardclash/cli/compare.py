"""`cardclash compare`."""

import glob
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from ..agents.spec import AgentSpec
from ..arena.entries import seed_folders
from ..arena.reports.layout import interval, table
from ..envs.errors import CardclashError, note
from ..envs.storage import write_file
from ..training.run.curves import Panels, curves_csv, draw_curves, panels_by_opponent
from ..training.run.folder import RUN_FILE, Run, read_record
from . import outputs

RUNS_HELP = (
    "A configuration's name and its runs: a folder that --seeds made, a run folder, a pattern such "
    "as 'runs/lr-*', or several with commas between. A name may be repeated."
)
File = Annotated[Path | None, typer.Option(metavar="FILE", help="Write the curves here.")]


def compare(
    configurations: Annotated[list[str], typer.Argument(metavar="NAME=RUNS...", help=RUNS_HELP)],
    by: Annotated[str, typer.Option(help="What runs across: steps or time.")] = "steps",
    measure: Annotated[str, typer.Option(help="score or exploitability.")] = "score",
    png: File = None,
    pdf: File = None,
    csv: File = None,
) -> None:
    """Compare the learning curves of several configurations, each over its seeds."""
    outputs.check_outputs(png, pdf, csv)
    folders: dict[str, dict[Path, None]] = {}
    for given in configurations:
        spec = AgentSpec.parse(given)
        found = dict.fromkeys(_run_folders(str(spec)))
        folders.setdefault(spec.label or str(spec), {}).update(found)
    runs = {name: [_saved_run(folder) for folder in each] for name, each in folders.items()}
    if len(games := {run.game for each in runs.values() for run in each}) > 1:
        raise CardclashError(f"these runs are of different games: {', '.join(sorted(games))}")
    for name, each in runs.items():
        if any((run.settings, run.options) != (each[0].settings, each[0].options) for run in each):
            note(f"the runs of {name} differ in more than their seeds")
    panels = panels_by_opponent(runs, measure.lower(), by := by.lower())
    outputs.deliver(
        _last_points(panels, by),
        (png, partial(draw_curves, panels, by=by)),
        (pdf, partial(draw_curves, panels, by=by, kind="pdf")),
        (csv, lambda path: write_file(path, curves_csv(panels, by).encode("utf-8-sig"))),
    )


def _run_folders(places: str) -> list[Path]:
    if not (path := Path(places).expanduser()).is_dir():
        if "," in places:
            return [run for each in places.split(",") for run in _run_folders(each.strip())]
        matches = [each for each in sorted(glob.glob(str(path))) if Path(each).is_dir()]  # noqa: PTH207
        if not matches:
            raise CardclashError(f"there is no folder {places!r}")
        return [run for each in matches for run in _run_folders(each)]
    runs = [path] if (path / RUN_FILE).is_file() else seed_folders(path)
    if not runs:
        raise CardclashError(f"{path} holds neither a run nor the seeds of --seeds")
    return [run.resolve() for run in runs]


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
