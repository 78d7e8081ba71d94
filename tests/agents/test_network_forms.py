"""Each kind of network gives the same policy and the same values in torch, NumPy and ONNX."""

import numpy as np
import onnxruntime
import pytest
import torch
from support import run_python, write_checkpoint

import cardclash
from cardclash.agents.export.onnx_model import as_onnx
from cardclash.agents.network import NetworkAgent
from cardclash.envs.registry import set_up
from cardclash.training.learner import Learner
from cardclash.training.settings import Settings


def session_of(model):
    threads = onnxruntime.SessionOptions()
    threads.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(model.SerializeToString(), threads)


@pytest.mark.parametrize(
    ("game", "shape"),
    [
        ("combat", {"network": "mlp", "activation": "relu"}),
        ("combat", {"network": "mlp", "activation": "tanh"}),
        ("combat", {"network": "mlp", "hidden": []}),
        ("warriors", {"network": "cards"}),
        ("dice_duel_tactical", {"network": "cards", "pair_width": 6}),
        ("pokewar_tactical", {"network": "cards"}),
        ("podmobs", {"network": "cards"}),
    ],
)
def test_the_three_forms_agree(game, shape):
    setup, settings = set_up(game), Settings(**{"hidden": [12, 8], "num_envs": 2} | shape)
    learner, twin = (Learner(setup, settings, seed, "cpu") for seed in range(2))
    with torch.no_grad():  # A new network's outputs are all near 0, which would prove little.
        for weights in learner.model.policy.parameters():
            weights.normal_(0, 0.2)
    agent = NetworkAgent(learner.network())
    twin.adopt(agent.network)
    session = session_of(as_onnx(agent, setup, value=True))

    batch = cardclash.make_batch(game, 8, seed=0)
    batch.reset()
    every_value = []
    for _ in range(30):
        view = batch.view()
        chances, values = agent.probabilities(view), agent.network.values(view.observations)
        exported = session.run(None, {"observation": view.observations, "action_mask": view.masks})
        np.testing.assert_allclose(exported[0], chances, atol=1e-5)
        np.testing.assert_allclose(exported[1], values, atol=1e-4)
        actions, seen = batch.sample_actions(), torch.tensor(view.observations)
        legal = torch.tensor(view.masks).bool()
        for policy in (learner.model.policy, twin.model.policy):
            with torch.no_grad():
                learnt, logs, _ = policy.evaluate_actions(seen, torch.tensor(actions), legal)
                predicted = policy.predict_values(seen)
            np.testing.assert_allclose(logs.exp(), chances[range(8), actions], atol=1e-4)
            np.testing.assert_allclose(learnt.flatten(), values, atol=1e-4)
            np.testing.assert_allclose(predicted[:, 0], values, atol=1e-4)
        every_value += values.tolist()
        batch.step(actions)
    assert np.ptp(every_value) > 0.01


def test_the_value_output_is_given_only_on_request(tmp_path):
    setup = set_up("combat")
    agent = cardclash.load_agent(write_checkpoint(tmp_path / "a.safetensors"), setup)
    assert [each.name for each in session_of(as_onnx(agent, setup)).get_outputs()] == [
        "probabilities"
    ]
    with pytest.raises(cardclash.CardclashError, match="without its critic"):
        as_onnx(agent, setup, value=True)


@pytest.mark.slow
def test_playing_imports_only_the_inference_form():
    program = (
        "import sys, cardclash; cardclash.load_agent('champion', 'combat'); print(*sys.modules)"
    )
    modules = set(run_python("-c", program).split())
    assert "cardclash.agents.networks.inference" in modules
    assert not modules & {"torch", "onnx"}
