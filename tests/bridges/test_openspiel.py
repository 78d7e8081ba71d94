"""The bridge to OpenSpiel. `integrations/` runs its simulation test on every game."""

import gc
import pickle
import weakref
from collections import Counter

import numpy as np
import pytest
from leduc import LEDUC
from support import run_python

import cardclash
from cardclash.envs.engine.tree import Draw

pyspiel = pytest.importorskip("pyspiel")
pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("leduc")]


@pytest.fixture(scope="module")
def both():
    return cardclash.to_openspiel(LEDUC), pyspiel.load_game("leduc_poker")


def after(game, *actions):
    state = game.new_initial_state()
    for action in actions:
        state.apply_action(action)
    return state


def test_leduc_has_the_information_states_and_nash_conv_of_openspiels_own(both):
    uniform = [pyspiel.UniformRandomPolicy(game) for game in both]
    assert [len(policy.policy_table()) for policy in uniform] == [936, 936]
    ours, theirs = map(pyspiel.nash_conv, both, uniform)
    assert ours == pytest.approx(theirs, abs=1e-6)


def test_cfr_learns_the_same_on_it_and_its_policy_enters_a_tournament(both):
    solvers = [pyspiel.CFRPlusSolver(game) for game in both]
    for solver in solvers * 6:
        solver.evaluate_and_update_policy()
    policies = [solver.average_policy() for solver in solvers]
    ours, theirs = (
        pyspiel.expected_returns(game.new_initial_state(), policy, -1, True)[0]
        for game, policy in zip(both, policies, strict=True)
    )
    assert ours == pytest.approx(theirs, abs=1e-9)

    uniform = pyspiel.UniformRandomPolicy(both[1])
    seatings = ([policies[1], uniform], [uniform, policies[1]])
    exact = [
        pyspiel.expected_returns(both[1].new_initial_state(), seated, -1, True)[seat]
        for seat, seated in enumerate(seatings)
    ]
    agent, figure = (
        cardclash.from_openspiel(policies[0]),
        pyspiel.exploitability(both[1], policies[1]),
    )
    assert cardclash.exploitability(LEDUC, agent) == pytest.approx(figure, abs=1e-9)
    assert cardclash.solve(LEDUC, 6).exploitability == pytest.approx(figure, abs=1e-9)
    pair = cardclash.evaluate(LEDUC, [agent, "random"], 1500, exact=False).pairs[0]
    low, high = pair["return_ci95"]
    assert not pair["forfeits"] and low > 0
    assert abs(pair["mean_return"] - np.mean(exact)) < high - low


def test_it_passes_the_simulation_test_with_options():
    game = cardclash.to_openspiel("combat", hand_size=2, max_steps=7)
    pyspiel.random_sim_test(game, 3, serialize=True, verbose=False)
    assert str(game) != str(cardclash.to_openspiel("combat"))


def test_a_state_shows_what_the_env_shows(both):
    env = cardclash.make(LEDUC)
    env.reset(seed=0)
    env.step("raise")
    first, second = (int(env.view(seat).state.card[seat]) for seat in range(2))
    state = after(both[0], first, second - (second > first), 2)
    for copy in (state, state.clone(), pickle.loads(pickle.dumps(state))):
        for seat in range(2):
            assert copy.information_state_string(seat) == env.information_state(seat)
            assert copy.observation_tensor(seat) == env.view(seat).observation.tolist()
    with pytest.raises(cardclash.IllegalActionError):
        after(both[0], 0, 0, 0)


@pytest.mark.parametrize("seat", [0, 1])
def test_resampling_keeps_what_a_seat_knows_and_nothing_else(both, seat):
    # The seat holds the same card in both, and the other seat does not.
    deals = [(0, 1), (0, 3)] if seat == 0 else [(2, 0), (4, 0)]
    states = [after(both[0], *deal, 2) for deal in deals]
    imagined = Counter()
    for uniform in np.linspace(0, 0.99, 60):
        worlds = [state.resample_from_infostate(seat, uniform.item) for state in states]
        assert worlds[0].information_state_string(seat) == states[0].information_state_string(seat)
        assert len({(str(each), each.information_state_string(1 - seat)) for each in worlds}) == 1
        imagined[worlds[0].observation_string(1 - seat)] += 1
    assert len(imagined) == 5


def test_a_large_draw_is_split_without_loss():
    branches = Draw(0, (), range(1009)).branches
    assert len(branches) <= 256 and [each for part in branches for each in part] == list(
        range(1009)
    )


def test_a_bot_plays_and_a_stranger_is_refused(both):
    from open_spiel.python import policy
    from open_spiel.python.algorithms import ismcts, mcts

    game, rng = cardclash.to_openspiel("combat"), np.random.RandomState(0)
    bot = ismcts.ISMCTSBot(game, mcts.RandomRolloutEvaluator(1, rng), 2, 3, random_state=rng)
    result = cardclash.evaluate("combat", [cardclash.from_openspiel(bot), "random"], 2, exact=False)
    assert result.agents[0]["name"] == "ISMCTSBot" and not result.agents[0]["forfeits"]
    for stranger, message in [(policy.UniformRandomPolicy(both[1]), "own"), (3, "neither")]:
        with pytest.raises(cardclash.CardclashError, match=message):
            cardclash.from_openspiel(stranger)


def forfeits(player, game="combat"):
    agents = [cardclash.from_openspiel(player), "random"]
    return cardclash.evaluate(game, agents, 8, exact=False).agents[0]["forfeits"]


def test_a_policy_keeps_its_solver_alive_and_a_foreign_one_is_refused(both):
    solver = pyspiel.OutcomeSamplingMCCFRSolver(both[0])
    solver.run_iteration()
    policy, alive = solver.average_policy(), weakref.ref(solver)
    del solver
    gc.collect()
    assert alive() is not None and forfeits(policy, LEDUC) == 0
    with pytest.raises(cardclash.CardclashError, match="for another game"):
        forfeits(policy)
    del policy
    gc.collect()
    assert alive() is None
    kuhn = pyspiel.load_game("kuhn_poker")
    with pytest.raises(cardclash.CardclashError, match="OpenSpiel's own"):
        cardclash.from_openspiel(pyspiel.CFRSolver(kuhn).average_policy())
    with pytest.raises(cardclash.CardclashError, match="for another game"):
        forfeits(pyspiel.CFRSolver(kuhn).tabular_average_policy())


def test_a_bot_for_one_seat_plays_only_that_seat():
    from open_spiel.python.bots.uniform_random import UniformRandomBot

    for bot_for in (
        lambda seat: UniformRandomBot(seat, np.random.RandomState(0)),
        lambda seat: pyspiel.make_uniform_random_bot(seat, 0),
    ):
        assert forfeits([bot_for(0), bot_for(1)]) == 0
        cardclash.make_single("combat", cardclash.from_openspiel(bot_for(0)), seat=1).reset(seed=0)
        with pytest.raises(cardclash.CardclashError, match="no move for seat 1"):
            forfeits(bot_for(0))


def test_a_solver_and_a_state_load_in_a_new_process(tmp_path):
    game = cardclash.to_openspiel("combat", hand_size=2, max_steps=7)
    solver, state = pyspiel.OutcomeSamplingMCCFRSolver(game), after(game, 0, 1)
    solver.run_iteration()
    foreign = pyspiel.CFRSolver(pyspiel.load_game("kuhn_poker"))
    assert b"cardclash" not in pickle.dumps(foreign) and pickle.loads(pickle.dumps(foreign))
    (path := tmp_path / "saved").write_bytes(pickle.dumps((solver, state)))
    program = (
        "import pickle, sys\n"
        "solver, state = pickle.load(open(sys.argv[1], 'rb'))\n"
        "solver.run_iteration()\n"
        "print(state.child(0).history(), state.child(0).chance_outcomes())"
    )
    assert run_python("-c", program, path) == f"[0, 1, 0] {state.child(0).chance_outcomes()}\n"


def test_openspiel_writes_a_playthrough(both):
    from open_spiel.python.algorithms.generate_playthrough import playthrough

    written = playthrough(str(both[0]), None, seed=0)
    assert "IsTerminal() = True" in written and "InformationStateString(1)" in written
