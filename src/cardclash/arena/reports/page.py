"""The HTML report: one file, with no scripts and nothing to fetch."""

import json
import shlex
from importlib.resources import files
from typing import Any

import numpy as np

from . import text

HISTOGRAM_BARS = 40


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
    import jinja2

    source = files(__package__).joinpath("tournament.html").read_text(encoding="utf-8")
    environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined)
    return environment.from_string(source).render(
        result=result,
        agents=text.ranked(result),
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
    bounds = text.interval_key(figure)
    ratings = [bound for agent in text.ranked(result) for bound in agent["ci95"]]
    padding = 0.05 * (max(ratings) - min(ratings)) + 1
    reach = 1.1 * max(abs(bound) for seat in result["seats"] for bound in seat[bounds]) or 1
    even = 0 if amounts else 1 / result["players"]
    return {
        "figure": figure,
        "figure_bounds": bounds,
        "figure_title": title,
        "even": even,
        "rating_axis": (min(ratings) - padding, max(ratings) + padding),
        "seat_axis": (-reach, reach) if amounts else (0, 1),
        "extras": text.extra_columns(result),
        "heat": _heat_map(result, figure, even),
        "histogram": _histogram(result["lengths"]["counts"]),
    }


def _heat_map(result: dict[str, Any], figure: str, even: float) -> dict[Any, dict[str, Any]]:
    cells: dict[tuple[str, str], tuple[float, list[float]]] = {}
    for pair in result["pairs"]:
        value, (low, high) = pair[figure], pair[text.interval_key(figure)]
        cells[pair["a"], pair["b"]] = (value, [low, high])
        if result["players"] == 2:  # With more, the other direction is a pair of its own.
            cells[pair["b"], pair["a"]] = (2 * even - value, [2 * even - high, 2 * even - low])
    widest = max(max(abs(value - even) for value, _ in cells.values()), 0.1)
    return {
        names: {"value": value, "ci95": bounds, "lean": (value - even) / widest}
        for names, (value, bounds) in cells.items()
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
    spec: str = agent["spec"]
    version = agent.get("version")
    if version and not spec.startswith(version):
        return spec.replace(version.rpartition("-v")[0], version, 1)
    return spec


def _command(result: dict[str, Any]) -> str:
    words = ["cardclash", "evaluate", result["game"]]
    for agent in result["agents"]:
        name, spec = agent["name"], _pinned(agent)
        words.append(spec if name == spec else f"{name}={spec}")
    for flag in ("games", "seed", "precision", "move_time"):
        if result.get(flag) is not None:
            words += [f"--{flag.replace('_', '-')}", str(result[flag])]
    if result.get("fresh_deals"):
        words.append("--fresh-deals")
    for name, value in result["options"].items():
        if value not in (None, []):
            words += [
                "--option",
                f"{name}={value if isinstance(value, str) else json.dumps(value)}",
            ]
    return shlex.join(words)
