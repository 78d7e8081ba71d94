"""One column of a balance study, as the reports give it."""

from collections.abc import Mapping
from dataclasses import asdict
from statistics import NormalDist
from typing import Any

from ...envs.contract import seat_name
from ..stats.intervals import Estimate, Mean
from ..tally import describe_lengths
from .tally import BalanceTally, Success
from .trials import Effect

#: An outlier's score is surely further than this from the mean. With amounts it is a part of the
#: range of payoffs.
OUTLIER_MARGIN = 0.03
Effects = Mapping[str, Mapping[str, Effect]]


class Column:
    """A setting's figures as the reports give them. One that has no games yet is empty or None.

    With a `first` column, each figure also says how far it is from that one's.
    """

    def __init__(self, tally: BalanceTally, effects: Effects, first: "Column | None") -> None:
        self._tally, self._stakes, self._first = tally, tally.stakes, first
        self._estimates: dict[Any, Estimate] = {}
        held = {kind: self._held(kind) for kind in tally.components if kind not in effects}
        tried = {kind: self._tried(kind, each) for kind, each in effects.items() if each}
        lengths, draws, skill = describe_lengths(tally.lengths), None, None
        if games := tally.draws.count:
            lengths |= self._change("lengths", tally.lengths_by_deal.estimate)
            draws = _rate(tally.draws) | self._change("draws", tally.draws_by_deal.estimate)
        if tally.skill.score.count:
            skill = self._success("skill", tally.skill)
        self.report = {
            "options": tally.setup.options.model_dump(mode="json"),
            "players": tally.setup.players,
            "games": games,
            "seats": [
                {"seat": seat_name(seat), **self._success(seat, success)}
                for seat, success in enumerate(tally.seats)
                if games
            ],
            "draws": draws,
            "lengths": lengths,
            "truncated": tally.truncated,
            "forfeits": tally.forfeits,
            "first_forfeit": asdict(tally.first_forfeit) if tally.first_forfeit else None,
            "skill": skill,
            "components": tried | held,
        }

    def _change(self, key: Any, estimate: Estimate) -> dict[str, Any]:
        self._estimates[key] = estimate
        if not self._first or key not in self._first._estimates:
            return {}
        change = estimate - self._first._estimates[key]
        return {"difference": change.value, "difference_ci95": change.interval()}

    def _success(self, key: Any, success: Success) -> dict[str, Any]:
        return success.describe() | self._change(key, success.by_deal.estimate * self._stakes.unit)

    def _held(self, kind: str) -> list[dict[str, Any]]:
        """How the seats that had each component fared."""
        components, seats = self._tally.components[kind], self._tally.seats
        even = (
            sum(seat.leading.value for seat in seats) / len(seats) if seats[0].score.count else None
        )
        rows = []
        for name, success in sorted(components.items(), key=lambda item: -item[1].leading.value):
            low, high = success.leading.share_interval(_bonferroni(len(components)))
            outlier = None if even is None else _outlier(low - even, high - even)
            figures = {"games": success.score.count, **self._success((kind, name), success)}
            rows.append(self._row(kind, name, "held", figures, outlier))
        return rows

    def _tried(self, kind: str, effects: Mapping[str, Effect]) -> list[dict[str, Any]]:
        """How a seat fares with each card in place of an average one, in an otherwise even game."""
        stakes, rows = self._stakes, []
        even = 0.5 if stakes.amounts else 1 / stakes.players
        leading = {
            name: each.share if stakes.amounts else each.score for name, each in effects.items()
        }
        for name in sorted(effects, key=lambda name: -leading[name].value):
            score, returns = effects[name].score, effects[name].share * (stakes.best - stakes.worst)
            figures = {
                "games": effects[name].games,
                "score": even + score.value,
                "ci95": [even + bound for bound in score.interval()],
                "mean_return": returns.value,
                "return_ci95": returns.interval(),
                **self._change((kind, name), leading[name] * stakes.unit),
            }
            outlier = _outlier(*leading[name].interval(_bonferroni(len(effects))))
            rows.append(self._row(kind, name, "changed", figures, outlier))
        return rows

    def _row(self, kind: str, name: str, method: str, figures: Any, outlier: Any) -> dict[str, Any]:
        picks = self._tally.picks.get((kind, name))
        picked = {"pick_rate": picks.value, "pick_ci95": picks.share_interval()} if picks else {}
        return {"name": name, "method": method, **figures, **picked, "outlier": outlier}


def _rate(flags: Mean) -> dict[str, Any]:
    return {"share": flags.value, "ci95": flags.share_interval()}


def _bonferroni(count: int) -> float:
    """Among many cards some look odd by luck, so flags use a wider interval."""
    return NormalDist().inv_cdf(1 - 0.025 / count)


def _outlier(low: float, high: float) -> str | None:
    return "strong" if low > OUTLIER_MARGIN else "weak" if high < -OUTLIER_MARGIN else None
