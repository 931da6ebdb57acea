"""Text is UTF-8, or what its byte-order mark says. Anything else stops until its encoding is named."""

import codecs

import pytest
from table_samples import CLEAN, read, stop

from gicsolve import load


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
def test_a_byte_order_mark_names_the_encoding(encoding):
    marked = ("\ufeff" + CLEAN).encode(encoding)
    assert read(marked) == read(marked, encoding="cp1251") == read(CLEAN)


@pytest.mark.parametrize(
    ("encoding", "name"),
    [
        ("cp1252", "4 µm at 8°C"),
        ("mac-roman", "3–5 spots"),
        ("cp1251", "чёрная кошка"),
        ("cp932", "クロネコ"),
        ("iso2022-jp", "クロネコ"),
        ("cp949", "고양이"),
    ],
)
def test_any_other_encoding_stops_until_it_is_named(encoding, name):
    data = CLEAN.replace("Café cat", name).replace("\n", "\r").encode(encoding)
    message = stop(data)
    assert "line 3: it is not UTF-8" in message and "--encoding: cp1252 is for Western" in message
    assert "first choice" not in message
    instance = read(data, encoding=encoding)
    assert instance.concepts[1] == name and f"in {encoding.upper()}" in instance.notes[1]


def test_utf16_without_its_mark_is_not_taken_for_utf8():
    data = CLEAN.replace("é", "e").encode("utf-16-le")
    assert "line 1: it is not UTF-8" in stop(data)
    assert read(data, encoding="utf-16-le").concepts[1] == "Cafe cat"


def test_a_named_encoding_is_not_second_guessed():
    assert read(CLEAN, encoding="cp1252").concepts[1] == "CafÃ© cat"


def test_a_wrong_encoding_is_refused():
    assert "line 3: it is not ASCII" in stop(CLEAN.encode("cp1252"), encoding="ascii")
    assert "line 7: it is not UTF-16" in stop(codecs.BOM_UTF16_LE + CLEAN.encode("utf-16-le") + b"x")
    for name in ("western", "base64", "undefined", "punycode", "a\0"):
        assert "is not an encoding" in stop(CLEAN, encoding=name)


@pytest.mark.parametrize(
    ("option", "text", "expected"),
    [
        ("--costs", "test,cost\nPieds à terre,2\nColour,1\nFlies,1\n", "terre': '2'"),
        ("--priors", "Robin,1\nCafé cat,9\nDog,1\nBee,1\nAnt,1\n", "'9'"),
        ("--words", "Flies,Flies\nColour,Färg\n", "Färg"),
    ],
)
def test_a_side_file_is_decoded_as_the_table_is(cli, tmp_path, option, text, expected):
    table, side = tmp_path / "table.csv", tmp_path / "side.csv"
    table.write_bytes(CLEAN.replace("Legs", "Pieds à terre").encode("cp1252"))
    for encoding in ("utf-8-sig", "cp1252"):
        side.write_bytes(text.encode(encoding))
        assert expected in str(cli("export", table, "--encoding", "cp1252", option, side).json)
    table.write_bytes(CLEAN.replace("Legs", "Pieds à terre").encode())
    stopped = cli("export", table, option, side)
    assert stopped.status == 2 and "side.csv: line 2: it is not UTF-8" in stopped.err and "--encoding" in stopped.err


def test_a_family_s_list_of_words_is_its_source(cli, tmp_path):
    (tmp_path / "list.txt").write_bytes("ete\nété\n".encode("cp1252"))
    family = f"wordle:answers={tmp_path / 'list.txt'}"
    assert "line 2: it is not UTF-8" in cli("export", family).err
    assert "été" in str(cli("export", family, "--encoding", "cp1252").json)


def test_saved_files_hold_the_encoding(cli, tmp_path):
    table, proof, key = tmp_path / "old.csv", tmp_path / "proof", tmp_path / "key.json"
    table.write_bytes(CLEAN.encode("cp1252"))
    cli("solve", table, "--encoding", "cp1252", "--proof", proof, "-o", key)
    assert cli("check", table, proof).status == cli("check", table, key).status == 0


def test_the_command_advises_no_encoding_in_particular(cli, tmp_path):
    (tmp_path / "old.csv").write_bytes(CLEAN.encode("cp1252"))
    result = cli("solve", tmp_path / "old.csv")
    assert result.status == 2 and "gicsolve solve" not in result.err
    assert load(tmp_path / "old.csv", encoding="cp1252") == read(CLEAN)
