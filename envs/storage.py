"""Writing files so that a crash leaves the old one or the new one, and reading their versions."""

import errno
import os
import secrets
import shutil
import stat
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from .errors import CardclashError

PARTIAL_SUFFIX = ".partial"
STANDARD_OUTPUTS = (1, 2)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a temporary path, whose content becomes `path`'s if the block succeeds.

    An ordinary file is swapped for the new one in a single step, and keeps its permissions. A
    symbolic link is followed. Whatever a swap would destroy, such as a pipe, a device or a file
    with several names, is written into. An `OSError` names `path`, not the temporary file.
    """
    try:
        old, target = _status(path), Path(os.path.realpath(path))
        swappable = old is None or _is_swappable(target, old)
        with _swapping(target, old) if swappable else _copying_into(path) as temporary:
            yield temporary
    except OSError as error:
        if error.errno is None:
            raise
        raise OSError(error.errno, error.strerror, str(path)) from error


def write_file(path: Path, content: bytes | str) -> None:
    """Write bytes, or text as UTF-8, by way of `replacing`."""
    with replacing(path) as temporary:
        temporary.write_bytes(content.encode() if isinstance(content, str) else content)


def is_stream(path: Path) -> bool:
    """Whether `path` takes one output after another, as a pipe, a device or our own output does."""
    with suppress(OSError):
        found = path.stat()
        return not stat.S_ISREG(found.st_mode) or _standard_output(found) is not None
    return False


def check_writable(path: Path) -> None:
    """Raise the `OSError` that writing `path` is sure to raise, and leave nothing behind."""
    if old := _status(path):
        if stat.S_ISDIR(old.st_mode) or stat.S_ISSOCK(old.st_mode):
            raise OSError(errno.EINVAL, "It is a folder or a socket", str(path))
        if _standard_output(old) is None and not os.access(path, os.W_OK):
            raise OSError(errno.EACCES, os.strerror(errno.EACCES), str(path))
        return
    target = Path(os.path.realpath(path))
    nearest = next(parent for parent in target.parents if parent.exists())
    # Only the file system knows which names it takes.
    with tempfile.TemporaryDirectory(PARTIAL_SUFFIX, ".", nearest) as trial:
        for name in set(target.relative_to(nearest).parts):
            Path(trial, name).touch()


def _status(path: Path) -> os.stat_result | None:
    try:
        return path.stat()
    except FileNotFoundError:
        return None


def _standard_output(found: os.stat_result) -> int | None:
    """The descriptor by which this process already prints to that file."""
    for descriptor in STANDARD_OUTPUTS:
        with suppress(OSError):
            if os.path.samestat(found, os.fstat(descriptor)):
                return descriptor
    return None


def _is_swappable(target: Path, old: os.stat_result) -> bool:
    alone = stat.S_ISREG(old.st_mode) and old.st_nlink == 1 and _standard_output(old) is None
    return alone and os.access(target.parent, os.W_OK)


@contextmanager
def _swapping(target: Path, old: os.stat_result | None) -> Iterator[Path]:
    target.parent.mkdir(parents=True, exist_ok=True)
    # Not named after the target, whose name may be as long as a name can be.
    temporary = target.with_name(f".{secrets.token_hex(8)}{PARTIAL_SUFFIX}")
    try:
        temporary.touch(0o600 if old else 0o666, exist_ok=False)
        yield temporary
        with temporary.open("rb+") as written:
            os.fsync(written.fileno())
        if old:
            with suppress(OSError, AttributeError):  # It takes privileges, and Windows lacks it.
                os.chown(temporary, old.st_uid, old.st_gid)
            temporary.chmod(stat.S_IMODE(old.st_mode))
        temporary.replace(target)
    finally:
        temporary.unlink(missing_ok=True)


@contextmanager
def _copying_into(path: Path) -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="cardclash-") as folder:
        temporary = Path(folder, f"output{PARTIAL_SUFFIX}")
        yield temporary
        # Opening our own output anew would erase what has been printed to it.
        descriptor = _standard_output(path.stat())
        if descriptor:
            sys.stdout.flush()
        with (
            temporary.open("rb") as source,
            os.fdopen(os.dup(descriptor), "wb") if descriptor else path.open("wb") as sink,
        ):
            shutil.copyfileobj(source, sink)


def check_format(path: Path | str, found: object, newest: int) -> None:
    """Refuse a stored file whose format version is no number, or is newer than `newest`."""
    if not isinstance(found, int):
        raise CardclashError(
            f"{path} is damaged: its format version is {found!r:.40}, not a number"
        )
    if not 1 <= found <= newest:
        raise CardclashError(
            f"{path} has format version {found!r}, and this Cardclash reads up to {newest}: "
            "upgrade Cardclash"
        )


def write_new_files(folder: Path, contents: dict[str, bytes]) -> list[Path]:
    """Write files for the user to edit. If one is there already and differs, none is written."""
    files = {Path(folder).expanduser() / name: content for name, content in contents.items()}
    try:
        for path, content in files.items():
            if path.exists() and path.read_bytes() != content:
                raise CardclashError(f"{path} exists and differs; move it or choose another folder")
        for path, content in files.items():
            write_file(path, content)
    except OSError as problem:
        raise CardclashError(f"cannot write cards to {folder}: {problem.strerror}") from None
    return list(files)
