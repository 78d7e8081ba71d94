"""A worker process for posted states, which could crash or hang compiled rules."""

import pickle
from functools import lru_cache
from typing import Any

import cloudpickle
import numpy as np
from loky import ProcessPoolExecutor

from ...agents import Agent
from ...arena.clock import Clock
from ...envs.engine.setup import Setup
from ...envs.errors import CardclashError
from ..match import advice
from ..posted import view_of_state
from ..record import RecordedGame

Advice = tuple[str, dict[str, float]]
COMPILING_SECONDS = 600


@lru_cache(maxsize=16)
def _prepared(packed: bytes) -> tuple[Setup, Agent, Clock]:
    """Asks about one true position, so that compiling is not taken for a hang."""
    setup, agent, clock = pickle.loads(packed)
    game = RecordedGame(setup, 0)
    while game.mover is not None and game.mask.sum() == 1:
        game.play(game.legal(game.mover)[0])
    if game.mover is not None:
        advice(agent, game.view(game.mover), clock=clock)
    return setup, agent, clock


def _prepare(packed: bytes) -> None:
    _prepared(packed)


def _advise(packed: bytes, seat: int, state: bytes, seed: int | None) -> Advice:
    setup, agent, clock = _prepared(packed)
    view = view_of_state(setup, seat, np.frombuffer(state, setup.game.state.dtype))
    return advice(agent, view, seed, clock)


@lru_cache(maxsize=16)
def _packed(setup: Setup, agent: Agent, clock: Clock) -> bytes:
    try:
        return bytes(cloudpickle.dumps((setup, agent, clock)))
    except (pickle.PicklingError, TypeError) as error:
        raise CardclashError(f"this agent cannot answer posted views: {error}") from None


class Sandbox:
    """Takes one question at a time."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._pool: Any = None

    def advise(
        self, setup: Setup, agent: Agent, clock: Clock, seat: int, states: Any, seed: int | None
    ) -> Advice:
        packed = _packed(setup, agent, clock)
        self._pool = self._pool or ProcessPoolExecutor(1, env={"CARDCLASH_THREADS": "1"})
        try:
            self._pool.submit(_prepare, packed).result(COMPILING_SECONDS)
            job = self._pool.submit(_advise, packed, seat, states.tobytes(), seed)
            answer: Advice = job.result(self._seconds)
        except CardclashError:
            raise
        except Exception:  # A crash, a timeout, or anything that a broken state made Python raise.
            self.close()
            raise CardclashError(
                f"the agent failed on this state or took over {self._seconds:g} s: "
                "check that the state can arise in the game"
            ) from None
        return answer

    def close(self) -> None:
        pool, self._pool = self._pool, None
        if pool:
            pool.shutdown(kill_workers=True)
