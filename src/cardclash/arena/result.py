"""A tournament's result."""

from collections import Counter
from dataclasses import asdict, dataclass
from importlib.metadata import version
from typing import Any

import numpy as np

from ..envs.contract import seat_name
from ..envs.engine.setup import Setup
from .entries import Entry
from .ratings import Floats, fit_ratings, least_rating_margin, resample, with_interval
from .reports import tournament_csv, tournament_html, tournament_text
from .tally import Tally, describe_lengths

RESULT_FORMAT = 1


@dataclass(repr=False)
class Result:
    """Prints as the table. `docs/evaluation.md` describes the fields."""

    game: str
    game_version: int
    options: dict[str, Any]
    players: int
    seed: int
    games: int
    precision: float | None
    agents: list[dict[str, Any]]
    pairs: list[dict[str, Any]]
    seats: list[dict[str, Any]]
    lengths: dict[str, Any]

    def to_dict(self) -> dict[str, Any]:
        return {"format_version": RESULT_FORMAT, "version": version("cardclash"), **asdict(self)}

    def to_csv(self) -> str:
        return tournament_csv(self.to_dict())

    def to_html(self, command: str | None = None) -> str:
        """One self-contained page. `command` replaces the one worked out from the result."""
        return tournament_html(self.to_dict(), command)

    def __repr__(self) -> str:
        return tournament_text(self.to_dict())


def summarise(
    setup: Setup,
    asked: dict[str, Any],
    entries: list[Entry],
    tallies: list[Tally],
    exploitabilities: list[float | None],
    with_regret: bool,
) -> Result:
    weights = resample(tallies, asked["seed"])
    ratings = fit_ratings(tallies, len(entries), weights)
    agents = []
    for index, entry in enumerate(entries):
        rating, interval = with_interval(ratings[:, index], least_rating_margin(tallies, index))
        sides = [
            (tally, side)
            for tally in tallies
            for side, agent in enumerate((tally.a, tally.b))
            if agent == index
        ]
        regret = _pooled(weights, [(t.regrets[:, side], t.deals) for t, side in sides])
        first = next(filter(None, (tally.first_forfeits[side] for tally, side in sides)), None)
        agents.append(
            {
                "name": entry.name,
                "spec": entry.spec,
                "checkpoint_sha256": entry.checkpoint_sha256,
                "rating": rating,
                "ci95": interval,
                "exploitability": exploitabilities[index],
                "exploitability_lower_bound": None,
                "regret": {"mean": regret[0], "ci95": regret[1]} if with_regret else None,
                "forfeits": sum(tally.forfeits[side] for tally, side in sides),
                "first_forfeit": asdict(first) if first else None,
            }
        )
    seats = []
    for seat in range(setup.players):
        score, interval = _pooled(weights, [(t.seat_scores[:, seat], t.deals) for t in tallies])
        seats.append({"seat": seat_name(seat), "score": score, "ci95": interval})
    return Result(
        game=setup.game.name,
        game_version=setup.game.version,
        options=setup.options.model_dump(mode="json"),
        players=setup.players,
        **asked,
        agents=agents,
        pairs=[_pair(tally, entries) for tally in tallies],
        seats=seats,
        lengths=describe_lengths(sum((tally.lengths for tally in tallies), Counter())),
    )


def _pooled(weights: Floats, sums: list[tuple[Floats, Floats]]) -> tuple[float, list[float]]:
    totals, counts = np.sum(sums, axis=0)
    return with_interval(weights @ totals / (weights @ counts).clip(1))


def _pair(tally: Tally, entries: list[Entry]) -> dict[str, Any]:
    return {
        "a": entries[tally.a].name,
        "b": entries[tally.b].name,
        "games": tally.outcomes.total(),
        "wins": tally.outcomes[1.0],
        "draws": tally.outcomes[0.5],
        "losses": tally.outcomes[0.0],
        "truncated": tally.truncated,
        "forfeits": sum(tally.forfeits),
        "score": (tally.outcomes[1.0] + tally.outcomes[0.5] / 2) / tally.outcomes.total(),
        "ci95": tally.score.share_interval(),
        "by_seat": [
            {"seat": seat_name(seat), "score": mean.value, "ci95": mean.share_interval()}
            for seat, mean in enumerate(tally.by_seat)
        ],
        "variance_ratio": tally.variance_ratio,
    }
