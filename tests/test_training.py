"""Training, on runs of a few updates."""

import signal
import subprocess
import sys
import time

import numpy as np
import pytest
import torch
from safetensors.numpy import load_file
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.distributions import MaskableCategorical
from support import ROOT, run_command

import cardclash
from cardclash import CardclashError
from cardclash.agents.checkpoint import Checkpoint
from cardclash.envs.registry import find_game
from cardclash.training.league import League, Mixture
from cardclash.training.run_folder import Run, locked
from cardclash.training.sb3_overrides import LeanDistribution
from cardclash.training.settings import Settings, read_config, settings_for

# Hands of two keep the exact exploitability at each save cheap.
TINY = {"num_envs": 64, "batch_size": 256, "save_every": 1024, "score_games": 20, "hidden": [16]}
TINY |= {"rollout": 8, "imitation_steps": 0}
FLAGS = [*(f"--set={name}={value}" for name, value in TINY.items()), "--option=hand_size=2"]


def train(folder, steps=2048, settings=None, **more):
    more = {"hand_size": 2, "settings": TINY | (settings or {})} | more
    return cardclash.train("combat", folder, steps, **more)


def weights(folder, save=-1):
    network = Checkpoint.read(folder / Run.read(folder).pool[save].file).network
    return np.concatenate([array.ravel() for layer in network.layers for array in layer])


def test_a_run_writes_a_checkpoint_a_zip_and_logs(tmp_path):
    run = train(tmp_path, seed=3)
    assert [save.steps for save in run.pool] == [0, 1024, 2048]
    assert run.best.exploitability == min(save.exploitability for save in run.pool[1:])
    training = Checkpoint.read(tmp_path / "policy.safetensors").training
    assert (training["seed"], training["steps"]) == (3, run.best_steps)
    assert any((tmp_path / "tensorboard").glob("events.*"))
    env = cardclash.make("combat", hand_size=2)
    env.reset(seed=0)
    view = env.view()
    policy = MaskablePPO.load(tmp_path / "model.zip").policy
    theirs = policy.get_distribution(torch.tensor(view.observations), view.masks).distribution
    ours = cardclash.load_agent(tmp_path, env.setup).probabilities(view)
    assert np.allclose(ours, theirs.probs.detach()[0], atol=1e-6)


def test_the_same_seed_gives_the_same_weights(tmp_path):
    for name, seed in (("a", 1), ("b", 1), ("c", 2)):
        train(tmp_path / name, seed=seed, settings={"imitation_steps": 256})
    assert np.array_equal(weights(tmp_path / "a"), weights(tmp_path / "b"))
    assert not np.array_equal(weights(tmp_path / "a"), weights(tmp_path / "c"))


def test_an_existing_run_is_never_overwritten(tmp_path):
    train(tmp_path, 512)
    before = (tmp_path / "run.json").read_bytes()
    for arguments, message in [
        ({}, "already holds a run"),
        ({"resume": True, "seed": 5}, "seed 0"),
        ({"resume": True, "hand_size": 3}, "hand_size 2"),
    ]:
        with pytest.raises(CardclashError, match=message):
            train(tmp_path, **arguments)
    with locked(tmp_path), pytest.raises(CardclashError, match="another process"):
        train(tmp_path, resume=True)
    assert (tmp_path / "run.json").read_bytes() == before


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_run_resumes_with_its_optimiser_pool_and_steps(tmp_path, how):
    command = [sys.executable, ROOT / "train.py", "combat", "--out", tmp_path, "--steps=99999999"]
    process = subprocess.Popen([*command, *FLAGS], stderr=subprocess.PIPE, text=True)
    while len(list(tmp_path.glob("pool/*.safetensors"))) < 4:
        assert process.poll() is None, process.stderr.read()
        time.sleep(0.05)
    process.send_signal(how)
    errors = process.communicate()[1]
    if how == signal.SIGINT:
        assert process.returncode == 130 and "--resume" in errors and "Traceback" not in errors

    def updates(run):
        return load_file(tmp_path / run.state)["optimizer.0.step"]

    stopped = Run.read(tmp_path)
    done = updates(stopped)
    resumed = cardclash.train("combat", tmp_path, stopped.steps + 512, resume=True)
    assert resumed.steps == stopped.steps + 512 and resumed.pool[:-1] == stopped.pool
    assert updates(resumed) == done * resumed.steps / stopped.steps


def test_a_broken_opponent_is_named_and_leaves_the_folder_usable(tmp_path):
    def broken(view):
        raise KeyError("oops")

    with pytest.raises(CardclashError, match="opponent broken failed: KeyError"):
        train(tmp_path, opponents=[broken])
    assert train(tmp_path, 512).steps == 512


def test_init_starts_from_a_checkpoint_and_records_it(tmp_path):
    first = train(tmp_path / "a", 512, seed=1)
    train(tmp_path / "b", 512, init=tmp_path / "a", opponents=["heuristic"])
    assert np.array_equal(weights(tmp_path / "b", 0), weights(tmp_path / "a"))
    training = Checkpoint.read(tmp_path / "b" / "policy.safetensors").training
    assert training["init"]["training"]["seed"] == first.seed
    assert training["opponents"] == ["heuristic"]


def test_a_warm_start_copies_its_teacher_and_says_so(tmp_path):
    run = train(tmp_path, 512, {"imitation_steps": 20_000, "score_games": 2000}, hand_size=6)
    assert run.pool[0].scores["random"] > 0.55
    assert Checkpoint.read(tmp_path / "policy.safetensors").training["warm_start"] == "heuristic"


def test_the_lean_distribution_equals_the_library_s():
    torch.manual_seed(0)
    logits, masks = (3 * torch.randn(4, 6)).requires_grad_(), torch.rand(4, 6) < 0.5
    masks[:, 2] = True
    ours, theirs = LeanDistribution(6), MaskableCategorical(logits=logits, masks=masks)
    ours.proba_distribution(logits).apply_masking(masks)
    actions = ours.sample()
    losses = [(each.log_prob(actions) + each.entropy()).sum() for each in (ours, theirs)]
    assert torch.allclose(*losses, atol=1e-5)
    assert torch.allclose(*(torch.autograd.grad(loss, logits)[0] for loss in losses), atol=1e-5)
    drawn = torch.stack([torch.eye(6)[ours.sample()] for _ in range(2000)]).mean(dim=0)
    assert torch.allclose(drawn, theirs.probs, atol=0.05) and not drawn[~masks].any()


def test_an_opponent_is_kept_for_a_whole_game():
    def constant(action):
        agent = cardclash.load_agent("random", "combat")
        agent.choose = lambda views: np.full(len(views), action)
        return agent

    batch, mixture = cardclash.make_batch("combat", 4), Mixture(4)
    batch.reset()
    mixture.offer([constant(1)], [1])
    mixture.reset()
    mixture.offer([constant(2)], [1])
    mixture.reset(np.array([False, True, False, False]))
    assert mixture.choose(batch.view()).tolist() == [1, 2, 1, 1]


def test_the_league_prefers_checkpoints_that_beat_the_learner(tmp_path):
    pool = [save.file for save in train(tmp_path).pool]
    league, generator, drawn = League(Settings(rivals=1), {}, False), np.random.default_rng(0), []
    for _ in range(100):
        league.records = {pool[0]: [10, 100], pool[1]: [70, 100], pool[2]: [20, 100]}
        league.draw_rivals(tmp_path, pool, generator)
        drawn += league.rivals
    assert 75 < drawn.count(pool[1]) < 100


def test_a_config_file_overrides_the_defaults(tmp_path):
    path, combat = tmp_path / "mine.toml", find_game("combat")
    path.write_text("epochs = 7\nentropy = 0.5\n[combat]\nentropy = 0.2\n[warriors]\nepochs = 1")
    settings = settings_for(combat, read_config(path, combat))
    assert (settings.epochs, settings.entropy) == (7, 0.2)
    path.write_text("epoch = 7")
    with pytest.raises(CardclashError, match=r"mine\.toml.*did you mean 'epochs'"):
        read_config(path, combat)


def test_exploit_reports_a_lower_bound(tmp_path):
    words = ["combat", "random", "--exploit", "--exploit-steps=40000", "--option=hand_size=2"]
    code, out, errors = run_command("evaluate", *words, "--games=2000")
    assert code == 0 and "lower bound" in out, errors
