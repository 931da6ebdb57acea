"""`gicsolve solve`, from a table to a printed key."""

import pytest
from table_samples import CLEAN


@pytest.fixture(autouse=True)
def _folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "t.csv").write_text(CLEAN, encoding="utf-8")
    (tmp_path / "vague.csv").write_text("name,c\na,x\nb,x|y\nc,z\n")
    (tmp_path / "costs.csv").write_text("Colour;2,5\nLegs;1\nFlies;1\n")


def test_the_summary(cli):
    run = cli("solve", "seven-segment")
    assert run.status == 0
    for text in ("Cost complexity: 8 (proved)", "a lower one may exist", "9 (this strategy saves 1, or 11%)", "└─"):
        assert text in run.out
    assert "optimal" not in run.out


def test_notes_go_to_standard_error(cli):
    run = cli("solve", "t.csv", "--json", "--costs", "costs.csv", "--known", "legs=4")
    assert (run.json["value"], run.json["costs"]) == ("5/2", {"Café cat": "5/2", "Dog": "5/2"})
    assert "5 rows, 3 tests, names from 'Name'" in run.err


def test_narrowing_options(cli):
    assert cli("solve", "t.csv", "--json", "--first", "flies").json["strategy"]["nodes"][0]["query"] == "Flies"
    assert cli("solve", "t.csv", "--json", "--two-way").json["value"] == "3"
    assert cli("solve", "t.csv", "--json", "--class", "Flies", "--ignore", "1", "--no-name").json["value"] == "2"
    assert cli("solve", "t.csv", "--json", "--thresholds", "Legs", "--known", "Legs <= 4=no").json["concepts"] == 2


def test_an_infinite_cost_names_the_pairs(cli):
    run = cli("solve", "vague.csv", "--format", "key")
    assert run.status == 0 and "unfinished, 2 left: a, b" in run.out
    assert "1 inseparable pair," in run.err
    assert "  a  and  b" in run.err


def test_ambiguous_leaves(cli):
    assert "step 1, answer x: a, b" in cli("solve", "vague.csv", "--allow-ambiguous").out


def test_formats_and_files(cli, tmp_path):
    key = cli("solve", "t.csv", "--format", "key")
    assert key.out.startswith("1. ")
    assert "Cost complexity" in key.err
    assert "Cost complexity" in cli("solve", "t.csv", "--output", "key.txt").out
    assert (tmp_path / "key.txt").read_text("utf-8") == key.out


def test_a_large_strategy_does_not_flood_the_terminal(cli):
    run = cli("solve", "thresholds:n=300")
    assert "300 steps in all" in run.out
    assert len(run.out.splitlines()) < 60


def test_a_limit_gives_bounds(cli):
    run = cli("solve", "random:concepts=80,points=40,density=0.15,seed=1", "--time-limit", "0")
    assert run.status == 3
    assert "stopped at the time limit" in run.out
    assert "proved" not in run.out


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--output", "t.csv"], "is an input"),
        (["--output", "costs.csv", "--costs", "costs.csv"], "is an input"),
        (["--output", "no/key.txt"], "folder does not exist"),
        (["--output", "key.pdf"], "--format"),
        (["--json", "--format", "key"], "--output"),
        (["--first", "Leg"], "did you mean 'Legs'"),
        (["--known", "Legs"], "TEST=ANSWER"),
        (["--known", "Legs=2", "--known", "Legs=4"], "two answers"),
        (["--name", "1", "--no-name"], "exclude each other"),
        (["--costs", "none.csv"], "cannot read it"),
    ],
)
def test_bad_options(cli, tmp_path, options, message):
    run = cli("solve", "t.csv", *options)
    assert (run.status, run.out) == (2, "")
    assert message in run.err
    assert (tmp_path / "t.csv").read_text("utf-8") == CLEAN
