"""From a file to its text and its lines, whatever program saved it."""

import codecs
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

from .place import FilePath, Place

MAX_BYTES = 20_000_000

# UTF-32's marks come first, because one of them begins with UTF-16's.
BYTE_ORDER_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    codecs.BOM_UTF8: "utf-8",
}
# Without a mark, the zero bytes of the first Latin letters give a wide encoding away.
ZERO_PATTERNS = {"x000": "utf-32-le", "000x": "utf-32-be", "x0x0": "utf-16-le", "0x0x": "utf-16-be"}
OTHER_FORMATS = {
    b"PK\x03\x04": "a workbook or zip archive",
    b"\xd0\xcf\x11\xe0": "an Excel or Word file",
    b"%PDF-": "a PDF",
    b"{\\rtf": "rich text",
    b"\x1f\x8b": "a gzip archive",
}
CONTROL_CHARACTER = re.compile("[\x00-\x08\x0e-\x1f]")
LINE_END = re.compile("\r*\n|[\r\x85\u2028\u2029]")
INVISIBLE = re.compile("[\ufeff\u200b\u200e\u200f\u2060]")
# A `#` before a digit is a card's number, as in `Charmander #46`.
COMMENT = re.compile(r"(?:^|\s)(?:#(?!\d)|//)")
FORMAT_LINE = re.compile(r"\W*format(?:[ _]?version)?\W+(\d{1,9})(?:[.,]0+)?\W*", re.IGNORECASE)


_files_allowed = ContextVar("files_allowed", default=True)


@contextmanager
def without_files() -> Iterator[None]:
    """For options that come from a request or a replay, which must not reach this disk."""
    before = _files_allowed.set(False)
    try:
        yield
    finally:
        _files_allowed.reset(before)


def is_file(name: str) -> bool:
    # `Path` raises for a name that is too long or has an unknown home folder.
    return _files_allowed.get() and os.path.isfile(os.path.expanduser(name))  # noqa: PTH111, PTH113


def read_text(path: FilePath) -> str:
    """The file's text, with `\\n` for every line end."""
    place = Place(path)
    text = _decode(_read_bytes(place), place).rstrip("\x1a")  # DOS tools end a file with Ctrl-Z.
    if CONTROL_CHARACTER.search(text):
        raise place.error("this is not a text file; save it as CSV or plain text")
    return LINE_END.sub("\n", INVISIBLE.sub("", text))


def _read_bytes(place: Place) -> bytes:
    if not _files_allowed.get():
        raise place.error("a file cannot be named here; give its cards themselves")
    too_large = place.error(f"the file is larger than the limit of {MAX_BYTES // 10**6} MB")
    try:
        path = Path(place.file).expanduser()
        if path.is_dir():
            raise IsADirectoryError
        if path.stat().st_size > MAX_BYTES:
            raise too_large
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)  # A pipe does not know its size.
    except FileNotFoundError:
        raise place.error("no such file") from None
    except IsADirectoryError:
        raise place.error("this is a folder, not a file") from None
    except (OSError, RuntimeError) as problem:
        cause = getattr(problem, "strerror", problem)
        raise place.error(f"the file cannot be read ({cause})") from None
    if len(content) > MAX_BYTES:
        raise too_large
    return content


def _decode(content: bytes, place: Place) -> str:
    for signature, kind in OTHER_FORMATS.items():
        if content.startswith(signature):
            raise place.error(f"this is {kind}; save it as CSV or plain text")
    zeros = "".join("x" if byte else "0" for byte in content[:4])
    marked = (name for mark, name in BYTE_ORDER_MARKS.items() if content.startswith(mark))
    declared = next(marked, ZERO_PATTERNS.get(zeros))
    for encoding in [declared] if declared else ["utf-8", "cp1252"]:
        try:
            return content.decode(encoding)
        except UnicodeDecodeError:
            continue
    raise place.error("this is not text in a known encoding; save it as UTF-8")


def numbered_lines(text: str, file: FilePath) -> Iterator[tuple[Place, str]]:
    """The lines that say something, trimmed and without their `#` or `//` comments."""
    for number, line in enumerate(text.split("\n"), 1):
        if line and (content := COMMENT.split(line, maxsplit=1)[0].strip()):
            yield Place(file, number), content


def check_format_line(line: str, place: Place, newest: int = 1) -> bool:
    """Whether the line is like `format: 1`. A version that is too new is refused."""
    found = FORMAT_LINE.fullmatch(line)
    if found and not 1 <= int(found[1]) <= newest:
        raise place.error(
            f"the file has format version {found[1]}, and this Cardclash reads up to {newest}: "
            "upgrade Cardclash"
        )
    return found is not None
