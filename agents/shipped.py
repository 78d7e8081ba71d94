"""The trained opponents that a game brings, by name and version, and which suit its options."""

import re
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from ..envs.contract import Game
from ..envs.engine.setup import Setup
from ..envs.errors import CardclashError
from ..envs.registry import find_game, games
from .checkpoint import Checkpoint

CHAMPION, AUTODRAFT = "champion", "+autodraft"
LEVELS = ("easy", "medium", CHAMPION)
#: A network that has learned on generated sets is at home with any value of these.
CARD_OPTIONS = ("cards", "card_seeds", "card_effects")
#: A file without a version is version 0. One may have a twin for a certain number of players.
FILE_NAME = re.compile(r"(?P<name>\w+)(-v(?P<version>\d+))?(-(?P<players>\d)-players)?")


@dataclass(frozen=True)
class Shipped:
    name: str
    version: int
    players: int | None
    path: Path
    #: For a twin's network, its id and a slash.
    owner: str = ""

    @property
    def id(self) -> str:
        return f"{self.owner}{self.name}-v{self.version}"


def shipped_files(game: Game) -> list[Shipped]:
    if game.checkpoints is None:
        return []
    folder = Path(game.checkpoints)
    if not folder.is_dir():
        raise CardclashError(f"the checkpoints of {game.id} should be a folder, unlike {folder}")
    return [
        Shipped(found["name"], int(found["version"] or 0), int(found["players"] or 0) or None, path)
        for path in sorted(folder.glob("*.safetensors"))
        if (found := FILE_NAME.fullmatch(path.stem))
    ]


def shipped_ids(game: Game) -> list[str]:
    """Every version of every opponent, such as `champion-v0`."""
    return list(dict.fromkeys(each.id for each in shipped_files(game)))


def find_shipped(name: str, setup: Setup) -> Shipped | None:
    """`champion-v0` is that version for good, and a bare `champion` is the newest.

    `warriors_tactical/champion-v1` is a twin's. It needs its version, or it would hide run folders.
    """
    owner, _, rest = name.rpartition("/")
    if not owner:
        return _newest(name, setup.game, setup.players)
    twin = find_twin(owner, setup.game)
    found = _newest(rest, twin, setup.players) if twin else None
    if not (twin and found and found.id == rest):
        return None
    return (
        found if twin.checkpoints == setup.game.checkpoints else replace(found, owner=f"{owner}/")
    )


def find_twin(name: str, game: Game) -> Game | None:
    """The registered game of this name, if its shipped networks can play `game`."""
    if name not in games():
        return None
    twin = find_game(name)
    is_alike = twin.observation is game.observation and tuple(twin.actions) == tuple(game.actions)
    return twin if is_alike or twin.checkpoints == game.checkpoints else None


def _newest(name: str, game: Game, players: int) -> Shipped | None:
    fitting = [
        each
        for each in shipped_files(game)
        if name in (each.name, each.id) and each.players in (None, players)
    ]
    return max(fitting, key=lambda each: (each.version, each.players is not None), default=None)


def other_options(checkpoint: Checkpoint, setup: Setup, drawn_too: bool = False) -> dict[str, Any]:
    """The options in which its training differed from this game, with the values that it had.

    With `drawn_too`, cards and house rules that its training drew at random count as known.
    """
    # An option that is newer than the checkpoint had its default.
    fields = type(setup.options).model_fields.items()
    usual = {
        name: each.default for name, each in fields if isinstance(each.default, int | str | None)
    }
    ignored = ["max_steps"]
    drawn_too = drawn_too and checkpoint.game == setup.game.name
    if drawn_too and _met_generated_sets(checkpoint):
        ignored += CARD_OPTIONS
    if drawn_too and _setting_of(checkpoint, "house_rules_share"):
        drawn = usual.keys() - {"players", *CARD_OPTIONS}
        ignored += [name for name in drawn if checkpoint.options.get(name) == usual[name]]
    return {
        name: value
        for name, value in (usual | checkpoint.options).items()
        if name not in ignored and value != setup.options_json.get(name)
    }


def _met_generated_sets(checkpoint: Checkpoint) -> bool:
    """Before games had `card_seeds`, `varied_share` only nudged the shipped cards."""
    options, is_varied = checkpoint.options, _setting_of(checkpoint, "varied_share")
    return "card_seeds" in options and bool(options["card_seeds"] or is_varied)


def _setting_of(checkpoint: Checkpoint, name: str) -> Any:
    settings = checkpoint.training.get("settings")
    return settings.get(name) if isinstance(settings, dict) else None


def sound_players(setup: Setup) -> list[str]:
    """Who may play as `champion`, the best first, with networks by version.

    It is empty unless the game says who is sound where, and has a champion.
    """
    game, newest = setup.game, find_shipped(CHAMPION, setup)
    if newest is None or game.champion is None:
        return []
    try:
        is_at_home = not other_options(_read(newest.path, newest.path.stat().st_mtime_ns), setup)
    except CardclashError:  # Loading it will say what is wrong, which a substitute would hide.
        is_at_home = True
    names = [*([newest.id] if is_at_home else []), *game.champion(setup.options), "heuristic"]
    return [_with_version(name, setup) for name in names]


def _with_version(player: str, setup: Setup) -> str:
    name = player.removesuffix(AUTODRAFT)
    return player.replace(name, found.id) if (found := find_shipped(name, setup)) else player


def is_sound(path: Path, setup: Setup) -> bool:
    """Whether the game vouches for this file under these options."""
    found = (find_shipped(name.removesuffix(AUTODRAFT), setup) for name in sound_players(setup))
    return any(each and each.path == path for each in found)


def is_unsound_champion(path: Path, setup: Setup) -> bool:
    """Whether it is the newest champion's file, and the game rules that out for these options."""
    newest = find_shipped(CHAMPION, setup)
    return bool(newest and newest.path == path and setup.game.champion) and not is_sound(
        path, setup
    )


@lru_cache(maxsize=16)
def _read(path: Path, modified: int) -> Checkpoint:
    return Checkpoint.read(path)
