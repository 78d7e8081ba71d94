"""An ordinary mistake in a rule gets one line that names the author's file and line."""

import pytest

import cardclash
from cardclash import CardclashError
from cardclash.agents.user_code import import_object

pytestmark = pytest.mark.xdist_group("high_card")

GAME = """\
from dataclasses import replace
import numpy as np
from high_card import HIGH_CARD, Action
from cardclash.envs.contract import below, emit, rule

VALUES = [1, 2]
def helper(seat): return 1 - seat
@rule
def inner(state): state.crad[0] = 1

@rule
def reset(state, table, log):
    state.player = 0
    {mistake}

GAME = replace(HIGH_CARD, reset=reset)
"""


def error_of(tmp_path, source):
    path = tmp_path / "mine.py"
    path.write_text(source)
    with pytest.raises(CardclashError) as raised:
        cardclash.make(import_object(f"{path}:GAME")).reset(seed=0)
    assert "\n" not in str(raised.value) and len(str(raised.value)) < 500
    assert raised.value.__cause__ is None
    return str(raised.value)


@pytest.mark.parametrize(
    ("mistake", "line", "advice"),
    [
        ("state.plyer = 1", 14, "did you mean `player`"),
        ("state.player = state.plyer", 14, "did you mean `player`"),
        ("state.player = table.seats", 14, "no field `seats`"),
        ("inner(state)", 9, "did you mean `card`"),
        ("state.card = 3", 14, "one entry at a time"),
        ("state.player = helper(0)", 14, "write @rule above it"),
        ("cards = [1, 2]; state.player = cards[0]", 14, "use a tuple"),
        ("state.player = len([card for card in state.card])", 14, "use a tuple"),
        ("state.player = np.zeros(2, np.int8)[0]", 14, "use a tuple"),
        ("state.player = {1: 1}[1]", 14, "use a tuple"),
        ("state.player = VALUES[0]", 14, "make it a tuple"),
        ("state.player = roll(state)", 14, "`roll` is not defined"),
        ("state.player = Action.KEPT", 14, "no `KEPT`"),
        ("state.player = below(state)", 14, "wrong arguments"),
        ("state.player = below(3, state)", 14, "wrong arguments"),
        ("emit(log, 'dealt', 0)", 14, "cannot use text"),
        ("state.card[1 / 2] = 0", 14, "use // in place of /"),
    ],
)
def test_a_mistake_is_placed_and_explained(tmp_path, mistake, line, advice):
    message = error_of(tmp_path, GAME.format(mistake=mistake))
    assert f"mine.py, line {line}, in " in message and advice in message


@pytest.mark.parametrize(
    ("right", "wrong", "advice"),
    [
        ("@rule\ndef reset", "\ndef reset", "write @rule above it"),
        ("reset(state, table, log)", "reset(state, log)", "must take (state, table, log)"),
    ],
)
def test_a_wrong_declaration_is_found_before_compiling(tmp_path, right, wrong, advice):
    message = error_of(tmp_path, GAME.format(mistake="pass").replace(right, wrong))
    assert "mine.py, line 1" in message and advice in message


def test_a_rule_can_print(tmp_path, capsys):
    (tmp_path / "mine.py").write_text(GAME.format(mistake="print('first is', state.player)"))
    cardclash.make(import_object(f"{tmp_path}/mine.py:GAME")).reset(seed=0)
    assert "first is 0" in capsys.readouterr().out
