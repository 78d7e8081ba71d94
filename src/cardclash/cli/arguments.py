"""The arguments that several commands share.

A game may be named as `file.py:NAME`. Only what the user types leads here: a name in a stored file
or a request never imports anything.
"""

import json
import shlex
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any

import typer

from ..agents.user_code import import_object, import_source
from ..envs import registry
from ..envs.contract import Game
from ..envs.engine.setup import Setup
from ..envs.errors import CardclashError, unknown
from ..envs.ids import BUILT_IN


def game_ids(typed: str) -> list[str]:
    """Register the games that `typed` names. A bare `file.py` means all that it defines."""
    if typed.endswith(".py"):
        values = vars(import_source(typed)).values()
        games = [each for each in values if isinstance(each, Game) and each.id not in BUILT_IN]
        if not games:
            raise CardclashError(f"{typed} defines no Game with a name of its own")
    elif ":" in typed:
        games = [import_object(typed)]
        if not isinstance(games[0], Game):
            raise CardclashError(f"{typed} is a {type(games[0]).__name__}, not a cardclash.Game")
    else:
        return [typed]
    for game in games:
        registry.register(game)
    return list(dict.fromkeys(game.id for game in games))


def game_id(typed: str | None) -> str | None:
    if typed is None:
        return None
    only, *others = game_ids(typed)
    if others:
        raise CardclashError(f"{typed} defines several games: name one, as in {typed}:NAME")
    return only


GameName = Annotated[
    str,
    typer.Argument(
        metavar="GAME", callback=game_id, help="An id from `cardclash games`, or file.py:NAME."
    ),
]
GameNames = Annotated[
    list[str] | None,
    typer.Argument(metavar="[GAME]...", help="Ids or file.py:NAME; all by default."),
]
GameOptions = Annotated[
    list[str] | None,
    typer.Option("--option", metavar="NAME=VALUE", help="A game option; may be repeated."),
]
Seed = Annotated[int, typer.Option(help="Decides the deals and the agents' draws.")]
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
    found, options = registry.find_game(game), parse_pairs(pairs, flag)
    for name in options.keys() - found.options.model_fields.keys():
        raise unknown(f"{found.name} option", name, found.options.model_fields)
    return options


def setup_of(game: str, pairs: list[str] | None) -> Setup:
    return registry.set_up(game, **game_options(game, pairs))


def setups_of(games: list[str] | None, pairs: list[str] | None) -> list[Setup]:
    """Of all the games that these words name, or by default of every game."""
    ids = [each for typed in games or registry.games() for each in game_ids(typed)]
    return [setup_of(each, pairs) for each in ids]


def typed_command(context: typer.Context) -> str:
    return shlex.join(["cardclash", *context.obj])
