"""`cardclash games`: what there is to know about a game."""

import inspect
from pathlib import Path
from typing import Annotated

import typer

from ..agents.spec import built_in_agents
from ..arena.reports.layout import table
from ..describe import TABLES
from ..envs import registry
from ..envs.errors import CardclashError
from . import arguments


def games(
    game: Annotated[
        str | None,
        typer.Argument(metavar="[GAME]", callback=arguments.game_id, help="Describe this one."),
    ] = None,
    option: arguments.GameOptions = None,
    write_cards: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR",
            help="Write the game's cards here, to edit. For Podmobs, --option card_seeds=7 writes "
            "a generated set.",
        ),
    ] = None,
) -> None:
    """List the games, or one game's agents, options, actions and observation."""
    if option and game is None:
        raise CardclashError("--option is for describing one game, or writing its cards: name it")
    if write_cards:
        _write_cards(game, write_cards, option)
    elif game is None:
        rows = [[name, registry.find_game(name).summary] for name in registry.games()]
        print(table([["id", "game"], *rows], text_columns=2))
    else:
        setup = arguments.setup_of(game, option)
        print(f"{setup.game.id}: {setup.game.summary}")
        print(f"Agents: {', '.join(built_in_agents(setup.game))}")
        for rows_of in TABLES.values():
            rows = [[cell.replace("`", "") for cell in row] for row in rows_of(setup)]
            print(f"\n{table(rows, text_columns=len(rows[0]))}")


def _write_cards(game: str | None, folder: Path, pairs: list[str] | None) -> None:
    write = registry.find_game(game).write_cards if game else None
    if game is None or write is None:
        able = [name for name in registry.games() if registry.find_game(name).write_cards]
        raise CardclashError(f"--write-cards needs one of these games: {', '.join(able)}")
    if pairs and inspect.getfullargspec(write).varkw is None:
        raise CardclashError(f"{game} writes only its shipped cards, so drop --option")
    for path in write(folder, **arguments.game_options(game, pairs)):
        print(path)
