"""The command line as a whole: help, exit statuses, limits and Ctrl-C."""

import importlib
import json
import os
import pkgutil
import signal
import subprocess
import sys
import threading

import pytest

import gicsolve
from gicsolve._cli import commands
from gicsolve._model.errors import InternalError

HARD = "random:concepts=400,points=150,density=0.1"


@pytest.mark.parametrize("name", [module.name for module in pkgutil.iter_modules(commands.__path__)])
def test_every_command_has_help(cli, name):
    run = cli(name, "--help")
    assert run.status == 0 and run.out.startswith(f"Usage: gicsolve {name}")
    assert f"\n  {name} " in cli("--help").out


@pytest.mark.parametrize("name", ["solve", "gic", "play", "sweep", "measure"])
def test_the_short_help_fits_two_screens_and_the_rest_is_one_flag_away(cli, name):
    short, whole = cli(name, "--help").out, cli(name, "--help-all").out
    assert len(short.splitlines()) <= 72 and "--help-all" in short
    assert "--skip-lines" in whole and "--skip-lines" not in short
    command = importlib.import_module(f"{commands.__name__}.{name}").command
    assert all(flag in whole for parameter in command.params for flag in parameter.opts if flag.startswith("-"))


def test_solving_a_bundled_instance_loads_nothing_that_it_does_not_use():
    command = "run(['solve', 'warmuth'])"
    script = f"import sys; from gicsolve._cli.main import run; {command}; print(*sys.modules, file=sys.stderr)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stderr.split()
    assert not {"ortools", "pysat", "networkx", "matplotlib", "mpmath", "logging"} & set(loaded)
    assert not {"gicsolve._io.tables", "gicsolve._io.readers.files", "gicsolve._parallel"} & set(loaded)


def test_help_loads_no_heavy_library():
    script = "import sys; from gicsolve._cli.main import run; run(['--help']); print(*sys.modules, file=sys.stderr)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stderr.split()
    assert not {"numpy", "ortools", "pysat", "networkx", "matplotlib", "rich"} & set(loaded)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["no-such-file.csv"], "no-such-file.csv"),
        (["warmuth", "--goal", "class"], "needs classes"),
        (["warmuth", "--goal", "concept", "--radius", "1/2"], "exclude each other"),
        (["warmuth", "--delta", "1/2", "--allow-ambiguous"], "cannot be combined"),
        (["warmuth", "--delta", "1"], "below 1"),
        (["warmuth", "--radius", "0"], "above 0"),
        (["coins:n=3", "--radius", "1/2"], "needs labels on points"),
        (["warmuth", "--time-limit", "nan"], "--time-limit"),
        (["warmuth", "--blank-cost", ""], "--blank-cost"),
        (["warmuth", "--proof", ""], "'': it is not the name of a file"),
        (["warmuth", "--threads", "0"], "threads"),
        (["warmuth", "--engine", "cpsat"], "--engine"),
        (
            ["warmuth", "--engine", "reference", "--proof", "p"],
            "--proof: it cannot be combined with --engine reference",
        ),
        (["thresholds:n=400", "--engine", "reference"], "too large for the reference engine"),
        (["warmuth", "--proof", "no-such-folder/proof"], "cannot write"),
    ],
)
def test_bad_usage_exits_2_with_its_cause(cli, arguments, message):
    run = cli("solve", *arguments)
    assert (run.status, run.out) == (2, "")
    assert message in run.err and "Traceback" not in run.err


def test_a_fault_of_ours_exits_70(cli, monkeypatch):
    def fail(*_, **__):
        raise InternalError("a witness is wrong")

    monkeypatch.setattr("gicsolve._solve.jobs.best_strategy.run_engine", fail)
    assert cli("solve", "warmuth").status == 70


@pytest.mark.parametrize("engine", ["search", "reference"])
def test_a_limit_gives_bounds_and_a_whole_strategy(cli, engine):
    run = cli("solve", HARD, "--json", "--time-limit", "0.2", "--engine", engine)
    result = run.json
    assert (run.status, result["status"], result["value"]) == (3, "limit", None)
    assert int(result["lower_bound"]) < int(result["upper_bound"]) == max(map(int, result["costs"].values()))
    assert sum(len(node.get("concepts", ())) for node in result["strategy"]["nodes"]) == 400


def test_ctrl_c_gives_the_same(cli, monkeypatch):
    solve = gicsolve.solve

    def interrupted_solve(*arguments, **options):
        threading.Timer(0.1, os.kill, (os.getpid(), signal.SIGINT)).start()
        return solve(*arguments, **options)

    monkeypatch.setattr("gicsolve.solve", interrupted_solve)
    run = cli("solve", HARD, "--json")
    assert (run.status, run.json["status"]) == (130, "interrupted")
    assert json.dumps(run.json["strategy"]).count('"concepts"') == 400


def test_progress_reports_closing_bounds():
    stop, seen = threading.Event(), []

    def progress(quantity, lower_bound, upper_bound):
        seen.append((lower_bound, upper_bound))
        if len(seen) == 4:
            stop.set()

    result = gicsolve.solve(HARD, limits=gicsolve.Limits(stop=stop, progress=progress))
    lower_bounds, upper_bounds = zip(*seen, (result.lower_bound, result.upper_bound), strict=True)
    assert list(lower_bounds) == sorted(lower_bounds) and list(upper_bounds) == sorted(upper_bounds, reverse=True)


def test_results_are_immutable():
    result = gicsolve.solve("warmuth")
    with pytest.raises(AttributeError):
        result.lower_bound = 0
    with pytest.raises(TypeError):
        result.strategy.nodes[0].answers["0"] = 0


@pytest.mark.parametrize(
    "line",
    [
        "export data/t.csv -o data/t.csv",
        "export data/t.csv --costs c.csv -o c.csv",
        "solve data/t.csv --costs c.csv --proof c.csv",
        "sweep data/t.csv --costs c.csv -o c.csv",
        "sweep data -o data/t.csv",
        "export data/t.csv -o -",
    ],
)
def test_no_output_replaces_an_input(cli, tmp_path, monkeypatch, line):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "data").mkdir()
    files = {tmp_path / "data/t.csv": "name,legs\nhen,2\ncow,4\n", tmp_path / "c.csv": "legs,2\n"}
    for path, text in files.items():
        path.write_text(text)
    assert cli(*line.split()).status == 2
    assert {path: path.read_text() for path in tmp_path.rglob("*") if path.is_file()} == files


def test_a_misspelling_gets_the_nearest_name(cli):
    assert "Did you mean 'solve'" in cli("slove", "fruit").err
    assert "--points" in cli("hunt", "-cc", "--pints", 2).err


@pytest.mark.parametrize("claim", ["-cc", "-log2(concepts)", "-halving", "-cc + ratio"])
def test_a_claim_may_start_with_a_minus_whatever_its_letters(cli, claim, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run = cli("hunt", claim, "--points=2", "--threads", 1, "--json", "-o", "-found.json")
    assert (run.status, run.json["expression"]) == (0, claim)
    assert [path.name for path in tmp_path.iterdir()] == ["-found.json"]


def test_a_flag_has_the_default_of_its_keyword(cli):
    assert "[default: 64]" in cli("hunt", "--help").out
    assert list(cli("sweep", "cube:n=1", "--json", "--threads", 1).json["rows"][0]["cells"]) == ["cc", "gic"]


def test_every_world_says_how_it_was_read(cli, tmp_path):
    (table := tmp_path / "t.csv").write_text("name,a,b\ng,0,0\nh,1,1\n")
    run = cli(
        "lower",
        "worlds",
        table,
        *["--target", "g", "--target", "h", "--flip", "0.1", "--epsilon", "1/9", "--delta", "1/9"],
    )
    assert run.status == 0 and "names from 'name'" in run.err


def test_a_closed_pipe_is_not_a_failed_check():
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "wb") as pipe:
        run = subprocess.run([sys.executable, "-m", "gicsolve", "solve", "fruit"], stdout=pipe, stderr=subprocess.PIPE)
    assert (run.returncode, run.stderr) == (141, b"")


def test_check_says_that_the_instance_comes_first(cli):
    run = cli("check", "mine.proof", "coins:n=4")
    assert run.status == 2 and "comes first" in run.err
