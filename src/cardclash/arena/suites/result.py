"""A suite's result."""

from dataclasses import asdict, dataclass
from importlib.metadata import version
from typing import Any

import numpy as np

from ..reports.suite import suite_html, suite_text
from ..stats.intervals import Grouped, interval_of_least, interval_over_strata
from ..tally import Tally
from .definition import Suite

SUITE_FORMAT = 1


@dataclass(repr=False)
class SuiteResult:
    """What `cardclash.run_suite` found. Printing it shows the report.

    Every `ci95` is a 95% interval, as a list of its two ends.

    Attributes:
        suite: The suite's name, with its version.
        summary: What it covers, in words.
        noun: What its tasks are: `"id"` or `"set"`.
        sha256: Of the suite's tasks, cards, seeds and opponent. It is the same in every release.
        agent: The agent's name.
        opponent: The opponent's name.
        games: The games that were asked for, for each task.
        move_time: The seconds that users' agents had for a move, if they were limited.
        partial: Whether it was stopped early. The headline, the groups and the worst task are
            then left out.
        official: Whether the headline is the suite's own score.
        caveats: Why it is not, in words.
        score: The headline: the mean of the tasks' scores.
        ci95: Its interval. Where the tasks are a sample, it is for all tasks like them.
        deals_ci95: Its interval for these very tasks, which allows only for the luck of the games.
        groups: The `name`, `score`, `ci95` and `deals_ci95` of each group of tasks.
        worst: The `name` and `score` of the task that went worst, and a `ci95` for the lowest of
            the tasks' true scores.
        tasks: A dict for each: `name`, `group`, `game`, `options`, `seed`, `cards_sha256`,
            `games`, `wins`, `draws`, `losses`, `truncated`, `score`, `ci95`, and for the `agent`
            and the `opponent` a dict of `played_as`, `sha256`, `trained_on_suite`, `forfeits` and
            `first_forfeit`.
        libraries: The versions of Python and of the libraries that decide a game.

    Example:
        >>> result = cardclash.run_suite("unseen-cards-v1", "champion-v1")  # doctest: +SKIP
        >>> result.official, len(result.tasks)  # doctest: +SKIP
        (True, 64)
    """

    suite: str
    summary: str
    noun: str
    sha256: str
    agent: str
    opponent: str
    games: int
    move_time: float | None
    partial: bool
    official: bool
    caveats: list[str]
    score: float | None
    ci95: list[float] | None
    deals_ci95: list[float] | None
    groups: list[dict[str, Any]]
    worst: dict[str, Any] | None
    tasks: list[dict[str, Any]]
    libraries: dict[str, str]

    @property
    def games_played(self) -> int:
        """The games of all tasks together."""
        return sum(task["games"] for task in self.tasks)

    def to_dict(self) -> dict[str, Any]:
        """Give the result as `--json` writes it.

        Returns:
            The attributes as plain values, with `format_version` and Cardclash's `version`.
        """
        return {"format_version": SUITE_FORMAT, "version": version("cardclash"), **asdict(self)}

    def to_html(self, command: str | None = None) -> str:
        """Give the report that `--html` writes.

        Args:
            command: The command to show for repeating the result, if any.

        Returns:
            One page, which has no scripts and fetches nothing.
        """
        return suite_html(self.to_dict(), command)

    def __repr__(self) -> str:
        return suite_text(self.to_dict())


def task_figures(tally: Tally) -> dict[str, Any]:
    played = tally.score.count > 0
    return {
        "games": tally.outcomes.total(),
        "wins": tally.outcomes[1.0],
        "draws": tally.outcomes[0.5],
        "losses": tally.outcomes[0.0],
        "truncated": tally.truncated,
        "score": tally.score.value if played else None,
        "ci95": tally.score.interval() if played else None,
    }


def overall_figures(suite: Suite, tallies: list[Tally]) -> dict[str, Any]:
    """The headline, the groups and the worst task. Every task must have played all its deals."""
    groups: dict[str | None, list[Tally]] = {}
    for task, tally in zip(suite.tasks, tallies, strict=True):
        groups.setdefault(task.group, []).append(tally)
    scores = [tally.score for tally in tallies]
    place = int(np.argmin([score.value for score in scores]))
    worst = {"name": suite.tasks[place].name, "score": scores[place].value}
    return {
        **_mean_of(list(groups.values()), suite.is_sample),
        "groups": [
            {"name": name, **_mean_of([group], suite.is_sample)}
            for name, group in groups.items()
            if name
        ],
        "worst": worst | {"ci95": interval_of_least(scores)},
    }


def _mean_of(groups: list[list[Tally]], is_sample: bool) -> dict[str, Any]:
    # Between two players, a share is a score.
    shares = (Grouped(tally.shares, tally.deals) for group in groups for tally in group)
    mean = sum(shares, Grouped()).share()
    over_deals = bounds = mean.interval()
    if is_sample:
        strata = [np.array([tally.score.value for tally in group]) for group in groups]
        low, high = interval_over_strata(strata)
        bounds = [min(low, over_deals[0]), max(high, over_deals[1])]
    return {"score": mean.value, "ci95": bounds, "deals_ci95": over_deals}
