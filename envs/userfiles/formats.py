"""A file's format, by its name, and JSON and TOML with errors that name the line."""

import json
import re
import tomllib
import unicodedata
from collections import Counter
from collections.abc import Container
from pathlib import Path
from typing import Any, NamedTuple

from ..errors import CardclashError
from .place import FilePath, Place, quoted
from .tables import Columns, Sheet, text_sheet
from .text import decode, read_bytes, read_text
from .workbooks import read_workbook

SUFFIXES = (".xlsx", ".json", ".toml", ".csv", ".tsv")
JSON_BEGINS = re.compile(r'\s*(?:\{|\[\s*[{"\]])')
TOML_POSITION = re.compile(r" \(at line (\d+), column (\d+)\)$")


class Document(NamedTuple):
    """What a JSON or TOML file holds."""

    value: Any
    text: str


def is_workbook(content: bytes, suffix: str) -> bool:
    return suffix == ".xlsx" or (suffix not in SUFFIXES and content.startswith(b"PK\x03\x04"))


def read_parts(
    path: FilePath, columns: Columns, names: Container[str] = (), titles: Container[str] = ()
) -> list[Document | Sheet]:
    """A workbook's sheets that may hold cards, such as `names`, or any other file as one part."""
    place, suffix = Place(path), Path(path).suffix.lower()
    content = read_bytes(place)
    if is_workbook(content, suffix):
        return [*read_workbook(content, place, columns, names, titles)]
    return [parse_text(decode(content, place), path, columns, suffix)]


def read_one_part(
    path: FilePath, columns: Columns, names: Container[str], what: str
) -> Document | Sheet:
    """The same for a file that holds one thing, such as a deck."""
    parts = read_parts(path, columns, names)
    if len(parts) > 1:
        listed = ", ".join(quoted(part.name) for part in parts if isinstance(part, Sheet))
        raise Place(path).error(
            f"the sheets {listed} could each hold a {what}; keep one in each workbook"
        )
    return parts[0]


def parse_text(text: str, file: FilePath, columns: Columns, suffix: str = "") -> Document | Sheet:
    """The text tells its format only where no suffix does, as in a string or a `.txt` file."""
    is_unnamed = suffix not in SUFFIXES
    if suffix == ".json" or (is_unnamed and JSON_BEGINS.match(text)):
        return Document(parse_json(text, file), text)
    if suffix == ".toml" or (is_unnamed and "=" in text and "\n[[" in f"\n{text}"):
        return Document(_parse_toml(text, file), text)
    return text_sheet(text, file, columns)


def _invalid(form: str, cause: str, found: str, place: Place) -> CardclashError:
    """Pasted text brings spaces, quotation marks and dashes that look like the plain ones."""
    if not found.isascii():
        name = unicodedata.name(found, "character").lower()
        cause += f"; retype the {name} (U+{ord(found):04X}) that stands there"
    return place.error(f"this is not valid {form} ({cause})")


def parse_json(text: str, file: FilePath) -> Any:
    """Parse JSON. A mistake, or a key that an object repeats, is a one-line error."""

    def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        fields = dict(pairs)
        if len(fields) < len(pairs):
            [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
            raise Place(file).error(f"an object has the key {quoted(key)} more than once")
        return fields

    try:
        return json.loads(text, object_pairs_hook=without_repeats)
    except json.JSONDecodeError as problem:
        cause = f"{problem.msg.removesuffix(' at')} at column {problem.colno}"
        found = text[problem.pos : problem.pos + 1]
        raise _invalid("JSON", cause, found, Place(file, problem.lineno)) from None
    except CardclashError:
        raise
    except (RecursionError, ValueError):
        raise Place(file).error("the JSON is nested too deeply or has too long a number") from None


def _parse_toml(text: str, file: FilePath) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as problem:
        lines, cause, found = text.rstrip("\n").split("\n"), str(problem), ""
        line = len(lines)
        if position := TOML_POSITION.search(cause):
            line, column = map(int, position.groups())
            cause = f"{cause[: position.start()]} at column {column}"
            found = text.split("\n")[line - 1][column - 1 : column]
        raise _invalid("TOML", cause, found, Place(file, line)) from None
    except (RecursionError, ValueError):
        raise Place(file).error("the TOML is nested too deeply or has too long a number") from None


def read_toml(path: FilePath) -> dict[str, Any]:
    """Read a TOML file, in any encoding that `read_text` takes."""
    return _parse_toml(read_text(path), path)
