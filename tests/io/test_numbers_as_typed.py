"""Numbers in tables and workbooks, and the files beside them, as people type them: read rightly, or refused."""

from datetime import time, timedelta
from fractions import Fraction

import pytest
from table_samples import read, stop

import gicsolve

FAULTS = "Fault,Lamp,Fan\nfuse,fail,fail\nbulb,fail,pass\nbelt,pass,pass\n"


@pytest.fixture
def saved(tmp_path):
    def save(text, name="list.csv"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return save


@pytest.fixture
def workbook(tmp_path):
    """Save a column of numbers, each with its format, beside the faults and a test."""

    def save(heading, *cells):
        book = pytest.importorskip("openpyxl").Workbook()
        book.active.append(["Fault", heading, "Lamp"])
        for row, (name, (value, form)) in enumerate(zip(("fuse", "bulb", "belt"), cells, strict=True), 2):
            book.active.append([name, value, "fail" if row == 2 else "pass"])
            book.active.cell(row, 2).number_format = form
        book.save(tmp_path / "book.xlsx")
        return tmp_path / "book.xlsx"

    return save


def column(heading, *cells):
    rows = zip(("fuse", "bulb", "belt"), cells, ("fail", "pass", "pass"), strict=True)
    return f"Fault,{heading},Lamp\n" + "".join(",".join(row) + "\n" for row in rows)


@pytest.mark.parametrize(
    ("options", "forms"),
    [
        ({"thresholds": 2}, ('0 "mm"', "0\\ \\c\\m")),
        ({"replace_column": 2}, ('"$"0', "[$€-407]0")),
        ({"prior_column": 2}, ('0 "/yr"', '0 "/month"')),
        ({"prior_column": 2}, ("0%", "General")),
    ],
)
def test_formats_in_two_units_are_refused(workbook, options, forms):
    with pytest.raises(gicsolve.InputError, match=r"one unit|different units"):
        gicsolve.load(workbook("X", (5, forms[0]), (2, forms[1]), (3, forms[0])), **options)


@pytest.mark.parametrize("options", [{"chances": True}, {"percent": "15,85"}])
def test_a_percent_format_is_read_as_it_shows(workbook, options):
    book = gicsolve.load(workbook("X", (0.98, "0%"), (50, "0"), ("0-4%", "@")), **options)
    assert book.chances == read(column("X", "98", "50", "0-4"), **options).chances


def test_limits_that_are_fractions_suit_a_percent_format(workbook):
    book = gicsolve.load(workbook("X", (0.98, "0%"), (0.5, "0%"), (0.02, "0%")), percent="0.15,0.85")
    assert book.chances == read(column("X", "98", "50", "2"), percent="15,85").chances


def test_fractions_among_percentages_are_refused():
    table = "Germ,A,{}\na,98,0.01\nb,2,0.95\n"
    assert "'0.01' looks like a fraction" in stop(table.format("B"), chances=True)
    assert "'49/50' looks like a fraction" in stop(column("X", "49/50", "50", "2"), chances=True)
    assert "'1' looks like a fraction" in stop("Germ,A,B\na,98%,1\nb,2%,0\n", chances=True)
    assert read(table.format("B (%)"), chances=True).chances


def test_durations_are_minutes(workbook, saved):
    book = workbook("Swap", (time(0, 1, 30), "mm:ss"), (timedelta(hours=26), "[h]:mm"), (time(1), "h:mm"))
    assert [query.cost for query in gicsolve.load(book, replace_column=2).queries[1:]] == [Fraction(3, 2), 1560, 60]
    costs = "test,{}\nLamp,0:30\nFan,2:00\nTotal,2:30\n"
    instance = read(FAULTS, costs=saved(costs.format("time (m:ss)")))
    assert ([query.cost for query in instance.queries], instance.legend.cost_unit) == ([Fraction(1, 2), 2], "min")
    assert "put h:mm or m:ss in the heading" in stop(FAULTS, costs=saved(costs.format("time")))
    assert "is a rate" in stop(FAULTS, costs=saved("Lamp,5/h\nFan,2/h\n"))


def test_priors_may_have_a_total_or_a_period(saved):
    assert read(FAULTS, priors=saved("fuse,5/yr\nbulb,3/yr\nbelt,2/yr\nGrand Total,10/yr\n")).priors == (5, 3, 2)
    periods = "Fault,Rate,Unit\nfuse,5,per year\nbulb,3,1/month\nbelt,2,per year\n"
    assert "different units" in stop(FAULTS, priors=saved(periods))


def test_the_prior_of_no_fault_is_on_the_scale_of_percentages(saved):
    table = FAULTS.replace("belt,pass,pass\n", "")
    options = {"fault_free": True, "priors": saved("fuse,6%\nbulb,4%\n")}
    assert read(table, fault_free_prior="90%", **options).priors == (6, 4, 90)
    assert "with a % too" in stop(table, fault_free_prior=0.9, **options)
    in_table = column("Rate", "5%", "3%", "2%")
    assert "with a % too" in stop(in_table, prior_column=2, fault_free=True, fault_free_prior=0.9)


def test_measurements_on_two_scales_are_refused():
    assert "'470' has no unit" in stop(column("R", "4.7k", "470", "10k"), thresholds=2)
    assert read(column("U (mV)", "500 mV", "5", "12"), thresholds=2).queries
    assert "missing value" in stop(column("L", "-999", "2.5", "7"), thresholds=2)
    assert read(column("L", "-999", "2.5", "7"), thresholds=2, unknown="-999").queries
    assert "different units" in stop("T,L min (mm),L max (cm)\na,5,6\nb,7,12\n", ranges="2,3")


def test_a_state_may_leave_out_its_unit(workbook):
    book = workbook("X", (2, '0 "V"'), (5, '0 "V"'), (5, "General"))
    assert gicsolve.load(book, known={"X": 5}).merged_names == (("bulb", "belt"),)
    assert len(read(column("Type", "2", "1", "1a")).concepts) == 3


def test_a_tolerance_is_written_as_a_cell_is():
    table = column("L", "2-4 cm", "6-8 cm", "10-12 cm")
    for tolerance in ("0,5", "±0.5 cm", "1/2"):
        assert read(table, thresholds=2, tolerance=tolerance).query_names[0] == "L <= 4.5 cm"
    assert "not recorded in 'mm'" in stop(table, thresholds=2, tolerance="5 mm")


@pytest.mark.parametrize(("line", "cause"), [("C1,Leaf, margin", "'Leaf' is no code"), ("C1,1,", "has no words")])
def test_words_in_the_wrong_cell_are_refused(saved, line, cause):
    assert cause in stop("Sp,C1\na,0\nb,1\n", words=saved(f"C1,0,entire\n{line}\n"))


def test_a_conclusion_in_a_sentence_is_checked(saved):
    table, steps = (
        saved(FAULTS, "faults.csv"),
        ["step,test,fail,pass", "1,Lamp,2,belt", "2,Fan,Replace the fuse.,Bulb."],
    )
    assert gicsolve.check(table, saved("\n".join(steps))).status == "verified"
    for wrong in ("2,Fan,Replace the bulb,bulb", "2,Fan,fuse,Fuse."):
        assert "gets there" in gicsolve.check(table, saved("\n".join([*steps[:2], wrong]))).message
    assert "move step 1" in gicsolve.check(table, saved("\n".join([steps[0], steps[2], steps[1]]))).message


def test_a_word_after_a_number_is_no_unit():
    spots = gicsolve.from_table({"a": {"spots": "2"}, "b": {"spots": "2 red"}}, states="spots")
    assert spots.concepts == ("a", "b")


def test_a_percentage_is_not_followed_through_a_key_of_fractions():
    key = gicsolve.solve(gicsolve.from_table({"a": {"cover": 0.05}, "b": {"cover": 0.6}}, thresholds="cover"))
    fraction, percentage = gicsolve.apply(key, [{"cover": "0.05"}, {"cover": "5%"}]).rows
    assert (fraction["status"], fraction["candidates"]) == ("finished", ("a",))
    assert percentage["status"] == "unseen" and "fractions of 1" in percentage["cause"]
