"""Exact exploitability and CFR+ on the tree of any small game."""

import random
import re
import zlib
from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from kuhn import KUHN
from leduc import LEDUC
from pig import PIG
from safetensors.numpy import load_file, save_file
from support import run_command

import cardclash
from cardclash import CardclashError
from cardclash.agents.solvers import combat
from cardclash.agents.solvers.game_tree import tree_for
from cardclash.arena import audit
from cardclash.envs.combat import COMBAT
from cardclash.envs.contract import (
    Feature,
    Game,
    GameState,
    Int,
    Observation,
    below,
    flip,
    lose,
    rule,
)
from cardclash.envs.engine.tree import Node
from cardclash.envs.registry import set_up

pytestmark = pytest.mark.xdist_group("leduc")
ROUND = {"max_rounds": 1, "hand_size": 3}
#: The observation of Combat forgets earlier rounds.
TWO_ROUNDS = {"max_rounds": 2, "hand_size": 2, "blocks": 0, "runs": 0}


@pytest.fixture(autouse=True)
def short_audit(monkeypatch):
    monkeypatch.setattr(audit, "AUDIT_CHOICES", 300)


def test_poker_has_the_published_values():
    assert cardclash.exploitability(KUHN, "random") == pytest.approx(11 / 24)
    assert cardclash.solve(KUHN).value == pytest.approx(-1 / 18, abs=1e-6)
    assert cardclash.exploitability(LEDUC, "random") == pytest.approx(4.747222222 / 2)
    solution = cardclash.solve(LEDUC, 100)
    assert solution.exploitability == pytest.approx(0.013416, abs=1e-6)
    assert cardclash.exploitability(LEDUC, solution) == pytest.approx(solution.exploitability)
    assert not solution.needs_history


def test_listing_every_draw_gives_the_deals_that_counting_does():
    setup = set_up("combat", dodges=2, **ROUND)
    listed, counted = tree_for(setup), combat._round_of(setup.options)
    assert len(listed.histories) == len(counted.histories)
    for tree in (listed, counted):
        assert tree.information_sets(1) == listed.information_sets(1)
    by_tree = (np.sort(tree.leaves.chances) for tree in (listed, counted))
    assert np.allclose(*by_tree, rtol=1e-9, atol=0)


def by_brute_force(members):
    """Kuhn poker: the best of a seat's 64 pure strategies, on the tree that OpenSpiel is given."""

    def ends(node, seat, agent, chance, moves):
        if node.draw:
            for branch in range(count := len(node.draw.branches)):
                yield from ends(node.after_branch(branch), seat, agent, chance / count, moves)
        elif node.is_terminal:
            games = node.games()
            games.settle(games.rows)
            yield moves, chance * float(games.rewards[0, seat])
        else:
            view = node.view(node.mover)
            for action in range(2):
                own = {view.information_state: action} if node.mover == seat else {}
                share = 1 if own else agent.probabilities(view)[action]
                yield from ends(node.after_action(action), seat, agent, chance * share, moves | own)

    total, root = 0, Node.root(set_up(KUHN))
    for seat in range(2):
        found = [end for each, share in members for end in ends(root, seat, each, share, {})]
        sets = sorted({text for moves, _ in found for text in moves})
        total += max(
            sum(paid for moves, paid in found if moves.items() <= set(zip(sets, pure, strict=True)))
            for pure in product(range(2), repeat=len(sets))
        )
    return total / 2


class Bets:
    def __init__(self, *chances):
        self.by_card = np.array(chances)

    def probabilities(self, view):
        return np.array([1 - view["card"] @ self.by_card, view["card"] @ self.by_card])

    def act(self, view):
        return random.choices(range(2), self.probabilities(view))[0]


def test_a_mixture_mixes_plans_and_not_probabilities():
    timid, bold = Bets(0, 0.1, 0.1), Bets(0.9, 1, 1)
    figure = cardclash.exploitability(KUHN, {timid: 3, bold: 1})
    assert figure == pytest.approx(by_brute_force([(timid, 0.75), (bold, 0.25)]))
    averaged = Bets(*(0.75 * timid.by_card + 0.25 * bold.by_card))
    assert abs(figure - cardclash.exploitability(KUHN, averaged)) > 0.01
    (entry,) = cardclash.evaluate(KUHN, {"mix": {timid: 3, bold: 1}}).agents
    assert entry["exploitability"] == pytest.approx(figure)


class Sticks:
    """It likes the move that it made last. Its first is nearly always a call."""

    def __init__(self):
        self.rng, self.last = np.random.default_rng(0), None

    def reset(self):
        self.last = None

    def chances(self, view, last):
        weights = view.action_mask * (1e-3 + (np.arange(3) == (1 if last is None else last)))
        return weights / weights.sum()

    def probabilities(self, view):
        return self.chances(view, self.last)

    def act(self, view):
        self.last = self.rng.choice(3, p=self.probabilities(view))
        return self.last


class ReadsItsHistory:
    needs_history = True

    def probabilities(self, view):
        moves = re.findall(r"^> (\w+)", view.information_state, re.MULTILINE)
        return Sticks.chances(self, view, view.setup.action_ids[moves[-1]] if moves else None)

    act = print


@pytest.mark.slow
def test_an_agent_that_remembers_is_asked_along_each_history():
    figure = cardclash.exploitability(LEDUC, ReadsItsHistory)
    assert cardclash.exploitability(LEDUC, Sticks) == pytest.approx(figure, abs=1e-9)


class TossesACoin(Bets):
    """Its probabilities depend on luck of its own, so it is a mixture that does not say so."""

    def reset(self):
        self.by_card = np.full(3, random.choice([0.1, 0.9]))


def test_what_has_no_true_figure_is_refused():
    for game, agent, reason in [
        (KUHN, TossesACoin(0, 0, 0), "more than its seat has seen"),
        (KUHN, Bets(2, 2, 2), "do not sum to 1"),
        (KUHN, lambda view: 0, "no probabilities"),
        ("combat", {"random": 1, "heuristic": 1}, "a mixture.* max_rounds=1"),
        ("combat", "champion+search", "a search gives"),
    ]:
        with pytest.raises(CardclashError, match=reason):
            cardclash.exploitability(game, agent)


@pytest.mark.parametrize(
    ("game", "options", "message"),
    [
        (PIG, {"players": 3}, "two players, not 3"),
        ("combat", {"max_rounds": 2}, r"some 10\^\d+ histories.* max_rounds=1 \(to \d00,000\)"),
        ("combat", {"max_rounds": 1, "hand_size": 6}, "too many ways.* hand_size=1"),
        (PIG, {}, r"too large: it has some 10\^\d\d histories in its first 60 moves.* max_steps="),
    ],
)
def test_a_game_that_does_not_fit_is_refused(game, options, message):
    with pytest.raises(CardclashError, match=message):
        cardclash.solve(game, **options)
    with pytest.raises(CardclashError, match=message):
        cardclash.exploitability(game, "random", **options)


class Hidden(GameState):
    waits = Int()
    coin = Int()


class Nothing(Observation):
    seat = Feature(doc="Which player this is")


@rule
def no_deal(state, table, log):
    pass


@rule
def both_legal(state, table, mask):
    mask[0] = mask[1] = 1


@rule
def wait_or_guess(state, table, action, log):
    """`player_0` waits once or not at all, unseen. `player_1` wins by guessing which."""
    if state.player == 1:
        lose(state, table, 0 if action == state.waits else 1)
    elif action and not state.waits:
        state.waits = 1
    else:
        state.player = 1


@rule
def own_seat(state, table, seat, out):
    out.seat = seat


@rule
def hide_waits(state, table, seat):
    state.waits *= seat == 0


@rule
def flip_until_heads(state, table, log):
    while not flip(state):
        state.coin = below(state, 2)


GUESS = Game(
    name="guess",
    actions=("no", "yes"),
    state=Hidden,
    observation=Nothing,
    reset=no_deal,
    legal=both_legal,
    apply=wait_or_guess,
    observe=own_seat,
    redact=hide_waits,
    redeal=hide_waits,
    hidden=("waits",),
)


def test_a_seat_cannot_count_the_moves_that_it_does_not_see():
    solution = cardclash.solve(GUESS, compiled=False)
    assert solution.value == pytest.approx(0, abs=1e-3)
    assert tree_for(set_up(GUESS, compiled=False)).information_sets(1) == 1


def test_an_agent_may_not_go_by_what_only_the_state_tells():
    class Peeks(Bets):
        def probabilities(self, view):
            return np.eye(2)[view.state.waits]

    in_the_open = replace(GUESS, redact=hide_nothing, redeal=hide_nothing)
    with pytest.raises(CardclashError, match="reads something in the state"):
        cardclash.exploitability(in_the_open, Peeks(), compiled=False)


@rule
def hide_nothing(state, table, seat):
    pass


def test_a_move_that_may_draw_for_ever_is_refused():
    with pytest.raises(CardclashError, match="draw again and again"):
        cardclash.solve(replace(GUESS, reset=flip_until_heads), compiled=False)


@pytest.mark.parametrize("options", [ROUND, TWO_ROUNDS])
def test_a_saved_solution_plays_as_it_was_solved(tmp_path, options):
    path, words = tmp_path / "a.safetensors", [f"--option={k}={v}" for k, v in options.items()]
    code, out, _ = run_command("solve", "combat", *words, "--iterations=200", "--out", path)
    solution = cardclash.load_agent(path, "combat", **options)
    assert code == 0 and f"{solution.exploitability:.8f}" in out
    assert solution.needs_history == (options is TWO_ROUNDS)
    result = cardclash.evaluate("combat", [path, path], 600, **options)
    assert result.agents[0]["exploitability"] == pytest.approx(solution.exploitability)
    low, high = result.seats[0]["return_ci95"]
    assert low < solution.value < high and solution.exploitability < 1e-4


def test_a_solution_that_does_not_fit_is_refused(tmp_path):
    path = tmp_path / "a.safetensors"
    cardclash.solve("combat", 1, **ROUND).save(path)
    with pytest.raises(CardclashError, match="other options: hand_size=3, max_rounds=1"):
        cardclash.load_agent(path, "combat")
    with pytest.raises(CardclashError, match="solution of combat-v0, not of kuhn-v0"):
        cardclash.load_agent(path, KUHN)
    with pytest.raises(CardclashError, match="takes no suffix"):
        cardclash.load_agent(f"{path}+search", "combat", **ROUND)
    record = cardclash.load_agent(path, "combat", **ROUND)._record.model_dump_json()
    tensors = load_file(path)
    tensors["probabilities"][0] = np.nan
    save_file(tensors, path, {"cardclash_solution": record})
    with pytest.raises(CardclashError, match="is damaged"):
        cardclash.load_agent(path, "combat", **ROUND)


def test_ctrl_c_keeps_the_iterations_that_are_done():
    def stop(done, planned):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt) as stopped:
        cardclash.solve(LEDUC, 10**9, progress=stop)
    assert stopped.value.partial_result.exploitability < 0.001


def test_stored_solutions_keep_their_keys_and_their_order_whatever_the_narration():
    reworded = replace(COMBAT, narrate=lambda *told: COMBAT.narrate(*told).upper())
    for game in (COMBAT, reworded):
        keys = cardclash.solve(game, 1, **TWO_ROUNDS)._observed
        assert zlib.crc32(keys) == 500467887
