"""Any game as an OpenSpiel game. Importing this needs the `openspiel` extra."""

import copyreg
import hashlib
import json
import re
from collections.abc import Callable
from functools import cache, lru_cache, wraps
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
import pyspiel

from ..engine.rendering import position
from ..engine.setup import Setup
from ..engine.tree import MOST_BRANCHES, Node
from ..errors import CardclashError

#: OpenSpiel wants a bound on the chance nodes of a game. A loop that draws until it succeeds has
#: none, so this is only generous.
CHANCE_NODES_PER_MOVE = 100
CHANCE, TERMINAL = int(pyspiel.PlayerId.CHANCE), int(pyspiel.PlayerId.TERMINAL)
CACHED_NODES, LONGEST_CACHED_TEXT = 20_000, 1_000
#: Where OpenSpiel's text of a state or a solver names the game.
SAVED_GAME = re.compile(r"(?<=\[Game\]\n)\w+")
SOLVERS = (
    *(pyspiel.CFRSolver, pyspiel.CFRPlusSolver, pyspiel.CFRBRSolver),
    *(pyspiel.ExternalSamplingMCCFRSolver, pyspiel.OutcomeSamplingMCCFRSolver),
)

_names: dict[tuple[Any, str], str] = {}
#: By policy, the C++ solver whose memory it reads.
_solvers: WeakKeyDictionary[Any, Any] = WeakKeyDictionary()


def openspiel_game(setup: Setup) -> "OpenSpielGame":
    """The game is also registered with OpenSpiel, which loads saved states by name."""
    key = (setup.game, json.dumps(setup.options_json, sort_keys=True))
    if key not in _names:
        name = f"cardclash_{setup.game.name}_v{setup.game.version}"
        if setup.options != Setup.of(setup.game).options:
            name += "_" + hashlib.sha256(key[1].encode()).hexdigest()[:8]
        while name in _names.values():  # Another game has the same id.
            name += "_"
        _names[key] = name
        # OpenSpiel keeps this until after Python has shut down, which only a class survives.
        factory = type(name, (OpenSpielGame,), {"setup": setup, "name": name})
        pyspiel.register_game(_game_type(setup, name), factory)
    game: OpenSpielGame = pyspiel.load_game(_names[key])
    return game


def _game_type(setup: Setup, name: str) -> Any:
    kind, information = pyspiel.GameType, pyspiel.GameType.Information
    return kind(
        short_name=name,
        long_name=f"Cardclash {setup.game.title}",
        dynamics=kind.Dynamics.SEQUENTIAL,
        chance_mode=kind.ChanceMode.EXPLICIT_STOCHASTIC,
        information=(
            information.IMPERFECT_INFORMATION
            if setup.game.hidden
            else information.PERFECT_INFORMATION
        ),
        utility=kind.Utility.ZERO_SUM,
        reward_model=kind.RewardModel.TERMINAL,
        max_num_players=setup.players,
        min_num_players=setup.players,
        provides_information_state_string=True,
        provides_information_state_tensor=False,
        provides_observation_string=True,
        provides_observation_tensor=True,
    )


@cache
def _root(setup: Setup) -> Node:
    return Node.root(setup)


def _child(node: Node, action: int) -> Node:
    return node.after_branch(action) if node.draw else node.after_action(action)


# Solvers such as CFR walk the whole of a small game's tree again and again.
_cached_child = lru_cache(CACHED_NODES)(_child)


class OpenSpielGame(pyspiel.Game):  # type: ignore[misc]
    """Each game with its options is a subclass."""

    setup: Setup
    name: str

    def __init__(self, params: dict[str, Any] | None = None) -> None:
        setup = self.setup
        about = pyspiel.GameInfo(
            num_distinct_actions=len(setup.action_names),
            max_chance_outcomes=MOST_BRANCHES,
            num_players=setup.players,
            min_utility=setup.payoff_range[0],
            max_utility=setup.payoff_range[1],
            utility_sum=0.0,
            max_game_length=setup.options.max_steps,
        )
        super().__init__(_game_type(setup, self.name), about, params or {})

    def __reduce__(self) -> tuple[Any, ...]:
        return openspiel_game, (self.setup,)

    def new_initial_state(self) -> "OpenSpielState":
        return OpenSpielState(self, _root(self.setup))

    def max_chance_nodes_in_history(self) -> int:
        return min(CHANCE_NODES_PER_MOVE * (self.setup.options.max_steps + 10), 10**9)

    def make_py_observer(self, kind: Any = None, params: Any = None) -> "Observer | None":
        """None is how a game says that it has no such kind. Ours show just what one seat sees."""
        if isinstance(kind, dict):  # OpenSpiel passes only the parameters for its default kind.
            kind, params = None, kind
        if params:
            raise CardclashError("Cardclash's observations take no parameters")
        one_seats = pyspiel.PrivateInfoType.SINGLE_PLAYER
        if kind is not None and not (kind.public_info and kind.private_info == one_seats):
            return None
        return Observer(self.setup, with_recall=kind is not None and kind.perfect_recall)


class OpenSpielState(pyspiel.State):  # type: ignore[misc]
    def __init__(self, game: OpenSpielGame, node: Node) -> None:
        super().__init__(game)
        self.node = node

    def __reduce__(self) -> tuple[Any, ...]:
        return _with_its_game(self)

    def current_player(self) -> int:
        if self.node.draw:
            return CHANCE
        return TERMINAL if self.node.is_terminal else self.node.mover

    def _legal_actions(self, player: int) -> list[int]:
        return list(self.node.legal_actions)

    def chance_outcomes(self) -> list[tuple[int, float]]:
        if self.node.draw is None:
            return []
        branches, ways = self.node.draw.branches, len(self.node.draw.possible)
        return [(number, len(branch) / ways) for number, branch in enumerate(branches)]

    def _apply_action(self, action: int) -> None:
        is_early = len(self.node.information.texts[0]) < LONGEST_CACHED_TEXT
        self.node = (_cached_child if is_early else _child)(self.node, action)

    def _action_to_string(self, player: int, action: int) -> str:
        if player == CHANCE:
            return f"draw {action}"
        return self.node.setup.action_names[action]

    def is_terminal(self) -> bool:
        return self.node.is_terminal

    def returns(self) -> list[float]:
        node, setup = self.node, self.node.setup
        if not node.is_terminal:
            return [0.0] * setup.players
        return [
            setup.dynamics.payoff(node.state, setup.table, seat) for seat in range(setup.players)
        ]

    def resample_from_infostate(
        self, player: int, uniform: Callable[[], float]
    ) -> "OpenSpielState":
        """The other seats' cards are dealt anew, and they remember only what was public."""
        if self.node.draw:
            raise CardclashError("a state cannot be resampled in the middle of a move")
        node = Node.imagined(self.node.view(player), int(uniform() * 2**53))
        return OpenSpielState(self.get_game(), node)

    def __str__(self) -> str:
        shown = position(self.node.games(), 0, None) if self.node.is_dealt else "Dealing"
        return f"{shown}\nHistory: {self.history_str()}"


class Observer:
    """With recall it gives the information state, and without it the observation."""

    def __init__(self, setup: Setup, with_recall: bool) -> None:
        layout, self._with_recall = setup.layout, with_recall
        self.tensor = None if with_recall else np.zeros(layout.size, np.float32)
        self.dict = {} if self.tensor is None else {"observation": self.tensor}

    def set_from(self, state: OpenSpielState, player: int) -> None:
        if self.tensor is not None:
            self.tensor[:] = state.node.observe(player)[0]

    def string_from(self, state: OpenSpielState, player: int) -> str:
        node = state.node
        if self._with_recall:
            return node.information.texts[player]
        return position(node.games(), 0, player) if node.is_dealt else "Dealing"


def game_of_policy(policy: Any) -> OpenSpielGame | None:
    """The game of a C++ solver's policy, if it is ours. Any other may point at freed memory."""
    return _saved_game(_solvers[policy].__getstate__()) if policy in _solvers else None


def _saved_game(text: str) -> OpenSpielGame | None:
    name = SAVED_GAME.findall(text)[0]
    return pyspiel.load_game(name) if name in _names.values() else None


def _with_its_game(saved: Any) -> tuple[Any, ...]:
    """OpenSpiel pickles only a game's name, which means nothing to a new process."""
    kind, text = type(saved), saved.__getstate__()
    if game := _saved_game(text):
        return _unpickled, (kind, game, text)
    return copyreg.__newobj__, (kind,), text  # type: ignore[attr-defined]


def _unpickled(kind: Any, game: OpenSpielGame, text: str) -> Any:
    loaded = kind.__new__(kind)
    loaded.__setstate__(SAVED_GAME.sub(game.name, text, count=1))
    return loaded


def _keeping_solver(give_policy: Callable[[Any], Any]) -> Callable[[Any], Any]:
    """OpenSpiel lets a solver be freed while its policy is in use, and the process then dies."""

    @wraps(give_policy)
    def give(solver: Any) -> Any:
        _solvers[policy := give_policy(solver)] = solver
        return policy

    return give


for solver in SOLVERS:
    copyreg.pickle(solver, _with_its_game)
    for method in vars(solver).keys() & {"average_policy", "current_policy"}:
        setattr(solver, method, _keeping_solver(getattr(solver, method)))
