"""`cardclash solve`."""

from importlib.metadata import version

from ..agents.solvers import solver_for
from ..arena.reports.text import table
from ..envs.registry import set_up
from . import arguments, outputs

SOLUTION_FORMAT = 1


def solve(
    game: arguments.GameName,
    option: arguments.GameOptions = None,
    json_file: arguments.JsonFile = None,
) -> None:
    """Print what perfect play achieves in Combat or Dice Duel."""
    setup = set_up(game, **arguments.game_options(game, option))
    outputs.check_outputs(json_file)
    figures = solver_for(setup).describe(setup)
    about = {
        "version": version("cardclash"),
        "game": setup.game.name,
        "options": setup.options_json,
    }
    rows = [
        [name, f"{value:,}" if isinstance(value, int) else f"{value:.8f}"]
        for name, value in figures.items()
    ]
    outputs.deliver(
        table([[f"{setup.game.name} under perfect play", ""], *rows]),
        outputs.json_output(
            json_file, {"format_version": SOLUTION_FORMAT, **about, "values": figures}
        ),
    )
