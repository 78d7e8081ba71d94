"""Users' own Podmobs card sets."""

import json
from dataclasses import asdict, replace

import numpy as np
import pytest

import cardclash
from cardclash.envs.engine.view import View
from cardclash.envs.errors import CardclashError, CardclashNote
from cardclash.envs.podmobs import PODMOBS, read_cards, shipped_cards
from cardclash.envs.podmobs.cards import MOB_NUMBERS, SUPPORT_NUMBERS
from cardclash.envs.registry import set_up
from cardclash.testing import CHECKS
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
        ("a.csv", "kind,name,ap,copies\nitem,A,1,3", "line 2: each row is one card"),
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
    assert set_up("podmobs", cards=cards).table.mob_count == 14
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
