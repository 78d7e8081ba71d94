"""Run folders and checkpoints that have lost files or are damaged."""

import copy
import json
import random
import shutil

import numpy as np
import pytest
from safetensors import safe_open
from safetensors.numpy import load_file, save_file
from support import ROOT, run_command

import cardclash
from cardclash import CardclashError, CardclashNote
from cardclash.agents.checkpoint import Checkpoint
from cardclash.training.run.folder import Run, check_unused

TINY = {"num_envs": 16, "rollout": 4, "save_every": 64, "score_games": 4, "hidden": [4]}
JUNK = [None, True, -1, 0, 10**30, 0.5, float("nan"), float("inf"), "", "../x", "\ud800", "a\nb"]
JUNK += [[], [0, 0], [[]], {}, {"game": 1}]
NO_RECORDS = ["", "{", "[]", '"ab"', '["ab"]', "null", "7", "9" * 5000, "[" * 100_000]
GONE = object()

#: How many of the spoiled records are tried.
FUZZ = 120


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    folder = tmp_path_factory.mktemp("original")
    cardclash.train("combat", folder, 192, settings=TINY, hand_size=2)
    record = json.loads((folder / "run.json").read_text())
    # So that the best save is not the last, which the state could also bring back.
    record["best_steps"] = 64
    (folder / "run.json").write_text(json.dumps(record))
    shutil.copy(folder / record["pool"][1]["file"], folder / "policy.safetensors")
    return folder


@pytest.fixture
def folder(original, tmp_path):
    return shutil.copytree(original, tmp_path / "run")


def resume(folder, steps=None, **more):
    return cardclash.train("combat", folder, steps, resume=True, **more)


def test_a_run_resumes_without_its_pool(folder, original):
    run = Run.read(folder)
    shutil.rmtree(folder / "pool")
    (folder / "pool").mkdir()
    (folder / run.pool[2].file).write_bytes(b"cut short")
    with pytest.warns(CardclashNote, match="lost 2 of its saves"):
        resumed = resume(folder, 256)
    assert resumed.steps == 256 and resumed.pool[:-1] == run.pool
    for save in (run.best, run.pool[-1]):
        before, after = (load_file(each / save.file) for each in (original, folder))
        policy = [name for name in before if not name.startswith("value_network")]
        assert all(np.array_equal(before[name], after[name]) for name in policy)


def test_the_pool_can_be_cleared_while_the_run_trains(folder):
    def clear(steps, run):
        for path in (folder / "pool").iterdir():
            path.unlink()

    assert resume(folder, 384, progress=clear).steps == 384


@pytest.mark.parametrize("name", ["policy.safetensors", "model.zip"])
@pytest.mark.parametrize("remains", [None, b"cut short"])
def test_a_lost_policy_is_written_again(folder, original, name, remains):
    (folder / name).write_bytes(remains) if remains else (folder / name).unlink()
    code, out, errors = run_command("train", "combat", "--out", folder, "--resume")
    assert code == 0 and "is step 64" in out and "again, from step 64" in errors
    ours, theirs = (
        cardclash.load_agent(path, "combat", hand_size=2).network.tensors
        for path in (folder / name, original)
    )
    assert all(np.array_equal(ours[key], theirs[key]) for key in theirs)


def test_a_best_save_that_is_lost_for_good_gives_way_to_the_next(folder):
    (folder / "policy.safetensors").unlink()
    shutil.rmtree(folder / "pool")
    assert resume(folder).best_steps == Run.read(folder).best_steps == 192
    assert Checkpoint.read(folder / "policy.safetensors").training["steps"] == 192


def test_clutter_does_not_fill_a_folder(tmp_path):
    for name in (".DS_Store", "._run", "Thumbs.db", "Desktop.ini", ".gitkeep", ".directory"):
        (tmp_path / name).touch()
    (tmp_path / ".ipynb_checkpoints").mkdir()
    assert cardclash.train("combat", tmp_path, 64, settings=TINY, hand_size=2).steps == 64
    (tmp_path / "used").mkdir()
    (tmp_path / "used" / "model.zip").touch()
    for path in (tmp_path / "used", tmp_path / ".DS_Store"):
        with pytest.raises(CardclashError, match="not an empty folder"):
            check_unused(path)


def places(value, path=()):
    """The path to every value inside some JSON."""
    if not isinstance(value, dict | list):
        return
    for key in value if isinstance(value, dict) else range(len(value)):
        yield (*path, key)
        yield from places(value[key], (*path, key))


def spoiled(record, count):
    """JSON texts in which one value is junk or is gone."""
    changes = [(place, junk) for place in places(record) for junk in (*JUNK, GONE)]
    for (*parents, key), junk in random.Random(0).sample(changes, min(count, len(changes))):
        changed = inner = copy.deepcopy(record)
        for parent in parents:
            inner = inner[parent]
        if junk is GONE:
            del inner[key]
        else:
            inner[key] = junk
        yield json.dumps(changed)


def refusal(attempt, *arguments):
    """Anything but a `CardclashError` of one line fails the test."""
    try:
        attempt(*arguments)
    except CardclashError as error:
        assert "\n" not in str(error)
        return str(error)
    return None


def test_a_damaged_run_record_is_refused_in_one_line_or_resumes(folder, original):
    refusals = []
    for text in spoiled(json.loads((folder / "run.json").read_text()), FUZZ):
        shutil.copytree(original, folder, dirs_exist_ok=True)
        (folder / "run.json").write_text(text)
        refusals.append(refusal(resume, folder, 193))
    assert None in refusals and any(refusals)
    for text in NO_RECORDS:
        (folder / "run.json").write_text(text)
        assert "run.json is damaged" in refusal(resume, folder)


def test_a_record_cannot_name_files_outside_its_folder(folder):
    record = (folder / "run.json").read_text()
    (folder / "run.json").write_text(record.replace('"pool/', '"pool/../../'))
    assert "damaged at 'pool.0.file'" in refusal(resume, folder, 193)


def test_a_state_that_does_not_fit_is_refused(folder):
    path = folder / Run.read(folder).state
    save_file(load_file(path) | {"optimizer.0.exp_avg": np.zeros(1, np.float32)}, path)
    assert f"{path} is damaged" in refusal(resume, folder, 193)


@pytest.mark.parametrize("game", ["combat", "warriors"])
def test_a_damaged_checkpoint_is_refused_in_one_line_or_loads_whole(tmp_path, game):
    path = tmp_path / "a.safetensors"
    shutil.copy(next((ROOT / "checkpoints" / game).glob("easy*")), path)
    with safe_open(path, "np") as file:
        record = json.loads(file.metadata()["cardclash"]) | {"training": {"steps": 1}}
    tensors, sizes = load_file(path), record["network"]["sizes"]

    def load(text, tensors):
        save_file(tensors, path, {"cardclash": text})
        assert cardclash.load_agent(path, game).network.sizes == sizes

    assert refusal(load, json.dumps(record), tensors) is None
    refusals = [refusal(load, text, tensors) for text in spoiled(record, FUZZ)]
    assert None in refusals and any(refusals)
    assert all("is damaged" in refusal(load, text, tensors) for text in NO_RECORDS)
    for name, array in tensors.items():
        for junk in (np.full(array.shape, np.nan), np.array(2**40), np.ones((3, 1, 1, 2), bool)):
            assert refusal(load, json.dumps(record), tensors | {name: junk}), (name, junk)
