"""Rewrite the generated tables in the docs: `python docs/generate.py [PAGE...]`.

A page asks for a table with `<!-- options GAME -->`, `<!-- actions GAME -->`,
`<!-- observation GAME -->` or `<!-- settings -->`, closed by `<!-- end -->`.
"""

import re
import sys
from pathlib import Path

from cardclash.describe import TABLES, Rows
from cardclash.envs.registry import set_up
from cardclash.training.settings import Settings

PAGES = sorted(Path(__file__).parent.rglob("*.md"))
BLOCK = re.compile(r"(<!-- (\w+) ?(\w*) -->\n).*?(<!-- end -->)", re.DOTALL)


def settings_table() -> Rows:
    return [["Setting", "Default", "Meaning"]] + [
        [f"`{name}`", f"`{field.default}`", field.description]
        for name, field in Settings.model_fields.items()
    ]


def markdown(block: re.Match[str]) -> str:
    opening, kind, game, closing = block.groups()
    header, *rows = TABLES[kind](set_up(game)) if game else settings_table()
    lines = [header, ["---"] * len(header), *rows]
    return opening + "".join(f"| {' | '.join(cells)} |\n" for cells in lines) + closing


def regenerated(page: Path) -> str:
    return BLOCK.sub(markdown, page.read_text(encoding="utf-8"))


if __name__ == "__main__":
    for page in [Path(name) for name in sys.argv[1:]] or PAGES:
        page.write_text(regenerated(page), encoding="utf-8")
