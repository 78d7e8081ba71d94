"""The PettingZoo environment."""

from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray
from pettingzoo import AECEnv

from ..contract import Event, has_lost, seat_name
from ..contract.state import Status
from ..engine.games import Games
from ..engine.recollection import Recollection
from ..engine.seeds import checked_seed, next_seeds
from ..engine.setup import Setup
from ..engine.view import View
from ..engine.witness import Witness
from .base import Described, not_reset
from .rendering import RENDER_FPS, RENDER_MODES, Renderer, narration, seat_number


class CardclashEnv(Described, AECEnv):  # type: ignore[misc]
    """One game as a PettingZoo AEC env, with every seat played by the caller. `make` returns one.

    Attributes:
        setup: The game with its options.
        possible_agents: The seats' names, from `player_0`.

    Example:
        >>> env = cardclash.make("combat")
        >>> env.reset(seed=0)
        >>> for player in env.agent_iter():
        ...     observation, reward, terminated, truncated, info = env.last()
        ...     env.step(None if terminated or truncated else env.view().legal_actions[0])
    """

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
        self._played: list[int] = []
        self._witness: Witness | None = None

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
        """Deal a new game.

        Args:
            seed: Decides the cards and dice. None deals the game that follows the last one.
            options: Ignored. A game's options are given to `make`.
        """
        games = self._games
        follows = seed is None and self._mover is not None
        seeds = next_seeds(games.seeds) if follows else np.array([checked_seed(seed)], np.int64)
        games.start(games.rows, seeds)
        games.look(games.rows, games.player, self._observations, self._masks)
        self.agents = list(self.possible_agents)
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}
        self._skip_agent_selection = self._witness = None
        self._played = []
        self._begin_turn()
        if self.render_mode == "human":
            self.render()

    def step(self, action: Any) -> None:
        """Make the acting seat's move. An illegal one raises and changes nothing.

        Args:
            action: An id or a name, or None for a seat whose game is over.
        """
        if not self.agents:
            raise not_reset()
        agent = self.agent_selection
        if self.terminations[agent] or self.truncations[agent]:
            self._was_dead_step(action)
            return
        self._actions[0] = number = self.setup.legal_action(action, self._masks[0])
        self._played.append(number)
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

    def last(self, observe: bool = True) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        """See how the acting seat stands.

        Args:
            observe: False leaves the observation out.

        Returns:
            Its observation, reward, whether it is terminated or truncated, and its info.
        """
        if not self.agents:
            raise not_reset()
        agent = self.agent_selection
        return (
            self.observe(agent) if observe else None,
            self._cumulative_rewards[agent],
            self.terminations[agent],
            self.truncations[agent],
            self.infos[agent],
        )

    def agent_iter(self, max_iter: int = 2**63) -> Iterable[str]:
        """Go through the turns of a game.

        Args:
            max_iter: The most turns to give.

        Returns:
            The name of each seat as its turn comes, until all have left.
        """
        if self._mover is None:
            raise not_reset()
        turns: Iterable[str] = super().agent_iter(max_iter)
        return turns

    def observe(self, agent: str) -> dict[str, NDArray[Any]]:
        """See the game as any seat does, at any time.

        Args:
            agent: The seat's name.

        Returns:
            Its `observation` and its `action_mask`. Only the mover's mask has ones.
        """
        if agent == self._mover:
            observation, mask = self._observations[0].copy(), self._masks[0].copy()
        else:
            (observation,), (mask,) = self._games.observe(self._games.rows, self._seats(agent))
        return {"observation": observation, "action_mask": mask}

    def view(self, seat: int | str | None = None, *, history: bool = False) -> View:
        """Get all that a seat may know, as an agent is shown it.

        Args:
            seat: Its number or name. By default it is the acting seat.
            history: Add its information state, for an agent that has `needs_history`.

        Returns:
            A `View`.
        """
        view = self._games.view(self._games.rows, self._seats(seat), batched=False)
        if history:
            view.histories = [self._recollection().known_to(view.seat)]
        return view

    def information_state(self, seat: int | str | None = None) -> str:
        """Get all that a seat has seen and done, in order.

        Two moments of a game have the same text exactly when the seat cannot tell them apart, so
        it can key a table of strategies.

        Args:
            seat: Its number or name. By default it is the acting seat.

        Returns:
            A line for each event that it saw, for each of its turns and for each of its moves.
        """
        number: int = self._seats(seat).item()
        return self._recollection().texts[number]

    def _recollection(self) -> Recollection:
        """Worked out only when asked for, so that other games pay nothing for it."""
        if self._witness is None:
            self._witness = Witness(self.setup, self._games.seeds.item())
        for action in self._played[self._witness.moves :]:
            self._witness.follow(action)
        return self._witness.recollection

    def state(self) -> NDArray[np.float32]:
        """See all hands, for a critic.

        Returns:
            Every seat's observation, end to end in seat order.
        """
        if self._mover is None:
            raise not_reset()
        state: NDArray[np.float32] = self._games.observe_all_seats()[0]
        return state

    def events(self, seat: int | str | None = None) -> list[Event]:
        """List what has happened in this game.

        Args:
            seat: Whose side to tell it from, or `"all"`. By default it is the acting seat's.

        Returns:
            The events that the seat saw.
        """
        return self._games.history.events(self._audience(seat))

    def narrate(self, seat: int | str | None = None) -> list[str]:
        """Tell what has happened in this game.

        Args:
            seat: Whose side to tell it from, or `"all"`. By default it is the acting seat's.

        Returns:
            A sentence for each event that the seat saw.
        """
        return narration(self._games, self._audience(seat))

    def render(self) -> Any:
        """Show the game from the acting seat's side, or from `render_seat`'s.

        Returns:
            Text for the mode `ansi` and a picture for `rgb_array`. `human` prints the text.
        """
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
