"""Writing files so that a crash leaves the old one or the new one, and reading their versions."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from .errors import CardclashError

PARTIAL_SUFFIX = ".partial"


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a temporary path, which takes `path`'s place if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".{path.name}.{os.getpid()}{PARTIAL_SUFFIX}")
    try:
        yield temporary
        with temporary.open("rb+") as written:
            os.fsync(written.fileno())
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


def write_file(path: Path, content: bytes | str) -> None:
    with replacing(path) as temporary:
        temporary.write_bytes(content.encode() if isinstance(content, str) else content)


def check_format(path: Path | str, found: object, newest: int) -> None:
    if not isinstance(found, int):
        raise CardclashError(
            f"{path} is damaged: its format version is {found!r:.40}, not a number"
        )
    if not 1 <= found <= newest:
        raise CardclashError(
            f"{path} has format version {found!r}, and this Cardclash reads up to {newest}: "
            "upgrade Cardclash"
        )
