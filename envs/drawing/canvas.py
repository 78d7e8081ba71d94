"""A scene as a picture of a fixed size, for videos."""

from collections.abc import Sequence
from itertools import count

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from ..contract.scene import Scene, Side, Zone
from .art import LIGHT
from .lettering import fitted, font, plain, wrapped
from .pieces import GOLD, MUTED, card_image, die_image

#: Video codecs want multiples of 16.
WIDTH, HEIGHT, LOG_WIDTH = 1280, 720, 290
FELT, PANEL = "#1b5240", "#14232a"
GAP, LABEL = 10, 20
Images = Sequence[Image.Image]


def _flow(images: Images, width: int, gap: int = GAP) -> Image.Image:
    """In centred rows, like words."""
    rows: list[list[Image.Image]] = [[]]
    for image in images:
        if rows[-1] and sum(each.width + gap for each in rows[-1]) + image.width > width:
            rows.append([])
        rows[-1].append(image)
    widths = [sum(image.width + gap for image in row) - gap for row in rows]
    heights = [max((image.height for image in row), default=0) + GAP for row in rows]
    sheet = Image.new("RGBA", (max(*widths, 1), max(sum(heights) - GAP, 1)))
    for number, row in enumerate(rows):
        left = (sheet.width - widths[number]) // 2
        for image in row:
            sheet.paste(image, (left, sum(heights[:number])))
            left += image.width + gap
    return sheet


def _labelled(image: Image.Image, label: str, colour: str = MUTED, size: int = 14) -> Image.Image:
    width = max(image.width, round(font(size).getlength(plain(label))))
    sheet = Image.new("RGBA", (width, image.height + size + 6))
    ImageDraw.Draw(sheet).text((width / 2, 0), plain(label), colour, font(size), "ma")
    sheet.paste(image, ((width - image.width) // 2, size + 6))
    return sheet


def _cards(zone: Zone) -> list[Image.Image]:
    faces = [*zone.cards, *[None] * (zone.places - len(zone.cards))]
    return [card_image(face, zone.small) for face in faces]


def _caption(zone: Zone) -> str:
    return f"{zone.label} ({zone.note})" if zone.note else zone.label


def _heading(side: Side) -> str:
    meters = (f"{meter.label} {meter.value}/{meter.full}" for meter in side.meters)
    return "     ".join([side.name + " is out" * side.out, *meters])


def _table(scene: Scene, seat: int, shape: float) -> Image.Image:
    """Opponents, the centre and the own side, on a sheet that is wide enough for `shape`."""
    dice = [("", [die_image(die) for die in scene.dice])]
    others = [*scene.sides[seat + 1 :], *scene.sides[:seat]]
    bands = [
        (
            side,
            [(_caption(zone), _cards(zone)) for zone in side.zones]
            if side
            else [(zone.label, _cards(zone)) for zone in scene.centre] + dice,
        )
        for side in (*others, None, scene.sides[seat])
    ]
    for width in count(WIDTH - LOG_WIDTH, 250):
        drawn = []
        for side, zones in bands:
            filled = [_labelled(_flow(cards, width), label) for label, cards in zones if cards]
            band = _flow(filled, width, 3 * GAP)
            drawn.append(_labelled(band, _heading(side), GOLD, 20) if side else band)
        if sum(band.height + GAP for band in drawn) * shape <= 1.1 * width:
            break
    return _flow(drawn, 0)


def paint(scene: Scene, seat: int, log: Sequence[str], standing: str) -> NDArray[np.uint8]:
    """`seat` sits at the bottom."""
    frame = Image.new("RGB", (WIDTH, HEIGHT), FELT)
    pen, room = ImageDraw.Draw(frame), (WIDTH - LOG_WIDTH - 2 * GAP, HEIGHT - 2 * GAP)
    if scene.text:
        pen.multiline_text((3 * GAP, 3 * GAP), plain(scene.text), LIGHT, font(20), spacing=8)
    else:
        table = _table(scene, seat, room[0] / room[1])
        table.thumbnail(room, Image.Resampling.BICUBIC)
        frame.paste(
            table, ((WIDTH - LOG_WIDTH - table.width) // 2, (HEIGHT - table.height) // 2), table
        )

    left, width = WIDTH - LOG_WIDTH + 14, LOG_WIDTH - 28
    pen.rectangle((WIDTH - LOG_WIDTH, 0, WIDTH, HEIGHT), PANEL)
    for top, text in ((14, scene.title), (HEIGHT - 38, standing)):
        shown, lettering = fitted(text, 20, width)
        pen.text((left, top), shown, GOLD, lettering)
    bottom = HEIGHT - 50
    for sentence in reversed(log):
        lines = wrapped(sentence, 15, width)
        if (bottom := bottom - 19 * len(lines) - 7) < 50:
            break
        pen.multiline_text((left, bottom), "\n".join(lines), LIGHT, font(15))
    return np.array(frame)
