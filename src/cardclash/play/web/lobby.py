"""The open games, and who may see each."""

import asyncio
import secrets
import time
from collections import OrderedDict
from dataclasses import dataclass, field

from fastapi import HTTPException

from ...agents.network import NetworkAgent
from ...agents.stochastic import RandomAgent
from ..match import Match
from .limits import Limits


@dataclass
class OpenGame:
    id: str
    match: Match
    #: By seat. Agents' seats have one only in a game without people, for watching it.
    tokens: list[str | None]
    paced: bool
    used: float = field(default_factory=time.monotonic)
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)

    @property
    def quick(self) -> bool:
        """Whether its agents never search, solve or take long to compile."""
        agents = [player.agent for player in self.match.players if player]
        return all(type(agent) in (NetworkAgent, RandomAgent) for agent in agents)


class Lobby:
    """Only the event loop's thread may call this."""

    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        #: The longest idle first.
        self._games: OrderedDict[str, OpenGame] = OrderedDict()

    def _expire(self) -> None:
        oldest_kept = time.monotonic() - self._limits.idle_seconds
        while self._games and next(iter(self._games.values())).used < oldest_kept:
            self._games.popitem(last=False)

    def make_room(self) -> None:
        """When the server is full, a finished game gives way."""
        self._expire()
        if len(self._games) >= self._limits.open_games:
            finished = next((game for game in self._games.values() if game.match.ending), None)
            if finished is None:
                limit = self._limits.open_games
                raise HTTPException(429, f"{limit:,} games are open already; finish one or wait")
            del self._games[finished.id]

    def open(self, match: Match, paced: bool) -> OpenGame:
        self.make_room()
        watched = all(match.players)
        tokens = [secrets.token_urlsafe(24) if watched or not p else None for p in match.players]
        game = OpenGame(secrets.token_hex(8), match, tokens, paced or watched)
        self._games[game.id] = game
        return game

    def seat(self, game_id: str, token: str) -> tuple[OpenGame, int]:
        self._expire()
        if (game := self._games.get(game_id)) is None:
            raise HTTPException(404, "there is no such game; an idle one expires")
        for seat, own in enumerate(game.tokens):
            if own and secrets.compare_digest(own.encode(), token.encode()):
                game.used = time.monotonic()
                self._games.move_to_end(game_id)
                return game, seat
        raise HTTPException(403, "this token belongs to no seat of this game")
