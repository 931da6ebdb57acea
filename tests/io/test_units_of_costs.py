"""Costs, priors and error rates in the units and words that people use: read rightly, or refused."""

from fractions import Fraction

import pytest
from table_samples import read, stop

FAULTS = "Fault,Lamp,Fan\nfuse,fail,fail\nbulb,fail,pass\nfine,pass,pass\n"
SWAPS = "Fault,{},Lamp,Fan\nfuse,1,fail,fail\nbulb,40,fail,pass\nmotor,15,pass,pass\n"


@pytest.fixture
def saved(tmp_path):
    def save(text):
        (tmp_path / "list.csv").write_text(text, encoding="utf-8")
        return tmp_path / "list.csv"

    return save


@pytest.mark.parametrize(
    ("text", "both"),
    [
        ("test,time\nLamp,30 s\nFan,2 min\n", "'30 s' and '2 min'"),
        ("test,time (min)\nLamp,30 s\nFan,2\n", "'30 s' and '2'"),
        ("test,time (min)\nLamp,30 s\nFan,20 s\n", "'time (min)' and '30 s'"),
        ("test,cost\nLamp,1k\nFan,500\n", "'1k' and '500'"),
        ("test,time,unit\nLamp,30,s\nFan,2,min\n", "'s' and 'min'"),
        ("test,cost,currency\nLamp,30,CHF\nFan,2,SEK\n", "'CHF' and 'SEK'"),
        ("test,time (s),group,set-up time (min)\nLamp,30,lid,8\nFan,20,lid,\n", "'time (s)' and 'set-up time (min)'"),
        ("test,cost,group,set-up cost\nLamp,30 s,lid,8 min\nFan,20 s,lid,\n", "'30 s' and '8 min'"),
    ],
)
def test_costs_in_two_units_are_refused(saved, text, both):
    assert f"different units, as in {both}" in stop(FAULTS, costs=saved(text))


@pytest.mark.parametrize(
    ("text", "unit"),
    [
        ("test,time\nLamp,1 minute\nFan,2 mins\n", "min"),
        ("test,time (min)\nLamp,1 min\nFan,2\n", "min"),
        ("test,price\nLamp,$1\nFan,2\n", "$"),
        ("test,time,unit\nLamp,1,h\nFan,2,hours\n", "h"),
        ("test,cost,unit\nLamp,1,Lab\nFan,2,Radiology\n", ""),
        ("test,cost (points)\nLamp,1\nFan,2\n", "points"),
        ("test,cost (k$)\nLamp,1\nFan,2\n", "k$"),
    ],
)
def test_one_unit_may_be_written_in_several_ways(saved, text, unit):
    instance = read(FAULTS, costs=saved(text))
    assert ([query.cost for query in instance.queries], instance.legend.cost_unit) == ([1, 2], unit)


def test_the_table_and_the_options_must_agree_with_the_file(saved):
    minutes = saved("test,time (min)\nLamp,5\nFan,2\n")
    assert "'Swap (h)' and 'min'" in stop(SWAPS.format("Swap (h)"), replace_column=2, costs=minutes)
    assert read(SWAPS.format("Swap minutes"), replace_column=2, costs=minutes, cost_unit="mins").queries[0].cost == 5
    assert "different units" in stop(FAULTS, costs=minutes, cost_unit="s")
    assert "different units" in stop(FAULTS + "Minutes,30 s,20 s\n", cost_row="Minutes")


def test_priors_that_would_mislead_are_refused(saved):
    assert "'year' and 'week'" in stop(FAULTS, priors=saved("Fault,Rate,Per\nfuse,1,year\nbulb,2,week\nfine,3,year\n"))
    assert "its inverse" in stop(FAULTS, priors=saved("Fault,Mean time between failures\nfuse,1\nbulb,2\nfine,3\n"))


@pytest.mark.parametrize(
    "columns", ["Sensitivity,Specificity\nLamp,2,80%,0.95", "Sens (%),Spec (%)\nLamp,2,80,95", "Se,FPR\nLamp,2,0.8,5%"]
)
def test_sensitivity_and_specificity_give_the_rates(saved, columns):
    instance = read(FAULTS, costs=saved(f"test,cost,{columns}\n"))
    assert instance.chances == read(FAULTS, rates={"Lamp": (Fraction(1, 20), Fraction(1, 5))}).chances


def test_a_sensitivity_over_one_needs_its_sign(saved):
    assert "line 2: a sensitivity must be from 0 to 1" in stop(
        FAULTS, costs=saved("test,cost,sensitivity\nLamp,2,80\n")
    )


def test_a_workbook_keeps_the_units_of_its_formats(tmp_path):
    book = pytest.importorskip("openpyxl").Workbook()
    for row in (["test", "cost", "misses (%)"], ["Lamp", 30, 0.07], ["Fan", 2, 0]):
        book.active.append(row)

    def formatted(**formats):
        for cell, form in formats.items():
            book.active[cell].number_format = form
        book.save(tmp_path / "costs.xlsx")
        return tmp_path / "costs.xlsx"

    instance = read(FAULTS, costs=formatted(B2="[$€-407] 0.00", B3='#,##0.00\\ "€"', C2="0.0%"))
    assert (instance.legend.cost_unit, instance.chances) == ("€", read(FAULTS, rates={"Lamp": (0, "7/100")}).chances)
    assert "'30 s' and '2 min'" in stop(FAULTS, costs=formatted(B2='0 "s"', B3='0" min"'))


@pytest.mark.parametrize("heading", ["Swap", "Swap time (min)", "Replacement cost"])
def test_a_column_of_swaps_is_offered_as_one(heading):
    assert "If the first choice is right, add --replace " in stop(SWAPS.format(heading))


def test_only_tests_are_offered_as_tests(saved):
    assert stop(FAULTS, costs=saved("Lamp,1\nFan,2\nMotor,3\n")).endswith("the choices are Lamp, Fan")
