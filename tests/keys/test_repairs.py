"""Procedures that may replace a part and retest; the units of costs; and tests that a file of costs leaves out."""

import json
import random
import re
from fractions import Fraction
from functools import cache
from pathlib import Path

import pytest

from gicsolve import Goal, InputError, UnsupportedError, check, export, from_table, load, play, render, solve

FAULTS = (
    "Fault,Rate,Swap,Lamp,Coil\nfuse,8,1,fail,pass\nrelay,1,20,fail,fail\nswitch,3,,pass,pass\nbelt,2,4,pass,pass\n"
)
ROLES = ("--prior", "Rate", "--replace", "Swap")


@pytest.fixture(autouse=True)
def _folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("faults.csv").write_text(FAULTS)


def least_time_to_a_working_unit(rows, costs):
    """Tries every procedure. Each ends by replacing the part that is at fault, and pays for that too."""
    repair = {row["Part"]: row["Swap"] for row in rows}

    @cache
    def total(left):
        weight, parts = sum(rows[h]["Rate"] for h in left), {rows[h]["Part"] for h in left}
        if not left:
            return 0
        ways = [weight * repair[part] + total(tuple(h for h in left if rows[h]["Part"] != part)) for part in parts]
        for test, cost in costs.items():
            groups = {tuple(h for h in left if rows[h][test] == rows[g][test]) for g in left}
            if len(groups) > 1:
                ways.append(weight * cost + sum(map(total, groups)))
        return min(ways)

    return Fraction(total(tuple(range(len(rows)))), sum(row["Rate"] for row in rows))


@pytest.mark.parametrize("seed", range(30))
def test_the_least_average_is_the_least_time_to_a_working_unit_less_the_repair(seed):
    rng = random.Random(seed)
    costs, swaps = {f"t{t}": rng.randint(1, 9) for t in range(3)}, [rng.randint(1, 15) for _ in range(6)]
    parts = [rng.randrange(4) if seed % 2 else h for h in range(6)]
    rows = [
        {"Part": f"p{part}", "Swap": swaps[part], "Rate": rng.randint(1, 9)}
        | {test: rng.choice(["pass", "fail"]) for test in costs}
        for part in parts
    ]
    roles = {"class_column": "Part", "name_column": False} if seed % 2 else {"name_column": "Part"}
    instance = from_table(rows, **roles, prior_column="Rate", replace_column="Swap", costs=costs)
    repair = Fraction(sum(row["Rate"] * row["Swap"] for row in rows), sum(row["Rate"] for row in rows))
    assert solve(instance, minimize="average").value + repair == least_time_to_a_working_unit(rows, costs)


def test_a_procedure_states_its_assumption_and_its_costs_in_the_users_unit(cli):
    Path("times.csv").write_text("test,time (min)\nLamp,1/3\nCoil,30\n")
    cli(
        "solve",
        "faults.csv",
        *ROLES,
        "--costs",
        "times.csv",
        "--minimize",
        "average",
        "-o",
        "p.txt",
        "--proof",
        "proof",
    )
    text = " ".join(Path("p.txt").read_text().split())
    assert "assumes that there is one fault" in text and "If the repair fails" in text
    assert "Replace belt and retest: not fixed [cost 4 min]" in text
    assert (
        "[cost 0.333 min]"
        in cli("solve", "faults.csv", *ROLES, "--costs", "times.csv", "--first", "Lamp", "--format", "key").out
    )
    assert check("faults.csv", "proof").status == "verified"
    assert "cost 1 h" in cli("solve", "faults.csv", *ROLES, "--cost-unit", "h", "--format", "key").out
    instance = load("faults.csv", prior_column="Rate", replace_column="Swap")
    assert solve(json.loads(export(instance))).value == solve(instance).value == 5
    assert "*" not in render(solve(instance), "markdown").replace("**", "")  # a fault is no taxon


def test_a_cured_unit_has_nothing_to_confirm():
    rows = {"belt": {"Swap": 1, "Lamp": "off", "Hum": "yes"}, "fuse": {"Swap": 9, "Lamp": "off", "Hum": "no"}}
    session = play(from_table(rows, replace_column="Swap", blank_cost=5))
    session.answer("fixed")
    assert session.candidates == ("belt",) and session.to_confirm() == {}
    session.undo()
    session.answer("not fixed")
    assert session.to_confirm()["fuse"][0] == "Hum: no"


def test_the_summary_and_the_verdict_give_the_unit(cli):
    solving = ("solve", "faults.csv", *ROLES, "--cost-unit", "h", "--minimize")
    summary = cli(*solving, "average", "-o", "key.json").out
    assert re.search(r"Least average cost: (≈ )?[\d.]+ h \(proved\)", summary) and "/" not in summary
    assert re.search(r"[\d.]+ h at worst", cli("check", "faults.csv", "key.json").out)
    assert re.search(r"Least size: +\d+ \(", cli(*solving, "size").out)


def test_replacements_that_make_no_sense_are_refused():
    with pytest.raises(UnsupportedError, match="fault_free"):
        load("faults.csv", replace_column="Swap", ignore="Rate", fault_free=True)
    with pytest.raises(InputError, match="another cost"):
        load("faults.csv", replace_column="Swap", ignore="Rate", class_column="Lamp")
    by_part = load("faults.csv", replace_column="Rate", ignore="Swap,Coil", class_column="Fault")
    assert solve(by_part, goal=Goal("class")).status == "optimal"
