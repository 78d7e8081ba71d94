"""Who is better, and how sure that is, in words."""

from itertools import pairwise
from typing import Any

from . import text

#: In margins of the 95% interval: a lead this large is luck less than once in a thousand times.
CERTAIN = 1.7
MOST_SENTENCES = 8


def verdict(result: dict[str, Any]) -> list[str]:
    """The leader first, then each agent against the next in the ratings, then any circles."""
    names = [agent["name"] for agent in text.ranked(result)]
    if len(names) < 2:
        return []
    meetings = meetings_of(result)
    unbeaten = [name for name in names[1:] if _lead(result, meetings.get((names[0], name))) < 1]
    first = f"{names[0]} is the best: it clearly beats every other agent."
    if unbeaten:
        first = (
            f"{names[0]} has the highest rating, but does not clearly beat {', '.join(unbeaten)}."
        )
    neighbours = [pair for pair in pairwise(names) if pair in meetings][:MOST_SENTENCES]
    told = [_sentence(result, *pair, meetings[pair]) for pair in neighbours]
    return [first, *told, *text.cycle_notes(result)]


def _even(result: dict[str, Any]) -> float:
    return 0 if result.get("pays_amounts") else float(1 / result["players"])


def meetings_of(result: dict[str, Any]) -> dict[tuple[str, str], tuple[float, float, float]]:
    """By agent and opponent: the surest figure, and the ends of its interval."""
    figure, twice, found = text.surest_figure(result)[0], 2 * _even(result), {}
    for pair in result["pairs"]:
        value, (low, high) = pair[figure], pair[text.interval_key(figure)]
        found[pair["a"], pair["b"]] = value, low, high
        if result["players"] == 2:  # With more, the other direction is a pair of its own.
            found[pair["b"], pair["a"]] = twice - value, twice - high, twice - low
    return found


def _lead(result: dict[str, Any], meeting: tuple[float, float, float] | None) -> float:
    """How far the figure is above even, in margins of its interval."""
    if meeting is None:
        return 0.0
    (value, low, high), even = meeting, _even(result)
    return (value - even) / max(value - low if value > even else high - value, 1e-12)


def _sentence(result: dict[str, Any], a: str, b: str, meeting: tuple[float, float, float]) -> str:
    lead, (value, low, high) = _lead(result, meeting), meeting
    title = text.surest_figure(result)[1]
    figures = f"{title} is {value:.3f}, and very likely from {low:.3f} to {high:.3f}"
    if lead >= 1:
        how_sure = "almost certainly" if lead > CERTAIN else "probably"
        return f"{a} is {how_sure} better than {b}: its {figures}."
    if lead <= -1:
        return f"{a} is rated above {b}, but loses to it: its {figures}."
    return f"These games cannot tell {a} from {b}: the first one's {figures}."
