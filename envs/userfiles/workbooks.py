"""Excel workbooks. Each sheet becomes tab-separated text, which is then read like any file's."""

import csv
import io
import re
import warnings
import zipfile
from collections.abc import Container, Iterator
from typing import Any, NamedTuple

from ..errors import CardclashError
from .place import FilePath, Place, quoted
from .text import INVISIBLE, MAX_BYTES, decode, read_bytes

ZIP_SIGNATURE = b"PK\x03\x04"
MAX_UNPACKED_BYTES = 10_000_000
MAX_SHEETS = 20
MAX_FILLED_ROWS = 10_000
# Empty cells and rows count too: one formatted cell far away takes no room, but takes time.
MAX_CELLS = 1_200_000
# What a count, a level or a card's statistic looks like at either end of a cell.
SMALL_NUMBER = re.compile(r"^x?\d{1,3}x?(?:[\s,;]|$)|[\s,;x]\d{1,3}$", re.IGNORECASE)


class Sheet(NamedTuple):
    """One sheet of a workbook, or the whole of a text file.

    Attributes:
        name: The sheet's name. It is empty for a text file.
        file: What to call it in a message.
        text: Its text. In a workbook's, a line is a row and tabs separate the cells.

    Example:
        >>> from cardclash.envs.userfiles import Sheet
        >>> Sheet("Red", "teams.xlsx, sheet 'Red'", "Onix\\t12").text.split()
        ['Onix', '12']
    """

    name: str
    file: FilePath
    text: str


def read_sheets(path: FilePath, names: Container[str] = ()) -> list[Sheet]:
    """Read an `.xlsx` workbook or a text file, whichever the file turns out to be.

    Args:
        path: The file.
        names: The names of cards. Among several sheets, one that holds neither such a name nor
            a number is taken for remarks, and is left out with a note.

    Returns:
        The sheets that may hold cards, of which there is at least one.

    Example:
        >>> from cardclash.envs.userfiles import read_sheets, write_csv
        >>> write_csv("team.csv", [["Onix", 12]])
        >>> [sheet.text.strip() for sheet in read_sheets("team.csv")]
        ['Onix,12']
    """
    place = Place(path)
    content = read_bytes(place)
    if not content.startswith(ZIP_SIGNATURE):
        return [Sheet("", path, decode(content, place))]
    filled = _read_workbook(content, place)
    if not filled:
        raise place.error("the workbook is empty")
    kept = [name for name, rows in filled.items() if _may_hold_cards(rows, names)] or list(filled)
    for name in filled:
        if name not in kept:
            place.note(f"left out the sheet {quoted(name)}, which holds no cards")
    return [Sheet(name, _label(place, name), _as_text(filled[name])) for name in kept]


def read_one_sheet(path: FilePath, what: str, names: Container[str] = ()) -> Sheet:
    """Read a file that holds one thing, such as a deck, and refuse a workbook that holds more.

    Args:
        path: An `.xlsx` workbook or a text file.
        what: The word for that thing, for the error.
        names: The names of cards, as for `read_sheets`.

    Returns:
        The only sheet that may hold cards.

    Example:
        >>> from cardclash.envs.userfiles import read_one_sheet, write_csv
        >>> write_csv("team.csv", [["Onix", 12]])
        >>> read_one_sheet("team.csv", "team").text.strip()
        'Onix,12'
    """
    sheets = read_sheets(path, names)
    if len(sheets) > 1:
        listed = ", ".join(quoted(sheet.name) for sheet in sheets)
        raise Place(path).error(
            f"the sheets {listed} could each hold a {what}; keep one in each workbook"
        )
    return sheets[0]


def _label(place: Place, sheet: str) -> str:
    return f"{place}, sheet {quoted(sheet)}"


def _may_hold_cards(rows: dict[int, list[str]], names: Container[str]) -> bool:
    cells = (cell for row in rows.values() for cell in row if cell)
    return any(SMALL_NUMBER.search(cell) or cell in names for cell in cells)


def _as_text(rows: dict[int, list[str]]) -> str:
    """Empty rows stay, so that a line's number is the row's."""
    text = io.StringIO()
    writer = csv.writer(text, delimiter="\t", lineterminator="\n")
    writer.writerows(rows.get(number, ()) for number in range(1, max(rows) + 1))
    return text.getvalue()


def _read_workbook(content: bytes, place: Place) -> dict[str, dict[int, list[str]]]:
    """The rows that are not empty, by their sheet and their number."""
    filled: dict[str, dict[int, list[str]]] = {}
    rows = letters = 0
    try:
        with warnings.catch_warnings():
            # openpyxl warns of each feature that it would lose in saving, which we never do.
            warnings.filterwarnings("ignore", module="openpyxl")
            for sheet, number, values in _filled_rows(content, place):
                rows += 1
                letters += sum(len(str(value)) for value in values if value is not None)
                if rows > MAX_FILLED_ROWS or letters > MAX_BYTES:
                    raise _too_large(place, f"{MAX_FILLED_ROWS:,} rows or {MAX_BYTES:,} letters")
                filled.setdefault(sheet, {})[number] = [_cell_text(value) for value in values]
    except CardclashError:
        raise
    except Exception:  # A damaged workbook fails with whatever its zip or XML reader raises.
        raise place.error(
            "this is a damaged workbook or another kind of zip archive; save it as .xlsx or CSV"
        ) from None
    return filled


def _filled_rows(content: bytes, place: Place) -> Iterator[tuple[str, int, list[Any]]]:
    from openpyxl import load_workbook  # Slow to import, and seldom needed.

    # `zipfile` never unpacks more than the size that an archive declares.
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise _too_large(place, f"{MAX_UNPACKED_BYTES // 10**6} MB when unpacked")
    # openpyxl gives either the formulas or their saved results.
    results = load_workbook(io.BytesIO(content), read_only=True, data_only=True, keep_links=False)
    if len(results.worksheets) > MAX_SHEETS:
        raise _too_large(place, f"{MAX_SHEETS} sheets")
    formulas = load_workbook(io.BytesIO(content), read_only=True, keep_links=False)
    cells = 0
    for sheet, typed_sheet in zip(results.worksheets, formulas.worksheets, strict=True):
        both = zip(_all_rows(sheet), _all_rows(typed_sheet), strict=True)
        for number, (row, typed_row) in enumerate(both, 1):
            cells += len(row) or 1
            if cells > MAX_CELLS:
                raise _too_large(place, f"{MAX_CELLS:,} cells, empty ones included")
            if not row:
                continue
            for cell, typed in zip(row, typed_row, strict=True):
                # A result that is empty text has the type "str".
                if typed.data_type == "f" and cell.value is None and cell.data_type != "str":
                    raise Place(_label(place, sheet.title)).error(
                        f"the formula in {typed.coordinate} has no saved result; "
                        "open the workbook in a spreadsheet program and save it again"
                    )
            values = [cell.value for cell in row]
            while values and values[-1] in (None, ""):
                values.pop()
            if values:
                yield sheet.title, number, values


def _all_rows(sheet: Any) -> Any:
    sheet.reset_dimensions()  # Some programs declare a smaller size than the sheet has.
    return sheet.iter_rows()


def _too_large(place: Place, limit: str) -> CardclashError:
    return place.error(f"the workbook is larger than the limit of {limit}")


def _cell_text(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, float):
        return f"{value:.15g}"  # The digits that a spreadsheet shows.
    return " ".join(INVISIBLE.sub("", str(value)).split())
