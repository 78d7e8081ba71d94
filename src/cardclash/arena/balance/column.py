"""One column of a balance study: added up block by block, and then put as the reports give it."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import asdict
from statistics import NormalDist
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...envs.contract import seat_name
from ...envs.engine.setup import Setup
from ..match import Block, Forfeit, Played
from ..stats.intervals import Estimate, Grouped, Mean
from ..stats.stakes import Stakes
from ..tally import Lengths
from .trials import Success, Successes

#: An outlier's score is surely further than this from the mean. With amounts it is a part of the
#: range of payoffs.
OUTLIER_MARGIN = 0.03


class Payoffs:
    """What some seats were paid. A deal is one sample, however many of them it has."""

    def __init__(self, stakes: Stakes) -> None:
        self._stakes, self._scores, self._shares = stakes, Grouped(), Grouped()

    def add(self, deals: range, payoffs: NDArray[Any], counted: NDArray[np.bool_]) -> None:
        """`payoffs` and `counted` are by deal and seat."""
        used = counted.any(axis=1)
        numbers, payoffs, counted = deals.start + np.flatnonzero(used), payoffs[used], counted[used]
        self._scores.add(numbers, self._stakes.scores(payoffs).mean(axis=1, where=counted))
        self._shares.add(numbers, self._stakes.shares(payoffs).mean(axis=1, where=counted))

    def __len__(self) -> int:
        return self._scores.count

    @property
    def success(self) -> Success:
        return Success(self._scores.share(), self._shares.share(), len(self))


class BalanceTally:
    def __init__(self, setup: Setup) -> None:
        self.setup, self.stakes = setup, Stakes.of(setup)
        self.seats = [Payoffs(self.stakes) for _ in range(setup.players)]
        self.skill, self.draws, self.lengths = Payoffs(self.stakes), Grouped(), Lengths()
        self.truncated = self.forfeits = 0
        self.first_forfeit: Forfeit | None = None
        self.components = defaultdict[str, dict[str, Payoffs]](dict)
        #: By kind and name: in how many of the agent's own drafts somebody picked it.
        self.picks = defaultdict[tuple[str, str], Mean](Mean)

    def add(self, block: Block, played: Played) -> None:
        self.forfeits += sum(played.forfeits)
        self.first_forfeit = next(filter(None, [self.first_forfeit, *played.first_forfeits]), None)
        if block.rotate:
            own = played.payoffs.diagonal(axis1=1, axis2=2)
            self.skill.add(played.deals, own, np.ones(own.shape, np.bool_))
            return
        game, payoffs = self.setup.game, played.payoffs[:, 0]
        components = game.components(played.states, self.setup.options)
        if not block.random_draft:
            for seat, paid in enumerate(self.seats):
                paid.add(played.deals, payoffs, np.indices(payoffs.shape)[1] == seat)
            is_drawn = self.stakes.scores(payoffs).max(axis=1) < 1
            self.draws.add(played.deals, np.asarray(is_drawn, float))
            self.lengths.add(played)
            self.truncated += int(played.truncated.sum())
            for kind in game.drafted:
                names, held = components[kind]
                for place, name in enumerate(names):
                    self.picks[kind, name].add(np.asarray(held[..., place].any(axis=1), float))
        if block.random_draft or not game.drafting:
            for kind, (names, held) in components.items():
                for column in np.flatnonzero(held.any(axis=(0, 1))).tolist():
                    paid = self.components[kind].setdefault(names[column], Payoffs(self.stakes))
                    paid.add(played.deals, payoffs, held[..., column])


class ColumnReport:
    """A setting's figures as the reports give them. One that has no games yet is empty or None.

    With a `first` column, each figure also says how far it is from that one's.
    """

    def __init__(self, tally: BalanceTally, tried: Successes, first: "ColumnReport | None") -> None:
        self._tally, self._stakes, self._first = tally, tally.stakes, first
        self._estimates: dict[Any, Estimate] = {}
        max_steps, games = tally.setup.options.max_steps, tally.draws.count
        seats = [paid.success for paid in tally.seats if paid]
        lengths, draws = tally.lengths.describe(max_steps), None
        if games:
            lengths |= self._change("lengths", tally.lengths.mean(max_steps))
            drawn = tally.draws.share()
            draws = {"share": drawn.value, "ci95": drawn.interval(), **self._change("draws", drawn)}
        even = Success.even(self._stakes).headline(self._stakes).value
        components = {
            kind: self._components(kind, "changed", cards, even)
            for kind, cards in tried.items()
            if cards
        }
        # Where draws are common, the seats' scores do not add up to one.
        usual = np.mean([seat.headline(self._stakes).value for seat in seats] or [np.nan])
        for kind, holders in tally.components.items():
            if kind not in tried:
                held = {name: paid.success for name, paid in holders.items()}
                components[kind] = self._components(kind, "held", held, float(usual))
        self.report = {
            "options": tally.setup.options.model_dump(mode="json"),
            "players": tally.setup.players,
            "games": games,
            "seats": [
                {"seat": seat_name(seat), **self._success(seat, success)}
                for seat, success in enumerate(seats)
            ],
            "draws": draws,
            "lengths": lengths,
            "truncated": tally.truncated,
            "forfeits": tally.forfeits,
            "first_forfeit": asdict(tally.first_forfeit) if tally.first_forfeit else None,
            "skill": self._success("skill", tally.skill.success) if tally.skill else None,
            "components": components,
        }

    def _change(self, key: Any, estimate: Estimate) -> dict[str, Any]:
        self._estimates[key] = estimate
        if not self._first or key not in self._first._estimates:
            return {}
        change = estimate - self._first._estimates[key]
        return {"difference": change.value, "difference_ci95": change.interval()}

    def _success(self, key: Any, success: Success) -> dict[str, Any]:
        change = self._change(key, success.headline(self._stakes) * self._stakes.unit)
        return self._stakes.describe(success.score, success.share) | change

    def _components(
        self, kind: str, method: str, found: Mapping[str, Success], even: float
    ) -> list[dict[str, Any]]:
        """The best first."""
        headline = {name: success.headline(self._stakes) for name, success in found.items()}
        # Among many cards some look odd by luck, so flags use a wider interval (Bonferroni's).
        z, rows = NormalDist().inv_cdf(1 - 0.025 / len(found)), []
        for name in sorted(found, key=lambda name: -headline[name].mean):
            row = {"name": name, "method": method, "games": found[name].games}
            row |= self._success((kind, name), found[name])
            if picks := self._tally.picks.get((kind, name)):
                row |= {"pick_rate": picks.value, "pick_ci95": picks.interval()}
            low, high = np.subtract(headline[name].interval(z), even)
            flag = "strong" if low > OUTLIER_MARGIN else "weak" if high < -OUTLIER_MARGIN else None
            rows.append(row | {"outlier": flag})
        return rows
