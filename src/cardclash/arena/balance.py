"""How balanced a game is, for its designer."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass
from importlib.metadata import version
from statistics import NormalDist
from typing import Any

import numpy as np

from ..agents.loading import built_in_agents
from ..agents.solvers import find_solver
from ..envs.contract import Game, seat_name
from ..envs.engine.setup import Setup
from ..envs.errors import whole_number
from ..envs.registry import find_game, set_up
from .block import Block, Played, split_deals
from .entries import load_entries
from .intervals import Mean
from .reports import balance_text
from .tally import Tally, describe_lengths, scores_of
from .tournament import DEFAULT_GAMES, MAX_GAMES, Progress
from .workers import RunAll, open_workers

BALANCE_FORMAT = 1
#: The strongest agent that a game has and that is quick enough for thousands of games.
PREFERRED_AGENTS = ("optimal", "champion", "heuristic", "search")
#: An outlier's score is surely further than this from the mean.
OUTLIER_MARGIN = 0.03


@dataclass(repr=False)
class Balance:
    """Prints as the report. `docs/balance.md` describes the fields."""

    game: str
    game_version: int
    agent: str
    games: int
    seed: int
    settings: list[dict[str, Any]]

    def to_dict(self) -> dict[str, Any]:
        return {"format_version": BALANCE_FORMAT, "version": version("cardclash"), **asdict(self)}

    def __repr__(self) -> str:
        return balance_text(self.to_dict())


def balance(
    game: str | Game,
    agent: Any = None,
    games: int = DEFAULT_GAMES,
    seed: int = 0,
    *,
    compare: Mapping[str, Any] | None = None,
    workers: int = 1,
    ray: str | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> Balance:
    """Let `agent` play itself and `random`. `compare` changes options for a second column."""
    game = find_game(game)
    games, seed = whole_number("games", games, 1, MAX_GAMES), whole_number("seed", seed, 0)
    setups = {"as given" if options else "default": set_up(game, **options)}
    if compare:
        label = " ".join(
            f"{name}={value}" if isinstance(value, int | str) else f"other {name}"
            for name, value in compare.items()
        )
        setups[label] = set_up(game, **{**options, **compare})
    if agent is None:
        shared = set.intersection(*(set(playable_agents(setup)) for setup in setups.values()))
        agent = next(name for name in PREFERRED_AGENTS if name in shared)
    studies = [_Study(setup, agent, games, seed) for setup in setups.values()]
    planned, played = sum(study.planned for study in studies), 0
    with open_workers(workers, ray) as run_all:
        for study in studies:
            for count in study.play(run_all):
                played += count
                if progress:
                    progress(played, planned)
    settings = [
        {"label": label, **study.report()} for label, study in zip(setups, studies, strict=True)
    ]
    return Balance(game.name, game.version, studies[0].name, games, seed, settings)


def playable_agents(setup: Setup) -> list[str]:
    return [name for name in built_in_agents(setup.game) if name != "optimal" or find_solver(setup)]


class _Study:
    def __init__(self, setup: Setup, spec: Any, games: int, seed: int) -> None:
        self.setup, players = setup, setup.players
        entry, baseline = load_entries([spec, "random"], setup)
        self.name, agent = entry.name, entry.agent
        self.seats, self.draws = [Mean() for _ in range(players)], Mean()
        self.lengths: Counter[int] = Counter()
        self.truncated = self.forfeits = 0
        self.skill = Tally(0, 1, players)
        self.components: dict[str, dict[str, Mean]] = defaultdict(lambda: defaultdict(Mean))

        def self_play(**how: bool) -> list[Block]:
            parts = split_deals(range(games), 1, agent)
            return [Block(setup, agent, agent, seed, deals, rotate=False, **how) for deals in parts]

        drafts = setup.game.drafting is not None
        parts = split_deals(range(math.ceil(games / players)), players, agent)
        self.blocks = [
            *self_play(keep_states=not drafts),
            *(self_play(keep_states=True, random_draft=True) if drafts else []),
            *(Block(setup, agent, baseline.agent, seed, deals) for deals in parts),
        ]
        self.planned = sum(len(b.deals) * (players if b.rotate else 1) for b in self.blocks)

    def play(self, run_all: RunAll) -> Iterator[int]:
        for block, played in zip(
            self.blocks, run_all(block.play for block in self.blocks), strict=True
        ):
            self.forfeits += sum(played.forfeits)
            if block.rotate:
                self.skill.add(played)
            elif not block.random_draft:
                self._add_self_play(played)
            if played.states is not None:
                self._add_components(played)
            yield played.lengths.size

    def _add_self_play(self, played: Played) -> None:
        scores = scores_of(played.payoffs[:, 0])
        for seat, mean in enumerate(self.seats):
            mean.add(scores[:, seat])
        self.draws.add(scores.max(axis=1) < 1)
        self.lengths.update(played.lengths.ravel().tolist())
        self.truncated += int(played.truncated.sum())

    def _add_components(self, played: Played) -> None:
        """A game is one sample, however many of its seats had the component."""
        scores = scores_of(played.payoffs[:, 0])
        found = self.setup.game.components(played.states, self.setup.options)
        for kind, (names, held) in found.items():
            holders, totals = held.sum(axis=1), np.einsum("gs,gsn->gn", scores, held)
            for column, name in enumerate(names):
                if (used := holders[:, column] > 0).any():
                    self.components[kind][name].add(totals[used, column] / holders[used, column])

    def report(self) -> dict[str, Any]:
        even = sum(mean.value for mean in self.seats) / len(self.seats)
        return {
            "options": self.setup.options.model_dump(mode="json"),
            "players": self.setup.players,
            "seats": [{"seat": seat_name(n), **_score(mean)} for n, mean in enumerate(self.seats)],
            "draws": {"share": self.draws.value, "ci95": self.draws.share_interval()},
            "lengths": describe_lengths(self.lengths),
            "truncated": self.truncated,
            "forfeits": self.forfeits,
            "skill": _score(self.skill.score),
            "components": {kind: _ranked(means, even) for kind, means in self.components.items()},
        }


def _score(mean: Mean) -> dict[str, Any]:
    return {"score": mean.value, "ci95": mean.share_interval()}


def _ranked(means: dict[str, Mean], even: float) -> list[dict[str, Any]]:
    # Among many cards some look odd by luck, so flags use Bonferroni's wider interval.
    z = NormalDist().inv_cdf(1 - 0.025 / len(means))
    rows = []
    for name, mean in sorted(means.items(), key=lambda item: -item[1].value):
        low, high = mean.share_interval(z)
        strong, weak = low > even + OUTLIER_MARGIN, high < even - OUTLIER_MARGIN
        outlier = "strong" if strong else "weak" if weak else None
        rows.append({"name": name, "games": mean.count, **_score(mean), "outlier": outlier})
    return rows
