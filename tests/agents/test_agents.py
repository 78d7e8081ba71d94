"""Agent specs, checkpoints and users' own agents."""

import json

import numpy as np
import pytest
import torch
from safetensors import safe_open
from safetensors.numpy import load_file, save_file
from sb3_contrib import MaskablePPO
from stable_baselines3 import DQN
from support import write_checkpoint

import cardclash
from cardclash import CardclashError, CardclashNote
from cardclash.agents.checkpoint import Checkpoint


@pytest.fixture
def views():
    batch = cardclash.make_batch("combat", 64, seed=0)
    batch.reset()
    batch.step(batch.sample_actions())
    return batch.view()


def test_a_network_samples_from_its_masked_softmax(tmp_path, views):
    path = write_checkpoint(tmp_path / "lr=0.1.safetensors")
    agent = cardclash.load_agent(path, "combat", seed=0)
    weights = np.exp(Checkpoint.read(path).network(views.observations)) * views.masks
    chances = agent.probabilities(views)
    assert np.allclose(chances, weights / weights.sum(axis=1, keepdims=True), atol=1e-6)
    drawn = np.mean([np.eye(8)[agent.act(views)] for _ in range(1000)], axis=0)
    assert np.abs(drawn - chances).max() < 0.07 and not drawn[views.masks == 0].any()
    greedy = cardclash.load_agent(f"{path}@greedy", "combat")
    assert np.array_equal(greedy.act(views), chances.argmax(axis=1))
    assert type(greedy.act(views.single(0))) is int


def rewrite_metadata(path, **changes):
    with safe_open(path, "np") as file:
        fields = json.loads(file.metadata()["cardclash"])
    save_file(load_file(path), path, {"cardclash": json.dumps(fields | changes)})


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda path: path.write_bytes(path.read_bytes()[:-100]), "truncated"),
        (lambda path: path.write_text("hello"), "not a checkpoint"),
        (lambda path: save_file({"x": np.zeros(1)}, path), "no Cardclash checkpoint"),
        (lambda path: write_checkpoint(path, "warriors"), "trained on warriors-v0"),
        (lambda path: rewrite_metadata(path, format_version=99), "upgrade Cardclash"),
        (lambda path: rewrite_metadata(path, network=3), "damaged"),
    ],
)
def test_a_wrong_checkpoint_is_refused(tmp_path, damage, message):
    path = write_checkpoint(tmp_path / "agent.safetensors")
    damage(path)
    with pytest.raises(CardclashError, match=message):
        cardclash.load_agent(path, "combat")


def test_other_options_than_in_training_are_noted(tmp_path):
    with pytest.warns(CardclashNote, match="hand_size=5"):
        cardclash.load_agent(write_checkpoint(tmp_path / "a"), "combat", hand_size=6)


@pytest.mark.parametrize("activation", [torch.nn.Tanh, torch.nn.ReLU])
def test_a_stable_baselines3_zip_plays_as_it_does_there(tmp_path, views, activation):
    env, policy = cardclash.make_sb3_vec("combat", 8), {"activation_fn": activation}
    model = MaskablePPO("MlpPolicy", env, 0.01, 16, policy_kwargs=policy, seed=0).learn(128)
    model.save(tmp_path / "model.zip")
    theirs = model.policy.get_distribution(torch.tensor(views.observations), views.masks)
    ours = cardclash.load_agent(tmp_path / "model.zip", "combat").probabilities(views)
    assert np.allclose(ours, theirs.distribution.probs.detach(), atol=1e-5)
    with pytest.raises(CardclashError, match="another game"):
        cardclash.load_agent(tmp_path / "model.zip", "warriors")


def test_other_kinds_of_policy_are_refused_by_name(tmp_path):
    DQN("MlpPolicy", cardclash.make_single("combat"), buffer_size=1).save(tmp_path / "dqn.zip")
    with pytest.raises(CardclashError, match="dqn"):
        cardclash.load_agent(tmp_path / "dqn.zip", "combat")


def test_users_functions_and_classes_load_from_a_file(tmp_path, views):
    path = tmp_path / "mine.py"
    path.write_text(
        "def by_name(view): return view.legal_actions[-1]\n"
        "class Batched:\n"
        "    batched = True\n"
        "    def act(self, view): return 7 - view.action_mask[:, ::-1].argmax(axis=1)\n"
    )
    last = [np.flatnonzero(mask)[-1] for mask in views.masks]
    for name in ("by_name", "Batched"):
        assert cardclash.load_agent(f"{path}:{name}", "combat").act(views).tolist() == last
    with pytest.raises(CardclashError, match="by_name, Batched"):
        cardclash.load_agent(f"{path}:missing", "combat")


def test_an_agent_with_memory_gets_one_copy_for_each_game():
    class Counting:
        def reset(self, which):
            self.hits = 0

        def act(self, view):
            assert view["hits"].sum() >= self.hits, "it was shown another game"
            self.hits = view["hits"].sum()
            return view.legal_actions[0]

    env = cardclash.make_vector("combat", 6, Counting, autoreset_mode="SameStep")
    env.reset(seed=0)
    ended = sum(env.step(env.action_masks().argmax(axis=1))[2].sum() for _ in range(40))
    assert ended > 6
