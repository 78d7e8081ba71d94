"""Balance studies that find what a card causes."""

import json
from dataclasses import replace

import pytest
from support import run_command

import cardclash
from cardclash.envs.podmobs import shipped_cards

DECKS = [["4 Magikarp", "4 Hitmonchan", "4 Electabuzz"], ["6 Rattata", "4 Machop", "2 Magikarp"]]


def by_name(study, kind, column=0):
    return {row["name"]: row for row in study.settings[column]["components"][kind]}


def test_a_difference_has_the_narrow_interval_of_paired_deals():
    study = cardclash.balance("combat", "heuristic", 4000, compare={"lead": "alternate"})
    before, after = (setting["seats"][0] for setting in study.settings)
    low, high = after["difference_ci95"]
    assert after["difference"] == pytest.approx(after["score"] - before["score"])
    assert low < after["difference"] < high < 0 and "difference" not in before
    assert high - low < 1.4 * (before["ci95"][1] - before["ci95"][0])
    assert "difference" in str(study) and "has an advantage" in study.to_html()


def test_a_podmobs_card_that_is_too_strong_comes_first_and_a_copy_scores_the_same():
    cards = shipped_cards()
    first, second, *rest = cards.mobs[:11]
    mobs = (replace(first, attack=18), second, replace(second, name="<i>Twin</i>"), *rest)
    few = replace(cards, mobs=mobs, abilities=cards.abilities[:6], items=cards.items[:4])
    study = cardclash.balance("podmobs", "heuristic", 200, cards=few, judge="none")
    rows = by_name(study, "mob")
    assert next(iter(rows)) == first.name and rows[first.name]["outlier"] == "strong"
    assert rows[second.name]["score"] == rows["<i>Twin</i>"]["score"]
    assert rows[first.name]["pick_rate"] == 1 > min(row["pick_rate"] for row in rows.values())
    assert "pick_rate" not in study.settings[0]["components"]["ability"][0]
    assert "<i>" not in study.to_html()


@pytest.mark.slow
def test_a_pokewar_card_does_not_get_its_decks_score():
    study = cardclash.balance("pokewar", "heuristic", 300, decks=DECKS)
    cards = by_name(study, "card")
    assert study.settings[0]["seats"][0]["score"] > 0.7
    assert cards["Magikarp (base1-35)"]["score"] < 0.5 < cards["Hitmonchan (base1-7)"]["score"]


def test_a_given_team_of_dice_duel_is_tried_member_by_member():
    teams = [["Eevee 20", "Eevee 60", "Eevee 20"], ["Eevee 20"] * 3]
    rows = by_name(cardclash.balance("dice_duel", games=400, teams=teams), "team member")
    assert next(iter(rows)) == "Eevee (team 1, place 2)"
    assert [row["outlier"] for row in rows.values()] == ["strong"] + [None] * 5


def test_a_sweep_of_pokewar_rises_with_the_number():
    sweep, decks = "rattata.damage_1 = 0..80:80", [["8 Rattata"], ["4 Squirtle", "4 Seel"]]
    study = cardclash.balance("pokewar", "heuristic", 300, decks=decks, sweep=sweep)
    after = by_name(study, "card", 1)["Rattata (base1-61)"]
    assert study.sweep["values"] == [0, 80] and after["difference_ci95"][0] > 0
    assert "Rattata (base1-61)'s damage_1" in str(study)


def test_a_sweep_of_the_last_card_of_a_kind_rises_too():
    last = shipped_cards().mobs[-1].name
    study = cardclash.balance("podmobs", "heuristic", 2, sweep=f"{last}.attack=0,18", card_games=80)
    weak, strong = (by_name(study, "mob", column)[last] for column in range(2))
    assert weak["score"] < 0.5 < strong["score"] and strong["difference_ci95"][0] > 0


@pytest.mark.parametrize(
    ("game", "number", "values"), [("podmobs", "health", (5, 9)), ("pokewar", "retreat", (0, 3))]
)
def test_no_stand_in_changes_with_the_card_that_is_swept(game, number, values):
    setup = cardclash.make(game).setup
    kind, trials = next(iter(setup.game.trials(setup.options).items()))
    stand_ins = []
    for value in values:
        edit = setup.game.edit_card(setup.options, trials[-1].name, number, value)
        changed = cardclash.make(game, **edit.options).setup.options
        stand_ins.append(setup.game.trials(changed)[kind][-1].without)
    assert stand_ins[0] == stand_ins[1]


def test_two_sweeps_try_every_combination(tmp_path):
    (tmp_path / "a.txt").write_text("8 Rattata")
    (tmp_path / "b.txt").write_text("4 Squirtle\n4 Seel")
    words = [f"--option=decks={tmp_path}/{name}.txt" for name in "ab"]
    words += ["--sweep=rattata.hp=10,90", "--sweep=seel.hp=20,30", f"--json={tmp_path}/out.json"]
    code, out, errors = run_command("balance", "pokewar", "--agent=heuristic", "--games=50", *words)
    assert code == 0 and "score with Rattata" in out and "score with Seel" in out, errors
    settings = json.loads((tmp_path / "out.json").read_text())["settings"]
    played = [{card["name"]: card["hp"] for card in each["options"]["cards"]} for each in settings]
    assert played == [{"Rattata": a, "Seel": b} for a in (10, 90) for b in (20, 30)]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("balance combat --card-games 10", "no cards that are tried"),
        ("games --option hand_size=3", "describing one game"),
        ("games podmobs --option players=3 --write-cards cards", "does not change which"),
        ("games pokewar --option hand_size=3 --write-cards cards", "drop --option"),
        ("bench combat --path aec --num-envs 8", "--num-envs needs"),
        ("bench combat --path single --device cuda", "--device needs"),
    ],
)
def test_a_flag_that_would_do_nothing_is_refused(words, cause):
    code, _, errors = run_command(*words.split())
    assert code == 2 and cause in errors


@pytest.mark.parametrize(
    ("game", "sweep", "cause"),
    [
        ("podmobs", "Riftfng.attack=6..7", "the nearest are Riftfang"),
        ("podmobs", "Riftfang.attak=6..7", "did you mean 'attack'"),
        ("podmobs", "Riftfang.attack=19..21", "from 0 to 20"),
        ("podmobs", "Riftfang.attack=9..6", "a sweep is"),
        ("podmobs", "Riftfang.health=1..999999999", "at most 20"),
        ("podmobs", ["Riftfang.attack=6", "riftfang.attack=7"], "swept twice"),
        ("podmobs", ["Riftfang.attack=1..20", "Riftfang.health=1..20"], "400 combinations"),
        ("combat", "Strike.damage=1,2", "no cards whose numbers"),
    ],
)
def test_a_wrong_sweep_is_refused(game, sweep, cause):
    with pytest.raises(cardclash.CardclashError, match=cause):
        cardclash.balance(game, "random", 2, sweep=sweep)


def test_pokewars_written_cards_and_decks_read_as_the_built_in_ones(tmp_path):
    assert run_command("games", "pokewar", "--write-cards", tmp_path)[0] == 0
    table, decks = tmp_path / "pokewar.csv", [tmp_path / "zap.txt", tmp_path / "blackout.txt"]
    written = cardclash.make("pokewar", cards=table, decks=decks).setup.options
    built_in = cardclash.make("pokewar", decks=["Zap!", "Blackout"]).setup.options
    assert written.cards == () and written.in_play.cards == built_in.in_play.cards
    table.write_bytes(table.read_bytes().replace(b"Magikarp,,30", b"Magikarp,,300"))
    assert [card.hp for card in cardclash.make("pokewar", cards=table).setup.options.cards] == [300]
    assert "exists and differs" in run_command("games", "pokewar", "--write-cards", tmp_path)[2]
