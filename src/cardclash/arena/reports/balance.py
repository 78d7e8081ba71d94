"""A balance study as text, and the tables that its page shares."""

from typing import Any, NamedTuple

from ...envs.errors import printable
from .balance_words import misplays, points, sweeps_of, swept_cards
from .layout import (
    estimate,
    even_figure,
    headline_figure,
    interval,
    table,
)

#: Titles of the components' tables, by how they were measured.
TITLES = {"changed": "{} with this {} in place of an average one", "held": "{} with this {}"}
BLANK_CARD = "(a blank card)"
#: How often a card was used, by its key in a row.
USES = {
    "held_rate": "held",
    "playable_rate": "playable",
    "played_rate": "played",
    "pick_rate": "picked",
}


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
    def second(self) -> str:
        return estimate((self.found or {}).get("second"), self.key)

    def rate(self, key: str) -> str:
        return f"{self.found[key]:.0%}" if self.found and key in self.found else "-"


#: By row and by setting's label.
Rows = dict[str, dict[str, Cell | str]]


def balance_text(result: dict[str, Any]) -> str:
    """As `cardclash balance` prints it, with one column for each setting.

    What to change comes last, where a terminal leaves it in sight.
    """
    tables = [sweep_table(result)] if result.get("sweep") else [game_table(result), *_cards(result)]
    advice = [" ".join([each.headline, *each.reasons]) for each in points(result)]
    opening, *closing = (
        "\n".join(map(printable, each)) for each in (heading(result), notes(result), advice)
    )
    return "\n\n".join([opening, *map(table, tables), *filter(None, closing)])


def heading(result: dict[str, Any]) -> list[str]:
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


def notes(result: dict[str, Any]) -> list[str]:
    first = next(filter(None, (each.get("first_forfeit") for each in result["settings"])), None)
    forfeits = [f"The first forfeit had seed {first['seed']}: {first['error']}"] if first else []
    return misplays(result) + forfeits


def game_table(result: dict[str, Any]) -> list[list[str]]:
    rows: Rows = {}
    for setting in result["settings"]:
        for name, cell in _figures(result, setting).items():
            rows.setdefault(name, {})[setting["label"]] = cell
    return _side_by_side(result, "", rows)


def _cards(result: dict[str, Any]) -> list[list[list[str]]]:
    """A table for each kind."""
    (figure, title), tables = headline_figure(result), dict[str, Rows]()
    for setting in result["settings"]:
        for kind, components in setting["components"].items():
            blank = setting.get("blanks", {}).get(kind)
            for each in [*components, {"name": BLANK_CARD, **blank}] if blank else components:
                method = components[0].get("method", "held")
                rows = tables.setdefault(TITLES[method].format(title, kind), {})
                rows.setdefault(each["name"], {})[setting["label"]] = Cell(each, figure)
    return [_side_by_side(result, name, rows) for name, rows in tables.items()]


def _as_rows(columns: list[list[str]]) -> list[list[str]]:
    """From columns, each headed by its title. Those with nothing but dashes are left out."""
    first, *others = columns
    shown = [first, *(column for column in others if set(column[1:]) != {"-"})]
    return [list(row) for row in zip(*shown, strict=True)]


def _side_by_side(result: dict[str, Any], title: str, rows: Rows) -> list[list[str]]:
    labels = [setting["label"] for setting in result["settings"]]

    def cells(label: str) -> list[Cell]:
        found = (each.get(label) for each in rows.values())
        return [each if isinstance(each, Cell) else Cell(None, "") for each in found]

    columns, last = [[title, *rows]], cells(labels[-1])
    for label in labels:
        columns.append([label, *(str(each.get(label, "-")) for each in rows.values())])
    columns.append(["difference", *(cell.difference for cell in last)])
    if len(labels) == 1:
        columns.append([result.get("judge") or "", *(cell.second for cell in last)])
        columns += [[name, *(cell.rate(key) for cell in last)] for key, name in USES.items()]
    else:
        for name, label in zip(("picked", "picked after"), labels, strict=True):
            columns.append([name, *(cell.rate("pick_rate") for cell in cells(label))])
    return _as_rows(columns)


def sweep_table(result: dict[str, Any]) -> list[list[str]]:
    """A row for each setting."""
    sweeps = sweeps_of(result)
    settings, (figure, title) = result["settings"], headline_figure(result)
    columns = [[f"{each['name']}'s {each['number']}", *map(str, each["values"])] for each in sweeps]
    cards = swept_cards(result)
    for kind, name in cards:
        found = [
            {row["name"]: row for row in each["components"].get(kind, ())} for each in settings
        ]
        cells = [Cell(rows.get(name), figure) for rows in found]
        columns += [
            [f"{title} with {name if len(cards) > 1 else 'it'}", *map(str, cells)],
            ["difference", *(cell.difference for cell in cells)],
            [result.get("judge") or "", *(cell.second for cell in cells)],
            ["picked", *(cell.rate("pick_rate") for cell in cells)],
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
