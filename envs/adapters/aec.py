"""The PettingZoo environment."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray
from pettingzoo import AECEnv

from ..contract import Event, has_lost, seat_name
from ..contract.state import Status
from ..engine.games import Games
from ..engine.seeds import checked_seed, next_seeds
from ..engine.setup import Setup
from ..engine.view import View
from .base import Described, not_reset
from .rendering import RENDER_FPS, RENDER_MODES, Renderer, narration, seat_number


class CardclashEnv(Described, AECEnv):  # type: ignore[misc]
    """One game, every seat played by the caller."""

    def __init__(
        self, setup: Setup, render_mode: str | None = None, render_seat: int | str | None = None
    ) -> None:
        super().__init__()
        self.setup, self.render_mode = setup, render_mode
        self.metadata = {
            "name": f"{setup.game.name}_v{setup.game.version}",
            "render_modes": list(RENDER_MODES),
            "render_fps": RENDER_FPS,
            "is_parallelizable": False,
        }
        self.possible_agents = [seat_name(seat) for seat in range(setup.players)]
        self.agents: list[str] = []
        self.action_spaces = {agent: setup.action_space() for agent in self.possible_agents}
        self.observation_spaces = {
            agent: spaces.Dict(
                observation=setup.observation_space(),
                action_mask=spaces.Box(0, 1, (len(setup.action_names),), np.int8),
            )
            for agent in self.possible_agents
        }
        low, high = np.tile([setup.layout.low, setup.layout.high], setup.players)
        self.state_space = spaces.Box(low, high, dtype=np.float32)
        self._renderer = Renderer(setup, render_mode, render_seat)
        self._games = Games(setup, 1, recording=True)
        self._observations, self._masks = self._games.buffers(1)
        self._actions = np.zeros(1, np.int64)
        self._mover: str | None = None

    def __getstate__(self) -> dict[str, Any]:
        """The stepper is tied to this env's arrays, so a copy makes its own."""
        return {name: value for name, value in vars(self).items() if name != "_play"}

    @cached_property
    def _play(self) -> Callable[[], int]:
        return self._games.stepper(self._actions, self._observations, self._masks)

    def observation_space(self, agent: str) -> spaces.Dict:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> "spaces.Discrete[np.int64]":
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """Without a seed, play the game that follows the last one. `options` are ignored."""
        games = self._games
        follows = seed is None and self._mover is not None
        seeds = next_seeds(games.seeds) if follows else np.array([checked_seed(seed)], np.int64)
        games.start(games.rows, seeds)
        games.out.fill(False)
        games.look(games.rows, games.player, self._observations, self._masks)
        self.agents = list(self.possible_agents)
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}
        self._skip_agent_selection = None
        self._begin_turn()
        if self.render_mode == "human":
            self.render()

    def step(self, action: Any) -> None:
        """Play an action, given by id or name. An illegal one raises and changes nothing."""
        if not self.agents:
            raise not_reset()
        agent = self.agent_selection
        if self.terminations[agent] or self.truncations[agent]:
            self._was_dead_step(action)
            return
        self._actions[0] = self.setup.legal_action(action, self._masks[0])
        somebody_left = self._play()
        self._begin_turn()
        if somebody_left:
            self._pay_leavers()
        if self.render_mode == "human":
            self.render()

    def _begin_turn(self) -> None:
        self.agent_selection = self._mover = self.possible_agents[self._games.player.item()]

    def _pay_leavers(self) -> None:
        """A seat's only reward comes as it leaves, and its dead step clears `rewards` again."""
        games = self._games
        games.settle(games.rows)
        state = self.setup.game.state(games.states[0])
        for seat, agent in enumerate(self.possible_agents):
            if agent in self.agents and games.out[0, seat]:
                self.rewards[agent] = self._cumulative_rewards[agent] = games.rewards.item(seat)
                cut_short = state.status == Status.TRUNCATED and not has_lost(state, seat)
                self.truncations[agent], self.terminations[agent] = cut_short, not cut_short
        self._deads_step_first()

    def observe(self, agent: str) -> dict[str, NDArray[Any]]:
        if agent == self._mover:
            observation, mask = self._observations[0].copy(), self._masks[0].copy()
        else:
            (observation,), (mask,) = self._games.observe(self._games.rows, self._seats(agent))
        return {"observation": observation, "action_mask": mask}

    def view(self, seat: int | str | None = None) -> View:
        """All that a seat may know; the acting seat by default."""
        return self._games.view(self._games.rows, self._seats(seat), batched=False)

    def state(self) -> NDArray[np.float32]:
        """Every seat's observation, end to end in seat order: all hands, for a critic."""
        return np.concatenate([self.observe(each)["observation"] for each in self.possible_agents])

    def events(self, seat: int | str | None = None) -> list[Event]:
        """What a seat has seen happen in this game; the acting seat by default, or "all"."""
        return self._games.history.events(self._audience(seat))

    def narrate(self, seat: int | str | None = None) -> list[str]:
        """The same events as sentences."""
        return narration(self._games, self._audience(seat))

    def render(self) -> Any:
        return self._renderer.render(self._games, 0, self._seats(None).item())

    def close(self) -> None:
        """There is nothing to release."""

    def _audience(self, seat: int | str | None) -> int | None:
        return None if seat == "all" else self._seats(seat).item()

    def _seats(self, seat: int | str | None) -> NDArray[np.int64]:
        if self._mover is None:
            raise not_reset()
        number = seat_number(self.setup, self.agent_selection if seat is None else seat)
        return np.array([number], np.int64)
