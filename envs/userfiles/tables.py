"""Tables as spreadsheets save them."""

import csv
import io
import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

from .names import fold
from .numbers import parse_number, parse_whole
from .place import FilePath, Place, quoted
from .spreadsheets import from_text_cell
from .text import check_format_line
from .workbooks import read_sheets

#: Each column's name, with the other headers that mean the same.
Columns = Mapping[str, Sequence[str]]

# In a tie the rarer one wins: a semicolon file may well have a comma in every row.
SEPARATORS = "\t;|,"
CELL = re.compile(f"[^{SEPARATORS}]+")
SEPARATOR_LINE = re.compile(r'"?sep=(.)"?[,;\t ]*(?=\n|$)', re.IGNORECASE)
# A lone `#` heads a column of numbers, and `#25` is one of them. Fences come with pasted text.
# A spreadsheet's `#REF!` is a wrong value, which must not hide its row.
COMMENT = re.compile(r"#(?!\d|$|N/A\b|[A-Z/0]+[!?](?:\W|$))|//|```")
TOTAL = re.compile(
    r"[\W\d]*(?:(?:grand |sub)?totals?|sum|average)"
    r"(?:[\W\d]|cards?|count|levels?|pok[eé]mon|mobs|abilities|items)*",
    re.IGNORECASE,
)
LONGEST_HEADER = 2_000
COUNT_HEADINGS = ("count", "quantity", "qty", "copies", "amount")
MAX_TITLE_ROWS = 50
MAX_ROWS = 5_000
MAX_COLUMNS = 16_384  # As many as a spreadsheet has.


@dataclass(frozen=True)
class Row:
    """One row of a table. `row["level"]` is a cell's text, or empty if there is no such column.

    Attributes:
        place: Where the row stands.
        cells: Its cells by the names of their columns.
        others: The heading and the cell of each column that the reader does not know.

    Example:
        >>> from cardclash.envs.userfiles import Place, Row
        >>> row = Row(Place("team.csv", 2), {"name": "Onix", "level": "12"})
        >>> row["name"], row.whole("level", 1, 100)
        ('Onix', 12)
    """

    place: Place
    cells: Mapping[str, str]
    others: tuple[tuple[str, str], ...] = ()

    def __getitem__(self, column: str) -> str:
        return self.cells.get(column, "")

    def whole(self, column: str, low: int, high: int, default: int | None = None) -> int:
        """Read a cell as a whole number.

        Args:
            column: The column's name.
            low: The least value allowed.
            high: The greatest value allowed.
            default: What an empty cell means. Without it, an empty cell is an error.

        Returns:
            The number.
        """
        if not self[column] and default is not None:
            return default
        return parse_whole(self[column], column, self.place, low, high)

    def number(self, column: str, low: float, high: float, default: float | None = None) -> float:
        """Read a cell as a number that may have decimals.

        Args:
            column: The column's name.
            low: The least value allowed.
            high: The greatest value allowed.
            default: What an empty cell means. Without it, an empty cell is an error.

        Returns:
            The number.
        """
        if not self[column] and default is not None:
            return default
        return parse_number(self[column], column, self.place, low, high)

    def refuse_copies(self, what: str) -> None:
        """Raise an error if the row gives a count, in a table where each row is a single thing.

        Args:
            what: The word for that thing.
        """
        for heading, cell in self.others:
            if fold(heading) in COUNT_HEADINGS and not re.fullmatch(r"('?1([.,]0+)?)?", cell):
                raise self.place.error(
                    f"each row is one {what}, so {heading} cannot be {quoted(cell)}; "
                    "write a row for each, and remove that column"
                )


def _header_sample(text: str, columns: Columns) -> str:
    """The header's known headings with what follows each, or else the line with the most cells.

    Titles, short rows, decimal commas and remarks would all mislead the sniffer.
    """
    filled = (line[:LONGEST_HEADER] for line in io.StringIO(text) if line.strip(" \n\t;|,"))
    lines = list(islice((line for line in filled if not _is_comment(line)), MAX_TITLE_ROWS))
    meanings, sample, most = _meanings(columns), "", 1
    for line in lines:
        known = [cell for cell in CELL.finditer(line) if _key(cell[0]) in meanings]
        if len(known) > most:
            sample = "".join(line[cell.start() : cell.end() + 1] for cell in known)
            most = len(known)
    return sample or max(lines, key=lambda line: len(CELL.findall(line)), default="")


def _is_comment(line: str) -> bool:
    first = CELL.match(line)
    return first is not None and COMMENT.match(first[0].strip(' "\n')) is not None


def _separator(sample: str) -> str:
    sniffer = csv.Sniffer()
    sniffer.preferred = list(SEPARATORS)
    try:
        return sniffer.sniff(sample, SEPARATORS).delimiter
    except csv.Error:
        return ","  # There is only one column.


def csv_rows(
    text: str, file: FilePath, columns: Columns | None = None
) -> Iterator[tuple[Place, list[str]]]:
    """Split a table's text at its commas, semicolons, tabs or bars.

    Args:
        text: The table. A first line such as `sep=:` names another separator.
        file: What to call the file in a message.
        columns: The columns to expect, which tell the header from a title.

    Returns:
        The place and the trimmed cells of each row that is neither blank nor a comment, without
        the empty cells at its end.

    Example:
        >>> from cardclash.envs.userfiles import csv_rows
        >>> [cells for _, cells in csv_rows("Onix; 12;;", "team.csv")]
        [['Onix', '12']]
    """
    if declared := SEPARATOR_LINE.match(text):
        separator, text = declared[1], text[declared.end() :]
    else:
        separator = _separator(_header_sample(text, columns or {}))
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    line = 1
    try:
        for raw in reader:
            first, line = line, reader.line_num + 1
            if line > first + 1 and _ends_inside_quotes(text, raw):
                raise Place(file, first).error("a quotation mark here is never closed")
            if len(raw) > MAX_COLUMNS:
                raise Place(file, first).error(f"a row has at most {MAX_COLUMNS:,} cells")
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


def _key(heading: str) -> str:
    """A heading such as `#` has no letters, and yet is not blank."""
    return fold(heading) or heading.strip(' "\n')


def _meanings(columns: Columns) -> dict[str, str]:
    return {_key(alias): name for name in columns for alias in (name, *columns[name])}


def find_header(
    cells: Sequence[str], columns: Columns, required: Collection[str]
) -> list[str | None] | None:
    """Read a row as a header.

    Args:
        cells: The row.
        columns: Each column's name, with the other headings that mean the same.
        required: The columns that a header must have.

    Returns:
        The column that each cell names, with None for an unknown one. The whole result is None if
        the row names no column or lacks a required one.

    Example:
        >>> from cardclash.envs.userfiles import find_header
        >>> find_header(["Lv.", "Notes"], {"level": ["lv"]}, ["level"])
        ['level', None]
    """
    meanings = _meanings(columns)
    header = [meanings.get(_key(cell)) for cell in cells]
    return header if any(header) and set(required) <= set(header) else None


def parse_table(
    text: str,
    file: FilePath,
    columns: Columns,
    required: Collection[str],
    *,
    max_rows: int = MAX_ROWS,
    newest_format: int = 1,
    is_entry: Callable[[list[str]], bool] | None = None,
) -> list[Row]:
    """Read the rows under a table's header. Above it may stand titles and a line like `format,1`.

    Args:
        text: The table.
        file: What to call the file in a message.
        columns: Each column's name, with the other headings that mean the same. Any other column
            gets a note.
        required: The columns that the header must have.
        max_rows: The most rows allowed.
        newest_format: The highest format version that the caller can read.
        is_entry: Says whether the cells of a row above the header are an entry, which is an
            error, and not a title. A row that fills three columns or more, among them the
            required ones and one with a number, always counts as an entry.

    Returns:
        The rows, in order.

    Example:
        >>> from cardclash.envs.userfiles import parse_table
        >>> columns = {"name": [], "level": ["lv"]}
        >>> [row] = parse_table("My team\\nName;Lv\\nOnix;12", "team.csv", columns, ["name"])
        >>> row.cells
        {'name': 'Onix', 'level': '12'}
    """
    rows = csv_rows(text, file, columns)
    headings, header, titles = _skip_to_header(rows, file, columns, required, newest_format)
    for place, cells in titles:
        if _fills_the_columns(cells, header, required) or (is_entry and is_entry(cells)):
            raise place.error(
                "this row stands above the header; move it below, or begin it with # if it is "
                "a title"
            )
    table: list[Row] = []
    for place, cells in rows:
        if len(cells) > len(header):
            raise place.error(
                f"this row has {len(cells)} cells and the header {len(header)}; "
                "put quotation marks around a cell that contains the separator"
            )
        labelled = list(zip(header, headings, cells, strict=False))
        row = Row(
            place,
            {name: cell for name, _, cell in labelled if name},
            tuple((heading, cell) for name, heading, cell in labelled if not name),
        )
        if _repeats_header(row, columns) or TOTAL.fullmatch(" ".join(cells)):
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
) -> tuple[list[str], list[str | None], list[tuple[Place, list[str]]]]:
    """The headings as written, the columns that they name, and the rows above them."""
    nearest, missing = Place(file), list(required)
    titles: list[tuple[Place, list[str]]] = []
    for place, cells in islice(rows, MAX_TITLE_ROWS):
        if check_format_line(" ".join(cells), place, newest_format):
            continue
        header = find_header(cells, columns, ()) or []
        lacking = [name for name in required if name not in header]
        if header and not lacking:
            _check_header(place, cells, header, columns)
            return cells, header, titles
        titles.append((place, cells))
        if len(lacking) < len(missing):
            nearest, missing = place, lacking
    if nearest.line is None:
        raise nearest.error(f"no header row with the columns {', '.join(required or columns)}")
    raise nearest.error(f"the header has no column {', '.join(missing)}")


def _fills_the_columns(
    cells: Sequence[str], header: Sequence[str | None], required: Collection[str]
) -> bool:
    filled = {name: cell for name, cell in zip(header, cells, strict=False) if name and cell}
    has_number = any(cell.isdigit() and len(cell) <= 3 for cell in filled.values())
    return len(filled) >= 3 and has_number and set(required) <= filled.keys()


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
    """Read a table from a CSV file, or from all the sheets of an `.xlsx` workbook.

    Args:
        path: The file.
        columns: Each column's name, with the other headings that mean the same.
        required: The columns that the header must have.
        max_rows: The most rows allowed in the file, or in each sheet.
        newest_format: The highest format version that the caller can read.

    Returns:
        The rows, as from `parse_table`.

    Example:
        >>> from cardclash.envs.userfiles import read_table, write_csv
        >>> write_csv("team.csv", [["Name", "Lv"], ["Onix", 12]])
        >>> read_table("team.csv", {"name": [], "level": ["lv"]}, ["name"])[0]["level"]
        '12'
    """
    rows: list[Row] = []
    for _, file, text in read_sheets(path):
        rows += parse_table(
            text, file, columns, required, max_rows=max_rows, newest_format=newest_format
        )
    return rows
