"""Writing CSV in which text stays text when a spreadsheet opens it."""

import csv
import io
import re
from collections.abc import Iterable
from pathlib import Path

from ..storage import write_file
from .place import FilePath

# Guarding text that already looks guarded lets the reader take exactly one apostrophe off.
FORMULA = re.compile(r"'*(?:[\t\r\n]|\s*[=+\-@])")


def as_text_cell(text: str) -> str:
    """Keep a spreadsheet from running some text as a formula.

    Args:
        text: What the cell should show.

    Returns:
        The text, behind an apostrophe if it begins like a formula.

    Example:
        >>> from cardclash.envs.userfiles import as_text_cell
        >>> print(as_text_cell("=1+1"))
        '=1+1
    """
    return f"'{text}" if FORMULA.match(text) else text


def from_text_cell(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and FORMULA.match(cell) else cell


def csv_text(rows: Iterable[Iterable[object]]) -> str:
    """Turn rows into CSV in which text stays text.

    Args:
        rows: The cells of each row. Strings go through `as_text_cell`, and numbers, negative ones
            too, are written as they are.

    Returns:
        The CSV.

    Example:
        >>> from cardclash.envs.userfiles import csv_text
        >>> print(csv_text([["@home", -1]]).strip())
        '@home,-1
    """
    text = io.StringIO()
    csv.writer(text).writerows(
        [as_text_cell(cell) if isinstance(cell, str) else cell for cell in row] for row in rows
    )
    return text.getvalue()


def write_csv(path: FilePath, rows: Iterable[Iterable[object]]) -> None:
    """Write a CSV file that spreadsheets open correctly.

    It begins with a byte order mark, without which Excel garbles `é` and `♂`.

    Args:
        path: The file, which is replaced if it exists.
        rows: The cells of each row. Strings go through `as_text_cell`, and numbers, negative ones
            too, are written as they are.

    Example:
        >>> from cardclash.envs.userfiles import read_text, write_csv
        >>> write_csv("team.csv", [["Nidoran♂", 9]])
        >>> read_text("team.csv").strip()
        'Nidoran♂,9'
    """
    write_file(Path(path), csv_text(rows).encode("utf-8-sig"))
