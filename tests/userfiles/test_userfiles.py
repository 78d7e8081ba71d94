"""The reader that all games use for users' files."""

import csv
import re
import warnings

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cardclash.envs.errors import CardclashError, CardclashNote
from cardclash.envs.userfiles.formats import parse_text
from cardclash.envs.userfiles.names import NameIndex, fold
from cardclash.envs.userfiles.place import Place, parse_whole
from cardclash.envs.userfiles.tables import csv_text, text_sheet, without_comment
from cardclash.envs.userfiles.text import MAX_BYTES, read_text, two_sources

COLUMNS = {"name": ["Pokémon"], "level": ["lv"], "held item": []}
CLEAN = "name,level\nFarfetch’d,25\nFlabébé,7\n"
HERE = Place("team.csv", 3)


def levels(text, **limits):
    rows = text_sheet(text, "team.csv", COLUMNS).table(COLUMNS, ["name", "level"], **limits)
    return [(row["name"], parse_whole(row["level"], "level", row.place, 1, 100)) for row in rows]


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r", "\r\r\n"])
@pytest.mark.parametrize(
    "encoding",
    ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-be", "cp1252"],
)
def test_every_encoding_and_line_end_gives_the_same_text(tmp_path, encoding, line_end):
    path = tmp_path / "team.csv"
    path.write_bytes(CLEAN.replace("\n", line_end).encode(encoding))
    assert read_text(path) == CLEAN


@pytest.mark.parametrize(
    ("name", "encoding", "read"),
    [("Flambé", "cp1252", "Flambé"), ("Flambé", "mac-roman", "FlambŽ"), ("Юла", "cp1251", "Þëà")],
)
def test_a_file_that_is_not_unicode_gets_a_note(tmp_path, name, encoding, read):
    (tmp_path / "team.csv").write_bytes(f"name,level\n{name},7\n".encode(encoding))
    with pytest.warns(CardclashNote, match=f"line 2: .*Windows-1252 was assumed.*'{read}'"):
        assert read_text(tmp_path / "team.csv") == f"name,level\n{read},7\n"


@pytest.mark.parametrize(
    "text", ["", "Mew 5", "Mew 5\x1a", "# ~{a~}", "Mew 5\n" * 50_000 + "é"], ids=len
)
def test_ascii_and_utf_8_get_no_note(tmp_path, text):
    (tmp_path / "team.txt").write_bytes(text.encode())
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert read_text(tmp_path / "team.txt") == text.rstrip("\x1a")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"PK\x03\x04rest", r"not a text file \(application/zip\)"),
        (b"%PDF-1.7 Pikachu", "application/pdf"),
        (b"{\\rtf1 Pikachu}", "rich text"),
        (b"abcd\x00\x01", "not a text file"),
        (b"\xff\xfea\x00b", "known encoding"),
    ],
)
def test_files_that_are_not_text_are_refused(tmp_path, content, cause):
    (tmp_path / "team.csv").write_bytes(content)
    with pytest.raises(CardclashError, match=f"team.csv: .*{cause}"):
        read_text(tmp_path / "team.csv")


def test_missing_files_folders_and_huge_files_are_refused(tmp_path):
    with (tmp_path / "huge").open("wb") as huge:
        huge.truncate(MAX_BYTES + 1)
    for name, cause in [
        ("none", "no such"),
        (".", "folder"),
        ("huge", "20 MB"),
        ("x" * 999, "read"),
    ]:
        with pytest.raises(CardclashError, match=cause):
            read_text(tmp_path / name)


def test_lines_keep_their_numbers_and_lose_their_comments():
    text = "# deck\n\n 4 Charmander #46 # the best\n// none\n2 Abra // why\n"
    lines = [(place.line, without_comment(line)) for place, line in text_sheet(text, "", {}).lines]
    assert [each for each in lines if each[1]] == [(3, "4 Charmander #46"), (5, "2 Abra")]


@pytest.mark.parametrize(
    "text",
    [
        "name;level\nFarfetch’d;25,0\nFlabébé;7,0\n",
        "A, b, c, d\nE, f\nname|level|x, y\nFarfetch’d|25\nFlabébé|7\n",
        "x; y,name,level\na; b,Farfetch’d,25\nc; d,Flabébé,7\n",
        "name,x; y,level\nFarfetch’d,a,25\nFlabébé,b,7\n",
        '"name"; "level"; "Who (me, you, Bo)"\nFarfetch’d; 25,0\nFlabébé; 7,0\n',
        "| name | level |\n| --- | --- |\n| Farfetch’d | 25 |\n| Flabébé | 7 |\n",
        "sep=:\nname:level\nFarfetch’d:25\nFlabébé:7",
        "LV.\t Pokemon \n'25\tFarfetch’d\n7.00\tFlabébé\n",
        'My team; the best\n,,\nformat,1\n\nName, Level,,\n"Farfetch’d", "25",,\n# x\nFlabébé,7\n',
        ",name,level\n0,Farfetch’d,25\n,name,level\n1,Flabébé,7\n",
    ],
)
def test_untidy_tables_read_like_the_clean_one(text):
    assert levels(text) == levels(CLEAN) == [("Farfetch’d", 25), ("Flabébé", 7)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Abra,5\n", "team.csv: no header row with the columns name, level"),
        ("Title\nname,lvel,held item\nAbra,5\n", "line 2: the header has no column level"),
        ("name,level,lv\n", "line 1: the header has more than one column for level"),
        ("name,level\n\nAbra,5,6\n", "line 3: this row has 3 cells and the header 2"),
        ('name,level\n"Abra,5\nMew,6\n', "line 2: a quotation mark here is never closed"),
        ('name,level\n"A\nB",5\nMew,6.5\n', "line 4: level must be a whole number from 1 to 100"),
        ("name,level\nAbra,1.000\n", "line 2: level '1.000' could mean thousands or decimals"),
        ("name,level\nAbra\n", "line 2: level must be a whole number from 1 to 100, not ''"),
        ("Abra,5,x\nname,level,held item\n", "line 1: this row stands above the header"),
        pytest.param(
            "name,level" + ",a" * 20_000, "line 1: a row has at most 16,384 cells", id="wide"
        ),
        ("format,2\nname,level\n", "line 1: the file has format version 2"),
        ("name,level\n" + "Abra,5\n" * 4, "line 5: the table has more than the limit of 3 rows"),
    ],
)
def test_a_wrong_table_is_refused_with_its_line(text, message):
    with pytest.raises(CardclashError, match=re.escape(message)):
        levels(text, max_rows=3)


def test_an_unknown_column_gets_a_note():
    with pytest.warns(CardclashNote, match="line 1: ignored '#', 'held itme'"):
        assert levels("#,name,level,held itme\n#63,Abra,5,x\n") == [("Abra", 5)]


@pytest.mark.parametrize("value", [True, None, "nan", "inf", float("nan"), "1_0", "2 5", 10**400])
def test_only_numbers_are_numbers(value):
    with pytest.raises(CardclashError, match="line 3: level must be a whole number"):
        parse_whole(value, "level", HERE, 0, 100)


def test_decimals_take_a_point_or_a_comma():
    read = [parse_whole(text, "mana", HERE, -9, 9) for text in ("2,00", ".5e1", "−1")]
    assert read == [2, 5, -1]


@pytest.mark.parametrize(
    "spellings",
    [
        ["Nidoran♂", "Nidoran ♂", "nidoran-m", "NIDORAN (Male)", "Nidoran♂\ufe0f"],
        ["Nidoran♀", "Nidoran F", "nidoran female"],
        ["Farfetch'd", "Farfetch’d", "farfetchd", "Farfetch\u02bcd"],
        ["Mr. Mime", "mr-mime", "MR\xa0MIME"],
        ["Flabébé", "flabebe", "Flabe\u0301be\u0301"],
    ],
)
def test_spellings_of_a_name_fold_alike(spellings):
    assert len(set(map(fold, spellings))) == 1


def test_an_index_finds_names_and_suggests_the_nearest():
    index = NameIndex("card", [("Pikachu", 1), ("Nidoran♂", 2), ("Nidoran♀", 3), ("Pikachu", 4)])
    assert (index.find("nidoran f", HERE), index.matches("PIKACHU")) == (3, [1, 4])
    message = "team.csv, line 3: unknown card 'Nidoran?'; the nearest are Nidoran♂, Nidoran♀"
    with pytest.raises(CardclashError, match=re.escape(message)):
        index.find("Nidoran?", HERE)


@pytest.mark.parametrize(
    ("suffix", "text", "message"),
    [
        (".json", '{\n"a": }', "f, line 2: this is not valid JSON"),
        (".json", '{"a": 1, "a": 2}', "f: an object has the key 'a' more than once"),
        (".json", "[" * 200_000, "f: the JSON is nested too deeply"),
        (".toml", "a = 1\nb = \nc = 2", "f, line 2: this is not valid TOML"),
        (".toml", "a = 1\nb\xa0= 2", r"line 2: .* no-break space \(U\+00A0\)"),
        (".toml", "a = “b”", "left double quotation mark"),
        (".json", '{"a":\u202f1}', "narrow no-break space"),
    ],
    ids=["json", "repeated key", "deep", "toml", "space", "quotes", "space in json"],
)
def test_a_wrong_document_is_refused(suffix, text, message):
    with pytest.raises(CardclashError, match=message):
        parse_text(text, "f", {}, suffix)


def test_an_option_splits_at_commas_that_are_not_in_a_file_name(tmp_path):
    odd = tmp_path / "red, blue.txt"
    odd.touch()
    assert two_sources(f"{odd}, b.txt", "decks") == (str(odd), "b.txt")
    assert two_sources([odd, ["Abra"]], "decks") == (odd, ["Abra"])
    with pytest.raises(CardclashError, match=r"option decks takes two.*got 1"):
        two_sources(odd, "decks")


def test_written_text_is_never_a_formula():
    text = csv_text([["=1+1", "@x", " -y", "é", -0.5]])
    assert list(csv.reader([text])) == [["'=1+1", "'@x", "' -y", "é", "-0.5"]]


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.text("'=+-@a, \"", min_size=1).filter(lambda text: text == text.strip()))
def test_written_text_reads_back_unchanged(text):
    sheet = text_sheet(csv_text([["name", "level"], ["Mew", text]]), "", COLUMNS)
    assert sheet.rows[1][1] == ["Mew", text]
