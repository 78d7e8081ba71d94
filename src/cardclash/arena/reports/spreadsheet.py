"""The pairs as CSV."""

from typing import Any

from ...envs.userfiles import csv_text
from .text import interval_key

ADJUSTED = ("adjusted_score", "adjusted_return")
COUNTS = ("games", "wins", "draws", "losses", "truncated", "forfeits", "score")


def tournament_csv(result: dict[str, Any]) -> str:
    """Lay a tournament's pairs out for a spreadsheet.

    Args:
        result: `Result.to_dict()`, or the content of a `--json` file.

    Returns:
        CSV text with a header, and a row for each pair.

    Example:
        >>> from cardclash.arena.reports import tournament_csv
        >>> result = cardclash.evaluate("combat", ["random"] * 2, 10, exact=False)
        >>> len(tournament_csv(result.to_dict()).splitlines())
        2
    """
    agents = {agent["name"]: agent for agent in result["agents"]}
    seats = [f"score_as_{seat['seat']}" for seat in result["seats"]]
    header = ["a", "b", *COUNTS, "ci95_low", "ci95_high", *seats, "rating_a", "rating_b"]
    header += ["mean_return", "return_ci95_low", "return_ci95_high"]
    adjusted = ADJUSTED if result.get("adjust_luck") else ()
    for key in adjusted:
        header += [key, f"{interval_key(key)}_low", f"{interval_key(key)}_high"]
    header += ["version_a", "version_b", "result"]
    rows = [
        [pair[key] for key in ("a", "b", *COUNTS)]
        + pair["ci95"]
        + [seat["score"] for seat in pair["by_seat"]]
        + [agents[pair[side]]["rating"] for side in "ab"]
        + [pair.get("mean_return", ""), *pair.get("return_ci95", ["", ""])]
        + [figure for key in adjusted for figure in (pair[key], *pair[interval_key(key)])]
        + [agents[pair[side]].get("version") or "" for side in "ab"]
        + ["partial" if result.get("partial") else "complete"]
        for pair in result["pairs"]
    ]
    # Even a tournament that was stopped before its first result says so.
    return csv_text([header, *(rows or [[""] * (len(header) - 1) + ["partial"]])])
