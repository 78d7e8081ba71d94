"""The PettingZoo environment."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray
from pettingzoo import AECEnv

from ..contract import Event, seat_name
from ..engine.history import History, as_observed, history_size, history_spaces
from ..engine.information_state import InformationStates, Tracker
from ..engine.one_game import OneGame
from ..engine.rendering import RENDER_FPS, RENDER_MODES, Renderer, narration, seat_number
from ..engine.seeds import checked_seed, next_seed
from ..engine.setup import Described, NotResetError, Setup
from ..engine.view import View
from ..errors import IllegalActionError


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
        self,
        setup: Setup,
        render_mode: str | None = None,
        render_seat: int | str | None = None,
        history: int = 0,
    ) -> None:
        super().__init__()
        self.setup, self.render_mode, self._history = setup, render_mode, history
        self.metadata = {
            "name": f"{setup.game.name}_v{setup.game.version}",
            "render_modes": list(RENDER_MODES),
            "render_fps": RENDER_FPS,
            "is_parallelizable": False,
        }
        self.possible_agents = [seat_name(seat) for seat in range(setup.players)]
        self.agents: list[str] = []
        self.action_spaces = {agent: setup.action_space() for agent in self.possible_agents}
        self.observation_spaces = {agent: self._space() for agent in self.possible_agents}
        low, high = np.tile([setup.layout.low, setup.layout.high], setup.players)
        self.state_space = spaces.Box(low, high, dtype=np.float32)
        self._renderer = Renderer(setup, render_mode, render_seat)
        self._seat_of = {agent: seat for seat, agent in enumerate(self.possible_agents)}
        self._actions = len(setup.action_names)
        # Copying a table is three times as fast as building it, which shows in a short game.
        self._unpaid = dict.fromkeys(self.possible_agents, 0.0)
        self._playing = dict.fromkeys(self.possible_agents, False)
        self._game: OneGame | None = None
        self._played: list[int] = []
        self._tracker: Tracker | None = None

    def _space(self) -> spaces.Dict:
        mask = spaces.Box(0, 1, (len(self.setup.action_names),), np.int8)
        parts = {"observation": self.setup.observation_space(), "action_mask": mask}
        return spaces.Dict([*parts.items(), *history_spaces(self._history).items()])

    @property
    def _dealt(self) -> OneGame:
        if self._game is None:
            raise NotResetError
        return self._game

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
        if self._game is None:
            self._game = OneGame.dealt(self.setup, checked_seed(seed))
        else:
            self._game.deal(next_seed(self._game.seed) if seed is None else checked_seed(seed))
        self.agents = agents = self.possible_agents.copy()
        self.rewards, self._cumulative_rewards = self._unpaid.copy(), self._unpaid.copy()
        self.terminations, self.truncations = self._playing.copy(), self._playing.copy()
        self.infos: dict[str, dict[str, Any]] = {}
        for agent in agents:
            self.infos[agent] = {}
        self.agent_selection = agents[self._game.mover]
        self._played, self._tracker = [], None
        #: The seats that have been paid, and have yet to take their last turn.
        self._leaving: list[str] = []
        if self.render_mode == "human":
            self.render()

    def step(self, action: Any) -> None:
        """Make the acting seat's move. An illegal one raises and changes nothing.

        Args:
            action: An id or a name, or None for a seat whose game is over.
        """
        game = self._game
        if game is None or not self.agents:
            raise NotResetError
        is_move = not self._leaving
        if is_move:
            if type(action) is not int or not 0 <= action < self._actions or not game.legal[action]:
                action = self.setup.legal_action(action, game.mask)
            self._played.append(action)
            if game.play(action):
                self._pay_leavers(game)
        else:
            self._let_leave(action)
        leaving = self._leaving
        self.agent_selection = leaving[0] if leaving else self.possible_agents[game.mover]
        if is_move and self.render_mode == "human":
            self.render()

    def _pay_leavers(self, game: OneGame) -> None:
        """A seat's only reward comes as it leaves."""
        leavers, rewards, is_cut_short = game.settle()
        for agent, seat in self._seat_of.items():
            if leavers >> seat & 1:
                self.rewards[agent] = self._cumulative_rewards[agent] = rewards[seat]
                truncated = is_cut_short and not game.has_lost(seat)
                self.truncations[agent], self.terminations[agent] = truncated, not truncated
                self._leaving.append(agent)

    def _let_leave(self, action: Any) -> None:
        """PettingZoo's dead step, which takes a seat out of every table and clears `rewards`."""
        if action is not None:
            raise IllegalActionError(f"{self._leaving[0]} is out, so its only action is None")
        agent = self._leaving.pop(0)
        del self.terminations[agent], self.truncations[agent], self.infos[agent]
        del self._cumulative_rewards[agent]
        self.agents.remove(agent)
        self.rewards = rewards = {}
        for staying in self.agents:
            rewards[staying] = 0.0

    def last(self, observe: bool = True) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        """See how the acting seat stands.

        Args:
            observe: False leaves the observation out.

        Returns:
            Its observation, reward, whether it is terminated or truncated, and its info.
        """
        if not self.agents:
            raise NotResetError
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
        if self._game is None:
            raise NotResetError
        return _Turns(self, max_iter)

    def observe(self, agent: str) -> dict[str, NDArray[Any]]:
        """See the game as any seat does, at any time.

        Args:
            agent: The seat's name.

        Returns:
            Its `observation` and its `action_mask`. Only the mover's mask has ones. In an env with
            a `history` it has that too, and `history_length`.
        """
        game = self._game
        if game is None or agent != self.possible_agents[game.mover] or self._history:
            seat = (
                self._seat_of[agent] if agent in self._seat_of else seat_number(self.setup, agent)
            )
            past = as_observed(self._recall(seat, self._history)) if self._history else {}
            return self._dealt.observe(seat) | {name: each[0] for name, each in past.items()}
        return {"observation": game.observation.copy(), "action_mask": game.mask.copy()}

    def _recall(self, seat: int, events: int) -> History:
        return History.of([self._dealt.games.log.seen(seat)], events)

    def view(self, seat: int | str | None = None, *, history: bool | int = False) -> View:
        """Get all that a seat may know, as an agent is shown it.

        Args:
            seat: Its number or name. By default it is the acting seat.
            history: True adds its information state, for an agent that has `needs_history`. A
                number adds that many of its last events, for one that has `needs_events`.

        Returns:
            A `View`.
        """
        view = self._dealt.view(self._seat(seat))
        is_number = not isinstance(history, bool)
        if events := history_size(history) if is_number else self._history:
            view.events = self._recall(view.seat, events)
        if history is True:
            view.information = [self._information().known_to(view.seat)]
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
        return self._information().texts[self._seat(seat)]

    def _information(self) -> InformationStates:
        """Worked out only when asked for, so that other games pay nothing for it."""
        if self._tracker is None:
            self._tracker = Tracker(self.setup, self._dealt.seed)
        for action in self._played[self._tracker.moves :]:
            self._tracker.follow(action)
        return self._tracker.information

    def state(self) -> NDArray[np.float32]:
        """See all hands, for a critic.

        Returns:
            Every seat's observation, end to end in seat order.
        """
        state: NDArray[np.float32] = self._dealt.games.observe_all_seats()[0]
        return state

    def events(self, seat: int | str | None = None) -> list[Event]:
        """List what has happened in this game.

        Args:
            seat: Whose side to tell it from, or `"all"`. By default it is the acting seat's.

        Returns:
            The events that the seat saw.
        """
        return self._dealt.games.log.events(self._audience(seat))

    def narrate(self, seat: int | str | None = None) -> list[str]:
        """Tell what has happened in this game.

        Args:
            seat: Whose side to tell it from, or `"all"`. By default it is the acting seat's.

        Returns:
            A sentence for each event that the seat saw.
        """
        return narration(self._dealt.games, self._audience(seat))

    def render(self) -> Any:
        """Show the game from the acting seat's side, or from `render_seat`'s.

        Returns:
            Text for the mode `ansi` and a picture for `rgb_array`. `human` prints the text.
        """
        return self._renderer.render(self._dealt.games, 0, self._seat(None))

    def close(self) -> None:
        """There is nothing to release."""

    def _audience(self, seat: int | str | None) -> int | None:
        return None if seat == "all" else self._seat(seat)

    def _seat(self, seat: int | str | None) -> int:
        if self._game is None:
            raise NotResetError
        if seat is None:
            return self._seat_of[self.agent_selection]
        return seat_number(self.setup, seat)


class _Turns:
    """As PettingZoo's own iterable, but a generator takes half the time for each turn."""

    def __init__(self, env: CardclashEnv, most: int) -> None:
        self._env, self._most = env, most

    def __iter__(self) -> Iterator[str]:
        env, left = self._env, self._most
        while env.agents and left > 0:
            left -= 1
            yield env.agent_selection
