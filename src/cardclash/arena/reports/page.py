"""The HTML report: one file, with no scripts and nothing to fetch."""

import json
import shlex
from typing import Any

import numpy as np

from ...agents.spec import AgentSpec
from . import text
from .verdict import meetings_of, verdict

HISTOGRAM_BARS = 40


def render(template: str, **values: Any) -> str:
    """One of the pages in this folder. Every value stays text."""
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, "pages"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
    )
    return environment.get_template(template).render(**values)


def tournament_html(result: dict[str, Any], command: str | None) -> str:
    """Lay a tournament out as one web page.

    Args:
        result: `Result.to_dict()`, or the content of a `--json` file.
        command: The command to show for repeating it. None works one out from the result.

    Returns:
        The page, which has no scripts and fetches nothing.

    Example:
        >>> from cardclash.arena.reports import tournament_html
        >>> result = cardclash.evaluate("combat", ["random"] * 2, 10, exact=False)
        >>> "cardclash evaluate combat" in tournament_html(result.to_dict(), None)
        True
    """
    return render(
        "tournament.html",
        result=result,
        agents=text.listed(result),
        extras=text.extra_columns(result),
        verdict=verdict(result),
        phases=text.losses_by_phase(result),
        how_dealt=text.how_dealt(result),
        partial=text.partial_notice(result),
        notes=text.notes(result),
        command=command or _command(result),
        interval=text.interval,
        estimate=text.estimate,
        **(_charts(result) if result["pairs"] else {}),
    )


def _charts(result: dict[str, Any]) -> dict[str, Any]:
    amounts, (figure, title) = result.get("pays_amounts"), text.leading_figure(result)
    bounds, (surest, surest_title) = text.interval_key(figure), text.surest_figure(result)
    ratings = [bound for agent in text.ranked(result) for bound in agent["ci95"]]
    padding = 0.05 * (max(ratings) - min(ratings)) + 1
    reach = 1.1 * max(abs(bound) for seat in result["seats"] for bound in seat[bounds]) or 1
    even = 0 if amounts else 1 / result["players"]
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
    cells = meetings_of(result)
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
    return version + spec.suffix if version.startswith(f"{spec.name}-v") else str(spec)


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
            words += [
                "--option",
                f"{name}={value if isinstance(value, str) else json.dumps(value)}",
            ]
    return shlex.join(words)
