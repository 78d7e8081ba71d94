"""`cardclash balance`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from ..arena.balance.result import Balance
from ..arena.balance.run import balance as study
from ..arena.tournament import DEFAULT_GAMES
from ..envs.errors import printable
from ..envs.storage import write_file
from ..envs.userfiles.text import is_file, split_sources
from . import arguments, outputs
from .progress import counting_progress


def balance(
    game: arguments.GameName,
    agent: Annotated[
        str | None, typer.Option(help="Who plays. [default: optimal, champion or heuristic]")
    ] = None,
    games: Annotated[int, typer.Option(help="Games behind each figure.")] = DEFAULT_GAMES,
    seed: arguments.Seed = 0,
    option: arguments.GameOptions = None,
    compare: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=VALUE", help="An option to change for a second column."),
    ] = None,
    sweep: Annotated[
        list[str] | None,
        typer.Option(
            metavar="CARD.NUMBER=LOW..HIGH",
            help="Try one number of one card at each value. Repeated, it tries every combination.",
        ),
    ] = None,
    card_games: Annotated[
        int | None,
        typer.Option(help="Deals on which a card is tried, on average. [default: at most 2000]"),
    ] = None,
    judge: Annotated[
        str | None,
        typer.Option(help="Who checks the verdicts, or none. [default: heuristic or champion]"),
    ] = None,
    only: Annotated[
        list[str] | None,
        typer.Option(metavar="CARD", help="Try or tune only this card. It may be repeated."),
    ] = None,
    tune: Annotated[
        Path | None,
        typer.Option(metavar="OUT", help="Write the cards here, with uneven ones made even."),
    ] = None,
    json_file: arguments.JsonFile = None,
    html: arguments.HtmlFile = None,
    workers: arguments.Workers = 1,
    ray: arguments.Ray = None,
    move_time: arguments.MoveTime = None,
    fresh_deals: arguments.FreshDeals = False,
) -> None:
    """Measure seat advantage, length, room for skill, and the strength of each card."""
    options = arguments.game_options(game, option)
    compared = arguments.game_options(game, compare, "--compare")
    sources = (
        each for value in (*options.values(), *compared.values()) for each in split_sources(value)
    )
    outputs.check_outputs(
        json_file, html, tune, inputs=[Path(each) for each in sources if is_file(str(each))]
    )

    def deliver(result: Balance) -> None:
        outputs.deliver(
            result,
            outputs.json_output(json_file, result.to_dict()),
            (html, lambda path: write_file(path, result.to_html())),
        )

    with outputs.salvaging(deliver), counting_progress() as progress:
        result = study(
            game,
            agent,
            games,
            seed,
            compare=compared,
            workers=workers,
            ray=ray,
            progress=progress,
            move_time=move_time,
            fresh_deals=fresh_deals,
            sweep=sweep,
            card_games=card_games,
            judge=judge,
            only=only,
            tune=tune,
            tuning_progress=lambda sentence: print(printable(sentence), file=sys.stderr),
            **options,
        )
    deliver(result)
