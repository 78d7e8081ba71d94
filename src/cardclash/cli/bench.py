"""`cardclash bench`."""

from dataclasses import asdict
from importlib.metadata import version
from typing import Annotated, Any

import typer

from .. import speed
from ..arena.reports.layout import table
from ..envs.errors import CardclashError, unknown
from . import arguments, outputs
from .progress import bar

BENCH_FORMAT = 1
MAX_SECONDS = 3600


def bench(
    games: arguments.GameNames = None,
    path: Annotated[
        list[str] | None, typer.Option(help="batch, aec, vector or single. [default: batch, aec]")
    ] = None,
    num_envs: Annotated[
        int | None,
        typer.Option(
            min=1, help="Games in a batch or vector. [default: 32768, a million on cuda; 1024]"
        ),
    ] = None,
    device: Annotated[str, typer.Option(help="Where the batch runs: cpu or cuda.")] = "cpu",
    seconds: Annotated[float, typer.Option(help="Time for each row.")] = 2.0,
    option: arguments.GameOptions = None,
    json_file: arguments.JsonFile = None,
) -> None:
    """Measure decisions per second under random play, with observations and masks."""
    if not 0 < seconds <= MAX_SECONDS:
        raise CardclashError(f"--seconds must be above 0 and at most {MAX_SECONDS}, not {seconds}")
    wanted = path or ["batch", "aec"]
    for name in set(wanted) - speed.UNITS.keys():
        raise unknown("path", name, speed.UNITS)
    if num_envs and not {"batch", "vector"} & set(wanted):
        raise CardclashError("--num-envs needs --path batch or --path vector")
    if device != "cpu" and "batch" not in wanted:
        raise CardclashError("--device needs --path batch, as the others run on the cpu")
    outputs.check_outputs(json_file)
    setups = arguments.setups_of(games, option)
    rows: list[dict[str, Any]] = []
    jobs = [(setup, name) for setup in setups for name in wanted]
    try:
        with bar(transient=True) as progress:
            for setup, name in progress.track(jobs, description=""):
                measured = speed.measure(speed.prepare(setup, name, num_envs, device), seconds)
                about = {"game": setup.game.name, "path": name, "unit": speed.UNITS[name]}
                rows.append({**about, "observation": setup.layout.size, **asdict(measured)})
    finally:  # The rows that were measured are worth keeping, whatever stopped the others.
        if rows:
            num_envs = num_envs or speed.default_games(device)
            run = {"version": version("cardclash"), "device": device, "num_envs": num_envs}
            run |= {"partial": len(rows) < len(jobs), "rows": rows}
            notice = f"This result is partial: {len(rows)} of {len(jobs)} rows were measured.\n\n"
            outputs.deliver(
                (notice if run["partial"] else "") + _as_text(rows),
                outputs.json_output(json_file, {"format_version": BENCH_FORMAT, **run}),
            )


def _as_text(rows: list[dict[str, Any]]) -> str:
    header = ["game", "path", "unit", "per second", "range", "floats", "cores"]
    body = [
        [
            row["game"],
            row["path"],
            row["unit"],
            f"{row['per_second']:,.0f}",
            f"{row['low']:,.0f} to {row['high']:,.0f}",
            str(row["observation"]),
            f"{row['cores']:.1f}",
        ]
        for row in rows
    ]
    return table([header, *body], text_columns=3)
