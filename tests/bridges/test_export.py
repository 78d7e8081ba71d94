"""ONNX models give the checkpoints' probabilities."""

import json

import numpy as np
import onnxruntime
import pytest
from support import run_command, write_checkpoint

import cardclash


def assert_same_chances(path, spec, game, **options):
    threads = onnxruntime.SessionOptions()
    threads.intra_op_num_threads = 1
    model, batch = (
        onnxruntime.InferenceSession(path, threads),
        cardclash.make_batch(game, 16, 0, **options),
    )
    agent = cardclash.load_agent(spec, batch.setup)
    assert json.loads(model.get_modelmeta().custom_metadata_map["action_names"]) == [
        *batch.action_names
    ]
    batch.reset()
    for _ in range(40):
        view = batch.view(seat=0)  # Also when it is not to move.
        [chances] = model.run(
            None, {"observation": view.observation, "action_mask": view.action_mask}
        )
        assert np.abs(chances - agent.probabilities(view)).max() < 1e-5
        batch.step(batch.sample_actions())


@pytest.mark.parametrize("game", cardclash.games())
def test_champions(tmp_path, game):
    assert run_command("export", "champion", "--game", game, "--onnx", tmp_path / "a.onnx")[0] == 0
    assert_same_chances(tmp_path / "a.onnx", "champion", game)


@pytest.mark.parametrize(("modifier", "flags"), [("", []), ("@greedy", []), ("", ["--float32"])])
def test_a_checkpoint_knows_its_game(tmp_path, modifier, flags):
    spec = f"{write_checkpoint(tmp_path / 'tanh.safetensors')}{modifier}"
    assert run_command("export", spec, *flags, "--onnx", tmp_path / "a.onnx")[0] == 0
    assert_same_chances(tmp_path / "a.onnx", spec, "combat")


def test_what_cannot_be_exported_says_why(tmp_path):
    saved = write_checkpoint(tmp_path / "a.safetensors")
    for words, cause in [
        (["champion", "--onnx", tmp_path / "a.onnx"], "--game"),
        (["heuristic", "--game=combat", "--onnx", tmp_path / "a.onnx"], "no plain network"),
        ([saved, "--onnx", saved], "is being read"),
    ]:
        code, _, errors = run_command("export", *words)
        assert code == 2 and cause in errors
    assert list(tmp_path.iterdir()) == [saved]


@pytest.mark.parametrize("content", ['{"format_version": 1, "game": "combat"}', "[]", "notes", ""])
def test_a_file_that_no_export_wrote_is_not_replaced(tmp_path, content):
    (own := tmp_path / "run.json").write_text(content)
    code, _, errors = run_command("export", "easy", "--game=combat", f"--onnx={tmp_path}/run.onnx")
    assert code == 2 and "run.json" in errors
    assert list(tmp_path.iterdir()) == [own] and own.read_text() == content


def test_the_file_beside_the_model_leads_from_positions_to_its_probabilities(tmp_path):
    for agent in ("easy", "champion"):  # The second replaces the first's files.
        assert run_command("export", agent, "--game=combat", "--onnx", tmp_path / "a.onnx")[0] == 0
    about = json.loads((tmp_path / "a.json").read_text(encoding="utf-8"))
    model, vectors = onnxruntime.InferenceSession(tmp_path / "a.onnx"), about["test_vectors"]
    assert len(vectors) > 50 and len(about["columns"]) == len(vectors[0]["observation"])
    for vector in vectors:
        view = cardclash.view_of("combat", vector["position"])
        assert np.allclose(view.observation, vector["observation"], atol=1e-6)
        inputs = {"observation": view.observation[None], "action_mask": view.action_mask[None]}
        assert np.allclose(model.run(None, inputs)[0][0], vector["probabilities"], atol=1e-5)
