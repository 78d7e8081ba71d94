"""`cardclash review`."""

from ..envs.storage import write_file
from ..play.review import review as go_through
from . import arguments, outputs
from .game_files import game_ids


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
        game_ids(game)
    found = go_through(file, judge)
    outputs.deliver(
        found,
        outputs.json_output(json_file, found.to_dict()),
        (html, lambda path: write_file(path, found.to_html())),
    )
