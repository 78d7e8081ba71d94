"""All the art there is: emblems, and creatures that are made up from their names.

A drawing is a list of filled outlines in a square of 100, in SVG's `M`, `L`, `Q` and `Z`.
"""

import math
import re
import zlib
from collections.abc import Iterator
from functools import lru_cache

LIGHT, DARK = "#fff6e3", "#22202e"
Drawing = list[tuple[str, str]]
Point = tuple[float, float]


def _star(points: int, outer: float, inner: float) -> str:
    corners = []
    for corner in range(2 * points):
        angle, reach = math.pi * corner / points, inner if corner % 2 else outer
        corners.append(f"{50 + reach * math.sin(angle):.1f} {52 - reach * math.cos(angle):.1f}")
    return f"M{' L'.join(corners)} Z"


def _oval(x: float, y: float, across: float, down: float, fullness: float = 0.92) -> str:
    a, d = across * fullness, down * fullness
    return (
        f"M{x} {y - down} Q{x + a:.1f} {y - d:.1f} {x + across} {y} "
        f"Q{x + a:.1f} {y + d:.1f} {x} {y + down} Q{x - a:.1f} {y + d:.1f} {x - across} {y} "
        f"Q{x - a:.1f} {y - d:.1f} {x} {y - down} Z"
    )


def _light(*outlines: str) -> Drawing:
    return [(outline, LIGHT) for outline in outlines]


def _dark(*outlines: str) -> Drawing:
    return [(outline, DARK) for outline in outlines]


EMBLEMS: dict[str, Drawing] = {
    "sword": _light(
        "M90 10 L86 28 L44 68 L32 56 L72 14 Z",
        "M22 52 L28 46 L54 72 L48 78 Z",
        "M31 63 L37 69 L19 90 L10 81 Z",
    ),
    "burst": _light(_star(9, 46, 24)),
    "star": _light(_star(5, 46, 20)),
    "snow": _light(_star(6, 46, 13)),
    "shield": _light("M50 8 Q66 20 86 20 Q88 72 50 94 Q12 72 14 20 Q34 20 50 8 Z")
    + _dark("M50 22 Q61 29 74 30 Q73 64 50 80 Z"),
    "wind": _light(
        "M8 34 Q50 36 70 10 Q66 48 8 34 Z",
        "M8 56 Q62 58 94 30 Q78 72 8 56 Z",
        "M18 78 Q58 80 82 64 Q66 94 18 78 Z",
    ),
    "arrows": _light(
        "M10 18 L30 18 L56 50 L30 82 L10 82 L36 50 Z", "M44 18 L64 18 L90 50 L64 82 L44 82 L70 50 Z"
    ),
    "skull": _light(_oval(50, 44, 36, 34), "M32 66 L68 66 L66 92 L34 92 Z")
    + _dark(_oval(36, 46, 9, 10), _oval(64, 46, 9, 10), "M50 58 L56 70 L44 70 Z"),
    "helm": _light("M18 90 L18 46 Q20 14 50 6 Q80 14 82 46 L82 90 L50 80 Z")
    + _dark("M26 42 L74 42 L74 53 L55 55 L55 81 L45 81 L45 55 L26 53 Z"),
    "wheel": _light(_oval(50, 52, 43, 43)) + _dark(_oval(50, 52, 33, 33)) + _light(_star(8, 39, 9)),
    "flame": _light("M52 4 Q56 28 72 42 Q96 84 50 95 Q8 86 26 42 Q30 54 38 56 Q32 26 52 4 Z")
    + _dark("M50 56 Q74 82 50 87 Q28 82 50 56 Z"),
    "drop": _light("M50 6 Q80 46 80 64 Q78 92 50 94 Q22 92 20 64 Q20 46 50 6 Z"),
    "leaf": _light("M88 10 Q94 84 26 78 Q10 18 88 10 Z")
    + _dark("M72 28 Q46 52 30 78 L25 74 Q42 48 72 28 Z")
    + _light("M25 74 L30 78 L18 94 L12 89 Z"),
    "bolt": _light("M62 4 L20 56 L44 56 L36 96 L80 40 L55 40 Z"),
    "flask": _light("M38 8 L62 8 L60 38 L86 80 Q90 92 76 92 L24 92 Q10 92 14 80 L40 38 Z")
    + _dark("M33 64 L67 64 L78 84 L22 84 Z"),
    "peaks": _light("M4 84 L38 18 L58 54 L70 38 L96 84 Z"),
    "eye": _light("M4 50 Q50 2 96 50 Q50 98 4 50 Z") + _dark(_oval(50, 50, 16, 16)),
    "moon": _light("M58 8 Q12 12 12 52 Q16 94 58 92 Q78 90 88 72 Q38 84 38 42 Q40 18 58 8 Z"),
    "heart": _light("M50 30 Q64 4 84 18 Q108 48 50 90 Q-8 48 16 18 Q36 4 50 30 Z"),
}
#: The left one of a pair of ears, horns or wings.
CRESTS = (
    "M26 44 L18 8 L46 30 Z",
    "M30 40 Q10 0 32 4 Q44 14 44 34 Z",
    "M28 44 Q4 36 10 10 Q20 28 40 30 Z",
    "M26 66 Q0 62 2 26 Q14 42 30 44 Z",
    "M40 34 L28 16 Q18 6 30 5 Q38 8 33 14 L46 32 Z",
    "M28 42 L28 20 L39 29 L50 10 L50 40 Z",
    "M28 46 Q10 38 17 24 Q32 14 42 32 Z",
)
MOUTHS = (
    "M40 70 Q50 84 60 70 Z",
    "M34 70 L66 70 L60 79 L55 73 L50 80 L45 73 L40 79 Z",
    "M44 68 L56 68 L50 78 Z",
    "M36 71 Q50 78 64 71 Q50 84 36 71 Z",
)
BUILDS = ((32, 30), (27, 33), (38, 28))
EYES = ((50,), (39, 61), (37, 63), (41, 59), (35, 50, 65))
CREATURES = len(CRESTS) * len(MOUTHS) * len(BUILDS) * len(EYES)


def creature(name: str) -> str:
    return f"creature-{zlib.crc32(name.encode(errors='replace')) % CREATURES}"


@lru_cache(maxsize=1024)
def drawing(art: str) -> Drawing:
    """Empty for a name that stands for nothing."""
    if not (found := re.fullmatch(r"creature-([0-9]{1,3})", art)):
        return EMBLEMS.get(art, [])
    number = int(found[1])  # The four lengths share no factor, so every mix has its number.
    crest, mouth = CRESTS[number % len(CRESTS)], MOUTHS[number % len(MOUTHS)]
    build, eyes = BUILDS[number % len(BUILDS)], EYES[number % len(EYES)]
    mirrored = re.sub(r"(\d+) (\d+)", lambda pair: f"{100 - int(pair[1])} {pair[2]}", crest)
    size = 11 if len(eyes) == 1 else 6
    return (
        _light(crest, mirrored, _oval(36, 90, 10, 6), _oval(64, 90, 10, 6), _oval(50, 60, *build))
        + _dark(mouth, *(_oval(x, 53, size, size + 1) for x in eyes))
        + _light(*(_oval(x + 2, 50, size // 3, size // 3) for x in eyes))
    )


def as_svg(art: str) -> str:
    paths = "".join(f'<path d="{outline}" fill="{colour}"/>' for outline, colour in drawing(art))
    return f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 100 100">{paths}</svg>'


def corners(outline: str) -> Iterator[Point]:
    """An outline as a polygon."""
    x = y = 0.0
    for command, listed in re.findall(r"([MLQ])([^MLQZ]+)", outline):
        *bend, end_x, end_y = map(float, listed.split())
        for step in range(1, 8 * (command == "Q")):
            start, middle, end = (1 - step / 8) ** 2, step * (8 - step) / 32, (step / 8) ** 2
            yield (
                start * x + middle * bend[0] + end * end_x,
                start * y + middle * bend[1] + end * end_y,
            )
        x, y = end_x, end_y
        yield x, y
