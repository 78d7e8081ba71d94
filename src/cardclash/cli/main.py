"""The commands, and the one place where errors become a line of text and an exit code."""

import sys
import warnings
from importlib.metadata import version
from typing import Annotated, Any, NoReturn

import typer

from ..arena.reports.text import printable
from ..envs.errors import CardclashError, CardclashNote
from .balance import balance
from .bench import bench
from .evaluate import evaluate
from .export import export
from .games import games
from .play import play, serve
from .replay import replay
from .solve import solve
from .train import train

BAD_INPUT, INTERRUPTED = 2, 130

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
for _command in (train, evaluate, solve, balance, play, serve, replay, export, bench, games):
    app.command()(_command)


@app.callback(invoke_without_command=True)
def _cardclash(
    context: typer.Context,
    show_version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    """Train, compare and play agents for five card and dice games."""
    if show_version or context.invoked_subcommand is None:
        print(version("cardclash") if show_version else context.get_help())
        raise typer.Exit


def main(command: str | None = None, arguments: list[str] | None = None) -> NoReturn:
    """Run `command`, or the one that the arguments begin with."""
    words = [*([command] if command else []), *(sys.argv[1:] if arguments is None else arguments)]
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):  # Card names must not crash a console that lacks ♂.
            stream.reconfigure(errors="backslashreplace")
    with warnings.catch_warnings():
        _show_notes_plainly()
        try:
            sys.exit(app(words, prog_name="cardclash", standalone_mode=False, obj=words) or 0)
        except (KeyboardInterrupt, typer.Abort):
            sys.exit(INTERRUPTED)
        except BrokenPipeError:
            sys.exit(1)
        except (CardclashError, OSError) as error:
            _fail(str(error))
        except typer.TyperException as error:
            _fail(f"{error.format_message()} (see --help)")


def _fail(message: str) -> NoReturn:
    print(f"error: {printable(' '.join(message.split()))}", file=sys.stderr)
    sys.exit(BAD_INPUT)


def _show_notes_plainly() -> None:
    show_warning, shown = warnings.showwarning, set()

    def show(message: Warning | str, category: type[Warning], *where: Any, **more: Any) -> None:
        if not issubclass(category, CardclashNote):
            show_warning(message, category, *where, **more)
        elif str(message) not in shown:
            shown.add(str(message))
            print(f"note: {printable(str(message))}", file=sys.stderr)

    warnings.showwarning = show
    warnings.simplefilter("always", CardclashNote)
