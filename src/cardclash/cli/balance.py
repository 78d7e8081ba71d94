"""`cardclash balance`."""

from typing import Annotated

import typer

from ..arena.balance import balance as study
from ..arena.tournament import DEFAULT_GAMES
from . import arguments
from .progress import games_progress


def balance(
    game: arguments.GameName,
    agent: Annotated[
        str | None, typer.Option(help="Who plays. [default: optimal, champion or heuristic]")
    ] = None,
    games: Annotated[int, typer.Option(help="Games behind each figure.")] = DEFAULT_GAMES,
    seed: arguments.Seed = 0,
    option: arguments.GameOptions = None,
    compare: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=VALUE", help="An option to change for a second column."),
    ] = None,
    json_file: arguments.JsonFile = None,
    workers: arguments.Workers = 1,
    ray: arguments.Ray = None,
) -> None:
    """Measure seat advantage, length, room for skill, and the strength of each card."""
    arguments.check_outputs(json_file)
    with games_progress() as progress:
        result = study(
            game,
            agent,
            games,
            seed,
            compare=arguments.game_options(game, compare, "--compare"),
            workers=workers,
            ray=ray,
            progress=progress,
            **arguments.game_options(game, option),
        )
    arguments.write_json(json_file, result.to_dict())
    print(result)
