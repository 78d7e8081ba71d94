"""A worker process for posted positions and states, which could crash or hang compiled rules."""

import pickle
from functools import lru_cache
from typing import Any

import cloudpickle
from loky import ProcessPoolExecutor

from ...agents import Agent
from ...arena.judges import Judge
from ...envs.engine.setup import Setup
from ...envs.errors import CardclashError
from ...envs.runtime.clock import Clock
from ..advice import full_advice
from ..posted import Posted
from ..record import RecordedGame

COMPILING_SECONDS = 600


@lru_cache(maxsize=16)
def _prepared(packed: bytes) -> tuple[Setup, Agent, Judge | None, Clock]:
    """Asks about one true position, so that compiling is not taken for a hang."""
    setup, agent, judge, clock = pickle.loads(packed)
    game = RecordedGame(setup, 0)
    while game.mover is not None and game.mask.sum() == 1:
        game.play(game.legal(game.mover)[0])
    if game.mover is not None:
        full_advice(agent, game.view(game.mover), judge, None, clock)
    return setup, agent, judge, clock


def _prepare(packed: bytes) -> None:
    _prepared(packed)


def _advise(packed: bytes, posted: Posted, seed: int | None) -> dict[str, Any]:
    setup, agent, judge, clock = _prepared(packed)
    return full_advice(agent, posted.view(setup), judge, seed, clock)


@lru_cache(maxsize=16)
def _packed(setup: Setup, agent: Agent, judge: Judge | None, clock: Clock) -> bytes:
    try:
        return bytes(cloudpickle.dumps((setup, agent, judge, clock)))
    except (pickle.PicklingError, TypeError) as error:
        raise CardclashError(f"this agent cannot answer posted views: {error}") from None


class Sandbox:
    """Takes one question at a time."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._pool: Any = None

    def advise(
        self,
        setup: Setup,
        agent: Agent,
        judge: Judge | None,
        clock: Clock,
        posted: Posted,
        seed: int | None,
    ) -> dict[str, Any]:
        packed = _packed(setup, agent, judge, clock)
        self._pool = self._pool or ProcessPoolExecutor(1, env={"CARDCLASH_THREADS": "1"})
        try:
            self._pool.submit(_prepare, packed).result(COMPILING_SECONDS)
            job = self._pool.submit(_advise, packed, posted, seed)
            answer: dict[str, Any] = job.result(self._seconds)
        except CardclashError:
            raise
        except Exception:  # A crash, a timeout, or anything that a broken state made Python raise.
            self.close()
            raise CardclashError(
                f"the agent failed on this {posted.what} or took over {self._seconds:g} s: "
                "check that it can arise in the game"
            ) from None
        return answer

    def close(self) -> None:
        pool, self._pool = self._pool, None
        if pool:
            pool.shutdown(kill_workers=True)
