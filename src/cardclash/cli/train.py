"""`cardclash train`."""

import sys
from contextlib import closing
from pathlib import Path
from typing import Annotated, Any

import typer

from ..agents.checkpoint import POLICY_FILE
from ..envs.errors import CardclashError
from ..envs.registry import find_game
from ..training.run.folder import RUN_FILE, Run
from ..training.run.seeds import draw_seeds, train_seeds
from ..training.settings import read_config
from ..training.train import train as train_one
from .arguments import GameName, GameOptions, game_options, parse_pairs, typed_command
from .progress import in_words, training_progress


def train(
    context: typer.Context,
    game: GameName,
    steps: Annotated[
        int | None, typer.Option(help="Learner decisions in all. The default depends on the game.")
    ] = None,
    seed: Annotated[int | None, typer.Option(help="Decides the whole run. [default: 0]")] = None,
    out: Annotated[Path | None, typer.Option(help="The run folder. [default: runs/GAME]")] = None,
    resume: Annotated[
        bool, typer.Option("--resume", help="Carry on from the last save, or start if none.")
    ] = False,
    opponent: Annotated[
        list[str] | None,
        typer.Option(metavar="AGENT", help="Train against this agent only; may be repeated."),
    ] = None,
    init: Annotated[
        str | None, typer.Option(metavar="AGENT", help="Start from this network's weights.")
    ] = None,
    config: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A TOML file of training settings.")
    ] = None,
    setting: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="NAME=VALUE", help="A training setting; may be repeated."),
    ] = None,
    seeds: Annotated[
        int | None, typer.Option(help="Train this many seeds into OUT/seed-N, and plot them.")
    ] = None,
    ray: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Train those seeds on a Ray cluster.")
    ] = None,
    device: Annotated[str, typer.Option(help="Where to play and learn: cpu or cuda.")] = "cpu",
    option: GameOptions = None,
) -> None:
    """Train an agent with MaskablePPO in self-play."""
    out = out.expanduser() if out else Path("runs") / find_game(game).name
    options = game_options(game, option)
    settings = parse_pairs(setting, "--set")
    arguments: dict[str, Any] = {
        "steps": steps,
        "opponents": opponent or (),
        "init": init,
        "settings": read_config(config, find_game(game), settings) if config else settings,
        "device": device,
        "command": typed_command(context),
    }
    if ray and seeds is None:
        raise CardclashError("--ray spreads the runs of --seeds; give that too")
    if resume and not any(out.rglob(RUN_FILE)):
        print(f"{out} holds no run to carry on, so this is a new one.", file=sys.stderr)
    try:
        if seeds is None:
            with training_progress() as progress:
                run = train_one(
                    game, out, seed=seed, resume=resume, progress=progress, **arguments, **options
                )
            _report(out, run)
        else:
            print(f"Training {seeds} seeds; each reports when it is done.", file=sys.stderr)
            seeded = train_seeds(game, out, seeds, seed or 0, resume, ray, options, **arguments)
            runs = []
            with closing(seeded):
                for folder, run in seeded:
                    _report(folder, run)
                    runs.append(run)
            print(f"The learning curves are in {draw_seeds(runs, out)}")
    except KeyboardInterrupt:
        if any(out.rglob(RUN_FILE)):
            print(f"Stopped. The same command with --resume carries {out} on.", file=sys.stderr)
        raise


def _report(out: Path, run: Run) -> None:
    print(f"{out} has trained for {run.steps:,} steps in {run.seconds:,.0f} s.")
    print(f"{out / POLICY_FILE} is step {run.best.steps:,}: {in_words(run.best)}", flush=True)
