"""A game on the server: its match, and the record from which any server can carry it on."""

import asyncio
import hashlib
import secrets
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, Self

from pydantic import BaseModel, ValidationError

from ...agents.network import NetworkAgent
from ...agents.stochastic import RandomAgent
from ...envs.engine.setup import Setup
from ...envs.errors import CardclashError, ServiceError
from ..match import Match
from ..record import Departure
from ..tentative import Tentative
from .schemas import Rematch

DAMAGED = "the game store's record of this game is damaged"


def new_secret() -> str:
    return secrets.token_urlsafe(24)


def hashed(secret: str | None) -> str | None:
    """A secret is too long to guess, so it needs no salt and no slow hash."""
    return None if secret is None else hashlib.sha256(secret.encode(errors="replace")).hexdigest()


class Stored(BaseModel):
    @classmethod
    def read(cls, text: str) -> Self:
        try:
            return cls.model_validate_json(text)
        except ValidationError:
            raise ServiceError(DAMAGED) from None


class SetupRecord(Stored):
    """Many games share one."""

    game: str
    options: dict[str, Any]


@lru_cache(maxsize=64)
def setup_text(setup: Setup) -> str:
    """With the shipped cards written out, so that a release that rebalances them spoils no game."""
    cards = setup.options.shipped_cards_in_use()
    options = setup.options_json | ({"cards": cards} if cards else {})
    return SetupRecord(game=setup.game.id, options=options).model_dump_json()


class GameRecord(Stored):
    """Its lists of `players`, `versions`, hashes, rolls and `changes` go by seat."""

    players: list[str]
    #: Agents' seats have one only in a game without people, for watching it.
    token_hashes: list[str | None]
    #: Each is good until the token that it gave is used, in case a reply gets lost.
    invitation_hashes: list[str | None]
    paced: bool
    take_backs: bool
    seat_rolls: list[list[int]] = []
    #: By option, the seats that left theirs to chance.
    dealt: dict[str, list[int]] = {}
    rematch: Rematch | None = None
    seed: int | None = None
    versions: list[str | None] | None = None
    actions: list[int] = []
    departures: list[Departure] = []
    #: Those of a half-made move.
    steps: list[int] = []
    changes: list[int] = []
    over: bool = False


@dataclass
class OpenGame:
    id: str
    record: GameRecord
    match: Match
    tentative: Tentative
    #: The record as the store has it. Empty once this copy has got ahead of the store.
    stored: str = ""
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)

    @classmethod
    def begin(cls, record: GameRecord, match: Match) -> Self:
        record.seed, record.versions = match.seed, match.versions
        game = cls(secrets.token_hex(8), record, match, Tentative(match, record.take_backs))
        game.note_progress()
        return game

    @classmethod
    def restore(cls, game_id: str, stored: str, match: Match) -> Self:
        """`match` is newly dealt from the record's seed."""
        record = GameRecord.read(stored)
        match.names, match.versions = record.players, record.versions
        tentative = Tentative(match, record.take_backs)
        try:
            match.resume(record.actions, record.departures)
        except CardclashError:
            raise ServiceError(DAMAGED) from None
        tentative.steps, tentative.changes = list(record.steps), list(record.changes)
        return cls(game_id, record, match, tentative, stored)

    def note_progress(self) -> None:
        record, match, tentative = self.record, self.match, self.tentative
        record.actions, record.departures = match.actions.copy(), match.departures.copy()
        record.steps, record.changes = tentative.steps.copy(), tentative.changes.copy()
        record.over = match.ending is not None

    @property
    def quick(self) -> bool:
        """Whether its agents never search, solve or take long to compile."""
        agents = [player.agent for player in self.match.players if player]
        return all(type(agent) in (NetworkAgent, RandomAgent) for agent in agents)

    @property
    def awaited(self) -> list[int]:
        return [seat for seat, each in enumerate(self.record.invitation_hashes) if each]
