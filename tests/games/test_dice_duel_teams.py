"""Users' Dice Duel teams, as people type and save them."""

import re

import pytest

from cardclash.envs.dice_duel.teams import Pokemon, read_team
from cardclash.envs.errors import CardclashError, CardclashNote
from cardclash.envs.registry import set_up

pytestmark = pytest.mark.filterwarnings("error::cardclash.envs.errors.CardclashNote")

TEAM = (
    Pokemon("Nidoran♂", 25, ("Poison",)),
    Pokemon("Farfetch'd", 7, ("Normal", "Flying")),
    Pokemon("Mr. Mime", 100, ("Psychic", "Fairy")),
)
TYPED = "Nidoran M, 25\nFarfetch’d, 7\nMr. Mime, 100\n"


@pytest.fixture
def saved(tmp_path):
    def save(text, encoding="utf-8", name="team.txt"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return tmp_path / name

    return save


@pytest.mark.parametrize(
    "text",
    [
        TYPED,
        "Nidoran♂ Lv. 25\r\n\r\nFARFETCHD lv7 # a duck\r\nmr mime Level: 100",
        "1. Nidoran (male) (Lv 25)\n2) Farfetch'd - 7\n3. Lv. 100 Mr. Mime\n",
        "# mine\nformat: 1\n- nidoran-m 25\n* Farfetch'd L7\n• Mr. Mime: 100\n",
        'sep=;\n"Nidoran M";25,0;;\n;;;\n"Farfetch\'d";"7";;\nMr. Mime;100;;\n',
        "Nidoran M\t25\nFarfetch'd\t7\tFlying/Normal\nMr. Mime\t100\n",
        "name,level\n" + TYPED,
        f"```csv\nname,level\n{TYPED}```\n",
        TYPED.replace("25", "2.5E+01"),
        "Red's team\n\nLV;Pokémon;Type 1;Type 2\n25;Nidoran M;Poison;-\n7;Farfetch'd\n100;Mr Mime",
    ],
)
def test_every_way_to_write_a_team_gives_the_same_one(saved, text):
    assert read_team(saved(text), "team 1") == TEAM


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_the_option_takes_two_files_in_one_string(saved, encoding):
    files = f"{saved(TYPED, encoding)},{saved('Mew, 5', name='other.csv')}"
    teams = set_up("dice_duel", teams=files).options.teams
    assert teams == (TEAM, (Pokemon("Mew", 5, ("Psychic",)),))


def test_a_team_from_python():
    entries = [("nidoran m", 25), "Farfetch'd Lv. 7", {"Species": "Mr. Mime", "level": "100"}]
    assert read_team(entries, "team 1") == read_team(TEAM, "team 1") == TEAM


@pytest.mark.parametrize(
    "title", ["My best three", "Team 1", "Exported 2024-05-01", "Pikachu team"]
)
def test_a_title_is_skipped_with_a_note(saved, title):
    with pytest.warns(CardclashNote, match=f"line 1: skipped '{title}' as a title"):
        assert read_team(saved(f"{title}\n{TYPED}"), "team 1") == TEAM


def test_given_types_make_another_species_or_form(saved):
    assert read_team(saved("Porygon2, 30, normal"), "")[0] == Pokemon("Porygon2", 30, ("Normal",))
    with pytest.warns(CardclashNote, match="Vulpix plays as Ice, as given, instead of Fire"):
        assert read_team([("vulpix", 9, "Ice")], "")[0] == Pokemon("Vulpix", 9, ("Ice",))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Mew 5\n\nPikchu, 25", "line 3: unknown species 'Pikchu'; the nearest are Pikachu"),
        ("name,level\nNidoran,5", "line 2: unknown species 'Nidoran'; the nearest are Nidoran"),
        ("level,type\n5,Ice", "line 1: the header has no column name"),
        ("Mew " + "- " * 5000 + "5", "line 1: expected a Pokémon and its level"),
        ("Togepi, 12\nMew 5", "line 1: unknown species 'Togepi'"),
        ("Pikchu\nMew 5", "line 1: expected a Pokémon and its level"),
        ("25,Pikachu\nMew 5", "line 1: expected a Pokémon and its level"),
        ("Mew 5\nAnd more", "line 2: expected a Pokémon and its level"),
        ("Mew, 101", "line 1: level must be a whole number from 1 to 100, not '101'"),
        ("Mew, -5", "line 1: level must be a whole number from 1 to 100, not '-5'"),
        ("Mew;2,5", "line 1: level must be a whole number from 1 to 100, not '2,5'"),
        ("Mew, 5, Abra, 7", "line 1: unknown type 'Abra'"),
        ("Mew, 5, Fire/Ice/Bug", "line 1: a Pokémon has one or two types"),
        ("Mew 5\n" * 7, "line 7: a team has at most 6 Pokémon"),
        ("format: 2\nMew 5", "line 1: the file has format version 2"),
        ("# nobody\n", "team.txt: the team has no Pokémon"),
    ],
)
def test_a_wrong_file_is_refused_with_its_line(saved, text, message):
    with pytest.raises(CardclashError, match=re.escape(message)):
        read_team(saved(text), "team 1")


@pytest.mark.parametrize(
    ("team", "message"),
    [
        (7, "team 2: a team is a file or a list"),
        ([("Mew", 5), 7], "team 2, entry 2: expected something like"),
        ([("Mew", True)], "team 2, entry 1: level must be"),
        ([(25, "Mew")], "team 2, entry 1: a name is text"),
        ([{"name": "Mew", "level": 5, "hp": 9}], "team 2, entry 1: the keys are"),
    ],
)
def test_a_wrong_list_is_refused_with_its_entry(team, message):
    with pytest.raises(CardclashError, match=message):
        set_up("dice_duel", teams=[["Mew 5"], team])
