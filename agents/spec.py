"""An agent's spec, such as `strong=champion+search@64`: parse it, resolve it, build the agent."""

import os
import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

from ..envs.contract import Game, Options
from ..envs.engine.setup import Setup
from ..envs.errors import CardclashError, note, unknown
from ..envs.protocol import Agent, as_agent, is_users
from .autodraft import AutodraftAgent
from .checkpoint import POLICY_FILE
from .heuristics.agent import Heuristic, HeuristicAgent, find_heuristic, imported_heuristic
from .network import NetworkAgent, read_networks
from .onnx_agent import is_onnx, read_onnx
from .policy import as_users_agent
from .sb3.models import load_trusted
from .search.guided import GUIDED_SIMULATIONS, GuidedSearchAgent
from .search.ismcts import SearchAgent
from .search.lookahead import LookaheadAgent
from .search.response import RESPONSE_FILE, ResponseAgent, ResponseRecord
from .shipped import (
    AUTODRAFT,
    CHAMPION,
    LEVELS,
    find_shipped,
    shipped_files,
    shipped_ids,
    sound_players,
)
from .skill import DilutedAgent, sharpened, sharpness_at
from .solvers import find_solver, solver_for
from .solvers.solution import is_solution, read_solution
from .stochastic import RandomAgent, SeededAgent, StochasticAgent
from .user_code import import_object

MASTER, SKILL = "master", "skill"
#: Before a path, it asks for the code in that file to be run.
TRUSTED = "sb3:"
MODIFIER = re.compile(r"(?:@greedy|\+(?:lookahead|search|skill)(?:@[^@/\\]*)?)\Z")
IMPORT_PATH = re.compile(r".+:[\w.]+")
OTHER_SPECS = (
    "a checkpoint",
    "a run folder",
    "a solution",
    "an .onnx model",
    "a Stable-Baselines3 .zip",
    "sb3:PATH",
    "file.py:name",
    "module:name",
)


@dataclass(frozen=True)
class AgentSpec:
    """The parts of `label=name+autodraft+modifier@count`. `str` gives it without the label."""

    #: A built-in or shipped agent, a path, or where to import one from.
    name: str
    #: How a network is used: `@greedy`, `+lookahead`, `+search` or `+skill`.
    modifier: str = ""
    #: As it was typed, since the agent that takes it knows what is wrong with it.
    count: str | None = None
    label: str | None = None
    #: Whether the heuristic makes its picks.
    autodraft: bool = False

    @classmethod
    def parse(cls, given: "str | os.PathLike[str] | Self") -> Self:
        if isinstance(given, AgentSpec):
            return given
        text = os.fspath(given)
        whole, (label, equals, rest) = cls._unlabelled(text), text.partition("=")
        # A path such as `runs/lr=0.1` has no label.
        if not (label and equals) or whole.path:
            return whole
        return replace(cls._unlabelled(rest), label=label)

    @classmethod
    def _unlabelled(cls, text: str) -> Self:
        before, autodraft, after = text.rpartition(AUTODRAFT)
        if autodraft and (not after or MODIFIER.match(after)):
            return replace(cls._unlabelled(before + after), autodraft=True)
        found = MODIFIER.search(text)
        if found and found[0] == "@greedy":
            return cls(text[: found.start()], found[0])
        head, at, count = (found[0] if found else text).partition("@")
        if found:
            return cls(text[: found.start()], head, count if at else None)
        return cls(head, "", count) if at and head in ("search", SKILL) else cls(text)

    def __str__(self) -> str:
        return self.name + self.suffix

    @property
    def suffix(self) -> str:
        use = self.modifier + ("" if self.count is None else f"@{self.count}")
        autodraft = AUTODRAFT * self.autodraft
        return autodraft + use if self.modifier else use + autodraft

    @property
    def path(self) -> Path | None:
        """The file or folder of this name, if any. As in SB3, `.zip` may be left out."""
        # Path's own methods raise on unknown users and on long names.
        path = os.path.expanduser(self.name)  # noqa: PTH111
        return next(map(Path, filter(os.path.exists, (path, f"{path}.zip"))), None)

    @property
    def runs_code(self) -> bool:
        """Whether `build` imports or unpickles users' code. No stored file may ask for that."""
        is_import = IMPORT_PATH.fullmatch(self.name) is not None and not self.modifier
        return (is_import or self.name.startswith(TRUSTED)) and not self.path

    def resolve(
        self,
        setup: Setup,
        needs_network: bool = False,
        others: Iterable[Setup] = (),
        barred: Collection[str] = (),
    ) -> "AgentSpec":
        """What a name such as `champion`, `skill@35` or `master` means now, and always will.

        `champion` is the best player that suits these options, and those of `others` too. With
        `needs_network` it is the best such network, or the newest if there is none. It is never
        one of the `barred` names.
        """
        spec = self._unaliased(setup)
        if spec.name == CHAMPION:
            spec = spec._suited(setup, needs_network, others, barred)
        shipped = find_shipped(spec.name, setup)
        return replace(spec, name=shipped.id) if shipped else spec

    def _unaliased(self, setup: Setup) -> "AgentSpec":
        if self.name == SKILL and not self.modifier and has_dial(setup.game):
            return replace(self, name=CHAMPION, modifier="+skill")
        if self.name == MASTER and not self.modifier and not find_shipped(MASTER, setup):
            master = _master_of(setup.game, setup.options)
            if setup.game.solver and (find_solver(setup) or not master):
                master = AgentSpec("optimal")
            if isinstance(master, AgentSpec):
                return replace(master, label=self.label, autodraft=self.autodraft)
        return self

    def _suited(
        self, setup: Setup, needs_network: bool, others: Iterable[Setup], barred: Collection[str]
    ) -> "AgentSpec":
        setups = [setup, *others]
        ranked, *also = map(sound_players, setups)
        for player in ranked:
            if player in barred or not all(player in each for each in also):
                continue
            if find_shipped(name := player.removesuffix(AUTODRAFT), setup):
                is_drafted_for = name != player and not needs_network
                return replace(self, name=name, autodraft=self.autodraft or is_drafted_for)
            may_be_rule = not needs_network and self.modifier != "+lookahead"
            if may_be_rule and all(_can_substitute(name, each) for each in setups):
                return self._played_by(name)
        return self

    def _played_by(self, name: str) -> "AgentSpec":
        """With a player that is no network in the network's place."""
        if self.modifier == "+skill":
            return replace(self, name=name)
        if self.modifier == "+search" and name == "heuristic":
            count = str(GUIDED_SIMULATIONS) if self.count is None else self.count
            return AgentSpec("search", count=count, label=self.label)
        return AgentSpec(name, label=self.label)

    def substitute(self, setup: Setup) -> "AgentSpec | None":
        """Who plays for it, if it asks for the champion and these options call for another."""
        asked = self._unaliased(setup)
        if asked.name != CHAMPION:
            return None
        meant, newest = self.resolve(setup), find_shipped(CHAMPION, setup)
        is_other = newest and (meant.name, meant.autodraft) != (newest.id, asked.autodraft)
        return meant if is_other else None

    def is_built_in(self, setup: Setup) -> bool:
        """Whether its name is one of the game's, which wins over a file that is called the same."""
        return self.name in built_in_agents(setup.game) or self.version(setup) is not None

    def version(self, setup: Setup) -> str | None:
        """Which shipped opponent it means now, such as `champion-v0`, or its substitute."""
        meant = self.resolve(setup)
        if shipped := find_shipped(meant.name, setup):
            return shipped.id + AUTODRAFT * (meant.autodraft and not self.autodraft)
        substitute = self.substitute(setup)
        if substitute is None:
            return None
        return substitute.name if substitute.modifier else str(substitute)

    def weights(self, setup: Setup | None = None) -> Path | None:
        """The file that its network is in, if any. Without a game, its name is taken as a path."""
        if setup and self.is_built_in(setup):
            shipped = find_shipped(self.resolve(setup).name, setup)
            return shipped.path if shipped else None
        path = self.path
        if not (path and path.is_dir()):
            return path
        if not (path / POLICY_FILE).is_file():
            raise CardclashError(f"{path} is not a run folder: it has no {POLICY_FILE}")
        return path / POLICY_FILE

    def build(self, setup: Setup) -> Agent:
        spec = self.resolve(setup)
        if self.substitute(setup):
            note(f"under these options, {self} plays as {spec}")
        agent = replace(spec, autodraft=False)._built(setup)
        return spec._drafted_for(agent, setup.game) if spec.autodraft else agent

    def _drafted_for(self, player: Agent, game: Game) -> Agent:
        heuristic = find_heuristic(game)
        if not (heuristic and game.drafting):
            raise CardclashError(
                f"{AUTODRAFT} needs a draft and a heuristic; {game.name} lacks one"
            )
        if not isinstance(player, SeededAgent) or is_users(player):
            raise CardclashError(
                f"{AUTODRAFT} goes with a checkpoint or a built-in agent, not {self}"
            )
        drafter: StochasticAgent = HeuristicAgent(heuristic)
        if self.modifier == "+skill":
            drafter = DilutedAgent(drafter, self._skill())
        agent = AutodraftAgent(player, drafter, game.drafting)
        agent.made_for = game
        return agent

    def _built(self, setup: Setup) -> Agent:
        """From a spec that is resolved."""
        if self.runs_code and self.name.startswith(TRUSTED):
            return load_trusted(str(self).removeprefix(TRUSTED), setup)
        if self.runs_code:
            return as_users_agent(import_object(self.name))
        game, weights = setup.game, self.weights(setup)
        agent: Agent
        if weights and is_onnx(weights):
            if self.modifier not in ("", "@greedy"):
                raise CardclashError(f"{weights} is an ONNX model, so its only suffix is @greedy")
            agent = read_onnx(weights, setup, greedy=bool(self.modifier))
        elif weights and is_solution(weights):
            if self.modifier:
                raise CardclashError(
                    f"{weights} is a solution and no network, so it takes no suffix"
                )
            agent = read_solution(weights, setup)
        elif weights:
            agent = self._with_networks(weights, setup)
        elif self.modifier == "+skill" and _can_substitute(self.name, setup):
            agent = DilutedAgent(AgentSpec(self.name).build(setup), self._skill())
        elif str(self) == "random":
            return RandomAgent()
        elif self.name == "search" and not self.modifier:
            return SearchAgent(*self._counts())
        elif str(self) == "heuristic" and (heuristic := find_heuristic(game)):
            agent = HeuristicAgent(heuristic)
        elif str(self) == MASTER and isinstance(rule := _master_of(game, setup.options), Heuristic):
            agent = HeuristicAgent(rule)
        elif str(self) == "optimal":
            agent = as_agent(solver_for(setup).agent(setup))
        else:
            raise self._unknown(game)
        agent.made_for = game
        return agent

    def _counts(self) -> list[Any]:
        """The count as an argument, or none for the agent's default."""
        if self.count is None:
            return []
        return [int(self.count) if self.count.isdecimal() and len(self.count) < 20 else self.count]

    def _skill(self) -> Any:
        if self.count is None:
            raise CardclashError(
                "say how much skill, from skill@0 (random) to skill@100 (champion)"
            )
        return self._counts()[0]

    def _with_networks(self, path: Path, setup: Setup) -> Agent:
        network, value_network = read_networks(path, setup)
        is_response = self.path == path.parent and (path.parent / RESPONSE_FILE).is_file()
        if is_response and self.modifier in ("", "+search"):
            record = ResponseRecord.read(path.parent)
            if not (self.modifier or record.simulations):
                return NetworkAgent(network, greedy=True)
            counts = self._counts() or filter(None, [record.simulations])
            return ResponseAgent(network, value_network, record.target(path.parent, setup), *counts)
        if self.modifier == "+search":
            return GuidedSearchAgent(network, value_network, *self._counts())
        if self.modifier == "+lookahead":
            if not value_network:
                raise CardclashError(
                    f"{path} has no value network to look ahead with: use +search, or train one "
                    "with --set lookahead=8"
                )
            return LookaheadAgent(value_network, *self._counts())
        if self.modifier == "+skill":
            network = sharpened(network, sharpness_at(self._skill(), path))
        return NetworkAgent(network, greedy=self.modifier == "@greedy")

    def _unknown(self, game: Game) -> CardclashError:
        names = [*built_in_agents(game), *shipped_ids(game)]
        if is_onnx(Path(self.name)):
            return CardclashError(f"there is no file {self.name}")
        if self.modifier and self.name in names:
            return CardclashError(
                f"unknown agent {str(self)!r}: {self.name} is no network, so it takes no suffix"
            )
        if "champion" in names:
            names += ["champion+search", "skill@50"]
        return unknown("agent", str(self), [*names, *OTHER_SPECS])


def shipped_names(game: Game) -> list[str]:
    """The usual levels from weak to strong, then any others but the one that serves `master`."""
    names, master = {each.name for each in shipped_files(game)}, _master_of(game)
    others = names - {*LEVELS, master.name if isinstance(master, AgentSpec) else None}
    return [level for level in LEVELS if level in names] + sorted(others)


def built_in_agents(game: Game) -> list[str]:
    """The names of the agents that need no file. Trained ones are listed without versions."""
    names = ["random", "heuristic", "search"] if game.heuristic else ["random", "search"]
    if game.solver:
        names.append("optimal")
    names += shipped_names(game)
    if MASTER not in names and (game.solver or _master_of(game)):
        names.append(MASTER)
    return names


def playable_agents(setup: Setup) -> list[str]:
    """The built-in agents that can play with these options."""
    return [name for name in built_in_agents(setup.game) if name != "optimal" or find_solver(setup)]


def has_dial(game: Game) -> bool:
    """Whether it has `skill@N`."""
    names = shipped_names(game)
    return "champion" in names and SKILL not in names


def _can_substitute(name: str, setup: Setup) -> bool:
    """Whether it is a player without a network that the game has under these options."""
    if name == "optimal":
        return find_solver(setup) is not None
    if name == MASTER:
        is_rule = isinstance(_master_of(setup.game, setup.options), Heuristic)
        return is_rule and not find_solver(setup)
    return name == "heuristic" and setup.game.heuristic is not None


def _master_of(game: Game, options: Options | None = None) -> AgentSpec | Heuristic | None:
    """The game's choice, for its usual options by default. None if that network is not there."""
    master = game.master
    if callable(master):
        master = master(options or game.options(**game.defaults))
    if not isinstance(master, str) or ":" in master:
        return imported_heuristic(master, f"the master of {game.id}")
    spec, shipped = AgentSpec.parse(master), {each.name for each in shipped_files(game)}
    if spec.name in shipped:
        return spec
    # A variant with checkpoints of its own inherits the way to use them.
    return replace(spec, name="champion") if "champion" in shipped else None
