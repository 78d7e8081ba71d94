"""A Stable-Baselines3 zip plays the policy that it holds, or is refused."""

import zipfile
from functools import partial

import gymnasium
import numpy as np
import pytest
import torch
from gymnasium import spaces, wrappers
from sb3_contrib import MaskablePPO
from stable_baselines3 import A2C, PPO
from stable_baselines3.common import torch_layers
from stable_baselines3.common.policies import ActorCriticPolicy
from stable_baselines3.common.vec_env import VecNormalize

import cardclash
from cardclash import CardclashError


class FlattenExtractor(torch_layers.FlattenExtractor):
    def forward(self, observations):
        return 3 * super().forward(observations)


class Tanh(torch.nn.Tanh):
    def forward(self, values):
        return -super().forward(values)


class Doubling(ActorCriticPolicy):
    def extract_features(self, observations, *more):
        return 2 * super().extract_features(observations, *more)


def vec():
    return cardclash.make_sb3_vec("combat", 2, seed=0)


def single():
    return cardclash.make_single("combat")


def masked(env, **policy):
    return MaskablePPO("MlpPolicy", env, 0.01, 8, 16, 1, policy_kwargs=policy, seed=0).learn(16)


def untrained(env, policy="MlpPolicy", **settings):
    return A2C(policy, env, policy_kwargs=settings, seed=0)


def started(env):
    """A model that has seen observations, without the illegal moves that it would make."""
    return untrained(env).learn(0)


def with_spaces(**changes):
    env = gymnasium.Wrapper(single())
    for name, change in changes.items():
        setattr(env, name, change(getattr(env, name)))
    return env


def in_parts(box, *sizes):
    sizes = [*sizes, box.shape[0] - sum(sizes)]
    return spaces.Dict({str(n): spaces.Box(0, 1, (size,)) for n, size in enumerate(sizes)})


def saved_again(model, path):
    model.save(path)
    return MaskablePPO.load(path, VecNormalize(vec()))


REFUSED = {
    "VecNormalize": lambda: masked(VecNormalize(vec())),
    "another wrapper": lambda: started(wrappers.RescaleObservation(single(), *np.float32([-1, 1]))),
    "features extractor": lambda: masked(vec(), features_extractor_class=FlattenExtractor),
    "policy class": lambda: untrained(vec(), Doubling),
    "activation": lambda: masked(vec(), activation_fn=Tanh),
    "ELU": lambda: masked(vec(), activation_fn=torch.nn.ELU),
    "dictionary": lambda: untrained(
        with_spaces(observation_space=lambda box: in_parts(box, 3)), "MultiInputPolicy"
    ),
    "several actions": lambda: untrained(
        with_spaces(action_space=lambda each: spaces.MultiDiscrete([2, each.n - 2]))
    ),
    "at a time": lambda: untrained(
        with_spaces(action_space=lambda each: spaces.MultiBinary(int(each.n)))
    ),
}
PLAYED = {
    "rewards alone normalised": lambda: masked(VecNormalize(vec(), norm_obs=False)),
    "the usual extractor by name": lambda: masked(
        vec(), features_extractor_class=torch_layers.FlattenExtractor
    ),
    "a partial": lambda: masked(vec(), activation_fn=partial(torch.nn.ReLU)),
    "unequal networks": lambda: masked(vec(), net_arch={"pi": [], "vf": [4]}),
    "never trained": lambda: PPO("MlpPolicy", single()),
    "looser bounds": lambda: started(
        with_spaces(observation_space=lambda box: spaces.Box(-np.inf, np.inf, box.shape, "f8"))
    ),
    "a dictionary of one": lambda: untrained(
        with_spaces(observation_space=in_parts), "MultiInputPolicy"
    ),
}


@pytest.mark.parametrize("reason", REFUSED)
def test_a_zip_that_would_play_another_policy_is_refused(tmp_path, reason):
    REFUSED[reason]().save(tmp_path / "a.zip")
    with pytest.raises(CardclashError, match=rf"a\.zip .*{reason}.*from_sb3"):
        cardclash.load_agent(tmp_path / "a.zip", "combat")


def test_vecnormalize_is_noticed_after_a_zip_is_loaded_and_saved_again(tmp_path):
    saved_again(masked(VecNormalize(vec())), tmp_path / "a.zip").save(tmp_path / "b.zip")
    with pytest.raises(CardclashError, match="under VecNormalize"):
        cardclash.load_agent(tmp_path / "b.zip", "combat")


@pytest.mark.parametrize("case", PLAYED)
def test_a_plain_zip_plays_as_it_does_in_its_library(tmp_path, case):
    model, batch = PLAYED[case](), cardclash.make_batch("combat", 16, seed=0)
    model.save(tmp_path / "a.zip")
    batch.reset()
    view = batch.view()
    seen = torch.tensor(view.observations)
    seen = {"0": seen} if isinstance(model.observation_space, spaces.Dict) else seen
    theirs = model.policy.get_distribution(seen).distribution.probs.detach().numpy() * view.masks
    ours = cardclash.load_agent(tmp_path / "a.zip", "combat").probabilities(view)
    assert np.allclose(ours, theirs / theirs.sum(axis=1, keepdims=True), atol=1e-6)


@pytest.mark.parametrize("data", ["[]", "{}", '{"policy_class": 1}', "[" * 100_000], ids=len)
def test_a_zip_with_damaged_data_is_refused(tmp_path, data):
    untrained(vec()).save(tmp_path / "a.zip")
    with (
        zipfile.ZipFile(tmp_path / "a.zip") as old,
        zipfile.ZipFile(tmp_path / "b.zip", "w") as new,
    ):
        new.writestr("policy.pth", old.read("policy.pth"))
        new.writestr("data", data)
    with pytest.raises(CardclashError, match="not a zip saved by"):
        cardclash.load_agent(tmp_path / "b.zip", "combat")
