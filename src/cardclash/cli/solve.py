"""`cardclash solve`."""

import sys
from importlib.metadata import version
from pathlib import Path
from typing import Annotated, Any

import typer

from ..agents.solvers import cfr, find_solver
from ..agents.solvers.game_tree import tree_for
from ..agents.solvers.solution import Solution
from ..arena.reports.layout import table
from ..envs.engine.setup import Setup
from . import arguments, outputs
from .progress import counting_progress

FIGURES_FORMAT = 1


def solve(
    game: arguments.GameName,
    option: arguments.GameOptions = None,
    iterations: Annotated[
        int | None, typer.Option(help=f"Iterations of CFR+. [default: {cfr.ITERATIONS}]")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Save the solution here, as an agent.")
    ] = None,
    json_file: arguments.JsonFile = None,
) -> None:
    """Solve a small game for two by CFR+, or print what the agent `optimal` achieves."""
    setup, out = arguments.setup_of(game, option), out and out.expanduser()
    outputs.check_outputs(out, json_file)
    solver = find_solver(setup)
    if solver and iterations is None and out is None:
        _deliver(setup, "under perfect play", solver.describe(setup), json_file)
        return

    def deliver(solution: Solution) -> None:
        tree = tree_for(setup)
        figures = {
            "mean return of player_0": solution.value,
            "exploitability": solution.exploitability,
            "iterations": solution.iterations,
            "histories": len(tree.histories),
            "information sets of player_0": tree.information_sets(0),
            "information sets of player_1": tree.information_sets(1),
        }
        _deliver(setup, "solved by CFR+", figures, json_file, (out, solution.save))

    with outputs.salvaging(deliver), counting_progress("iterations") as progress:
        count = cfr.ITERATIONS if iterations is None else iterations
        solution = cfr.solve(setup, count, progress=progress)
    deliver(solution)
    if out is None:
        print("Add --out FILE to keep the solution as an agent.", file=sys.stderr)


def _deliver(
    setup: Setup, how: str, figures: dict[str, Any], json_file: Path | None, *files: outputs.Output
) -> None:
    record = {
        "format_version": FIGURES_FORMAT,
        "version": version("cardclash"),
        "game": setup.game.name,
        "options": setup.options_json,
        "values": figures,
    }
    rows = [
        [name, f"{value:,}" if isinstance(value, int) else f"{value:.8f}"]
        for name, value in figures.items()
    ]
    text = table([[f"{setup.game.name} {how}", ""], *rows])
    outputs.deliver(text, *files, outputs.json_output(json_file, record))
