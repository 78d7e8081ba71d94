"""Users' Dice Duel teams, as people type and save them."""

import json
import re

import pytest

from cardclash.envs.dice_duel.files.teams import Pokemon, read_team
from cardclash.envs.errors import CardclashError, CardclashNote
from cardclash.envs.registry import set_up

pytestmark = pytest.mark.filterwarnings("error::cardclash.envs.errors.CardclashNote")

TEAM = (
    Pokemon("Nidoran♂", 25, ("Poison",)),
    Pokemon("Farfetch'd", 7, ("Normal", "Flying")),
    Pokemon("Mr. Mime", 100, ("Psychic", "Fairy")),
)
TYPED = "Nidoran M, 25\nFarfetch’d, 7\nMr. Mime, 100\n"
PASTE = """Nidoran-M (M) @ Black Sludge
Ability: Poison Point
Level: 25
Shiny: Yes
Tera Type: Water
EVs: 252 Atk / 4 SpD / 252 Spe
Jolly Nature
IVs: 0 SpA
- Hidden Power [Ice]
- Conversion 2

Onix (the 2nd) (Farfetch’d) (F) @ Leek
Level: 7
- Slash

Mr. Mime
Ability: Filter
"""
PACKED = (
    "Nidoran-M||blacksludge|H|peck,toxic|Jolly|,252,,,4,252|M|,,,0,,|S|25|,,,,,Water]"
    "Duck #1|Farfetchd|Leek||Slash|||F|||7|]|MrMime||Filter|Psychic|||||||"
)
SETS = [
    {"name": "", "species": "Nidoran-M", "moves": ["Peck"], "evs": {"atk": 252}, "level": 25},
    {"name": "Onix", "species": "Farfetch’d", "level": 7},
    {"species": "Mr. Mime", "ability": "Filter", "teraType": "Fire"},
]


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
        "25,Nidoran M\n7,Farfetch'd,Flying/Normal\n100,Mr. Mime",
        '"25,0";"Nidoran M"\n7\tFarfetch\'d\n100 | Mr. Mime',
        PASTE,
        "=== [gen9] Old ===\n\n=== [gen1ou] Kanto/Best ===\n\n" + PASTE + "\n=== Empty ===\n",
        "Nidoran (M)\nLevel: 25\n#duck (Farfetch'd)\nLevel: 7\n-Agent 47- (Mr. Mime) (F) @ Orb",
        f"```csv\nname,level\n{TYPED}```\n",
        TYPED.replace("25", "2.5E+01"),
        TYPED + "Total: 132",
        f"name,level\n{TYPED}\nTOTAL,132\nAverage,44.0\n",
        "25|Nidoran M||||||||||\n7|Farfetch'd||||||||||\nMr. Mime|100||||||||||",
        PASTE.replace("Shiny: Yes", "Shiny\nBall: Safari Ball\n[Rivalry] @ (no item)\n- "),
        PACKED,
        f"gen1ou]Kanto/Best|{PACKED}\n",
        json.dumps(SETS, indent=2),
        "Red's team\n\nLV;Pokémon;Type 1;Type 2\n25;Nidoran M;Poison;-\n7;Farfetch'd\n100;Mr Mime",
    ],
)
def test_every_way_to_write_a_team_gives_the_same_one(saved, text):
    assert read_team(saved(text), "team 1") == TEAM


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_the_option_takes_two_files_in_one_string(saved, encoding):
    files = f"{saved(TYPED, encoding)},{saved('Mew, 5', name='other.csv')}"
    teams = set_up("dice_duel", teams=files).options.teams
    assert teams == (TEAM, (Pokemon("Mew", 5, ("Psychic",)),))


def test_a_team_from_python():
    entries = [("nidoran m", 25), "Farfetch'd Lv. 7", {"Species": "Mr. Mime", "level": "100"}]
    assert read_team(entries, "team 1") == read_team(TEAM, "team 1") == TEAM


@pytest.mark.parametrize(
    "title",
    [
        "My best three",
        "Team 1",
        "Exported 2024-05-01",
        "Pikachu team",
        "Favourites",
        "=== Mine ===",
    ],
)
def test_a_title_is_skipped_with_a_note(saved, title):
    with pytest.warns(CardclashNote, match=f"line 1: skipped '{title}' as a title"):
        assert read_team(saved(f"{title}\n{TYPED}"), "team 1") == TEAM


@pytest.mark.parametrize(
    "line",
    [
        "Mew, 5 - need 2 more levels",
        "Lv. 5 Mew (shiny)",
        "Mew - Lv 5 - Psychic <- my best",
        "5,Mew,caught last week",
        "Mew @ Orb\nLevel: 5\nOriginal Trainer: Bo",
    ],
)
def test_a_remark_is_skipped_with_a_note(saved, line):
    with pytest.warns(CardclashNote, match="as a remark|ignored 'Original Trainer"):
        assert read_team(saved(line), "") == (Pokemon("Mew", 5, ("Psychic",)),)


def test_a_count_in_a_table_is_refused(saved):
    refused = pytest.raises(CardclashError, match="line 2: each row is one Pokémon, so qty cannot")
    with pytest.warns(CardclashNote, match="ignored 'qty'"), refused:
        read_team(saved("name,level,qty\nMew,5,2"), "")


def test_forms_and_later_species_in_a_paste(saved):
    paste = "Pikachu-Original @ Light Ball\n\nLapras-Gmax\n\nBo (Ho-Oh)\nTypes: Fire/Flying"
    assert read_team(saved(paste), "") == (
        Pokemon("Pikachu", 100, ("Electric",)),
        Pokemon("Lapras", 100, ("Water", "Ice")),
        Pokemon("Ho-Oh", 100, ("Fire", "Flying")),
    )


def test_forms_in_a_packed_team(saved):
    packed = "A|pikachuoriginal|||surf|||||||]B|LaprasGmax|||surf|||||||"
    assert [each.name for each in read_team(saved(packed), "")] == ["Pikachu", "Lapras"]


def test_a_bullet_in_a_paste_is_a_pokemon_and_not_a_move(saved):
    assert [each.name for each in read_team(saved("Mew @ Orb\n- Onix"), "")] == ["Mew", "Onix"]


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
        ("Togepi, 12\nMew 5", "line 1: 'Togepi' is a real Pokémon, but only the first 151"),
        ("Pikchu\nMew 5", "line 1: expected a Pokémon and its level"),
        ("2 Pikachu\nMew 5", "line 1: expected a Pokémon and its level"),
        ("1,Pikachu\n2,Mew", "may be levels or may only number the rows"),
        ("Gardevoir\nMew 5", "not 'Gardevoir'"),
        ("Iron Valiant\nMew 5", "not 'Iron Valiant'"),
        ("Gardevior\nMew 5", "not 'Gardevior'"),
        ("Mega Absol\nMew 5", "not 'Mega Absol'"),
        ("Team Rocket's Meowth, 9\nMew 5", 'line 1: "Team Rocket\'s Meowth" is a real'),
        ("Abra,5\nname,level\nMew,5", "line 1: this row stands above the header"),
        ("Mew @ Leftovers\n\nAbsol @ Life Orb", "line 3: 'Absol' is a real Pokémon"),
        ("Vulpix-Alola (F)\nLevel: 5", "add a line such as 'Types: "),
        ("Mew @ Leftovers\n\nPikchu\n- Surf", "line 3: unknown species 'Pikchu'"),
        ("Mew\nLevel: 5\n\nLevel: 6", "line 4: Mew has a second level"),
        ("Mew\nLevel: 500", "line 2: level must be a whole number from 1 to 100"),
        ("Level: 5\nMew @ Leftovers", "line 1: 'Level: 5' stands above the first Pokémon"),
        ("=== A ===\nMew\n=== B ===\nAbra", "line 3: a second team begins here, '=== B ==='"),
        ("name,level\nLucario,30", "line 2: 'Lucario' is a real Pokémon"),
        ("Bo|RotomWash|||surf||||||50|", "line 1: 'Rotom-Wash' is a real Pokémon"),
        ('[{"species": "Lucario", "moves": []}]', "entry 1: 'Lucario' is a real Pokémon"),
        ('[{"species": "Mew", "moves": [], "stage": 5}]', "entry 1: the keys are"),
        ("Mew||||surf|||||||\nAbra||||surf|||||||", "line 2: a packed team is one line"),
        ("Mew @ Orb\nNiveau: 5", "line 2: unknown species 'Niveau: 5'"),
        ("Mew @ Orb\nType: Null", "line 2: 'Type: Null' is a real Pokémon"),
        ("Vulpix 9 (Alolan form)", "line 1: unknown type 'Alolan'"),
        ("Vulpix 9 - Fier", "line 1: unknown type 'Fier'"),
        ("Mew 5 - and Abra 7", "line 1: unknown type 'and'"),
        ("Mew 5\nAnd more", "line 2: expected a Pokémon and its level"),
        ("Mew, 101", "line 1: level must be a whole number from 1 to 100, not '101'"),
        ("Mew, -5", "line 1: level must be a whole number from 1 to 100, not '-5'"),
        ("Mew;2,5", "line 1: level must be a whole number from 1 to 100, not '2,5'"),
        ("Mew, 5, Abra, 7", "line 1: unknown type 'Abra'"),
        ("Mew, 5, Fire/Ice/Bug", "line 1: a Pokémon has one or two types"),
        ("Mew 5\n" * 7, "line 7: a team has at most 6 Pokémon"),
        ("format: 2\nMew 5", "line 1: the file has format version 2"),
        pytest.param("\n" * 100_000 + "Mew 5", "at most 100,000 lines", id="long"),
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
