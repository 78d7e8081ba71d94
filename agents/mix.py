"""Several agents as one opponent, of which each game meets one."""

import copy
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..envs.engine.actions import as_actions
from ..envs.engine.games import Numbers
from ..envs.engine.seeds import checked_seed
from ..envs.engine.view import View
from ..envs.protocol import Agent, has_reset


class Mix:
    """Agents by name, each with its weight in the draw."""

    def __init__(self, agents: Mapping[str, Agent], weights: Sequence[float]) -> None:
        self._agents, self._weights = dict(agents), dict(zip(agents, weights, strict=True))

    def opponent_distribution(self, mirror: bool = False) -> dict[Any, float]:
        """Say whom new games meet.

        Args:
            mirror: Whether the learner can play every seat itself. In a league None then means
                the learner, and has the latest snapshot's share.

        Returns:
            By name, each agent's weight in the draw.
        """
        return self._weights

    def agent(self, name: str) -> Agent:
        """Get a member.

        Args:
            name: One of the names in `opponent_distribution`.

        Returns:
            The agent.
        """
        return self._agents[name]

    def record(self, name: str, payoffs: Any) -> None:
        """Note how the learner fared.

        Args:
            name: Whom it met.
            payoffs: What it got in each game.
        """


class MixedAgent(Agent):
    """A mix at one table, or one batch of them. A game keeps its member to the end.

    Copies share the mix, so that a league hears of all their games, but not its members' memories.
    """

    runs_users_code = True

    def __init__(self, mix: Mix) -> None:
        self.mix = mix
        members = [mix.agent(name) for name in mix.opponent_distribution()]
        self.needs_history = any(each.needs_history for each in members)
        self.needs_events = max(each.needs_events for each in members)
        self.slow = any(each.slow for each in members)
        self.uses_service = any(each.uses_service for each in members)
        self.made_for = next(filter(None, (each.made_for for each in members)), None)
        #: By game: the name of its member.
        self._met = np.empty(0, object)
        self.seed(None)

    def __deepcopy__(self, memo: dict[int, Any]) -> "MixedAgent":
        twin = copy.copy(self)
        vars(twin).update(copy.deepcopy(vars(self), memo | {id(self.mix): self.mix}))
        return twin

    def seed(self, seed: int | None) -> None:
        self._rng = np.random.default_rng(checked_seed(seed))
        self._playing: dict[str, Agent] = {}

    def reset(self, which: NDArray[np.bool_] | None = None) -> None:
        which = np.ones(max(len(self._met), 1), np.bool_) if which is None else np.asarray(which)
        if len(which) != len(self._met):
            self._met, which = np.empty(len(which), object), np.ones(len(which), np.bool_)
        names, weights = zip(*self.mix.opponent_distribution().items(), strict=True)
        drawn = self._rng.choice(len(names), which.sum(), p=np.divide(weights, sum(weights)))
        self._met[which] = np.array(names, object)[drawn]
        wanted = {*names, *self._met}
        self._playing = {name: each for name, each in self._playing.items() if name in wanted}
        for name in dict.fromkeys(self._met[which]):
            self._member(name).reset(which & (self._met == name))

    def _member(self, name: str) -> Agent:
        if name not in self._playing:
            member = self.mix.agent(name)
            self.needs_events = max(self.needs_events, member.needs_events)
            remembers = member.sees_forced_moves or has_reset(member)
            self._playing[name] = copy.deepcopy(member) if remembers else copy.copy(member)
            self._playing[name].seed(int(self._rng.integers(2**63)))
        return self._playing[name]

    def choose(self, views: View) -> Numbers:
        if len(views) and views.rows.max() >= len(self._met):  # Nobody has said that games began.
            self.reset(np.ones(views.rows.max() + 1, np.bool_))
        actions: Numbers = views.masks.argmax(axis=1)
        met, free = self._met[views.rows], views.masks.sum(axis=1) > 1
        for name in dict.fromkeys(met):
            member = self._member(name)
            if len(own := np.flatnonzero((met == name) & (free | member.sees_forced_moves))):
                shown = views.select(own).with_last(member.needs_events)
                actions[own] = as_actions(views.setup, member.choose(shown), len(own))
        return actions

    def hear_results(self, rows: Numbers, payoffs: NDArray[np.float32]) -> None:
        met = self._met[rows]
        for name in dict.fromkeys(met):
            self.mix.record(name, payoffs[met == name])
