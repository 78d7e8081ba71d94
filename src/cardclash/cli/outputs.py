"""Getting a command's results out, whatever goes wrong on the way."""

import json
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ..envs.errors import CardclashError, printable
from ..envs.storage import check_writable, is_stream, write_file

#: A path, or None if it was not asked for, and the function that writes to it.
Output = tuple[Path | None, Callable[[Path], object]]


def check_outputs(*paths: Path | None, inputs: Iterable[Path] = ()) -> None:
    """Fail before the games are played, not after."""
    files: list[Path] = []
    for path in filter(None, paths):
        try:
            check_writable(path)
        except OSError as error:
            raise CardclashError(f"{_failure(path, error)}; choose another place") from None
        if is_stream(path):
            continue
        if any(_same_file(path, each) for each in inputs):
            raise CardclashError(f"{path} is being read, so it cannot be an output too")
        if any(_same_file(path, each) or _nested(path, each) for each in files):
            raise CardclashError(f"two outputs would both be written to {path}")
        files.append(path)


def _same_file(first: Path, second: Path) -> bool:
    try:
        return first.samefile(second)
    except OSError:
        return os.path.realpath(first) == os.path.realpath(second)


def _nested(first: Path, second: Path) -> bool:
    first, second = Path(os.path.realpath(first)), Path(os.path.realpath(second))
    return first in second.parents or second in first.parents


def _failure(path: Path, error: Exception) -> str:
    return f"cannot write {path}: {getattr(error, 'strerror', None) or error}"


def json_output(path: Path | None, content: dict[str, Any]) -> Output:
    return path, lambda path: write_file(path, json.dumps(content, indent=1) + "\n")


def write_all(*outputs: Output) -> None:
    """Try every output, and then name each one that failed."""
    failures = []
    wanted = [(path, write) for path, write in outputs if path]
    # A pipe may wait for its reader for ever, so pipes come last.
    for path, write in sorted(wanted, key=lambda output: is_stream(output[0])):
        try:
            write(path)
        except (OSError, CardclashError) as error:
            failures.append(_failure(path, error))
    if failures:
        raise CardclashError("; ".join(failures))


def deliver(text: object, *outputs: Output) -> None:
    """Print the results first, so that no file's trouble can lose them, nor the reverse."""
    try:
        print(text, flush=True)
    finally:
        write_all(*outputs)


@contextmanager
def salvaging(deliver_partial: Callable[[Any], None]) -> Iterator[None]:
    """Deliver the `partial_result` of whatever stops the block."""
    try:
        yield
    except BaseException as stop:
        try:
            if hasattr(stop, "partial_result"):
                deliver_partial(stop.partial_result)
        except (OSError, CardclashError) as error:  # The exit code stays that of `stop`.
            print(f"error: {printable(str(error))}", file=sys.stderr)
        raise
