"""What the routes share: the roster, the open games, and a way to keep slow work off the loop."""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping
from functools import partial
from typing import Annotated, Any, TypeVar

from anyio import CapacityLimiter
from fastapi import Depends, Request

from ...agents import Agent
from ...envs.engine.rendering import with_seats
from ...envs.engine.setup import Setup
from ...envs.errors import CardclashError, ServiceError
from ...envs.protocol import is_users
from ...envs.runtime.clock import Clock, in_background
from ...envs.userfiles.text import without_files
from ..beats import beats_of
from ..dealing import left_to_chance, with_dealt
from ..match import HUMAN, Match
from ..record import RecordedGame
from ..roster import Roster
from .limits import Limits
from .lobby import Lobby
from .open_game import GameRecord, OpenGame, SetupRecord
from .sandbox import Sandbox
from .schemas import Refusal
from .store import Store

Result = TypeVar("Result")
REFUSALS: dict[int | str, dict[str, Any]] = {
    "4XX": {"model": Refusal, "description": "Refused, and nothing has changed"},
    422: {"model": Refusal, "description": "The request is malformed or against the rules"},
}


def lane_of(agents: Iterable[tuple[str, Agent]]) -> Hashable:
    """The queue for work that calls these named agents. Each user's agent may hang, so it shares
    none with work that does not need it."""
    named = list(agents)
    if users := frozenset(name for name, agent in named if is_users(agent)):
        return users
    return "searches" if any(agent.slow for _, agent in named) else "quick agents"


class Service:
    """Slow work waits in lanes, and a full lane holds up no other."""

    def __init__(self, roster: Roster, limits: Limits, store: Store) -> None:
        self.roster, self.limits, self.lobby = roster, limits, Lobby(store, limits, self._restore)
        self._lanes: dict[Hashable, CapacityLimiter] = defaultdict(
            lambda: CapacityLimiter(limits.slow_jobs)
        )
        self._sandboxes: dict[Hashable, tuple[Sandbox, CapacityLimiter]] = defaultdict(
            lambda: (Sandbox(limits.answer_seconds), CapacityLimiter(1))
        )
        #: Games and their players that are compiled and loaded. A thread would take several times
        #: as long as opening one of these does.
        self._quick_tables: set[tuple[str, ...]] = set()

    def clock(self, name: str) -> Clock:
        return Clock(name, self.limits.move_time)

    async def open(self, name: str, options: Mapping[str, Any], record: GameRecord) -> OpenGame:
        """Deal and store the game that a new record stands for."""

        def begin(match: Match) -> OpenGame:
            if not record.paced:
                match.let_agents_move()
            return OpenGame.begin(record, match)

        def find() -> Setup:
            usual = self.roster.setup(name, {})
            record.dealt = left_to_chance(usual, options)
            with without_files():
                whole = with_dealt(usual, options, record.seed)
            return self.roster.setup(name, whole)

        if not options and (name, *record.players) in self._quick_tables:
            game = begin(
                self.roster.match(find(), record.players, record.seed, self.limits.move_time)
            )
        else:
            game = await self._dealt(find, record.players, record.seed, begin)
        if game.quick and not options:
            self._quick_tables.add((game.match.setup.game.name, *record.players))
        self.lobby.open(game)
        return game

    async def _restore(self, game_id: str, kept: SetupRecord, stored: str) -> OpenGame:
        find = partial(self.roster.setup, kept.game, kept.options)
        record = GameRecord.read(stored)
        # A finished game opens without its agents, which this server may not have.
        players = ["random" if record.over and each != HUMAN else each for each in record.players]
        try:
            return await self._dealt(
                find, players, record.seed, partial(OpenGame.restore, game_id, stored)
            )
        except ServiceError:
            raise
        except CardclashError as error:
            raise CardclashError(
                f"this game is kept, but needs the server to be started as it was then: {error}"
            ) from None

    async def _dealt(
        self,
        find: Callable[[], Setup],
        players: list[str],
        seed: int | None,
        then: Callable[[Match], OpenGame],
    ) -> OpenGame:
        def look_up() -> tuple[Setup, list[tuple[str, Agent]]]:
            setup = find()
            return setup, [
                (each, self.roster.agent(each, setup)) for each in players if each != HUMAN
            ]

        setup, agents = await self.load(look_up)
        deal = partial(self.roster.match, setup, players, seed, self.limits.move_time)
        return await self.slowly(lane_of(agents), lambda: then(deal()))

    async def in_sandbox(
        self, name: str, agent: Agent, setup: Setup, *question: Any
    ) -> dict[str, Any]:
        """Each lane has a process of its own, which starts when it is first needed."""
        sandbox, queue = self._sandboxes[lane_of([(name, agent)])]
        judge = await self.load(self.roster.judge, setup)
        job = partial(sandbox.advise, setup, agent, judge, self.clock(name), *question)
        return await _in_thread(job, queue)

    async def slowly(self, lane: Hashable, job: Callable[..., Result], *arguments: Any) -> Result:
        return await _in_thread(partial(job, *arguments), self._lanes[lane])

    async def load(self, job: Callable[..., Result], *arguments: Any) -> Result:
        """For looking things up in the roster, which calls no agent."""
        return await self.slowly("loading", job, *arguments)

    def close(self) -> None:
        for sandbox, _ in self._sandboxes.values():
            sandbox.close()


async def _in_thread(job: Callable[[], Result], queue: CapacityLimiter) -> Result:
    """Those who wait hold no thread, and a thread that never ends does not hold up the exit."""
    async with queue:
        return await asyncio.wrap_future(in_background(job))


async def _service(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


Served = Annotated[Service, Depends(_service)]


def _story(game: RecordedGame, seat: int | None, start: int) -> dict[str, Any]:
    return {
        "beats": beats_of(game, seat, start),
        "standing": with_seats(game.setup, lambda: [game.standing])[0],
        "how_to_play": None if start else game.setup.rules,
    }


def describe_position(
    game: RecordedGame, players: list[str], seat: int | None, story_from: int | None
) -> dict[str, Any]:
    return {
        "story": None if story_from is None else _story(game, seat, story_from),
        "game": game.setup.game.name,
        "players": players,
        "to_move": game.mover,
        "standing": game.standing,
        "ending": game.ending and game.ending.model_dump(),
        "gave_up": [{"how": each.how, "seat": each.seat} for each in game.departures],
        "rewards": game.rewards,
        "log_length": game.log_length(seat),
    }
