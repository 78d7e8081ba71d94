"""Plain-text tables."""

from collections.abc import Sequence
from typing import Any

from rich.cells import cell_len

SHOWN_ACTIONS = 30
NOTED_FIGURES = {"exploitability_note": "exact exploitability", "regret_note": "regret"}


def printable(text: str) -> str:
    """A name or an error must not steer the terminal or break a row."""
    return "".join(each if each.isprintable() else repr(each)[1:-1] for each in text)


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
    return "return_ci95" if key == "mean_return" else "ci95"


def leading_figure(result: dict[str, Any]) -> tuple[str, str]:
    """The key of the figure that matters in this game, and its title."""
    return ("mean_return", "mean return") if result.get("pays_amounts") else ("score", "score")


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


def extra_columns(result: dict[str, Any]) -> dict[str, list[str]]:
    """The leaderboard's columns that some agent has a figure for."""
    agents = ranked(result)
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
        "forfeits": [f"{each['forfeits']:,}" if each["forfeits"] else "-" for each in agents],
    }
    return {title: cells for title, cells in columns.items() if set(cells) != {"-"}}


def notes(result: dict[str, Any]) -> list[str]:
    """The first forfeit of each agent, and why figures are missing."""
    found = []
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
    return "\n\n".join(["\n".join(title), *tables, *map(printable, notes(result))])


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
    rows = [
        [pair["a"], pair["b"], f"{pair[figure]:.3f}", interval(pair[interval_key(figure)])]
        + [f"{pair[key]:,}" for key in counts]
        + [f"{seat[figure]:.3f}" for seat in pair["by_seat"]]
        for pair in result["pairs"]
    ]
    header = ["agent", "against", title, "95% interval", *counts, *seats]
    return table([header, *rows], text_columns=2)


def balance_text(result: dict[str, Any]) -> str:
    """Lay a balance study out as `cardclash balance` prints it.

    Args:
        result: `Balance.to_dict()`, or the content of a `--json` file.

    Returns:
        The figures, with one column for each setting.

    Example:
        >>> from cardclash.arena.reports import balance_text
        >>> "drawn games" in balance_text(cardclash.balance("combat", "random", 10).to_dict())
        True
    """
    settings, (figure, title) = result["settings"], leading_figure(result)
    labels = [setting["label"] for setting in settings]
    rows: dict[str, dict[str, str]] = {}
    for setting in settings:
        for name, text in _balance_figures(result, setting).items():
            rows.setdefault(name, {})[setting["label"]] = text
    player = result["agent"]
    if result.get("agent_version") not in (None, player):
        player += f" ({result['agent_version']})"
    heading = (
        f"{result['game']}: {result['games']:,} games of {printable(player)} against "
        f"itself, seed {result['seed']}, with 95% intervals"
    )
    if result.get("partial"):
        heading += "\nThis result is partial: the study was stopped before all were played."
    parts = [heading, _side_by_side("", labels, rows)]
    for kind in dict.fromkeys(kind for setting in settings for kind in setting["components"]):
        rows = {}
        for setting in settings:
            for each in setting["components"].get(kind, []):
                text = f"{each['outlier'] or ''} {estimate(each, figure)}".strip()
                rows.setdefault(each["name"], {})[setting["label"]] = text
        parts.append(_side_by_side(f"{title} with this {kind}", labels, rows))
    if first := next(filter(None, (each.get("first_forfeit") for each in settings)), None):
        parts.append(printable(f"The first forfeit had seed {first['seed']}: {first['error']}"))
    return "\n\n".join(parts)


def _balance_figures(result: dict[str, Any], setting: dict[str, Any]) -> dict[str, str]:
    amounts, lengths = result.get("pays_amounts"), setting["lengths"]
    figure, title = leading_figure(result)
    figures = {}
    if result.get("partial"):
        figures["games played against itself"] = f"{setting['games']:,}"
    for seat in setting["seats"]:
        name = f"{seat['seat']}'s mean return" if amounts else f"{seat['seat']} scores"
        figures[name] = estimate(seat, figure)
    figures |= {
        "drawn games": estimate(setting["draws"], "share"),
        "decisions per game": estimate(lengths, "mean", 1),
        "90% of games take": f"{lengths['p05']} to {lengths['p95']}" if lengths else "-",
        f"skill: {result['agent']} against random": estimate(setting["skill"], figure),
        f"an even {title}": f"{0 if amounts else 1 / setting['players']:.3f}",
    }
    for key in ("truncated", "forfeits"):
        if any(each[key] for each in result["settings"]):
            figures[key] = f"{setting[key]:,}"
    return figures


def _side_by_side(title: str, labels: list[str], rows: dict[str, dict[str, str]]) -> str:
    body = [[name, *(cells.get(label, "-") for label in labels)] for name, cells in rows.items()]
    return table([[title, *labels], *body])
