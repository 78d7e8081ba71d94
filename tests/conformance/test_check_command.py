"""`cardclash check`, and naming a game by its file. `integrations/` tries every command."""

import json
import re

import pytest
from support import ROOT, run_command

pytestmark = [pytest.mark.xdist_group("high_card"), pytest.mark.usefixtures("own_registry")]
KUHN = (ROOT / "examples" / "kuhn.py").read_text(encoding="utf-8")


@pytest.fixture
def write(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return (tmp_path / "kuhn.py").write_text


def test_a_file_names_its_game(write):
    write(KUHN)
    for name in ("kuhn.py", "kuhn.py:KUHN"):
        assert "kuhn-v0: One hidden card" in run_command("games", name)[1]


@pytest.mark.parametrize(
    ("addition", "name", "message"),
    [
        ("", "kuhn.py:KHUN", "KUHN"),
        ("", "kuhn.py:State", "not a cardclash.Game"),
        ("", "missing.py", "there is no file"),
        ("del KUHN", "kuhn.py", "defines no Game"),
        ("1 / 0", "kuhn.py", f"line {KUHN.count(chr(10)) + 1}: ZeroDivisionError"),
        ("import dataclasses; B = dataclasses.replace(KUHN, name='b')", "kuhn.py", "name one"),
    ],
)
def test_a_wrong_file_gets_one_line(write, addition, name, message):
    write(KUHN + addition)
    code, _, errors = run_command("games", name)
    assert code == 2 and errors.count("\n") == 1 and message in errors


def test_check_stops_at_an_index_that_compiled_code_would_miss(write):
    write(KUHN.replace("state.card[seat] - JACK]", "state.card[seat] + 3]"))
    code, out, _ = run_command("check", "kuhn.py")
    assert code == 1 and "FAILED plain_python" in out and "kuhn.py, line" in out
    assert "observations" not in out


def test_a_stored_name_never_imports_a_file(write, tmp_path):
    write("open('ran', 'w')")
    replay = next((ROOT / "tests" / "compatibility").rglob("replay-warriors.json"))
    content = json.loads(replay.read_text(encoding="utf-8")) | {"game": "kuhn.py:KUHN"}
    (tmp_path / "replay.json").write_text(json.dumps(content))
    code, _, errors = run_command("replay", "replay.json")
    assert code == 2 and "unknown game" in errors and not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("mistake", "advice"),
    [
        ("state.plyer = 0", "did you mean `player`?"),
        ("state.card[0] = JACK + __import__('random').randrange(3)", "`below(state, n)`"),
    ],
)
def test_check_gives_one_piece_of_advice_for_a_mistake_in_a_rule(write, mistake, advice):
    write(re.sub(r"(def apply\(.*\n)", rf"\1    {mistake}\n", KUHN))
    code, out, _ = run_command("check", "kuhn.py")
    assert code == 1 and out.count("FAILED") == 1 and advice in out
