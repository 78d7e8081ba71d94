"""The HTML report: one file, with no scripts and nothing to fetch."""

import json
import shlex
from importlib.resources import files
from typing import Any

import numpy as np

from .text import estimate, extra_columns, forfeit_notes, interval, ranked

HISTOGRAM_BARS = 40


def tournament_html(result: dict[str, Any], command: str | None) -> str:
    import jinja2

    source = files(__package__).joinpath("tournament.html").read_text(encoding="utf-8")
    environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined)
    agents = ranked(result)
    bounds = [bound for agent in agents for bound in agent["ci95"]]
    padding = 0.05 * (max(bounds) - min(bounds)) + 1
    return environment.from_string(source).render(
        result=result,
        agents=agents,
        rating_axis=(min(bounds) - padding, max(bounds) + padding),
        extras=extra_columns(result),
        heat=_heat_map(result),
        histogram=_histogram(result["lengths"]["counts"]),
        forfeits=forfeit_notes(result),
        command=command or _command(result),
        interval=interval,
        estimate=estimate,
    )


def _heat_map(result: dict[str, Any]) -> dict[tuple[str, str], dict[str, Any]]:
    cells: dict[tuple[str, str], tuple[float, list[float]]] = {}
    for pair in result["pairs"]:
        low, high = pair["ci95"]
        # With two players the other direction follows; with more it is a pair of its own.
        cells.setdefault((pair["b"], pair["a"]), (1 - pair["score"], [1 - high, 1 - low]))
        cells[pair["a"], pair["b"]] = (pair["score"], pair["ci95"])
    even = 1 / result["players"]
    widest = max(max(abs(score - even) for score, _ in cells.values()), 0.1)
    return {
        names: {"score": score, "ci95": bounds, "lean": (score - even) / widest}
        for names, (score, bounds) in cells.items()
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


def _command(result: dict[str, Any]) -> str:
    words = ["cardclash", "evaluate", result["game"]]
    for agent in result["agents"]:
        labelled = agent["name"] != agent["spec"]
        words.append(f"{agent['name']}={agent['spec']}" if labelled else agent["spec"])
    for flag in ("games", "seed", "precision"):
        if result[flag] is not None:
            words += [f"--{flag}", str(result[flag])]
    for name, value in result["options"].items():
        if value not in (None, []):
            words += [
                "--option",
                f"{name}={value if isinstance(value, str) else json.dumps(value)}",
            ]
    return shlex.join(words)
