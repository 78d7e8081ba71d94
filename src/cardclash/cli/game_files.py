"""Games that are named on the command line as `file.py:NAME`.

Only what the user types leads here. A name in a stored file or a request never imports anything.
"""

from ..agents.user_code import import_object, import_source
from ..envs.contract import Game
from ..envs.errors import CardclashError
from ..envs.ids import BUILT_IN
from ..envs.registry import register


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
        register(game)
    return list(dict.fromkeys(game.id for game in games))


def game_id(typed: str | None) -> str | None:
    if typed is None:
        return None
    only, *others = game_ids(typed)
    if others:
        raise CardclashError(f"{typed} defines several games: name one, as in {typed}:NAME")
    return only
