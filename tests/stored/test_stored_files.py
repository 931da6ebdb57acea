"""What users stored with a release opens whole in this one.

Each folder holds the files of one release, and in `commands.sh` the lines that made them. Never change such a file.
"""

import io
import json
import shlex
import shutil
from pathlib import Path

import pytest

import gicsolve
from gicsolve import Limits

STORED = Path(__file__).parent
FIRST, SECOND = "0.1.0-925a32f", "0.1.0-c299548"
ONE_THREAD = Limits(threads=1)


@pytest.fixture(autouse=True)
def copy_of_the_release(release, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(STORED / release, tmp_path / release))


def commands(release, redirection):
    """The arguments of each line that sent its output to a file, and that file."""
    for line in (STORED / release / "commands.sh").read_text().splitlines():
        words = shlex.split(line, comments=True)
        if words[-2:-1] == [redirection]:
            yield words[1:-2], words[-1]


def stored_verdicts():
    for release in (FIRST, SECOND):
        verdicts = (STORED / release / "verdicts.jsonl").read_text().splitlines()
        for (arguments, _), verdict in zip(commands(release, ">>"), verdicts, strict=True):
            yield pytest.param(release, arguments, json.loads(verdict), id=f"{release}/{arguments[2]}")


@pytest.mark.parametrize(("release", "arguments", "stored"), list(stored_verdicts()))
def test_a_proof_strategy_or_result_gets_the_verdict_of_its_release(cli, arguments, stored):
    today = cli(*arguments).json
    assert stored.keys() <= today.keys()
    for key in stored.keys() - {"message", "notes", "seconds"}:
        if key == "given":
            assert stored[key].items() <= today[key].items()
        else:
            assert today[key] == stored[key], key


def stored_outputs():
    for release in (FIRST, SECOND):
        for arguments, name in commands(release, ">"):
            if not name.startswith(("tyres", "gulls", "tickets")):
                yield pytest.param(release, arguments, name, id=f"{release}/{name}")


@pytest.mark.parametrize(("release", "arguments", "name"), list(stored_outputs()))
def test_a_command_still_prints_every_field_and_the_same_value(cli, monkeypatch, arguments, name):
    """Only users' own programs read a report, a session or a list of families, so these must keep their fields."""
    if "<" in arguments:
        *arguments, _, answers = arguments
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(Path(answers).read_bytes())))
    stored, today = json.loads(Path(name).read_text()), cli(*arguments).json
    assert stored.keys() <= today.keys()
    for key in stored.keys() & {"format", "quantity", "status", "value", "goal", "cap", "front", "finished", "spent"}:
        assert today[key] == stored[key], key
    for key in stored:
        assert type(today[key]) is type(stored[key]), key


@pytest.mark.parametrize(
    ("release", "name"), [(path.parent.name, path.name) for path in sorted(STORED.glob("*/*.export.json"))]
)
def test_an_instance_file_opens_whole(name):
    assert json.loads(gicsolve.export(gicsolve.load(name))) == json.loads(Path(name).read_text())


@pytest.mark.parametrize("release", [FIRST, SECOND])
@pytest.mark.parametrize("saved", ["nuts.strategy.json", "nuts.result.json"])
def test_a_strategy_applies_to_its_table(saved):
    rows = gicsolve.apply(saved, "nuts.csv").rows
    assert [row["candidates"] for row in rows] == [("Hazel",), ("Walnut",), ("Chestnut",), ("Acorn",), ("Pecan",)]


@pytest.mark.parametrize(
    ("release", "line", "rows"),
    [
        (FIRST, "thresholds:n=3..4 -c cc,gic --save families.sweep", 2),
        (FIRST, "nuts.csv --thresholds Length -c cc --save table.sweep", 1),
        (SECOND, "thresholds:n=2..3 --errors 0,1 --repeat -c cc --save errors.sweep", 4),
        (SECOND, "by-answer.json -c cc,gic --save prices.sweep", 1),
    ],
)
def test_a_sweep_resumes(cli, line, rows):
    saved = Path(line.split()[-1])
    before = saved.read_bytes()
    resumed = cli("sweep", *line.split(), "--threads", 1)
    assert f"{rows} resumed" in resumed.out + resumed.err and saved.read_bytes() == before
    assert (
        resumed.out.splitlines()[: rows + 1]
        == cli("sweep", *line.split()[:-2], "--threads", 1).out.splitlines()[: rows + 1]
    )


@pytest.mark.parametrize("release", [SECOND])
def test_a_hunt_resumes():
    """A count is changed in the copy, to show that the file is read and no batch is examined again."""
    saved = Path("small.hunt")
    saved.write_text(before := saved.read_text().replace('"examined": 21', '"examined": 1021'))
    hunt = gicsolve.hunt("gic <= cc", points=3, exhaustive=True, save=saved, limits=ONE_THREAD)
    assert hunt.examined == 1028 and saved.read_text() == before


@pytest.mark.parametrize("release", [SECOND])
def test_a_hunt_keeps_every_walk_that_was_saved():
    hunt = gicsolve.hunt("points - concepts", points=6, steps=1210, save="walks.hunt", limits=ONE_THREAD)
    assert hunt.resumed >= 429 + 1200


@pytest.mark.parametrize("release", [SECOND])
@pytest.mark.parametrize(
    ("source", "column", "options", "saved", "old_value"),
    [
        ("boolean:table=00010111", "budgeted(delta=1/3)", {}, "budgeted.sweep", 3),
        ("nuts.csv", "cc(errors=1, repeat=1)", {"thresholds": ["Length"]}, "nuts-errors.sweep", 6),
    ],
)
def test_a_sweep_reuses_no_value_whose_meaning_was_corrected(source, column, options, saved, old_value):
    fresh = gicsolve.sweep(source, column, limits=ONE_THREAD, **options)
    first, again = (gicsolve.sweep(source, column, save=saved, limits=ONE_THREAD, **options) for _ in range(2))
    assert (first.resumed, again.resumed) == (0, 1)
    assert first.rows == again.rows == fresh.rows and fresh.rows[0].cells[column].value != old_value


@pytest.mark.kernel
@pytest.mark.parametrize(
    ("release", "source", "minimize"), [(SECOND, "intervals:n=12", "average"), (SECOND, "selection:n=5,k=3", "worst")]
)
def test_a_checkpoint_saves_the_work(source, minimize):
    fresh = gicsolve.solve(source, minimize=minimize, limits=ONE_THREAD)
    resumed = gicsolve.solve(source, minimize=minimize, limits=ONE_THREAD, checkpoint=f"{minimize}.checkpoint")
    assert resumed.value == fresh.value and resumed.nodes < fresh.nodes


@pytest.mark.parametrize("release", [FIRST])
@pytest.mark.parametrize("ending", ["proof.jsonl", "strategy.json"])
@pytest.mark.parametrize(
    ("name", "value"), [("remarks", 2), ("signs", 1), ("spellings", 1), ("marked", 2), ("degrees", 1)]
)
def test_a_file_about_a_doubtful_table_checks_against_its_own_export(name, value, ending):
    assert gicsolve.check(f"{name}.export.json", f"{name}.{ending}").upper_bound == value


@pytest.mark.parametrize("release", [SECOND])
@pytest.mark.parametrize("ending", ["proof.jsonl", "result.json"])
@pytest.mark.parametrize(("name", "value"), [("tyres", 10), ("gulls", 5), ("tickets", 2)])
def test_a_file_about_earlier_prices_errors_or_weights_checks_against_its_own_export(name, value, ending):
    assert gicsolve.check(f"{name}.export.json", f"{name}.{ending}").upper_bound == value


@pytest.mark.parametrize("release", [FIRST])
@pytest.mark.parametrize("ending", ["proof.jsonl", "strategy.json"])
def test_no_value_is_verified_for_a_table_that_solve_reads_otherwise(ending):
    assert gicsolve.solve("spellings.csv").value == 2
    assert gicsolve.check("spellings.csv", f"spellings.{ending}").status == "rejected"
