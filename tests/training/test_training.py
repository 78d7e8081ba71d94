"""Training, on runs of a few updates."""

import json
import signal
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from leduc import LEDUC
from safetensors.numpy import load_file
from sb3_contrib import MaskablePPO
from stable_baselines3.common.callbacks import BaseCallback
from support import ROOT, run_command

import cardclash
from cardclash import CardclashError
from cardclash.agents.checkpoint import Checkpoint
from cardclash.envs.registry import find_game, set_up
from cardclash.training.run.evaluator import Evaluator
from cardclash.training.run.folder import Run, Save, locked
from cardclash.training.settings import read_config, settings_for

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


@pytest.mark.slow
@pytest.mark.parametrize(("game", "more"), [("combat", {}), ("podmobs", {"varied_share": 0.5})])
def test_the_number_of_cores_does_not_change_the_weights(tmp_path, monkeypatch, game, more):
    # Large enough that both the games and the gradients are shared out.
    settings = {"num_envs": 1024, "rollout": 2, "batch_size": 2048, "hidden": [16], **more}
    settings |= {"imitation_steps": 1024, "play_outs": 0, "score_games": 2}
    options, states = {"hand_size": 2} if game == "combat" else {}, []
    for threads in "13":
        monkeypatch.setenv("CARDCLASH_THREADS", threads)
        run = cardclash.train(game, tmp_path / threads, 4096, settings=settings, **options)
        states.append(load_file(tmp_path / threads / run.state))
    assert all(np.array_equal(states[0][name], states[1][name]) for name in states[0])


@pytest.mark.slow
def test_a_game_of_chips_is_judged_by_its_return_and_valued_in_chips(tmp_path):
    settings = TINY | {"num_envs": 256, "save_every": 10**6, "score_games": 2000}
    run = cardclash.train(LEDUC, tmp_path, 60_000, opponents=["random"], settings=settings)
    assert run.best.merit == run.best.returns["random"]
    assert run.best.return_ci95["random"][0] > 1
    batch = cardclash.make_batch(LEDUC, 500, seed=0)
    turn = batch.reset()
    network = cardclash.load_agent(tmp_path, LEDUC).network
    values = network.logits_and_values(turn.observation, turn.action_mask)[1]
    assert 0.5 < values.mean() < 3  # As a share of the largest stake it would be near 0.1.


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


@pytest.mark.slow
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


@pytest.mark.parametrize("more", [{}, {"lookahead": 2, "value_share": 0.5}])
def test_a_callback_sees_the_settings_in_use(tmp_path, more):
    told, used, fixed = [], [], set()

    class Watch(BaseCallback):
        def _on_training_start(self):
            self.model.policy.optimizer.register_step_pre_hook(
                lambda optimizer, *_: used.append(
                    (optimizer.param_groups[0]["lr"], self.model.ent_coef)
                )
            )
            self._on_step()
            self.first = told.pop()

        def _on_step(self):
            ppo = self.model
            assert ppo.lr_schedule(1) == ppo.policy.optimizer.param_groups[0]["lr"]
            told.append((ppo.learning_rate, ppo.ent_coef))
            estimates = ppo.gamma, ppo.gae_lambda, ppo.clip_range(1), ppo.vf_coef
            fixed.add((*estimates, ppo.n_epochs, ppo.batch_size, ppo.n_steps, ppo.n_envs))
            return True

    settings = {"learning_rate": 0.01, "final_learning_rate": 0, "entropy": 0.4, "final_entropy": 0}
    settings |= {"gamma": 0.9, "gae_lambda": 0.7, "clip_range": 0.3, "value_weight": 0.6}
    settings |= {"epochs": 1, "batch_size": 64, "rollout": 1, "value_after": 0}
    train(tmp_path, 256, settings | more, callback=(watch := Watch()))
    assert told == used and told[0] == watch.first  # An update has one step of each kind.
    assert (0.01, 0.4) in told and (0.005, 0.2) in told
    assert fixed == {(0.9, 0.7, 0.3, 0.6, 1, 64, 1, 64)}


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_a_run_that_diverges_says_so_and_keeps_its_last_save(tmp_path):
    with pytest.raises(CardclashError, match="diverged; the save at step 0 is intact"):
        train(tmp_path, shape_rewards=lambda step: step.rewards + 3e38)
    assert Run.read(tmp_path).steps == 0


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


def test_init_takes_a_zip_that_was_saved_under_a_name_with_a_dot(tmp_path):
    train(tmp_path / "a", 512)
    saved = (tmp_path / "a" / "model.zip").rename(tmp_path / "ppo_lr0.001")
    train(tmp_path / "b", 512, init=saved)
    assert np.array_equal(weights(tmp_path / "b", 0), weights(tmp_path / "a"))


@pytest.mark.slow
def test_a_warm_start_copies_its_teacher_and_says_so(tmp_path):
    run = train(tmp_path, 512, {"imitation_steps": 20_000, "score_games": 2000}, hand_size=6)
    assert run.pool[0].scores["random"] > 0.55
    assert Checkpoint.read(tmp_path / "policy.safetensors").training["warm_start"] == "heuristic"


def test_a_config_file_overrides_the_defaults(tmp_path):
    path, combat = tmp_path / "mine.toml", find_game("combat")
    path.write_text("epochs = 7\nentropy = 0.5\n[combat]\nentropy = 0.2\n[warriors]\nepochs = 1")
    settings = settings_for(combat, read_config(path, combat))
    assert (settings.epochs, settings.entropy) == (7, 0.2)
    path.write_text("epoch = 7")
    with pytest.raises(CardclashError, match=r"mine\.toml.*did you mean 'epochs'"):
        read_config(path, combat)


def test_a_short_run_shortens_the_default_warm_start_but_not_one_that_is_asked_for():
    game = find_game("dice_duel_tactical")
    assert settings_for(game, {}).imitation_steps == game.training["imitation_steps"]
    assert settings_for(game, {"steps": 100}).imitation_steps == 1000
    assert settings_for(game, {"steps": 100, "imitation_steps": 5000}).imitation_steps == 5000


def test_a_share_that_is_asked_for_takes_its_room_from_the_others_default():
    def shares(game, **asked):
        settings = settings_for(find_game(game), asked)
        return settings.latest_share, settings.baseline_share

    assert shares("combat", baseline_share="0.3") == (0.7, 0.3)
    assert shares("combat", latest_share=0.5) == (0.5, 0)
    assert shares("warriors", latest_share=0.9) == (0.9, 0.1)
    with pytest.raises(CardclashError, match="baseline_share"):
        shares("combat", baseline_share=2)


def test_a_share_makes_room_for_itself_on_resume_too(tmp_path):
    train(tmp_path, 512)
    settings = train(tmp_path, 1024, {"baseline_share": 0.2}, resume=True).settings
    assert (settings["latest_share"], settings["baseline_share"]) == (0.8, 0.2)


@pytest.mark.parametrize(("opponents", "kept"), [([], "v1"), (["random"], "v0")])
def test_self_play_keeps_the_stronger_finalist_and_not_the_harder_on_baselines(opponents, kept):
    setup = set_up("dice_duel_tactical")
    pool = [
        Save(steps=steps, file=f"pool/{name}.safetensors", scores={"random": 0.5})
        for steps, name in enumerate(["v1", "v0"], 1)
    ]
    run = SimpleNamespace(
        pool=[], settings={"score_games": 2000, "varied_share": 0}, opponents=opponents
    )

    def saved(file):
        return cardclash.load_agent(f"champion-{Path(file).stem}", setup)

    evaluator = Evaluator(setup, run, {"random": cardclash.load_agent("random", setup)}, 0)
    winner = evaluator.play_off(pool, saved)
    assert Path(winner.file).stem == kept
    low, high = winner.ci95["random"]  # It is scored anew, and not on the deals that chose it.
    assert 0.5 < low < winner.scores["random"] < high
    assert winner.scores != evaluator.assess(saved(winner.file), 0).scores


def test_scores_are_shown_with_their_intervals(tmp_path):
    code, out, errors = run_command("train", "combat", "--out", tmp_path, "--steps=512", *FLAGS)
    best = Run.read(tmp_path).best
    for name, score in best.scores.items():
        low, high = best.ci95[name]
        assert 0 <= low < score < high <= 1 and high - low > 0.1  # There were only 20 games.
        shown = f"{score:.3f} ({low:.3f}–{high:.3f}) vs {name}"
        assert code == 0 and shown in out and shown in errors

    older = json.loads((tmp_path / "run.json").read_text())
    del older["imitated_steps"]
    for save in older["pool"]:
        del save["ci95"]
    (tmp_path / "run.json").write_text(json.dumps(older))
    code, out, _ = run_command("train", "combat", "--out", tmp_path, "--resume")
    assert code == 0 and f"{best.scores['random']:.3f} vs random" in out


def test_a_stopped_warm_start_is_saved_and_carried_on(tmp_path, monkeypatch):
    calls, step = [], torch.optim.Adam.step

    def step_and_interrupt(optimizer):
        calls.append(step(optimizer))
        if len(calls) in (3, 5):
            signal.raise_signal(signal.SIGINT if len(calls) == 3 else signal.SIGTERM)

    monkeypatch.setattr(torch.optim.Adam, "step", step_and_interrupt)
    for resume, rounds in ((False, 3), (True, 5)):
        with pytest.raises(KeyboardInterrupt):
            train(
                tmp_path,
                512,
                {"imitation_steps": 8 * 64, "epochs": 2, "value_after": 0},
                resume=resume,
            )
        run = Run.read(tmp_path)
        assert (run.imitated_steps, run.pool) == (rounds * 64, [])
        assert load_file(tmp_path / run.state)["optimizer.0.step"] == rounds
    with pytest.raises(CardclashError, match="already holds a run"):
        train(tmp_path)
    run = cardclash.train("combat", tmp_path, resume=True)
    ppo_steps = load_file(tmp_path / run.state)["optimizer.0.step"]
    assert (run.imitated_steps, run.steps, ppo_steps, len(calls)) == (8 * 64, 512, 4, 8 + 4)


@pytest.mark.parametrize(
    ("settings", "advice"),
    [
        ({"num_envs": 2**20, "rollout": 4096}, "lower num_envs or rollout"),
        ({"hidden": [4096] * 8, "num_envs": 2**16, "batch_size": 2**19}, "lower batch_size"),
        ({"hidden": [4096] * 8}, "lower hidden"),
    ],
)
def test_settings_too_large_for_memory_are_refused(tmp_path, monkeypatch, settings, advice):
    monkeypatch.setattr("cardclash.training.run.memory.available_memory", lambda: 2**31)
    with pytest.raises(CardclashError, match=rf"2\.0 GiB is free: {advice}"):
        train(tmp_path / "run", settings=settings)
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize("library", [np, torch])
def test_running_out_of_memory_all_the_same_is_one_line(tmp_path, library):
    with pytest.raises(CardclashError, match="ran out of memory: lower"):
        train(tmp_path, progress=lambda *_: library.empty(2**57))
