"""A researcher's own families, quantities, learners and claims, in sweeps and verifications."""

import importlib
import json
import math
import os
import subprocess
import sys
import threading
from fractions import Fraction
from functools import cache, partial

import numpy as np
import pytest

import gicsolve
from gicsolve import Claim, Goal, InputError, Limits, UnsupportedError
from gicsolve._research.digest import digest

HERE = Limits(threads=1)


def sweep(*arguments, **options):
    return gicsolve.sweep(*arguments, **{"limits": HERE} | options)


def values(result, heading):
    return [row.cells[heading].value for row in result.rows]


def guessing(n, answers="two"):
    sign = (lambda s, g: s <= g) if answers == "two" else (lambda s, g: (s > g) - (s < g))
    return gicsolve.from_function(range(n), range(n), sign)


def in_order(space):
    return space.queries[0]


@pytest.mark.parametrize("threads", [1, 2])
def test_a_function_as_family_with_own_quantities(threads):
    columns = {"cc": "cc", "twice n": lambda instance, n: 2 * n, "size": lambda i: len(i.concepts), "r": "size - slow"}
    result = sweep(
        guessing,
        columns,
        parameters={"n": np.array([3, 7]), "answers": ["two", "three"]},
        learners={"slow": lambda space: space.queries[0]},
        limits=Limits(threads=threads),
    )
    assert [row.instance for row in result.rows][:2] == ["guessing:n=3,answers=two", "guessing:n=3,answers=three"]
    assert result.table().splitlines()[0].split() == ["n", "answers", "cc", "twice", "n", "size", "r"]
    assert [values(result, heading) for heading in columns] == [[2, 1, 3, 2], [6, 6, 14, 14], [3, 3, 7, 7], [1] * 4]
    assert json.loads(json.dumps(result.to_json()))["rows"][0]["parameters"] == {"n": "3", "answers": "two"}


def test_what_a_quantity_may_return():
    columns = {
        "result": gicsolve.solve,
        "open": lambda i: gicsolve.solve(i, limits=Limits(node_limit=0, threads=1)),
        "learnt": partial(gicsolve.learn, in_order),
        "flag": lambda i: np.bool_(True),
        "rounded": lambda i: math.log2(3),
        "whole": lambda i: np.float64(2),
        "sum": "whole + flag",
        "unsafe": "rounded + 1",
        "text": lambda i: "3",
        "broken": lambda i: 1 / 0,
        "absent": partial(gicsolve.measure, "risk"),
    }
    goal = Goal(delta="1/9")
    cells = sweep("intervals:n=9,k=3", columns, goal=goal).rows[0].cells
    assert cells["result"].value == gicsolve.solve("intervals:n=9,k=3", goal=goal).value
    assert cells["result"].value < cells["open"].upper_bound and cells["open"].stopped_by == "nodes"
    assert cells["learnt"].value == gicsolve.learn(in_order, "intervals:n=9,k=3", goal=goal).value
    assert [cells[key].value for key in ("flag", "rounded", "whole", "sum")] == [True, math.log2(3), 2, 3]
    statuses = [cells[key].status for key in ("unsafe", "text", "broken", "absent")]
    assert statuses == ["undecided", "error", "error", "not_applicable"] and "ZeroDivisionError" in cells["broken"].note


def test_a_failing_family_is_a_row_and_a_lone_learner_a_column():
    result = sweep(lambda n: f"thresholds:n={6 // n}", "cc", parameters={"n": [0, 1]}, learners=in_order)
    assert [row.status for row in result.rows] == ["error", "optimal"] and values(result, "in_order") == [None, 6]


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        (guessing, {}, "do not fit guessing: missing a required argument: 'n'"),
        (guessing, {"parameters": {"n": 2, "m": 2}}, "unexpected keyword argument 'm'"),
        (guessing, {"parameters": {"n": range(10**9)}}, "too large"),
        (guessing, {"parameters": {"n": 2, "answers": "two"}, "against": "answers", "plot": "p.svg"}, "is a number"),
        ("cube:n=1", {"against": "n"}, "against: it needs plot"),
        ("cube:n=1", {"parameters": {"n": 2}}, "a family that is a function"),
        ("cube:n=1", {"compute": [lambda i: 1]}, "has no name"),
        ("cube:n=1", {"learners": {"n": in_order}}, "name is taken"),
        (lambda size: "cube:n=1", {"parameters": {"size": 2}, "compute": "size"}, "both a quantity and a parameter"),
        ("cube:n=1", {"learners": "halving"}, "expected a policy"),
        ("cube:n=1", {"compute": {"x": partial(max, threading.Lock())}, "limits": Limits(threads=2)}, "cannot be sent"),
        ("cube:n=1", {"pivot": "d"}, "unknown parameter 'd'"),
        (["cube:n=1", "warmuth"], {"pivot": "n"}, "not every instance"),
        ("cube:n=1", {"pivot": "n", "tally": True}, "exclude each other"),
        ("cube:n=1", {"math": True}, "only for a table in LaTeX"),
    ],
)
def test_bad_families_and_functions_are_refused(source, options, message):
    with pytest.raises(gicsolve.GicsolveError, match=message):
        sweep(source, **options)


SCRIPT = """
import gicsolve
OFFSET = {offset}
def helper(count): return count {sign} OFFSET
def size(instance): return helper(len(instance.concepts)) if instance.name not in {{"a", "b", "c"}} else 0.5
result = gicsolve.sweep(lambda n: f"cube:n={{n}}", [size], parameters={{"n": [2]}}, save="s")
print(result.resumed, result.rows[0].cells["size"].value)
"""


def test_a_script_resumes_until_its_function_changes(tmp_path):
    def run(seed, top="", **fields):
        (tmp_path / "script.py").write_text(top + SCRIPT.format(**fields))
        environment = os.environ | {"PYTHONHASHSEED": str(seed)}
        return subprocess.check_output([sys.executable, "script.py"], cwd=tmp_path, env=environment, text=True).split()

    assert run(1, offset=1, sign="+") == ["0", "5"]
    assert run(2, "\n\n# moved down", offset=1, sign="+") == ["1", "5"]
    assert run(3, offset=1, sign="-") == ["0", "3"]


def test_the_digest_follows_what_a_function_reads():
    def made(step, default, body):
        names = {"cache": cache}
        exec(f"class Box:\n def get(self): return {body}\n@cache\ndef inner(x={default}): return Box().get()", names)
        exec(f"STEP = {step}\ndef outer(): return [inner() + STEP + outer() for _ in '']", names)
        names["Box"].__module__ = "__main__"
        return digest(partial(names["outer"]))

    assert made(1, 1, 1) == made(1, 1, 1) and len({made(1, 1, 1), made(2, 1, 1), made(1, 2, 1), made(1, 1, 2)}) == 4
    lock = threading.Lock()
    assert digest(lambda: lock) != digest(lambda: lock)


def test_saved_rows_know_their_prices_and_kinds_of_value(tmp_path):
    def run(**reading):
        columns = {"cc": "cc", "flag": lambda i: False, "x": lambda i: 0.5, "low": lambda i: -math.inf}
        return sweep("cube:n=1", columns, save=tmp_path / "s", **reading)

    setups = [{"name": "s", "cost": 2, "queries": ["x1"]}]
    readings = [{}, {"answer_costs": {"x1": {"1": 5}}}, {"target_costs": {"x1": {"1": 7}}}, {"setups": setups}]
    first, again = ([run(**reading) for reading in readings] for _ in range(2))
    assert [(each.resumed, *values(each, "cc")) for each in first] == [(0, 1), (0, 5), (0, 7), (0, 3)]
    assert [each.table() for each in first] == [each.table() for each in again] and all(each.resumed for each in again)


def test_an_own_name_hides_a_saved_built_in(tmp_path):
    runs = (
        sweep("thresholds:n=7", "ratio", learners=own, save=tmp_path / "s") for own in (None, {"ratio": in_order}, None)
    )
    assert [(run.resumed, *values(run, "ratio")) for run in runs] == [(0, 3), (0, 7), (1, 3)]


def test_averages_and_sizes_in_expressions():
    priors = {"t0": 8, "t1": 4, "t2": 2, "t3": 2}  # Huffman's code has the lengths 1, 2, 3 and 3
    row = sweep("thresholds:n=3", "average, average(cap=cc), average(cap=1), size", priors=priors).rows[0]
    assert [cell.value for cell in row.cells.values()] == [Fraction(7, 4), 2, math.inf, 3]


def test_pivot_and_mathematics(cli, tmp_path):
    result = sweep(["subsets:n=2..3,d=1", "subsets:n=3,d=2"], ["concepts", "$f_{n,d}$ in 5%: n^d / 2"], pivot="d")
    assert result.table("csv").splitlines()[1:] == ["2,3,,1,", "3,4,7,3/2,9/2"]
    assert r"$n$ & $|C|$, $d = 1$ & $|C|$, $d = 2$ & $f_{n,d}$ in 5\%, $d = 1$" in result.table("latex", math=True)
    assert "$" not in result.table("latex").replace(r"\$", "") and len(result.table("jsonl").splitlines()) == 3
    lines = sweep(["cube:n=1..2", "intervals:n=2,k=3"], "concepts").table("csv", pivot="n").splitlines()
    assert lines == ["instance,k,n = 1,n = 2", "cube,,2,4", "intervals,3,,3"]
    output = tmp_path / "t.tex"
    run = cli("sweep", "cube:n=1..2", "-c", "-(cc-1)^2,fixed-set", "--math", "-o", output, "--threads", 1)
    assert run.status == 0 and r"$-(\mathrm{CC} - 1)^{2}$ & $\mathrm{fixed\_set}$" in output.read_text()
    assert cli("sweep", "cube:n=1", "--math").status == cli("sweep", "cube:n=1", "--pivot", "n", "--json").status == 2


def test_notebooks_show_tables_and_keep_text_as_text():
    instance = gicsolve.from_sets([{1}, {2}], name="<b>$x$")
    for record in (sweep(instance, {"<i>": "cc"}), gicsolve.report(instance)):
        html = record._repr_html_()
        assert "<table" in html and "&lt;b&gt;" in html and "<b>" not in html and "<i>" not in html
    assert ">n = 2</th>" in sweep("cube:n=1..2", "cc", pivot="n")._repr_html_()


@pytest.mark.parametrize(
    ("line", "labels"),
    [
        ("sweep cube:n=1..2 -c cc --threads 1", ("n", "cc")),
        ("sweep warmuth --threads 1", ("instance", "cc, gic")),
        ("verify cube:n=1", ("cost", "instance")),
    ],
)
def test_plots_label_both_axes_and_hold_no_type_3_font(line, labels, cli, tmp_path, monkeypatch):
    figure = pytest.importorskip("matplotlib.figure").Figure
    drawn, save = [], figure.savefig
    monkeypatch.setattr(figure, "savefig", lambda self, *a, **k: (drawn.extend(self.axes), save(self, *a, **k)))
    assert cli(*line.split(), "--plot", tmp_path / "p.pdf").status == 0
    assert (drawn[0].get_xlabel(), drawn[0].get_ylabel()) == labels
    assert b"/Type3" not in (data := (tmp_path / "p.pdf").read_bytes()) and b"/FontFile2" in data


def test_a_claim_reads_the_size_and_the_randomized_cost():
    value = gicsolve.Goal("class")
    claim = Claim("majority", lambda f: f.under(value).measure("randomized"), "<=", lambda f: f.under(value).size)
    assert gicsolve.verify("boolean:table=00010111", claims=claim).checks[0].slack == 5 - Fraction(8, 3)


def test_a_policy_given_as_a_quantity_is_pointed_to_its_place():
    assert "a policy goes in `learners`" in sweep("cube:n=2", [in_order]).rows[0].cells["in_order"].note


def test_verify_takes_the_sources_of_a_sweep(cli):
    checks = cli("verify", "thresholds:n=2..4", "classes:points=2", "--claim", "gic-below-cc", "--json").json["checks"]
    assert [check["instance"] for check in checks][2:5] == ["thresholds:n=4", "00", "00 01"] and len(checks) == 3 + 5
    claim = Claim("small", lambda f: f.cc, "<=", lambda f: 2)
    checks = gicsolve.verify(guessing, parameters={"n": [4, 5]}, claims=claim).checks
    assert [(c.instance, c.status) for c in checks] == [("guessing:n=4", "holds"), ("guessing:n=5", "violated")]


def test_queries_are_added_to_any_class():
    rows = {"a": [1, 0, 0], "b": [0, 1, 0], "c": [0, 0, 1], "d": [0, 0, 0]}
    added = [{"type": "equivalence", "cost": 2}, {"type": "positive_example", "cost": "1/2", "subsets": "all"}]
    written = gicsolve.load({"format": "gicsolve/1", "concepts": rows, "queries": [{"type": "membership"}, *added]})
    function = gicsolve.from_function(rows, ["x1", "x2", "x3"], lambda h, x: bool(rows[h][int(x[1]) - 1]))
    table = gicsolve.from_table({h: {f"x{x + 1}": ("no", "yes")[b] for x, b in enumerate(r)} for h, r in rows.items()})
    for source in (function, table):
        instance = gicsolve.load(source, add_queries=added)
        assert instance.queries[3:] == written.queries[3:] and gicsolve.solve(instance).value == Fraction(1, 2)
        assert gicsolve.load(json.loads(gicsolve.export(instance))) == instance
    for source, query, message in (
        ("coins:n=3", "equivalence", "needs labels"),
        ("mastermind:pegs=2,colours=2", "positive_example", "needs labels 0 and 1"),
        ("singletons:n=60", {"type": "equivalence", "proper": False}, "too large"),
        ("cube:n=1", "equivalent", "did you mean 'equivalence'"),
    ):
        with pytest.raises(InputError, match=f"add_queries.*{message}"):
            gicsolve.load(source, add_queries=[query])


def test_a_policy_reads_labels():
    def guess_the_first(space):
        labels = space.labels(space.concepts[0])
        assert "".join(labels.values()) == space.concepts[0]
        return f"equivalent({space.concepts[0]})"

    assert gicsolve.learn(guess_the_first, gicsolve.load("cube:n=3", add_queries=["equivalence"])).value == 3
    with pytest.raises(UnsupportedError, match="needs labels"):
        gicsolve.learn(guess_the_first, "coins:n=3")


def test_the_digest_follows_the_files_and_modules_that_a_function_names(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    source, data = tmp_path / "my_helpers.py", tmp_path / "weights.txt"
    source.write_text("def weight(): return 1\n")
    data.write_text("1")
    helpers = importlib.import_module("my_helpers")
    monkeypatch.delitem(sys.modules, "my_helpers")

    def quantity(instance):
        return helpers.weight() + int(data.read_text())

    first = digest(quantity)
    assert digest(quantity) == first
    data.write_text("2")
    second = digest(quantity)
    source.write_text("def weight(): return 2\n")
    assert len({first, second, digest(quantity)}) == 3


def test_a_claim_may_compute_with_numpy_integers():
    def most_ones(facts):
        return facts.instance.label_array.sum(axis=1).max()

    claim = gicsolve.Claim("ones", lambda f: f.log2(most_ones(f)), "<=", most_ones)
    (check,) = gicsolve.verify("intervals:n=4", claims=[claim]).checks
    assert (check.status, check.left, check.right, check.slack) == ("holds", 2, 4, 2)


def test_a_printed_result_is_the_commands_text(cli):
    one_core = gicsolve.Limits(threads=1)
    printed = {
        ("learn", "ratio", "greedy-trap"): gicsolve.learn("ratio", "greedy-trap"),
        ("learn", "all", "greedy-trap"): gicsolve.learn("all", "greedy-trap"),
        ("report", "greedy-trap"): gicsolve.report("greedy-trap"),
        ("sweep", "cube:n=1..2", "--threads", "1"): gicsolve.sweep("cube:n=1..2", limits=one_core),
        ("hunt", "cc <= gic", "--points", "2", "--threads", "1"): gicsolve.hunt("cc <= gic", points=2, limits=one_core),
    }
    for arguments, result in printed.items():
        assert cli(*arguments).out.splitlines()[:4] == str(result).splitlines()[:4]  # later lines may name flags
