"""`examples/memory`: its learner, and the file that it writes."""

import numpy as np
import pytest
import torch
from support import ROOT, run_python

import cardclash
from cardclash.agents.user_code import import_object

FOLDER = ROOT / "examples" / "memory"
GAME = import_object(SPEC := f"{FOLDER / 'concentration.py'}:CONCENTRATION")
#: By move: the probabilities of an agent that follows both seats through whole games.
ALONG_GAMES = """
import cardclash, numpy as np
def along_games(given, game):
    agent = cardclash.load_agent(given, game)
    batch = cardclash.make_batch(game, 8, 0, auto_reset=False, history=agent.needs_events)
    turn, chances = batch.reset(), []
    while not turn.out.all():
        chances.append(agent.probabilities(batch.view()))
        agent.act(batch.view())
        turn = batch.step(batch.sample_actions())
    return np.array(chances)
"""


def test_the_policy_learns_by_memory_and_plays_the_same_without_torch(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(FOLDER)
    import recurrent_ppo

    *_, policy = recurrent_ppo.learn(GAME, 45)
    result = cardclash.evaluate(GAME, [policy, "random"], 600, exact=False)
    assert result.pairs[0]["ci95"][0] > 0.55
    model, saved = tmp_path / "new" / "agent.onnx", tmp_path / "chances.npy"
    cardclash.export_policy(policy, GAME, model)
    assert str(FOLDER).encode() not in model.read_bytes() and policy.training
    program = f"import sys; sys.modules['torch'] = None\n{ALONG_GAMES}"
    program += "from cardclash.agents.user_code import import_object\n"
    program += "np.save(sys.argv[1], along_games(sys.argv[2], import_object(sys.argv[3])))"
    run_python("-c", program, saved, model, SPEC)
    exec(ALONG_GAMES, names := {})
    np.testing.assert_allclose(np.load(saved), names["along_games"](policy, GAME), atol=1e-5)
    policy.initial_state += 1
    with pytest.raises(cardclash.CardclashError, match="must be zeros"):
        cardclash.export_policy(policy, GAME, model)


def test_a_policy_that_tracing_would_spoil_is_not_written(tmp_path):
    class Sized(torch.nn.Linear):
        def forward(self, observations, masks):
            return super().forward(observations.reshape(len(observations), -1))

    size = cardclash.make(GAME).setup.layout.size
    for actions, reason in [
        (10, r"x.shape\[0\] for len|cannot export"),
        (3, "must have the shape"),
    ]:
        with pytest.raises(cardclash.CardclashError, match=reason):
            cardclash.export_policy(Sized(size, actions), GAME, tmp_path / "agent.onnx")
    assert not list(tmp_path.iterdir())
