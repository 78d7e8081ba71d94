"""Users' own Podmobs card sets."""

import json
from dataclasses import asdict, replace

import numpy as np
import openpyxl
import pytest

import cardclash
from cardclash.envs.engine.view import View
from cardclash.envs.errors import CardclashError, CardclashNote
from cardclash.envs.podmobs import PODMOBS, PODMOBS_OPEN, SupportCard, read_cards, shipped_cards
from cardclash.envs.podmobs.cards import MOB_NUMBERS, SUPPORT_NUMBERS
from cardclash.envs.podmobs.display.wording import describe
from cardclash.envs.registry import set_up
from cardclash.testing import CHECKS, random_play
from cardclash.testing.support import random_positions

HEADER = "kind,name,region,health,attack,defence,mana,target,cost,damage,turns\n"


def saved(folder, name, text, encoding="utf-8"):
    (folder / name).write_bytes(text.encode(encoding))
    return folder / name


def test_each_written_file_is_the_shipped_set(tmp_path):
    paths = PODMOBS.write_cards(tmp_path / "new")
    assert sorted(path.suffix for path in paths) == [".csv", ".json", ".toml"]
    for path in paths:
        assert read_cards(path) == shipped_cards()
        assert set_up("podmobs", cards=str(path)).options_json == set_up("podmobs").options_json


def test_an_edited_file_is_never_overwritten(tmp_path):
    paths = PODMOBS.write_cards(tmp_path)
    assert PODMOBS.write_cards(tmp_path) == paths
    paths[0].unlink()
    paths[-1].write_text("mine")
    with pytest.raises(CardclashError, match="exists and differs"):
        PODMOBS.write_cards(tmp_path)
    assert paths[-1].read_text() == "mine" and not paths[0].exists()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_spreadsheet_reads_like_a_clean_file(tmp_path, encoding):
    clean = HEADER + "mob,Flambé,fire,9,5,1,2\nitem,Dart,,,,,,enemy,,3\n"
    messy = (
        "My cards\r\n\r\nType;Name;REGION;HP;Attack;Defense;Mana;Target;Cost;Damage\r\n"
        "Mob; Flambé ;FIRE;9,0;5;1;2;;0;0\r\n;;;\r\nITEM;Dart;;;;;;Enemy;;3\r\n"
        ";Total;;9;5;1;2;;0;3\r\n"
    )
    expected = read_cards(saved(tmp_path, "clean.csv", clean))
    assert read_cards(saved(tmp_path, "messy.csv", messy, encoding)) == expected
    assert (expected.mobs[0].name, expected.mobs[0].health) == ("Flambé", 9)


@pytest.mark.parametrize(
    ("row", "problem"),
    [
        ("monster,A", "kind is mob, ability or item"),
        ("mob,A,water,9,5,1,2", "region must be one of"),
        ("mob,A,fire,100,5,1,2", "health must be a whole number from 1 to 99"),
        ("mob,A,fire,9,5.5,1,2", "attack must be a whole number"),
        ("mob,A,fire,9,5,,2", "needs defence"),
        ("mob,A,fire,9,5,1,2,,,4", "mobs have no damage"),
        ("mob,FIRST,fire,9,5,1,2", "already the name of a card"),
        ("ability,A,,,,,2,enemy,,3", "needs cost"),
        ("ability,A,,,,,,enemy,1", "has no effect"),
        ("ability,A,,,,,,,1,3", "needs a target"),
        ("ability,A,,,2,,,ally,1", "needs turns"),
        ("ability,A,,,,,,enemy,1,3,2", "has turns but no"),
        ("item,A,,,,,,enemy,1,3", "has no cost"),
        ("item,A,,,,,,caster,,3", "has no caster"),
    ],
)
def test_a_wrong_row_is_refused_with_its_line(tmp_path, row, problem):
    path = saved(tmp_path, "set.csv", f"{HEADER}mob,First,ice,9,5,1,2\n{row}\n")
    with pytest.raises(CardclashError, match=f"set.csv, line 3: .*{problem}"):
        cardclash.make("podmobs", cards=path)


@pytest.mark.parametrize(
    ("name", "text", "problem"),
    [
        ("a.toml", '\n[[items]]\nname = "A"\ndamge = 3', "line 3: unknown field 'damge'.*damage"),
        ("a.json", '{"items": [\n{"name": "A", "ap": 4}]}', "line 2: ap must be"),
        ("a.json", '{"items": [{"ap": 1}]}', "item 1: this item needs name"),
        ("a.json", '{"items": 3}', "must be a list"),
        ("a.json", '{"itmes": [{"name": "A", "ap": 1}]}', "'itmes' holds cards"),
        ("a.csv", "kind,name,ap,copies\nitem,A,1,0", "line 2: copies must be .* from 1 to 24"),
        ("a.csv", "item,A,1\nkind,name,ap\nitem,B,1", "line 1: this row stands above the header"),
        ("a.json", "[]", "is an object"),
        ("a.toml", "format = 2", "format version 2"),
        ("a.toml", "\n[[mobs]\n", "line 2: this is not valid TOML"),
    ],
)
def test_a_wrong_document_is_refused_with_its_place(tmp_path, name, text, problem):
    with pytest.raises(CardclashError, match=f"{name}.*{problem}"):
        read_cards(saved(tmp_path, name, text))


def test_an_unknown_list_is_noted():
    with pytest.warns(CardclashNote, match="ignored 'spells'"):
        read_cards({"spells": []})


def test_sets_that_are_too_small_or_too_large_are_refused():
    cards = replace(shipped_cards(), mobs=shipped_cards().mobs[:14])
    assert set_up("podmobs", cards=cards).table.cards.mob_count == 14
    with pytest.raises(
        CardclashError, match=r"need 15 mobs, 9 abilities and 6 items.* has 14 mobs"
    ):
        set_up("podmobs", cards=cards, players=3)
    with pytest.raises(CardclashError, match="at most 24 items"):
        read_cards({"items": [{"name": f"Item {n}", "ap": 1} for n in range(25)]})


def test_an_edited_set_keeps_the_shapes_and_survives_json():
    document = json.loads(json.dumps(asdict(shipped_cards())))
    document["mobs"][0]["attack"] += 1
    edited, shipped = set_up("podmobs", cards=document), set_up("podmobs")
    assert edited.observation_space() == shipped.observation_space()
    assert edited.options_json != shipped.options_json
    CHECKS["declarations"](edited)


def test_the_largest_set_with_extreme_numbers_keeps_the_rules():
    generator = np.random.default_rng(0)

    def extremes(limits):
        return {name: int(generator.choice([*bounds, 1])) for name, bounds in limits.items()}

    def support(name, **fixed):
        target = str(generator.choice(["ally", "enemy", "allies", "enemies", "everyone"]))
        return extremes(SUPPORT_NUMBERS) | {"name": name, "target": target, "turns": 9} | fixed

    cards = {
        "mobs": [{"name": f"M{n}", "region": "ice", **extremes(MOB_NUMBERS)} for n in range(40)],
        "abilities": [support(f"A{n}", attack=20) for n in range(32)],
        "items": [support(f"I{n}", cost=0, defence=-20) for n in range(24)],
    }
    setup = set_up("podmobs", cards=cards)
    for check in ("observations", "cards_conserved", "uncompiled"):
        CHECKS[check](setup)
    heuristic = cardclash.load_agent("heuristic", setup)
    for games in random_positions(setup, 32):
        view = View.of(games)
        assert view.masks[games.rows, heuristic.act(view)][view.masks.any(axis=1)].all()


def with_effects(text, kind="items"):
    stats = {"region": "ice", "health": 9, "attack": 1, "defence": 1, "mana": 1}
    card = {"name": "A", "effects": text} | (stats if kind == "mobs" else {})
    return getattr(read_cards({kind: [card]}), kind)[0].effects


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("DEAL 3 To Enemy ;Heal 3 to caster;", "deal 3 to enemy; heal 3 to caster"),
        ("Deal d6 damage to all enemies.\nDraw 2", "deal 1d6 to enemies; draw 2"),
        (
            ["defense 1 to ally for good", "mana −3 to self"],
            "defence +1 to ally; mana -3 to caster",
        ),
        ("poison 2 to Fire enemy for 3 turns", "poison 2 to fire enemy for 3"),
    ],
)
def test_sentences_are_read_as_people_type_them(text, kept):
    assert with_effects(text) == kept == with_effects(kept)
    assert with_effects("0", "mobs") == ""


def test_a_mobs_second_sentence_shares_the_trigger():
    kept = "when hit: deal 1 to attacker; when hit: heal 1 to self"
    assert with_effects("When hit: deal 1 to attacker; heal 1 to self", "mobs") == kept


@pytest.mark.parametrize(
    ("kind", "text", "problem"),
    [
        ("item", "dael 3 to enemy", "'dael' cannot stand there. The nearest words are deal"),
        ("item", "draw 1; deal 3 to enemie", "'enemie' .* enemies, enemy"),
        ("item", "deal three to enemy", "'three' .* an amount"),
        ("item", "deal 3 to", "the end is missing"),
        ("item", "deal 3", "'deal' lacks a target"),
        ("item", "deal 3 to attacker", "cannot go to 'attacker'"),
        ("item", "deal 3 to all enemy", "'enemy' is only one"),
        ("mob", "when hit deal 1 to attacker", "go on with ':'"),
        ("item", "draw 2 to enemy", "takes none"),
        ("item", "ap -1 to fire opponent", "a player has no region"),
        ("item", "heal -3 to ally", "heal takes 1 to 99"),
        ("item", "ap +1d4", "-3 to \\+3"),
        ("item", "deal 4d6 to enemy", "1 to 3 dice"),
        ("item", "stun 1 to enemy for 2", "its amount is its turns"),
        ("item", "shield 1 to ally for 10", "1 to 9 turns"),
        ("item", "when hit: draw 1", "is for mobs"),
        ("item", "draw 1; draw 1; draw 1; draw 1", "up to 3 sentences"),
        ("item", "draw " + "1" * 300, "up to 300 letters"),
        ("mob", "heal 1 to self", "must begin with 'when hit:'"),
        ("mob", "when hti: draw 1", "'hti' .* hit"),
        ("mob", "each turn: deal 1 to attacker", "cannot go to 'attacker'"),
    ],
)
def test_a_wrong_sentence_is_refused_with_its_row_and_word(tmp_path, kind, text, problem):
    stats = "ice,9,1,1,1" if kind == "mob" else ",,,,"
    rows = f"kind,name,region,hp,atk,def,mana,effects\n\n{kind},A,{stats},{text}\n"
    with pytest.raises(CardclashError, match=f"set.csv, line 3: .*{problem}"):
        read_cards(saved(tmp_path, "set.csv", rows))


def test_a_workbook_may_have_a_sentence_on_each_line_of_a_cell_and_no_number(tmp_path):
    book = openpyxl.Workbook()
    book.active.title = "Mobs"
    book.active.append(["Name", "Region", "HP", "Attack", "Defence", "Mana", "Effects"])
    book.active.append(
        ["A", "Ice", 9, 1, 1, 1, "When hit: draw 1 card\nEach turn: mana –1 to self"]
    )
    items = book.create_sheet("Items")
    items.append(["Name", "Effects"])
    items.append(["B", "Deal 2 damage to an enemy, and heal 1 to all allies\nmana –1 to the enemy"])
    book.save(tmp_path / "set.xlsx")
    cards = read_cards(tmp_path / "set.xlsx")
    assert cards.mobs[0].effects == "when hit: draw 1; each turn: mana -1 to self"
    assert cards.items[0].effects == "deal 2 to enemy; heal 1 to allies; mana -1 to enemy"


@pytest.mark.parametrize(
    ("row", "doubt"),
    [
        ("item;A;;;;;;deal 3 to enemy; draw 1", "only flavour"),
        ("mob;A;ice;9;1;1;1;when hit: draw 1; heal 1 to self", "only flavour"),
        ("mob;A;ice;9;1;1;1;each turn: shield 2 to self for 1", "give it 2 turns"),
        ("mob;A;ice;9;1;1;1;when hit: poison 2 to attacker for 1", "give it 2 turns"),
        ("mob;A;ice;9;1;1;1;when falls: heal 9 to self", "does nothing"),
    ],
)
def test_what_a_card_can_hardly_mean_gets_a_note(tmp_path, row, doubt):
    with pytest.warns(CardclashNote, match=f"line 2: 'A' .*{doubt}"):
        read_cards(
            saved(tmp_path, "set.csv", f"kind;name;region;hp;atk;def;mana;effects;text\n{row}")
        )


def test_a_card_does_not_seem_to_give_its_target_what_the_player_gets():
    card = SupportCard("A", effects="deal 3 to enemy; draw 1; ap -1")
    assert describe(card) == "A (enemy: 3 damage; draw 1, -1 AP)"


def test_a_sweep_changes_a_sentences_amount_or_the_copies():
    options = set_up("podmobs_open", cards="carnival").options

    def swept(number):
        return (
            PODMOBS_OPEN.edit_card(options, "Pickpocket", number, 5).options["cards"].abilities[0]
        )

    assert swept("effect2").effects == "deal 3 to enemy; heal 5 to caster"
    assert swept("copies").copies == 5
    with pytest.raises(CardclashError, match="effect1"):
        swept("damage")


def test_effects_and_copies_survive_every_written_form(tmp_path):
    for path in PODMOBS_OPEN.write_cards(tmp_path, cards="carnival"):
        assert read_cards(path) == shipped_cards("carnival")
    CHECKS["declarations"](set_up("podmobs_open", cards="carnival"))


def test_podmobs_takes_only_the_sentences_that_its_columns_could_say():
    def with_first_item(**fields):
        first = SupportCard("Potion", **fields)
        return replace(shipped_cards(), items=(first, *shipped_cards().items[1:]))

    in_words = with_first_item(effects="ap +1; shield 2 to allies for 2; heal 3 to allies")
    in_columns = with_first_item(target="allies", heal=3, shield=2, turns=2, ap=1)
    rows = [
        set_up("podmobs", cards=each).tables["cards"]["support"] for each in (in_words, in_columns)
    ]
    assert np.array_equal(*(each["columns"] for each in rows))
    for text in ("poison 1 to enemy", "heal 1 to ally; deal 1 to ally", "attack +1 to ally"):
        with pytest.raises(CardclashError, match=r"'Potion'.* podmobs_open"):
            set_up("podmobs", cards=with_first_item(effects=text))


def test_copies_are_numbered_and_count_towards_the_limits():
    def with_pups(copies):
        return replace(shipped_cards(), mobs=(replace(shipped_cards().mobs[0], copies=copies),))

    env = cardclash.make("podmobs", cards=with_pups(10))
    env.reset(seed=0)
    assert env.view().in_words().moves["draft_9"] == "Draft Cinderpup #10"
    env.step("draft_9")
    assert "draft_9" not in cardclash.view_of(env.setup, env.view().position()).legal_actions
    states = random_play(env.setup, 4).final_states
    names, held = PODMOBS.components(states, env.setup.options)["mob"]
    assert names == ["Cinderpup"] and held.all()
    with pytest.raises(CardclashError, match="has 9 mobs"):
        set_up("podmobs", cards=with_pups(9))
    with pytest.raises(CardclashError, match="at most 24 items"):
        read_cards({"items": [{"name": name, "ap": 1, "copies": 13} for name in "AB"]})
