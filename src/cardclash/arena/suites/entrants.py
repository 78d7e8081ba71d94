"""One agent for all of a suite's games, and the record of what exactly it was."""

import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ...agents import Agent
from ...agents.checkpoint import Checkpoint, sha256_of
from ...agents.network import NetworkAgent, check_fit
from ...agents.search.guided import GuidedSearchAgent
from ...agents.spec import TRUSTED, AgentSpec
from ...envs.engine.setup import Setup
from ...envs.errors import CardclashError, collected_notes, joined, note, unknown
from ...envs.protocol import is_users
from ..entries import load_entries
from .definition import Suite

#: In a spec, it stands for each game's name.
GAME_MARK = "{game}"


@dataclass(frozen=True)
class Entrant:
    """Who plays one task."""

    name: str
    agent: Agent
    #: A spec with its version, or the name of a function or a class.
    played_as: str
    #: Of its checkpoint, zip or source file.
    sha256: str | None
    trained_on_suite: bool

    def describe(self) -> dict[str, Any]:
        return {key: each for key, each in vars(self).items() if key not in ("name", "agent")}


def load_entrants(given: Any, suite: Suite, setups: list[Setup]) -> list[Entrant]:
    """One for each task. Raises unless all of them can play."""
    by_game = _by_game(given, suite, setups)
    entrants: list[Entrant] = []
    # Users' code is loaded once for a game, as it may be heavy and knows nothing of the options.
    own: dict[str, Entrant] = {}
    with collected_notes() as notes:
        for setup in setups:
            game = setup.game.name
            try:
                entrants.append(own.get(game) or _load(by_game[game], suite, setup))
            except CardclashError as error:
                raise CardclashError(f"{suite.name} needs an agent for {game}: {error}") from error
            if is_users(entrants[-1].agent):
                own[game] = entrants[-1]
    for message in dict.fromkeys(notes):
        note(message)
    return entrants


def _by_game(given: Any, suite: Suite, setups: list[Setup]) -> dict[str, Any]:
    games = list(dict.fromkeys(setup.game.name for setup in setups))
    if not isinstance(given, Mapping):
        return dict.fromkeys(games, given)
    for name in given:
        if name not in games:
            raise unknown(f"game of {suite.name}", name, games)
    if missing := [name for name in games if name not in given]:
        raise CardclashError(f"{suite.name} also needs an agent for {joined(missing)}")
    return dict(given)


def _load(given: Any, suite: Suite, setup: Setup) -> Entrant:
    spec = None
    if isinstance(given, str | os.PathLike):
        spec = AgentSpec.parse(given)
        name, label = spec.name.replace(GAME_MARK, setup.game.name), spec.label or str(spec)
        given = spec = replace(spec, name=name, label=label)
    (entry,) = load_entries([given], setup)
    if isinstance(entry.agent, NetworkAgent | GuidedSearchAgent):
        check_fit(entry.agent.network, setup, entry.name)
    path = spec and _file_of(spec, setup)
    return Entrant(
        entry.name,
        entry.agent,
        str(spec.resolve(setup)) if spec else entry.spec,
        sha256_of(path) if path else None,
        bool(path and _was_trained_on(suite, path)),
    )


def _file_of(spec: AgentSpec, setup: Setup) -> Path | None:
    if not spec.runs_code:
        return spec.weights(setup)
    if spec.name.startswith(TRUSTED):
        return AgentSpec(spec.name.removeprefix(TRUSTED)).weights()
    source = spec.name.rpartition(":")[0]
    return Path(source).expanduser() if source.endswith(".py") else None


def _was_trained_on(suite: Suite, path: Path) -> bool:
    with suppress(CardclashError):  # Zips and source files have no record.
        return any(map(suite.leaks, _options_in_training(Checkpoint.read(path))))
    return False


def _options_in_training(checkpoint: Checkpoint) -> Iterator[Mapping[str, Any]]:
    """Those of its own run, and of each that it started from."""
    yield checkpoint.options
    training: Any = checkpoint.training
    while isinstance(training, dict) and isinstance(origin := training.get("init"), dict):
        if isinstance(origin.get("options"), dict):
            yield origin["options"]
        training = origin.get("training")
