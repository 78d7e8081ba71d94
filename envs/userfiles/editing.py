"""Changing one number in a user's file, and nothing else.

Writing the cards out anew would lose comments, layout and columns that we do not know. So this
offers each place where the number stands, and the caller reads the result to find the right one.
"""

import io
import re
import zipfile
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from .formats import is_workbook
from .place import Place
from .text import END_OF_FILE, encoding_of

#: In text the right place is near the card's name. A workbook keeps names apart from numbers.
MOST_IN_TEXT, MOST_IN_WORKBOOK = 60, 1000
#: A typed value or a piece of text. The result of a formula would come back, and is left alone.
TYPED = re.compile(r"<c\b(?![^<>]*\bt=\"s\")[^<>]*>\s*<v>([^<]*)|<t\b[^<>]*>([^<]*)")


def with_number(content: bytes, file: Place, card: str, old: int, new: int) -> Iterator[bytes]:
    """The file with `new` for `old` in one place, the likeliest first. Their signs are the same."""
    digits = re.compile(rf"(?<!\d)0*{abs(old)}(?!\d)")
    # JSON and XML spell other letters in ways of their own.
    name = re.compile(max(re.findall(r"[A-Za-z0-9]+", card), key=len, default=""), re.IGNORECASE)
    if is_workbook(content, Path(file.file).suffix.lower()):
        return islice(_in_workbook(content, name, digits, str(abs(new))), MOST_IN_WORKBOOK)
    return islice(_in_text(content, file, name, digits, str(abs(new))), MOST_IN_TEXT)


def _replaced(found: re.Match[str], new: str) -> str:
    return found.string[: found.start()] + new + found.string[found.end() :]


def _in_text(
    content: bytes, file: Place, name: re.Pattern[str], digits: re.Pattern[str], new: str
) -> Iterator[bytes]:
    body = content.rstrip(END_OF_FILE)
    encoding = encoding_of(body, file)
    text = body.decode(encoding)
    named = [found.start() for found in islice(name.finditer(text), MOST_IN_WORKBOOK)]

    def distance(found: re.Match[str]) -> int:
        return min(abs(found.start() - each) for each in named)

    for found in sorted(digits.finditer(text), key=distance) if named else ():
        yield _replaced(found, new).encode(encoding) + content[len(body) :]


def _in_workbook(
    content: bytes, name: re.Pattern[str], digits: re.Pattern[str], new: str
) -> Iterator[bytes]:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        parts = {part: archive.read(part) for part in archive.infolist()}
    texts = {
        part: data.decode("latin-1")  # It keeps every byte, and digits are the same in UTF-8.
        for part, data in parts.items()
        if re.search(r"worksheets/[^/]+\.xml$|sharedStrings", part.filename)
    }
    for part, text in texts.items() if any(map(name.search, texts.values())) else ():
        for cell in TYPED.finditer(text):
            for found in digits.finditer(text, *cell.span(cell.lastindex or 0)):
                written = io.BytesIO()
                with zipfile.ZipFile(written, "w") as archive:
                    edited = parts | {part: _replaced(found, new).encode("latin-1")}
                    for each, data in edited.items():
                        archive.writestr(each, data)
                yield written.getvalue()
