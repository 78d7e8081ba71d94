"""`cardclash train`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from ..agents.checkpoint import POLICY_FILE
from ..envs.registry import find_game
from ..training import start
from ..training.run_folder import RUN_FILE
from .arguments import GameName, GameOptions, game_options, parse_pairs, typed_command
from .progress import scores_in_words, training_progress


def train(
    context: typer.Context,
    game: GameName,
    steps: Annotated[
        int | None, typer.Option(help="Learner decisions in all. The default depends on the game.")
    ] = None,
    seed: Annotated[int | None, typer.Option(help="Decides the whole run. [default: 0]")] = None,
    out: Annotated[Path | None, typer.Option(help="The run folder. [default: runs/GAME]")] = None,
    resume: Annotated[bool, typer.Option("--resume", help="Carry on from the last save.")] = False,
    opponent: Annotated[
        list[str] | None,
        typer.Option(metavar="AGENT", help="Train against this agent only; may be repeated."),
    ] = None,
    setting: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="NAME=VALUE", help="A training setting; may be repeated."),
    ] = None,
    device: Annotated[str, typer.Option(help="Where torch learns: cpu or cuda.")] = "cpu",
    option: GameOptions = None,
) -> None:
    """Train an agent with MaskablePPO in self-play."""
    out = out or Path("runs") / find_game(game).name
    try:
        with training_progress() as progress:
            run = start.train(
                game,
                out,
                steps,
                seed,
                resume=resume,
                opponents=opponent or (),
                settings=parse_pairs(setting, "--set"),
                device=device,
                command=typed_command(context),
                progress=progress,
                **game_options(game, option),
            )
    except KeyboardInterrupt:
        if (out / RUN_FILE).exists():
            print(f"Stopped. The same command with --resume carries {out} on.", file=sys.stderr)
        raise
    print(f"{out} has trained for {run.steps:,} steps in {run.seconds:,.0f} s.")
    print(f"{out / POLICY_FILE} is step {run.best.steps:,}: {scores_in_words(run.best.scores)}")
