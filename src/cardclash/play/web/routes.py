"""The routes that need no open game."""

from typing import Annotated, Any

from fastapi import APIRouter, Body, Depends, Query, Request, Response

from ...envs.drawing.art import as_svg
from ...envs.engine.rendering import seat_number
from ...envs.errors import CardclashError, whole_number
from ..posted import posted_position, posted_state
from ..replay import Replay
from ..review import review
from ..roster import MAX_STEPS
from . import schemas
from .addresses import is_private
from .catalogue import describe_game, describe_setup
from .guard import check_query, reply
from .service import REFUSALS, Served, describe_position

router = APIRouter(prefix="/api", responses=REFUSALS, dependencies=[Depends(check_query)])


@router.get("/catalogue", response_model=schemas.Catalogue, tags=["Games on the server"])
async def catalogue(service: Served, request: Request) -> Response:
    """The games, with their agents and options."""
    roster = service.roster
    games = [describe_game(roster, setup) for setup in roster.usual.values()]
    origin = request.app.state.shared_origin if is_private(request.url.hostname or "") else None
    return reply({"games": games, "featured": roster.featured, "shared_origin": origin})


@router.post("/setup", response_model=schemas.CheckedSetup, tags=["Games on the server"])
async def check_setup(service: Served, body: schemas.ProposedSetup) -> Response:
    """Read options and their files, and say what game they make. Nothing is opened or kept."""
    return reply(await service.load(describe_setup, service.roster, body))


@router.post("/move", response_model=schemas.Advice, tags=["Your own copy of a game"])
async def choose_move(
    service: Served,
    body: schemas.PostedView,
    agent: Annotated[
        schemas.Name | None, Query(description="By default, the preferred one")
    ] = None,
    seed: Annotated[
        int | None, Query(ge=0, lt=2**53, description="Fixes the agent's draws")
    ] = None,
) -> Response:
    """An agent's move in a position, with the chance of winning there."""
    roster = service.roster
    setup = await service.load(roster.setup, body.game, body.options)
    name = agent or roster.preferred(setup.game)
    player = await service.load(roster.agent, name, setup)
    if body.position is not None:
        if given := body.model_fields_set & {"state", "observation", "seat"}:
            raise CardclashError(f"a position says it all, so leave out {min(given)}")
        posted = await service.load(posted_position, setup, body.position, body.legal_actions)
    elif body.state is not None:
        posted = await service.load(posted_state, setup, body.seat, body.state, body.legal_actions)
    else:
        raise CardclashError("post a `position`, or a whole view with its `state`")
    return reply(await service.in_sandbox(name, player, setup, posted, seed))


def _posted_replay(body: Any) -> Replay:
    replay = Replay.from_json(body)
    if len(replay.actions) > MAX_STEPS:
        raise CardclashError(f"a replay has at most {MAX_STEPS:,} actions here")
    return replay


@router.post("/review", tags=["Replays"])
async def review_replay(
    service: Served, body: Annotated[Any, Body(description="A replay file's content")]
) -> Response:
    """A replay's review as `cardclash review --json` gives it, and its `costliest` moves."""
    found = await service.slowly("reviews", lambda: review(_posted_replay(body)))
    by_seat = [found.costliest(seat=seat) for seat in range(len(found.seats))]
    return reply(found.to_dict() | {"costliest": found.costliest(), "costliest_by_seat": by_seat})


@router.post("/replay", response_model=schemas.ReplayPosition, tags=["Replays"])
async def replay_position(
    service: Served,
    body: Annotated[Any, Body(description="A replay file's content")],
    step: Annotated[int, Query(ge=0, description="Actions made so far")] = 0,
    seat: Annotated[int | None, Query(description="Show only what this seat saw")] = None,
    story_from: Annotated[int | None, Query(ge=0, le=10**9, description=schemas.STORY)] = None,
) -> Response:
    """One position of a replay."""

    def show() -> Response:
        replay = _posted_replay(body)
        setup, shown = replay.setup(), {}
        viewer = None if seat is None else seat_number(setup, seat)
        for number, game in enumerate(replay.positions(setup)):
            if number == step:
                shown = describe_position(game, replay.players, viewer, story_from)
                shown |= {"table": game.scene(viewer), "log": game.log(viewer)}
        return reply(shown | {"step": whole_number("step", step, 0, number), "last_step": number})

    return await service.slowly("replays", show)


@router.get("/art/{name}", include_in_schema=False)
async def art(name: str) -> Response:
    return Response(
        as_svg(name), headers={"cache-control": "max-age=86400"}, media_type="image/svg+xml"
    )
