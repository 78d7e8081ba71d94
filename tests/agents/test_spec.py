"""Reading a spec, folders of saves, and that nothing stored runs code."""

import shutil
import zipfile
from dataclasses import replace

import pytest
import torch
from support import run_command, write_checkpoint

import cardclash
from cardclash import CardclashError, CardclashNote
from cardclash.agents.checkpoint import Checkpoint
from cardclash.agents.spec import AgentSpec
from cardclash.arena.entries import MAX_AGENTS, with_folders_opened
from cardclash.envs.registry import set_up
from cardclash.play.roster import Roster


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        ("champion", ("champion",)),
        ("champion-v0@greedy", ("champion-v0", "@greedy")),
        ("deep=runs/a+search@64", ("runs/a", "+search", "64", "deep")),
        ("search@5000", ("search", "", "5000")),
        ("me@home/a+search@1/b.zip", ("me@home/a+search@1/b.zip",)),
    ],
)
def test_a_spec_is_read_into_its_parts_and_written_back(text, parts):
    spec = AgentSpec.parse(text)
    assert spec == AgentSpec(*parts) and str(spec) == text.removeprefix("deep=")


def test_a_spec_says_whether_it_runs_code(tmp_path):
    (tmp_path / "at 12:30").mkdir()
    for text in ("mine.py:act", "my.module:Agent", "sb3:model.zip", "label=mine.py:act"):
        assert AgentSpec.parse(text).runs_code
    for text in ("master", "model.zip", "at 12:30", "at 12:30+search", "skill@mine.py:act"):
        assert not AgentSpec.parse(text).runs_code


def write_pool(folder, count):
    first = write_checkpoint(folder / "pool" / "1.safetensors")
    for steps in range(2, count + 1):
        shutil.copy(first, first.with_stem(str(steps)))
    return first.parent


def test_a_long_runs_pool_enters_an_even_spread_of_its_saves(tmp_path):
    pools = [write_pool(tmp_path / name, count) for name, count in [("long", 233), ("short", 4)]]
    with pytest.warns(CardclashNote, match="holds 233 agents.* 59 of them play") as notes:
        field = with_folders_opened([f"{pools[0]}@greedy", pools[1], "random"], set_up("combat"))
    names = [spec.label for _, spec in field]
    assert len(notes) == 1 and len(field) == MAX_AGENTS
    assert names[:59] == [f"long at {steps}@greedy" for steps in range(1, 234, 4)]
    assert names[59:] == [*(f"short at {steps}" for steps in range(1, 5)), None]


def test_evaluate_plays_the_spread_of_a_pool_or_of_seeds_and_says_so_once(tmp_path, monkeypatch):
    monkeypatch.setattr("cardclash.arena.entries.MAX_AGENTS", 4)
    for seed in range(11):
        write_checkpoint(tmp_path / "all" / f"seed-{seed}" / "policy.safetensors")
    pool = write_pool(tmp_path / "run", 9)
    code, out, errors = run_command("evaluate", "combat", pool, "all", "--games=2", "--no-exact")
    assert code == 0 and errors.count("2 of them play") == 2
    assert all(name in out for name in ("run at 1", "run at 9", "all/seed-0", "all/seed-10"))


def test_a_name_wins_over_a_folder_of_saves(tmp_path):
    write_pool(tmp_path, 2).rename("champion")
    assert with_folders_opened("champion", set_up("combat")) == [(None, AgentSpec("champion"))]


class Touching:
    """Unpickling it makes the file `ran`."""

    def __reduce__(self):
        return open, ("ran", "w")


def test_nothing_stored_or_requested_runs_code(tmp_path):
    (tmp_path / "mine.py").write_text("open('ran', 'w').close()\nact = print\n")
    code, run = "mine.py:act", tmp_path / "all" / "seed-0"
    path = write_checkpoint(run / "policy.safetensors")
    stored = replace(Checkpoint.read(path), options={"cards": code}, training={"teacher": code})
    stored.write(path)
    torch.save(Touching(), tmp_path / "policy.pth")
    with zipfile.ZipFile(run / "model.zip", "w") as archive:
        archive.writestr("data", "{}")
        archive.write(tmp_path / "policy.pth", "policy.pth")
    shutil.copytree(run, run.with_name(f"seed-1+search@1={code}"))
    with pytest.warns(CardclashNote, match="other options"):
        result = cardclash.evaluate("combat", ["all", "random"], 2, exact=False)
    assert [each["name"] for each in result.agents] == ["all/seed-0", "random"]
    with pytest.raises(CardclashError, match="not a zip saved by"):
        cardclash.load_agent(run / "model.zip", "combat")
    replace(stored, game=code).write(path)
    with pytest.raises(CardclashError, match="was trained on"):
        cardclash.load_agent(run, "combat")
    roster = Roster()
    for name in (code, f"skill@{code}"):
        with pytest.raises(CardclashError, match=r"unknown agent|0 to 100"):
            roster.agent(name, roster.usual["combat"])
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("dial", ['"mine.py:act"', "[]", "[0, nan]", "[[0, 1]]", "[0, 2]"])
def test_a_damaged_dial_is_refused(tmp_path, dial):
    path = write_checkpoint(tmp_path / "a.safetensors")
    key = cardclash.agents.checkpoint.sha256_of(path)
    (tmp_path / "dial.toml").write_text(f"format_version = 1\n[sharpness]\n{key} = {dial}\n")
    with pytest.raises(CardclashError, match=r"dial\.toml is damaged"):
        cardclash.load_agent(f"{path}+skill@50", "combat")
