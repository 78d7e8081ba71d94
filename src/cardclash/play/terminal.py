"""A match in the terminal."""

import textwrap
from collections.abc import Sequence
from string import ascii_lowercase

from ..agents import Agent
from ..envs.contract import seat_name
from ..envs.contract.scene import Move
from ..envs.engine.rendering import position
from ..envs.errors import CardclashError, printable
from ..envs.runtime.clock import Clock
from .match import Match, advice

COMMANDS = "Type a move's letter or a word of it, or hint, rules or concede."
LETTERS = [first + second for first in ("", *ascii_lowercase) for second in ascii_lowercase]


def _say(*lines: str) -> None:
    for line in lines:
        print(printable(line))


def play_in_terminal(match: Match, seat: int | None, adviser: Agent) -> None:
    """A person plays `seat`, or watches if that is None. Ctrl-C or Ctrl-D concedes."""
    you = [name if each != seat else "you" for each, name in enumerate(match.names)]
    _say(", ".join(f"{seat_name(each)}: {name}" for each, name in enumerate(you)), "")
    told = 0
    while True:
        _say(*match.log(seat, told))
        told = match.log_length(seat)
        if match.agent_to_move:
            _await_agent(match, seat)
            continue
        _say("", *position(match.games, 0, seat).splitlines(), "")
        if match.ending or seat is None:
            break
        _take_turn(match, seat, adviser)
    _say(*filter(None, [match.failure, match.standing]))


def _await_agent(match: Match, seat: int | None) -> None:
    try:
        match.let_agent_move()
    except KeyboardInterrupt:
        if seat is None or match.ending or match.is_out(seat):
            raise
        print()
        match.give_up(seat, "conceded")


def _take_turn(match: Match, seat: int, adviser: Agent) -> None:
    moves, names = match.scene(seat).moves, match.setup.action_names
    # Letters, as the position above has numbers of its own.
    lettered = dict(zip(LETTERS, moves, strict=False))
    entries = [f"{letter:>3}  {move.label:<34}" for letter, move in lettered.items()]
    across = 1 + (len(entries) > 8)
    _say(*("".join(entries[at : at + across]).rstrip() for at in range(0, len(entries), across)))
    choices = lettered | {names[move.action]: move for move in moves}
    if len(moves) == 1:
        choices[""] = moves[0]
    while True:
        try:
            typed = input(f"Your move{' [a]' * (len(moves) == 1)}> ").strip().lower()
        except (EOFError, KeyboardInterrupt):
            print()
            typed = "concede"
        named = [move for move in moves if len(typed) > 2 and typed in move.label.lower()]
        if typed in choices:
            return match.play(choices[typed].action)
        if typed in ("concede", "quit"):
            return match.give_up(seat, "conceded")
        if typed == "hint":
            clock = Clock("the hint", match.move_time)
            try:
                _hint(lettered, names, advice(adviser, match.view(seat), clock=clock)[1])
            except CardclashError as error:
                _say(f"There is no hint: {error}")
        elif typed == "rules":
            for paragraph in match.setup.rules:
                _say(*textwrap.wrap(paragraph, 80), "")
        elif len(named) == 1:
            return match.play(named[0].action)
        else:
            _say(COMMANDS)


def _hint(moves: dict[str, Move], names: Sequence[str], chances: dict[str, float]) -> None:
    for letter, move in sorted(moves.items(), key=lambda item: -chances[names[item[1].action]])[:5]:
        _say(f"{letter:>3}  {chances[names[move.action]]:>4.0%}  {move.label}")
