"""From an option to its files, and from a file to its text, whatever program saved it."""

import os
import re
from collections.abc import Iterable, Mapping
from contextlib import AbstractContextManager
from contextvars import ContextVar
from pathlib import Path
from typing import Any

from ..errors import CardclashError, setting
from .place import FilePath, Place, quoted

MAX_BYTES = 20_000_000

# Other one-byte encodings are left out: a short list has too few letters to tell them from
# Windows-1252, so offering them would garble files that are written in it.
ENCODINGS = (
    *("utf-8", "utf-8-sig"),
    *("utf-16", "utf-16-le", "utf-16-be"),
    *("utf-32", "utf-32-le", "utf-32-be"),
    "cp1252",
)
END_OF_FILE = b"\x1a"  # DOS tools end a file with Ctrl-Z.
SAVE_AS_TEXT = "save it as CSV or plain text"
CONTROL_CHARACTER = re.compile("[\x00-\x08\x0e-\x1f]")
LINE_END = re.compile("\r*\n|[\r\x85\u2028\u2029]")
# The last is a byte order mark that some program has taken for letters.
INVISIBLE = re.compile("[\ufeff\u200b\u200e\u200f\u2060]|^ï»¿")

#: Inside `without_files`, what stands in for the disk.
_uploads: ContextVar[Mapping[str, bytes] | None] = ContextVar("uploads", default=None)


def without_files(uploads: Mapping[str, bytes] | None = None) -> AbstractContextManager[Any]:
    """Refuse to read any file inside the `with` block.

    It is for options that come from a request or a replay, which must not reach this disk.
    `uploads` has, by name, the files that came with the request. These can be read.
    """
    return setting(_uploads, uploads or {})


def is_file(name: str) -> bool:
    """Inside `without_files`, only its uploads are."""
    if (uploads := _uploads.get()) is not None:
        return name in uploads
    # `Path` raises for a name that is too long or has an unknown home folder.
    return os.path.isfile(os.path.expanduser(name))  # noqa: PTH111, PTH113


def split_sources(value: Any) -> list[Any]:
    """A list, one source, or names joined by commas, which an existing file's name may hold."""
    if not isinstance(value, str):
        is_list = isinstance(value, Iterable) and not isinstance(value, Mapping | bytes)
        return list(value) if is_list else [value]
    parts, names = value.split(","), []
    while parts:
        files = (
            n for n in range(min(len(parts), 8), 1, -1) if is_file(",".join(parts[:n]).strip())
        )
        taken = next(files, 1)
        names.append(",".join(parts[:taken]).strip())
        del parts[:taken]
    return [name for name in names if name]


def two_sources(value: Any, option: str) -> tuple[Any, Any]:
    """Split an option that names one source for each of two seats, and refuse any other number."""
    sources = split_sources(value)
    if len(sources) != 2:
        raise CardclashError(
            f"option {option} takes two, one for each player, as in {option}=a.txt,b.txt; "
            f"got {len(sources)}"
        )
    return sources[0], sources[1]


def read_text(path: FilePath) -> str:
    """Read a text file of up to `MAX_BYTES`, in UTF-8, UTF-16, UTF-32 or Windows-1252.

    A file that is not Unicode gets a note, because its encoding can only be assumed. Every line
    ends in one newline, and invisible marks are dropped.
    """
    place = Place(path)
    return decode(read_bytes(place), place)


def read_bytes(place: Place) -> bytes:
    """The content of the file at `place`, or an error that says why it cannot be had."""
    if (uploads := _uploads.get()) is not None:
        if os.fspath(place.file) not in uploads:
            raise place.error("a file cannot be named here; give its cards themselves")
        return uploads[os.fspath(place.file)]
    try:
        path = Path(place.file).expanduser()
        if path.is_dir():
            raise place.error("this is a folder, not a file")
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    except FileNotFoundError:
        raise place.error("no such file") from None
    except (OSError, RuntimeError) as problem:
        cause = getattr(problem, "strerror", problem)
        raise place.error(f"the file cannot be read ({cause})") from None
    if len(content) > MAX_BYTES:
        raise place.error(f"the file is larger than the limit of {MAX_BYTES // 10**6} MB")
    return content


def encoding_of(content: bytes, place: Place) -> str:
    import chardet  # Slow to import, and most commands read no file.

    found = chardet.detect(
        content,
        include_encodings=ENCODINGS,
        no_match_encoding="utf-8",
        max_bytes=MAX_BYTES,
        compat_names=False,
    )
    if found["encoding"] is None:
        raise place.error(f"this is not a text file ({found['mime_type']}); {SAVE_AS_TEXT}")
    return found["encoding"]


def decode(content: bytes, place: Place) -> str:
    """A file's content as `read_text` returns it."""
    content = content.rstrip(END_OF_FILE)
    encoding = encoding_of(content, place)
    try:
        text = content.decode(encoding)
    except UnicodeDecodeError:
        raise place.error("this is not text in a known encoding; save it as UTF-8") from None
    if CONTROL_CHARACTER.search(text):
        raise place.error(f"this is not a text file; {SAVE_AS_TEXT}")
    if text.startswith("{\\rtf"):
        raise place.error(f"this is rich text; {SAVE_AS_TEXT}")
    text = LINE_END.sub("\n", INVISIBLE.sub("", text))
    if encoding == "cp1252" and not text.isascii():
        word = next(word for word in re.split(r"[\n \t,;]", text) if not word.isascii())
        Place(place.file, text.count("\n", 0, text.index(word)) + 1).note(
            f"the file is not Unicode, so Windows-1252 was assumed, which gives {quoted(word)}; "
            "if that is wrong, save the file as UTF-8"
        )
    return text
