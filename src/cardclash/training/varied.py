"""Training games of which some are played with randomly edited cards."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from stable_baselines3.common.vec_env.base_vec_env import VecEnv, VecEnvIndices

from ..agents import Agent
from ..envs.engine.games import Games
from ..envs.engine.setup import Setup
from ..envs.engine.view import View
from .sb3_overrides import LeanVecEnv
from .settings import Settings

#: The edited sets in play at a time, and the learner's steps in each game before a set is replaced.
VARIED_SETS, SET_LIFETIME = 2, 256


class _Portion(Agent):
    """An opponent of all the games, as it looks to an env that holds only `rows` of them."""

    def __init__(self, agent: Agent, rows: slice, games: int) -> None:
        self.agent, self.rows, self.games = agent, rows, games
        self.sees_forced_moves = agent.sees_forced_moves

    def choose(self, views: View) -> NDArray[np.int64]:
        arrays: Any = (views.seats, views.observations, views.masks, views.states)
        return self.agent.choose(View(views.setup, views.rows + self.rows.start, *arrays))

    def reset(self, which: NDArray[np.bool_] | None = None) -> None:
        flags = np.zeros(self.games, np.bool_)
        flags[self.rows] = True if which is None else which
        self.agent.reset(flags)

    def seed(self, seed: int | None) -> None:
        if self.rows.start == 0:
            self.agent.seed(seed)


class VariedVecEnv(VecEnv):
    """One env for each card set, side by side. The first keeps the cards that were asked for."""

    render_mode = None

    def __init__(self, setup: Setup, settings: Settings, opponent: Agent, seed: int) -> None:
        self.setup, self._opponent, self._luck = setup, opponent, np.random.default_rng(seed)
        games, self._steps = settings.num_envs, 0
        super().__init__(games, setup.observation_space(), setup.action_space())
        edges = np.linspace(games * (1 - settings.varied_share), games, VARIED_SETS + 1)
        starts = sorted({0, *edges.round().astype(int).tolist()})
        self._rows = list(map(slice, starts, starts[1:]))
        self._first_varied = int(round(edges[0]) > 0)
        self._parts = [self._new_part(part) for part in range(len(self._rows))]

    def _new_part(self, part: int) -> LeanVecEnv:
        setup, rows = self.setup, self._rows[part]
        if part >= self._first_varied:
            assert setup.game.vary
            setup = Setup(setup.game, setup.game.vary(setup.options, self._luck))
        opponent = _Portion(self._opponent, rows, self.num_envs)
        return LeanVecEnv(setup, rows.stop - rows.start, opponent, int(self._luck.integers(2**63)))

    def reset(self) -> NDArray[np.float32]:
        return np.concatenate([part.reset() for part in self._parts])

    def step_async(self, actions: NDArray[Any]) -> None:
        self._actions = actions

    def step_wait(self) -> tuple[NDArray[Any], NDArray[Any], NDArray[Any], list[dict[str, Any]]]:
        self._steps += 1
        results = [self._step(part) for part in range(len(self._parts))]
        observations, rewards, ended, infos = zip(*results, strict=True)
        every_info = [info for some in infos for info in some]
        return np.vstack(observations), np.hstack(rewards), np.hstack(ended), every_info

    def _step(self, part: int) -> tuple[Any, ...]:
        seen, rewards, ended, infos = self._parts[part].step(self._actions[self._rows[part]])
        age = self._steps + part * SET_LIFETIME // VARIED_SETS
        if part < self._first_varied or age % SET_LIFETIME:
            return seen, rewards, ended, infos
        # The set's games are cut short, so PPO takes its critic's word for how they would end.
        assert isinstance(seen, np.ndarray)
        for row in np.flatnonzero(~ended).tolist():
            infos[row] = {"terminal_observation": seen[row], "TimeLimit.truncated": True}
        self._parts[part] = self._new_part(part)
        return self._parts[part].reset(), rewards, np.ones_like(ended), infos

    def views(self) -> list[View]:
        return [part.view() for part in self._parts]

    def positions(self) -> list[Games]:
        return [games for part in self._parts for games in part.positions()]

    def env_method(self, method_name: str, *arguments: Any, **keywords: Any) -> list[Any]:
        return [np.concatenate([part.action_masks() for part in self._parts])]

    def has_attr(self, attr_name: str) -> bool:
        return attr_name == "action_masks"

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        return [getattr(self, attr_name)] * self.num_envs

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        setattr(self, attr_name, value)

    def env_is_wrapped(self, wrapper_class: type, indices: VecEnvIndices = None) -> list[bool]:
        return [False] * self.num_envs

    def close(self) -> None:
        """There is nothing to release."""


TrainingEnv = LeanVecEnv | VariedVecEnv


def training_env(setup: Setup, settings: Settings, opponent: Agent, seed: int) -> TrainingEnv:
    if settings.varied_share:
        return VariedVecEnv(setup, settings, opponent, seed)
    return LeanVecEnv(setup, settings.num_envs, opponent, seed)
