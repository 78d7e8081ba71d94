"""Tables and lists as people and spreadsheets save them, and CSV that is safe to open."""

import csv
import io
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

from ..storage import check_format
from .names import fold
from .place import FilePath, Place, quoted

#: Each column's name, with the other headings that mean the same.
Columns = Mapping[str, Sequence[str]]

FORMAT = 1
MAX_LINES, MAX_TITLE_ROWS, MAX_ROWS = 100_000, 50, 5_000
MAX_COLUMNS = 16_384  # As many as a spreadsheet has.
LONGEST_HEADER = 2_000
COUNT_HEADINGS = ("count", "quantity", "qty", "copies", "amount")

SEPARATORS = ",;\t|"
CELL = re.compile(f"[^{SEPARATORS}]+")
SEPARATOR_LINE = re.compile(r'"?sep=(.)"?[,;\t ]*(?=\n|$)', re.IGNORECASE)
FORMAT_LINE = re.compile(r"\W*format(?:[ _]?version)?\W+(\d{1,9})(?:[.,]0+)?\W*", re.IGNORECASE)
# A `#` before a digit is a card's number, as in `Charmander #46`.
COMMENT = re.compile(r"(?:^|\s)(?:#(?!\d)|//)")
# A lone `#` heads a column, and `#REF!` is a wrong value, which must not hide its row.
COMMENT_CELL = re.compile(r"#(?!\d|$|N/A\b|[A-Z/0]+[!?](?:\W|$))|//")
TOTAL = re.compile(
    r"[\W\d]*(?:(?:grand |sub)?totals?|sum|average)"
    r"(?:[\W\d]|cards?|count|levels?|pok[eé]mon|mobs|abilities|items)*",
    re.IGNORECASE,
)
# Guarding text that already looks guarded lets the reader take exactly one apostrophe off.
FORMULA = re.compile(r"'*(?:[\t\r\n]|\s*[=+\-@])")


@dataclass(frozen=True)
class Row:
    """A row of a table, or an object of a document. A column that it lacks reads as empty."""

    place: Place
    cells: Mapping[str, Any]
    #: The heading and the cell of each column that the reader does not know.
    others: Sequence[tuple[str, Any]]

    def __getitem__(self, column: str) -> Any:
        return self.cells.get(column, "")

    def refuse_copies(self, what: str) -> None:
        """Raise an error if the row gives a count, in a table where each row is one `what`."""
        for heading, cell in self.others:
            if fold(heading) in COUNT_HEADINGS and not re.fullmatch(r"('?1([.,]0+)?)?", cell):
                raise self.place.error(
                    f"each row is one {what}, so {heading} cannot be {quoted(cell)}; "
                    "write a row for each, and remove that column"
                )


class Sheet:
    """What a text file or one sheet of a workbook says, without blank rows, rules and fences.

    A list is read from its `lines`, and a table from its `rows` of cells, which leave out comments.
    """

    def __init__(
        self, file: FilePath, rows: Iterable[tuple[int, list[str]]], name: str = ""
    ) -> None:
        self.file, self.name = file, name
        self.lines: list[tuple[Place, str]] = []
        self.rows: list[tuple[Place, list[str]]] = []
        for number, raw in rows:
            place, line = Place(file, number), "\t".join(raw).strip()
            if len(raw) > MAX_COLUMNS:
                raise place.error(f"a row has at most {MAX_COLUMNS:,} cells")
            if version := FORMAT_LINE.fullmatch(without_comment(line)):
                check_format(f"{place}: the file", int(version[1]), FORMAT)
            elif re.search(r"\w", line) and not line.startswith("```"):
                self.lines.append((place, line))
                cells = [_unguarded(cell.strip()) for cell in raw]
                while not cells[-1]:
                    cells.pop()
                if not COMMENT_CELL.match(cells[0]):
                    self.rows.append((place, cells))

    def header(self, columns: Columns) -> tuple[Place, list[str]]:
        """Of the first rows, the one that names the most columns."""
        rows = [(Place(self.file), []), *self.rows[:MAX_TITLE_ROWS]]
        return max(rows, key=lambda row: len(set(find_columns(row[1], columns)) - {None}))

    def named(self, columns: Columns) -> set[str]:
        """The columns that the header names. With fewer than two, the sheet is a list."""
        return set(filter(None, find_columns(self.header(columns)[1], columns)))

    def table(
        self,
        columns: Columns,
        required: Collection[str],
        max_rows: int = MAX_ROWS,
        is_entry: Callable[[list[str]], bool] | None = None,
    ) -> list[Row]:
        """The rows under the header. `is_entry` tells a misplaced row above it from a title."""
        top, headings = self.header(columns)
        names = find_columns(headings, columns)
        _check_header(top, headings, names, columns, required)
        start = self.rows.index((top, headings))
        for place, cells in self.rows[:start]:
            if _fills_the_columns(cells, names, required) or (is_entry and is_entry(cells)):
                raise place.error(
                    "this row stands above the header; move it below, or begin it with # if it is "
                    "a title"
                )
        table: list[Row] = []
        for place, cells in self.rows[start + 1 :]:
            if len(cells) > len(names):
                raise place.error(
                    f"this row has {len(cells)} cells and the header {len(names)}; "
                    "put quotation marks around a cell that contains the separator"
                )
            row = _row(place, names, headings, cells)
            # Exports that were pasted together have one header each.
            is_header = find_columns(row.cells.values(), columns) == list(row.cells)
            if (is_header and len(row.cells) > 1) or TOTAL.fullmatch(" ".join(cells)):
                continue
            if len(table) == max_rows:
                raise place.error(f"the table has more than the limit of {max_rows:,} rows")
            table.append(row)
        return table


def text_sheet(text: str, file: FilePath, columns: Columns, name: str = "") -> Sheet:
    """A table is cut into cells. In a list, which has no header, each line is one cell."""
    # A spreadsheet may end in any number of empty rows.
    count = text.rstrip(f" \n{SEPARATORS}").count("\n") + 1
    if count > MAX_LINES:
        raise Place(file).error(f"a list or a table has at most {MAX_LINES:,} lines")
    lines = text.split("\n", count)[:count]
    if declared := SEPARATOR_LINE.match(text):
        return Sheet(file, _csv_rows(["", *lines[1:]], declared[1], file), name)
    if not (header := _header_text(lines, columns)):
        return Sheet(file, enumerate(([line] for line in lines), 1), name)

    import clevercsv  # Slow to import, and most commands read no table.

    dialect = clevercsv.Detector().detect(header, SEPARATORS)
    if dialect is None or not dialect.delimiter:
        raise Place(file).error("the separator is in doubt; name it in a first line such as sep=;")
    return Sheet(file, _csv_rows(lines, dialect.delimiter, file), name)


def _header_text(lines: list[str], columns: Columns) -> str:
    """The header from its first known heading to its last, or nothing if no line has two."""
    meanings, best = _meanings(columns), list[re.Match[str]]()
    filled = (line[:LONGEST_HEADER].replace('"', "") for line in lines if re.search(r"\w", line))
    rows = (
        line for line in filled if not COMMENT_CELL.match(re.split(r"[,;\t|]", line)[0].strip())
    )
    for line in islice(rows, MAX_TITLE_ROWS):
        known = [cell for cell in CELL.finditer(line) if _key(cell[0]) in meanings]
        best = max(best, known, key=len)
    return best[0].string[best[0].start() : best[-1].end()] if len(best) > 1 else ""


def _csv_rows(lines: list[str], separator: str, file: FilePath) -> Iterator[tuple[int, list[str]]]:
    # An open quotation mark swallows the rest, and so also the empty line that is added here.
    text = io.StringIO("\n".join(lines) + "\n\n")
    reader, first = csv.reader(text, delimiter=separator, skipinitialspace=True), 1
    try:
        for cells in reader:
            if cells and reader.line_num > len(lines):
                raise Place(file, first).error("a quotation mark here is never closed")
            yield first, cells
            first = reader.line_num + 1
    except csv.Error as problem:
        raise Place(file, first).error(f"this row cannot be read ({problem})") from None


def without_comment(line: str) -> str:
    return COMMENT.split(line, maxsplit=1)[0].strip()


def _key(heading: str) -> str:
    """A heading such as `#` has no letters, and yet is not blank."""
    return fold(heading) or heading.strip()


def _meanings(columns: Columns) -> dict[str, str]:
    return {_key(alias): name for name in columns for alias in (name, *columns[name])}


def find_columns(headings: Iterable[object], columns: Columns) -> list[str | None]:
    """The column that each heading names, or None for an unknown one."""
    meanings = _meanings(columns)
    return [meanings.get(_key(str(heading))) for heading in headings]


def mapping_row(fields: Mapping[Any, Any], columns: Columns, place: Place) -> Row:
    """An object as a row, whose keys are the headings."""
    return _row(place, find_columns(fields, columns), map(str, fields), fields.values())


def _row(
    place: Place, names: list[str | None], headings: Iterable[str], cells: Iterable[Any]
) -> Row:
    labelled = list(zip(names, headings, cells, strict=False))
    known = {name: cell for name, _, cell in labelled if name}
    return Row(place, known, [(heading, cell) for name, heading, cell in labelled if not name])


def _check_header(
    place: Place,
    headings: list[str],
    names: list[str | None],
    columns: Columns,
    required: Collection[str],
) -> None:
    if not headings:
        raise place.error(f"no header row with the columns {', '.join(required)}")
    if missing := [name for name in required if name not in names]:
        raise place.error(f"the header has no column {', '.join(missing)}")
    for name in columns:
        if names.count(name) > 1:
            raise place.error(f"the header has more than one column for {name}")
    ignored = [
        quoted(cell) for cell, name in zip(headings, names, strict=True) if cell and not name
    ]
    if ignored:
        place.note(f"ignored {', '.join(ignored)}; the columns are {', '.join(columns)}")


def _fills_the_columns(
    cells: list[str], names: list[str | None], required: Collection[str]
) -> bool:
    filled = {name: cell for name, cell in zip(names, cells, strict=False) if name and cell}
    has_number = any(cell.isdigit() and len(cell) <= 3 for cell in filled.values())
    return len(filled) >= 3 and has_number and set(required) <= filled.keys()


def _guarded(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and FORMULA.match(cell) else cell


def _unguarded(cell: str) -> str:
    return cell.removeprefix("'") if FORMULA.match(cell) else cell


def csv_text(rows: Iterable[Iterable[object]]) -> str:
    """CSV in which text that begins like a formula gets an apostrophe, and so stays text."""
    text = io.StringIO()
    csv.writer(text).writerows(map(_guarded, row) for row in rows)
    return text.getvalue()
