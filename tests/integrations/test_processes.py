"""Work that is spread over local processes."""

import random

from safetensors.numpy import load_file
from support import ROOT, run_command, run_python

import cardclash
from cardclash.training.run.folder import Run


def test_masks_and_threads_work_in_forked_and_spawned_workers():
    assert (
        run_python(ROOT / "tests" / "integrations" / "subprocess_workers.py", CARDCLASH_THREADS="2")
        == "same\n"
    )


def test_workers_do_not_change_the_result():
    def sloppy(view):
        return random.choice(view.legal_actions) if view["hits"].sum() == 0 else 99

    agents = ["heuristic", "random", sloppy]
    one, two = (cardclash.evaluate("combat", agents, 4200, exact=False, workers=n) for n in (1, 2))
    assert one.to_dict() == two.to_dict()


def test_seeds_train_as_they_would_alone_and_are_plotted(tmp_path):
    words = ["train", "combat", "--steps=512", "--set=num_envs=64", "--option=hand_size=2"]
    assert run_command(*words, "--out", tmp_path, "--seeds=2")[0] == 0
    assert run_command(*words, "--out", tmp_path / "alone", "--seed=1")[0] == 0
    first, second, alone = (
        load_file(tmp_path / name / "policy.safetensors")["layers.0.weight"].tobytes()
        for name in ("seed-0", "seed-1", "alone")
    )
    assert first != second == alone
    assert run_command("train", "combat", "--out", tmp_path, "--seeds=3", "--resume")[0] == 0
    old, new = (Run.read(tmp_path / name) for name in ("seed-0", "seed-2"))
    assert (new.options, new.settings) == (old.options, old.settings)
    assert (tmp_path / "curves.png").read_bytes().startswith(b"\x89PNG")
