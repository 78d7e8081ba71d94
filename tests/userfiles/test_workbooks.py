"""Teams, decks and card sets in `.xlsx` workbooks."""

import csv
import zipfile

import pytest
from openpyxl import Workbook
from support import ROOT

from cardclash.envs.dice_duel.files.teams import read_team
from cardclash.envs.errors import CardclashError, CardclashNote
from cardclash.envs.podmobs import read_cards, shipped_cards
from cardclash.envs.pokewar.options import PokeWarOptions
from cardclash.envs.userfiles import workbooks
from cardclash.envs.userfiles.text import without_files

SHEET = "xl/worksheets/sheet1.xml"


@pytest.fixture
def saved(tmp_path):
    def save(name="book.xlsx", **sheets):
        book = Workbook()
        book.remove(book.active)
        for title, rows in sheets.items():
            sheet = book.create_sheet(title)
            for row in rows:
                sheet.append(row)
        book.save(tmp_path / name)
        return tmp_path / name

    return save


def edited(path, old, new):
    """The workbook with its first sheet's XML changed, as another program might have saved it."""
    with zipfile.ZipFile(path) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    assert old in parts[SHEET]
    parts[SHEET] = parts[SHEET].replace(old, new)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return path


def team(path):
    return [(each.name, each.level) for each in read_team(path, "team")]


@pytest.mark.parametrize(
    "rows",
    [
        [["My team, 2nd try"], [], [None, "Lv", "Name"], [None, 9.0, "Mew"], [None, "12", "Onix"]],
        [["Mew", 9], ["Onix", 12]],
        [[9, "Mew"], [12, "Onix"]],
        [["Mew, 9"], ["Onix Lv. 12"]],
        [["My team"], [], ["level;name"], ["9;Mew"], ["12;Onix", None]],
    ],
)
def test_a_team(saved, rows):
    assert team(saved(Team=rows, Empty=[])) == [("Mew", 9), ("Onix", 12)]


def test_a_deck_and_its_further_cards(saved):
    cards = saved("cards.xlsx", Cards=[["name", "hp", "type"], ['"Zip", Jr.', 60, "Fire"]])
    deck = saved(Deck=[["Qty", "Card", "Set", "No"], [4, "Seel", "BS", 41], [2, '"Zip", Jr.']])
    options = PokeWarOptions(decks=[deck, "Zap!"], cards=cards)
    assert dict(options.decks[0].counts) == {"base1-41": 4, "zipjr": 2}


def test_a_card_set_in_one_sheet_or_in_one_for_each_kind(saved):
    with (ROOT / "envs/podmobs/cards.csv").open(encoding="utf-8-sig") as file:
        header, *rows = csv.reader(file)
    rows = [[int(c) if c.lstrip("-").isdigit() else c or None for c in row] for row in rows]
    assert read_cards(saved(Cards=[header, *rows])) == shipped_cards()
    sheets = {
        title: [header[1:], *(row[1:] for row in rows if row[0] == kind)]
        for title, kind in [("Mobs", "mob"), ("Abilities", "ability"), ("Items", "item")]
    }
    assert read_cards(saved(**sheets)) == shipped_cards()


def test_a_csv_file_that_was_opened_with_the_wrong_separator(saved):
    lines = (ROOT / "envs/podmobs/cards.csv").read_text(encoding="utf-8-sig").splitlines()
    assert read_cards(saved(Cards=[[line] for line in lines])) == shipped_cards()
    deck = saved(Deck=[["Qty;Card;Set;No"], ["4;Seel;BS;41"]])
    assert PokeWarOptions(decks=[deck, "Zap!"]).decks[0].counts == (("base1-41", 4),)
    with pytest.raises(CardclashError, match=r"sheet 'Red', line 4: level must be"):
        team(saved(Red=[["name,level"], ["Mew,9"], [], ["Onix,many"]]))


def test_an_error_names_the_sheet_and_the_row(saved):
    with pytest.raises(CardclashError, match=r"book\.xlsx, sheet 'Red', line 4: level must be"):
        team(saved(Red=[["name", "level"], ["Mr.\nMime", 9], [], ["Onix", "#REF!"]]))


def test_a_sheet_of_remarks_is_left_out_and_a_second_team_is_not(saved):
    with pytest.warns(CardclashNote, match="left out the sheet 'About'"):
        assert team(saved(About=[["Made in 2024"]], Red=[["Mew", 9]])) == [("Mew", 9)]
    for other in (["Onix"], ["Absol", 12]):
        with pytest.raises(CardclashError, match="'Red', 'Blue' could each hold a team"):
            team(saved(Red=[["Mew", 9]], Blue=[other]))


def test_a_formula_counts_as_its_saved_result(saved):
    path = saved(Red=[["Mew", "=4+5"]])
    with pytest.raises(CardclashError, match="the formula in B1 has no saved result"):
        team(path)
    assert team(edited(path, b"</f>", b"</f><v>9</v>")) == [("Mew", 9)]


def test_a_formula_whose_result_is_empty_text_is_an_empty_cell(saved):
    path = edited(saved(Red=[["Mew", 9, '=""']]), b'<c r="C1">', b'<c r="C1" t="str">')
    assert team(path) == [("Mew", 9)]


def test_a_file_name_tells_the_format_and_the_content_tells_it_otherwise(saved, tmp_path):
    assert team(saved("team", Red=[["Mew", 9]])) == team(saved("TEAM.XLSX", Red=[["Mew", 9]]))
    with pytest.raises(CardclashError, match="not a text file"):
        team(saved("team.csv", Red=[["Mew", 9]]))
    for name in ("team.txt", "team.json"):
        (tmp_path / name).write_text('["Mew 9"]')
        assert team(tmp_path / name) == [("Mew", 9)]
    (tmp_path / "team.json").write_text("Mew 9")
    with pytest.raises(CardclashError, match="not valid JSON"):
        team(tmp_path / "team.json")


def test_rows_beyond_the_declared_size_are_read(saved):
    path = edited(saved(Red=[["Mew", 9], ["Onix", 12]]), b'ref="A1:B2"', b'ref="A1:A1"')
    assert team(path) == [("Mew", 9), ("Onix", 12)]


@pytest.mark.parametrize(
    ("added", "message"),
    [
        (b" " * workbooks.MAX_UNPACKED_BYTES, "limit of 10 MB when unpacked"),
        (b"<row><c><v>1</v></c></row>" * workbooks.MAX_FILLED_ROWS, "limit of 10,000 rows"),
        (b'<row r="99999999999"/>', "limit of 1,200,000 cells"),
        (b"<row><c></row>", "damaged workbook"),
    ],
    ids=["zip bomb", "many rows", "far row", "damaged"],
)
def test_a_huge_or_damaged_workbook_is_refused(saved, added, message):
    path = edited(saved(Red=[["Mew", 9]]), b"</sheetData>", added + b"</sheetData>")
    with pytest.raises(CardclashError, match=message):
        team(path)


def test_what_is_no_usable_workbook_is_refused(saved, tmp_path):
    with zipfile.ZipFile(tmp_path / "other.xlsx", "w") as archive:
        archive.writestr("content.xml", "")
    for path, message in [
        (tmp_path / "other.xlsx", "another kind of file"),
        (saved("empty.xlsx", Empty=[]), "the workbook is empty"),
        (saved(**{f"S{n}": [] for n in range(21)}), "limit of 20 sheets"),
    ]:
        with pytest.raises(CardclashError, match=message):
            team(path)
    with without_files(), pytest.raises(CardclashError, match="cannot be named here"):
        team(saved(Red=[["Mew", 9]]))
