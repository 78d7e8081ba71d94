"""The compiled backward pass, and the optimiser SOAP."""

import numpy as np
import pytest
import torch

import cardclash
from cardclash.agents.networks import value_wiring
from cardclash.agents.networks.compiled import backward, program, steps
from cardclash.agents.networks.torch_form import CardModule, ValueModule
from cardclash.envs.registry import set_up
from cardclash.training.compiled_module import CompiledModule
from cardclash.training.learner import Learner
from cardclash.training.settings import Settings
from cardclash.training.soap import Soap


def positions(game, count):
    batch = cardclash.make_batch(game, count, seed=0)
    batch.reset()
    for _ in range(30):
        batch.step(batch.sample_actions())
    return torch.tensor(batch.view().observations), torch.tensor(batch.view().masks).bool()


def modules(game, pair_width):
    setup = set_up(game)
    torch.manual_seed(0)
    wiring, inputs = setup.game.wiring(setup.layout.positions()), setup.layout.size
    policy = CardModule(wiring, inputs, [70, 9], 66, pair_width)
    values = ValueModule(value_wiring(setup), inputs, [70, 9], 5)
    with torch.no_grad():
        for weights in (*policy.parameters(), *values.parameters()):
            weights.normal_(0, 0.2)
    return policy, values


def gradient(module, outputs):
    slopes = torch.randn(outputs.shape, generator=torch.Generator().manual_seed(0))
    found = torch.autograd.grad((slopes * outputs).sum(), list(module.parameters()))
    return torch.cat([each.flatten() for each in found])


def assert_as_in_torch(game, pair_width, count):
    (policy, values), (seen, legal) = modules(game, pair_width), positions(game, count)
    kept = torch.nn.functional.pad(legal, (0, 1), value=True)
    for module, compiled, wanted in (
        (policy, CompiledModule(policy, 1)(seen, legal) * kept, torch.hstack(policy(seen, legal))),
        (values, CompiledModule(values, 1)(seen), values(seen)[:, None]),
    ):
        assert torch.allclose(compiled, wanted, atol=1e-3)
        own, torchs = gradient(module, compiled), gradient(module, wanted)
        assert (own - torchs).norm() < 1e-4 * torchs.norm()


@pytest.mark.parametrize(("game", "pair_width"), [("podmobs_open", 0), ("dice_duel_tactical", 6)])
def test_compiled_gradients_are_torchs(game, pair_width):
    assert_as_in_torch(game, pair_width, 37)


def test_uncompiled_steps_give_the_same_gradients(monkeypatch):
    for module in (program, backward):
        monkeypatch.setattr(module, "perform", steps.perform)
    monkeypatch.setattr(backward, "undo", steps.undo)
    monkeypatch.setattr(backward._RUN_BACK, "run", backward._run_back)
    monkeypatch.setattr(
        program._KERNELS[np.float32],
        "bind",
        lambda *fixed, later: lambda *given: program.run_steps(*fixed, *given),
    )
    assert_as_in_torch("dice_duel_tactical", 6, 3)


def test_threads_do_not_change_a_gradient():
    (policy, _), (seen, legal) = (
        modules("dice_duel_tactical", 0),
        positions("dice_duel_tactical", 600),
    )
    one, two = (gradient(policy, CompiledModule(policy, cores)(seen, legal)) for cores in (1, 2))
    assert torch.equal(one, two)


def test_soap_gets_through_a_narrow_valley_sooner_than_adam():
    def loss_after(kind):
        torch.manual_seed(0)
        layer, factors = torch.nn.Linear(8, 4), torch.randn(8, 4)
        optimizer = kind(layer.parameters())
        for step in range(1500):
            seen = torch.randn(64, 1) + 0.03 * torch.randn(64, 8)
            optimizer.param_groups[0]["lr"] = 0.03 * (1 - step / 1500)
            optimizer.zero_grad()
            (loss := (layer(seen) - seen @ factors).square().mean()).backward()
            optimizer.step()
        return loss

    assert loss_after(Soap) < 0.25 * loss_after(torch.optim.Adam)


def test_soaps_state_is_stored_whole_and_refused_if_it_does_not_fit(tmp_path):
    def learner(seed, optimizer="soap"):
        settings = Settings(hidden=[6], num_envs=2, optimizer=optimizer)
        return Learner(set_up("combat"), settings, seed, "cpu")

    def learn(learner, count):
        policy, rng = learner.model.policy, torch.Generator().manual_seed(count)
        for _ in range(count):
            for weights in policy.parameters():
                weights.grad = torch.randn(weights.shape, generator=rng)
            policy.optimizer.step()
        return torch.nn.utils.parameters_to_vector(policy.parameters())

    first, resumed, file = learner(0), learner(1), tmp_path / "state.safetensors"
    learn(first, 25)
    first.write_state(file, warm_start=False)
    resumed.read_state(file, 0, warm_start=False)
    assert torch.equal(learn(first, 20), learn(resumed, 20))
    with pytest.raises(cardclash.CardclashError, match="damaged"):
        learner(0, "adam").read_state(file, 0, warm_start=False)
