"""The routes of games that the server runs."""

from fastapi import APIRouter, Depends, HTTPException, Response

from ...envs.errors import CardclashError
from .. import advice
from ..dealing import roll_for_seats, without_dealt
from ..match import HUMAN
from ..replay import Replay
from . import schemas
from .guard import check_query, json_reply, reply
from .open_game import GameRecord, hashed, new_secret
from .seat import AS_POSITION, OF_GAME, Seated
from .service import REFUSALS, Served, lane_of

router = APIRouter(prefix="/api/games", tags=["Games on the server"], responses=REFUSALS)


@router.post("/{game_id}/moves", **AS_POSITION)
async def move(seat: Seated, body: schemas.Play) -> Response:
    """Make a move. Unless the game is paced, agents reply until a person is to move."""
    async with seat.changing():
        seat.require_turn(body.move_number)
        seat.game.tentative.play(seat.number, body.action)
        await seat.let_agents_reply()
        return seat.position()


@router.post(
    "", status_code=201, response_model=schemas.Opened, dependencies=[Depends(check_query)]
)
async def create_game(service: Served, body: schemas.NewGame) -> Response:
    """Open a game. Keep each token to its seat: it shows that seat's hidden cards."""
    places = range(len(body.players))
    if any(place not in places or body.players[place] != HUMAN for place in body.invited):
        raise CardclashError(f"invited lists the places in players of some that are {HUMAN}")
    order, rolls = _seating(len(places), body.roll_for_seats, body.seed)
    watched = HUMAN not in body.players
    present = (
        watched or (body.players[each] == HUMAN and each not in body.invited) for each in order
    )
    tokens = [new_secret() if each else None for each in present]
    invitations = [new_secret() if place in body.invited else None for place in order]
    record = GameRecord(
        players=[body.players[place] for place in order],
        token_hashes=list(map(hashed, tokens)),
        invitation_hashes=list(map(hashed, invitations)),
        paced=body.paced or watched,
        take_backs=body.take_backs,
        seat_rolls=rolls,
        seed=body.seed,
    )
    game = await service.open(body.game, body.options, record)
    return reply({"id": game.id, "tokens": tokens, "invitations": invitations}, 201)


def _seating(players: int, rolls: bool, seed: int | None) -> tuple[list[int], list[list[int]]]:
    """By seat: the player's place in the request, and the dice that won the seat."""
    rolled = roll_for_seats(players, seed) if rolls else []
    return [place for place, _ in rolled] or list(range(players)), [dice for _, dice in rolled]


@router.post("/{game_id}/rematch", response_model=schemas.Rematch, **OF_GAME)
async def rematch(seat: Seated) -> Response:
    """Deal a finished game's players a new one. Whoever asks gets the same, and keeps the token."""
    old, setup = seat.game.record, seat.game.match.setup
    async with seat.changing():
        if not old.over:
            raise HTTPException(409, "the game is not over")
        if old.rematch is None:
            order, rolls = _seating(setup.players, bool(old.seat_rolls), None)
            record = GameRecord(
                players=[old.players[each] for each in order],
                token_hashes=[old.token_hashes[each] for each in order],
                invitation_hashes=[old.invitation_hashes[each] for each in order],
                paced=old.paced,
                take_backs=old.take_backs,
                seat_rolls=rolls,
            )
            options = without_dealt(setup.options_json, old.dealt)
            game = await seat.service.open(setup.game.id, options, record)
            seats = [order.index(each) for each in range(setup.players)]
            old.rematch = schemas.Rematch(id=game.id, seats=seats)
        return reply(old.rematch)


@router.post("/{game_id}/presence", response_model=schemas.Away, **OF_GAME)
async def presence(seat: Seated, body: schemas.Presence) -> Response:
    """Say every few seconds that this seat's person is there, and hear who is not."""
    away = seat.service.lobby.away(seat.game, seat.number, body.present)
    return reply({"away": away, "rematch": seat.game.record.rematch})


@router.post("/{game_id}/join", response_model=schemas.Joined, dependencies=[Depends(check_query)])
async def join(service: Served, game_id: str, body: schemas.Join) -> Response:
    """Trade an invitation for its seat's token. It lapses once that token is used."""
    seat, token = await service.lobby.join(game_id, body.invitation)
    return reply({"seat": seat, "token": token})


@router.get("/{game_id}", **AS_POSITION)
async def read_game(seat: Seated) -> Response:
    """The game as this seat sees it."""
    async with seat.reading():
        return seat.position()


@router.post("/{game_id}/advance", **AS_POSITION)
async def advance(seat: Seated) -> Response:
    """In a paced game, let agents move until this seat sees something happen."""
    async with seat.changing():
        await seat.run(lambda: seat.game.match.advance(seat.number))
        return seat.position()


@router.post("/{game_id}/take_back", **AS_POSITION)
async def take_back(seat: Seated, body: schemas.TakeBack) -> Response:
    """Undo the last step of a half-made move, in a game that was opened with `take_backs`."""
    async with seat.changing():
        seat.require_turn(body.move_number)
        if not seat.game.tentative.may_take_back(seat.number):
            raise HTTPException(409, "there is no half-made move to take back")
        seat.game.tentative.take_back(seat.number)
        return seat.position()


@router.post("/{game_id}/concede", **AS_POSITION)
async def concede(seat: Seated) -> Response:
    """Lose the game. With three or more players, the others play on."""
    async with seat.changing():
        seat.require_person()
        seat.game.tentative.concede(seat.number)
        await seat.let_agents_reply()
        return seat.position()


@router.get("/{game_id}/hint", response_model=schemas.Advice, **OF_GAME)
async def hint(seat: Seated, agent: schemas.Name | None = None) -> Response:
    """The move that a review would call the best, or else what an agent would do in this seat."""
    match, service, roster = seat.game.match, seat.service, seat.service.roster
    async with seat.reading():
        seat.require_mover()
        game = seat.game.tentative.seen_by(seat.number)
        view, past = game.view(seat.number), game.past(seat.number)
    judge = await service.load(roster.judge, match.setup)
    if judge and not agent:
        return reply(await service.slowly("hints", advice.hint, judge, view))
    name = agent or roster.preferred(match.setup.game)
    adviser = await service.load(roster.agent, name, match.setup)
    lane, clock = lane_of([(name, adviser)]), service.clock(name)
    return reply(
        await service.slowly(lane, advice.full_advice, adviser, view, judge, None, clock, past)
    )


@router.get("/{game_id}/replay", response_model=Replay, **OF_GAME)
async def read_replay(seat: Seated) -> Response:
    """The replay, once the game is over."""
    async with seat.reading():
        if not seat.game.match.ending:
            raise HTTPException(409, "the game is not over, and its replay would show hidden cards")
        return json_reply(seat.game.match.replay().to_text())
