"""Reading the files that people type, export and save, and saying where one is wrong."""

from .formats import parse_json, read_toml
from .names import NameIndex, fold
from .place import FilePath, Place, parse_whole, quoted
from .tables import csv_text
from .text import read_text, two_sources, without_files

__all__ = [
    "FilePath",
    "NameIndex",
    "Place",
    "csv_text",
    "fold",
    "parse_json",
    "parse_whole",
    "quoted",
    "read_text",
    "read_toml",
    "two_sources",
    "without_files",
]
