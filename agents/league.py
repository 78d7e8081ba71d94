"""Self-play that does not overfit to a mirror."""

import copy
from collections.abc import Iterable, Mapping
from numbers import Real
from typing import Any

import numpy as np

from ..envs.contract import Game
from ..envs.engine.seeds import checked_seed
from ..envs.engine.setup import Setup
from ..envs.errors import CardclashError, whole_number
from ..envs.protocol import Agent
from ..envs.registry import set_up
from .loading import load_agent, name_of
from .mix import Mix
from .spec import built_in_agents

BASELINES = ("random", "heuristic")
#: So that no opponent is forgotten altogether.
LEAST_THREAT = 1e-3
#: The losses and games that an opponent starts with.
UNTRIED = (0.5, 1.0)


def usual_baselines(game: Game) -> list[str]:
    return [name for name in BASELINES if name in built_in_agents(game)]


class League(Mix):
    """A learner's opponents: its latest snapshot, earlier ones, and some baselines.

    Give it to any factory as `opponent=`, and `add` snapshots as your model learns. Each game draws
    one member and keeps it to the end. Among the earlier snapshots and among the baselines, the
    chance of being drawn goes with the square of how often the learner has lately lost to each.
    Printing a league shows its `standings`.

    Args:
        game: A game's id, a `Game`, or an env's `setup`.
        baselines: Agents or specs, or a mapping from names to those. By default they are `random`
            and `heuristic`. They play all the games until there is a snapshot.
        latest_share: The part of the games that the latest snapshot plays.
        baseline_share: The baselines' part. The earlier snapshots get the rest.
        rivals: How many of the snapshots share that rest at a time. `add` draws them anew.
        seed: Decides that draw.
        **options: The game's options.

    Attributes:
        setup: The game with its options.
        pool: The snapshots by name, oldest first: agents, or functions that load them.
        records: By name: the learner's recent losses, and the games that they are out of.

    Example:
        >>> league = cardclash.League("combat", seed=0)
        >>> env = cardclash.make_vector("combat", 64, opponent=league, seed=0)
        >>> league.add("easy", name="first try")
        'first try'
        >>> _ = env.reset()
        >>> for _ in range(50):
        ...     _ = env.step(env.action_masks().argmax(axis=1))
        >>> league.standings()["first try"]["games"] > 0
        True
    """

    def __init__(
        self,
        game: str | Game | Setup,
        baselines: Iterable[Any] | Mapping[str, Any] | None = None,
        *,
        latest_share: float = 0.4,
        baseline_share: float = 0.2,
        rivals: int = 2,
        seed: Any = None,
        **options: Any,
    ) -> None:
        self.setup = set_up(game, **options)
        shares = latest_share, baseline_share
        if (
            not all(isinstance(each, Real) and each >= 0 for each in shares)
            or sum(shares) > 1 + 1e-9
        ):
            raise CardclashError(
                "latest_share and baseline_share must be from 0 to 1, also together"
            )
        self._latest_share, self._baseline_share = shares
        self._rival_count = whole_number("rivals", rivals, 1)
        is_generator = isinstance(seed, np.random.Generator)
        self._rng = np.random.default_rng(seed if is_generator else checked_seed(seed))
        given = usual_baselines(self.setup.game) if baselines is None else baselines
        if not isinstance(given, Mapping):
            given = {name_of(each): each for each in ([given] if isinstance(given, str) else given)}
        if not given:
            raise CardclashError("a league needs a baseline, to play until there is a snapshot")
        self._baselines = {name: load_agent(each, self.setup) for name, each in given.items()}
        self._rivals: list[str] = []
        self._loaded: dict[str, Agent] = {}
        self.pool: dict[str, Any] = {}
        self.records: dict[str, list[float]] = {}
        #: By name: the learner's wins, draws and losses, and the sum of its payoffs.
        self._totals: dict[str, Any] = {}

    def add(self, agent: Any, name: str | None = None) -> str:
        """Add a snapshot, which new games can meet at once.

        Args:
            agent: A Stable-Baselines3 model, or anything that `load_agent` takes. An object is
                copied, so it stays as it is now while yours learns on. A function cannot be, so
                it must not use a model that is still learning.
            name: What to call it. By default snapshots are numbered.

        Returns:
            Its name.
        """
        name = f"snapshot {len(self.pool) + 1}" if name is None else str(name)
        if name in self.pool or name in self._baselines:
            raise CardclashError(f"the league already has a member called {name!r}")
        self.pool[name] = copy.deepcopy(load_agent(agent, self.setup))
        self.draw_rivals()
        return name

    def draw_rivals(self) -> None:
        """Choose anew which snapshots are in play, and let older results count for less."""
        for name in (*self.pool, *self._baselines):
            losses, games = self.records.get(name, UNTRIED)
            self.records[name] = [losses / 2, games / 2] if games > 1 else [losses, games]
        count, names = min(self._rival_count, len(self.pool)), list(self.pool)
        self._rivals = self._rng.choice(names, count, False, self._chances(names)).tolist()
        self._loaded = {name: each for name, each in self._loaded.items() if name in self._rivals}

    def _chances(self, names: Iterable[str]) -> list[float]:
        losses, games = np.array([self.records.get(name, UNTRIED) for name in names]).T
        threat = (losses / games) ** 2 + LEAST_THREAT
        chances: list[float] = (threat / threat.sum()).tolist()
        return chances

    def opponent_distribution(self, mirror: bool = False) -> dict[Any, float]:
        rest = max(1 - self._latest_share - self._baseline_share, 0)
        latest = self._latest_share if self._rivals else self._latest_share + rest
        shares = {name: rest / len(self._rivals) for name in self._rivals}
        for name, chance in zip(self._baselines, self._chances(self._baselines), strict=True):
            shares[name] = self._baseline_share * chance
        if mirror:
            return {None: latest, **shares}
        if self.pool:
            newest = next(reversed(self.pool))
            shares[newest] = shares.get(newest, 0) + latest
        total = sum(shares.values())
        return {name: share / total if total else 1 / len(shares) for name, share in shares.items()}

    def agent(self, name: str) -> Agent:
        if name in self._baselines:
            return self._baselines[name]
        if name not in self._loaded:
            member = self.pool[name]
            self._loaded[name] = member if isinstance(member, Agent) else member()
        return self._loaded[name]

    def record(self, name: str, payoffs: Any) -> None:
        payoffs = np.asarray(payoffs, np.float64)
        losses, games = self.records.get(name, UNTRIED)
        self.records[name] = [losses + int((payoffs < 0).sum()), games + len(payoffs)]
        amounts = self.setup.game.payoff is not None
        won, lost = payoffs > (0 if amounts else 0.999), payoffs < 0
        counts = np.array([won.sum(), (~won & ~lost).sum(), lost.sum(), payoffs.sum()])
        self._totals[name] = self._totals.get(name, 0) + counts

    def standings(self) -> dict[str, dict[str, Any]]:
        """Tell how the learner fares against each member.

        Returns:
            By name: the learner's `games`, `wins`, `draws`, `losses`, `score` and `mean_return`
            against it so far; its `recent_losses`, as a part of the games; and the `chance` that a
            new game meets it. A figure without games is None.
        """
        chances, found = self.opponent_distribution(), {}
        for name in (*self._baselines, *self.pool):
            *counts, paid = self._totals.get(name, np.zeros(4)).tolist()
            (wins, draws, losses), games = map(int, counts), int(sum(counts))
            recent, out_of = self.records.get(name, UNTRIED)
            means = {"score": wins + draws / 2, "mean_return": paid}
            found[name] = {
                **{"games": games, "wins": wins, "draws": draws, "losses": losses},
                **{key: total / games if games else None for key, total in means.items()},
                "recent_losses": recent / out_of if games else None,
                "chance": chances.get(name, 0.0),
            }
        return found

    def __repr__(self) -> str:
        lines = [f"League for {self.setup.game.id}; the learner's score against each member:"]
        for name, found in self.standings().items():
            score = f"{found['score']:.3f} in {found['games']:,}" if found["games"] else "no"
            lines.append(f"  {name}: {score} games, meets {found['chance']:.0%} of new ones")
        return "\n".join(lines)
