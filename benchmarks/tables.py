"""The benchmarks' figures as Markdown tables, for their own output and for the docs."""

from collections.abc import Iterable, Sequence
from statistics import median
from typing import Any

Row = dict[str, Any]


def markdown(header: Sequence[str], rows: Iterable[Sequence[str]], text_columns: int = 1) -> str:
    """The first `text_columns` are aligned left, and the numbers after them right."""
    rule = ["---" if column < text_columns else "---:" for column in range(len(header))]
    return "".join(f"| {' | '.join(cells)} |\n" for cells in [header, rule, *rows])


def estimate(found: Row | None, key: str, digits: int = 3) -> str:
    """A figure and its 95% interval, or a dash if there is none."""
    if found is None:
        return "-"
    low, high = found["ci95"]
    return f"{found[key]:.{digits}f} [{low:.{digits}f}, {high:.{digits}f}]"


def rounded(rate: float) -> str:
    """To three significant figures."""
    return f"{float(f'{rate:.3g}'):,.0f}"


def spread(figures: Sequence[float], unit: str) -> str:
    """The median, and the range in brackets."""
    middle, low, high = (
        f"{figure:,.0f}" if figure >= 100 else f"{figure:.3g}"
        for figure in (median(figures), min(figures), max(figures))
    )
    return f"{middle} {unit} ({low}–{high})" if len(figures) > 1 else f"{middle} {unit}"


def leaderboard(board: Row) -> str:
    agents, baselines = board["agents"], board["baselines"]
    header = ["Agent", "Rating", *(f"Against `{name}`" for name in baselines)]
    rows = [
        [f"`{agent['name']}`", estimate(agent, "rating", 0)]
        + [estimate(agent["against"].get(name), "score") for name in baselines]
        for agent in agents
    ]
    if agents[0]["exploitability"] is not None:
        header.append("Exploitability")
        for row, agent in zip(rows, agents, strict=True):
            row.append(f"{agent['exploitability']:.4f}")
    return markdown(header, rows)


def suite(board: dict[str, Row]) -> str:
    """A suite's leaderboard, from each agent's figures."""
    rows = []
    for agent, found in sorted(board.items(), key=lambda each: -each[1]["score"]):
        row = {"Agent": f"`{agent}`", "Score": estimate(found, "score")}
        row |= {each["name"].capitalize(): estimate(each, "score") for each in found["groups"]}
        row["Worst"] = estimate(found["worst"], "score")
        if not found["groups"]:
            row["Worst in"] = f"`{found['worst']['name']}`"
        rows.append(row | {"Seconds": f"{found['seconds']:.0f}"})
    return figures(rows)


def _conditions(match: Row) -> str:
    options = " ".join(f"`{name}={value}`" for name, value in match["options"].items())
    return "Random drafts" if match["random_draft"] else options


def matches(rows: list[Row]) -> str:
    header = ["Agent", "Against", "With", "Score", "An even score", "Games"]
    cells = [
        [
            f"`{row['agent']}`",
            f"`{row['opponent']}`",
            _conditions(row),
            estimate(row, "score"),
            f"{1 / row['options'].get('players', 2):.3g}",
            f"{row['games']:,}",
        ]
        for row in rows
    ]
    return markdown(header, cells, text_columns=3)


def speed_of(rows: list[Row], suite: str, game: str) -> float:
    return next(row["per_second"] for row in rows if (row["suite"], row["game"]) == (suite, game))


def _ratio(row: Row, rows: list[Row]) -> str:
    """Batches are set beside the batch, and one game at a time beside the fastest of those."""
    peer = {"Cardclash batch": "Pgx", "Cardclash AEC": "OpenSpiel"}.get(row["suite"])
    rates = [each["per_second"] for each in rows if each["suite"] == peer]
    return f"{row['per_second'] / rates[0]:.3g}× {peer}" if rates else ""


def games(rows: list[Row]) -> str:
    cells = [
        [
            f"`{row['game']}`",
            rounded(row["per_second"]),
            f"{rounded(row['low'])}–{rounded(row['high'])}",
            f"{row['batch']:,}",
            rounded(speed_of(rows, "Cardclash AEC", row["game"])),
            f"{row['observation']:,}",
        ]
        for row in rows
        if row["suite"] == "Cardclash batch"
    ]
    return markdown(["Game", "Batch", "Range", "At size", "AEC", "Observation"], cells)


def peers(rows: list[Row]) -> str:
    header = ["Suite", "Game", "Decisions/s", "Range", "Batch", "Observation", "Cores", "Ratio"]
    cells = [
        [
            row["suite"],
            f"`{row['game']}`",
            rounded(row["per_second"]),
            f"{rounded(row['low'])}–{rounded(row['high'])}",
            f"{row['batch']:,}",
            f"{row['observation']:,}",
            f"{row['cores']:.1f}",
            _ratio(row, rows),
        ]
        for row in sorted(rows, key=lambda row: -row["per_second"])
    ]
    return markdown(header, cells, text_columns=2)


def scaling(rows: list[Row]) -> str:
    header = ["Game", *(f"ns at {int(size):,}" for size in rows[0]["ns"]), "Bytes per game"]
    cells = [
        [f"`{row['game']}`", *(f"{ns:.0f}" for ns in row["ns"].values()), f"{row['bytes']:,.0f}"]
        for row in rows
    ]
    return markdown(header, cells)


def training(rows: list[Row]) -> str:
    cells = [[f"`{row['game']}`", rounded(row["one"]), rounded(row["all"])] for row in rows]
    return markdown(["Game", "Steps/s on one core", "On every core"], cells)


def server(rows: list[Row]) -> str:
    header = ["Game", "Replies", "Per second", "Median ms", "95th percentile", "By round"]
    cells = [
        [
            f"`{row['game']}`",
            f"{row['replies']:,}",
            f"{row['per_second']:,.0f}",
            f"{row['median_ms']:.0f}",
            f"{row['p95_ms']:.0f}",
            "{:.0f}–{:.0f}".format(*row["p95_range_ms"]),
        ]
        for row in rows
    ]
    return markdown(header, cells)


def gpu(rows: list[Row]) -> str:
    cells = [
        [
            f"`{row['game']}`",
            spread([row[key] / 1e6 for key in ("low", "per_second", "high")], "million"),
            f"{row['call_us']:.0f}",
            rounded(row["training"]),
        ]
        for row in rows
    ]
    return markdown(["Game", "Decisions/s", "µs to launch a step", "Training steps/s"], cells)


def figures(rows: list[Row]) -> str:
    """For a benchmark whose rows measure different things, and are already in words."""
    return markdown(list(rows[0]), [list(row.values()) for row in rows])
