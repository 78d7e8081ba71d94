"""A match in the terminal."""

import textwrap
from string import ascii_lowercase

from ..agents import Agent
from ..arena.judges import Judge
from ..envs.contract import seat_name
from ..envs.contract.scene import Move
from ..envs.engine.rendering import position
from ..envs.errors import CardclashError, printable
from ..envs.runtime.clock import Clock
from .advice import advice, ratings
from .match import Match

COMMANDS = "Type a move's letter or a word of it, or hint, rules or concede."
LETTERS = [first + second for first in ("", *ascii_lowercase) for second in ascii_lowercase]


def _say(*lines: str) -> None:
    for line in lines:
        print(printable(line))


def play_in_terminal(match: Match, seat: int | None, adviser: Judge | Agent) -> None:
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


def _take_turn(match: Match, seat: int, adviser: Judge | Agent) -> None:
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
            try:
                _hint(match, seat, lettered, adviser)
            except CardclashError as error:
                _say(f"There is no hint: {error}")
        elif typed == "rules":
            for paragraph in match.setup.rules:
                _say(*textwrap.wrap(paragraph, 80), "")
        elif len(named) == 1:
            return match.play(named[0].action)
        else:
            _say(COMMANDS)


def _hint(match: Match, seat: int, moves: dict[str, Move], adviser: Judge | Agent) -> None:
    view, form = match.view(seat), ".0%"
    if not isinstance(adviser, Judge):
        figures = advice(adviser, view, None, Clock("the hint", match.move_time), match.past(seat))[
            1
        ]
        _say("How likely the adviser is to play each move:")
    elif match.setup.game.payoff:
        figures, form = ratings(adviser, view), "+.2f"
        _say("Your expected return after each move:")
    else:
        figures = ratings(adviser, view)
        _say("Your chance of winning after each move:")
    letters = {match.setup.action_names[move.action]: letter for letter, move in moves.items()}
    for name in sorted(figures, key=lambda name: -figures[name])[:5]:
        _say(f"{letters[name]:>3}  {figures[name]:>4{form}}  {moves[letters[name]].label}")
