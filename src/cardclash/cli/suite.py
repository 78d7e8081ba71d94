"""`cardclash suite`."""

from typing import Annotated, Any

import typer

from ..arena.suites.catalogue import SUITES, find_suite
from ..arena.suites.result import SuiteResult
from ..arena.suites.run import run_suite
from ..envs.errors import CardclashError, joined
from ..envs.registry import find_game
from ..envs.storage import write_file
from . import arguments, outputs
from .progress import counting_progress


def suite(
    context: typer.Context,
    name: Annotated[str, typer.Argument(metavar="NAME", help=f"{joined(SUITES, 'or')}.")],
    agent: Annotated[
        str,
        typer.Argument(
            metavar="AGENT", help="As in evaluate. {game} stands for each game's name: runs/{game}."
        ),
    ],
    for_game: Annotated[
        list[str] | None,
        typer.Option(
            "--for", metavar="GAME=AGENT", help="Another agent for one game; may be repeated."
        ),
    ] = None,
    opponent: Annotated[
        str | None,
        typer.Option(metavar="AGENT", help="Another opponent. The score is then not official."),
    ] = None,
    games: Annotated[
        int | None,
        typer.Option(help="Games for each set or id. The score is then not official."),
    ] = None,
    json_file: arguments.JsonFile = None,
    html: arguments.HtmlFile = None,
    workers: arguments.Workers = 1,
    ray: arguments.Ray = None,
    move_time: arguments.MoveTime = None,
) -> None:
    """Score an agent on a benchmark whose games, deals and opponent never change."""
    agents = {find_game(task.game).name: agent for task in find_suite(name).tasks}
    others: dict[str, Any] = arguments.parse_pairs(for_game, "--for")
    for game, spec in others.items():
        if not isinstance(spec, str):
            raise CardclashError(f"--for takes one agent for {game}")
    outputs.check_outputs(json_file, html)
    command = arguments.typed_command(context)

    def deliver(result: SuiteResult) -> None:
        outputs.deliver(
            result,
            outputs.json_output(json_file, result.to_dict()),
            (html, lambda path: write_file(path, result.to_html(command))),
        )

    with outputs.salvaging(deliver), counting_progress() as progress:
        result = run_suite(
            name,
            agents | others,
            opponent=opponent,
            games=games,
            workers=workers,
            ray=ray,
            progress=progress,
            move_time=move_time,
        )
    deliver(result)
