"""The commands."""

import json

import pytest
from support import ROOT, run_command, run_python, write_checkpoint

DUEL = "evaluate combat random random"


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("evaluate chess random random", "combat, warriors"),
        ("evaluate combat random heuristc", "did you mean 'heuristic'"),
        ("evaluate warriors random", "add another"),
        (f"{DUEL} --option size=3", "hand_size"),
        (f"{DUEL} --option hand_size=0", "from 1 to 10"),
        (f"{DUEL} --option lead=last", "first or alternate"),
        (f"{DUEL} --option hand_size", "NAME=VALUE"),
        (f"{DUEL} --games 0", "from 1 to"),
        (f"{DUEL} --games lots", "--games"),
        (f"{DUEL} --precision 2", "to 0.5"),
        (f"{DUEL} --json .", "cannot write"),
        (f"{DUEL} --workers 0", "from 1 to"),
        (f"{DUEL} cut.safetensors", "truncated"),
        (f"{DUEL} other.safetensors", "trained on warriors-v0"),
        ("train combat --steps 0", "from 1 to"),
        ("train combat --set rate=1", "learning_rate"),
        ("train combat --set rollout=2 --set batch_size=4095", "one sample"),
        ("train combat --set latest_share=1 --set baseline_share=0.1", "at most 1"),
        ("train combat --set network=cards", "network=mlp"),
        ("train combat --init random", "a checkpoint"),
        ("solve combat --iterations 5", "shrink it: max_rounds=1"),
        ("solve combat --iterations 0", "from 1 to"),
        ("bench combat --path gpu", "batch, aec"),
        ("games combat --write-cards out", "podmobs"),
    ],
)
def test_bad_input_gets_one_line_and_exit_code_2(tmp_path, monkeypatch, command, message):
    monkeypatch.chdir(tmp_path)
    other = write_checkpoint(tmp_path / "other.safetensors", "warriors")
    (tmp_path / "cut.safetensors").write_bytes(other.read_bytes()[:200])
    code, out, errors = run_command(*command.split())
    assert (code, out) == (2, "") and errors.count("\n") == 1 and message in errors
    assert len(list(tmp_path.iterdir())) == 2


@pytest.mark.slow
def test_evaluate_prints_the_table_and_writes_its_files(tmp_path):
    files = [f"--{kind}={tmp_path}/result.{kind}" for kind in ("json", "html", "csv")]
    words = ["combat", "heuristic", "random", "--games=500", "--option=hand_size=2"]
    out = run_python(ROOT / "evaluate.py", *words, *files)
    result = json.loads((tmp_path / "result.json").read_text())
    assert f"{result['pairs'][0]['score']:.3f}" in out and "exact exploitability" in out
    assert "cardclash evaluate combat" in (tmp_path / "result.html").read_text()
    assert (tmp_path / "result.csv").read_text("utf-8-sig").startswith("a,b,games")


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("games", "pokewar_tactical"),
        ("games combat", "power_blast"),
        ("solve combat --option hand_size=2", "player_0 wins"),
        ("balance combat --agent random --games 100", "decisions per game"),
        ("bench combat --seconds 0.05 --num-envs 8 --path batch", "per second"),
    ],
)
def test_commands(command, expected):
    code, out, _ = run_command(*command.split())
    assert code == 0 and expected in out


@pytest.mark.slow
def test_written_podmobs_cards_can_be_played(tmp_path):
    assert run_command("games", "podmobs", "--write-cards", tmp_path)[0] == 0
    path = tmp_path / "podmobs.csv"
    path.write_bytes(path.read_bytes().replace(b"Cinderpup", b"Hotdog"))
    code, out, _ = run_command("balance", "podmobs", "--games=50", f"--option=cards={path}")
    assert code == 0 and "Hotdog" in out


@pytest.mark.parametrize("flag", ["--agent", "--json"])
def test_a_second_name_or_file_is_not_dropped_in_silence(flag):
    code, _, errors = run_command("balance", "combat", flag, "easy", flag, "random")
    assert code == 2 and f"{flag} is given 2 times" in errors
