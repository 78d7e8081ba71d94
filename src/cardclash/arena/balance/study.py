"""The games of a balance study, and where each block's results go."""

import copy
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from ...agents import Agent
from ...envs.contract import Trial
from ...envs.runtime.clock import Clock
from ...envs.runtime.processes import RunAll
from ..match import Block, Played, split_deals
from ..schedule import Progress, play_interleaved
from .column import Column
from .sweeps import Sweep
from .tally import BalanceTally
from .trials import Arm, Trials, against_the_mean


class Study:
    def __init__(self, sweep: Sweep | None) -> None:
        self._swept = sweep.describe() if sweep else None
        #: By the label of their column.
        self._tallies: dict[str, BalanceTally] = {}
        self._trials: dict[str, Trials] = {}
        #: Blocks that are yet to be split, each with what takes its results.
        self._series: list[tuple[Block, Callable[[Block, Played], None]]] = []

    def plan(self, label: str, self_play: Block, baseline: Agent, card_games: int) -> None:
        """Add a column."""
        setup, add = self_play.setup, partial(self._add, label)
        trials = setup.game.trials(setup.options) if setup.game.trials and card_games else {}
        self._trials[label] = Trials(self_play, self._wanted(trials), card_games)
        self._tallies[label] = BalanceTally(setup)
        self._series.append((self_play, add))
        if setup.game.drafting and not self._swept:
            self._series.append((replace(self_play, random_draft=True), add))
        deals = range(math.ceil(len(self_play.deals) / setup.players))
        skill = replace(self_play, b=baseline, deals=deals, rotate=True, keep_states=False)
        self._series.append((replace(skill, clocks=(skill.clocks[0], Clock("random"))), add))
        self._series += [
            (arm.block, partial(self._add_trial, label, arm)) for arm in self._trials[label].arms
        ]

    def _wanted(self, trials: Mapping[str, Sequence[Trial]]) -> Mapping[str, Sequence[Trial]]:
        """A sweep tries the other cards of the kind just once, to learn their average."""
        if not (self._swept and trials):
            return trials
        kind, name = self._swept["kind"], self._swept["name"]
        return {kind: [each for each in trials[kind] if each.name == name or not self._trials]}

    def play(self, run_all: RunAll, remote: bool, progress: Progress | None) -> None:
        games, planned = 0, sum(len(whole.deals) * whole.rotations for whole, _ in self._series)
        series = [_in_parts(whole, number) for number, (whole, _) in enumerate(self._series)]
        for block, played in play_interleaved(series, run_all, remote):
            self._series[block.series][1](block, played)
            games += played.lengths.size
            if progress:
                progress(games, planned)

    def _add(self, label: str, block: Block, played: Played) -> None:
        tally = copy.deepcopy(self._tallies[label])  # So that Ctrl-C cannot tear it.
        tally.add(block, played)
        self._tallies[label] = tally

    def _add_trial(self, label: str, arm: Arm, block: Block, played: Played) -> None:
        arm.add(played)
        self._tallies[label].forfeits += sum(played.forfeits)

    def columns(self) -> list[dict[str, Any]]:
        effects = {label: trials.effects() for label, trials in self._trials.items()}
        first, reports = None, []
        for label, tally in self._tallies.items():
            field = next(iter(effects.values())) if self._swept else effects[label]
            own = {
                kind: against_the_mean(each, field[kind]) for kind, each in effects[label].items()
            }
            column = Column(tally, own, first)
            first = first or column
            reports.append({"label": label, **column.report})
        return reports


def _in_parts(whole: Block, series: int) -> Iterator[Block]:
    for deals in split_deals(whole.deals, whole.rotations, whole.a):
        yield replace(whole, deals=deals, series=series)
