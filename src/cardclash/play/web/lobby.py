"""The open games, and who may see each."""

import asyncio
import secrets
import time
from collections import OrderedDict
from collections.abc import Collection
from dataclasses import dataclass, field

from fastapi import HTTPException

from ...agents.network import NetworkAgent
from ...agents.stochastic import RandomAgent
from ..match import Match
from ..tentative import Tentative
from .limits import Limits


def _secret() -> str:
    return secrets.token_urlsafe(24)


def _place_of(secret: str, known: list[str | None]) -> int | None:
    same = (
        each and secrets.compare_digest(each.encode(), secret.encode(errors="replace"))
        for each in known
    )
    return next((place for place, found in enumerate(same) if found), None)


@dataclass
class OpenGame:
    id: str
    match: Match
    #: By seat. Agents' seats have one only in a game without people, for watching it.
    tokens: list[str | None]
    #: By seat. Each is good until the token that it gave is used, in case a reply gets lost.
    invitations: list[str | None]
    paced: bool
    tentative: Tentative
    seat_rolls: list[list[int]] = field(default_factory=list)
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

    def open(
        self, match: Match, paced: bool, invited: Collection[int] = (), take_backs: bool = False
    ) -> OpenGame:
        self.make_room()
        watched, seats = all(match.players), range(len(match.players))
        present = (watched or not (match.players[seat] or seat in invited) for seat in seats)
        game = OpenGame(
            secrets.token_hex(8),
            match,
            tokens=[_secret() if each else None for each in present],
            invitations=[_secret() if seat in invited else None for seat in seats],
            paced=paced or watched,
            tentative=Tentative(match, take_backs),
        )
        self._games[game.id] = game
        return game

    def _find(self, game_id: str) -> OpenGame:
        self._expire()
        if (game := self._games.get(game_id)) is None:
            raise HTTPException(404, "there is no such game; an idle one expires")
        return game

    def join(self, game_id: str, invitation: str) -> tuple[int, str]:
        """A seat and its token. Any earlier token lapses, so nobody can keep one to peek with."""
        game = self._find(game_id)
        if (seat := _place_of(invitation, game.invitations)) is None:
            raise HTTPException(403, "this invitation has been used already, or is incomplete")
        game.tokens[seat] = token = _secret()
        return seat, token

    def seat(self, game_id: str, token: str) -> tuple[OpenGame, int]:
        game = self._find(game_id)
        if (seat := _place_of(token, game.tokens)) is None:
            raise HTTPException(403, "this token belongs to no seat of this game")
        game.used, game.invitations[seat] = time.monotonic(), None
        self._games.move_to_end(game_id)
        return game, seat
