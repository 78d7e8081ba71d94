"""What `training/sb3_overrides.py` relies on inside Stable-Baselines3 and sb3-contrib."""

import inspect

import numpy as np
import pytest
import torch
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.distributions import MaskableCategorical
from stable_baselines3.common.logger import Logger

import cardclash
from cardclash.envs.adapters.sb3 import SB3VecEnv
from cardclash.envs.registry import set_up
from cardclash.training import card_policy, masked
from cardclash.training.learner import Learner
from cardclash.training.sb3_overrides import CardPolicy, LeanPPO
from cardclash.training.settings import Settings

#: Each method that we override, with the arguments that the library gives it.
OVERRIDES = {
    LeanPPO: {"_excluded_save_params": ""},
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


def test_the_lean_update_equals_the_library_s():
    """One batch holds the whole rollout, so shuffling changes nothing. It has several shards."""
    setup, shared = set_up("combat"), {"n_steps": 8, "batch_size": 2048, "n_epochs": 3, "seed": 0}
    env = SB3VecEnv(setup, 256, cardclash.load_agent("random", setup), 0)
    theirs = MaskablePPO("MlpPolicy", env, 0.003, ent_coef=0.2, **shared).learn(1)
    ours, buffer = LeanPPO("MlpPolicy", setup, 256, 2, **shared), theirs.rollout_buffer
    before = ours.policy.parameters_to_vector().copy()
    played = cardclash.Rollout(
        "combat-v0",
        {},
        observations=torch.tensor(buffer.observations),
        masks=torch.tensor(buffer.action_masks).bool(),
        actions=torch.tensor(buffer.actions).long().flatten(),
        log_chances=torch.tensor(buffer.log_probs).flatten(),
        values=torch.tensor(buffer.values).flatten(),
        advantages=torch.tensor(buffer.advantages).flatten(),
        returns=torch.tensor(buffer.returns).flatten(),
    )
    ours.set_logger(Logger(None, []))
    ours.set_rates(0.003, 0.2, 2048)
    ours.take(played)
    ours.train()
    lean, plain = (model.policy.parameters_to_vector() - before for model in (ours, theirs))
    assert np.abs(lean - plain).max() < 0.01 * np.abs(plain).max()


@pytest.mark.parametrize("sample", [masked.sample, masked.sample_in_torch])
def test_the_masked_softmax_equals_the_library_s(sample):
    torch.manual_seed(0)
    logits, masks = (3 * torch.randn(4, 6)).requires_grad_(), torch.rand(4, 6) < 0.5
    masks[:, 2] = True
    theirs, generator = MaskableCategorical(logits=logits, masks=masks), torch.Generator()
    actions, log_chances = sample(logits.detach(), masks, generator)
    assert torch.allclose(log_chances, theirs.log_prob(actions), atol=1e-5)
    ours = sum(masked.log_chances_and_entropy(logits, masks, actions)).sum()
    losses = ours, (theirs.log_prob(actions) + theirs.entropy()).sum()
    assert torch.allclose(*losses, atol=1e-5)
    assert torch.allclose(*(torch.autograd.grad(loss, logits)[0] for loss in losses), atol=1e-5)
    many = sample(logits.detach().repeat(2000, 1), masks.repeat(2000, 1), generator)[0]
    drawn = torch.eye(6)[many].view(2000, 4, 6).mean(dim=0)
    assert torch.allclose(drawn, theirs.probs, atol=0.05) and not drawn[~masks].any()


def test_the_library_trains_and_copies_a_warriors_card_policy():
    setup, settings = set_up("warriors"), Settings(network="cards", hidden=[8], num_envs=16)
    learner = Learner(setup, settings, 0, "cpu")
    learner.model.set_logger(Logger(None, []))
    policy = learner.model.policy
    before = {name: each.clone() for name, each in policy.named_parameters()}
    collector = cardclash.Collector(setup, 16, seed=0, arrays="torch")
    learner.model.take(collector.collect(learner.actor(False), 128))
    learner.model.train()
    assert all(name.startswith("cards.") for name in policy.state_dict())
    unchanged = {name for name, each in policy.named_parameters() if each.equal(before[name])}
    assert unchanged <= {"cards.scorer.2.bias"}  # A softmax ignores it.
    card_policy.CardPolicy(**policy._get_constructor_parameters()).load_state_dict(
        policy.state_dict()
    )
