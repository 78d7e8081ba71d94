"""A game with its options chosen."""

import math
import operator
from functools import cached_property
from typing import Any, Self

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from ..contract import Game, GameState, Log, Options
from ..contract.observation import Layout
from ..contract.state import MAX_PLAYERS, loser_payoff
from ..errors import CardclashError, IllegalActionError, true_or_false, whole_number
from ..numba_internals import jit_is_disabled
from ..validation import validate
from .compile.kernels import Kernels, kernels_of
from .compile.moves import dynamics_of
from .compile.rule_errors import check_rules


class Setup:
    """A game with its options chosen: all that is the same in every game played. It never changes.

    Every env and view has one as `setup`, and it is accepted wherever a game's id is.

    Args:
        game: The game.
        options: An instance of its `options` class.
        compiled: False runs the rules as plain Python, for a debugger.

    Attributes:
        players: The number of seats.
        action_names: The name of each action id.
        state_type: The `GameState` subclass that holds one game.
        payoff_range: The worst and the best that a seat can get.
        largest_stake: The larger of those two in size. Learners and searches divide payoffs by it,
            so that one set of settings suits chips and wins alike.

    Example:
        >>> setup = cardclash.make("combat", hand_size=3).setup
        >>> setup.players, setup.options.hand_size, setup.action_names[0]
        (2, 3, 'strike')
    """

    def __init__(self, game: Game, options: Options, compiled: bool = True) -> None:
        self.game, self.options = game, options
        self.compiled = compiled and not jit_is_disabled()
        if self.compiled:
            check_rules(game)
        self.players = whole_number("players", game.players(options), 2, MAX_PLAYERS)
        self.payoff_range = _payoff_range(game, options, self.players)
        self.largest_stake = max(map(abs, self.payoff_range))
        self.action_names = tuple(game.actions)
        self.action_ids = {name: action for action, name in enumerate(self.action_names)}
        self.state_type: type[GameState] = _record_for(game.state, options)
        self.layout = Layout(_record_for(game.observation, options), options)
        self.table = game.table(options)
        self.table.players, self.table.max_steps = self.players, options.max_steps
        self.tables = self.table.to_array()
        self.dynamics = dynamics_of(game, self.state_type)
        self.kernels = self.kernels_for(Log)

    def kernels_for(self, log_type: type) -> Kernels:
        """The compiled loops, for games whose rules write to this kind of log."""
        records: tuple[Any, ...] = (self.layout.record, log_type, self.state_type, type(self.table))
        return kernels_of(self.dynamics, self.players, self.game.name, self.compiled, *records)

    @classmethod
    def of(cls, game: Game, /, compiled: bool = True, **options: Any) -> Self:
        chosen = validate(game.options, {**game.defaults, **options}, f"{game.name} option")
        return cls(game, chosen, true_or_false("compiled", compiled))

    def with_options(self, **changes: Any) -> Self:
        """The changes are not validated."""
        return type(self)(self.game, self.options.model_copy(update=changes), self.compiled)

    def options_in(self, state: np.void) -> Options:
        """The options of one game, with whatever it has drawn for itself written out."""
        return self.options.in_game(self.state_type(state))

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.game, self.options, self.compiled)

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self

    @cached_property
    def options_json(self) -> dict[str, Any]:
        return self.options.model_dump(mode="json")

    @property
    def rules(self) -> list[str]:
        """The rules in words, by paragraph, as these options make them."""
        told = self.game.how_to_play
        return list(
            (told(self.options) if callable(told) else told) or filter(None, [self.game.summary])
        )

    def observation_space(self) -> "spaces.Space[NDArray[np.float32]]":
        return spaces.Box(self.layout.low, self.layout.high, dtype=np.float32)

    def action_space(self) -> "spaces.Discrete[np.int64]":
        return spaces.Discrete(len(self.action_names))

    def action_id(self, action: Any) -> int | None:
        """The id of an action given by id or by name, or None if there is no such action."""
        if isinstance(action, str):
            return self.action_ids.get(action)
        try:
            number = operator.index(action)
        except TypeError:
            return None
        return number if 0 <= number < len(self.action_names) else None

    def legal_action(self, action: Any, mask: NDArray[np.int8]) -> int:
        number = self.action_id(action)
        if number is None or not mask[number]:
            raise self.illegal(action, mask)
        return number

    def illegal(self, action: Any, mask: NDArray[np.int8], where: str = "") -> IllegalActionError:
        number = self.action_id(action)
        given = repr(action) if number is None else f"{number} ({self.action_names[number]})"
        legal = ", ".join(f"{each} ({self.action_names[each]})" for each in np.flatnonzero(mask))
        return IllegalActionError(f"illegal action {given}{where}; the legal ones are: {legal}")


def _record_for(declared: Any, options: Options) -> Any:
    return declared if isinstance(declared, type) else declared(options)


def _payoff_range(game: Game, options: Options, players: int) -> tuple[float, float]:
    declared = game.payoff_range
    if (game.payoff is None) != (declared is None):
        raise CardclashError(f"{game.name} must give both `payoff` and `payoff_range`, or neither")
    if declared is None:
        return loser_payoff(players), 1.0
    worst, best = declared(options) if callable(declared) else declared
    if not -math.inf < worst < 0 < best < math.inf:
        raise CardclashError(
            f"the payoff_range of {game.name} must run from a loss to a gain, such as (-13, 13), "
            f"not {(worst, best)}"
        )
    return float(worst), float(best)


class Described:
    setup: Setup

    @property
    def action_names(self) -> tuple[str, ...]:
        """The name of each action id."""
        return self.setup.action_names

    @property
    def observation_fields(self) -> dict[str, slice]:
        """Where each named field lies in the observation."""
        return dict(self.setup.layout.slices)


class NotResetError(CardclashError, RuntimeError):
    """An env was used while it had no game."""

    def __init__(self, message: str = "there is no game in progress: call reset() first") -> None:
        super().__init__(message)
