"""What the cells, rows and columns of a delimited table mean."""

import random
import subprocess
import sys

import pytest
from table_samples import CLEAN, cells, read

from gicsolve import InputError, solve


def column(*values):
    return "name,t\n" + "".join(f'r{i},"{value}"\n' for i, value in enumerate(values))


def states(*values, **options):
    """The reading of one column, with a cell for each row even where rows merge."""
    instance = read(column(*values), header=True, skip_lines=0, **options)
    merged = zip(instance.merged_names, cells(instance, "t"), strict=True)
    found = {name: cell for names, cell in merged for name in names}
    return [found[f"r{i}"] for i in range(len(values))]


SAME = {
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "spaces": CLEAN.replace("Café cat", '"Café cat"').replace(",", "   "),
    "markdown": "".join(
        f"| {line.replace(',', ' | ')} |\n" for line in CLEAN.replace("\n", "\n---,---,:---,---\n", 1).splitlines()
    ),
    "mark": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "combining accent": CLEAN.replace("é", "e\u0301"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "title": "Garden animals\n\n" + CLEAN,
    "padded title": "Garden animals,,,\n,,,\n" + CLEAN,
    "title with a comma": "Garden animals, 2024\n" + CLEAN.replace(",", ";"),
    "details": "Exported by,me\nOn,2024-01-02\n\n" + CLEAN,
    "comment": "# one, two, three, four, five\n" + CLEAN,
    "groups": "Animal,Looks,,\n" + CLEAN,
    "sep line": "sep=;\n" + CLEAN.replace(",", ";"),
    "blank rows": CLEAN.replace("Dog", "\n,,,\n  \nDog") + ",,,\n\n",
    "stray spaces": CLEAN.replace(",", " ,\u00a0").replace("\n", " \n"),
    "spaces round quotes": CLEAN.replace("Dog,brown", '"Dog" , "brown" '),
    "case": CLEAN.replace("Bee,brown,6,yes", "Bee,BROWN,6.0,Yes"),
    "margins": "".join(f",{line},\n" for line in CLEAN.splitlines()),
    "trailing separator": CLEAN.replace("s\n", "s,\n").replace("o\n", "o,\n").replace("Flies,", "Flies"),
    "as R writes": CLEAN.removeprefix("Name,"),
    "fence": f"```csv\n{CLEAN}```\n",
}


@pytest.mark.parametrize("form", SAME)
def test_other_forms_give_the_clean_result(form):
    clean = read(CLEAN)
    assert clean.concepts == ("Robin", "Café cat", "Dog", "Bee", "Ant")
    assert cells(clean, "Legs") == ["2", "4", "4", "6", "6"]
    assert read(SAME[form]) == clean


@pytest.mark.parametrize(
    ("text", "message", "options"),
    [
        (CLEAN + "Total,,22,\n", "line 7.*a total.*--skip-lines 7", {"skip_lines": 7}),
        ("Title\n" + CLEAN + "Source: my garden\n", "line 8: it has 1 cell.*--skip-lines 8", {"skip_lines": 8}),
        (CLEAN.replace("Dog", "Big ones,,,\nDog"), "line 4.*a heading", {"skip_lines": "4"}),
        (CLEAN.replace("Robin", ",,pairs,\nRobin"), "line 2.*units", {"skip_lines": [2]}),
        (",Looks,,Habits\n" + CLEAN, "line 2.*second header", {"skip_lines": 1}),
        (CLEAN.replace("Dog", "Name,Colour,Legs,Flies\nDog"), "line 4.*the header again", {"skip_lines": "4-4"}),
        (CLEAN + "\nPlant,Size,Petals,Scent\nRose,red,4,no\n", "line 8.*another table", {"skip_lines": "8-9"}),
        (CLEAN + "Cost (min),1,2,1\n", "line 7.*the costs.*--cost-row", {"skip_lines": 7}),
    ],
)
def test_a_row_that_is_no_candidate_is_pointed_out(text, message, options):
    with pytest.raises(InputError, match=message):
        read(text)
    assert read(text, **options) == read(CLEAN)


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("", {}, "it is empty"),
        ("a,b\n", {}, "no rows follow"),
        ("name\nx\ny\n", {}, "no column is left"),
        (CLEAN.replace("Dog,", "Dog,x,"), {}, "line 4: it has 5 cells, and line 1 has 4"),
        (CLEAN.replace("Dog", '"Dog'), {}, "line 4: a quoted cell is not closed"),
        ("a;b,c\nd;e,f\ng;h,i\n", {}, "--separator semicolon or --separator comma"),
        ("1 0 1\n0 0 1\n1 1 0\n", {}, "--no-header or --header"),
        (CLEAN, {"ignore": "Color"}, "--ignore: unknown column 'Color'; did you mean 'Colour'"),
        (CLEAN, {"name_column": 9}, "no column 9; they run from 1 to 4"),
        (CLEAN, {"encoding": "klingon"}, "not an encoding"),
        (CLEAN, {"separator": "::"}, "one character"),
        (CLEAN, {"sheet": 2}, "--sheet does not apply"),
        (CLEAN, {"skip_lines": "x"}, "line numbers"),
        (CLEAN, {"blank": "maybe"}, "unknown choice"),
        (CLEAN, {"name": "Name"}, "name_column"),
        (CLEAN, {"transpose": "yes"}, "expected bool"),
        (CLEAN.replace("Dog,brown", "Dog,?"), {"class_column": "colour"}, "line 4: its class"),
        ("legs,name\n2,hen\n4,cow\n4,pig\n0,eel\n", {}, "--name name"),
        ("name,a\ncat,x\ncat,y\ndog,y\n", {}, "--name name"),
        ("name  a  b\nfox   x\nhen      x\n", {"blank": "no"}, "line 2.*a blank cell cannot be seen"),
        ("name  a  b\nred fox  1  0\nbig hen  0  1\n", {}, "quotes round each cell that holds a space"),
        ("{1,2}\n{2,3}\n{1,3}\n", {}, "a list of sets"),
        ("<table><tr><td>a, b</td></tr>\n<tr><td>c, d</td></tr></table>", {}, "HTML"),
        (CLEAN, {"skip_lines": "9-3"}, "line numbers"),
        ("ID,a\n1,x\n2,y\n3,y\n", {}, "--name ID"),
        ("name,code\na,0110\nb,0011\n", {}, "strings of bits.*--states code"),
        ("test,f1,f2,cost\nt1,0,1,1\nt2,1,1,2\n", {"transpose": True}, "column 4.*the costs"),
        (CLEAN.replace("Dog,brown", "Dog,red|black"), {"class_column": 2}, "line 4: its class.*--literal Colour"),
        (CLEAN.replace("Dog,brown", "Dog,NA"), {"class_column": 2}, "line 4, class column 'Colour'.*--na"),
        (",a,b\n0,1,0\n1,0,1\n2,1,1\n3,0,0\n", {}, "--name x1"),
        ("Birds, spring, 2024\nbird,a,b\nx,y,n\ny,n,y\nz,y,y\n", {}, "second header.*--skip-lines 1"),
        ("A long title here\nname a b\nx 1 0\ny 0 1\n", {}, "is a title, leave it out with --skip-lines 1"),
        (b"\xd0\xcf\x11\xe0....", {}, "old .xls"),
    ],
)
def test_refusals_name_the_cause(text, options, message):
    with pytest.raises(InputError, match=message):
        read(text, **options)


@pytest.mark.parametrize(
    ("values", "options", "expected"),
    [
        (["a", "[a, b]", "b|c", "{c}", "['a','c']"], {}, ["a", "a|b", "b|c", "c", "a|c"]),
        (["a", "a/b", "c/d"], {}, ["a", "a|b", "c/d"]),
        (["c/d", "b/c", "a/b", "a"], {}, ["c|d", "c|b", "b|a", "a"]),
        (["a", "c/d", "c or a"], {"lists": "t"}, ["a", "c|d", "a|c"]),
        (["1", "2", "1/2", "1/2/2024", "2/Jan/24"], {}, ["1", "2", "1/2", "1/2/2024", "2/Jan/24"]),
        (["0", "1", "0/1", "1/2"], {}, ["0", "1", "0|1", "1|2"]),
        (["N", "A", "N/A", "na"], {"na": "inapplicable"}, ["N", "A", "N/A", "N/A"]),
        (["N", "A", "N/A"], {"na": "unknown"}, ["N", "A", "N|A"]),
        (["a", "b", "NA"], {"unknown": "NA"}, ["a", "b", "a|b"]),
        (["a", "None", "?", "variable"], {"unknown": "Variable,other"}, ["a", "None", "a|None", "a|None"]),
        (["Yes", "yes ", "YES", "No", "y", "FALSE"], {}, ["Yes", "Yes", "Yes", "No", "Yes", "No"]),
        (["y", "n", "r"], {}, ["y", "n", "r"]),
        (["1.0", "1", "01", "2"], {}, ["1", "1", "01", "2"]),
        (["Aa", "AA", "a|b", "?"], {"literal": "t"}, ["Aa", "AA", "a|b", "?"]),
        (["+", "-", "?"], {}, ["+", "-", "+|-"]),
        (["+", "-", "+/-"], {}, ["+", "-", "+|-"]),
        (["5 cm", "5cm", "6 cm"], {}, ["5 cm", "5 cm", "6 cm"]),
        (["red", "\u200ered", "r\xaded"], {}, ["red", "red", "red"]),
        (["1", "2", "3+", "1a"], {}, ["1", "2", "3+", "1a"]),
        (["Y", "", "Y"], {}, ["Y", "N", "Y"]),
        (["1", "", "?"], {}, ["1", "0", "0|1"]),
        (["a", "", "b"], {}, ["a", "a|b", "b"]),
        (["yes", "", "no"], {"blank": "no"}, ["yes", "no", "no"]),
        (["n", "", "w"], {"blank": "no"}, ["n", "no", "w"]),
        (["No", ""], {"blank": "yes"}, ["No", "Yes"]),
        (["1.5", "1.50", "[2, 4]"], {"states": "t"}, ["1.5", "1.5", "2|4"]),
        (range(10), {}, list("0123456789")),
        (["2024-01-02", "2024-11", "3-lobed"], {}, ["2024-01-02", "2024-11", "3-lobed"]),
    ],
)
def test_cells(values, options, expected):
    assert states(*values, **options) == expected


@pytest.mark.parametrize(
    ("values", "message"),
    [
        (["a", "NA"], "line 3.*--na unknown or --na inapplicable"),
        (["a", "#DIV/0!"], "--na"),
        (["red", "brown", "red to brown"], "--means 'red to brown=red.brown'.*--states t"),
        (["red", "brown", "red\nbrown"], "--means 'red brown=red.brown'"),
        (["1", "2", "-", "*"], r"--unknown '[-*],[-*]'"),
        (["no", ""], "--blank"),
        (["0", ""], "--blank"),
        (["red", "red, brown"], "--lists t.*--states t"),
        (["1", "2.5"], "measurement '2.5'.*--thresholds t.*--ignore t.*--states t"),
        (["1", "2,5"], "measurement"),
        (["2.5 cm", "x"], "measurement"),
        (["1.5|2", "x"], "measurement"),
        (range(11), "more than 10"),
        (["[10, 20]", "x"], "range"),
        (["10-20", "x"], "range"),
        *(([cell, "7"], "a date among numbers.*--states t") for cell in ("2024-03-05", "05-Mar")),
        (["10 to 20", "x"], "range"),
        *(([cell, "7"], "range") for cell in ("3cm-5cm", "3 % to 5 %", "3~8", "5+", "3//5", "(2)3-5(7)")),
        *(([cell, "7"], "measurement") for cell in ("<5", "up to 8", "ca. 6", "5±2", "(10, 20]", "3-5(7)")),
        *(([cell, "7"], "measurement") for cell in ("2.5 x 3", "01.5")),
    ],
)
def test_ambiguous_cells_name_the_option(values, message):
    with pytest.raises(InputError, match=message):
        states(*values)


@pytest.mark.parametrize("text", ["name,cost\nLegs,2\nFlies,3\n", "Name,Legs,Flies\nprice,2,3\n"])
def test_the_header_of_costs_may_share_a_word_with_the_table(tmp_path, text):
    (tmp_path / "costs.csv").write_text(text)
    assert [query.cost for query in read(CLEAN, costs=tmp_path / "costs.csv", blank_cost=1).queries] == [1, 2, 3]


def test_classes_are_spelled_as_states_are():
    assert read("name,a,k\np,1,Y\nq,2,yes\nr,3,no\n", class_column="k").classes == ("Y", "Y", "no")


def test_blanks_are_decided_once_after_dropping_columns():
    text = "name,hat,empty,hair\na,Y,,red\nb,,,\nc,,,black\n"
    assert cells(read(text), "hat") == ["Y", "Y", "Y"]
    ticks = read(text, ignore="hair")
    assert ticks.merged_names == (("a",), ("b", "c"))
    assert ticks.query_names == ("hat",)
    assert "1 empty column dropped; 2 blanks taken as no" in ticks.notes[1]


def test_unquoted_lists_hold_together():
    assert cells(read("name,c,d\na,[x, y],1\nb,z,0\n"), "c") == ["x|y", "z"]


def test_quotes_in_tab_separated_text():
    assert read('name\ta\n"Big" one\t1\n5" nail\t0\n').concepts == ('"Big" one', '5" nail')
    assert read('name\ta\n"""Big"" one" \t1\n5" nail\t0\n').concepts == ('"Big" one', '5" nail')


def test_names_and_notes():
    instance = read(
        "name,a,a,kind\nfrog,0,[x|y],P\nfrog,1,x,Q\ntoad,0,y|x,p\n,1,z,q\n", name_column=1, class_column="KIND"
    )
    assert instance.merged_names == (("frog", "toad"), ("frog (2)",), ("row 5",))
    assert (instance.query_names, instance.classes) == (("a", "a (2)"), ("P", "Q", "Q"))
    for fact in ("4 rows", "2 tests", "'name'", "2 classes", "1 row merged", "1 repeated name", "1 row with no name"):
        assert fact in instance.notes[0]
    assert "1 repeated test name" in instance.notes[1]
    assert "2 cells with several states" in instance.notes[1]


@pytest.mark.parametrize(
    ("first", "options", "named"),
    [
        ("abcdefghia", {}, True),
        ("abcabcabca", {}, False),
        ("0123456789", {}, False),
        ("0123456789", {"name_column": "first"}, True),
        ("abcdefghij", {"name_column": False}, False),
        ("abcdefghij", {"class_column": 1}, False),
        ("abcdefghij", {"ignore": "1"}, False),
    ],
)
def test_the_first_column_holds_names_by_default(first, options, named):
    instance = read("first,t\n" + "".join(f"{name},{i % 2}\n" for i, name in enumerate(first)), **options)
    assert instance.concepts[0] == (first[0] if named else "row 2")


def test_columns_by_header_then_position_after_transposing():
    assert read('n,"a,b",3,c,d\nx,0,0,0,0\ny,1,1,1,1\n', ignore="a,b,3").query_names == ("c", "d")
    assert read(CLEAN, ignore="2-3").query_names == ("Flies",)
    flipped = "\n".join(map(",".join, zip(*(line.split(",") for line in CLEAN.splitlines()), strict=True)))
    assert read(flipped, transpose=True, ignore=3) == read(CLEAN, ignore="Legs")
    assert read("1 0 1\n0 0 1\n1 1 0\n", header=False, class_column=1).query_names == ("x2", "x3")


def test_thresholds():
    text = "name;size\na;[1, 3]\nb;2,5\nc;4 – 1.000,5\nd;?\ne;\n"
    instance = read(text, thresholds="size", skip_lines=0)
    assert instance.query_names == ("size <= 2.5", "size <= 3")
    assert cells(instance, "size <= 2.5") == ["yes|no", "yes", "no", "yes|no"]
    assert cells(instance, "size <= 3") == ["yes", "yes", "no", "yes|no"]
    assert read(text, measurements="thresholds", known={"size": "2,75"}).concepts == ("a", "d")
    assert read(column("1,234", "2"), thresholds="t", decimal="comma").query_names == ("t <= 1.234",)
    assert read(column("1,234", "2"), thresholds="t", decimal="point").query_names == ("t <= 2",)
    assert read(column("0 cm", "1/2", "3 cm"), thresholds="t").query_names == ("t <= 0 cm", "t <= 1/2 cm")
    for values, message in [
        (["1,234", "2"], "--decimal"),
        (["1,5", "2.5"], "write them alike"),
        (["1.5 cm", "2 mm"], "one unit"),
        (["1.5", "big"], "line 3.*not a number"),
        (["1.5", "[4, 2]"], "backwards"),
    ]:
        with pytest.raises(InputError, match=message):
            read(column(*values), thresholds="t")


def test_thresholds_part_exactly_the_ranges_that_do_not_meet():
    rng = random.Random(1)
    for _ in range(30):
        ranges = [(0, 0), (9, 9)] + [tuple(sorted(rng.choices(range(10), k=2))) for _ in range(4)]
        instance = read(column(*(f"[{low}, {high}]" for low, high in ranges)), thresholds="t")
        where = {name: h for h, names in enumerate(instance.merged_names) for name in names}
        for i, (_, high) in enumerate(ranges):
            for j, (low, _) in enumerate(ranges):
                g, h = where[f"r{i}"], where[f"r{j}"]
                assert any((q.answers.of(g), q.answers.of(h)) == ([0], [1]) for q in instance.queries) == (high < low)


def test_set_cells_are_not_mistaken_for_distinct_states():
    text = "name;cap;gills\na;[x, f];[w]\nb;[f, s];\nc;[b];[n]\n"
    assert solve(read(text, blank="unknown")).inseparable == (("a", "b"),)
    assert solve(read(text, blank="unknown", literal="cap")).value == 1


def test_a_plain_table_loads_no_heavy_library(tmp_path):
    (tmp_path / "t.csv").write_text(CLEAN, encoding="utf-8")
    code = "import sys, gicsolve; gicsolve.load(sys.argv[1]); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code, tmp_path / "t.csv"], text=True).split()
    assert not {"pandas", "networkx", "openpyxl", "markdown_it"} & set(loaded)
