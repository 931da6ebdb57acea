import csv
import io
import json
import shutil
import subprocess
import threading
from collections import Counter
from fractions import Fraction
from xml.etree import ElementTree

import pytest

import gicsolve
from gicsolve import Goal, Limits
from gicsolve._research.claims.scope import Scope

HERE = Limits(threads=1)
HARD = "random:concepts=300,points=150,density=0.05"


def sweep(sources, compute="cc", **options):
    return gicsolve.sweep(sources, compute, **{"limits": HERE} | options)


def values(result):
    return [tuple(cell.value for cell in row.cells.values()) for row in result.rows]


@pytest.fixture
def computed(monkeypatch):
    """The quantities that were really computed, in order."""
    calls, compute = [], Scope._compute
    monkeypatch.setattr(
        Scope, "_compute", lambda self, term, *rest: calls.append(str(term)) or compute(self, term, *rest)
    )
    return calls


@pytest.fixture
def folder(tmp_path):
    path = tmp_path / "tables"
    path.mkdir()
    (path / "t2.csv").write_text("name,a,b\nant,0,0\nbee,0,1\ncat,1,1\n")
    (path / "t10.json").write_text(gicsolve.export("warmuth"))
    (path / "README.md").write_text("Not an instance.")
    return path


def test_ranges_and_lists():
    result = sweep(["intervals:k=3,inf,n=8..12:4", "cube:n=1..9:x3,2", "cube:n=3"], "n")
    assert [row.instance for row in result.rows] == [
        *(f"intervals:n={n},k={k}" for n in (8, 12) for k in (3, "inf")),
        *(f"cube:n={n}" for n in (1, 3, 9, 2)),
    ]
    result = sweep("random:concepts=4,points=3,density=0.1..0.3:0.1", "density")
    assert values(result) == [(Fraction(tenths, 10),) for tenths in (1, 2, 3)]


def test_values_on_two_processes():
    result = sweep(["intervals:n=8,k=3", "intervals:n=12..16:4,k=4"], "cc, gic, cc - k", limits=Limits(threads=2))
    assert values(result) == [(6, 4, 3), (9, 5, 5), (10, 5, 6)]
    assert result.status == "optimal" and result.to_json()["rows"][0]["cells"]["gic"]["value"] == "4"


def test_the_census_lists_each_class_once(cli):
    run = cli("sweep", "classes:points=1..4", "-c", "points", "--tally", "--format", "csv", "--threads", 1)
    assert run.out == "points,count\n1,2\n2,5\n3,21\n4,401\n"
    result = sweep("classes:points=3", "cc, vc")
    counts = [json.loads(line)["count"] for line in result.table("jsonl", tally=True).splitlines()]
    assert counts == [count for _, count in sorted(Counter(values(result)).items())]


def test_a_failure_or_a_limit_is_a_row(cli, folder):
    (folder / "broken.json").write_text("{")
    run = cli("sweep", folder, HARD, "cube:n=64", "greedy-trap", "-c", "cc,vc,2*cc", "--time-limit", 0.1, "--json")
    rows = run.json["rows"]
    assert [row["instance"].rpartition("/")[2] for row in rows[:3]] == ["broken.json", "t2.csv", "t10.json"]
    assert [row["status"] for row in rows] == ["error", "optimal", "optimal", "limit", "error", "optimal"]
    assert run.status == 2 and "broken.json" in run.err and "too large" in run.err
    assert rows[1]["notes"] and rows[1]["notes"][0] in run.err
    open_cell = rows[3]["cells"]["cc"]
    assert open_cell["value"] is None and int(open_cell["lower_bound"]) < int(open_cell["upper_bound"])
    assert rows[3]["cells"]["2*cc"]["status"] == "limit" and rows[5]["cells"]["vc"]["status"] == "not_applicable"
    assert cli("sweep", HARD, "-c", "cc", "--time-limit", 0, "--threads", 1).status == 3


def test_a_fault_is_a_row_and_is_tried_again(monkeypatch, cli, tmp_path):
    def fail(*_, **__):
        raise OverflowError

    arguments = ["sweep", "cube:n=1..2", "-c", "gic, cc", "--save", tmp_path / "s", "--threads", 1, "--format", "csv"]
    with monkeypatch.context() as patch:
        patch.setattr("gicsolve._measures.quantities.identification_cost", fail)
        run = cli(*arguments)
    assert run.status == 70 and "cube:n=2,2,,2,fault,OverflowError" in run.out
    assert "cube:n=2,2,2,2,optimal" in cli(*arguments).out


def test_a_rerun_computes_only_what_is_new(tmp_path, computed):
    first = sweep("thresholds:n=1..3", "cc", save=tmp_path / "s")
    again = sweep("thresholds:n=1..3", "cc", save=tmp_path / "s")
    assert again == first and (first.resumed, again.resumed, computed) == (0, 3, ["cc"] * 3)
    wider = sweep("thresholds:n=3..4", "cc - gic", save=tmp_path / "s")
    assert computed[3:] == ["gic", "cc", "gic"] and values(wider) == [(0,), (1,)]


def test_a_rerun_drops_what_no_longer_applies(folder, tmp_path):
    table, costs, save = folder / "t2.csv", tmp_path / "costs.csv", tmp_path / "s"
    assert values(sweep(table, save=save)) == [(2,)]
    assert values(sweep(table, save=save, goal=Goal(delta="1/2"))) == [(1,)]
    assert values(sweep(table, save=save, known={"a": 1})) == [(0,)]
    for price in (5, 6):
        costs.write_text(f"a,{price}\nb,1\n")
        assert values(sweep(table, save=save, costs=costs)) == [(price + 1,)]
    assert sweep(table, save=save).resumed == 1
    table.write_text("name,a,b\nant,0,0\nbee,0,1\ncat,1,2\n")
    assert values(sweep(table, save=save)) == [(1,)]
    assert values(sweep("cube:n=2", save=save)) == [(2,)]
    assert values(sweep("cube:n=2", save=save, costs={"x1": 3, "x2": 1})) == [(4,)]


def test_a_rerun_sees_that_only_the_chances_have_changed(tmp_path):
    table = tmp_path / "swab.csv"
    for percent, resumed in ((90, 0), (80, 0), (90, 1)):
        table.write_text(f"name,swab\nflu,{percent}\ncold,{100 - percent}\n")
        result = sweep(table, "error(cap=1)", chances=True, save=tmp_path / "s")
        assert (values(result), result.resumed) == ([(Fraction(100 - percent, 100),)], resumed)


def test_a_game_with_too_many_queries_to_list_is_saved(tmp_path):
    def game(coins):
        return gicsolve.load(f"coins:n={coins}")

    for resumed in (0, 2):
        result = sweep(game, parameters={"coins": [39, 40]}, save=tmp_path / "s")
        assert (values(result), result.resumed) == ([(4,), (5,)], resumed)


def test_a_cost_that_a_tie_leaves_open_is_not_blamed_on_a_limit(cli, tmp_path):
    cost = "pac(epsilon=1/2, delta=1/4)"
    for summary in ("1 instance, 1 left open", "1 instance, 1 resumed, 1 left open"):
        run = cli("sweep", "cube:n=2", "-c", f"{cost}, 1 + {cost}", "--save", tmp_path / "s", "--threads", 1)
        assert run.status == 3 and summary in run.err
        assert run.out.splitlines()[1].split()[:3] == ["cube:n=2", "1..2", "undecided"] and "that tie" in run.out
    claim = gicsolve.Claim("cheap", lambda f: f.pac("1/2", "1/4"), "<=", lambda f: 1)
    (check,) = gicsolve.verify("cube:n=2", claims=claim).checks
    assert check.status == "undecided" and "that tie" in check.note


def test_open_rows_are_reused_only_under_limits_no_higher(tmp_path):
    def resumed(source, **limits):
        return sweep(source, save=tmp_path / "s", limits=Limits(threads=1, **limits)).resumed

    assert [resumed(HARD, time_limit=seconds) for seconds in (0.01, 0.01, 0.005, 0.02, 0.02)] == [0, 1, 1, 0, 1]
    assert resumed(HARD, time_limit=0.02, memory_limit=2000) == 0
    small = "intervals:n=12,k=4"
    assert sweep(small, save=tmp_path / "s", limits=Limits(threads=1, node_limit=1)).status == "limit"
    assert [resumed(small), resumed(small), resumed(small, node_limit=1)] == [0, 1, 1]
    assert values(sweep(small, save=tmp_path / "s", limits=Limits(threads=1, node_limit=1))) == [(9,)]


def test_a_file_cut_anywhere_loses_and_doubles_nothing(tmp_path):
    save = tmp_path / "s"
    whole = sweep("cube:n=1..2", "vc", save=save)
    data = save.read_bytes()
    ends = [place + 1 for place, byte in enumerate(data) if byte == ord("\n")]
    for size in {*range(0, len(data), 17), *(end + shift for end in ends for shift in (-1, 0, 1))}:
        save.write_bytes(data[:size])
        again = sweep("cube:n=1..2", "vc", save=save)
        assert again == whole and again.resumed == sum(end <= size for end in ends[1:])
        header, *lines = map(json.loads, save.read_text().splitlines())
        assert header == {"format": "gicsolve-sweep/1"}
        assert [line["instance"] for line in lines] == ["cube:n=1", "cube:n=2"]


def test_a_sweep_file_of_this_format_is_read(tmp_path, computed):
    line = {
        "instance": "cube:n=2",
        "key": "96f5ae340b30d4289ac0d0c6a171c8b4",
        "limits": {"seconds": None, "nodes": None, "memory": 1024},
        "quantities": {"cc": {"status": "optimal", "lower_bound": "2", "upper_bound": "2", "seconds": 0.5}},
    }
    (tmp_path / "s").write_text(f'{{"format": "gicsolve-sweep/1"}}\n{json.dumps(line)}\n')
    assert values(sweep("cube:n=2", save=tmp_path / "s")) == [(2,)] and not computed


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("my notes", "not a sweep file"),
        ('{"format": "gicsolve-sweep/2"}\n', "not a sweep file"),
        ('{"format": "gicsolve-sweep/1"}\n{"key": \n', "line 2: it is damaged"),
        ('{"format": "gicsolve-sweep/1"}\n\n[]\n', "line 3: it is damaged"),
    ],
)
def test_another_file_is_left_alone(tmp_path, text, message):
    (tmp_path / "s").write_text(text)
    with pytest.raises(gicsolve.InputError, match=message):
        sweep("cube:n=2", save=tmp_path / "s")
    assert (tmp_path / "s").read_text() == text


def test_two_sweeps_cannot_share_a_file(tmp_path):
    second = Limits(threads=1, progress=lambda *_: sweep("cube:n=1", save=tmp_path / "s"))
    with pytest.raises(gicsolve.InputError, match="another sweep is writing"):
        sweep("cube:n=1", save=tmp_path / "s", limits=second)


def test_an_interrupted_sweep_resumes_and_keeps_the_old_table(tmp_path):
    stop, output = threading.Event(), tmp_path / "out.csv"
    output.write_text("old")
    limits = Limits(threads=1, stop=stop, progress=lambda _, done, __: done == 2 and stop.set())
    cut = sweep("cube:n=1..4", output=output, limits=limits)
    assert (cut.status, len(cut.rows), cut.instances, output.read_text()) == ("interrupted", 2, 4, "old")
    assert sweep("cube:n=1..4", output=output).resumed == 2 and len(output.read_text().splitlines()) == 5


def test_a_folder_does_not_sweep_its_own_output(folder):
    for _ in range(2):
        result = sweep(folder, output=folder / "out.csv", save=folder / "saved")
        assert values(result) == [(2,), (4,)]


def test_a_sweep_prints_in_every_table_format():
    result = sweep("intervals:n=2..3,k=1/2", "cc, b: log2(n), cc < 1, 1 - n, -k")
    assert result.table().splitlines() == [
        "n   cc       b  cc < 1  1 - n    -k",
        "2  3/2       1   false     -1  -1/2",
        "3  5/2  ≈1.585   false     -2  -1/2",
    ]
    assert result.table("csv").splitlines() == [
        "instance,n,k,cc,b,cc < 1,1 - n,'-k,status,note",
        '"intervals:n=2,k=1/2",2,1/2,3/2,1,false,-1,\'-1/2,optimal,',
        '"intervals:n=3,k=1/2",3,1/2,5/2,1.584962500721156,false,-2,\'-1/2,optimal,',
    ]
    assert result.table("markdown").splitlines()[:2] == [r"| n | cc | b | cc \< 1 | 1 - n | -k |", "|---:" * 6 + "|"]
    assert r"3 & 5/2 & $\approx$1.585 & false & -2 & -1/2 \\" in result.table("latex")
    assert [json.loads(line) for line in result.table("jsonl").splitlines()] == result.to_json()["rows"]


def test_open_cells_show_their_bounds():
    result = sweep(["cube:n=2", HARD], limits=Limits(threads=1, time_limit=0.05))
    easy, hard = csv.DictReader(io.StringIO(result.table("csv")))
    assert (easy["cc"], hard["cc"], hard["status"]) == ("2", "", "limit")
    assert result.table().split()[-1] == f"{hard['cc lower_bound']}..{hard['cc upper_bound']}"


def test_names_stay_text(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = ["=1+1", "@a|b_$x$", "*[50%]\\&é\x1b"]
    for name in names:
        gicsolve.export("cube:n=2", name)
    result = sweep(names, "_$c$: cc", output="table.tex", plot="plot.svg")
    assert [line[0] for line in csv.reader(io.StringIO(result.table("csv")))][1:3] == ["'=1+1", "'@a|b_$x$"]
    assert r"| \@a\|b\_\$x\$ | 2 |" in result.table("markdown") and "\x1b" not in result.table()
    ElementTree.parse("plot.svg")
    assert "@a|b_$x$" in (tmp_path / "plot.svg").read_text() and "_$c$" in (tmp_path / "plot.svg").read_text()
    if shutil.which("pdflatex"):
        (tmp_path / "a.tex").write_text(
            r"\documentclass{article}\usepackage[T1]{fontenc}\begin{document}\input{table}\end{document}"
        )
        command = ["pdflatex", "-draftmode", "-interaction=batchmode", "-halt-on-error", "a.tex"]
        assert subprocess.run(command, capture_output=True, timeout=60).returncode == 0


@pytest.mark.parametrize(
    ("sources", "against", "texts"),
    [
        (["intervals:n=2..4,k=1,2"], None, ["cc, k=1", "points, k=2", "<!-- n -->"]),
        ([HARD, "cube:n=2"], "points", ["bounds, at a limit", "<!-- points -->"]),
        (["look-alikes", "cube:n=64"], None, ["infinite"]),
    ],
)
def test_a_plot_names_its_axes_and_curves(tmp_path, sources, against, texts):
    sweep(sources, "cc, points", plot=tmp_path / "p.svg", against=against, limits=Limits(threads=1, time_limit=0.1))
    assert [text for text in texts if text not in (tmp_path / "p.svg").read_text()] == []


def test_a_plot_of_many_columns_has_a_panel_for_each_group_and_one_legend(tmp_path):
    columns = {"first": "n", "second": "d", "third": "points", "fourth": "concepts"}
    sweep("subsets:n=2..4,d=1..2", columns, plot=tmp_path / "p.svg", limits=Limits(threads=1))
    drawn = (tmp_path / "p.svg").read_text()
    assert drawn.count('id="axes_') == 2 and "d=1" in drawn and "d=2" in drawn
    assert drawn.count("<!--  fourth -->") == 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["cubes:n=1..2"], "did you mean 'cube'"),
        (["cube:m=1"], "unknown parameter 'm'"),
        (["subsets:n=1..3"], "d is missing"),
        (["cube:1..3"], "expected NAME=VALUES"),
        (["cube:n=1,n=2"], "given twice"),
        (["cube:n=3..1"], "must rise"),
        (["cube:n=1..3:0"], "must rise"),
        (["cube:n=0..3:x2"], "must rise"),
        (["cube:n=1...3"], "is no range"),
        (["cube:n=a..b"], "not a finite number"),
        (["cube:n=1..1e12"], "too large"),
        (["subsets:n=1..1000,d=1..1000"], "too large"),
        (["cube:n=1..9:x1.0000001"], "at most 200 digits"),
        (["classes:points=5"], "from 1 to 4"),
        (["absent.csv"], "no such file"),
        (["."], "holds no instances"),
        (["cube:n=1", "-c", "cc + k"], "unknown name 'k'"),
        (["cube:n=1", "-c", ","], "nothing to compute"),
        (["cube:n=1", "-c", "a: cc, a: vc"], "two columns"),
        (["cube:n=1", "-o", "out.xls"], "must end in"),
        (["cube:n=1", "-o", "no/out.csv"], "folder does not exist"),
        (["cube:n=1", "-o", "a.csv", "--save", "a.csv"], "also given for --output"),
        (["cube:n=1", "--save", "."], "cannot write it"),
        (["cube:n=1", "--plot", "p.png", "--against", "nn"], "did you mean 'n'"),
        (["cube:n=1", "--scheduler", ""], "expected an address"),
    ],
)
def test_bad_sweeps_are_refused(cli, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    run = cli("sweep", *arguments)
    assert run.status == 2 and message in run.err and not run.out


def test_an_instance_is_never_overwritten(folder):
    with pytest.raises(gicsolve.InputError, match="is an input"):
        sweep(folder / "t2.csv", output=folder / "t2.csv")


def test_a_folder_may_hold_the_tables_of_sweeps(tmp_path):
    (tmp_path / "t.csv").write_text("name,legs\nhen,2\ncow,4\n")
    (tmp_path / "README").write_text("Animals.\n")
    for output in ("first.csv", "first.csv", "second.csv"):
        assert gicsolve.sweep(tmp_path, "cc", output=tmp_path / output, limits=Limits(threads=1)).instances == 1
