"""The games by name, here and in PettingZoo's and Gymnasium's registries."""

import re
from functools import cache
from importlib.metadata import entry_points
from pkgutil import resolve_name
from typing import Any

import gymnasium
import pettingzoo

from .contract import Game
from .engine.setup import Setup
from .errors import CardclashError, note, unknown

# By import path, so that a game costs nothing until it is used.
BUILT_IN = {
    "combat-v0": "cardclash.envs.combat:COMBAT",
    "warriors-v0": "cardclash.envs.warriors:WARRIORS",
    "warriors_tactical-v0": "cardclash.envs.warriors:WARRIORS_TACTICAL",
    "dice_duel-v0": "cardclash.envs.dice_duel:DICE_DUEL",
    "dice_duel_tactical-v0": "cardclash.envs.dice_duel:DICE_DUEL_TACTICAL",
    "pokewar-v0": "cardclash.envs.pokewar:POKEWAR",
    "pokewar_tactical-v0": "cardclash.envs.pokewar:POKEWAR_TACTICAL",
    "podmobs-v0": "cardclash.envs.podmobs:PODMOBS",
}

_games: dict[str, Game | str] = {}


def register(game: Game) -> None:
    """Make a game from another package available by name."""
    if not re.fullmatch(r"[a-z][a-z0-9_]*", game.name):
        raise CardclashError(f"a game's name takes a-z, 0-9 and _ only, not {game.name!r}")
    if game.id in BUILT_IN:
        raise CardclashError(f"{game.id} is a built-in game; give yours another name")
    _add(game.id, game)


def _add(game_id: str, game: Game | str) -> None:
    if game_id not in _games:
        public_id, arguments = f"cardclash/{game_id}", {"game": game_id}
        pettingzoo.register("aec", public_id, "cardclash:make", kwargs=arguments)
        # Gymnasium's default wrappers would hide `action_masks()`.
        gymnasium.register(
            public_id,
            entry_point="cardclash:make_single",
            vector_entry_point="cardclash:make_vector",
            order_enforce=False,
            disable_env_checker=True,
            kwargs=arguments,
        )
    _games[game_id] = game


@cache
def _load_plugins() -> None:
    for plugin in entry_points(group="cardclash.games"):
        try:
            register(plugin.load())
        except Exception as error:
            note(f"the game {plugin.value} could not be loaded: {error!r}")


def games() -> list[str]:
    """The ids of the games, without versions."""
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
        raise unknown("game", game, games())
    found = _games[game_id]
    return resolve_name(found) if isinstance(found, str) else found


def set_up(game: str | Game | Setup, /, **options: Any) -> Setup:
    if isinstance(game, Setup):
        if options:
            raise CardclashError(f"this setup already has its options; drop {', '.join(options)}")
        return game
    return Setup.of(find_game(game), **options)


for _id, _path in BUILT_IN.items():
    _add(_id, _path)
