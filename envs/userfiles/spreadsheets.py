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
    return f"'{text}" if FORMULA.match(text) else text


def from_text_cell(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and FORMULA.match(cell) else cell


def csv_text(rows: Iterable[Iterable[object]]) -> str:
    """Strings are guarded. Numbers, negative ones too, are written as they are."""
    text = io.StringIO()
    csv.writer(text).writerows(
        [as_text_cell(cell) if isinstance(cell, str) else cell for cell in row] for row in rows
    )
    return text.getvalue()


def write_csv(path: FilePath, rows: Iterable[Iterable[object]]) -> None:
    """With a byte order mark, without which Excel garbles `é` and `♂`."""
    write_file(Path(path), csv_text(rows).encode("utf-8-sig"))
