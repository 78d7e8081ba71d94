"""`cardclash check`."""

import traceback
from pathlib import Path
from typing import Annotated

import typer

from ..envs.engine.compile.rule_errors import RuleError
from ..envs.engine.setup import Setup
from ..envs.errors import printable
from ..testing import ConformanceError
from ..testing.suite import checks_for
from .arguments import GameOptions, setups_of


def check(
    game: Annotated[
        str,
        typer.Argument(metavar="GAME", help="file.py for all its games, file.py:NAME or an id."),
    ],
    option: GameOptions = None,
    golden: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Compare with this playthrough too.")
    ] = None,
) -> None:
    """Run the conformance suite on a game. The exit code is 1 if a check fails."""
    setups = setups_of([game], option)
    if sum(_failures(setup, golden) for setup in setups):
        raise typer.Exit(1)


def _failures(setup: Setup, golden: Path | None) -> int:
    checks, failures = checks_for(setup, golden), 0
    for name, run in checks.items():
        try:
            run(setup)
        except RuleError:  # Every other check would only say the same.
            raise
        except Exception as error:
            failures += 1
            print(f"FAILED {name}: {printable(_described(error, setup))}", flush=True)
            if name == "plain_python":
                print("The other checks were not run, as they could crash or mislead on this.")
                return failures
        else:
            print(f"ok     {name}", flush=True)
    print(f"{setup.game.id} passes {len(checks) - failures} of {len(checks)} checks.")
    return failures


def _described(error: Exception, setup: Setup) -> str:
    """With the author's own line, where their code raised it."""
    if isinstance(error, ConformanceError):
        return str(error)
    parts = vars(setup.game).values()
    files = {part.__code__.co_filename for part in parts if hasattr(part, "__code__")}
    frames = [each for each in traceback.extract_tb(error.__traceback__) if each.filename in files]
    place = f"{frames[-1].filename}, line {frames[-1].lineno}: " if frames else ""
    return f"{place}{type(error).__name__}: {error}"
