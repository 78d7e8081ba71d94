"""Live Stable-Baselines3 models as agents, and runs with the user's own code."""

import copy
import json

import numpy as np
import pytest
import torch
from sb3_contrib import ARS, QRDQN, TRPO, MaskablePPO, RecurrentPPO
from sb3_contrib.common.maskable.callbacks import MaskableEvalCallback
from sb3_contrib.common.maskable.evaluation import evaluate_policy
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3 import A2C, DQN, PPO
from stable_baselines3.common.callbacks import BaseCallback, CheckpointCallback
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor
from stable_baselines3.common.vec_env import VecFrameStack, VecNormalize
from support import run_command

import cardclash

pytestmark = pytest.mark.slow

SMALL = {"num_envs": 32, "rollout": 2, "score_games": 20, "save_every": 64}
SHORT = {"n_steps": 8, "batch_size": 16}
MODELS = {
    PPO: SHORT,
    MaskablePPO: SHORT,
    TRPO: SHORT,
    RecurrentPPO: SHORT | {"policy_kwargs": {"lstm_hidden_size": 8}},
    A2C: {},
    DQN: {"buffer_size": 99, "learning_starts": 8},
    QRDQN: {"buffer_size": 99, "learning_starts": 8},
    ARS: {"n_delta": 2},
}


def games(count=2):
    return cardclash.make_sb3_vec("combat", count, seed=0, on_illegal="random")


def trained(kind, env=None):
    policy = "MlpLstmPolicy" if kind is RecurrentPPO else "MlpPolicy"
    return kind(policy, env or games(), seed=0, **MODELS[kind]).learn(16)


@pytest.mark.parametrize("kind", MODELS, ids=lambda kind: kind.__name__)
def test_every_algorithm_plays_without_a_forfeit_live_and_from_its_zip(kind, tmp_path):
    model = trained(kind)
    model.save(path := tmp_path / "mine.zip")
    live, stored = (
        cardclash.evaluate("combat", [each, "random"], 20, exact=False)
        for each in (cardclash.from_sb3(model, "combat"), f"sb3:{path}")
    )
    assert live.agents[0]["forfeits"] == 0 and live.lengths == stored.lengths


@pytest.mark.parametrize("kind", [MaskablePPO, DQN, RecurrentPPO], ids=lambda kind: kind.__name__)
def test_it_plays_what_the_model_predicts_under_its_statistics(kind):
    model = trained(kind, VecNormalize(games()))
    for weights in model.policy.parameters():
        torch.nn.init.normal_(weights, std=0.5)
    agent, env = cardclash.from_sb3(model, "combat", greedy=True), games(16)
    seen, memory, starts, compared = env.reset(), None, np.ones(16, bool), 0
    for _ in range(30):
        masks, scaled = env.action_masks(), model.get_vec_normalize_env().normalize_obs(seen)
        given = {"action_masks": masks} if kind is MaskablePPO else {}
        predicted, memory = model.predict(scaled, memory, starts, deterministic=True, **given)
        agent.reset(starts)
        actions, legal = agent.act(env.view()), masks[np.arange(16), predicted]
        assert masks[np.arange(16), actions].all() and (actions == predicted)[legal].all()
        compared += legal.sum()
        seen, _, starts, _ = env.step(actions)
    assert compared > 10


def test_an_agent_follows_its_model_and_a_copy_does_not():
    model, env = trained(PPO), games(16)
    env.reset()
    live = cardclash.from_sb3(model, "combat")
    snapshot, before = copy.deepcopy(live), live.probabilities(env.view())
    model.learn(64)
    assert np.array_equal(snapshot.probabilities(env.view()), before)
    assert not np.array_equal(live.probabilities(env.view()), before)


def test_what_would_play_another_policy_is_refused(tmp_path):
    trained(PPO, VecNormalize(games())).save(path := tmp_path / "scaled.zip")
    for model, cause in (
        (PPO.load(path), "VecNormalize"),
        (PPO.load(path, games()), "VecNormalize"),
        (PPO.load(path, VecNormalize(games())), "VecNormalize"),
        (trained(PPO, VecFrameStack(games(), 2)), "under a wrapper"),
        ("mine.zip", "load a zip first"),
    ):
        with pytest.raises(cardclash.CardclashError, match=cause):
            cardclash.from_sb3(model, "combat")


def test_a_model_that_was_given_a_new_env_plays_if_nothing_is_lost(tmp_path):
    path, scaled = tmp_path / "mine.zip", VecNormalize(games())
    for kind, env in ((DQN, games()), (PPO, games()), (PPO, scaled)):
        trained(kind, env).save(path)
        model, normalize = kind.load(path, games()), scaled if env is scaled else None
        assert cardclash.from_sb3(model, "combat", normalize).normalize is normalize
    model.save(path)
    with pytest.raises(cardclash.CardclashError, match="VecNormalize"):
        cardclash.load_agent(f"sb3:{path}", "combat")


def test_evaluate_policy_gives_true_returns_under_vecnormalize():
    env = VecNormalize(games(4))
    returns, _ = evaluate_policy(
        MaskablePPO("MlpPolicy", env), env, 12, return_episode_rewards=True
    )
    assert len(returns) == 12 and set(returns) <= {-1, 0, 1}


class Normalised(BaseFeaturesExtractor):
    def __init__(self, space):
        super().__init__(space, 8)
        self.layers = torch.nn.Sequential(
            torch.nn.Linear(space.shape[0], 8), torch.nn.BatchNorm1d(8)
        )

    def forward(self, observations):
        return self.layers(observations)


class Narrow(MaskableActorCriticPolicy):
    def __init__(self, *arguments, **keywords):
        super().__init__(*arguments, net_arch=[8], optimizer_class=torch.optim.RMSprop, **keywords)


@pytest.mark.parametrize(
    "own", [{"policy": Narrow}, {"policy_kwargs": {"features_extractor_class": Normalised}}]
)
def test_a_run_with_its_own_policy_resumes_and_plays_only_when_asked_to(own, tmp_path):
    cardclash.train("combat", tmp_path, 128, settings=SMALL, hand_size=2, **own)
    code, _, errors = run_command("train", "combat", "--out", tmp_path, "--resume", "--steps=192")
    assert code == 2 and "holds no code" in errors
    run = cardclash.train("combat", tmp_path, 192, resume=True, **own)
    assert run.steps == 192 and run.own_code.keys() == own.keys()
    with pytest.raises(cardclash.CardclashError, match="give it as sb3:"):
        cardclash.load_agent(tmp_path, "combat")
    (agent,) = cardclash.evaluate("combat", f"sb3:{tmp_path}", hand_size=2).agents
    assert agent["exploitability"] == pytest.approx(run.best.exploitability, abs=1e-5)


def test_callbacks_are_called_and_can_end_a_run(tmp_path):
    class Stop(BaseCallback):
        def _on_step(self):
            return self.num_timesteps < 128

    evaluation = MaskableEvalCallback(
        games(), eval_freq=2, n_eval_episodes=2, verbose=0, warn=False
    )
    callbacks = [Stop(), CheckpointCallback(2, tmp_path / "zips"), evaluation]
    run = cardclash.train(
        "combat", tmp_path / "run", 640, settings=SMALL, callback=callbacks, hand_size=2
    )
    assert run.steps == 128 and -1 <= evaluation.last_mean_reward <= 1
    assert {path.name for path in (tmp_path / "zips").iterdir()} == {
        f"rl_model_{steps}_steps.zip" for steps in (64, 128)
    }
    assert cardclash.train("combat", tmp_path / "run", 192, resume=True).steps == 192


def test_shaped_rewards_are_what_a_run_learns(tmp_path):
    def backwards(step):
        return -step.rewards

    settings = {"num_envs": 256, "score_games": 1000, "baseline_share": 0.9, "latest_share": 0}
    run = cardclash.train("combat", tmp_path, 30_000, settings=settings, shape_rewards=backwards)
    assert run.pool[-1].ci95["random"][1] < 0.48
    assert json.loads((tmp_path / "run.json").read_text())["own_code"] == {
        "shape_rewards": "backwards"
    }
    with pytest.raises(cardclash.CardclashError, match=r"shape_rewards \(backwards\)"):
        cardclash.train("combat", tmp_path, 40_000, resume=True)
