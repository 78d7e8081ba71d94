"""One column of a balance study: added up block by block, and then put as the reports give it."""

import copy
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...envs.contract import CardDesign, seat_name
from ...envs.engine.setup import Setup
from ..match import Block, Forfeit, Played
from ..stats.intervals import Estimate, Grouped, Mean
from ..stats.stakes import Stakes
from ..tally import Lengths
from .arms import Arms
from .panel import Finding, Panel, is_never_worth_playing, verdict_of
from .trials import Success
from .usage import CardUsage
from .verdicts import Opinion, verdict

#: A card that nobody could play is dead once that is surely rarer than this.
SELDOM = 0.05
DRAWN_PARTS = ("title", "subtitle", "colour", "art", "corner", "stats", "lines")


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


@dataclass
class StudyColumn:
    """All that is known about one setting."""

    tally: BalanceTally
    #: By kind of card, and each judge's games.
    panels: dict[str, Panel]
    arms: Sequence[Arms]
    #: Whether the report has the kinds that are not tried.
    lists_held: bool
    usage: CardUsage = field(default_factory=CardUsage)

    def add(self, block: Block, played: Played) -> None:
        tally = copy.deepcopy(self.tally)  # So that Ctrl-C cannot tear it.
        tally.add(block, played)
        self.tally = tally


class ColumnReport:
    """A setting's figures as the reports give them. One that has no games yet is empty or None.

    With a `first` column, each figure also says how far it is from that one's.
    """

    def __init__(self, column: StudyColumn, first: "ColumnReport | None") -> None:
        tally = column.tally
        self._column, self._stakes, self._first = column, tally.stakes, first
        self._designs = {
            (each.kind, each.name): each for each in tally.setup.game.designs(tally.setup.options)
        }
        self._estimates: dict[Any, Estimate] = {}
        max_steps, games = tally.setup.options.max_steps, tally.draws.count
        seats = [paid.success for paid in tally.seats if paid]
        lengths, draws = tally.lengths.describe(max_steps), None
        if games:
            lengths |= self._change("lengths", tally.lengths.mean(max_steps))
            drawn = tally.draws.share()
            draws = {"share": drawn.value, "ci95": drawn.interval(), **self._change("draws", drawn)}
        components = {kind: self._tried(kind, panel) for kind, panel in column.panels.items()}
        # Where draws are common, the seats' scores do not add up to one.
        usual = np.mean([seat.headline(self._stakes).value for seat in seats] or [np.nan])
        for kind, holders in tally.components.items() if column.lists_held else ():
            if kind not in column.panels:
                components[kind] = self._held(kind, holders, float(usual))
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
            "forfeits": tally.forfeits + sum(arms.forfeits for arms in column.arms),
            "first_forfeit": asdict(tally.first_forfeit) if tally.first_forfeit else None,
            "skill": self._success("skill", tally.skill.success) if tally.skill else None,
            "components": {kind: rows for kind, rows in components.items() if rows},
            "blanks": {
                kind: blank
                for kind, panel in column.panels.items()
                if (blank := self._blank(panel))
            },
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

    def _figures(self, success: Success) -> dict[str, Any]:
        return {"games": success.games, **self._stakes.describe(success.score, success.share)}

    def _row(self, kind: str, name: str, method: str, success: Success) -> dict[str, Any]:
        row = {"name": name, "method": method, "games": success.games}
        row |= self._success((kind, name), success) | self._column.usage.describe(kind, name)
        if picks := self._column.tally.picks.get((kind, name)):
            row |= {"pick_rate": picks.value, "pick_ci95": picks.interval()}
        if design := self._designs.get((kind, name)):
            row["face"] = {part: getattr(design.face, part) or None for part in DRAWN_PARTS}
            row["numbers"] = {key: number.value for key, number in design.numbers.items()}
            row["beaten_by"] = [each.name for each in self._designs.values() if beats(each, design)]
        return row

    def _held(
        self, kind: str, holders: Mapping[str, Payoffs], usual: float
    ) -> list[dict[str, Any]]:
        """The best first."""
        edges = {
            name: paid.success.headline(self._stakes) - Estimate.exactly(usual)
            for name, paid in holders.items()
        }
        return [
            self._row(kind, name, "held", holders[name].success)
            | {"outlier": verdict([Opinion(edges[name], len(edges))])}
            for name in sorted(edges, key=lambda name: -edges[name].mean)
        ]

    def _tried(self, kind: str, panel: Panel) -> list[dict[str, Any]]:
        """The best first."""
        rows, findings = [], panel.findings()
        for name in sorted(findings, key=lambda name: -findings[name][0].opinion.edge.mean):
            first, *second = found = findings[name]
            row = self._row(kind, name, "changed", first.success) | self._remedy(first)
            if second:
                row["second"] = self._figures(second[0].success) | self._remedy(second[0])
            if first.gain:
                is_dead = row.get("playable_rate") == 0 and row["playable_ci95"][1] < SELDOM
                row["never_worth_playing"] = is_dead or is_never_worth_playing(found)
            rows.append(row | {"outlier": verdict_of(found)})
        return rows

    def _remedy(self, finding: Finding) -> dict[str, Any]:
        found: dict[str, Any] = {"remedy": finding.remedy} if finding.remedy else {}
        return found | (
            {"misplayed": self._figures(finding.misplayed)} if finding.misplayed else {}
        )

    def _blank(self, panel: Panel) -> dict[str, Any] | None:
        first, *second = (judge.blanks_success() for judge in panel.judges)
        if first and second and second[0]:
            return self._figures(first) | {"second": self._figures(second[0])}
        return self._figures(first) if first else None


def beats(card: CardDesign, other: CardDesign) -> bool:
    """Whether it is better in some number, and worse in none."""
    if (card.kind, card.family) != (other.kind, other.family):
        return False
    merits = {*card.merits, *other.merits}
    leads = [card.merits.get(each, 0) - other.merits.get(each, 0) for each in merits]
    return any(leads) and min(leads) >= 0
