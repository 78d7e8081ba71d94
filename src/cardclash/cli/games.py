"""`cardclash games`."""

from pathlib import Path
from typing import Annotated

import typer

from ..agents.spec import built_in_agents
from ..arena.reports.text import table
from ..describe import TABLES
from ..envs import registry
from ..envs.errors import CardclashError
from .arguments import GameOptions, game_options
from .game_files import game_id


def games(
    game: Annotated[
        str | None, typer.Argument(metavar="[GAME]", callback=game_id, help="Describe this one.")
    ] = None,
    option: GameOptions = None,
    write_cards: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write the game's cards here, to edit.")
    ] = None,
) -> None:
    """List the games, or one game's agents, options, actions and observation."""
    if option and (write_cards or game is None):
        raise CardclashError("--option is for describing one game, without --write-cards")
    if write_cards:
        _write_cards(game, write_cards)
    elif game is None:
        rows = [[name, registry.find_game(name).summary] for name in registry.games()]
        print(table([["id", "game"], *rows], text_columns=2))
    else:
        setup = registry.set_up(game, **game_options(game, option))
        print(f"{setup.game.id}: {setup.game.summary}")
        print(f"Agents: {', '.join(built_in_agents(setup.game))}")
        for rows_of in TABLES.values():
            rows = [[cell.replace("`", "") for cell in row] for row in rows_of(setup)]
            print(f"\n{table(rows, text_columns=len(rows[0]))}")


def _write_cards(game: str | None, folder: Path) -> None:
    write = registry.find_game(game).write_cards if game else None
    if write is None:
        able = [name for name in registry.games() if registry.find_game(name).write_cards]
        raise CardclashError(f"--write-cards needs one of these games: {', '.join(able)}")
    for path in write(folder):
        print(path)
