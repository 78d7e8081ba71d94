"""The arguments that several commands share."""

import json
import shlex
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any

import typer

from ..envs.errors import CardclashError, unknown
from ..envs.registry import find_game
from .game_files import game_id

GameName = Annotated[
    str,
    typer.Argument(
        metavar="GAME", callback=game_id, help="An id from `cardclash games`, or file.py:NAME."
    ),
]
GameOptions = Annotated[
    list[str] | None,
    typer.Option("--option", metavar="NAME=VALUE", help="A game option; may be repeated."),
]
Seed = Annotated[int, typer.Option(help="Decides the deals and the agents' luck.")]
Workers = Annotated[
    int, typer.Option(help="Processes for agents of your own. The result stays the same.")
]
Ray = Annotated[
    str | None,
    typer.Option(metavar="ADDRESS", help="Play on the Ray cluster at HOST:PORT, or auto."),
]
JsonFile = Annotated[Path | None, typer.Option("--json", metavar="FILE", help="Write JSON here.")]
ReplayFile = Annotated[Path, typer.Argument(help="From the browser table, --save or --replays.")]
OwnGame = Annotated[
    str | None, typer.Option(metavar="FILE.py[:NAME]", help="Where a game of your own is.")
]
HtmlFile = Annotated[Path | None, typer.Option(metavar="FILE", help="Write a report here.")]
MoveTime = Annotated[
    float | None,
    typer.Option(
        metavar="SECONDS", help="An agent of yours forfeits a game if a move takes longer."
    ),
]
FreshDeals = Annotated[
    bool,
    typer.Option("--fresh-deals", help="Deal anew for every game, for agents that may remember."),
]
Judge = Annotated[
    str | None,
    typer.Option(
        metavar="AGENT", help="Whose value network judges. [default: the solver, or champion]"
    ),
]


def parse_pairs(pairs: list[str] | None, flag: str) -> dict[str, Any]:
    """Values stay text unless they are JSON lists or objects. A repeated name gives a list."""
    values: dict[str, list[Any]] = {}
    for pair in pairs or []:
        name, equals, text = (part.strip() for part in pair.partition("="))
        if not (name and equals):
            raise CardclashError(f"{flag} takes NAME=VALUE, not {pair!r}")
        value: Any = text
        if text.startswith(("[", "{")):
            with suppress(ValueError, RecursionError):
                value = json.loads(text)
        values.setdefault(name.lower().replace("-", "_"), []).append(value)
    return {name: given[0] if len(given) == 1 else given for name, given in values.items()}


def game_options(game: str, pairs: list[str] | None, flag: str = "--option") -> dict[str, Any]:
    """Checks the names here, so that none can be taken for a function's own keyword."""
    found, options = find_game(game), parse_pairs(pairs, flag)
    for name in options.keys() - found.options.model_fields.keys():
        raise unknown(f"{found.name} option", name, found.options.model_fields)
    return options


def typed_command(context: typer.Context) -> str:
    return shlex.join(["cardclash", *context.obj])
