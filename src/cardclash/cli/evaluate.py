"""`cardclash evaluate`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from .. import evaluation
from ..arena.entries import MAX_AGENTS, load_entries, with_folders_opened
from ..arena.result import Result
from ..envs.errors import CardclashError, printable, whole_number
from ..envs.storage import write_file
from ..play.samples import save_samples
from . import arguments, outputs
from .progress import counting_progress, response_progress

AGENTS_HELP = (
    "Any of: random, heuristic, search[@N], optimal, easy, medium, champion, master, skill@N, a "
    "version such as champion-v0, a checkpoint, a run folder, a solution, an SB3 zip, "
    "file.py:name or module:name. A network may end in @greedy, +search[@N] or +lookahead[@N]. "
    "LABEL=AGENT names one. A run's pool, or a folder of seeds, enters what it holds, or an "
    f"even spread of that beyond {MAX_AGENTS} agents."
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
    html: arguments.HtmlFile = None,
    csv: Annotated[Path | None, typer.Option(metavar="FILE", help="Write the pairs here.")] = None,
    replays: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Save sample games of every pair here.")
    ] = None,
    exact: Annotated[
        bool, typer.Option(help="Work out exploitability or regret where the game is small enough.")
    ] = True,
    exploit: Annotated[
        bool,
        typer.Option("--exploit", help="Train a response to the first agent, as a lower bound."),
    ] = False,
    exploit_steps: Annotated[
        int | None,
        typer.Option(help="Steps to train it for. [default: as in train, up to 3 million]"),
    ] = None,
    exploit_out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Keep the response in this run folder, or carry it on."),
    ] = None,
    exploit_set: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME=VALUE", help="A training setting, games or simulations; may be repeated."
        ),
    ] = None,
    workers: arguments.Workers = 1,
    ray: arguments.Ray = None,
    move_time: arguments.MoveTime = None,
    fresh_deals: arguments.FreshDeals = False,
    adjust_luck: Annotated[
        bool, typer.Option("--adjust-luck", help="Also give scores with the luck taken out.")
    ] = False,
    review: Annotated[
        bool, typer.Option("--review", help="Give each agent's loss for a decision, by phase.")
    ] = False,
    judge: arguments.Judge = None,
) -> None:
    """Play a round robin, every deal from every seat, and print the leaderboard."""
    setup = arguments.setup_of(game, option)
    outputs.check_outputs(json_file, html, csv, replays and replays / "game.json")
    settings = arguments.parse_pairs(exploit_set, "--exploit-set")
    if exploit_steps is not None:
        settings["steps"] = whole_number("--exploit-steps", exploit_steps, 1)
    if exploit_out is not None:
        settings["out"] = exploit_out
    if settings and not exploit:
        raise CardclashError("--exploit-steps, --exploit-set and --exploit-out need --exploit")
    response = evaluation.response_arguments(setup, exploit and settings)
    specs = [spec for _, spec in with_folders_opened(agents, setup)]
    if exploit and len(specs) == 1:
        specs.append("random")
    command = arguments.typed_command(context)

    def deliver(result: Result) -> None:
        def write_replays(folder: Path) -> None:
            entries = load_entries({each["name"]: each["spec"] for each in result.agents}, setup)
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
        with counting_progress() as progress:
            result = evaluation.evaluate(
                setup,
                specs,
                games,
                seed,
                precision=precision,
                exact=exact,
                workers=workers,
                ray=ray,
                progress=progress,
                move_time=move_time,
                fresh_deals=fresh_deals,
                adjust_luck=adjust_luck,
                review=review,
                judge=judge,
            )
        if response is not None:
            print(f"Training a response to {printable(result.agents[0]['name'])}.", file=sys.stderr)
            if exploit_out:
                print("If it is stopped, the same command carries it on.", file=sys.stderr)
            with response_progress() as shown:
                evaluation.add_lower_bound(
                    result, setup, specs[0], response | shown | {"command": command}
                )
            if exploit_out:
                print(f"{exploit_out} now plays as that response.", file=sys.stderr)
        deliver(result)
