"""Excel workbooks."""

import io
import re
import warnings
import zipfile
from collections.abc import Container, Iterator

from ..errors import CardclashError
from .place import Place, quoted
from .tables import Columns, Sheet, text_sheet
from .text import INVISIBLE, MAX_BYTES

MAX_UNPACKED_BYTES = 10_000_000
MAX_SHEETS = 20
MAX_FILLED_ROWS = 10_000
# Empty cells and rows count too: one formatted cell far away takes no room, but takes time.
MAX_CELLS = 1_200_000
# What a count, a level or a card's statistic looks like at either end of a cell.
SMALL_NUMBER = re.compile(r"^x?\d{1,3}x?(?:[\s,;]|$)|[\s,;x]\d{1,3}$", re.IGNORECASE)
# Programs that do not calculate save such cells, and openpyxl would give them as empty ones.
# A result that is empty text has the type "str".
UNSAVED_FORMULA = re.compile(
    rb'<c r="(\w+)"(?![^<>]*"str")[^<>]*><f\b[^<]*(?:</f>)?(?:<v ?/>|<v></v>)?</c>'
)


def read_workbook(
    content: bytes, place: Place, columns: Columns, names: Container[str], titles: Container[str]
) -> list[Sheet]:
    """Among several sheets, one without a number, one of `names` or of `titles` holds remarks."""
    try:
        _check_archive(content, place)
        with warnings.catch_warnings():
            # openpyxl warns of each feature that it would lose in saving, which we never do.
            warnings.filterwarnings("ignore", module="openpyxl")
            filled = [sheet for sheet in _sheets(content, place, columns) if sheet.lines]
    except CardclashError:
        raise
    except Exception:  # A damaged workbook fails with whatever its zip or XML reader raises.
        raise place.error(
            "this is a damaged workbook or another kind of file; save it as .xlsx or CSV"
        ) from None
    if not filled:
        raise place.error("the workbook is empty")
    kept = [each for each in filled if each.name in titles or _may_hold_cards(each, names)]
    kept = kept or filled
    for sheet in filled:
        if sheet not in kept:
            place.note(f"left out the sheet {quoted(sheet.name)}, which holds no cards")
    return kept


def _may_hold_cards(sheet: Sheet, names: Container[str]) -> bool:
    cells = (cell for _, row in sheet.rows for cell in row if cell)
    return any(SMALL_NUMBER.search(cell) or cell in names for cell in cells)


def _check_archive(content: bytes, place: Place) -> None:
    # `zipfile` never unpacks more than the size that an archive declares.
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise _too_large(place, f"{MAX_UNPACKED_BYTES // 10**6} MB when unpacked")
        for part in archive.infolist():
            if unsaved := UNSAVED_FORMULA.search(archive.read(part)):
                raise place.error(
                    f"the formula in {unsaved[1].decode()} has no saved result; "
                    "open the workbook in a spreadsheet program and save it again"
                )


def _sheets(content: bytes, place: Place, columns: Columns) -> Iterator[Sheet]:
    from openpyxl import load_workbook  # Slow to import, and seldom needed.

    book = load_workbook(io.BytesIO(content), read_only=True, data_only=True, keep_links=False)
    if len(book.worksheets) > MAX_SHEETS:
        raise _too_large(place, f"{MAX_SHEETS} sheets")
    cells = filled = letters = 0
    for sheet in book.worksheets:
        sheet.reset_dimensions()  # Some programs declare a smaller size than the sheet has.
        rows = {}
        for number, values in enumerate(sheet.values, 1):
            cells += len(values) or 1
            if cells > MAX_CELLS:
                raise _too_large(place, f"{MAX_CELLS:,} cells, empty ones included")
            if size := sum(len(str(value)) for value in values if value is not None):
                filled, letters = filled + 1, letters + size
                if filled > MAX_FILLED_ROWS or letters > MAX_BYTES:
                    raise _too_large(place, f"{MAX_FILLED_ROWS:,} rows or {MAX_BYTES:,} letters")
                rows[number] = [_cell_text(value) for value in values]
        file = f"{place}, sheet {quoted(sheet.title)}"
        if any(any(row[1:]) for row in rows.values()):
            yield Sheet(file, rows.items(), sheet.title)
        else:  # A CSV file that was opened with the wrong separator has its lines in column A.
            lines = (rows.get(number, [""])[0] for number in range(1, max(rows, default=0) + 1))
            yield text_sheet("\n".join(lines), file, columns, sheet.title)


def _too_large(place: Place, limit: str) -> CardclashError:
    return place.error(f"the workbook is larger than the limit of {limit}")


def _cell_text(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, float):
        return f"{value:.15g}"  # The digits that a spreadsheet shows.
    return " ".join(INVISIBLE.sub("", str(value)).split())
