"""Plain-text tables."""

from collections.abc import Sequence
from itertools import chain
from typing import Any

from rich.cells import cell_len

from ...envs.errors import printable

SHOWN_ACTIONS = 30
NOTED_FIGURES = {"exploitability_note": "exact exploitability", "regret_note": "regret"}
INTERVAL_KEYS = {
    "mean_return": "return_ci95",
    "adjusted_score": "adjusted_ci95",
    "adjusted_return": "adjusted_return_ci95",
    "difference": "difference_ci95",
    "pick_rate": "pick_ci95",
}


def table(rows: Sequence[Sequence[str]], text_columns: int = 1) -> str:
    """The first `text_columns` align left and the others right."""
    rows = [[printable(cell) for cell in row] for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    lines = []
    for row in (rows[0], ["-" * width for width in widths], *rows[1:]):
        gaps = [" " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True)]
        cells = [
            cell + gap if column < text_columns else gap + cell
            for column, (cell, gap) in enumerate(zip(row, gaps, strict=True))
        ]
        lines.append("  ".join(cells).rstrip())
    return "\n".join(lines)


def interval(bounds: Sequence[float], digits: int = 3) -> str:
    return f"[{bounds[0]:.{digits}f}, {bounds[1]:.{digits}f}]"


def estimate(found: dict[str, Any] | None, key: str, digits: int = 3) -> str:
    """A figure and its interval, or a dash where there is none."""
    if not found:
        return "-"
    return f"{found[key]:.{digits}f} {interval(found[interval_key(key)], digits)}"


def interval_key(key: str) -> str:
    return INTERVAL_KEYS.get(key, "ci95")


def leading_figure(result: dict[str, Any]) -> tuple[str, str]:
    """The key of the figure that matters in this game, and its title."""
    return ("mean_return", "mean return") if result.get("pays_amounts") else ("score", "score")


def surest_figure(result: dict[str, Any]) -> tuple[str, str]:
    """The same for a pair, with the luck taken out if that was done."""
    figure, title = leading_figure(result)
    if not result.get("adjust_luck"):
        return figure, title
    return f"adjusted_{figure.removeprefix('mean_')}", f"adjusted {title}"


def ranked(result: dict[str, Any]) -> list[dict[str, Any]]:
    """The agents that have played, the strongest first."""
    rated = [agent for agent in result["agents"] if agent["rating"] is not None]
    return sorted(rated, key=lambda agent: -agent["rating"])


def how_dealt(result: dict[str, Any]) -> str:
    if result.get("fresh_deals"):
        return "a fresh deal for every game"
    return "every deal played from every seat"


def partial_notice(result: dict[str, Any]) -> str:
    """Empty if the tournament was finished."""
    if not result.get("partial"):
        return ""
    games = sum(pair["games"] for pair in result["pairs"])
    notice = f"This result is partial: the tournament was stopped after {games:,} games."
    unplayed = [agent["name"] for agent in result["agents"] if agent["rating"] is None]
    return f"{notice} Yet to play: {', '.join(unplayed)}." if unplayed else notice


def listed(result: dict[str, Any]) -> list[dict[str, Any]]:
    """The leaderboard's agents. One that is alone has no rating."""
    return result["agents"] if len(result["agents"]) == 1 else ranked(result)


def extra_columns(result: dict[str, Any]) -> dict[str, list[str]]:
    """The leaderboard's columns that some agent has a figure for."""
    agents = listed(result)
    columns = {
        "version": [each.get("version") or "-" for each in agents],
        "exact exploitability": [
            "-" if each["exploitability"] is None else f"{each['exploitability']:.4f}"
            for each in agents
        ],
        "exploitability, lower bound": [
            estimate(each["exploitability_lower_bound"], "return") for each in agents
        ],
        "regret per game": [estimate(each["regret"], "mean", 4) for each in agents],
        "loss per decision": [estimate(each.get("loss"), "mean", 4) for each in agents],
        "Nash weight": [
            "-"
            if each.get("nash_weight") is None or len(agents) < 3
            else f"{each['nash_weight']:.2f}"
            for each in agents
        ],
        "forfeits": [f"{each['forfeits']:,}" if each["forfeits"] else "-" for each in agents],
    }
    return {title: cells for title, cells in columns.items() if set(cells) != {"-"}}


def judged_by(judge: dict[str, Any]) -> str:
    if judge["exact"]:
        return "the solver, whose figures are exact"
    return f"the value network of {judge['name']}, whose figures are estimates"


def losses_by_phase(result: dict[str, Any]) -> list[list[str]]:
    """A table with its header. It is empty unless there is more than one phase to show."""
    agents = [each for each in ranked(result) if each.get("loss")]
    phases = sorted({phase for each in agents for phase in each["loss"]["by_phase"]})
    rows = [
        [each["name"], *(estimate(each["loss"]["by_phase"].get(at), "mean", 4) for at in phases)]
        for each in agents
    ]
    return [["loss per decision", *phases], *rows] if len(phases) > 1 else []


def cycle_notes(result: dict[str, Any]) -> list[str]:
    return [
        f"Ratings hide a circle: {first} beats {', which beats '.join([*rest, first])}."
        for first, *rest in result.get("cycles", ())
    ]


def notes(result: dict[str, Any]) -> list[str]:
    """Who judged, the first forfeit of each agent, and why figures are missing."""
    found = []
    if result.get("adjust_luck"):
        found.append(
            f"The ratings go by the {surest_figure(result)[1]}s. Luck was judged by "
            f"{judged_by(result['luck_judge'])}; any judge leaves a score fair."
        )
    if result.get("review"):
        found.append(f"Losses were judged by {judged_by(result['loss_judge'])}.")
    for agent in result["agents"]:
        if first := agent["first_forfeit"]:
            actions = first["actions"]
            moves = actions if len(actions) <= SHOWN_ACTIONS else f"({len(actions)}, in the JSON)"
            found.append(
                f"{agent['name']} forfeited {agent['forfeits']:,} games. The first was with seed "
                f"{first['seed']}, as player_{first['seat']}, after the actions {moves}: "
                f"{first['error']}"
            )
        found += [
            f"{agent['name']} gets no {figure}: {agent[key]}."
            for key, figure in NOTED_FIGURES.items()
            if agent.get(key)
        ]
    return found


def tournament_text(result: dict[str, Any]) -> str:
    """Lay a tournament out as `cardclash evaluate` prints it.

    Args:
        result: `Result.to_dict()`, or the content of a `--json` file.

    Returns:
        The leaderboard, the pairs' results and any notes.

    Example:
        >>> from cardclash.arena.reports import tournament_text
        >>> result = cardclash.evaluate("combat", ["random"] * 2, 10, exact=False)
        >>> tournament_text(result.to_dict()).splitlines()[0]
        'combat, seed 0, every deal played from every seat'
    """
    title = [f"{result['game']}, seed {result['seed']}, {how_dealt(result)}"]
    if (players := result["players"]) > 2:
        even = 0 if result.get("pays_amounts") else 1 / players
        title.append(f"One agent meets {players - 1} copies of another: even is {even:.3f}")
    if notice := partial_notice(result):
        title.append(printable(notice))
    tables = [_leaderboard(result), _pairs(result)] if result["pairs"] else []
    if len(result["agents"]) == 1:
        title[0], tables = result["game"], [_alone(result)]
    if phases := losses_by_phase(result):
        tables.append(table(phases))
    remarks = map(printable, cycle_notes(result) + notes(result))
    return "\n\n".join(["\n".join(title), *tables, *remarks])


def _alone(result: dict[str, Any]) -> str:
    extras = extra_columns(result)
    return table([["agent", *extras], [result["agents"][0]["name"], *chain(*extras.values())]])


def _leaderboard(result: dict[str, Any]) -> str:
    extras = extra_columns(result)
    rows = [
        [agent["name"], f"{agent['rating']:.0f}", interval(agent["ci95"], 0), *cells]
        for agent, *cells in zip(ranked(result), *extras.values(), strict=True)
    ]
    return table([["agent", "rating", "95% interval", *extras], *rows])


def _pairs(result: dict[str, Any]) -> str:
    figure, title = leading_figure(result)
    counts = ["games", "wins", "draws", "losses"]
    counts += [key for key in ("truncated", "forfeits") if any(p[key] for p in result["pairs"])]
    seats = [f"as {seat['seat']}" for seat in result["seats"]]
    figures = dict([(figure, title), surest_figure(result)])
    rows = [
        [pair["a"], pair["b"]]
        + [
            cell
            for key in figures
            for cell in (f"{pair[key]:.3f}", interval(pair[interval_key(key)]))
        ]
        + [f"{pair[key]:,}" for key in counts]
        + [f"{seat[figure]:.3f}" for seat in pair["by_seat"]]
        for pair in result["pairs"]
    ]
    titles = [cell for each in figures.values() for cell in (each, "95% interval")]
    header = ["agent", "against", *titles, *counts, *seats]
    return table([header, *rows], text_columns=2)
