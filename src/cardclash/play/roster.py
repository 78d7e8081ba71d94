"""The games, options and agents that a server offers. Requests choose among them by name."""

import json
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any

from ..agents import Agent, load_agent
from ..agents.network import NetworkAgent, check_fit
from ..agents.search.guided import GuidedSearchAgent
from ..agents.shipped import AUTODRAFT, shipped_ids
from ..agents.solvers import find_solver
from ..agents.spec import MASTER, SKILL, AgentSpec, has_dial, playable_agents
from ..arena.entries import load_entries
from ..arena.judges import Judge, find_judge
from ..envs.contract import Game, Options
from ..envs.engine.setup import Setup
from ..envs.errors import CardclashError, collected_notes, unknown
from ..envs.registry import find_game, games, set_up
from ..envs.userfiles.text import without_files
from ..envs.validation import validate
from .dealing import with_dealt
from .match import HUMAN, Match

MAX_STEPS = 10_000
CACHED = 64


def _built_in(setup: Setup) -> list[str]:
    specs = playable_agents(setup)
    return specs + ["champion+search"] * ("champion" in specs)


def _judge(setup: Setup) -> Judge | None:
    """Without one that suits the options, hints come from whoever plays as `champion`."""
    try:
        with collected_notes():
            judge = find_judge(setup)
    except CardclashError:
        return None
    return None if judge.doubtful else judge


@lru_cache(CACHED)
def _version(name: str, setup: Setup) -> str | None:
    return AgentSpec.parse(name).version(setup)


def _spec_of(name: str, specs: Mapping[str, Any]) -> str:
    spec = specs.get(name)
    return spec if isinstance(spec, str) else name


def _read(usual: Setup, options: Mapping[str, Any], files: Mapping[str, bytes]) -> Options:
    with without_files(files):
        given = {**usual.options_json, **options}
        return validate(usual.game.options, given, f"{usual.game.name} option")


def _solves_each_move(setup: Setup) -> bool:
    """Such a solver works from the position at hand, and has nothing to do beforehand."""
    solver = find_solver(setup)
    return solver is not None and solver.action_values is not None


def _versioned(game: Game) -> list[str]:
    """Specs such as `champion-v0`, which are accepted but would only lengthen the menus."""
    ids = shipped_ids(game)
    champions = [each for each in ids if each.startswith("champion-")]
    drafted = [each + AUTODRAFT for each in champions if game.drafting and game.heuristic]
    return ids + drafted + [f"{each}+search" for each in champions + drafted]


class Roster:
    """The games, options and agents that a server offers. Every registered game is among them.

    Args:
        game: The game that `agents` and `options` are for. The others have their defaults.
        agents: Agents to offer besides the built-in ones: anything that `load_agent` takes. A
            mapping gives them names of your choice.
        **options: That game's options.

    Attributes:
        usual: By name, each game with the options that the server began with.
        featured: The name of `game`, if one was given.
        own: The names of `agents`.
        agent: `agent(name, setup)` gives the agent of that name, which is loaded only once.
        judge: `judge(setup)` gives who says how a game stands, or None if nobody can.

    Example:
        >>> from cardclash.play.roster import Roster
        >>> Roster("combat", {"first": lambda view: view.legal_actions[0]}, hand_size=3).own
        ['first']
    """

    def __init__(
        self,
        game: str | Game | None = None,
        agents: Iterable[Any] | Mapping[str, Any] = (),
        **options: Any,
    ) -> None:
        self.usual = {name: set_up(name) for name in games()}
        self._specs: dict[str, dict[str, Any]] = {}
        self._own_versions: dict[str, str | None] = {}
        self.featured = None if game is None else find_game(game).name
        own: dict[str, Any] = {}
        if game is not None:
            self.usual[find_game(game).name] = setup = set_up(game, **options)
            for entry in load_entries(agents, setup):
                # A built-in spec stays one, as its network may depend on the number of players.
                own[entry.name] = entry.spec if entry.spec in _built_in(setup) else entry.agent
                self._own_versions[entry.name] = entry.version
        elif agents or options:
            raise CardclashError("agents and options belong to one game: name it too")
        if HUMAN in own:
            raise CardclashError(f"an agent cannot be called {HUMAN}; give it another label")
        self.own = list(own)
        for name, setup in self.usual.items():
            self._specs[name] = {spec: spec for spec in _built_in(setup)} | (
                own if name == self.featured else {}
            )
        self._setup = lru_cache(CACHED)(self._new_setup)
        self.judge = lru_cache(CACHED)(_judge)
        self.agent = lru_cache(CACHED)(self._new_agent)

    def names(self, game: Game) -> list[str]:
        """The names of the agents that are listed for a game."""
        return list(self._specs[game.name])

    def own_for(self, game: Game) -> list[str]:
        """Those of `own` that play this game."""
        return self.own if game.name == self.featured else []

    def preferred(self, game: Game) -> str:
        """The user's first agent, or else the strongest that is quick."""
        wanted = (*self.own_for(game), "champion", "heuristic", "search")
        return next(name for name in wanted if name in self._specs[game.name])

    def substitute(self, name: str, setup: Setup) -> str | None:
        """Who plays for an agent that asks for the champion, if these options call for another."""
        spec = self._specs[setup.game.name].get(name, name)
        found = AgentSpec.parse(spec).substitute(setup) if isinstance(spec, str) else None
        return str(found) if found else None

    def match(
        self, setup: Setup, names: Sequence[str], seed: int | None, move_time: float | None
    ) -> Match:
        """A new game between the agents of these names, and people where the name is `human`."""
        agents = [None if name == HUMAN else self.agent(name, setup) for name in names]
        own = self._own_versions if setup.game.name == self.featured else {}
        specs = self._specs[setup.game.name]
        # A built-in spec is loaded anew for each set of options, and may mean another player.
        own = {name: each for name, each in own.items() if not isinstance(specs[name], str)}
        versions = [own.get(name, _version(_spec_of(name, specs), setup)) for name in names]
        return Match(setup, agents, names, seed, move_time=move_time, versions=versions)

    def setup(self, game: str, options: Mapping[str, Any]) -> Setup:
        """A game with a request's options, which may name no files, on top of the usual ones."""
        wanted = game.removeprefix("cardclash/")
        # Only among those on offer, so that a request cannot make the server import anything.
        usual = next((s for s in self.usual.values() if wanted in (s.game.name, s.game.id)), None)
        if usual is None:
            raise unknown("game", game, self.usual)
        if all(usual.options_json.get(name, ...) == value for name, value in options.items()):
            return usual
        return self._setup(usual.game.name, json.dumps(options, sort_keys=True))

    def uploaded(self, game: str, options: Mapping[str, Any], files: Mapping[str, bytes]) -> Setup:
        """As `setup`, for options that may name these files, which came with the request."""
        usual = self.setup(game, {})
        with without_files(files):
            options = with_dealt(usual, options, 0)
        read = _read(usual, options, files).model_dump(mode="json")
        with collected_notes():  # Reading the files has given them all.
            return self.setup(game, read)

    def _new_setup(self, name: str, options: str) -> Setup:
        usual = self.usual[name]
        chosen = _read(usual, json.loads(options), {})
        if chosen.max_steps > max(MAX_STEPS, usual.options.max_steps):
            raise CardclashError(f"max_steps is limited to {MAX_STEPS:,} here")
        return usual if chosen == usual.options else Setup(usual.game, chosen)

    def _new_agent(self, name: str, setup: Setup) -> Agent:
        specs = {spec: spec for spec in _versioned(setup.game)} | self._specs[setup.game.name]
        # In a query, the plus of `champion+search` arrives as a space unless it was escaped.
        name = name if name in specs else name.replace(" ", "+")
        if name not in specs and name.startswith(f"{SKILL}@") and has_dial(setup.game):
            specs[name] = AgentSpec(SKILL, count=name.removeprefix(f"{SKILL}@"))
        if name not in specs:
            raise unknown("agent", name, specs)
        # Solving takes long, so a request may not ask for it.
        solves = specs[name] == "optimal" or (specs[name] == MASTER and setup.game.solver)
        if solves and setup is not self.usual[setup.game.name] and not _solves_each_move(setup):
            raise CardclashError(f"{name} plays only with the options that the server began with")
        agent = load_agent(specs[name], setup)
        if isinstance(agent, NetworkAgent | GuidedSearchAgent):
            check_fit(agent.network, setup, name)
        return agent
