"""The commands, and the one place where errors become a line of text and an exit code."""

import sys
import warnings
from collections import Counter
from importlib import import_module
from importlib.metadata import version
from typing import Annotated, Any, NoReturn

import typer
from typer.core import TyperCommand

from ..envs.errors import CardclashError, CardclashNote, printable
from ..envs.runtime.signals import interruptible

BAD_INPUT, INTERRUPTED = 2, 130

#: Each command's module, and its line in `cardclash --help`.
COMMANDS = {
    "train": ("train", "Train an agent in self-play."),
    "evaluate": ("evaluate", "Play a tournament between agents."),
    "suite": ("suite", "Score an agent on a fixed benchmark."),
    "compare": ("compare", "Compare the learning curves of runs or CSV files."),
    "solve": ("solve", "Work out perfect play for a small game."),
    "balance": ("balance", "Measure seat advantage and the strength of each card."),
    "play": ("play", "Play or watch, in the browser or the terminal."),
    "serve": ("play", "Run the HTTP API and the browser table."),
    "replay": ("replay", "Show a saved game as text or as an animation."),
    "review": ("replay", "Tell a saved game's luck from its play."),
    "export": ("export", "Write a game and an agent as WebAssembly, or a network as ONNX."),
    "bench": ("bench", "Measure how fast the games run."),
    "compile": ("compile", "Compile games ahead of their first use."),
    "check": ("check", "Run the conformance suite on a game of your own."),
    "games": ("games", "List the games, or describe one."),
}


class _Command(TyperCommand):
    def parse_args(self, context: Any, words: list[str]) -> list[str]:
        """A later number may override an earlier one, but Typer would drop a name or a file too."""
        values, _, order = self.make_parser(context).parse_args(list(words))
        for flag, count in Counter(order).items():
            last = values.get(str(flag.name))
            if count > 1 and isinstance(last, str) and not last.replace(".", "").isdecimal():
                raise CardclashError(f"{flag.opts[0]} is given {count} times, and takes one value")
        return super().parse_args(context, words)


def command_line(*wanted: str) -> typer.Typer:
    """Only the `wanted` commands are imported. The others are there just to be listed."""
    app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
    app.callback(invoke_without_command=True)(_cardclash)
    for name, (module, summary) in COMMANDS.items():
        if name in wanted:
            function = getattr(import_module(f".{module}", __package__), name)
            app.command(name, cls=_Command, short_help=summary)(function)
        else:
            app.command(name, short_help=summary)(lambda: None)
    return app


def _cardclash(
    context: typer.Context,
    show_version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    """Train, compare and play agents for five card and dice games."""
    if show_version or context.invoked_subcommand is None:
        print(version("cardclash") if show_version else context.get_help())
        raise typer.Exit


def main(command: str | None = None, arguments: list[str] | None = None) -> NoReturn:
    """Run the `cardclash` command line, and exit with its code.

    Args:
        command: The command to run, if the arguments do not begin with one.
        arguments: The words after it. By default they come from `sys.argv`.

    Example:
        >>> from cardclash.cli import main
        >>> main("games", ["combat"])  # doctest: +SKIP
    """
    words = [*([command] if command else []), *(sys.argv[1:] if arguments is None else arguments)]
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):  # Card names must not crash a console that lacks ♂.
            stream.reconfigure(errors="backslashreplace")
    with warnings.catch_warnings(), interruptible():
        _show_notes_plainly()
        try:
            app = command_line(*[word for word in words if word in COMMANDS][:1])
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
