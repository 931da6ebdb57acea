"""Results, prices and percentages as a workshop or a laboratory writes them, and as they are shown back."""

from fractions import Fraction
from pathlib import Path

import pytest

from gicsolve import InputError, apply, from_table, load, play, render, solve

STRAINS = "Organism,Indole,VP\nColi,98,1\nOxytoca,99,95\nCloacae,1,99\n"
FAULTS = "Fault,Rate,Lamp,Fan\nfuse,7,fail,fail\nbulb,1,fail,pass\nmotor,1,pass,fail\nswitch,3,pass,pass\n"


@pytest.fixture(autouse=True)
def _folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("strains.csv").write_text(STRAINS)
    Path("faults.csv").write_text(FAULTS)


@pytest.fixture
def protocol():
    return solve(load("strains.csv", chances=True), confidence=0.9)


@pytest.mark.parametrize(("yes", "no"), [("+", "-"), ("+", "−"), ("POS", "neg"), ("Positive", "negative"), (1.0, 0.0)])
def test_a_result_may_be_written_in_any_usual_way(protocol, yes, no):
    def outcome(indole, vp):
        (row,) = apply(protocol, [{"Indole": indole, "VP": vp}]).rows
        return row["status"], row["candidates"], row["chance"]

    assert outcome(yes, no) == outcome("yes", "no")
    assert outcome(yes, no)[:2] == ("finished", ("Coli",))
    session = play(load("strains.csv", chances=True), confidence=0.9)
    while session.question:
        session.answer({"Indole": yes, "VP": no}[session.question])
    assert session.output == "Coli"
    assert load("strains.csv", percent=(15, 85), known={"VP": no}).concepts == ("Coli",)


@pytest.mark.parametrize("rows", [[("yes", "-")], [("+", "-"), ("+", "no")]])
def test_a_dash_that_may_mean_not_done_is_no_result(protocol, rows):
    row = apply(protocol, [{"Indole": indole, "VP": vp} for indole, vp in rows]).rows[0]
    assert (row["status"], row["test"]) == ("missing", "VP")


def test_a_dash_that_is_a_state_is_a_result():
    key = solve(from_table({"a": {"Gas": "+"}, "b": {"Gas": "-"}}))
    assert apply(key, [{"Gas": "-"}]).rows[0]["candidates"] == ("b",)


def test_a_group_is_one_set_up_in_any_letter_case():
    Path("times.csv").write_text("test,cost,group,set-up cost\nLamp,1,casing,8\nFan,2,Casing,8\n")
    assert solve(load("faults.csv", prior_column="Rate", costs="times.csv")).value == 11


def test_counts_among_percentages_are_not_advised_as_a_test(cli):
    Path("counted.csv").write_text("Organism,Seen,Indole,VP\nColi,520,98,1\nOxytoca,40,>99,95\nCloacae,55,<1,99\n")
    run = cli("solve", "counted.csv", "--chances")
    assert "--prior Seen" in run.err
    assert run.err.endswith("--ignore Seen --means '>99=99-100' --means '<1=0-1'\n")


@pytest.mark.parametrize(
    ("options", "shown"),
    [
        ("--minimize average --cap best", ["Cap:                1.5 minutes", "(cost 1 minute)"]),
        ("--front", ["   Worst cost  Average cost\n  1.5 minutes  1.5 minutes"]),
        ("--round-cost 1/2 --front", ["0.5 minutes for each batch", "1  2 minutes"]),
        ("--costs prices.csv --cost-unit £", ["£1.50 (proved)"]),
        ("--flip 1/3 --minimize error --front", ["≈ 41.7%"]),
    ],
)
def test_a_summary_speaks_in_the_users_units(cli, options, shown):
    Path("prices.csv").write_text("test,price\nLamp,0.5\nFan,1\n")
    Path("times.csv").write_text("test,minutes\nLamp,0.5\nFan,1\n")
    run = cli("solve", "faults.csv", "--prior", "Rate", "--costs", "times.csv", *options.split())
    assert [text for text in shown if text not in run.out] == []


def test_a_verdict_has_the_unit_and_names_only_real_options(cli):
    Path("times.csv").write_text("test,minutes,group,set-up cost\nLamp,0.5,lid,2\nFan,1,,\n")
    cli("solve", "faults.csv", "--prior", "Rate", "--costs", "times.csv", "--proof", "proof.jsonl", "-o", "key.txt")
    verdict = cli("check", "faults.csv", "proof.jsonl").out
    assert "is 3.5 minutes" in verdict
    assert "--setups" not in verdict
    printed = cli("check", "faults.csv", "key.txt")
    assert "this is no proof" in printed.out + printed.err


def test_an_end_says_if_another_result_is_likelier():
    rows = {"rare": {"Gas": 99}, "common": {"Gas": 10}}
    key = solve(from_table(rows, percent=(15, 85), priors={"rare": 1, "common": 99}))
    assert "rare [9% right; likelier: common 90.9%]" in render(key, "key")


def test_a_part_that_is_marked_not_applicable_is_not_swapped():
    Path("parts.csv").write_text("Fault,Swap,Lamp\nfuse,1/2,fail\nmotor,n/a,pass\n")
    assert solve(load("parts.csv", replace_column="Swap")).value == Fraction(1, 2)


def test_two_known_answers_in_one_option_are_explained():
    with pytest.raises(InputError, match="repeat it for each test"):
        load("faults.csv", prior_column="Rate", known={"Lamp=fail,Fan": "pass"})


def test_a_state_that_some_strains_show_is_not_outside_the_table():
    table = from_table({"a": {"Gas": 100, "PDA": 0}, "b": {"Gas": 0, "PDA": 98}}, chances=True, costs={"PDA": 2})
    (row,) = apply(solve(table, confidence=1), [{"Gas": "+", "PDA": "+"}]).rows
    assert row["cause"] == "PDA is +, but a has no"
