"""What a suite is made of."""

import hashlib
import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from ...envs.engine.games import Games
from ...envs.engine.setup import Setup
from ...envs.registry import set_up

#: Suites take their seeds from here on, far above those that training draws its card sets from.
FIRST_SEED = 1_000_000_000


@dataclass(frozen=True)
class Task:
    """A game for two with its options, and the seed of its deals."""

    name: str
    #: An id with its version.
    game: str
    seed: int
    options: Mapping[str, Any] = field(default_factory=dict)
    group: str | None = None

    def set_up(self) -> Setup:
        return set_up(self.game, **self.options)


@dataclass(frozen=True)
class Suite:
    """Once released it never changes. A new version is added beside it."""

    name: str
    summary: str
    tasks: tuple[Task, ...]
    #: For each task.
    games: int
    #: What reports call a task.
    noun: str
    opponent: str = "heuristic"
    #: Whether each group's tasks were drawn at random, so that they stand for others like them.
    is_sample: bool = False
    #: Whether training with these options shows a learner some of what should be new to it.
    leaks: Callable[[Mapping[str, Any]], bool] = lambda options: False


def sha256_of_json(content: Any) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()


def cards_sha256(setup: Setup) -> str | None:
    """Of the card set that is played, if the game has sets, as a replay stores it."""
    games = Games(setup, 1)
    games.start(games.rows, games.rows)
    options = setup.options_in(games.states[0])
    cards = options.shipped_cards_in_use() or options.model_dump(mode="json").get("cards")
    return sha256_of_json(cards) if cards else None
