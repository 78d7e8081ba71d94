"""`cardclash play` and `cardclash serve`."""

from pathlib import Path
from typing import Annotated

import typer

from ..envs.engine.rendering import seat_number
from ..envs.errors import CardclashError, require_extra, whole_number
from ..play.match import HUMAN
from ..play.roster import Roster
from ..play.terminal import COMMANDS, play_in_terminal
from . import arguments, outputs
from .arguments import game_id

LOOPBACK, PORT = "127.0.0.1", 8642
OptionalGame = Annotated[
    str | None,
    typer.Argument(
        metavar="[GAME]", callback=game_id, help="The game that --agent and --option are for."
    ),
]
Agents = Annotated[
    list[str] | None,
    typer.Option("--agent", metavar="[LABEL=]AGENT", help="An agent to offer; may be repeated."),
]
Port = Annotated[int, typer.Option(help="0 takes any free one.")]
StorePath = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="Where games are kept. [default: in your data folder]"),
]
MoveTime = Annotated[
    float | None,
    typer.Option(
        metavar="SECONDS",
        help="An agent of yours forfeits if a move takes longer. [default: 60 on a server]",
    ),
]


def _roster(game: str | None, agents: list[str] | None, option: list[str] | None) -> Roster:
    if game is None and (agents or option):
        raise CardclashError("--agent and --option belong to one game: name it too")
    return Roster(game, agents or (), **(arguments.game_options(game, option) if game else {}))


def _serve(
    roster: Roster,
    host: str,
    port: int,
    hosts: list[str],
    move_time: float | None,
    store: Path | None,
    browse: bool,
) -> None:
    require_extra(
        "web", "the browser table", "fastapi", "fastapi_offline", "platformdirs", "uvicorn"
    )
    from ..play import web

    limits = web.Limits() if move_time is None else web.Limits(move_time=move_time)
    port = whole_number("--port", port, 0, 65535)
    web.serve(web.create_app(roster, limits, [*hosts, host], store), host, port, browse)


def serve(
    game: OptionalGame = None,
    host: Annotated[str, typer.Option(help="0.0.0.0 lets other machines in.")] = LOOPBACK,
    port: Port = PORT,
    allow_host: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="A name by which clients reach it; may be repeated."),
    ] = None,
    agent: Agents = None,
    option: arguments.GameOptions = None,
    move_time: MoveTime = None,
    store: StorePath = None,
) -> None:
    """Run the HTTP API and the browser table."""
    _serve(
        _roster(game, agent, option), host, port, allow_host or [], move_time, store, browse=False
    )


def play(
    game: OptionalGame = None,
    agent: Agents = None,
    option: arguments.GameOptions = None,
    port: Port = PORT,
    browser: Annotated[bool, typer.Option(help="Open the page.")] = True,
    terminal: Annotated[
        bool, typer.Option("--terminal", help="Play here, against the agents in turn.")
    ] = False,
    seat: Annotated[int | None, typer.Option(help="Yours in the terminal. [default: 0]")] = None,
    watch: Annotated[bool, typer.Option("--watch", help="Only watch in the terminal.")] = False,
    seed: Annotated[int | None, typer.Option(help="Decides the terminal's game.")] = None,
    save: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the terminal's replay here.")
    ] = None,
    move_time: MoveTime = None,
    store: StorePath = None,
) -> None:
    """Play against an agent or watch agents play, in the browser or the terminal."""
    if not terminal:
        if watch or save or (seat, seed) != (None, None):
            raise CardclashError("--seat, --watch, --seed and --save need --terminal")
        return _serve(_roster(game, agent, option), LOOPBACK, port, [], move_time, store, browser)
    if store:
        raise CardclashError("--store is for the browser table; --save keeps a terminal's game")
    if game is None:
        raise CardclashError("--terminal needs a game; `cardclash games` lists them")
    if watch and seat is not None:
        raise CardclashError("a watcher has no seat: drop --seat or --watch")
    outputs.check_outputs(save)
    roster = _roster(game, agent, option)
    setup = roster.usual[str(roster.featured)]
    own, preferred = None if watch else seat_number(setup, seat or 0), roster.preferred(setup.game)
    if len(roster.own) > setup.players - (not watch):
        raise CardclashError(f"there are more agents than free seats: {', '.join(roster.own)}")
    names = ((roster.own or [preferred]) * setup.players)[: setup.players - (not watch)]
    if own is not None:
        names.insert(own, HUMAN)
        print(COMMANDS)
    match = roster.match(setup, names, seed, move_time)
    play_in_terminal(match, own, roster.judge(setup) or roster.agent(preferred, setup))
    outputs.write_all((save, match.replay().write))
    return None
