"""Plain-text tables."""

from collections.abc import Sequence
from typing import Any

from rich.cells import cell_len

SHOWN_ACTIONS = 30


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
    return f"{found[key]:.{digits}f} {interval(found['ci95'], digits)}" if found else "-"


def ranked(result: dict[str, Any]) -> list[dict[str, Any]]:
    return sorted(result["agents"], key=lambda agent: -agent["rating"])


def extra_columns(result: dict[str, Any]) -> dict[str, list[str]]:
    """The leaderboard's columns that some agent has a figure for."""
    agents = ranked(result)
    columns = {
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


def forfeit_notes(result: dict[str, Any]) -> list[str]:
    notes = []
    for agent in result["agents"]:
        if first := agent["first_forfeit"]:
            actions = first["actions"]
            moves = actions if len(actions) <= SHOWN_ACTIONS else f"({len(actions)}, in the JSON)"
            notes.append(
                f"{agent['name']} forfeited {agent['forfeits']:,} games. The first was with seed "
                f"{first['seed']}, as player_{first['seat']}, after the actions {moves}: "
                f"{first['error']}"
            )
    return notes


def tournament_text(result: dict[str, Any]) -> str:
    extras = extra_columns(result)
    leaders = [["agent", "rating", "95% interval", *extras]] + [
        [agent["name"], f"{agent['rating']:.0f}", interval(agent["ci95"], 0), *cells]
        for agent, *cells in zip(ranked(result), *extras.values(), strict=True)
    ]
    counts = ["games", "wins", "draws", "losses"]
    counts += [key for key in ("truncated", "forfeits") if any(p[key] for p in result["pairs"])]
    seats = [f"as {seat['seat']}" for seat in result["seats"]]
    pairs = [["agent", "against", "score", "95% interval", *counts, *seats]] + [
        [pair["a"], pair["b"], f"{pair['score']:.3f}", interval(pair["ci95"])]
        + [f"{pair[key]:,}" for key in counts]
        + [f"{seat['score']:.3f}" for seat in pair["by_seat"]]
        for pair in result["pairs"]
    ]
    title = f"{result['game']}, seed {result['seed']}, every deal played from every seat"
    if (players := result["players"]) > 2:
        title += f"\nOne agent meets {players - 1} copies of another: even is {1 / players:.3f}"
    notes = map(printable, forfeit_notes(result))
    return "\n\n".join([title, table(leaders), table(pairs, text_columns=2), *notes])


def balance_text(result: dict[str, Any]) -> str:
    """One column of figures for each setting."""
    settings = result["settings"]
    labels = [setting["label"] for setting in settings]
    rows: dict[str, dict[str, str]] = {}
    for setting in settings:
        lengths, skill = setting["lengths"], setting["skill"]
        figures = {f"{seat['seat']} scores": estimate(seat, "score") for seat in setting["seats"]}
        figures |= {
            "drawn games": estimate(setting["draws"], "share"),
            "decisions per game": estimate(lengths, "mean", 1),
            "90% of games take": f"{lengths['p05']} to {lengths['p95']}",
            f"skill: {result['agent']} against random": estimate(skill, "score"),
            "an even score": f"{1 / setting['players']:.3f}",
        }
        for key in ("truncated", "forfeits"):
            if any(each[key] for each in settings):
                figures[key] = f"{setting[key]:,}"
        for name, text in figures.items():
            rows.setdefault(name, {})[setting["label"]] = text
    parts = [
        f"{result['game']}: {result['games']:,} games of {printable(result['agent'])} against "
        f"itself, seed {result['seed']}, with 95% intervals",
        _side_by_side("", labels, rows),
    ]
    for kind in dict.fromkeys(kind for setting in settings for kind in setting["components"]):
        rows = {}
        for setting in settings:
            for each in setting["components"].get(kind, []):
                text = f"{each['outlier'] or ''} {estimate(each, 'score')}".strip()
                rows.setdefault(each["name"], {})[setting["label"]] = text
        parts.append(_side_by_side(f"score with this {kind}", labels, rows))
    return "\n\n".join(parts)


def _side_by_side(title: str, labels: list[str], rows: dict[str, dict[str, str]]) -> str:
    body = [[name, *(cells.get(label, "-") for label in labels)] for name, cells in rows.items()]
    return table([[title, *labels], *body])
