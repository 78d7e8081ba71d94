"""A tournament as text and as CSV, and the parts that its page shows too."""

from typing import Any

from ...envs.errors import printable
from ...envs.userfiles.tables import csv_text
from .layout import estimate, even_figure, headline_figure, interval, interval_key, judged_by, table

SHOWN_ACTIONS = 30
NOTED_FIGURES = {"exploitability_note": "exact exploitability", "regret_note": "regret"}
ADJUSTED = ("adjusted_score", "adjusted_return")
COUNTS = ("games", "wins", "draws", "losses", "truncated", "forfeits", "score")


def surest_figure(result: dict[str, Any]) -> tuple[str, str]:
    """A pair's `headline_figure`, with the luck taken out if that was done."""
    figure, title = headline_figure(result)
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
    """As `cardclash evaluate` prints it: the leaderboard, the pairs' results and any notes."""
    title = [f"{result['game']}, seed {result['seed']}, {how_dealt(result)}"]
    if (players := result["players"]) > 2:
        even = even_figure(result, players)
        title.append(f"One agent meets {players - 1} copies of another: even is {even:.3f}")
    if notice := partial_notice(result):
        title.append(printable(notice))
    tables = [_leaderboard(result), _pairs(result)] if result["pairs"] else []
    if len(result["agents"]) == 1:
        title[0], tables = result["game"], [_leaderboard(result)]
    if phases := losses_by_phase(result):
        tables.append(table(phases))
    remarks = map(printable, cycle_notes(result) + notes(result))
    return "\n\n".join(["\n".join(title), *tables, *remarks])


def _leaderboard(result: dict[str, Any]) -> str:
    agents = listed(result)
    columns = {"agent": [each["name"] for each in agents]}
    if result["pairs"]:
        columns["rating"] = [f"{each['rating']:.0f}" for each in agents]
        columns["95% interval"] = [interval(each["ci95"], 0) for each in agents]
    columns |= extra_columns(result)
    return table([list(columns), *zip(*columns.values(), strict=True)])


def _pairs(result: dict[str, Any]) -> str:
    pairs, (figure, title) = result["pairs"], headline_figure(result)
    columns = [
        ["agent", *(each["a"] for each in pairs)],
        ["against", *(each["b"] for each in pairs)],
    ]
    for key, name in dict([(figure, title), surest_figure(result)]).items():
        columns.append([name, *(f"{each[key]:.3f}" for each in pairs)])
        columns.append(["95% interval", *(interval(each[interval_key(key)]) for each in pairs)])
    counts = ["games", "wins", "draws", "losses"]
    counts += [key for key in ("truncated", "forfeits") if any(each[key] for each in pairs)]
    columns += [[key, *(f"{each[key]:,}" for each in pairs)] for key in counts]
    for place, seat in enumerate(result["seats"]):
        figures = (f"{each['by_seat'][place][figure]:.3f}" for each in pairs)
        columns.append([f"as {seat['seat']}", *figures])
    return table(list(zip(*columns, strict=True)), text_columns=2)


def tournament_csv(result: dict[str, Any]) -> str:
    """A header, and a row for each pair."""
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
