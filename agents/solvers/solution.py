"""A strategy for a game's whole tree, as an agent and as a file."""

import json
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, FiniteFloat, PositiveInt
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from ...envs.engine.games import Numbers
from ...envs.engine.setup import Setup
from ...envs.engine.view import View
from ...envs.errors import CardclashError, printable
from ...envs.storage import write_file
from ..checkpoint import Name, parse_record
from ..stochastic import StochasticAgent, Weights
from .game_tree import GameTree, Hashes, in_parts, observation_keys, text_key, tree_for
from .sequence_form import Plan

SOLUTION_FORMAT = 1
METADATA_KEY = "cardclash_solution"
#: The last two are for tensors of a type that NumPy lacks.
DAMAGE = (SafetensorError, OSError, TypeError, AttributeError)


class _SolutionRecord(BaseModel):
    format_version: int = SOLUTION_FORMAT
    game: Name
    game_version: int
    options: dict[str, Any]
    iterations: PositiveInt
    exploitability: FiniteFloat
    value: FiniteFloat


class Solution(StochasticAgent):
    """The agent that `cardclash.solve` returns. It plays only the options that it was solved for.

    It goes by the observation where that tells all that a seat has seen, and else by the history.

    Attributes:
        iterations: The iterations of CFR+ that made it.
        exploitability: What a best response wins from it.
        value: The mean return of `player_0` when it plays itself.

    Example:
        >>> options = {"max_rounds": 1, "hand_size": 3}
        >>> cardclash.solve("combat", **options).save("round.safetensors")
        >>> cardclash.load_agent("round.safetensors", "combat", **options).iterations
        1000
    """

    def __init__(
        self, setup: Setup, record: _SolutionRecord, observed: Hashes, chances: NDArray[np.float64]
    ) -> None:
        """`observed` and `chances` have a row for each information set with a choice."""
        super().__init__()
        self.iterations, self.exploitability = record.iterations, record.exploitability
        self.value, self.made_for = record.value, setup.game
        self._record, self._observed, self._chances = record, observed, chances
        self.needs_history = len(np.unique(observed)) < len(observed)
        keys = _history_keys(setup, observed) if self.needs_history else observed
        self._order = keys.argsort()
        self._keys, self._fits = keys[self._order], setup.options

    @classmethod
    def of(cls, tree: GameTree, plans: Sequence[Plan], iterations: int) -> Self:
        """Make one from a tree.

        Args:
            tree: The game's tree.
            plans: Each seat's realization plan.
            iterations: How many it took.

        Returns:
            The agent that plays those plans.
        """
        setup, actions = tree.setup, len(tree.setup.action_names)
        chances = [own.chances(plan, actions) for own, plan in zip(tree.seats, plans, strict=True)]
        record = _SolutionRecord(
            game=setup.game.name,
            game_version=setup.game.version,
            options=setup.options_json,
            iterations=iterations,
            exploitability=tree.exploitability(plans),
            value=float(tree.gains(0, plans[1]) @ plans[0]),
        )
        return cls(setup, record, _observed(tree), np.concatenate(chances))

    def weigh(self, views: View) -> Weights:
        """Look some positions up.

        Args:
            views: The games.

        Returns:
            By game and action, its chance.
        """
        if views.setup.options != self._fits:
            _require_options(self._record, views.setup, "this solution")
        weights = views.masks.astype(np.float64)
        if not len(free := np.flatnonzero(weights.sum(axis=1) > 1)):
            return weights
        keys = _keys_of(views.select(free), self.needs_history)
        places = np.searchsorted(self._keys, keys)
        if places.max() == len(self._keys) or (self._keys[places] != keys).any():
            raise CardclashError(
                "this solution has no move here: if the game has changed, solve it again"
            )
        weights[free] *= self._chances[self._order[places]]
        return weights

    def save(self, path: str | Path) -> None:
        """Write it to a file, whose path then works as an agent wherever one is asked for.

        Args:
            path: By custom, it ends in `.safetensors`. Missing folders are made.
        """
        tensors = {"observations": self._observed, "probabilities": self._chances}
        content = save(tensors, {METADATA_KEY: self._record.model_dump_json()})
        write_file(Path(path).expanduser(), content)


def is_solution(path: Path) -> bool:
    with suppress(*DAMAGE), safe_open(path, "np") as file:
        return METADATA_KEY in (file.metadata() or {})
    return False


def read_solution(path: Path, setup: Setup) -> Solution:
    try:
        with safe_open(path, "np") as file:
            record = parse_record(
                _SolutionRecord, file.metadata()[METADATA_KEY], path, SOLUTION_FORMAT
            )
            observed, chances = map(file.get_tensor, ("observations", "probabilities"))
    except DAMAGE as error:
        raise CardclashError(f"{path} is damaged: {printable(str(error))}") from error
    if (made_for := f"{record.game}-v{record.game_version}") != setup.game.id:
        raise CardclashError(f"{path} is a solution of {made_for}, not of {setup.game.id}")
    _require_options(record, setup, str(path))
    fits = observed.ndim == 1 and chances.shape == (len(observed), len(setup.action_names))
    fits = fits and (observed.dtype, chances.dtype) == (np.uint64, np.float64)
    if not (fits and (chances >= 0).all() and np.allclose(chances.sum(axis=1), 1)):
        raise CardclashError(f"{path} is damaged: its probabilities do not fit the game")
    return Solution(setup, record, observed, chances)


def _require_options(record: _SolutionRecord, setup: Setup, what: str) -> None:
    """An option that was added since has its default."""
    solved = setup.game.options(**setup.game.defaults).model_dump(mode="json") | record.options
    differences = [
        f"{name}={json.dumps(solved[name])}" if len(str(solved[name])) < 40 else f"other {name}"
        for name, value in setup.options_json.items()
        if solved[name] != value
    ]
    if differences:
        raise CardclashError(f"{what} was solved for other options: {', '.join(differences)}")


def _choices(tree: GameTree) -> list[Numbers]:
    """The turns of a solution's rows, in parts."""
    return in_parts(np.concatenate([own.turns for own in tree.seats]))


def _keys_of(views: View, by_history: bool) -> Hashes:
    if by_history:
        return np.array([text_key(text) for text in views.information_state], np.uint64)
    return observation_keys(views.seats, views.observations, views.masks)


def _observed(tree: GameTree) -> Hashes:
    parts = (_keys_of(tree.views(part), False) for part in _choices(tree))
    return np.concatenate([np.zeros(0, np.uint64), *parts])


def _history_keys(setup: Setup, observed: Hashes) -> Hashes:
    """These are not stored, so that a game may reword its narration."""
    tree = tree_for(setup)
    if not np.array_equal(observed, _observed(tree)):
        raise CardclashError(f"{setup.game.name} has changed since it was solved: solve it again")
    return np.concatenate([_keys_of(tree.views(part, True), True) for part in _choices(tree)])
