"""A suite's result as text and as a page."""

from collections import Counter
from typing import Any

from ...envs.errors import joined, printable
from .layout import estimate, interval, render, table

SIDES = ("agent", "opponent")


def suite_text(result: dict[str, Any]) -> str:
    """As `cardclash suite` prints it. The headline comes last, where a terminal leaves the eye."""
    parts = [printable(_title(result))]
    if rows := _task_rows(result):
        parts.append(table(rows, text_columns=rows[0].index("score")))
    if result["worst"]:
        parts.append(table(_part_rows(result)))
    sentences = [*_notes(result), *_headline(result), *_warnings(result)]
    return "\n\n".join([*parts, "\n".join(map(printable, sentences))])


def suite_html(result: dict[str, Any], command: str | None) -> str:
    """One web page, which has no scripts and fetches nothing."""
    played = [task for task in result["tasks"] if task["games"]]
    groups: dict[str | None, list[dict[str, Any]]] = {}
    for task in played:
        groups.setdefault(task["group"], []).append(task)
    ends = [0.45, 0.55, *(end for task in played for end in task["ci95"])]
    return render(
        "suite.html",
        result=result,
        title=_title(result),
        headline=_headline(result),
        warnings=_warnings(result),
        notes=_notes(result),
        parts=_parts(result),
        groups=groups,
        axis=(max(min(ends) - 0.02, 0), min(max(ends) + 0.02, 1)),
        players=_players(result),
        shows_player=_is_several(result),
        command=command,
        estimate=estimate,
    )


def _title(result: dict[str, Any]) -> str:
    return (
        f"{result['summary']}: {result['games']:,} games for each {result['noun']}, every deal "
        "from both seats, with 95% intervals."
    )


def _played_as(result: dict[str, Any], side: str) -> list[str]:
    return list(dict.fromkeys(task[side]["played_as"] for task in result["tasks"]))


def _is_several(result: dict[str, Any]) -> bool:
    return len(_played_as(result, "agent")) > 1


def _named(result: dict[str, Any], side: str) -> str:
    only, *others = _played_as(result, side)
    return result[side] if others or only == result[side] else f"{result[side]} ({only})"


def _headline(result: dict[str, Any]) -> list[str]:
    agent, opponent = (_named(result, side) for side in SIDES)
    if result["score"] is None:
        games = sum(task["games"] for task in result["tasks"])
        return [
            f"{result['suite']}: no score for {agent} against {opponent} after {games:,} games."
        ]
    lines = [f"{result['suite']}: {agent} scores {estimate(result, 'score')} against {opponent}."]
    if result["ci95"] != result["deals_ci95"]:
        lines.append(
            f"That interval is for all {result['noun']}s like these. For these "
            f"{len(result['tasks'])} alone it is {interval(result['deals_ci95'])}."
        )
    return lines


def _warnings(result: dict[str, Any]) -> list[str]:
    return [f"NOT THE OFFICIAL SCORE: {joined(result['caveats'])}."] if result["caveats"] else []


def _notes(result: dict[str, Any]) -> list[str]:
    notes = []
    for side in SIDES:
        if failed := [task for task in result["tasks"] if task[side]["forfeits"]]:
            first = failed[0][side]["first_forfeit"]
            notes.append(
                f"The {side} forfeited {sum(task[side]['forfeits'] for task in failed):,} "
                f"games, which count as its losses. The first was in {result['noun']} "
                f"{failed[0]['name']} with seed {first['seed']}, as player_{first['seat']}: "
                f"{first['error']}"
            )
    return notes


def _task_rows(result: dict[str, Any]) -> list[list[str]]:
    """With their header, or empty if nothing was played."""
    tasks = [task for task in result["tasks"] if task["games"]]
    columns = {result["noun"]: [task["name"] for task in tasks]}
    if any(task["group"] for task in tasks):
        columns["with"] = [task["group"] for task in tasks]
    if _is_several(result):
        columns["played as"] = [task["agent"]["played_as"] for task in tasks]
    columns["score"] = [estimate(task, "score") for task in tasks]
    if result["partial"]:
        columns["games"] = [f"{task['games']:,}" for task in tasks]
    if any(task["agent"]["forfeits"] for task in tasks):
        columns["forfeits"] = [f"{task['agent']['forfeits']:,}" for task in tasks]
    return [list(columns), *map(list, zip(*columns.values(), strict=True))] if tasks else []


def _parts(result: dict[str, Any]) -> dict[str, dict[str, Any]]:
    parts = {group["name"]: group for group in result["groups"]}
    if worst := result["worst"]:
        parts[f"the worst {result['noun']}, {worst['name']}"] = worst
    return parts


def _part_rows(result: dict[str, Any]) -> list[list[str]]:
    rows = ([name, estimate(found, "score")] for name, found in _parts(result).items())
    return [["part", "score"], *rows]


def _players(result: dict[str, Any]) -> list[str]:
    """Each file that played, with its hash."""
    lines = []
    for side in SIDES:
        files = [(task[side]["played_as"], task[side]["sha256"]) for task in result["tasks"]]
        counts = Counter(files)
        for (name, digest), task in dict(zip(files, result["tasks"], strict=True)).items():
            where = f" in {task['name']}" if counts[name, digest] == 1 else ""
            lines += [f"{name}{where} has SHA-256 {digest}"] if digest else []
    return list(dict.fromkeys(lines))
