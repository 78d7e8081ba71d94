"""The seat that a request's token stands for."""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import Annotated, Any

from fastapi import Depends, HTTPException, Response
from fastapi.requests import HTTPConnection
from fastapi.security import HTTPBearer
from pydantic_core import to_json

from ...envs.validation import validate
from .guard import check_query, json_reply
from .lobby import CHANGED
from .open_game import OpenGame
from .schemas import SeatPosition, Wanted
from .service import Service, describe_position, lane_of


@dataclass(frozen=True)
class Seat:
    service: Service
    game: OpenGame
    number: int
    wanted: Wanted

    @asynccontextmanager
    async def reading(self) -> AsyncIterator[None]:
        async with self.game.lock:
            if not self.game.stored:
                raise HTTPException(409, CHANGED)
            yield

    @asynccontextmanager
    async def changing(self) -> AsyncIterator[None]:
        """What the block does is stored before it is answered, or else it is undone."""
        async with self.reading():
            try:
                yield
            finally:
                self.game.note_progress()
                self.service.lobby.save(self.game)

    def require_person(self) -> None:
        match = self.game.match
        if match.players[self.number]:
            raise HTTPException(403, "an agent plays this seat; its token is for watching")
        if match.is_out(self.number):
            raise HTTPException(409, "the game is over for this seat")

    @property
    def move_number(self) -> int:
        match, seat = self.game.match, self.number
        return (match.moves_made if match.players[seat] else self.game.tentative.changes)[seat]

    def require_turn(self, move_number: int) -> None:
        self.require_person()
        if move_number != (now := self.move_number):
            raise HTTPException(409, f"this move is stale or repeated: move_number is now {now}")
        self.require_mover()

    def require_mover(self) -> None:
        if self.game.match.mover != self.number:
            raise HTTPException(409, "it is not this seat's turn")

    async def run(self, agents_move: Callable[[], None]) -> None:
        """A thread costs more than a network's move, so only work that may be slow gets one."""
        if self.game.match.agent_to_move and self.game.quick:
            agents_move()
        elif self.game.match.agent_to_move:
            players = filter(None, self.game.match.players)
            lane = lane_of((player.clock.name, player.agent) for player in players)
            await self.service.slowly(lane, agents_move)

    async def let_agents_reply(self) -> None:
        if not self.game.record.paced:
            await self.run(self.game.match.let_agents_move)

    def position(self) -> Response:
        match, seat, wanted = self.game.match, self.number, self.wanted
        seen, record = self.game.tentative.seen_by(seat), self.game.record
        onlookers = (each for each in match.people if each != seat)
        content = describe_position(seen, match.names, seat, wanted.story_from) | {
            "seat": seat,
            "move_number": self.move_number,
            "may_take_back": self.game.tentative.may_take_back(seat),
            "awaited": self.game.awaited,
            "seat_rolls": record.seat_rolls,
            "rematch": record.rematch,
            "agent_to_move": match.agent_to_move,
            "out": match.is_out(seat),
            "legal_actions": [match.setup.action_names[each] for each in seen.legal(seat)],
            "openly_forced": (seen.mover == seat and seen.is_openly_forced(onlookers))
            if wanted.table
            else None,
            "view": seen.view(seat).to_json() if wanted.view else None,
            "table": seen.scene(seat) if wanted.table else None,
            "log": None if wanted.log_from is None else seen.log(seat, wanted.log_from),
        }
        # Writing its floats with `json` would take longer than storing the move.
        return json_reply(to_json(content))


class _SeatToken(HTTPBearer):
    """Reads the path and the query itself: as parameters they took a quarter of a move's time."""

    async def __call__(self, request: HTTPConnection) -> Any:
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() != "bearer":
            raise HTTPException(
                401, "send a seat's token as a Bearer", {"WWW-Authenticate": "Bearer"}
            )
        await check_query(request)
        service: Service = request.app.state.service
        game, number = await service.lobby.seat(request.path_params["game_id"], token)
        return Seat(service, game, number, validate(Wanted, dict(request.query_params), "query"))


Seated = Annotated[Seat, Depends(_SeatToken(scheme_name="SeatToken"))]
_ID = {"name": "game_id", "in": "path", "required": True, "schema": {"type": "string"}}
_WANTED = [
    {"name": name, "in": "query", "description": schema["description"], "schema": schema}
    for name, schema in Wanted.model_json_schema()["properties"].items()
]
#: For the decorators of routes that take a `Seated`, so that OpenAPI knows what it reads.
OF_GAME: dict[str, Any] = {"openapi_extra": {"parameters": [_ID]}}
AS_POSITION: dict[str, Any] = {
    "response_model": SeatPosition,
    "openapi_extra": {"parameters": [_ID, *_WANTED]},
}
