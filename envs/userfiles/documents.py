"""JSON and TOML, with errors that name the line."""

import json
import re
import tomllib
import unicodedata
from collections import Counter
from typing import Any

from ..errors import CardclashError
from .place import FilePath, Place, quoted
from .text import read_text

TOML_POSITION = re.compile(r" \(at line (\d+), column (\d+)\)$")


def _invalid(form: str, cause: str, found: str, place: Place) -> CardclashError:
    """Pasted text brings spaces, quotation marks and dashes that look like the plain ones."""
    if not found.isascii():
        name = unicodedata.name(found, "character").lower()
        cause += f"; retype the {name} (U+{ord(found):04X}) that stands there"
    return place.error(f"this is not valid {form} ({cause})")


def parse_json(text: str, file: FilePath) -> Any:
    """Parse JSON. A mistake, or a key that an object repeats, is a one-line error.

    Args:
        text: The JSON.
        file: What to call the file in a message.

    Returns:
        Whatever value the text holds.

    Example:
        >>> from cardclash.envs.userfiles import parse_json
        >>> parse_json('{"Abra": 4}', "deck.json")
        {'Abra': 4}
    """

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


def parse_toml(text: str, file: FilePath) -> dict[str, Any]:
    """Parse TOML. A mistake is a one-line error that names its line.

    Args:
        text: The TOML.
        file: What to call the file in a message.

    Returns:
        The document's top table.

    Example:
        >>> from cardclash.envs.userfiles import parse_toml
        >>> parse_toml("format = 1", "cards.toml")
        {'format': 1}
    """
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


def read_json(path: FilePath) -> Any:
    """Read a JSON file, in any encoding that `read_text` takes.

    Args:
        path: The file.

    Returns:
        Whatever value the file holds.

    Example:
        >>> from pathlib import Path
        >>> from cardclash.envs.userfiles import read_json
        >>> _ = Path("deck.json").write_text('{"Abra": 4}')
        >>> read_json("deck.json")
        {'Abra': 4}
    """
    return parse_json(read_text(path), path)


def read_toml(path: FilePath) -> dict[str, Any]:
    """Read a TOML file, in any encoding that `read_text` takes.

    Args:
        path: The file.

    Returns:
        The document's top table.

    Example:
        >>> from pathlib import Path
        >>> from cardclash.envs.userfiles import read_toml
        >>> _ = Path("cards.toml").write_text("format = 1")
        >>> read_toml("cards.toml")
        {'format': 1}
    """
    return parse_toml(read_text(path), path)
