"""The games of a balance study, and where each block's results go."""

import copy
import math
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import product
from typing import Any

from ...agents import Agent
from ...envs.engine.setup import Setup
from ...envs.errors import CardclashError
from ...envs.registry import set_up
from ...envs.runtime.clock import Clock
from ..match import Block, Played
from ..schedule import Scheduler
from .column import BalanceTally, ColumnReport
from .trials import Arm, Trials

MOST_VALUES, MOST_COLUMNS = 20, 100
WHOLE = r"\s*(-?\d{1,9})\s*"


def _read_sweep(text: Any) -> tuple[str, str, Sequence[int]]:
    """The card, the number and the values in `Riftfang.attack=6..11`."""
    target, _, given = str(text).rpartition("=")
    card, _, number = (part.strip() for part in target.rpartition("."))
    values: Sequence[int] = ()
    if span := re.fullmatch(rf"{WHOLE}\.\.{WHOLE}(?::\s*([1-9]\d{{0,8}})\s*)?", given):
        values = range(int(span[1]), int(span[2]) + 1, int(span[3] or 1))
    elif all(re.fullmatch(WHOLE, each) for each in given.split(",")):
        values = list(dict.fromkeys(map(int, given.split(","))))
    if not (card and number and values):
        raise CardclashError(
            "a sweep is CARD.NUMBER=LOW..HIGH, where the values may also be LOW..HIGH:STEP or a "
            f"list such as 6,8,10; not {text!r}"
        )
    if len(values) > MOST_VALUES:
        raise CardclashError(
            f"a sweep takes at most {MOST_VALUES} values, not {len(values):,}: add a :STEP"
        )
    return card, number.lower(), values


def swept_settings(
    texts: Sequence[Any], given: Setup, options: dict[str, Any]
) -> tuple[dict[str, Setup], list[dict[str, Any]]]:
    """A column for each combination of values, by its label, and what each sweep changes."""
    if (edit_card := given.game.edit_card) is None:
        raise CardclashError(f"{given.game.name} has no cards whose numbers can be swept")
    cards, numbers, values = zip(*map(_read_sweep, texts), strict=True)
    if (count := math.prod(map(len, values))) > MOST_COLUMNS:
        raise CardclashError(
            f"these sweeps make {count:,} combinations; {MOST_COLUMNS} is the most"
        )
    columns, sweeps = list(product(*values)), dict[str, dict[str, Any]]()
    for card, number, taken in zip(cards, numbers, zip(*columns, strict=True), strict=True):
        edit = edit_card(given.options, card, number, taken[0])
        if (name := f"{edit.name}.{number}") in sweeps:
            raise CardclashError(f"{name} is swept twice; give all its values in one sweep")
        sweeps[name] = {"kind": edit.kind, "name": edit.name, "number": number, "values": [*taken]}
    setups = {}
    for column in columns:
        setup, changed = given, dict(options)
        for card, number, value in zip(cards, numbers, column, strict=True):
            changed |= edit_card(setup.options, card, number, value).options
            setup = set_up(given.game, **changed)
        setups[" ".join(map("{}={}".format, sweeps, column))] = setup
    return setups, list(sweeps.values())


class Study:
    def __init__(self, sweeps: list[dict[str, Any]]) -> None:
        self._swept = {(each["kind"], each["name"]) for each in sweeps}
        #: By the label of their column.
        self._tallies: dict[str, BalanceTally] = {}
        self._trials: dict[str, Trials] = {}
        #: Blocks that are yet to be split, each with what takes its results.
        self._series: list[tuple[Block, Callable[[Block, Played], None]]] = []

    def plan(self, label: str, self_play: Block, baseline: Agent, card_games: int) -> None:
        """Add a column."""
        setup, add = self_play.setup, partial(self._add, label)
        trials = setup.game.trials(setup.options) if setup.game.trials and card_games else {}
        if self._swept and trials:
            # The other cards of a kind are tried in the first column alone, for their average.
            first = not self._trials
            trials = {
                kind: [each for each in trials[kind] if first or (kind, each.name) in self._swept]
                for kind, _ in sorted(self._swept)
            }
        self._trials[label] = Trials(self_play, trials, card_games)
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

    def play(self, scheduler: Scheduler) -> None:
        series = [replace(whole, series=number) for number, (whole, _) in enumerate(self._series)]
        for block, played in scheduler.play(series):
            self._series[block.series][1](block, played)

    def _add(self, label: str, block: Block, played: Played) -> None:
        tally = copy.deepcopy(self._tallies[label])  # So that Ctrl-C cannot tear it.
        tally.add(block, played)
        self._tallies[label] = tally

    def _add_trial(self, label: str, arm: Arm, block: Block, played: Played) -> None:
        arm.add(played)
        self._tallies[label].forfeits += sum(played.forfeits)

    def columns(self) -> list[dict[str, Any]]:
        first, reports = None, []
        field = next(iter(self._trials.values())) if self._swept else None
        for label, trials in self._trials.items():
            column = ColumnReport(self._tallies[label], trials.successes(field or trials), first)
            first = first or column
            reports.append({"label": label, **column.report})
        return reports
