"""`cardclash evaluate`."""

import sys
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from ..agents import load_agent
from ..arena import tournament
from ..arena.entries import load_entries
from ..arena.interruption import keeping_partial_result
from ..arena.reports.text import printable
from ..arena.result import Result
from ..envs.errors import CardclashError, whole_number
from ..envs.registry import set_up
from ..envs.storage import write_file
from ..play.samples import save_samples
from ..training.exploit import exploit as train_best_response
from ..training.settings import settings_for
from ..training.start import require_training
from . import arguments, outputs
from .progress import games_progress, training_progress

AGENTS_HELP = (
    "Two or more of: random, heuristic, search[@N], optimal, easy, medium, champion, master, a "
    "version such as champion-v0, a checkpoint, a run folder, a Stable-Baselines3 zip, "
    "file.py:name or module:name. A network may end in @greedy, +search[@N] or +lookahead[@N]. "
    "LABEL=AGENT names one."
)


def evaluate(
    context: typer.Context,
    game: arguments.GameName,
    agents: Annotated[list[str], typer.Argument(metavar="AGENT...", help=AGENTS_HELP)],
    games: Annotated[
        int | None, typer.Option(help="Games per pair. [default: 10000; 1000 with --precision]")
    ] = None,
    seed: arguments.Seed = 0,
    precision: Annotated[
        float | None,
        typer.Option(help="Play on until every score (or mean return) is known to ± this much."),
    ] = None,
    option: arguments.GameOptions = None,
    json_file: arguments.JsonFile = None,
    html: Annotated[Path | None, typer.Option(metavar="FILE", help="Write a report here.")] = None,
    csv: Annotated[Path | None, typer.Option(metavar="FILE", help="Write the pairs here.")] = None,
    replays: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Save sample games of every pair here.")
    ] = None,
    exact: Annotated[
        bool, typer.Option(help="Work out exploitability or regret where the game is solved.")
    ] = True,
    exploit: Annotated[
        bool,
        typer.Option("--exploit", help="Train a response to the first agent, as a lower bound."),
    ] = False,
    exploit_steps: Annotated[
        int | None, typer.Option(help="Steps to train it for. [default: as in train]")
    ] = None,
    exploit_set: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=VALUE", help="A setting for that training; may be repeated."),
    ] = None,
    workers: arguments.Workers = 1,
    ray: arguments.Ray = None,
    move_time: arguments.MoveTime = None,
    fresh_deals: arguments.FreshDeals = False,
) -> None:
    """Play a round robin, every deal from every seat, and print the leaderboard."""
    setup = set_up(game, **arguments.game_options(game, option))
    outputs.check_outputs(json_file, html, csv, replays and replays / "game.json")
    settings = arguments.parse_pairs(exploit_set, "--exploit-set")
    if exploit_steps is not None:
        settings["steps"] = whole_number("--exploit-steps", exploit_steps, 1)
    if settings and not exploit:
        raise CardclashError("--exploit-steps and --exploit-set need --exploit")
    if exploit:
        settings_for(setup.game, settings)
        require_training("--exploit")
        agents = agents if len(agents) > 1 else [*agents, "random"]
    command = arguments.typed_command(context)

    def deliver(result: Result) -> None:
        def write_replays(folder: Path) -> None:
            entries = load_entries(agents, setup)
            saved = list(save_samples(setup, entries, seed, folder, move_time, fresh_deals))
            print(f"Saved {len(saved)} replays in {folder}.", file=sys.stderr)

        outputs.deliver(
            result,
            outputs.json_output(json_file, result.to_dict()),
            (html, lambda path: write_file(path, result.to_html(command))),
            (csv, lambda path: write_file(path, result.to_csv().encode("utf-8-sig"))),
            # Replays take more games, which whoever stopped the tournament does not want.
            (None if result.partial else replays, write_replays),
        )

    with outputs.salvaging(deliver):
        with games_progress() as progress:
            result = tournament.evaluate(
                setup,
                agents,
                games,
                seed,
                precision=precision,
                exact=exact,
                workers=workers,
                ray=ray,
                progress=progress,
                move_time=move_time,
                fresh_deals=fresh_deals,
            )
        if exploit:
            first = result.agents[0]
            with keeping_partial_result(lambda: replace(result, partial=True)):
                print(f"Training a response to {printable(first['name'])}.", file=sys.stderr)
                with training_progress() as shown:
                    first["exploitability_lower_bound"] = train_best_response(
                        setup, load_agent(agents[0], setup), settings, result.games, seed, shown
                    )
        deliver(result)
