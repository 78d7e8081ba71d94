"""A balance study as a page: what to change, a plot of each kind, the cards, and the method."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

from ...envs.drawing.art import as_svg
from .balance import BLANK_CARD, TITLES, USES, Cell, game_table, heading, notes, sweep_table
from .balance_words import Result, points, rows_named, swept_cards
from .layout import estimate, even_figure, headline_figure, interval_key, render

#: The plots' axes end on a multiple of this part of a score.
AXIS_STEP = 0.05


class PlotRow(NamedTuple):
    name: str
    #: The figures that are marked, in the order of the plot's `legend`. One may be missing.
    marks: list[Result | None]
    #: The report's row, for its flag and its uses.
    row: Result


class Plot(NamedTuple):
    title: str
    legend: list[str]
    rows: list[PlotRow]
    even: float


def balance_html(result: Result) -> str:
    """One web page, which has no scripts and fetches nothing."""
    figure, plots = headline_figure(result)[0], list(_plots(result))
    last = result["settings"][-1]["components"] if not result.get("sweep") else {}
    return render(
        "balance.html",
        result=result,
        heading=heading(result),
        points=points(result),
        plots=[(plot, _axis(plot, figure)) for plot in plots if plot.rows],
        drawn={kind: [row for row in rows if "face" in row] for kind, rows in last.items()},
        game=sweep_table(result) if result.get("sweep") else game_table(result),
        notes=notes(result),
        can_tune=len(result["settings"]) == 1
        and not result.get("tuning")
        and _has_tunable_flags(last),
        has_blanks=any(each.get("blanks") for each in result["settings"]),
        uses=USES,
        figure=figure,
        bounds=interval_key(figure),
        estimate=estimate,
        difference=lambda row: Cell(row, figure).difference,
        as_svg=as_svg,
    )


def _has_tunable_flags(components: dict[str, list[Result]]) -> bool:
    rows = (row for listed in components.values() for row in listed)
    return any(row.get("numbers") and row["outlier"] in ("strong", "weak") for row in rows)


def _plots(result: Result) -> Iterator[Plot]:
    settings, title = result["settings"], headline_figure(result)[1]
    last, judges = settings[-1], list(filter(None, [result["agent"], result.get("judge")]))
    even = even_figure(result, last["players"])
    if result.get("sweep"):
        for kind, name in swept_cards(result):
            rows = [
                _judged(each["label"], row)
                for each in settings
                for row in rows_named(each, kind, name)
            ]
            yield Plot(f"{title} with {name}", judges, rows, even)
        return
    figure = headline_figure(result)[0]
    for kind, listed in last["components"].items():
        blank = last.get("blanks", {}).get(kind)
        if len(settings) == 1:
            legend = judges if any("second" in row for row in listed) else judges[:1]
            rows = [_judged(row["name"], row) for row in listed]
            rows += [_judged(BLANK_CARD, blank)] if blank else []
        else:
            legend, rows = [each["label"] for each in settings], []
            either = (row for each in settings for row in each["components"].get(kind, ()))
            for row in {row["name"]: row for row in either}.values():
                found = (rows_named(each, kind, row["name"]) for each in settings)
                rows.append(PlotRow(row["name"], [next(iter(each), None) for each in found], row))
        rows.sort(key=lambda each: -each.row[figure])
        yield Plot(TITLES[listed[0].get("method", "held")].format(title, kind), legend, rows, even)


def _judged(name: str, row: Result) -> PlotRow:
    return PlotRow(name, [row, row.get("second")], row)


def _axis(plot: Plot, figure: str) -> tuple[float, float]:
    marks: list[Any] = [mark for row in plot.rows for mark in row.marks if mark]
    ends = [plot.even, *(end for mark in marks for end in mark[interval_key(figure)])]
    low, high = math.floor(min(ends) / AXIS_STEP), math.ceil(max(ends) / AXIS_STEP)
    return low * AXIS_STEP, max(high, low + 1) * AXIS_STEP
