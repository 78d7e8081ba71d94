"""Tables as spreadsheets save them."""

import csv
import io
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

from .names import fold
from .numbers import parse_number, parse_whole
from .place import FilePath, Place, quoted
from .spreadsheets import from_text_cell
from .text import check_format_line, read_text

#: Each column's name, with the other headers that mean the same.
Columns = Mapping[str, Sequence[str]]

# In a tie the rarer one wins: a semicolon file may well have a comma in every row.
SEPARATORS = "\t;|,"
SEPARATOR_LINE = re.compile(r'"?sep=(.)"?[,;\t ]*(?=\n|$)', re.IGNORECASE)
# A lone `#` heads a column of numbers, and `#25` is one of them. Fences come with pasted text.
# A spreadsheet's `#REF!` is a wrong value, which must not hide its row.
COMMENT = re.compile(r"#(?!\d|$|N/A\b|[A-Z/0]+[!?](?:\W|$))|//|```")
ROWS_TO_SNIFF = 200
MAX_TITLE_ROWS = 50
MAX_ROWS = 5_000


@dataclass(frozen=True)
class Row:
    """A table's row. A column that the file lacks reads as empty."""

    place: Place
    cells: Mapping[str, str]

    def __getitem__(self, column: str) -> str:
        return self.cells.get(column, "")

    def whole(self, column: str, low: int, high: int, default: int | None = None) -> int:
        if not self[column] and default is not None:
            return default
        return parse_whole(self[column], column, self.place, low, high)

    def number(self, column: str, low: float, high: float, default: float | None = None) -> float:
        if not self[column] and default is not None:
            return default
        return parse_number(self[column], column, self.place, low, high)


def _sniff_separator(text: str) -> str:
    def rows_split_by(separator: str) -> int:
        count = 0
        with suppress(csv.Error):
            rows = filter(None, csv.reader(io.StringIO(text), delimiter=separator))
            for cells in islice(rows, ROWS_TO_SNIFF):
                count += len(cells) > 1 and not COMMENT.match(cells[0])
        return count

    return max(SEPARATORS, key=rows_split_by)


def csv_rows(text: str, file: FilePath) -> Iterator[tuple[Place, list[str]]]:
    """Each row that is neither blank nor a comment, trimmed and without empty cells at its end."""
    if declared := SEPARATOR_LINE.match(text):
        separator, text = declared[1], text[declared.end() :]
    else:
        separator = _sniff_separator(text)
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    line = 1
    try:
        for raw in reader:
            first, line = line, reader.line_num + 1
            if line > first + 1 and _ends_inside_quotes(text, raw):
                raise Place(file, first).error("a quotation mark here is never closed")
            cells = [from_text_cell(cell.strip()) for cell in raw]
            while cells and not cells[-1]:
                cells.pop()
            if cells and cells != ["#"] and not COMMENT.match(raw[0].strip()):
                yield Place(file, first), cells
    except csv.Error as problem:
        raise Place(file, line).error(f"this row cannot be read ({problem})") from None


def _ends_inside_quotes(text: str, cells: Sequence[str]) -> bool:
    """An open quotation mark swallows the rest of the file, which `csv` lets pass."""
    return "\n" in cells[-1] and text.endswith(f'"{cells[-1]}')


def find_header(
    cells: Sequence[str], columns: Columns, required: Collection[str]
) -> list[str | None] | None:
    """The column that each cell names, if the row has all the required ones."""
    meanings = {fold(alias): name for name in columns for alias in (name, *columns[name])}
    header = [meanings.get(fold(cell)) for cell in cells]
    return header if any(header) and set(required) <= set(header) else None


def parse_table(
    text: str,
    file: FilePath,
    columns: Columns,
    required: Collection[str],
    *,
    max_rows: int = MAX_ROWS,
    newest_format: int = 1,
) -> list[Row]:
    """The rows under the header. Above it may stand titles and a line like `format,1`."""
    rows = csv_rows(text, file)
    header = _skip_to_header(rows, file, columns, required, newest_format)
    table: list[Row] = []
    for place, cells in rows:
        if len(cells) > len(header):
            raise place.error(
                f"this row has {len(cells)} cells and the header {len(header)}; "
                "put quotation marks around a cell that contains the separator"
            )
        row = Row(place, {name: cell for name, cell in zip(header, cells, strict=False) if name})
        if _repeats_header(row, columns):
            continue
        if len(table) == max_rows:
            raise place.error(f"the table has more than the limit of {max_rows:,} rows")
        table.append(row)
    return table


def _skip_to_header(
    rows: Iterator[tuple[Place, list[str]]],
    file: FilePath,
    columns: Columns,
    required: Collection[str],
    newest_format: int,
) -> list[str | None]:
    nearest, missing = Place(file), list(required)
    for place, cells in islice(rows, MAX_TITLE_ROWS):
        if check_format_line(" ".join(cells), place, newest_format):
            continue
        header = find_header(cells, columns, ()) or []
        lacking = [name for name in required if name not in header]
        if header and not lacking:
            _check_header(place, cells, header, columns)
            return header
        if len(lacking) < len(missing):
            nearest, missing = place, lacking
    if nearest.line is None:
        raise nearest.error(f"no header row with the columns {', '.join(required or columns)}")
    raise nearest.error(f"the header has no column {', '.join(missing)}")


def _check_header(
    place: Place, cells: Sequence[str], header: Sequence[str | None], columns: Columns
) -> None:
    for name in columns:
        if header.count(name) > 1:
            raise place.error(f"the header has more than one column for {name}")
    ignored = [quoted(cell) for cell, name in zip(cells, header, strict=True) if cell and not name]
    if ignored:
        place.note(f"ignored {', '.join(ignored)}; the columns are {', '.join(columns)}")


def _repeats_header(row: Row, columns: Columns) -> bool:
    """Exports that were pasted together have one header each."""
    return len(row.cells) > 1 and all(
        fold(cell) in map(fold, (name, *columns[name])) for name, cell in row.cells.items()
    )


def read_table(
    path: FilePath,
    columns: Columns,
    required: Collection[str],
    *,
    max_rows: int = MAX_ROWS,
    newest_format: int = 1,
) -> list[Row]:
    text = read_text(path)
    return parse_table(
        text, path, columns, required, max_rows=max_rows, newest_format=newest_format
    )
