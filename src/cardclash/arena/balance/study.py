"""The games of a balance study, and where each block's results go."""

import math
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from itertools import chain, zip_longest
from typing import Any

from ...agents.stochastic import RandomAgent
from ...envs.engine.setup import Setup
from ...envs.errors import CardclashError
from ...envs.runtime.clock import Clock
from ...envs.userfiles.names import NameIndex
from ...envs.userfiles.place import Place
from ..match import Block
from ..schedule import Scheduler
from .arms import Arms, Deals, Series, play
from .column import BalanceTally, ColumnReport, StudyColumn
from .panel import Panel
from .players import Players
from .trials import Trials

#: A card's kind and name.
CardKey = tuple[str, str]


def find_cards(names: Collection[Any], setups: Collection[Setup]) -> set[CardKey]:
    """By their names in a report, or by those printed on them, which several may share."""
    known: list[tuple[str, CardKey]] = []
    for setup in setups:
        trials = setup.game.trials(setup.options) if setup.game.trials else {}
        printed = {
            (each.kind, each.name): each.face.title for each in setup.game.designs(setup.options)
        }
        for key in ((kind, each.name) for kind in trials for each in trials[kind]):
            known += [(key[1], key), (printed.get(key, key[1]), key)]
    if not known:
        raise CardclashError("this game has no cards that are tried one by one, for only")
    index = NameIndex("card", known)
    for name in names:
        index.find(str(name), Place("only"))
    return {key for name in names for key in index.matches(str(name))}


class Study:
    """`only` limits the cards that are tried.

    In a sweep the others of their kinds are tried in the first column alone, for their average.
    `is_adaptive` spends the games where a verdict is open, and not evenly.
    """

    def __init__(
        self,
        players: Players,
        settings: Mapping[str, Setup],
        only: Collection[CardKey] | None = None,
        *,
        is_sweep: bool = False,
        is_adaptive: bool = True,
    ) -> None:
        self._players, self._only, self._is_sweep = players, only, is_sweep
        self._is_adaptive = is_adaptive and not is_sweep
        #: By their labels.
        self.columns: dict[str, StudyColumn] = {}
        self._self_play = {label: players.self_play(setup) for label, setup in settings.items()}
        for label, setup in settings.items():
            self.columns[label] = self._column(setup, self._self_play[label])

    def _column(self, setup: Setup, self_play: list[Block]) -> StudyColumn:
        card_games = [self._players.games_for_a_card(block.a) for block in self_play]
        trials = setup.game.trials(setup.options) if setup.game.trials and card_games[0] else {}
        deals = Deals(setup, card_games[0])
        arms = [Arms(block, deals) for block in self_play]
        first = next(iter(self.columns.values()), None) if self._is_sweep else None
        panels = {}
        for kind, listed in trials.items():
            asked = [each for each in listed if not self._only or (kind, each.name) in self._only]
            if not asked:
                continue
            if first:
                pairs = zip(arms, first.panels[kind].judges, strict=True)
                judges = [Trials(each, asked, reference) for each, reference in pairs]
            else:
                judges = [Trials(each, listed) for each in arms]
                asked = list(listed) if self._is_sweep else asked
            panels[kind] = Panel(judges, card_games, {each.name for each in asked})
        return StudyColumn(BalanceTally(setup), panels, arms, lists_held=not self._only)

    def play(self, scheduler: Scheduler, cards_alone: bool = False) -> None:
        others = [] if cards_alone else [*chain.from_iterable(map(self._series, self.columns))]
        # Every column takes part in each lot, so that Ctrl-C leaves figures for all.
        for lots in zip_longest(*map(self._lots, self.columns.values()), fillvalue=[]):
            play(scheduler, others + list(chain.from_iterable(lots)))
            others = []
        play(scheduler, others)

    def _lots(self, column: StudyColumn) -> Iterator[list[Series]]:
        stages = (panel.stages(self._is_adaptive) for panel in column.panels.values())
        for lots in zip_longest(*stages, fillvalue=list[Series]()):
            column.arms[0].deals.forget_states()
            yield list(chain.from_iterable(lots))

    def _series(self, label: str) -> Iterator[Series]:
        """The games that try no card."""
        column, self_play = self.columns[label], self._self_play[label][0]
        setup = self_play.setup
        yield self_play, column.add
        if setup.game.drafting and column.lists_held:
            yield replace(self_play, random_draft=True), column.add
        deals, clocks = len(self_play.deals), (self_play.clocks[0], Clock("random"))
        skill = replace(self_play, deals=range(math.ceil(deals / setup.players)), clocks=clocks)
        yield replace(skill, b=RandomAgent(), rotate=True, keep_states=False), column.add
        if column.panels and not self._is_sweep:
            watched = range(self._players.games_for_a_card(self_play.a))
            yield (
                replace(self_play, deals=watched, random_draft=True, keep_moves=True),
                column.usage.add,
            )

    def reports(self) -> list[dict[str, Any]]:
        first, reports = None, []
        for label, column in self.columns.items():
            report = ColumnReport(column, first)
            first = first or report
            reports.append({"label": label, **report.report})
        return reports
