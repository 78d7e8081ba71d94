"""Text in Pillow's own font, which has little beyond ASCII."""

import unicodedata
from functools import cache, lru_cache
from typing import Any

from PIL import ImageFont

STAND_INS = str.maketrans({"♀": " F", "♂": " M", "’": "'", "×": "x", "−": "-", "–": "-"})


@cache
def font(size: int) -> Any:
    return ImageFont.load_default(size)


def plain(text: str) -> str:
    letters = unicodedata.normalize("NFKD", text.translate(STAND_INS))
    bare = "".join(letter for letter in letters if not unicodedata.combining(letter))
    return bare.encode("ascii", "replace").decode()


def fitted(text: str, size: int, width: float) -> tuple[str, Any]:
    """The text and a font for it: smaller if need be, and then cut short."""
    text, smallest = plain(text), size * 3 // 4
    while size > smallest and font(size).getlength(text) > width:
        size -= 1
    while len(text) > 2 and font(size).getlength(text) > width:
        text = text[:-3] + ".."
    return text, font(size)


@lru_cache(maxsize=1024)
def wrapped(text: str, size: int, width: float) -> list[str]:
    lines: list[str] = []
    for word in plain(text).split():
        if lines and font(size).getlength(f"{lines[-1]} {word}") <= width:
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    return lines
