"""`docs/results.json`: the one file that holds the figures of the README and two pages of docs.

The benchmarks write it when they are given `--save`, and `make docs` turns it into tables.
"""

import argparse
import json
import sys
from pathlib import Path
from typing import Any

FILE = Path(__file__).parent.parent / "docs" / "results.json"


def read() -> dict[str, Any]:
    return json.loads(FILE.read_text(encoding="utf-8"))


def save(section: str, content: dict[str, Any]) -> None:
    FILE.write_text(json.dumps(read() | {section: content}, indent=1) + "\n", encoding="utf-8")


def add_save_flag(parser: argparse.ArgumentParser) -> None:
    """A timing means nothing without its hardware, so saving one takes a description of that."""
    parser.add_argument(
        "--save",
        metavar="HARDWARE",
        help='record the figures for the docs, as measured on this: "one core of a 2 GHz Xeon"',
    )


def save_timings(section: str, hardware: str | None, rows: list[Any], **more: Any) -> None:
    """Replace a section with this run's rows, if `--save` was given."""
    if hardware:
        script, *words = sys.argv
        words = [word for word in words if word != hardware and not word.startswith("--save")]
        command = " ".join(
            [
                "python",
                Path(script).resolve().relative_to(FILE.resolve().parents[1]).as_posix(),
                *words,
            ]
        )
        save(section, {"command": command, "hardware": hardware, **more, "rows": rows})
