"""`cardclash replay` and `cardclash review`, which go through a saved game."""

from pathlib import Path
from typing import Annotated

import typer

from ..envs.errors import printable
from ..envs.storage import write_file
from ..play import Replay
from ..play.film import as_gif, as_text
from ..play.review import review as go_through
from . import arguments, outputs


def replay(
    file: arguments.ReplayFile,
    gif: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write an animation, and print no text.")
    ] = None,
    seat: Annotated[int | None, typer.Option(help="Show only what this seat saw.")] = None,
    tables: Annotated[bool, typer.Option("--tables", help="Print every position.")] = False,
    game: arguments.OwnGame = None,
) -> None:
    """Show a saved game as text or as an animation."""
    outputs.check_outputs(gif, inputs=[file])
    if game:
        arguments.game_ids(game)
    saved = Replay.read(file)
    if gif:
        animation = as_gif(saved, seat)
        outputs.write_all((gif, lambda path: write_file(path, animation)))
        print(f"Wrote {gif}")
        return
    for line in as_text(saved, seat, tables):
        print(printable(line))


def review(
    file: arguments.ReplayFile,
    html: arguments.HtmlFile = None,
    json_file: arguments.JsonFile = None,
    judge: arguments.Judge = None,
    game: arguments.OwnGame = None,
) -> None:
    """Show each side's chances through a saved game, its luck, and the costliest moves."""
    outputs.check_outputs(html, json_file, inputs=[file])
    if game:
        arguments.game_ids(game)
    found = go_through(file, judge)
    outputs.deliver(
        found,
        outputs.json_output(json_file, found.to_dict()),
        (html, lambda path: write_file(path, found.to_html())),
    )
