"""A match in the terminal."""

import textwrap
from collections.abc import Sequence

from ..agents import Agent
from ..arena.reports.text import printable
from ..envs.adapters.rendering import position
from ..envs.contract import seat_name
from ..envs.contract.scene import Move
from .match import Match, advice

COMMANDS = "Type a move's number, or hint, rules or concede."


def _say(*lines: str) -> None:
    for line in lines:
        print(printable(line))


def play_in_terminal(match: Match, seat: int | None, adviser: Agent) -> None:
    """A person plays `seat`, or watches if that is None. The end of their input concedes."""
    you = [name if each != seat else "you" for each, name in enumerate(match.names)]
    _say(", ".join(f"{seat_name(each)}: {name}" for each, name in enumerate(you)), "")
    told = 0
    while True:
        _say(*match.log(seat, told))
        told = match.log_length(seat)
        if match.agent_to_move:
            match.let_agent_move()
            continue
        _say("", *position(match.games, 0, seat).splitlines(), "")
        if match.ending or seat is None:
            break
        _take_turn(match, seat, adviser)
    _say(*filter(None, [match.failure, match.standing]))


def _take_turn(match: Match, seat: int, adviser: Agent) -> None:
    moves, names = match.scene(seat).moves, match.setup.action_names
    _say(*(f"{number:>3}  {move.label}" for number, move in enumerate(moves, 1)))
    choices = {names[move.action]: move for move in moves} | {m.label.lower(): m for m in moves}
    choices |= {str(number): move for number, move in enumerate(moves, 1)}
    if len(moves) == 1:
        choices[""] = moves[0]
    while True:
        try:
            typed = input(f"Your move{' [1]' * (len(moves) == 1)}> ").strip().lower()
        except EOFError:
            typed = "concede"
        if typed in choices:
            return match.play(choices[typed].action)
        if typed in ("concede", "quit"):
            return match.give_up(seat, "conceded")
        if typed == "hint":
            _hint(moves, names, advice(adviser, match.view(seat))[1])
        elif typed == "rules":
            for paragraph in match.setup.game.how_to_play or [match.setup.game.summary]:
                _say(*textwrap.wrap(paragraph, 80), "")
        else:
            _say(COMMANDS)


def _hint(moves: Sequence[Move], names: Sequence[str], chances: dict[str, float]) -> None:
    numbered = [(chances[names[move.action]], number, move) for number, move in enumerate(moves, 1)]
    for chance, number, move in sorted(numbered, key=lambda each: -each[0])[:5]:
        _say(f"{number:>3}  {chance:>4.0%}  {move.label}")
