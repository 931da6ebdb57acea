"""`check` as a user meets it: files that fail, limits, strategies, witnesses, and what it imports."""

import copy
import dataclasses
import inspect
import json
import math
import random
import signal
import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import brute
import pytest
from damage import damage
from helpers import goal_of, instance_of

import gicsolve
from gicsolve import Goal, Limits
from gicsolve._measures.catalogue import MEASURES

STORED = Path(__file__).parent.parent / "stored" / "0.1.0-c299548"


@pytest.fixture
def proof(tmp_path):
    gicsolve.solve("warmuth", proof=tmp_path / "proof.jsonl")
    return tmp_path / "proof.jsonl"


@pytest.fixture
def save(tmp_path):
    def call(data):
        path = tmp_path / "saved.json"
        path.unlink(missing_ok=True)
        path.write_bytes(data if isinstance(data, bytes) else json.dumps(data, indent=1).encode())
        return path

    return call


def test_the_command_says_what_was_proved(cli, proof):
    run = cli("check", "warmuth", proof)
    assert (run.status, run.out) == (0, "Verified: the cost complexity is 4 (goal: concept).\n")
    data = cli("check", "warmuth", proof, "--json", "--goal", "concept").json
    expected = {"format": "gicsolve-verdict/1", "status": "verified", "kind": "proof", "value": "4", "given": {}}
    assert expected.items() <= data.items()
    assert cli("gic", "intervals:n=8", "--delta", "1/4", "--proof", proof).status == 0
    assert cli("check", "intervals:n=8", proof).out == "Verified: GPIC is 2 (goal: δ = 1/4).\n"


def test_a_verdict_is_immutable(proof):
    verdict = gicsolve.check("warmuth", proof)
    with pytest.raises(dataclasses.FrozenInstanceError):
        verdict.upper_bound = 3
    with pytest.raises(TypeError):
        verdict.given["first"] = "x1"


def test_every_truncation_fails(proof, save):
    for function in (gicsolve.solve, gicsolve.gic):
        function("warmuth", proof=proof)
        data, instance = proof.read_bytes(), gicsolve.load("warmuth")
        cuts = {*range(0, len(data) - 1, 13), *(i + 1 for i, byte in enumerate(data[:-1]) if byte == 10), len(data) - 2}
        for cut in cuts:
            verdict = gicsolve.check(instance, save(data[:cut]))
            assert (verdict.status, verdict.value, verdict.lower_bound, bool(verdict)) == (
                "rejected",
                None,
                None,
                False,
            )


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        (b"proof/1", b"proof/2", "line 1: the format is 'gicsolve-proof/2'"),
        (b'"unit":"1"', b'"unit":"2"', "line 1: the unit"),
        (b'"kind":"concept"', b'"kind":"radius"', 'line 1: "goal" is malformed'),
        (b'"kind":"concept"', b'"kind":"class"', "needs classes"),
        (b"cost_complexity", b"vc", "no proofs of 'vc'"),
        (b'"lower_bound":"4"', b'"lower_bound":"5"', "but checking gives 4"),
        (b'"upper_bound":"4"', b'"upper_bound":"3"', "but checking gives 4"),
        (b'{"conclusion"', b'[]\n{"conclusion"', "expected a JSON object"),
        (b'{"conclusion"', b"\xff\xfe\xfd\n", "not JSON text"),
        (b'{"conclusion"', b"[" * 100_000, "nested too deeply"),
        (b'"bound":', b'"bound":' + b"9" * 5000, "too long"),
        (b'"bound":', b'"bound":' + b"9" * 4000, "absurdly large"),
    ],
    ids=range(12),
)
def test_a_failure_names_its_line_and_cause(old, new, cause, cli, proof, save):
    run = cli("check", "warmuth", save(proof.read_bytes().replace(old, new)))
    assert run.status == 1 and run.out.startswith("Not verified: ") and ", line " in run.out and cause in run.out


def test_foreign_proofs_and_trailing_lines_fail(cli, proof, save):
    data = proof.read_bytes()
    for arguments, cause in (
        (["cube:n=4", proof], "another instance"),
        (["warmuth", proof, "--without", "x1"], "another instance"),
        (["warmuth", proof, "--delta", "1/2"], "another was asked for"),
        (["warmuth", save(data + b"{}\n")], f"line {len(data.splitlines()) + 1}: something follows the conclusion"),
    ):
        run = cli("check", *arguments)
        assert run.status == 1 and cause in run.out
    assert cli("check", "warmuth", save(data.replace(b"\n", b"\r\n") + b"\r\n")).status == 0
    assert cli("check", "warmuth", save({"concepts": ["a"]})).status == 1
    assert (
        cli("check", "warmuth", proof.with_name("absent")).status == cli("check", "warmuth", proof.parent).status == 2
    )


def test_a_limit_is_no_pass(cli, proof, save, monkeypatch):
    assert cli("check", "warmuth", proof, "--time-limit", 0).status == 3
    statuses = [gicsolve.check("warmuth", proof, limits=Limits(node_limit=nodes)).status for nodes in range(60)]
    assert statuses == sorted(statuses) and set(statuses) == {"limit", "verified"}
    padded = save(proof.read_bytes().replace(b'{"conclusion"', b" " * 100_000 + b'{"conclusion"'))
    run = cli("check", "warmuth", padded, "--memory-limit", 1)
    assert run.status == 3 and "memory limit" in run.out
    monkeypatch.setattr("gicsolve._check.cost.require_numbers", lambda *_, **__: None)
    monkeypatch.setattr("gicsolve._check.cost.check_split", lambda *_: signal.raise_signal(signal.SIGINT))
    monkeypatch.setattr("gicsolve._check.cost.check_oracle", lambda *_: signal.raise_signal(signal.SIGINT))
    monkeypatch.setattr("gicsolve._check.cost.Position.is_too_hard", lambda *_: not signal.raise_signal(signal.SIGINT))
    assert cli("check", "warmuth", proof).status == 130


def test_a_file_too_deep_for_python_gets_a_verdict(save):
    instance = gicsolve.load("singletons:n=130")
    result = gicsolve.pac("singletons:n=2", epsilon="1/999", delta="1/999").to_json()
    result |= {"concepts": 130, "lower_bound": "129", "upper_bound": "129", "value": "129"}
    result["masses"] = dict.fromkeys(instance.points, "1/130")
    result["worlds"] = [{"target": name, "weight": 1} for name in instance.concepts[-2:]]
    usual_depth = sys.getrecursionlimit()
    sys.setrecursionlimit(len(inspect.stack(0)) + 100)
    try:
        verdict = gicsolve.check(instance, save(result))
    finally:
        sys.setrecursionlimit(usual_depth)
    assert (verdict.status, verdict.stopped_by) == ("limit", "size")


@pytest.mark.parametrize("name", ["teaching", "recursive-teaching"])
def test_a_teaching_run_checks_wherever_it_stops(save, name):
    statuses = set()
    for nodes in range(25):
        result = gicsolve.measure(name, "cube:n=3", limits=Limits(node_limit=nodes))
        if "teaching_sets" in result.witness or result.upper_bound == math.inf:
            continue
        statuses.add(result.status)
        data = result.to_json()
        verdict = gicsolve.check("cube:n=3", save(data))
        assert verdict.status == "verified" and (verdict.lower_bound, verdict.upper_bound) == (0, 3)
        assert "witness" in verdict.unchecked
        too_low = data | {"status": "optimal", "value": "2", "lower_bound": "2", "upper_bound": "2"}
        assert "holds no witness" in gicsolve.check("cube:n=3", save(too_low)).message
    assert "optimal" in statuses


def test_a_stopped_budgeted_cost_is_said_to_have_no_witness(save):
    result = gicsolve.measure("budgeted", "warmuth", delta="1/3", limits=Limits(node_limit=0))
    assert "holds no witness" in gicsolve.check("warmuth", save(result.to_json())).message


def test_checking_imports_no_solver():
    script = f"""
import pathlib, sys
from gicsolve._cli.main import run
folder = pathlib.Path({str(STORED)!r})
for path in [*folder.glob("answers.*.json*"), *folder.glob("gic.*")]:
    assert run(["check", str(folder / "by-answer.json"), str(path)]) == 0
print(*sys.modules)
"""
    out = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True, encoding="utf-8").stdout
    modules = set(out.splitlines()[-1].split()) - {"gicsolve._solve", "gicsolve._solve.options"}  # only declarations
    assert "Verified" in out and "gicsolve._check.gic" in modules
    banned = ("._solve", "._gic", "_kernel", "_measures", "_learners", "_research", "ortools", "pysat")
    assert not [name for name in modules if any(word in name for word in banned)]


def test_a_hand_written_strategy_is_priced(cli, save):
    nodes = [{"query": f"x{x}", "answers": {"0": x, "1": 3}} for x in (1, 2, 3)] + [{}]
    run = cli("check", "thresholds:n=3", save({"root": 0, "nodes": nodes}))
    assert run.status == 0
    assert run.out.splitlines() == [
        "Verified: the cost complexity is at most 3 (goal: concept).",
        "The strategy always finishes, for 3 at worst and 9/4 = 2.25 on average.",
        "A strategy proves one side only.",
    ]
    data = cli("check", "thresholds:n=3", save({"root": 0, "nodes": nodes}), "--json").json
    assert (data["value"], data["lower_bound"], sorted(data["costs"].values())) == (None, "0", ["1", "2", "3", "3"])
    assert gicsolve.check("thresholds:n=3", save({"root": 1, "nodes": nodes}), goal=Goal(delta="1/4")).upper_bound == 2
    for last, cause in (
        ([{"query": "x3", "answers": {"0": 0, "1": 3}}, {}], "cycle"),
        ([{"query": "x3", "answers": {"0": 3}}, {}], "no branch"),
        ([{"query": "x9", "answers": {}}, {}], "unknown query"),
        ([{}, {}], "unfinished"),
        ([nodes[2], {"concepts": ["nobody"]}], "does not name"),
    ):
        run = cli("check", "thresholds:n=3", save({"root": 0, "nodes": nodes[:2] + last}))
        assert run.status == 1 and cause in run.out


def test_results_of_solve_and_gic(cli, save):
    result = cli("solve", "warmuth", "--json").json
    verdict = gicsolve.check("warmuth", save(result))
    assert (verdict.kind, verdict.lower_bound, verdict.upper_bound) == ("strategy", 0, 4)
    assert gicsolve.check("warmuth", save(json.dumps(result).encode("utf-16")))
    assert not gicsolve.check("warmuth", save(result | {"upper_bound": "3"}))
    assert not gicsolve.check("warmuth", save(result | {"average_cost": "1"}))
    assert gicsolve.check("look-alikes", save(cli("solve", "look-alikes", "--json").json)).value == math.inf
    result = cli("gic", "warmuth", "--json").json
    verdict = gicsolve.check("warmuth", save(result))
    assert (verdict.quantity, verdict.upper_bound) == ("certificate", 3) and "GIC from neither" in verdict.message
    assert not gicsolve.check("warmuth", save(result | {"certificate": result["certificate"][1:]}))
    assert not gicsolve.check("warmuth", save(result | {"lower_bound": "4"}))
    assert "pool" in gicsolve.check("warmuth", save(cli("gic", "warmuth", "--pool-size", 3, "--json").json)).message


@pytest.mark.parametrize(
    ("line", "edit"),
    [
        *(
            (line, {"value": "2"})
            for line in ("solve warmuth", "gic warmuth", "measure star warmuth", "solve look-alikes")
        ),
        *((line, {"goal": None}) for line in ("solve warmuth", "gic warmuth", "measure teaching warmuth")),
        ("measure vc warmuth", {"goal": {"kind": "concept", "allow_ambiguous": False}}),
        ("measure vc warmuth", {"upper_bound": "1"}),
        ("measure vc warmuth", {"unsplittable": []}),
        ("solve warmuth", {"lower_bound": "5"}),
        ("solve warmuth", {"lower_bound": "3"}),
        ("solve warmuth", {"status": "limit"}),
        ("solve warmuth", {"stopped_by": "time"}),
        ("solve warmuth", {"ratio_learner_cost": "3"}),
        ("solve look-alikes", {"upper_bound": "7"}),
        ("solve look-alikes", {"inseparable_count": 99}),
        ("solve look-alikes", {"inseparable": [["a", "b"]]}),
        ("solve look-alikes --allow-ambiguous", {"ambiguous": []}),
    ],
)
def test_every_claim_of_a_result_is_compared(line, edit, cli, save):
    result = cli(*line.split(), "--json").json
    source = "warmuth" if "warmuth" in line else "look-alikes"
    assert gicsolve.check(source, save(result))
    edited = {key: value for key, value in (result | edit).items() if value is not None}
    assert gicsolve.check(source, save(edited)).status == "rejected"


def test_a_goal_option_is_never_ignored(cli, save):
    for line, fitting in (
        ("vc", []),
        ("packing --radius 1/5", ["--radius 1/5"]),
        ("budgeted --delta 1/5", ["--delta 1/5", "--goal concept"]),
        ("teaching", ["--goal concept"]),
    ):
        path = save(cli("measure", *line.split(), "warmuth", "--json").json)
        for options in ("--goal concept", "--radius 1/5", "--radius 2/5", "--delta 1/5", "--allow-ambiguous"):
            assert cli("check", "warmuth", path, *options.split()).status == (options not in fitting), (line, options)
        assert cli("check", "warmuth", path, "--goal", "class").status == 2


@pytest.mark.parametrize("name", MEASURES)
def test_witnesses_check_and_damaged_ones_prove_nothing_false(name, save, monkeypatch):
    verified = rejected = 0
    for seed in range(24):
        rng = random.Random(seed)
        case = brute.random_case(rng, 7, 4)
        noise = tuple(Fraction(rng.randint(0, 1), 20) + y * Fraction(19, 20) for y in case.rows[0])
        instance = dataclasses.replace(instance_of(case), noise=noise)
        options = {"radius": Fraction(rng.randint(1, 4), 6), "tau": Fraction(rng.randint(0, 3), 4), "delta": "1/4"}
        options = {key: value for key, value in options.items() if key in MEASURES[name].options}
        try:
            result = gicsolve.measure(name, instance, goal=goal_of(case), **options)
        except gicsolve.UnsupportedError:
            continue
        data = result.to_json()
        verdict = gicsolve.check(instance, save(data))
        assert verdict and result.value in (verdict.lower_bound, verdict.upper_bound), verdict.message
        assert ("one side only" in verdict.message) == (verdict.value is None)
        assert not gicsolve.check(instance, save(data | {"lower_bound": "99", "upper_bound": "99"}))
        verified += 1
        with monkeypatch.context() as patch:
            patch.setattr("gicsolve._check.results.result.require_numbers", lambda *_, **__: None)
            for _ in range(10):
                damaged = copy.deepcopy(data)
                damage(damaged["witness"] or damaged, rng)
                found = gicsolve.check(instance, save(damaged))
                rejected += not found
                if found and (found.given, found.goal) == (verdict.given, verdict.goal):
                    assert found.lower_bound <= result.value <= found.upper_bound
    assert verified >= 8 and rejected >= 30
