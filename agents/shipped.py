"""The trained opponents that a game brings, by name and version."""

import re
from dataclasses import dataclass
from pathlib import Path

from ..envs.contract import Game
from ..envs.engine.setup import Setup
from ..envs.errors import CardclashError

LEVELS = ("easy", "medium", "champion")
#: A file without a version is version 0. One may have a twin for a certain number of players.
FILE_NAME = re.compile(r"(?P<name>\w+)(-v(?P<version>\d+))?(-(?P<players>\d)-players)?")


@dataclass(frozen=True)
class Shipped:
    name: str
    version: int
    players: int | None
    path: Path

    @property
    def id(self) -> str:
        return f"{self.name}-v{self.version}"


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
    """`champion-v0` is that version for good, and a bare `champion` is the newest."""
    fitting = [
        each
        for each in shipped_files(setup.game)
        if name in (each.name, each.id) and each.players in (None, setup.players)
    ]
    return max(fitting, key=lambda each: (each.version, each.players is not None), default=None)
