"""Workbooks, ARFF, NEXUS and bit strings; and seeded fuzzing of every reader."""

import io
import random
import re
import zipfile

import openpyxl
import pandas as pd
import pytest
from table_samples import CLEAN, cells, mutate, read, stop

from gicsolve import InputError, UnsupportedError, describe, export, from_table, load

ARFF = """% A few animals
@RELATION 'small zoo'
@attribute name string
@attribute 'coat, colour' {red, NA, 'jet \\'black\\''}
@attribute legs integer
@attribute flies{yes,no}
@data
Robin,red,2,yes
'Cat, 100%','jet \\'black\\'',4,no % a comment
Dog, NA, 4.0, no, {3}
{0 Eel, 3 no}
Bee,?,6,yes
"""
NEXUS = """#NEXUS
[a [nested] comment; it's here]
BEGIN TAXA; DIMENSIONS NTAX=3; TAXLABELS Poa 'Zea''s kin' Oryza_sativa; END;
begin characters;
  DIMENSIONS NCHAR=4;
  FORMAT DATATYPE=STANDARD MISSING=? GAP=- MATCHCHAR=. SYMBOLS="1 2 3";
  CHARSTATELABELS 1 height / low 'very high', 2 awns / absent short long, 4 awns;
  MATRIX
  Poa 1(12)
      2-
  'Zea''s kin' 23?1
  Oryza_sativa .{2 3}12
  ;
END;
"""
INTERLEAVED = """#nexus
begin data; dimensions ntax=2 nchar=4; format datatype=dna interleave gap=-;
charlabels p q r s; statelabels 1 first, 2 _ second;
matrix
one ac
two rc

one tn
two -g
; end;
"""
BITS = "# a class\n0011\n0101\nlast: 1?10\n"
MESSY = 'Title\n\nname;cap;size;hat\na;[x, f];1,5;Y\n"b; ""c""";x/s;[2, 3];\nd;?;4-6 ;Y\ne;f|s;7;\n'
MARKDOWN = """Some words | on the table.

| Name | Colour | Legs | Flies |
| - | :-: | -: | :- |
| *Robin* | `red` | 2 | **yes** |
Café cat | black | 4 | no
| [Dog](dog.md) | brown | 4 | no |
| Bee | brown | 6 | yes |
| Ant | black | 6 | no |

That is all.
"""
RECORDS = '[{"name": "a", "seen": {"hum": [1, 2], "size": 1.5}}, {"name": "b", "seen": {"hum": null, "size": 3}}]'
STATES = "Trait,State,Cost,Oak,Ash,Elm\nBud,tan,2,1,0,1\n,black,,0,1,1\nEdge,lobed,3,1,,\n,toothed,,,1,1\n"
GROUPS = "test,cost,discount,group\nColour,5,2,A\nLegs,4,1,A\nFlies,6,,\n"
COSTS = "test;cost\nColour;1,5\nLegs;2\nFlies;inf\n"


def test_arff():
    instance = read(ARFF)
    assert instance.concepts == ("Robin", "Cat, 100%", "Dog", "Eel", "Bee")
    assert cells(instance, "coat, colour") == ["red", "jet 'black'", "NA", "red", "red|jet 'black'|NA"]
    assert cells(instance, "legs") == ["2", "4", "4", "0", "6"]
    assert read(ARFF, class_column="flies").classes == ("yes", "no", "no", "no", "yes")


def test_nexus():
    instance = read(NEXUS)
    assert instance.concepts == ("Poa", "Zea's kin", "Oryza sativa")
    assert instance.query_names == ("height", "awns", "x3", "awns (2)")
    assert cells(instance, "height") == ["low", "very high", "low"]
    assert cells(instance, "awns") == ["absent|short", "long", "short|long"]
    assert cells(instance, "x3") == ["2", "1|2", "1"]
    assert cells(instance, "awns (2)") == ["1|2", "1", "2"]
    assert cells(read(NEXUS, na="inapplicable"), "awns (2)") == ["inapplicable", "1", "2"]
    assert read(NEXUS.replace("\n", "\r\n").encode("utf-16")) == instance


def test_one_of_several_matrices():
    both = NEXUS + INTERLEAVED.replace("#nexus", "").replace("begin data;", "begin data; title bases;")
    assert "--sheet 1 or --sheet bases" in stop(both)
    assert (read(both, sheet=1), read(both, sheet="bases")) == (read(NEXUS), read(INTERLEAVED))


def test_interleaved_sequences():
    instance = read(INTERLEAVED)
    assert [cells(instance, test) for test in "pqrs"] == [
        ["first", "first|G"],
        ["second"] * 2,
        ["T", "T"],
        ["A|C|G|T", "G"],
    ]


def nexus(form, matrix, more=""):
    return f"#NEXUS\nbegin data; dimensions nchar=2; format {form}; {more} matrix {matrix}; end;"


def test_nexus_as_its_specification_allows():
    plain = read(nexus("", "\nab 01\ncd 00\n"))
    assert read(nexus("statesformat=statespresent items=(states) notokens", "a[x]b 0[y]1 cd .0")) == plain
    assert cells(read(nexus('equate="A=(01)"', "ab A1 cd 00")), "x1") == ["0|1", "0"]
    both_cases = nexus('symbols="0123" equate="a=(01) A=(23)"', "ab a0 cd 01 ef A1 gh 11")
    assert cells(read(both_cases), "x1") == ["0|1", "0", "2|3", "1"]
    assert cells(read(nexus('equate="a=(01)"', "ab a0 cd A1")), "x1") == ["0|1", "A"]
    assert "--na inapplicable" in read(nexus("", "ab -1 cd 00")).notes[1]
    assert "continuous data" in stop(nexus("datatype=continuous", "ab 1.5 2.5"))
    assert "TNT" in stop("xread\n2 2\nab 01\ncd 00\n;")


def test_a_declared_state_that_no_row_lists_can_be_seen():
    text = nexus("", "ab ?1 cd 00 ef 10", "charstatelabels 1 tail / short long forked;")
    assert read(text, known={"Tail": "Forked"}).concepts == ("ab",)
    assert read(ARFF.replace("NA,", "NA, blue,", 1), known={"coat, colour": "blue"}).concepts == ("Bee",)


def test_arff_as_its_specification_allows():
    head = "@relation r\n@attribute a {x y}\n@attribute n numeric\n@data\n"
    instance = read(head + "x 01\nx, +1\n'y' 2 {3}\n")
    assert (len(instance.concepts), cells(instance, "n")) == (2, ["1", "2"])


def test_arff_weights_are_priors():
    text = "@relation r\n@attribute a {x,y,z}\n@data\nx,{2.5}\ny\n{0 z}, {1e1}\nx, {3}\n"
    assert read(text, name_column=False).priors == (5.5, 1, 10)
    assert "line 4" in stop(text.replace("2.5", "-1"))


def test_markdown():
    assert read(MARKDOWN) == read(CLEAN)
    assert cells(read(MARKDOWN.replace("`red`", r"black\|brown")), "Colour")[0] == "black|brown"
    assert read(MARKDOWN.replace("*Robin*", '"Red" one')).concepts[0] == '"Red" one'
    assert cells(read(MARKDOWN.replace("6 | no |", "6 |")), "Flies")[-1] == "yes|no"
    assert "line 9: it has 5 cells" in stop(MARKDOWN.replace("6 | no |", "6 | no | 1 |"))
    assert "line 13: another table" in stop(MARKDOWN + "\n" + "| a | b |\n| --- | --- |\n| 1 | 2 |\n")
    assert len(read("a|b\n-|-\n+|-\n", name_column=False).concepts) == 2


@pytest.mark.parametrize("start", ["BMI", "ID3", "+AGEAYgBj-"])
def test_text_that_starts_like_another_kind_of_file(start):
    table = CLEAN.replace("Name", start)
    assert read(table) == read(table.encode("utf-16")) == read(CLEAN)
    assert read(table.replace("é", "e"), name_column=start).concepts[1] == "Cafe cat"
    assert read(table.encode("cp1252"), encoding="cp1252") == read(CLEAN)


def test_a_quote_that_was_never_opened():
    assert "line 3: the cell 'red\"' ends with a quote" in stop('"Name","Cap"\n"a","red"\n"b",red"\n"c","tan"\n')
    assert "line 3: the cell '2\"'" in stop('"Name","Cap"\n"a","2"\n"b",2"\n"c","3"\n')
    inches = 'Name,Bolt\na,2"\nb,¾"\nc,"long"""\n'
    assert cells(read(inches, literal="Bolt"), "Bolt") == ['2"', '¾"', 'long"']


def test_bit_strings():
    instance = read(BITS)
    assert instance.concepts == ("0011", "0101", "last")
    assert cells(instance, "x2") == ["0", "1", "0|1"]
    assert read("a 01\nb 10\n").concepts == ("a", "b")
    assert read("01\n11\n00\n", transpose=True).query_names == ("01", "11", "00")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (ARFF.replace("Robin,red", "Robin,blue"), "line 8: 'blue' is not among the states"),
        (ARFF.replace("Robin,red", "Robin"), "line 8: it has 3 values"),
        (ARFF.replace("Robin", "'Robin"), "line 8.*quote"),
        (ARFF.replace("integer", "relational"), "line 5: the type"),
        (ARFF.replace("6,yes", "6.5,yes"), "--thresholds legs"),
        (NEXUS.replace("23?1", "23?11"), "line 11.*does not fit"),
        (NEXUS.replace("23?1", "23?"), "line 12.*does not fit"),
        (NEXUS.replace("23?1", "27?1"), "line 11: character 2.*SYMBOLS"),
        (NEXUS.replace("NTAX=3", "NTAX=4"), "3 rows, and NTAX is 4"),
        (NEXUS.replace("NCHAR=4", "NCHAR=400000000"), "too large"),
        (NEXUS.replace("here]", "here"), "line 2: a comment"),
        (NEXUS.replace("FORMAT", "FORMAT TRANSPOSE"), "TRANSPOSE"),
        (NEXUS[: NEXUS.index("  ;")], "cut short"),
        (NEXUS + INTERLEAVED, "--sheet"),
        ("0011\n010\n1111\n", "line 2: it has 3 bits"),
        ("0011\n0120\n1111\n", "line 2.*not a string of 0, 1"),
        (b"PK\x03\x04 cut short", "cannot be read as an .xlsx workbook"),
    ],
)
def test_refusals_name_the_place(text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def workbook(change=lambda book: None):
    book = openpyxl.Workbook()
    book.active.append(["Garden animals"])
    book.active.merge_cells("A1:D1")
    for line in CLEAN.splitlines():
        book.active.append([float(cell) if cell.isdigit() else cell for cell in line.split(",")])
    book.create_sheet("Read me", 0).append(["Only a remark"])
    change(book)
    book.save(file := io.BytesIO())
    return file.getvalue()


def test_workbooks():
    clean = read(CLEAN)
    assert read(workbook()) == clean
    assert read(workbook(lambda book: book["Sheet"].merge_cells("B5:B6"))) == clean
    two = workbook(lambda book: book.copy_worksheet(book["Sheet"]))
    assert read(two, sheet="sheet copy") == read(two, sheet=2) == clean
    with pytest.raises(InputError, match="--sheet"):
        read(two)
    assert "unmerge" in stop(workbook(lambda book: book["Sheet"].merged_cells.add("F1:XFD1048576")))
    with pytest.raises(InputError, match="C3 holds a formula"):
        read(workbook(lambda book: book["Sheet"].cell(3, 3, "=1+1")))


def test_formats_below_a_workbook_s_table_hold_no_rows():
    def format_far_down(book):
        for row in range(7, 300):
            book["Sheet"].cell(row, 2).number_format = "0.0"

    def add_last_row(book):
        format_far_down(book)
        for column, value in enumerate(["Fly", "grey", 6, "yes"], 1):
            book["Sheet"].cell(200, column, value)

    assert read(workbook(format_far_down)) == read(CLEAN)
    assert read(workbook(add_last_row)) == read(CLEAN + "Fly,grey,6,yes\n")


def test_a_format_without_lines_refuses_to_skip_them():
    rows = '[{"name": "a", "x": "u"},\n{"name": "b", "x": "v"}]'
    assert "--skip-lines does not apply" in stop(rows, skip_lines=2)
    assert read(rows, skip_lines=0) == read(rows)


def test_a_workbook_s_escapes_and_placeholders():
    assert read(workbook(lambda book: book["Sheet"].cell(4, 1, "Café_x000D_\ncat"))) == read(CLEAN)

    def with_result(result):
        with zipfile.ZipFile(file := io.BytesIO(), "w") as new:
            old = zipfile.ZipFile(io.BytesIO(workbook(lambda book: book["Sheet"].cell(3, 3, "=1+1"))))
            for name in old.namelist():
                new.writestr(name, re.sub(rb"</f><v ?(/>|></v>)", b"</f><v>%d</v>" % result, old.read(name)))
        return file.getvalue()

    assert "C3 holds a formula" in stop(with_result(0))
    assert read(with_result(2)) == read(CLEAN)


OPTIONS = {
    "transpose": [True],
    "header": [True, False],
    "blank": ["no", "yes", "unknown"],
    "na": ["unknown", "inapplicable"],
    "measurements": ["thresholds", "states", "ignore"],
    "class_column": [1, 2],
    "name_column": [False, 2],
    "lists": [2],
    "literal": [2],
    "thresholds": [3],
    "once": [3],
    "prior_column": [3],
    "cost_row": [3],
    "ignore_rows": [1, 2],
    "percent": ["1,5"],
    "fault_free": [True],
    "decimal": ["point", "comma"],
    "skip_lines": [0, "1-2"],
    "two_way": [True],
    "input_format": ["delimited", "arff", "nexus", "bits", "xlsx"],
}


@pytest.mark.parametrize(
    "sample",
    [
        "CLEAN",
        "MESSY",
        "ARFF",
        "NEXUS",
        "INTERLEAVED",
        "BITS",
        "MARKDOWN",
        "RECORDS",
        "STATES",
        "COSTS",
        "GROUPS",
        "workbook",
    ],
)
def test_damaged_files_are_read_or_refused(tmp_path, sample, rounds=150):
    rng = random.Random(sample)
    original = workbook() if sample == "workbook" else globals()[sample].encode()
    (tmp_path / "clean").write_text(CLEAN, encoding="utf-8")
    refused = 0
    for _ in range(rounds):
        (tmp_path / "file").write_bytes(mutate(original, rng))
        options = {key: rng.choice(values) for key, values in OPTIONS.items() if rng.random() < 0.07}
        try:
            if sample in ("COSTS", "GROUPS"):
                instance = load(tmp_path / "clean", costs=tmp_path / "file")
            else:
                described = describe(tmp_path / "file", **options)
                instance = load(tmp_path / "file", **(options if rng.random() < 0.5 else options | described.assumed))
        except (InputError, UnsupportedError) as error:
            assert str(tmp_path) in error.place
            refused += 1
        else:
            (tmp_path / "again.json").write_text(export(instance), encoding="utf-8")
            assert load(tmp_path / "again.json").merged_names == instance.merged_names
    assert 0 < refused < rounds or sample == "workbook"


def test_hidden_rows_are_read_and_pointed_out():
    workbook, file = pytest.importorskip("openpyxl").Workbook(), io.BytesIO()
    for line in CLEAN.splitlines():
        workbook.active.append(line.split(","))
    workbook.active.row_dimensions[3].hidden = True
    workbook.save(file)
    instance = read(file.getvalue())
    assert instance == read(CLEAN) and "hidden rows" in instance.notes[1]


@pytest.mark.parametrize(
    ("index", "orient", "option"),
    [("name", "index", "header"), ("name", "columns", "transpose"), (None, "columns", "transpose")],
)
def test_an_object_of_records_is_a_table_that_may_run_either_way(tmp_path, index, orient, option):
    frame = pd.DataFrame({"name": ["owl", "hen", "cat"], "flies": [1, 0, 0], "purrs": [0, 0, 1]})
    path = tmp_path / "pets.json"
    (frame.set_index(index) if index else frame).to_json(path, orient=orient)
    with pytest.raises(InputError, match="may name the candidates or the tests"):
        load(path)
    pets = load(path, **{option: True})
    assert (pets.concepts, pets.query_names) == (("owl", "hen", "cat"), ("flies", "purrs"))


def test_a_frame_as_a_dict_is_not_silently_turned():
    columns = pd.DataFrame({"name": ["owl", "hen"], "flies": [1, 0]}).to_dict()
    with pytest.raises(InputError, match="'name' looks like a column"):
        from_table(columns)
    assert from_table(columns, transpose=True).concepts == ("owl", "hen")
