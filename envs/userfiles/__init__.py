"""Reading the files that people type, export and save, and saying where one is wrong."""

from .documents import parse_json, parse_toml, read_json, read_toml
from .names import NameIndex, fold
from .numbers import parse_number, parse_whole
from .place import FilePath, Place, quoted
from .sources import split_sources, two_sources
from .spreadsheets import as_text_cell, csv_text, write_csv
from .tables import Row, csv_rows, find_header, parse_table, read_table
from .text import MAX_BYTES, check_format_line, is_file, numbered_lines, read_text, without_files
from .workbooks import Sheet, read_one_sheet, read_sheets

__all__ = [
    "MAX_BYTES",
    "FilePath",
    "NameIndex",
    "Place",
    "Row",
    "Sheet",
    "as_text_cell",
    "check_format_line",
    "csv_rows",
    "csv_text",
    "find_header",
    "fold",
    "is_file",
    "numbered_lines",
    "parse_json",
    "parse_number",
    "parse_table",
    "parse_toml",
    "parse_whole",
    "quoted",
    "read_json",
    "read_one_sheet",
    "read_sheets",
    "read_table",
    "read_text",
    "read_toml",
    "split_sources",
    "two_sources",
    "without_files",
    "write_csv",
]
