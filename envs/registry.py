"""The games by name."""

import re
from functools import cache
from importlib.metadata import entry_points
from pkgutil import resolve_name
from typing import Any

from .contract import Game
from .engine.setup import Setup
from .errors import CardclashError, note, unknown
from .ids import BUILT_IN, tell_libraries

_games: dict[str, Game | str] = dict(BUILT_IN)


def register(game: Game) -> None:
    """Make your own game available by name, here and in Gymnasium's and PettingZoo's registries.

    Its heuristic, solver, checkpoints, training defaults and looks come with it.

    Args:
        game: The game. Registering its id again replaces it, unless it is a built-in one.

    Example:
        >>> from dataclasses import replace
        >>> from cardclash.envs.combat import COMBAT
        >>> cardclash.register(replace(COMBAT, name="sudden", defaults={"hits_to_lose": 1}))
        >>> "sudden" in cardclash.games()
        True
    """
    if not isinstance(game, Game):
        raise CardclashError(f"only a cardclash.Game can be registered, not {type(game).__name__}")
    if not re.fullmatch(r"[a-z][a-z0-9_]*", game.name):
        raise CardclashError(f"a game's name takes a-z, 0-9 and _ only, not {game.name!r}")
    if game.id in BUILT_IN:
        raise CardclashError(f"{game.id} is a built-in game; give yours another name")
    if game.id not in _games:
        tell_libraries(game.id)
    _games[game.id] = game


def imported(part: Any, what: str) -> Any:
    """A part of a registration, which may be given as the import path `module:name`."""
    if not isinstance(part, str):
        return part
    try:
        return resolve_name(part)
    except (ImportError, AttributeError, ValueError) as error:
        raise CardclashError(f"{what}, {part}, cannot be imported: {error}") from error


@cache
def _load_plugins() -> None:
    for plugin in entry_points(group="cardclash.games"):
        try:
            register(plugin.load())
        except Exception as error:
            note(f"the game {plugin.value} could not be loaded: {error!r}")


def games() -> list[str]:
    """List the games.

    Returns:
        The ids, without versions, of the built-in games and of any that were registered.

    Example:
        >>> cardclash.games()[:3]
        ['combat', 'warriors', 'warriors_tactical']
    """
    _load_plugins()
    return list(dict.fromkeys(game_id.rpartition("-v")[0] for game_id in _games))


def _newest(name: str) -> str | None:
    matches = [game_id for game_id in _games if name in (game_id, game_id.rpartition("-v")[0])]
    return max(matches, key=lambda game_id: int(game_id.rpartition("-v")[2]), default=None)


def find_game(game: str | Game) -> Game:
    """A bare id means the newest version."""
    if isinstance(game, Game):
        return game
    name = str(game).removeprefix("cardclash/")
    if _newest(name) is None:
        _load_plugins()
    if (game_id := _newest(name)) is None:
        raise CardclashError(
            f"{unknown('game', game, games())}. Register a game of your own first, or on the "
            "command line give it as file.py:NAME (with --game for replay and export)"
        )
    found: Game = imported(_games[game_id], f"the game {game_id}")
    return found


def set_up(game: str | Game | Setup, /, **options: Any) -> Setup:
    if isinstance(game, Setup):
        if options:
            raise CardclashError(f"this setup already has its options; drop {', '.join(options)}")
        return game
    return Setup.of(find_game(game), **options)
