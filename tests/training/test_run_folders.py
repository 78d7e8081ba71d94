"""Run folders and checkpoints that have lost files or are damaged."""

import copy
import json
import random
import shutil
import signal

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
FLAGS = [*(f"--set={name}={value}" for name, value in TINY.items()), "--option=hand_size=2"]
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


def test_one_command_starts_a_run_carries_it_on_and_leaves_it_finished(tmp_path, monkeypatch):
    words = ["train", "combat", "--out", tmp_path / "run", "--steps=128", "--resume", *FLAGS]
    with monkeypatch.context() as patch:  # It dies before its first save.
        patch.setattr(Checkpoint, "write", lambda *_: signal.default_int_handler(2, None))
        assert run_command(*words)[0] == 130
    assert Run.read(tmp_path / "run").state is None
    assert run_command(*words)[0] == 0
    finished = (tmp_path / "run" / "run.json").read_bytes()
    code, out, _ = run_command(*words)
    assert code == 0 and "128 steps" in out
    assert (tmp_path / "run" / "run.json").read_bytes() == finished
    with pytest.raises(CardclashError, match="not an empty folder"):
        resume(tmp_path)


@pytest.mark.slow
def test_seeds_are_requeued_too_and_replace_only_their_own_curves(tmp_path, monkeypatch):
    monkeypatch.setenv("CARDCLASH_THREADS", "1")
    (tmp_path / "curves.png").write_bytes(b"mine")
    words = ["train", "combat", "--out", tmp_path, "--steps=64", "--resume", *FLAGS]
    for seeds in (1, 2):
        code, out, _ = run_command(*words, f"--seeds={seeds}")
        assert code == 0 and str(tmp_path / "curves-2.png") in out
    assert (tmp_path / "curves.png").read_bytes() == b"mine"
    assert len(list(tmp_path.glob("*.png"))) == len(list(tmp_path.glob("seed-*"))) == 2
    assert "add --seeds" in run_command(*words)[2]


def test_a_copy_of_a_state_is_not_cleared_away(folder):
    kept = shutil.copy(folder / Run.read(folder).state, folder / "state-kept.safetensors")
    run = resume(folder, 256)
    assert set(folder.glob("state-*")) == {kept, folder / run.state}


@pytest.fixture
def trap(tmp_path):
    """The spec of an agent, and the file that importing it leaves."""
    sprung, module = tmp_path / "sprung", tmp_path / "trap.py"
    module.write_text(
        f"open({str(sprung)!r}, 'w').close()\ndef play(view): return view.legal_actions[0]"
    )
    return f"{module}:play", sprung


def rewrite(folder, settings=(), **changes):
    record = json.loads((folder / "run.json").read_text()) | changes
    record["settings"].update(settings)
    (folder / "run.json").write_text(json.dumps(record))


UNSAVED = {"pool": [], "state": None, "steps": 0, "best_steps": 0}


def teaching(spec):
    return {"settings": {"teacher": spec, "imitation_steps": 16}}


@pytest.mark.parametrize("seeds", [[], ["--seeds=1"], ["--seeds=2"]])
def test_a_record_never_runs_code(original, tmp_path, monkeypatch, trap, seeds):
    monkeypatch.setenv("CARDCLASH_THREADS", "1")
    (spec, sprung), folder = trap, tmp_path / "runs" / "seed-0"
    records = [
        {"opponents": ["random", spec]},
        {"opponents": [f"label={spec}"]},
        {"opponents": [f"sb3:{original}"]},
        {"opponents": ["champion"], "shipped": {"champion": spec}},
        UNSAVED | teaching(spec),
        UNSAVED | teaching("heuristic") | {"shipped": {"heuristic": spec}},
    ]
    if "--seeds=2" in seeds:  # The new seed would need the teacher.
        records.append(teaching(spec))
    weights_only = [UNSAVED | {"init": {"spec": each}} for each in (spec, f"sb3:{original}")]
    for changes in (*records, *weights_only):
        shutil.rmtree(folder.parent, ignore_errors=True)
        rewrite(shutil.copytree(original, folder), **changes)
        out = folder.parent if seeds else folder
        code, _, errors = run_command(
            "train", "combat", "--out", out, "--resume", "--steps=193", *seeds
        )
        cause = "never runs code" if changes in records else "--init takes"
        assert code == 2 and cause in errors and not sprung.exists(), changes


def test_code_that_the_caller_names_again_is_run(folder, trap):
    spec, sprung = trap
    rewrite(folder, **teaching(spec))
    assert resume(folder, 256).steps == 256 and not sprung.exists()  # Its warm start is over.
    rewrite(folder, opponents=[spec], **UNSAVED)
    run = resume(folder, 64, opponents=[spec], settings={"teacher": spec})
    assert (run.imitated_steps, run.steps) == (16, 64) and sprung.exists()


def test_a_config_file_never_runs_code(tmp_path, trap):
    (spec, sprung), config = trap, tmp_path / "mine.toml"
    words = ["train", "combat", "--out", tmp_path / "run", "--config", config, "--steps=64", *FLAGS]
    for table in ("", "[combat]"):
        config.write_text(f"{table}\nimitation_steps = 16\nteacher = '{spec}'")
        code, _, errors = run_command(*words)
        assert code == 2 and "--set teacher=" in errors and not sprung.exists()
    assert run_command(*words, f"--set=teacher={spec}")[0] == 0 and sprung.exists()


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


@pytest.mark.slow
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
    assert "damaged: its pool[0].file" in refusal(resume, folder, 193)


def test_a_state_that_does_not_fit_is_refused(folder):
    path = folder / Run.read(folder).state
    save_file(load_file(path) | {"optimizer.0.exp_avg": np.zeros(1, np.float32)}, path)
    assert f"{path} is damaged" in refusal(resume, folder, 193)


@pytest.mark.slow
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
