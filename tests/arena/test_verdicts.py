"""Balance verdicts that check themselves: blanks, a second judge, and where the games go."""

import json
from dataclasses import replace

import numpy as np
import pytest
from support import run_command

import cardclash
from cardclash.arena.balance.arms import Arm
from cardclash.arena.balance.column import beats
from cardclash.arena.balance.verdicts import Opinion, is_open, verdict
from cardclash.arena.match import Block
from cardclash.arena.stats.intervals import Estimate
from cardclash.envs.contract.balance import held_by_turns
from cardclash.envs.engine.games import Games
from cardclash.envs.engine.setup import Setup
from cardclash.envs.podmobs import CardSet, SupportCard, actions, shipped_cards
from cardclash.envs.protocol import Agent
from cardclash.envs.registry import set_up

SHIPPED = shipped_cards()
CURSE = SupportCard("Curse", "allies", damage=30)
METEOR = SupportCard("<i>Meteor</i>", "enemies", damage=12)
DEAR = SupportCard("Dear", "enemy", cost=20, damage=1)


def with_abilities(*cards):
    return CardSet(SHIPPED.mobs[:10], (*cards, *SHIPPED.abilities[:6]), SHIPPED.items[:4])


def rows_of(study, kind="ability"):
    return {row["name"]: row for row in study.settings[0]["components"][kind]}


class Stubborn(Agent):
    """The heuristic, but it always plays one card when it can, or never. It passes for built-in."""

    __module__ = "cardclash.stubborn"
    sees_forced_moves = False

    def __init__(self, card, always):
        self.card, self.always = card, always
        self.heuristic = cardclash.load_agent("heuristic", "podmobs")

    def choose(self, views):
        abilities = views.setup.options.card_set.abilities
        its = [
            n for n, each in enumerate(abilities) if replace(each, name=self.card.name) == self.card
        ]
        held = views.states["support"][np.arange(len(views)), views.seats]
        slots = views.masks[:, actions.PLAY : actions.END_TURN]
        playable = np.isin(held, its) & (slots != 0)
        slots[playable] = 0
        eager = playable.any(axis=1) & self.always
        return np.where(eager, actions.PLAY + playable.argmax(axis=1), self.heuristic.choose(views))


@pytest.mark.parametrize(("judge", "remedies"), [("none", {"blank"}), (None, {"advice", "blank"})])
def test_a_card_that_the_agent_hurts_itself_with_scores_no_less_than_a_blank(judge, remedies):
    cards, agent = with_abilities(CURSE), Stubborn(CURSE, always=True)
    study = cardclash.balance("podmobs", agent, 300, cards=cards, only="curse", judge=judge)
    row, blank = rows_of(study)["Curse"], study.settings[0]["blanks"]["ability"]
    assert row["misplayed"]["ci95"][1] < blank["ci95"][0] and row["remedy"] in remedies
    assert row["score"] >= blank["score"] and row["never_worth_playing"] == (judge is None)
    assert "Stubborn misplays it" in str(study) and row["played_rate"] == row["playable_rate"] > 0.5


def test_a_strong_card_that_the_agent_leaves_unplayed_is_found():
    cards, agent = with_abilities(METEOR), Stubborn(METEOR, always=False)
    study = cardclash.balance("podmobs", agent, 300, cards=cards, only=METEOR.name)
    row = rows_of(study)[METEOR.name]
    assert row["misplayed"]["score"] < 0.5 and row["remedy"] == "advice"
    assert row["outlier"] == "strong" and row["played_rate"] == 0 < row["playable_rate"]
    page = study.to_html()
    parts = ["What to change", "Weaken &lt;i&gt;Meteor", 'class="plots"', "The cards", "Method"]
    assert sorted(parts, key=page.index) == parts and "<i>Meteor" not in page


def test_judges_that_disagree_leave_a_card_unsure_with_both_figures():
    cards = with_abilities(METEOR)
    theirs = type("Theirs", (Stubborn,), {"__module__": __name__})(METEOR, always=False)
    study = cardclash.balance("podmobs", theirs, 2, card_games=80, cards=cards, only=METEOR.name)
    row = rows_of(study)[METEOR.name]
    assert row["outlier"] == "unsure" and row["score"] < 0.53 < row["second"]["ci95"][0]
    assert all(
        f"{each['score']:.3f}" in str(study).split("disagree")[1] for each in (row, row["second"])
    )


def test_a_card_that_cannot_be_played_is_flagged_and_beaten():
    cards = with_abilities(DEAR)
    study = cardclash.balance("podmobs", "heuristic", 300, cards=cards, only="dear", judge="none")
    row = rows_of(study)["Dear"]
    assert row["held_rate"] > 0.7 and row["playable_rate"] == row["played_rate"] == 0
    assert row["never_worth_playing"] and "Spark Jab" in row["beaten_by"]
    assert "Hailstorm" not in row["beaten_by"] and "Nobody could ever play it" in str(study)


@pytest.mark.parametrize(
    ("better", "worse", "is_beaten"),
    [
        ({"damage": 4}, {}, True),
        ({}, {}, False),
        ({}, {"roll": 3}, True),
        ({"stun": 1}, {}, True),
        ({"damage": 4, "cost": 2}, {}, False),
        ({}, {"effects": "deal 1 to caster"}, True),
        ({"target": "everyone", "damage": 4}, {"target": "everyone"}, False),
    ],
)
def test_a_card_beats_another_only_in_every_number(better, worse, is_beaten):
    plain = SupportCard("A", "enemy", cost=1, damage=3)
    cards = with_abilities(replace(plain, **better), replace(plain, name="B", **worse))
    setup = set_up("podmobs_open", cards=cards)
    designs = {each.name: each for each in setup.game.designs(setup.options)}
    assert beats(designs["A"], designs["B"]) == is_beaten and not beats(designs["B"], designs["A"])


def opinion(edge, error):
    errors = np.zeros(1024)
    errors[0] = error
    return Opinion(Estimate(edge, errors, np.zeros(2), np.array([-1.0, 1.0])), among=20)


@pytest.mark.parametrize(
    ("first", "second", "flag", "open_ones"),
    [
        ((0.2, 0.01), (0.1, 0.03), "strong", [False, False]),
        ((0.2, 0.01), (0.04, 0.03), "strong", [False, True]),
        ((-0.04, 0.01), (-0.2, 0.01), "weak", [True, False]),
        ((0.2, 0.01), (-0.2, 0.01), "unsure", [False, False]),
        ((0.0, 0.01), (0.3, 0.01), "unsure", [False, False]),
        ((0.055, 0.01), (0.0, 0.01), None, [True, False]),
    ],
)
def test_one_judge_must_be_sure_and_the_other_agree(first, second, flag, open_ones):
    first, second = opinion(*first), opinion(*second)
    assert verdict([first, second]) == flag
    assert [is_open(first, [second]), is_open(second, [first])] == open_ones


def test_games_go_where_the_verdict_is_open_and_warriors_cards_are_changed():
    study = cardclash.balance("warriors", "heuristic", 2, card_games=1200, judge="none")
    rows = rows_of(study, "card")
    games = [row["games"] for row in rows.values()]
    assert min(games) == 600 and max(games) > 1200 and sum(games) <= 1200 * len(rows)
    assert {(row["method"], row["played_rate"]) for row in rows.values()} == {("changed", 1)}
    assert rows["Wizard (Warriors 13)"]["score"] > 0.5 > rows["Ghost (Warriors 2)"]["score"]


@pytest.mark.parametrize(
    ("game", "kind", "name"),
    [
        ("warriors", "card", "Elfin Bow (Weapons 3)"),
        ("dice_duel", "species", "Onix"),
        ("dice_duel", "type", "Ghost"),
        ("dice_duel", "level", "41 to 50"),
    ],
)
def test_a_rigged_deal_gives_the_holder_the_card_and_breaks_no_rule(game, kind, name):
    usual = set_up(game)
    trial = next(each for each in usual.game.trials(usual.options)[kind] if each.name == name)
    setup = Setup(usual.game, trial.with_card)
    games = Games(setup, 200)
    games.start(games.rows, games.rows)
    names, held = setup.game.components(games.states, setup.options)[kind]
    assert held[..., list(names).index(name)][held_by_turns(games.states)].all()
    for state in map(setup.state_type, games.states):
        assert not list(setup.game.audit(state, setup.table))
        assert game != "warriors" or list(setup.game.cards(state, setup.table).values()) == [1] * 56


def test_in_dice_duel_a_high_level_causes_wins(tmp_path):
    words = ["--games=2", "--card-games=1500", "--only=41 to 50", "--only=5 to 10"]
    assert run_command("balance", "dice_duel", *words, f"--json={tmp_path}/out.json")[0] == 0
    study = json.loads((tmp_path / "out.json").read_text())
    high, low = study["settings"][0]["components"]["level"]
    assert (high["name"], high["method"], study["judge"]) == ("41 to 50", "changed", None)
    assert high["ci95"][0] > low["ci95"][1]


def test_a_short_run_of_games_may_follow_a_long_one_for_a_rare_card():
    def held(count):
        return np.arange(count // 4), np.zeros(count // 4, np.int64)

    arm = Arm(Block(set_up("combat"), None, None, 0, range(0)), held)
    assert [block.deals for block, _ in arm.plan(range(10, 100))] == [range(10, 25)]
    assert [block.deals for block, _ in arm.plan(range(40))] == [range(10)]
