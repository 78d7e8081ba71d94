"""The routes of games that the server runs."""

from fastapi import APIRouter, Depends, HTTPException, Response

from ...agents import Agent
from ...envs.engine.setup import Setup
from ...envs.errors import CardclashError
from ..match import HUMAN, Match, full_advice
from ..replay import Replay
from ..seat_roll import roll_for_seats
from . import schemas
from .guard import check_query, reply
from .seat import AS_POSITION, OF_GAME, Seated
from .service import REFUSALS, Served, lane_of

router = APIRouter(prefix="/api/games", tags=["Games on the server"], responses=REFUSALS)


@router.post("/{game_id}/moves", **AS_POSITION)
async def move(seat: Seated, body: schemas.Play) -> Response:
    """Make a move. Unless the game is paced, agents reply until a person is to move."""
    async with seat.game.lock:
        seat.require_turn(body.move_number)
        seat.game.tentative.play(seat.number, body.action)
        if not seat.game.paced:
            await seat.run(seat.game.match.let_agents_move)
        return seat.position()


@router.post(
    "", status_code=201, response_model=schemas.Opened, dependencies=[Depends(check_query)]
)
async def create_game(service: Served, body: schemas.NewGame) -> Response:
    """Open a game. Keep each token to its seat: it shows that seat's hidden cards."""
    roster, places = service.roster, range(len(body.players))
    if any(place not in places or body.players[place] != HUMAN for place in body.invited):
        raise CardclashError(f"invited lists the places in players of some that are {HUMAN}")
    rolled = roll_for_seats(len(places), body.seed) if body.roll_for_seats else []
    order = [place for place, _ in rolled] or list(places)
    players = [body.players[place] for place in order]

    def look_up() -> tuple[Setup, list[tuple[str, Agent]]]:
        setup = roster.setup(body.game, body.options)
        return setup, [(name, roster.agent(name, setup)) for name in body.players if name != HUMAN]

    def begin(setup: Setup) -> Match:
        match = roster.match(setup, players, body.seed, service.limits.move_time)
        if HUMAN in body.players and not body.paced:
            match.let_agents_move()
        return match

    service.lobby.make_room()
    if not body.options and (body.game, *body.players) in service.quick_tables:
        match = begin(roster.setup(body.game, body.options))
    else:
        setup, agents = await service.load(look_up)
        match = await service.slowly(lane_of(agents), begin, setup)
    game = service.lobby.open(
        match, body.paced, [order.index(place) for place in body.invited], body.take_backs
    )
    game.seat_rolls = [rolls for _, rolls in rolled]
    if game.quick and not body.options:
        service.quick_tables.add((game.match.setup.game.name, *body.players))
    return reply({"id": game.id, "tokens": game.tokens, "invitations": game.invitations}, 201)


@router.post("/{game_id}/join", response_model=schemas.Joined, dependencies=[Depends(check_query)])
async def join(service: Served, game_id: str, body: schemas.Join) -> Response:
    """Trade an invitation for its seat's token. It lapses once that token is used."""
    seat, token = service.lobby.join(game_id, body.invitation)
    return reply({"seat": seat, "token": token})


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


@router.post("/{game_id}/take_back", **AS_POSITION)
async def take_back(seat: Seated, body: schemas.TakeBack) -> Response:
    """Undo the last step of a half-made move, in a game that was opened with `take_backs`."""
    async with seat.game.lock:
        seat.require_turn(body.move_number)
        if not seat.game.tentative.may_take_back(seat.number):
            raise HTTPException(409, "there is no half-made move to take back")
        seat.game.tentative.take_back(seat.number)
        return seat.position()


@router.post("/{game_id}/concede", **AS_POSITION)
async def concede(seat: Seated) -> Response:
    """Lose the game. With three or more players, the others play on."""
    async with seat.game.lock:
        seat.require_person()
        seat.game.tentative.concede(seat.number)
        if not seat.game.paced:
            await seat.run(seat.game.match.let_agents_move)
        return seat.position()


@router.get("/{game_id}/hint", response_model=schemas.Advice, **OF_GAME)
async def hint(seat: Seated, agent: schemas.Name | None = None) -> Response:
    """What an agent would do in this seat, knowing only what the seat knows."""
    match, service, roster = seat.game.match, seat.service, seat.service.roster
    async with seat.game.lock:
        if match.mover != seat.number:
            raise HTTPException(409, "it is not this seat's turn")
        view = seat.game.tentative.seen_by(seat.number).view(seat.number)
    name = agent or roster.preferred(match.setup.game)
    adviser = await service.load(roster.agent, name, match.setup)
    lane = lane_of([(name, adviser)])
    judge, clock = await service.load(roster.judge, match.setup), service.clock(name)
    return reply(await service.slowly(lane, full_advice, adviser, view, judge, None, clock))


@router.get("/{game_id}/replay", response_model=Replay, **OF_GAME)
async def read_replay(seat: Seated) -> Response:
    """The replay, once the game is over."""
    async with seat.game.lock:
        if not seat.game.match.ending:
            raise HTTPException(409, "the game is not over, and its replay would show hidden cards")
        return Response(seat.game.match.replay().to_text(), media_type="application/json")
