"""The routes of games that the server runs."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any

from fastapi import APIRouter, Depends, HTTPException, Query, Request, Response
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from ..match import HUMAN, Match, advice
from ..replay import Replay
from . import schemas
from .guard import reply
from .lobby import OpenGame
from .service import REFUSALS, Served, Service, describe_advice, describe_position

router = APIRouter(prefix="/api/games", tags=["Games on the server"], responses=REFUSALS)
Token = Annotated[HTTPAuthorizationCredentials, Depends(HTTPBearer(description="A seat's token"))]


@dataclass(frozen=True)
class Seat:
    service: Service
    game: OpenGame
    number: int
    view: bool
    table: bool
    log_from: int | None

    def require_person(self) -> None:
        match = self.game.match
        if match.players[self.number]:
            raise HTTPException(403, "an agent plays this seat; its token is for watching")
        if match.is_out(self.number):
            raise HTTPException(409, "the game is over for this seat")

    async def run(self, agents_move: Callable[[], None]) -> None:
        """A thread costs more than a network's move, so only work that may be slow gets one."""
        if self.game.match.agent_to_move and self.game.quick:
            agents_move()
        elif self.game.match.agent_to_move:
            await self.service.slowly(agents_move)

    def position(self) -> Response:
        match, seat = self.game.match, self.number
        content = describe_position(match, match.names, seat) | {
            "seat": seat,
            "move_number": match.moves_made[seat],
            "agent_to_move": match.agent_to_move,
            "out": match.is_out(seat),
            "legal_actions": [match.setup.action_names[each] for each in match.legal(seat)],
            "view": match.view(seat).to_json() if self.view else None,
            "table": match.scene(seat) if self.table else None,
            "log": None if self.log_from is None else match.log(seat, self.log_from),
        }
        return reply(content)


async def _seat(
    request: Request,
    game_id: str,
    token: Token,
    view: Annotated[bool, Query(description="Include the seat's view")] = True,
    table: Annotated[bool, Query(description="Include the cards to draw and click")] = False,
    log_from: Annotated[
        int | None, Query(ge=0, le=10**9, description="Include the log from this line on")
    ] = None,
) -> Seat:
    service: Service = request.app.state.service
    return Seat(service, *service.lobby.seat(game_id, token.credentials), view, table, log_from)


Seated = Annotated[Seat, Depends(_seat)]
AS_POSITION: dict[str, Any] = {"response_model": schemas.SeatPosition}


@router.post("/{game_id}/moves", **AS_POSITION)
async def move(seat: Seated, body: schemas.Play) -> Response:
    """Make a move. Unless the game is paced, agents reply until a person is to move."""
    async with seat.game.lock:
        match, made = seat.game.match, seat.game.match.moves_made[seat.number]
        seat.require_person()
        if body.move_number != made:
            raise HTTPException(409, f"this move is stale or repeated: move_number is now {made}")
        if match.mover != seat.number:
            raise HTTPException(409, "it is not this seat's turn")
        match.play(body.action)
        if not seat.game.paced:
            await seat.run(match.let_agents_move)
        return seat.position()


@router.post("", status_code=201, response_model=schemas.Opened)
async def create_game(service: Served, body: schemas.NewGame) -> Response:
    """Open a game. Keep each token to its seat: it shows that seat's hidden cards."""

    def begin() -> Match:
        roster = service.roster
        setup = roster.setup(body.game, body.options)
        agents = [None if name == HUMAN else roster.agent(name, setup) for name in body.players]
        match = Match(setup, agents, body.players, body.seed)
        if None in agents and not body.paced:
            match.let_agents_move()
        return match

    service.lobby.make_room()
    game = service.lobby.open(await service.slowly(begin), body.paced)
    return reply({"id": game.id, "tokens": game.tokens}, 201)


@router.get("/{game_id}", **AS_POSITION)
async def read_game(seat: Seated) -> Response:
    """The game as this seat sees it."""
    async with seat.game.lock:
        return seat.position()


@router.post("/{game_id}/advance", **AS_POSITION)
async def advance(seat: Seated) -> Response:
    """In a paced game, let agents move until this seat sees something happen."""
    async with seat.game.lock:
        await seat.run(lambda: seat.game.match.advance(seat.number))
        return seat.position()


@router.post("/{game_id}/concede", **AS_POSITION)
async def concede(seat: Seated) -> Response:
    """Lose the game, which ends it for everyone."""
    async with seat.game.lock:
        seat.require_person()
        seat.game.match.give_up(seat.number, "conceded")
        return seat.position()


@router.get("/{game_id}/hint", response_model=schemas.Advice)
async def hint(seat: Seated, agent: schemas.Name | None = None) -> Response:
    """What an agent would do in this seat, knowing only what the seat knows."""
    match, roster = seat.game.match, seat.service.roster
    async with seat.game.lock:
        if match.mover != seat.number:
            raise HTTPException(409, "it is not this seat's turn")
        view, name = match.view(seat.number), agent or roster.preferred(match.setup.game)
        advised = await seat.service.slowly(lambda: advice(roster.agent(name, match.setup), view))
    return reply(describe_advice(match.setup, *advised))


@router.get("/{game_id}/replay", response_model=Replay)
async def read_replay(seat: Seated) -> Response:
    """The replay, once the game is over."""
    async with seat.game.lock:
        if not seat.game.match.ending:
            raise HTTPException(409, "the game is not over, and its replay would show hidden cards")
        return Response(seat.game.match.replay().to_text(), media_type="application/json")
