"""ONNX files as agents."""

import pickle

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper
from support import run_command

import cardclash
from cardclash import CardclashError
from cardclash.agents.export.onnx_model import as_onnx
from cardclash.envs.registry import set_up
from cardclash.play.roster import Roster

SETUP = set_up("combat")
SIZE, ACTIONS = SETUP.layout.size, len(SETUP.action_names)
FLOAT, INT8, INT32 = TensorProto.FLOAT, TensorProto.INT8, TensorProto.INT32


def write(path, game="combat-v0", weight=1.0, data=None, output="probabilities", **changes):
    """A model that weighs every legal move alike. A change of None takes an input away."""
    inputs = {"observation": (FLOAT, ["n", SIZE]), "action_mask": (INT8, ["n", ACTIONS])} | changes
    weights = numpy_helper.from_array(np.full(ACTIONS, weight, np.float32), "weights")
    if data:
        onnx.external_data_helper.set_external_data(weights, str(data))
        weights.ClearField("raw_data")
    nodes = [
        helper.make_node("Cast", ["action_mask"], ["legal"], to=FLOAT),
        helper.make_node("Mul", ["legal", "weights"], [output]),
    ]
    declared = [helper.make_tensor_value_info(name, *each) for name, each in inputs.items() if each]
    outputs = [helper.make_tensor_value_info(output, FLOAT, ["n", ACTIONS])]
    graph = helper.make_graph(nodes, "even", declared, outputs, [weights])
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 13)], ir_version=7)
    helper.set_model_props(model, {"game": game} if game else {})
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(model.SerializeToString())
    return path


def a_view(game="combat", count=64):
    batch = cardclash.make_batch(game, count, seed=0)
    batch.reset()
    for _ in range(25):
        batch.step(batch.sample_actions())
    return batch.view()


@pytest.mark.parametrize("game", cardclash.games())
def test_a_champion_read_back_gives_its_probabilities(game, tmp_path):
    champion, view, path = cardclash.load_agent("champion", game), a_view(game), tmp_path / "A.ONNX"
    path.write_bytes(as_onnx(champion, view.setup).SerializeToString())
    agent = cardclash.load_agent(path, game)
    np.testing.assert_allclose(agent.probabilities(view), champion.probabilities(view), atol=1e-5)


def test_it_plays_wherever_a_spec_is_taken(tmp_path):
    path, view = write(tmp_path / "even.onnx"), a_view()
    code, out, _ = run_command(
        "evaluate", "combat", f"even={path}", "random", "--games=8", "--no-exact"
    )
    assert code == 0 and "forfeit" not in out
    league = cardclash.League("combat", [str(path)])
    league.add(f"{path}@greedy")
    assert len(cardclash.Collector("combat", 8, league, 0).collect(str(path), 50)) == 50
    roster = Roster("combat", {"guest": path})
    match = roster.match(SETUP, ["guest", "guest"], 0, None)
    match.let_agents_move()
    assert match.failure is None and match.replay().check()
    sent = pickle.dumps(cardclash.load_agent(path, "combat"))
    with pytest.raises(CardclashError, match="only suffix is @greedy"):
        cardclash.load_agent(f"{path}+search", "combat")
    with pytest.raises(CardclashError, match="is an ONNX model, which only plays"):
        cardclash.train("combat", tmp_path / "run", 64, init=path)
    path.unlink()
    even = cardclash.load_agent("random", "combat").probabilities(view)
    np.testing.assert_allclose(pickle.loads(sent).probabilities(view), even)


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"game": "warriors-v0"}, "was made for 'warriors-v0', not combat-v0"),
        ({"game": None}, "give it the metadata game=combat-v0"),
        (
            {"observation": (FLOAT, ["n", 7])},
            rf"\['n', 7\] for 'observation'.* \['batch', {SIZE}\]",
        ),
        ({"observation": (FLOAT, [1, SIZE])}, "any number of games"),
        ({"observation": (INT8, ["n", SIZE])}, r"tensor\(int8\) for 'observation'"),
        ({"observation": None}, "has no input 'observation'"),
        ({"hand": (FLOAT, ["n", 5])}, "has the input 'hand'"),
        ({"output": "logits"}, "has no output 'probabilities', but only 'logits'"),
        ({"state": (FLOAT, ["n", 4])}, "has no output 'next_state'"),
        ({"state": (FLOAT, ["n", 2**20, 2**20])}, "state of more than"),
        ({"history": (INT32, ["n", "events", 6])}, "a fixed number"),
        ({"history": (INT32, ["n", 5000, 6])}, "reads 5,000 events"),
    ],
)
def test_a_model_that_breaks_the_contract_is_refused_by_name(tmp_path, changes, reason):
    with pytest.raises(CardclashError, match=f"odd.onnx .*{reason}"):
        cardclash.load_agent(write(tmp_path / "odd.onnx", **changes), "combat")


def test_a_model_reads_weights_only_from_its_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    path = write(tmp_path / "own" / "model.onnx", data="inside.bin")
    for file in (tmp_path / "outside.bin", path.with_name("inside.bin")):
        np.ones(ACTIONS, np.float32).tofile(file)
    assert cardclash.load_agent(path, "combat").probabilities(a_view()).any()
    path.with_name("link.bin").symlink_to(tmp_path / "outside.bin")
    for data in ("../outside.bin", tmp_path / "outside.bin", "link.bin", "outside.bin"):
        with pytest.raises(CardclashError, match=r"model\.onnx .*not in its own folder"):
            cardclash.load_agent(write(path, data=data), "combat")
    for content in (b"", b"no model"):
        path.write_bytes(content)
        with pytest.raises(CardclashError, match=r"model\.onnx is damaged"):
            cardclash.load_agent(path, "combat")


@pytest.mark.parametrize("weight", [0, -1, np.nan, np.inf])
def test_a_model_that_gives_no_probabilities_forfeits(tmp_path, weight):
    agents = [write(tmp_path / "odd.onnx", weight=weight), "random"]
    assert cardclash.evaluate("combat", agents, 2, exact=False).agents[0]["forfeits"] == 2
