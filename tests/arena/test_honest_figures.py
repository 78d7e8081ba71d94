"""A figure is given only where it is true, and an agent learns no hidden card from the arena."""

import random
from collections import defaultdict

import numpy as np
import pytest

import cardclash
from cardclash.arena import audit
from cardclash.arena.match import Block

SMALL = {"hand_size": 2, "hits_to_lose": 2}


@pytest.fixture(autouse=True)
def short_audit(monkeypatch):
    monkeypatch.setattr(audit, "AUDIT_CHOICES", 1500)


def judged(agent, **options):
    result = cardclash.evaluate("combat", [agent, "random"], 20, **SMALL, **options)
    entry = result.agents[0]
    if note := entry["exploitability_note"]:
        assert entry["exploitability"] is None
        assert note in str(result) and "gets no exact exploitability" in result.to_html()
    return note or entry["exploitability"] / result.agents[1]["exploitability"]


class Uniform:
    def probabilities(self, view):
        return view.action_mask / view.action_mask.sum(axis=-1, keepdims=True)

    def act(self, view):
        return random.choices(range(8), self.probabilities(view))[0]


class IdleReset(Uniform):
    def reset(self):
        pass


class OwnLuckAndCounter(Uniform):
    def seed(self, seed):
        self.generator, self.moves = np.random.default_rng(seed), 0

    def act(self, view):
        self.moves += 1
        return self.generator.choice(8, p=self.probabilities(view))


class Batched(Uniform, cardclash.Agent):
    def choose(self, views):
        return (np.random.random(views.masks.shape) * views.masks).argmax(axis=1)


@pytest.mark.parametrize("agent", [Uniform, IdleReset, OwnLuckAndCounter, Batched])
def test_an_honest_agent_keeps_its_exploitability(agent):
    assert judged(agent) == pytest.approx(1)


def first_legal(view):
    return np.eye(8)[view.action_mask.argmax(axis=-1)]


class Tires(Uniform):
    moves = 0

    def probabilities(self, view):
        return first_legal(view) if self.moves > 3 else super().probabilities(view)

    def act(self, view):
        action = super().act(view)
        self.moves += 1
        return action


class TiresInEachGame(Tires):
    def reset(self):
        self.moves = 0


class SeldomTires(TiresInEachGame):
    def probabilities(self, view):
        return first_legal(view) if self.moves > 1000 else Uniform.probabilities(self, view)


class BatchedMemory(Batched):
    def reset(self, which):
        self.tired = np.zeros(len(which), bool)

    def probabilities(self, view):
        return np.where(self.tired[view.rows, None], first_legal(view), super().probabilities(view))

    def choose(self, views):
        actions = (np.random.random(views.masks.shape) * self.probabilities(views)).argmax(axis=1)
        self.tired[views.rows] = True
        return actions


def closure_with_memory():
    seen = []

    def play(view):
        action = random.choices(range(8), play.probabilities(view))[0]
        seen.append(action)
        return action

    play.probabilities = lambda v: first_legal(v) if len(seen) % 2 else Uniform().probabilities(v)
    return play


class CountsRounds(Uniform):
    """The state has the round's number, which the solver takes to be of no account."""

    def probabilities(self, view):
        stalled = view.state.rounds > view.state.hits.sum() + 1
        return first_legal(view) if stalled else super().probabilities(view)


class Greedy(Uniform):
    def act(self, view):
        return view.legal_actions[0]


class Leans(Uniform):
    def act(self, view):
        return view.legal_actions[0] if random.random() < 0.5 else super().act(view)


class FixedDice(Uniform):
    """Its moves look uniform overall, but each position always gets the same one."""

    def act(self, view):
        return random.Random(view.observation.tobytes()).choice(view.legal_actions)


class ClaimsCertainty(Uniform):
    def probabilities(self, view):
        return first_legal(view)

    def act(self, view):
        return random.choice(view.legal_actions)


class Fails(Uniform):
    def act(self, view):
        return 99


@pytest.mark.parametrize(
    ("agent", "reason"),
    [
        (Tires, "depend on more"),
        (TiresInEachGame, "depend on more"),
        (SeldomTires, "remembers"),
        (BatchedMemory, "depend on more"),
        (closure_with_memory(), "its probabilities"),
        (CountsRounds, "depend on more"),
        (Greedy, "not drawn from"),
        (Leans, "not drawn from"),
        (FixedDice, "not drawn from"),
        (ClaimsCertainty, "not drawn from"),
        (Fails, "forfeited"),
        (lambda view: view.legal_actions[0], "no probabilities"),
    ],
)
def test_any_other_agent_gets_a_reason_and_no_figure(agent, reason):
    assert reason in judged(agent)


def test_games_that_are_cut_short_have_no_exact_exploitability_unless_their_tree_fits():
    assert "max_steps" in judged("heuristic", max_steps=20)
    options = {"hand_size": 2, "hits_to_lose": 1, "max_steps": 3}
    assert cardclash.evaluate("combat", "random", **options).agents[0]["exploitability"] > 0.01


def test_dice_duel_regret_is_not_flattered_by_forfeits():
    quitter = cardclash.evaluate("dice_duel", [lambda view: 99, "random"], 10).agents[0]
    assert quitter["regret"] is None and "forfeits" in quitter["regret_note"]


def opening_hands(opponents, games, **more):
    """What a function with a memory is dealt: for each sitting, (row, seat, hand) as they came."""
    sittings, met = defaultdict(list), set()

    def remembers(view):
        # A new sitting reseeds `random`, and this function never draws from it.
        sitting = hash(random.getstate())
        if (sitting, view.rows[0]) not in met:
            met.add((sitting, view.rows[0]))
            sittings[sitting].append((view.rows[0], view.seat, tuple(view["hand"])))
        return view.legal_actions[0]

    options = {"hand_size": 10, "max_steps": 2, "exact": False}
    cardclash.evaluate("combat", [remembers, *opponents], games, **options, **more)
    return [seen for sitting in sittings.values() for seen in sitting]


def true_deals(count):
    """The hands that face each other in the first deals of seed 0."""
    env, deals = cardclash.make("combat", hand_size=10), set()
    for seed in Block(env.setup, None, None, 0, range(count), rotate=False).game_seeds().tolist():
        env.reset(seed=seed)
        deals.add(tuple(tuple(env.view(f"player_{seat}")["hand"]) for seat in range(2)))
    return deals


def test_neither_rows_nor_order_tell_which_games_share_a_deal():
    seen, deals = opening_hands(["random"], 256), true_deals(128)
    first, second = ([each for each in seen if each[1] == seat] for seat in range(2))
    assert sorted(each[2] for each in first) == sorted(hands[0] for hands in deals)
    by_order = [(a[2], b[2]) for a, b in zip(first, second, strict=True)]
    assert sum(guess in deals for guess in by_order) < 20
    for partner in (lambda row: row, lambda row: row ^ 1):
        latest, guesses = {}, []
        for row, seat, hand in seen:
            if seat == 0:
                latest[row] = hand
            else:
                guesses.append((latest.get(partner(row)), hand))
        assert len(guesses) == 128 and sum(guess in deals for guess in guesses) < 20


def test_an_object_never_meets_a_deal_twice():
    class Remembers:
        def __init__(self):
            self.seats = set()

        def act(self, view):
            self.seats.add(view.seat)
            assert len(self.seats) == 1
            return view.legal_actions[0]

    result = cardclash.evaluate("combat", [Remembers, "random"], 100, exact=False)
    assert result.pairs[0]["forfeits"] == 0


@pytest.mark.parametrize("fresh", [False, True])
def test_fresh_deals_are_shared_by_no_seat_and_no_pair(fresh):
    # A forfeit reports the seed of its game.
    def quits_in(seat):
        return lambda view: 99 if view.seat == seat else view.legal_actions[0]

    agents = ["random", quits_in(0), quits_in(1), quits_in(0)]
    result = cardclash.evaluate("combat", agents, 2, exact=False, fresh_deals=fresh)
    seeds = {agent["first_forfeit"]["seed"] for agent in result.agents[1:]}
    assert len(seeds) == (3 if fresh else 1) and ("fresh deal" in str(result)) == fresh


def test_with_fresh_deals_luck_no_longer_cancels():
    result = cardclash.evaluate("combat", ["heuristic"] * 2, 4000, exact=False, fresh_deals=True)
    assert result.pairs[0]["variance_ratio"] == pytest.approx(1, abs=0.1)


def test_results_name_the_version_that_played():
    result = cardclash.evaluate(
        "combat", ["mine=easy-v0", "medium@greedy", "random"], 2, exact=False
    )
    versions = [agent["version"] for agent in result.agents]
    assert versions[0] == "easy-v0" and versions[1].startswith("medium-v") and versions[2] is None
    assert all("easy-v0" in report for report in (str(result), result.to_csv(), result.to_html()))
    assert f"medium@greedy={versions[1]}@greedy" in result.to_html()
    assert versions[1] in str(cardclash.balance("combat", "medium", 2))


def test_an_agent_that_is_given_an_observation_says_what_it_needs():
    env = cardclash.make("combat")
    env.reset(seed=0)
    observation = env.last()[0]
    for spec in ("random", Uniform):
        for wrong in (observation, observation["observation"]):
            with pytest.raises(cardclash.CardclashError, match=r"env\.view\(\)"):
                cardclash.load_agent(spec, "combat").act(wrong)
