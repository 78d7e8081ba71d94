"""What the routes share: the roster, the open games, and a way to keep slow work off the loop."""

from collections.abc import Callable
from functools import partial
from typing import Annotated, Any, TypeVar

from anyio import CapacityLimiter, to_thread
from fastapi import Depends, Request

from ...envs.engine.setup import Setup
from ..record import RecordedGame
from ..roster import Roster
from .limits import Limits
from .lobby import Lobby
from .sandbox import Advice, Sandbox
from .schemas import Refusal

Result = TypeVar("Result")
REFUSALS: dict[int | str, dict[str, Any]] = {
    "4XX": {"model": Refusal, "description": "Refused, and nothing has changed"},
    422: {"model": Refusal, "description": "The request is malformed or against the rules"},
}


class Service:
    def __init__(self, roster: Roster, limits: Limits) -> None:
        self.roster, self.lobby = roster, Lobby(limits)
        self.sandbox = Sandbox(limits.answer_seconds)
        self._slow_jobs, self._sandbox_jobs = CapacityLimiter(limits.slow_jobs), CapacityLimiter(1)
        #: Games and their players that are compiled and loaded. A thread would take several times
        #: as long as opening one of these does.
        self.quick_tables: set[tuple[str, ...]] = set()

    async def in_sandbox(self, *arguments: Any) -> Advice:
        """Those who wait for it hold no thread, and so keep nobody else waiting."""
        job = partial(self.sandbox.advise, *arguments)
        return await to_thread.run_sync(job, limiter=self._sandbox_jobs)

    async def slowly(self, job: Callable[..., Result], *arguments: Any) -> Result:
        return await to_thread.run_sync(partial(job, *arguments), limiter=self._slow_jobs)


async def _service(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


Served = Annotated[Service, Depends(_service)]


def describe_position(game: RecordedGame, players: list[str], seat: int | None) -> dict[str, Any]:
    return {
        "game": game.setup.game.name,
        "players": players,
        "to_move": game.mover,
        "standing": game.standing,
        "ending": game.ending and game.ending.model_dump(),
        "rewards": game.rewards,
        "log_length": game.log_length(seat),
    }


def describe_advice(setup: Setup, action: str, chances: dict[str, float]) -> dict[str, Any]:
    return {"action": action, "action_id": setup.action_ids[action], "probabilities": chances}
