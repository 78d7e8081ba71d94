"""The judges of one kind of card: where they spend their games, and what they find together."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from ...envs.protocol import has_reset, is_users
from ..stats.intervals import Estimate
from . import verdicts
from .arms import Series
from .players import is_slow
from .trials import Success, Trials, TriedCard
from .verdicts import MARGIN, UNSURE, Opinion

LATER_STAGES = 3
#: Fewer games than this at a time are not worth a block of their own.
SMALLEST_STAGE, SMALLEST_SLOW_STAGE = 500, 25
ADVICE, BLANK = "advice", "blank"


@dataclass(frozen=True)
class Finding:
    """What one judge has found out about one card."""

    success: Success
    opinion: Opinion
    #: For a card that need not be played: what it adds over a blank.
    gain: Estimate | None
    #: `ADVICE` or `BLANK`, if the figure is not from the judge's own way of playing the card.
    remedy: str | None
    #: What that way scored, if it was surely a mistake.
    misplayed: Success | None


class Panel:
    """The study's agent, and a second judge if there is one.

    Each has `card_games` for a card on average. `asked` are the cards that need a verdict.
    """

    def __init__(
        self, judges: Sequence[Trials], card_games: Sequence[int], asked: Collection[str]
    ) -> None:
        self.judges, self._card_games = judges, card_games
        self.asked = [name for name in judges[0].cards if name in asked]

    def stages(self, is_adaptive: bool) -> Iterator[list[Series]]:
        """The games, in lots. Each lot depends on those before, which must have been played."""
        budgets, series = [], []
        for judge, games in zip(self.judges, self._card_games, strict=True):
            size = max(games // 2, min(games, _smallest(judge))) if is_adaptive else games
            budgets.append(games * len(judge.cards) - size * len(self.asked))
            series += judge.plan(size, self.asked)
        for left in range(LATER_STAGES if is_adaptive else 0, -1, -1):
            yield series
            for judge in self.judges:
                judge.finish()
            yield from self._correct_misplays()
            series, found = [], self.findings()
            for place, judge in enumerate(self.judges if left else ()):
                if names := [name for name in found if _is_open(found[name], place)]:
                    size = self._stage_size(judge, budgets[place] // len(names), left)
                    budgets[place] -= size * len(names)
                    series += judge.plan(size, names) if size else []

    def _stage_size(self, judge: Trials, available: int, stages_left: int) -> int:
        size = max(available // stages_left, _smallest(judge))
        size = min(size, available, 2 * self._card_games[0])
        return size if 2 * size >= _smallest(judge) else 0

    def _correct_misplays(self) -> Iterator[list[Series]]:
        """A judge that may be misplaying a card plays it again as the other one would."""
        suspects: list[tuple[Trials, TriedCard]] = []
        series: list[Series] = []
        players = [judge.player for judge in self.judges]
        can_advise = len(players) == 2 and not any(is_users(p) or has_reset(p) for p in players)
        for name, found in self.findings().items() if can_advise else ():
            for place, judge in enumerate(self.judges):
                card = judge.cards[name]
                if card.advised is None and card.arm is card.own and _is_suspect(found, place):
                    suspects.append((judge, card))
                    series += judge.advise(card, players[1 - place])
        yield series
        for judge, card in suspects:
            gain = card.advised and judge.gain(card, card.advised, card.own)
            if card.advised and gain and gain.interval()[0] > 0:
                judge.count(card, card.advised)
        for judge in self.judges:
            for card in (judge.cards[name] for name in self.asked):
                gain = _gain_over_blank(judge, card)
                if judge.blank and gain and gain.interval()[1] < 0:
                    judge.count(card, judge.blank.arm)

    def findings(self) -> dict[str, list[Finding]]:
        """By card and judge. What has no games yet is left out."""
        found: dict[str, list[Finding]] = {name: [] for name in self.asked}
        for place, judge in enumerate(self.judges):
            blank = judge.blanks_success()
            for name in self.asked:
                finding = _finding(judge, judge.cards[name], blank, len(self.asked))
                if finding and len(found[name]) == place:
                    found[name].append(finding)
        return {name: each for name, each in found.items() if each}


def verdict_of(found: Sequence[Finding]) -> str | None:
    """A card that is never worth playing is weak, even in a set where many are."""
    if is_never_worth_playing(found):
        return verdicts.FLAGS[-1]
    return verdicts.verdict([each.opinion for each in found])


def is_never_worth_playing(found: Sequence[Finding]) -> bool:
    """One judge that finds no use for a card may just not know how to play it."""
    return len(found) > 1 and all(each.gain and verdicts.is_worthless(each.gain) for each in found)


def _smallest(judge: Trials) -> int:
    return SMALLEST_SLOW_STAGE if is_slow(judge.player) else SMALLEST_STAGE


def _gain_over_blank(judge: Trials, card: TriedCard) -> Estimate | None:
    if not (judge.blank and card.trial.blank):
        return None
    return judge.gain(card, card.arm, judge.blank.arm)


def _finding(judge: Trials, card: TriedCard, blank: Success | None, among: int) -> Finding | None:
    if (success := judge.success(card)) is None:
        return None
    stakes, gain = judge.stakes, _gain_over_blank(judge, card)
    remedy = ADVICE if card.arm is card.advised else None
    if blank and judge.blank and card.trial.blank:
        # Whoever never plays the card does as well as with a blank, so less is luck or a mistake.
        is_below = success.headline(stakes).value < blank.headline(stakes).value
        if is_below or card.arm is judge.blank.arm:
            success, remedy = blank, BLANK
    misplayed = None if card.arm is card.own else judge.success(card, card.own)
    return Finding(success, Opinion(success.edge(stakes), among), gain, remedy, misplayed)


def _is_open(found: Sequence[Finding], place: int) -> bool:
    if place >= len(found):
        return False
    own, others = found[place], [*found[:place], *found[place + 1 :]]
    gains = [each.gain for each in found if each.gain]
    if own.gain and verdicts.may_be_worthless(own.gain) and all(g.value < MARGIN for g in gains):
        return True
    return verdicts.is_open(own.opinion, [each.opinion for each in others])


def _is_suspect(found: Sequence[Finding], place: int) -> bool:
    """Whether the judge does worse with the card than with a blank, or than the other judge."""
    if len(found) < 2 or (gain := found[place].gain) is None:
        return False
    shortfall = found[1 - place].opinion.edge - found[place].opinion.edge
    is_disputed = verdict_of(found) == UNSURE and shortfall.value > 0
    return gain.value < -MARGIN / 2 or is_disputed or shortfall.interval()[0] > MARGIN
