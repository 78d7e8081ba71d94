"""Rewrite the generated tables in the games' pages: `python docs/generate.py [PAGE...]`.

A page asks for a table with `<!-- options GAME -->`, `<!-- actions GAME -->` or
`<!-- observation GAME -->`, closed by `<!-- end -->`.
"""

import re
import sys
from pathlib import Path

from cardclash.describe import TABLES
from cardclash.envs.registry import set_up

PAGES = sorted((Path(__file__).parent / "games").glob("*.md"))
BLOCK = re.compile(r"(<!-- (options|actions|observation) (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)


def markdown(block: re.Match[str]) -> str:
    opening, kind, game, closing = block.groups()
    header, *rows = TABLES[kind](set_up(game))
    lines = [header, ["---"] * len(header), *rows]
    return opening + "".join(f"| {' | '.join(cells)} |\n" for cells in lines) + closing


def regenerated(page: Path) -> str:
    return BLOCK.sub(markdown, page.read_text(encoding="utf-8"))


if __name__ == "__main__":
    for page in [Path(name) for name in sys.argv[1:]] or PAGES:
        page.write_text(regenerated(page), encoding="utf-8")
