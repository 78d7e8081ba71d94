"""A tournament as one web page, with no scripts and nothing to fetch."""

import json
import shlex
from itertools import pairwise
from typing import Any

import numpy as np

from ...agents.spec import AgentSpec
from . import tournament
from .layout import estimate, even_figure, headline_figure, interval, interval_key, render

HISTOGRAM_BARS = 40
#: In margins of the 95% interval: a lead this large is luck less than once in a thousand times.
CERTAIN = 1.7
MOST_SENTENCES = 8


def tournament_html(result: dict[str, Any], command: str | None) -> str:
    """It shows `command` for repeating the tournament, or else works one out from the result."""
    return render(
        "tournament.html",
        result=result,
        agents=tournament.listed(result),
        extras=tournament.extra_columns(result),
        verdict=_verdict(result),
        phases=tournament.losses_by_phase(result),
        how_dealt=tournament.how_dealt(result),
        partial=tournament.partial_notice(result),
        notes=tournament.notes(result),
        command=command or _command(result),
        interval=interval,
        estimate=estimate,
        **(_charts(result) if result["pairs"] else {}),
    )


def _verdict(result: dict[str, Any]) -> list[str]:
    """The leader first, then each agent against the next in the ratings, then any circles."""
    names = [agent["name"] for agent in tournament.ranked(result)]
    if len(names) < 2:
        return []
    meetings = _meetings(result)
    unbeaten = [name for name in names[1:] if _lead(result, meetings.get((names[0], name))) < 1]
    first = f"{names[0]} is the best: it clearly beats every other agent."
    if unbeaten:
        first = (
            f"{names[0]} has the highest rating, but does not clearly beat {', '.join(unbeaten)}."
        )
    neighbours = [pair for pair in pairwise(names) if pair in meetings][:MOST_SENTENCES]
    told = [_sentence(result, *pair, meetings[pair]) for pair in neighbours]
    return [first, *told, *tournament.cycle_notes(result)]


def _meetings(result: dict[str, Any]) -> dict[tuple[str, str], tuple[float, float, float]]:
    """By agent and opponent: the surest figure, and the ends of its interval."""
    figure, found = tournament.surest_figure(result)[0], {}
    twice = 2 * even_figure(result, result["players"])
    for pair in result["pairs"]:
        value, (low, high) = pair[figure], pair[interval_key(figure)]
        found[pair["a"], pair["b"]] = value, low, high
        if result["players"] == 2:  # With more, the other direction is a pair of its own.
            found[pair["b"], pair["a"]] = twice - value, twice - high, twice - low
    return found


def _lead(result: dict[str, Any], meeting: tuple[float, float, float] | None) -> float:
    """How far the figure is above even, in margins of its interval."""
    if meeting is None:
        return 0.0
    (value, low, high), even = meeting, even_figure(result, result["players"])
    return (value - even) / max(value - low if value > even else high - value, 1e-12)


def _sentence(result: dict[str, Any], a: str, b: str, meeting: tuple[float, float, float]) -> str:
    lead, (value, low, high) = _lead(result, meeting), meeting
    title = tournament.surest_figure(result)[1]
    figures = f"{title} is {value:.3f}, and very likely from {low:.3f} to {high:.3f}"
    if lead >= 1:
        how_sure = "almost certainly" if lead > CERTAIN else "probably"
        return f"{a} is {how_sure} better than {b}: its {figures}."
    if lead <= -1:
        return f"{a} is rated above {b}, but loses to it: its {figures}."
    return f"These games cannot tell {a} from {b}: the first one's {figures}."


def _charts(result: dict[str, Any]) -> dict[str, Any]:
    amounts, (figure, title) = result.get("pays_amounts"), headline_figure(result)
    bounds, (surest, surest_title) = interval_key(figure), tournament.surest_figure(result)
    ratings = [bound for agent in tournament.ranked(result) for bound in agent["ci95"]]
    padding = 0.05 * (max(ratings) - min(ratings)) + 1
    reach = 1.1 * max(abs(bound) for seat in result["seats"] for bound in seat[bounds]) or 1
    even = even_figure(result, result["players"])
    return {
        "figure": figure,
        "figure_bounds": bounds,
        "figure_title": title,
        "even": even,
        "surest": surest,
        "surest_title": surest_title,
        "rating_axis": (min(ratings) - padding, max(ratings) + padding),
        "seat_axis": (-reach, reach) if amounts else (0, 1),
        "heat": _heat_map(result, even),
        "histogram": _histogram(result["lengths"]["counts"]),
    }


def _heat_map(result: dict[str, Any], even: float) -> dict[Any, dict[str, Any]]:
    cells = _meetings(result)
    widest = max(max(abs(value - even) for value, *_ in cells.values()), 0.1)
    return {
        names: {"value": value, "ci95": bounds, "lean": (value - even) / widest}
        for names, (value, *bounds) in cells.items()
    }


def _histogram(counts: list[list[int]]) -> list[dict[str, int]]:
    """Bars are a whole number of decisions wide. The last one takes in the longest 0.2%."""
    lengths, games = np.array(counts).T
    usual = lengths[np.searchsorted(games.cumsum(), 0.998 * games.sum())]
    width = (usual - lengths[0]) // HISTOGRAM_BARS + 1
    heights = np.bincount((lengths.clip(max=usual) - lengths[0]) // width, games)
    bars = [
        {
            "low": lengths[0] + bar * width,
            "high": lengths[0] + (bar + 1) * width - 1,
            "games": int(n),
        }
        for bar, n in enumerate(heights)
    ]
    bars[-1]["high"] = lengths[-1]
    return bars


def _pinned(agent: dict[str, Any]) -> str:
    """The spec with the version that played, so that a later release repeats the result."""
    spec, version = AgentSpec.parse(agent["spec"]), agent.get("version") or ""
    if version.rpartition("/")[2].startswith(f"{spec.name}-v"):
        return version + spec.suffix
    is_substitute = version and spec.name == "champion" and spec.modifier != "+skill"
    return version if is_substitute else str(spec)


def _command(result: dict[str, Any]) -> str:
    words = ["cardclash", "evaluate", result["game"]]
    for agent in result["agents"]:
        name, spec = agent["name"], _pinned(agent)
        words.append(spec if name == spec else f"{name}={spec}")
    for flag in ("games", "seed", "precision", "move_time"):
        if result.get(flag) is not None:
            words += [f"--{flag.replace('_', '-')}", str(result[flag])]
    for flag in ("fresh_deals", "adjust_luck", "review"):
        if result.get(flag):
            words.append(f"--{flag.replace('_', '-')}")
    judges = [result.get("luck_judge"), result.get("loss_judge")]
    if network := next((each for each in judges if each and not each["exact"]), None):
        words += ["--judge", network["name"]]
    for name, value in result["options"].items():
        if value not in (None, []):
            typed = value if isinstance(value, str) else json.dumps(value)
            words += ["--option", f"{name}={typed}"]
    return shlex.join(words)
