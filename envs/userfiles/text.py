"""From a file to its text and its lines, whatever program saved it."""

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

from ..storage import check_format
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
END_OF_FILE = "\x1a"  # DOS tools end a file with Ctrl-Z.
SAVE_AS_TEXT = "save it as CSV or plain text"
CONTROL_CHARACTER = re.compile("[\x00-\x08\x0e-\x1f]")
LINE_END = re.compile("\r*\n|[\r\x85\u2028\u2029]")
# The last is a byte order mark that some program has taken for letters.
INVISIBLE = re.compile("[\ufeff\u200b\u200e\u200f\u2060]|^ï»¿")
# A `#` before a digit is a card's number, as in `Charmander #46`.
COMMENT = re.compile(r"(?:^|\s)(?:#(?!\d)|//)")
FORMAT_LINE = re.compile(r"\W*format(?:[ _]?version)?\W+(\d{1,9})(?:[.,]0+)?\W*", re.IGNORECASE)


#: Inside `without_files`, what stands in for the disk.
_uploads: ContextVar[Mapping[str, bytes] | None] = ContextVar("uploads", default=None)


@contextmanager
def without_files(uploads: Mapping[str, bytes] | None = None) -> Iterator[None]:
    """Refuse to read any file inside the `with` block.

    It is for options that come from a request or a replay, which must not reach this disk.

    Args:
        uploads: By name, the contents of files that came with the request. These can be read.

    Returns:
        A context manager.

    Example:
        >>> from cardclash.envs.userfiles import is_file, without_files, write_csv
        >>> write_csv("team.csv", [["Onix", 12]])
        >>> with without_files():
        ...     is_file("team.csv")
        False
    """
    before = _uploads.set(uploads or {})
    try:
        yield
    finally:
        _uploads.reset(before)


def is_file(name: str) -> bool:
    """Say whether some text is the name of a file.

    Args:
        name: Any text. A leading `~` stands for the home folder.

    Returns:
        Whether such a file exists. Inside `without_files` only its uploads do.

    Example:
        >>> from cardclash.envs.userfiles import is_file
        >>> is_file("Brushfire")
        False
    """
    if (uploads := _uploads.get()) is not None:
        return name in uploads
    # `Path` raises for a name that is too long or has an unknown home folder.
    return os.path.isfile(os.path.expanduser(name))  # noqa: PTH111, PTH113


def read_text(path: FilePath) -> str:
    """Read a text file of up to `MAX_BYTES`, in UTF-8, UTF-16, UTF-32 or Windows-1252.

    A file that is not Unicode gets a note, because its encoding can only be assumed.

    Args:
        path: The file. A leading `~` stands for the home folder.

    Returns:
        Its text, with one newline for every line end and without invisible marks.

    Example:
        >>> from pathlib import Path
        >>> from cardclash.envs.userfiles import read_text
        >>> _ = Path("team.txt").write_text("Flabébé, 7", encoding="utf-16")
        >>> read_text("team.txt")
        'Flabébé, 7'
    """
    place = Place(path)
    return decode(read_bytes(place), place)


def read_bytes(place: Place) -> bytes:
    """The content of the file at `place`, or an error that says why it cannot be had."""
    if (uploads := _uploads.get()) is not None:
        if os.fspath(place.file) not in uploads:
            raise place.error("a file cannot be named here; give its cards themselves")
        return uploads[os.fspath(place.file)]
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


def decode(content: bytes, place: Place) -> str:
    """A file's content as `read_text` returns it."""
    import chardet  # Slow to import, and most commands read no file.

    found = chardet.detect(
        content.rstrip(END_OF_FILE.encode()),
        include_encodings=ENCODINGS,
        no_match_encoding="utf-8",
        max_bytes=MAX_BYTES,
        compat_names=False,
    )
    if found["encoding"] is None:
        raise place.error(f"this is not a text file ({found['mime_type']}); {SAVE_AS_TEXT}")
    try:
        text = content.decode(found["encoding"]).rstrip(END_OF_FILE)
    except UnicodeDecodeError:
        raise place.error("this is not text in a known encoding; save it as UTF-8") from None
    if CONTROL_CHARACTER.search(text):
        raise place.error(f"this is not a text file; {SAVE_AS_TEXT}")
    if text.startswith("{\\rtf"):
        raise place.error(f"this is rich text; {SAVE_AS_TEXT}")
    text = LINE_END.sub("\n", INVISIBLE.sub("", text))
    if found["encoding"] == "cp1252" and not text.isascii():
        _note_assumed_encoding(text, place.file)
    return text


def _note_assumed_encoding(text: str, file: FilePath) -> None:
    """Shows the first word that depends on the assumption, so that the user can judge it."""
    lines = enumerate(text.split("\n"), 1)
    number, line = next((number, line) for number, line in lines if not line.isascii())
    word = next(word for word in re.split(r"[ \t,;]", line) if not word.isascii())
    Place(file, number).note(
        f"the file is not Unicode, so Windows-1252 was assumed, which gives {quoted(word)}; "
        "if that is wrong, save the file as UTF-8"
    )


def numbered_lines(text: str, file: FilePath) -> Iterator[tuple[Place, str]]:
    """Go through the lines that say something.

    Args:
        text: A file's text.
        file: What to call the file in a message.

    Returns:
        Each line's place and its text, trimmed and without a `#` or `//` comment.

    Example:
        >>> from cardclash.envs.userfiles import numbered_lines
        >>> [(place.line, line) for place, line in numbered_lines("\\n4 Abra # new", "deck.txt")]
        [(2, '4 Abra')]
    """
    for number, line in enumerate(text.split("\n"), 1):
        if line and (content := COMMENT.split(line, maxsplit=1)[0].strip()):
            yield Place(file, number), content


def check_format_line(line: str, place: Place, newest: int = 1) -> bool:
    """Recognise a line such as `format: 1`, and refuse a version that is too new.

    Args:
        line: One line of a file.
        place: Where it stands.
        newest: The highest version that the caller can read.

    Returns:
        Whether the line states a format version.

    Example:
        >>> from cardclash.envs.userfiles import Place, check_format_line
        >>> check_format_line("format: 1", Place("deck.txt", 1))
        True
    """
    found = FORMAT_LINE.fullmatch(line)
    if found:
        check_format(f"{place}: the file", int(found[1]), newest)
    return found is not None
