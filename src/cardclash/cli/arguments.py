"""The arguments that several commands share."""

import json
import os
import shlex
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any

import typer

from ..envs.errors import CardclashError, unknown
from ..envs.registry import find_game
from ..envs.storage import write_file

GameName = Annotated[
    str, typer.Argument(metavar="GAME", help="An id; `cardclash games` lists them.")
]
GameOptions = Annotated[
    list[str] | None,
    typer.Option("--option", metavar="NAME=VALUE", help="A game option; may be repeated."),
]
Seed = Annotated[int, typer.Option(help="Decides the deals and the agents' luck.")]
Workers = Annotated[int, typer.Option(help="Processes to play in. The result stays the same.")]
Ray = Annotated[
    str | None,
    typer.Option(metavar="ADDRESS", help="Play on the Ray cluster at HOST:PORT, or auto."),
]
JsonFile = Annotated[Path | None, typer.Option("--json", metavar="FILE", help="Write JSON here.")]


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


def check_outputs(*paths: Path | None, inputs: Iterable[Path] = ()) -> None:
    """Fail before the games are played, not after."""
    given = [path.resolve() for path in paths if path]
    for path in given:
        nearest = next(parent for parent in path.parents if parent.exists())
        if path.is_dir() or not nearest.is_dir() or not os.access(nearest, os.W_OK):
            raise CardclashError(f"cannot write the file {path}: choose another place")
        if path in map(Path.resolve, inputs):
            raise CardclashError(f"{path} is being read, so it cannot be an output too")
        if given.count(path) > 1:
            raise CardclashError(f"two outputs would both be written to {path}")


def write_json(path: Path | None, content: dict[str, Any]) -> None:
    if path:
        write_file(path, json.dumps(content, indent=1) + "\n")
