"""The games on the server, and who may see each."""

import time
from collections import OrderedDict
from collections.abc import Awaitable, Callable
from contextlib import suppress
from operator import attrgetter

from fastapi import HTTPException

from ...envs.errors import ServiceError
from .limits import Limits
from .open_game import GameRecord, OpenGame, SetupRecord, hashed, new_secret, setup_text
from .store import GameRow, Store

#: Of the time for which a game is kept: how far behind the note of its last use may fall.
USE_PRECISION = 0.001
AWAY_SECONDS = 8
CHANGED = "the game has changed meanwhile: read it again"
Restore = Callable[[str, SetupRecord, str], Awaitable[OpenGame]]


class Lobby:
    """The store has every game, and memory those in use. Only the event loop may call this."""

    def __init__(self, store: Store, limits: Limits, restore: Restore) -> None:
        self._store, self._limits, self._restore = store, limits, restore
        #: The longest idle first.
        self._games: OrderedDict[str, OpenGame] = OrderedDict()

    def _keep(self, game: OpenGame) -> None:
        self._games[game.id] = game
        self._games.move_to_end(game.id)
        if len(self._games) > self._limits.open_games:
            self._games.popitem(last=False)

    def open(self, game: OpenGame) -> None:
        limits, setup = self._limits, setup_text(game.match.setup)
        game.stored = game.record.model_dump_json()
        if not self._store.add(
            game.id, setup, game.stored, limits.idle_seconds, limits.store_bytes
        ):
            raise HTTPException(429, "the server keeps as many games as it may; try another day")
        self._keep(game)

    def save(self, game: OpenGame) -> None:
        """If that fails, the next request finds the game as it was last stored."""
        old, new = game.stored, game.record.model_dump_json()
        if new != old:
            game.stored = ""
            if not self._store.replace(game.id, old, new):
                raise HTTPException(409, CHANGED)
            game.stored = new

    def _read(self, game_id: str) -> GameRow:
        row, kept = self._store.read(game_id), self._limits.idle_seconds
        if row is None or time.time() - row.used >= kept:
            raise HTTPException(404, "there is no such game; an idle one expires")
        return row

    async def _find(
        self, game_id: str, secret: str, known: Callable[[GameRecord], list[str | None]]
    ) -> tuple[OpenGame, int] | None:
        """The game as it is stored now, and the seat whose hash among the `known` fits."""
        digest = hashed(secret)
        while True:
            row, game = self._read(game_id), self._games.get(game_id)
            if game and game.stored != row.record:
                game = None
            hashes = known(game.record if game else GameRecord.read(row.record))
            if digest not in hashes:
                return None
            if game is None:
                setup = SetupRecord.read(self._store.setup_of(game_id))
                game = await self._restore(game_id, setup, row.record)
                other = self._games.get(game_id)
                if self._read(game_id) != row or (other and other.stored == row.record):
                    continue  # Another request was quicker.
            if time.time() - row.used > USE_PRECISION * self._limits.idle_seconds:
                with suppress(ServiceError):  # A full disk need not keep anybody from looking.
                    self._store.note_use(game_id)
            self._keep(game)
            return game, hashes.index(digest)

    async def join(self, game_id: str, invitation: str) -> tuple[int, str]:
        """A seat and its token. Any earlier token lapses, so nobody can keep one to peek with."""
        invited = attrgetter("invitation_hashes")
        found = await self._find(game_id, invitation, invited)
        if found is None:
            raise HTTPException(403, "this invitation has been used already, or is incomplete")
        first, token = found[1], new_secret()
        while found:  # The host may have dealt a rematch before the guest came.
            game, seat = found
            game.record.token_hashes[seat] = hashed(token)
            self.save(game)
            rematch = game.record.rematch
            found = await self._find(rematch.id, invitation, invited) if rematch else None
        return first, token

    async def seat(self, game_id: str, token: str) -> tuple[OpenGame, int]:
        found = await self._find(game_id, token, attrgetter("token_hashes"))
        if found is None:
            raise HTTPException(403, "this token belongs to no seat of this game")
        game, seat = found
        if game.record.invitation_hashes[seat]:
            game.record.invitation_hashes[seat] = None
            self.save(game)
        return found

    def away(self, game: OpenGame, seat: int, present: bool) -> list[int]:
        """Note whether this seat's person is there, and list those who have come but are not."""
        self._store.note_presence(game.id, seat, present)
        excused = self._store.seats_seen(game.id, AWAY_SECONDS) | set(game.awaited)
        return [each for each in game.match.people if each not in excused]
