"""JSON and TOML, with errors that name the line."""

import json
import re
import tomllib
from collections import Counter
from typing import Any

from ..errors import CardclashError
from .place import FilePath, Place, quoted
from .text import read_text

TOML_POSITION = re.compile(r" \(at line (\d+), column \d+\)$")


def parse_json(text: str, file: FilePath) -> Any:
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
        raise Place(file, problem.lineno).error(f"this is not valid JSON ({cause})") from None
    except CardclashError:
        raise
    except (RecursionError, ValueError):
        raise Place(file).error("the JSON is nested too deeply or has too long a number") from None


def parse_toml(text: str, file: FilePath) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as problem:
        position = TOML_POSITION.search(str(problem))
        line = int(position[1]) if position else text.rstrip("\n").count("\n") + 1
        cause = TOML_POSITION.sub("", str(problem))
        raise Place(file, line).error(f"this is not valid TOML ({cause})") from None
    except (RecursionError, ValueError):
        raise Place(file).error("the TOML is nested too deeply or has too long a number") from None


def read_json(path: FilePath) -> Any:
    return parse_json(read_text(path), path)


def read_toml(path: FilePath) -> dict[str, Any]:
    return parse_toml(read_text(path), path)
