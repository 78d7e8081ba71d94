"""What all reports share: printed tables, pages, and how a figure is written."""

import io
from collections.abc import Sequence
from typing import Any

import numpy as np
from rich.box import Box
from rich.cells import cell_len
from rich.console import Console
from rich.table import Table
from rich.text import Text

from ...envs.errors import printable

#: Only a rule under the header, in characters that every console and file can take.
HEADER_RULE = Box("    \n    \n -  \n" + "    \n" * 5, ascii=True)
#: The width of a pipe or a file, in which a row always stays one line.
UNLIMITED = 10**6
INTERVAL_KEYS = {
    "mean_return": "return_ci95",
    "adjusted_score": "adjusted_ci95",
    "adjusted_return": "adjusted_return_ci95",
    "difference": "difference_ci95",
    "pick_rate": "pick_ci95",
}


def table(rows: Sequence[Sequence[str]], text_columns: int = 1) -> str:
    """The first row is the header. The first `text_columns` align left and the others right.

    In a terminal that is too narrow, cells wrap between their words, and nothing is cut off.
    """
    header, *body = cells = [[printable(cell) for cell in row] for row in rows]
    widths, padding = _fitted(list(zip(*cells, strict=True)))
    laid_out = Table(box=HEADER_RULE, show_edge=False, padding=(0, padding, 0, 0))
    for place, title in enumerate(header):
        justify: Any = "left" if place < text_columns else "right"
        laid_out.add_column(Text(title), justify=justify, width=widths[place])
    for row in body:
        laid_out.add_row(*map(Text, row))
    written = io.StringIO()
    console = Console(file=written, width=UNLIMITED, force_terminal=False, force_jupyter=False)
    console.print(laid_out)
    return "\n".join(line.rstrip() for line in written.getvalue().splitlines())


def _fitted(columns: list[tuple[str, ...]]) -> tuple[list[int], int]:
    """The columns' widths and their padding. Rich's own fitting would cut figures short."""
    output, widths = Console(), [max(map(cell_len, each)) for each in columns]
    available = output.width if output.file.isatty() else UNLIMITED
    if sum(widths) + 2 * len(columns) <= available:
        return widths, 1
    longest_words = [max(map(cell_len, " ".join(each).split(" "))) for each in columns]
    spare = np.subtract(widths, longest_words)
    while spare.any() and spare.sum() + sum(longest_words) + len(columns) - 1 > available:
        spare[spare.argmax()] -= 1
    return (longest_words + spare).tolist(), 0


def render(template: str, **values: Any) -> str:
    """One of the pages in this folder. Every value stays text."""
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, "pages"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
    )
    return environment.get_template(template).render(**values)


def interval(bounds: Sequence[float], digits: int = 3) -> str:
    return f"[{bounds[0]:.{digits}f}, {bounds[1]:.{digits}f}]"


def estimate(found: dict[str, Any] | None, key: str, digits: int = 3) -> str:
    """A figure and its interval, or a dash where there is none."""
    if not found:
        return "-"
    return f"{found[key]:.{digits}f} {interval(found[interval_key(key)], digits)}"


def interval_key(key: str) -> str:
    return INTERVAL_KEYS.get(key, "ci95")


def headline_figure(result: dict[str, Any]) -> tuple[str, str]:
    """The key of the figure that matters in this game, and its title."""
    return ("mean_return", "mean return") if result.get("pays_amounts") else ("score", "score")


def judged_by(judge: dict[str, Any]) -> str:
    if judge["exact"]:
        return "the solver, whose figures are exact"
    kind = "rough, as it does not suit these options" if judge.get("doubtful") else "estimates"
    return f"the value network of {judge['name']}, whose figures are {kind}"


def even_figure(result: dict[str, Any], players: int) -> float:
    """The headline figure of a seat that does no better or worse than the others."""
    return 0 if result.get("pays_amounts") else 1 / players
