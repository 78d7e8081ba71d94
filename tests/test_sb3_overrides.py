"""What `training/sb3_overrides.py` relies on inside Stable-Baselines3 and sb3-contrib."""

import inspect

import numpy as np
import pytest
import torch
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.distributions import MaskableCategorical

import cardclash
from cardclash.envs.adapters.sb3 import SB3VecEnv
from cardclash.envs.registry import set_up
from cardclash.training import card_policy
from cardclash.training.learner import Learner
from cardclash.training.sb3_overrides import (
    CardPolicy,
    LeanDistribution,
    LeanPPO,
    LeanVecEnv,
    _AfterStep,
)
from cardclash.training.settings import Settings

#: Each method that we override, with the arguments that the library gives it.
OVERRIDES = {
    LeanPPO: {"_setup_model": "", "_update_info_buffer": "infos dones"},
    _AfterStep: {"_on_step": ""},
    LeanDistribution: {
        "proba_distribution": "action_logits",
        "apply_masking": "masks",
        "log_prob": "actions",
        "entropy": "",
        "sample": "",
        "mode": "",
    },
    CardPolicy: {
        "_get_constructor_parameters": "",
        "_build": "lr_schedule",
        "forward": "obs deterministic action_masks",
        "evaluate_actions": "obs actions action_masks",
        "get_distribution": "obs action_masks",
        "predict_values": "obs",
    },
}


@pytest.mark.parametrize("ours", OVERRIDES)
def test_the_library_still_has_each_method_that_we_override(ours):
    (theirs,) = ours.__bases__
    shared = [
        name
        for name, each in vars(ours).items()
        if inspect.isfunction(each) and hasattr(theirs, name)
    ]
    assert set(shared) - {"__init__"} == set(OVERRIDES[ours])
    for name, arguments in OVERRIDES[ours].items():
        for each in (ours, theirs):
            assert [*inspect.signature(getattr(each, name)).parameters][1:] == arguments.split()


def combat_env(kind):
    setup = set_up("combat", max_steps=6)  # Short, so that some games are truncated.
    return kind(setup, 64, cardclash.load_agent("random", setup), 0)


def test_the_lean_update_equals_the_library_s(monkeypatch):
    # The two distributions draw differently, so give both the same moves.
    monkeypatch.setattr(LeanDistribution, "sample", LeanDistribution.mode)
    monkeypatch.setattr(MaskableCategorical, "sample", lambda self: self.probs.argmax(dim=1))
    shared = {"n_steps": 8, "batch_size": 256, "n_epochs": 2, "seed": 0}
    theirs = MaskablePPO("MlpPolicy", combat_env(SB3VecEnv), 0.003, ent_coef=0.2, **shared).learn(1)
    ours, reports = LeanPPO("MlpPolicy", combat_env(LeanVecEnv), **shared), []
    before = ours.policy.parameters_to_vector().copy()
    ours.update(0.003, 0.2, lambda ended, rewards: reports.append(ended.copy()))

    assert isinstance(ours.policy.action_dist, LeanDistribution)
    assert ours.num_timesteps == 8 * 64 and len(reports) == 8 and ours.ep_info_buffer
    assert np.array_equal(reports[:-1], theirs.rollout_buffer.episode_starts[1:])
    rewards = theirs.rollout_buffer.rewards
    assert (rewards % 1).any(), "no game was truncated and given the critic's value"
    assert np.allclose(ours.rollout_buffer.rewards, rewards, atol=1e-6)
    lean, plain = (model.policy.parameters_to_vector() - before for model in (ours, theirs))
    assert np.abs(lean - plain).max() < 0.01 * np.abs(plain).max()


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


def test_the_library_trains_and_copies_a_warriors_card_policy():
    setup = set_up("warriors")
    env = LeanVecEnv(setup, 16, cardclash.load_agent("random", setup), 0)
    learner = Learner(env, Settings(network="cards", hidden=[8], num_envs=16), 0, "cpu")
    policy = learner.model.policy
    before = {name: each.clone() for name, each in policy.named_parameters()}
    learner.improve(lambda ended, rewards: None)
    assert all(name.startswith("cards.") for name in policy.state_dict())
    unchanged = {name for name, each in policy.named_parameters() if each.equal(before[name])}
    assert unchanged <= {"cards.scorer.2.bias"}  # A softmax ignores it.
    card_policy.CardPolicy(**policy._get_constructor_parameters()).load_state_dict(
        policy.state_dict()
    )
