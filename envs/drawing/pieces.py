"""Cards and dice as small images."""

from functools import lru_cache

from PIL import Image, ImageDraw

from ..contract.scene import Die, Face
from .art import DARK, LIGHT, corners, drawing
from .lettering import fitted, font, wrapped

LARGE, SMALL = (132, 176), (104, 132)
BACK, GOLD, MUTED = "#2b3566", "#f3c54e", "#b9d3c6"
BARS = {"mana": "#2c6fd1"}
HEALTH = "#27803f"
PIPS = {1: [4], 2: [0, 8], 3: [0, 4, 8], 4: [0, 2, 6, 8], 5: [0, 2, 4, 6, 8], 6: [0, 2, 3, 5, 6, 8]}
CARDS_KEPT = 256

_drawn: dict[str, Image.Image] = {}


@lru_cache(maxsize=512)
def _art(art: str, size: int) -> Image.Image:
    """Drawn large and shrunk, as Pillow does not smooth edges."""
    image = Image.new("RGBA", (300, 300))
    for outline, colour in drawing(art):
        ImageDraw.Draw(image).polygon([(3 * x, 3 * y) for x, y in corners(outline)], colour)
    return image.resize((size, size), Image.Resampling.LANCZOS)


def card_image(face: Face | None, small: bool) -> Image.Image:
    """None is an empty place. Most cards look the same from frame to frame, so they are kept."""
    if (key := repr((face, small))) not in _drawn:
        if len(_drawn) == CARDS_KEPT:
            _drawn.clear()
        _drawn[key] = _draw_card(face, small)
    return _drawn[key]


def _draw_card(face: Face | None, small: bool) -> Image.Image:
    width, height = size = SMALL if small else LARGE
    image = Image.new("RGBA", size)
    pen, whole = ImageDraw.Draw(image), (0, 0, width - 1, height - 1)
    if face is None:
        pen.rounded_rectangle(whole, 10, outline="#ffffff30", width=2)
        return image
    edge = GOLD if face.lit else LIGHT
    pen.rounded_rectangle(whole, 10, face.colour if face.title else BACK, edge, 2 + 2 * face.lit)
    if face.title:
        _write_front(image, face)
    else:
        pen.rounded_rectangle((10, 10, width - 11, height - 11), 6, outline="#6673b8", width=2)
    if face.count is not None:
        pen.text((width / 2, height / 2), str(face.count), LIGHT, font(34), "mm")
    if face.dim:
        image.putalpha(image.getchannel("A").point(lambda alpha: alpha // 2))
    return image


def _write_front(image: Image.Image, face: Face) -> None:
    pen, (width, bottom) = ImageDraw.Draw(image), image.size
    middle, room, top = width / 2, width - 12, 6
    for text, size in ((face.title, 16), (face.subtitle, 11)):
        if text:
            shown, lettering = fitted(text, size, room)
            pen.text((middle, top), shown, "white", lettering, "ma")
            top += size + 3
    bottom -= 6
    for meter in reversed(face.meters):
        bottom -= 15
        pen.rectangle((7, bottom, width - 8, bottom + 12), DARK)
        filled = (width - 15) * meter.value / max(meter.full, 1)
        pen.rectangle((7, bottom, 7 + filled, bottom + 12), BARS.get(meter.label, HEALTH))
        words = f"{meter.value}/{meter.full} {meter.label}"
        pen.text((middle, bottom + 6), words, "white", font(12), "mm")
    stats = ", ".join(f"{name}={value}" for name, value in face.stats.items())
    lines = [("white", line) for text in (stats, *face.lines) for line in wrapped(text, 11, room)]
    tags, rows = [(GOLD, fitted(tag, 11, room)[0]) for tag in face.tags], (bottom - top - 22) // 13
    if face.lines and len(lines) + len(tags) > rows:
        # The art gives way first, and then the printed words, as tags are news.
        rows = (bottom - top) // 13
        if len(lines) > (kept := max(rows - len(tags), 1)):
            lines = [*lines[: kept - 1], ("white", fitted(f"{lines[kept - 1][1]} …", 11, room)[0])]
    for colour, line in reversed([*lines, *tags][:rows]):
        bottom -= 13
        pen.text((middle, bottom), line.replace("=", " "), colour, font(11), "ma")
    side = min(bottom - top - 2, width - 40)
    if face.art and side > 12:
        image.alpha_composite(
            _art(face.art, side), ((width - side) // 2, (top + bottom - side) // 2)
        )
    if face.corner:
        lettering = font(22 if len(face.corner) < 3 else 13)
        left, high, right, low = pen.textbbox((9, top + 2), face.corner, lettering)
        pen.rounded_rectangle((left - 5, high - 4, right + 5, low + 4), 8, DARK)
        pen.text((9, top + 2), face.corner, GOLD, lettering)


def die_image(die: Die) -> Image.Image:
    image = Image.new("RGBA", SMALL)
    pen = ImageDraw.Draw(image)
    if isinstance(die.shows, str):
        pen.ellipse((22, 20, 82, 80), GOLD)
        pen.text((52, 50), die.shows, DARK, font(16), "mm")
    else:
        pen.rounded_rectangle((22, 20, 82, 80), 10, LIGHT)
        for pip in PIPS.get(die.shows, []):
            pen.circle((35 + 17 * (pip % 3), 33 + 17 * (pip // 3)), 5.5, DARK)
    for row, line in enumerate(wrapped(die.label, 13, SMALL[0])):
        pen.text((52, 86 + 15 * row), line, MUTED, font(13), "ma")
    return image
