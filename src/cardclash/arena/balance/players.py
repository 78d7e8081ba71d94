"""Who plays in a balance study, and how much."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from ...agents import Agent
from ...agents.spec import MASTER, AgentSpec, playable_agents
from ...envs.engine.setup import Setup
from ...envs.errors import note
from ...envs.protocol import is_users
from ...envs.runtime.clock import Clock
from ..entries import Entry, load_entries
from ..match import Block

CARD_GAMES, SLOW_FACTOR = 2000, 20
#: The strongest agent that a game has and that is quick enough for thousands of games.
PREFERRED_AGENTS = ("optimal", "champion", "heuristic", "search")
#: The second judge is the first of these that is not the study's agent.
PREFERRED_JUDGES = ("heuristic", "champion", "search@32")
NO_JUDGE = "none"


@dataclass
class Players:
    #: The study's agent, and the second judge if there is one, as `load_agent` takes them.
    given: Sequence[Any]
    games: int
    seed: int
    card_games: int | None
    move_time: float | None
    fresh_deals: bool
    #: As they were last loaded.
    entries: list[Entry] = field(default_factory=list)

    def self_play(self, setup: Setup) -> list[Block]:
        """Of each, against itself."""
        self.entries[:] = load_entries(self.given, setup)
        return [
            Block(
                setup,
                entry.agent,
                entry.agent,
                self.seed,
                range(self.games),
                rotate=False,
                keep_states=True,
                clocks=(Clock(entry.name, self.move_time),) * 2,
                fresh_deals=self.fresh_deals,
            )
            for entry in self.entries
        ]

    def games_for_a_card(self, agent: Agent) -> int:
        """Those of a second judge are at most the agent's."""
        first = self.entries[0].agent
        games = self.card_games
        if games is None:
            games = math.ceil(self.games / SLOW_FACTOR) if is_slow(first) else self.games
            games = min(games, CARD_GAMES)
        return math.ceil(games / SLOW_FACTOR) if is_slow(agent) > is_slow(first) else games


def is_slow(agent: Agent) -> bool:
    return agent.slow or is_users(agent)


def choose_players(agent: Any, judge: Any, setups: list[Setup], tries_cards: bool) -> list[Any]:
    """The agent, and the second judge if there is to be one."""
    shared = set.intersection(*(set(playable_agents(setup)) for setup in setups))
    if agent is None:
        agent = next(name for name in PREFERRED_AGENTS if name in shared)
    agent = _same_in_all(agent, setups)
    if judge is None and tries_cards:
        judge = _of_another_kind(agent, setups, shared)
    is_wanted = judge is not None and not (isinstance(judge, str) and judge.lower() == NO_JUDGE)
    return [agent, _same_in_all(judge, setups)] if is_wanted else [agent]


def _of_another_kind(agent: Any, setups: list[Setup], playable: set[str]) -> str | None:
    """Perfect play needs no check."""

    def who(spec: Any) -> str | None:
        if not isinstance(spec, str | AgentSpec):
            return None
        return AgentSpec.parse(spec).resolve(setups[0], others=setups[1:]).name

    if who(agent) == "optimal":
        return None
    judges = (each for each in PREFERRED_JUDGES if AgentSpec.parse(each).name in playable)
    return next((each for each in judges if who(each) != who(agent)), None)


def _same_in_all(agent: Any, setups: list[Setup]) -> Any:
    """Columns must differ by their options, and not by who plays as `champion` under each."""
    if not isinstance(agent, str):
        return agent
    spec, (first, *others) = AgentSpec.parse(agent), setups
    if spec.name == MASTER or len({spec.substitute(setup) for setup in setups}) == 1:
        return agent
    shared = spec.resolve(first, others=others)
    note(f"{spec} plays as {shared}, which suits every column")
    return replace(shared, label=spec.label or str(shared))
