"""Finding the cards that are uneven, and measuring the changes that are tried on them."""

import math
from collections.abc import Callable, Collection
from dataclasses import replace
from typing import Any

from ....envs.engine.seeds import derived_seed
from ....envs.engine.setup import Setup
from ....envs.errors import CardclashError
from ...match import Block
from ...schedule import Scheduler
from ...stats.intervals import Estimate
from ..arms import Arms, Deals, play
from ..panel import ADVICE, Finding, verdict_of
from ..players import Players
from ..study import CardKey, Study
from ..trials import Trials
from ..verdicts import FLAGS, MARGIN
from .card_file import CardFile
from .search import CardSearch, Change, is_uneven

#: Cards that are far too strong hide others, and blur what is average. So the first pass, with this
#: share of the games, only takes the worst out, and the second settles the numbers.
PASSES = (0.5, 1.0)
#: The stages of one measurement, in the games that a study has for a card.
STAGES = (0.2, 0.4, 0.8, 1.6)
#: A card that is this near to even is left as it is.
NEAR_ENOUGH = 2 * MARGIN / 3
#: Keeps the tuning's deals apart from those of a study with the same seed.
TUNING_SEEDS = 7919
#: Why a card was left as it is.
EVEN = "it is even, as far as its games could tell"
HOPELESS = "no numbers were found that make it even, so look at the rest of it"
DISPUTED = "the judges disagree about it, so it is tuned only if you name it"
UNWRITTEN = "the file of cards spells out none of its numbers"


class Gauge:
    """Measures any version of a card against the average of the cards that are not being tuned."""

    def __init__(
        self, scheduler: Scheduler, self_play: Block, games: int, kind: str, tuned: Collection[str]
    ) -> None:
        self._scheduler, self._self_play = scheduler, self_play
        self._games, self._kind = games, kind
        self._reference = self._trials(self_play.setup, lambda name: name not in tuned)
        if not self._reference.cards:
            self._reference = self._trials(self_play.setup, lambda name: True)

    def _trials(
        self, setup: Setup, wanted: Callable[[str], bool], reference: Trials | None = None
    ) -> Trials:
        listed = setup.game.trials(setup.options)[self._kind] if setup.game.trials else []
        arms = Arms(replace(self._self_play, setup=setup), Deals(setup, self._games))
        chosen = [replace(each, blank=None) for each in listed if wanted(each.name)]
        return Trials(arms, chosen, reference)

    def trials_of(self, setup: Setup, name: str) -> Trials:
        return self._trials(setup, name.__eq__, self._reference)

    def edge(self, trials: Trials, adviser: Any, is_enough: Callable[[Estimate], bool]) -> Estimate:
        """With an adviser, the better of the two ways to play the card counts."""
        (card,), stakes = trials.cards.values(), trials.stakes
        while True:
            found = (trials.success(card, arm) for arm in (card.own, card.advised) if arm)
            edges = [each.edge(stakes) for each in found if each]
            edge, stage = max(edges, key=lambda each: each.value, default=None), len(trials.stages)
            if edge and (stage == len(STAGES) or is_enough(edge)):
                return edge
            if stage == len(STAGES):
                raise CardclashError(f"{card.trial.name} is dealt too seldom to be tuned")
            size = math.ceil(STAGES[stage] * self._games)
            series = trials.plan(size, trials.cards)
            series += trials.advise(card, adviser) if adviser else []
            series += self._reference.plan(size, ()) if len(self._reference.stages) == stage else []
            play(self._scheduler, series)
            trials.finish()
            self._reference.finish()


class Tuner:
    """The file is written whenever a better change is found, so stopping loses nothing.

    `say` is told what it is working on.
    """

    def __init__(
        self,
        file: CardFile,
        players: Players,
        only: Collection[CardKey] | None,
        say: Callable[[str], None],
    ) -> None:
        self._file, self._players, self._only, self._say = file, players, only, say
        self.changes: dict[CardKey, Change] = {}
        #: What to say of a card that was looked at, unless it has been changed.
        self.left: dict[CardKey, str] = {}
        self._advised: set[CardKey] = set()
        for key in only or ():
            if not file.tunable(key):
                raise CardclashError(
                    f"the file of cards spells out no number of {key[1]} that can be tuned"
                )

    def run(self, scheduler: Scheduler) -> None:
        for number, share in enumerate(PASSES):
            before, seed = (
                dict(self.changes),
                derived_seed(self._players.seed, TUNING_SEEDS, number),
            )
            self._pass(scheduler, replace(self._players, seed=seed), share)
            if self.changes == before:
                break
        self._file.write(self.changes)
        self._say("Measuring on fresh deals.")

    def _pass(self, scheduler: Scheduler, players: Players, share: float) -> None:
        self._say("Looking again." if self.changes else "Looking for uneven cards.")
        setup = self._file.setup(self.changes)
        study = Study(players, {"": setup}, self._only)
        study.play(scheduler, cards_alone=True)
        suspects = {
            (kind, name): found
            for kind, panel in study.columns[""].panels.items()
            for name, found in panel.findings().items()
            if self._needs_a_look((kind, name), found)
        }
        # The study's deals picked these cards, so they would mislead about how far off each is.
        first, *second = replace(players, seed=derived_seed(players.seed, 1)).self_play(setup)
        games, gauges = math.ceil(share * players.games_for_a_card(first.a)), dict[str, Gauge]()
        for key in sorted(suspects, key=lambda key: -abs(suspects[key][0].opinion.edge.value)):
            if (kind := key[0]) not in gauges:
                tuned = {name for each, name in suspects if each == kind}
                block = replace(first, setup=self._file.setup(self.changes))
                gauges[kind] = Gauge(scheduler, block, games, kind, tuned)
            is_advised = suspects[key][0].remedy == ADVICE or key in self._advised
            self._advised |= {key} if is_advised else set()
            self._tune(key, gauges[kind], second[0].a if is_advised else None)

    def _needs_a_look(self, key: CardKey, found: list[Finding]) -> bool:
        # A type or a region has no numbers of its own.
        if key not in self._file.designs:
            return False
        if key in self.changes:
            return True
        if self.left.get(key) == HOPELESS:
            return False
        self.left.pop(key, None)
        if not (self._only or verdict_of(found) in FLAGS.values()):
            self.left |= {key: DISPUTED} if verdict_of(found) else {}
        elif not self._file.tunable(key):
            self.left[key] = UNWRITTEN
        else:
            return True
        return False

    def _tune(self, key: CardKey, gauge: Gauge, adviser: Any) -> None:
        self._say(f"Tuning {key[1]}.")
        tried: dict[frozenset[Any], Trials] = {}

        def measure(change: Change, is_enough: Callable[[Estimate], bool]) -> Estimate:
            if (version := frozenset(change.items())) not in tried:
                setup = self._file.setup(self.changes | {key: change})
                tried[version] = gauge.trials_of(setup, key[1])
            return gauge.edge(tried[version], adviser, is_enough)

        def keep(change: Change) -> None:
            self.changes = {k: each for k, each in (self.changes | {key: change}).items() if each}
            self._file.write(self.changes)

        edge = measure({}, is_uneven)
        low, high = edge.interval()
        is_even = abs(edge.value) <= NEAR_ENOUGH or low <= 0 <= high
        if key in self.changes or not is_even:
            CardSearch(self._file.tunable(key), measure, keep).run(self.changes.get(key, {}))
        self.left[key] = EVEN if is_even else HOPELESS

    def describe(self) -> dict[str, Any]:
        """As the report gives it."""
        return {
            "file": str(self._file.out),
            "changes": [
                {"kind": kind, "name": name, "number": number}
                | {"before": self._file.designs[kind, name].numbers[number].value, "after": value}
                for (kind, name), change in self.changes.items()
                for number, value in change.items()
            ],
            "left": [
                {"kind": key[0], "name": key[1], "why": why}
                for key, why in self.left.items()
                if key not in self.changes
            ],
        }
