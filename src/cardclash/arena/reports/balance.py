"""A balance study as text and as a page, which show the same tables."""

from typing import Any, NamedTuple

from ...envs.errors import printable
from .layout import (
    estimate,
    even_figure,
    headline_figure,
    interval,
    interval_key,
    render,
    table,
)

#: Titles of the components' tables, by how they were measured.
TITLES = {"changed": "{} with this {} in place of an average one", "held": "{} with this {}"}


class Cell(NamedTuple):
    """One setting's figure, with its key in `found`."""

    found: dict[str, Any] | None
    key: str
    digits: int = 3

    def __str__(self) -> str:
        flag = (self.found or {}).get("outlier") or ""
        return f"{flag} {estimate(*self)}".strip()

    @property
    def difference(self) -> str:
        if not self.found or "difference" not in self.found:
            return "-"
        change, bounds = self.found["difference"], self.found["difference_ci95"]
        return f"{change:+.{self.digits}f} {interval(bounds, self.digits)}"

    @property
    def picked(self) -> str:
        return f"{self.found['pick_rate']:.0%}" if self.found and "pick_rate" in self.found else "-"


#: By row and by setting's label.
Rows = dict[str, dict[str, Cell | str]]


def balance_text(result: dict[str, Any]) -> str:
    """As `cardclash balance` prints it, with one column for each setting."""
    tables = (table(each) for each in _tables(result))
    heading = "\n".join(map(printable, _heading(result)))
    return "\n\n".join([heading, *tables, *map(printable, _notes(result))])


def balance_html(result: dict[str, Any]) -> str:
    """One web page, which has no scripts and fetches nothing."""
    parts = {"heading": _heading(result), "tables": _tables(result), "notes": _notes(result)}
    return render("balance.html", result=result, findings=_findings(result), **parts)


def _heading(result: dict[str, Any]) -> list[str]:
    player = result["agent"]
    if result.get("agent_version") not in (None, player):
        player += f" ({result['agent_version']})"
    lines = [
        f"{result['game']}: {result['games']:,} games of {player} against itself, "
        f"seed {result['seed']}, with 95% intervals"
    ]
    if result.get("partial"):
        lines.append("This result is partial: the study was stopped before all were played.")
    return lines


def _notes(result: dict[str, Any]) -> list[str]:
    first = next(filter(None, (each.get("first_forfeit") for each in result["settings"])), None)
    return [f"The first forfeit had seed {first['seed']}: {first['error']}"] if first else []


def _findings(result: dict[str, Any]) -> list[str]:
    """What stands out, in words."""
    figure = headline_figure(result)[0]
    bounds, found = interval_key(figure), list[str]()
    for setting in result["settings"] if not result.get("sweep") else []:
        said, seats = [], sorted(setting["seats"], key=lambda seat: -seat[figure])
        if seats and seats[0][bounds][0] > seats[-1][bounds][1]:
            said.append(f"{seats[0]['seat']} has an advantage over {seats[-1]['seat']}.")
        elif seats:
            said.append("No seat has a clear advantage.")
        for kind, rows in setting["components"].items():
            for flag in ("strong", "weak"):
                if names := [each["name"] for each in rows if each["outlier"] == flag]:
                    said.append(f"{flag.capitalize()} ({kind}): {', '.join(names)}.")
        label = f"With {setting['label']}: " if found else ""
        found.append(label + " ".join(said))
    return found


def _tables(result: dict[str, Any]) -> list[list[list[str]]]:
    if result.get("sweep"):
        return [_sweep(result)]
    settings, (figure, title) = result["settings"], headline_figure(result)
    tables: dict[str, Rows] = {"": {}}
    for setting in settings:
        for name, cell in _figures(result, setting).items():
            tables[""].setdefault(name, {})[setting["label"]] = cell
        for kind, components in setting["components"].items():
            for each in components:
                rows = tables.setdefault(TITLES[each.get("method", "held")].format(title, kind), {})
                rows.setdefault(each["name"], {})[setting["label"]] = Cell(each, figure)
    labels = [setting["label"] for setting in settings]
    return [_side_by_side(name, labels, rows) for name, rows in tables.items()]


def _as_rows(columns: list[list[str]]) -> list[list[str]]:
    """From columns, each headed by its title. Those with nothing but dashes are left out."""
    first, *others = columns
    shown = [first, *(column for column in others if set(column[1:]) != {"-"})]
    return [list(row) for row in zip(*shown, strict=True)]


def _side_by_side(title: str, labels: list[str], rows: Rows) -> list[list[str]]:
    def column(name: str, label: str, part: str) -> list[str]:
        return [name, *(getattr(cells.get(label), part, "-") for cells in rows.values())]

    figures = [
        [label, *(str(cells.get(label, "-")) for cells in rows.values())] for label in labels
    ]
    names = zip(("picked", "picked after"), labels, strict=False)
    picks = [column(name, label, "picked") for name, label in names]
    return _as_rows(
        [[title, *rows], *figures, column("difference", labels[-1], "difference"), *picks]
    )


def _sweep(result: dict[str, Any]) -> list[list[str]]:
    """A row for each setting."""
    sweeps = [result["sweep"], *result["sweep"].get("crossed_with", ())]
    settings, (figure, title) = result["settings"], headline_figure(result)
    columns = [[f"{each['name']}'s {each['number']}", *map(str, each["values"])] for each in sweeps]
    cards = dict.fromkeys((each["kind"], each["name"]) for each in sweeps)
    for kind, name in cards:
        found = [
            {row["name"]: row for row in each["components"].get(kind, ())} for each in settings
        ]
        cells = [Cell(rows.get(name), figure) for rows in found]
        columns += [
            [f"{title} with {name if len(cards) > 1 else 'it'}", *map(str, cells)],
            ["difference", *(cell.difference for cell in cells)],
            ["picked", *(cell.picked for cell in cells)],
        ]
    first_seats = [Cell(next(iter(each["seats"]), None), figure) for each in settings]
    lengths = [Cell(each["lengths"], "mean", 1) for each in settings]
    columns.append([f"player_0's {title}", *map(str, first_seats)])
    columns.append(["decisions per game", *map(str, lengths)])
    return _as_rows(columns)


def _figures(result: dict[str, Any], setting: dict[str, Any]) -> dict[str, Cell | str]:
    amounts, lengths = result.get("pays_amounts"), setting["lengths"]
    figure, title = headline_figure(result)
    figures: dict[str, Cell | str] = {}
    if result.get("partial"):
        figures["games played against itself"] = f"{setting['games']:,}"
    for seat in setting["seats"]:
        name = f"{seat['seat']}'s mean return" if amounts else f"{seat['seat']} scores"
        figures[name] = Cell(seat, figure)
    figures |= {
        "drawn games": Cell(setting["draws"], "share"),
        "decisions per game": Cell(lengths, "mean", 1),
        "90% of games take": f"{lengths['p05']} to {lengths['p95']}" if lengths else "-",
        f"skill: {result['agent']} against random": Cell(setting["skill"], figure),
        f"an even {title}": f"{even_figure(result, setting['players']):.3f}",
    }
    for key in ("truncated", "forfeits"):
        if any(each[key] for each in result["settings"]):
            figures[key] = f"{setting[key]:,}"
    return figures
