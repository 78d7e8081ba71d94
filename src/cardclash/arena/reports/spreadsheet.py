"""The pairs as CSV."""

from typing import Any

from ...envs.userfiles import csv_text

COUNTS = ("games", "wins", "draws", "losses", "truncated", "forfeits", "score")


def tournament_csv(result: dict[str, Any]) -> str:
    ratings = {agent["name"]: agent["rating"] for agent in result["agents"]}
    seats = [f"score_as_{seat['seat']}" for seat in result["seats"]]
    header = ["a", "b", *COUNTS, "ci95_low", "ci95_high", *seats, "rating_a", "rating_b"]
    rows = [
        [pair[key] for key in ("a", "b", *COUNTS)]
        + pair["ci95"]
        + [seat["score"] for seat in pair["by_seat"]]
        + [ratings[pair["a"]], ratings[pair["b"]]]
        for pair in result["pairs"]
    ]
    return csv_text([header, *rows])
