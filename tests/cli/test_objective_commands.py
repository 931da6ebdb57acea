"""Other objectives, prices and wrong answers as a user meets them: known values, commands, and refusals."""

import json
from fractions import Fraction
from math import inf

import pytest

import gicsolve
from gicsolve import Limits, _kernel

pytestmark = pytest.mark.skipif(_kernel.native is None, reason="no kernel was compiled")
HALVING = {f"t{h}": weight for h, weight in enumerate([64, 32, 16, 8, 4, 2, 1, 1])}
MAJORITY, AND_OF_ORS = "boolean:table=00010111", "boolean:table=0000011101110111"


def average(source, **options):
    return gicsolve.solve(source, minimize="average", **options)


def table(*rows, **more):
    concepts = {row: [None if cell == "?" else int(cell) for cell in row] for row in rows}
    return {"format": "gicsolve/1", "concepts": concepts, **more}


@pytest.mark.parametrize(
    ("source", "least", "randomized"),
    [
        ("warmuth", "17/5", "17/5"),
        ("intervals:n=4", "17/5", "4"),
        ("singletons:n=6", "10/3", "10/3"),
        ("thresholds:n=4", "12/5", "5/2"),
        (MAJORITY, "5/2", "8/3"),
        (AND_OF_ORS, "21/8", "3"),
    ],
)
def test_averages_and_randomized_costs(source, least, randomized):
    assert average(source).value == average(source, engine="reference").value == Fraction(least)
    assert gicsolve.measure("randomized", source).value == Fraction(randomized)


def test_other_known_objectives():
    assert gicsolve.solve(MAJORITY, minimize="size").value == 5
    priors = {"00000": 70, "01001": 1, "00110": 2, "10011": 10, "11000": 5, "11110": 12}
    result = average(table(*priors, priors=priors))
    assert (result.value, result.strategy.worst_cost) == (Fraction(109, 50), 3)
    assert average(table("0?1", "10?", "111", "?10")).value == Fraction(5, 2)


def test_published_totals_of_sorting():
    """OEIS A117627."""
    assert [average(f"sorting:n={n}").total_cost for n in range(2, 7)] == [2, 16, 112, 832, 6896]


def test_known_values_at_other_prices():
    costly_label = gicsolve.load("thresholds:n=7", answer_costs={f"x{x}": {"1": 3} for x in range(1, 8)})
    found = gicsolve.solve(costly_label), gicsolve.gic(costly_label), average(costly_label)
    assert [result.value for result in found] == [7, 4, Fraction(45, 8)]
    near = gicsolve.load("thresholds:n=5", target_costs={f"x{x}": {f"t{x - 1}": 3, f"t{x}": 3} for x in range(1, 6)})
    assert (gicsolve.solve(near).value, average(near).value) == (7, 6)


@pytest.mark.parametrize(
    ("source", "errors", "repeat", "value"),
    [
        ("thresholds:n=3", 1, True, 5),
        ("thresholds:n=7", 1, True, 7),
        ("thresholds:n=3", 1, False, inf),
        ("thresholds:n=7", 1, False, inf),
        ("parities:n=3", 1, False, 6),
        ("parities:n=3", 2, False, inf),
        # One lie, with every subset as a query: OEIS A286496.
        *((f"group-testing:n={n},d=1", 1, True, value) for n, value in enumerate([3, 5, 5, 6, 6, 6, 6, 7], 2)),
    ],
)
def test_known_values_with_wrong_answers(cli, tmp_path, source, errors, repeat, value):
    run = cli("solve", source, "--errors", errors, *["--repeat"] * repeat, "--proof", tmp_path / "proof", "--json")
    assert (run.status, run.json["value"], run.json["errors"], run.json["repeat"]) == (0, str(value), errors, repeat)
    verdict = gicsolve.check(source, tmp_path / "proof")
    assert (verdict.value, verdict.given) == (value, {"errors": errors, "repeat": repeat})


def test_an_infinite_cost_says_how_many_tests_are_missing(cli):
    run = cli("solve", "thresholds:n=3", "--errors", 1)
    assert "t0  and  t1: 2 more needed" in run.out and "t0  and  t2: 1 more needed" in run.out and "--repeat" in run.out
    hopeless = cli("solve", "look-alikes", "--errors", 1).out
    assert "black  and  grey: 3 more needed" in hopeless and "--repeat" not in hopeless


def test_the_front_and_caps(cli, tmp_path):
    (priors := tmp_path / "priors.csv").write_text("".join(f"{name},{weight}\n" for name, weight in HALVING.items()))
    solve, proof = ("solve", "thresholds:n=7", "--priors", priors), tmp_path / "proof"
    front = [("3", "3"), ("4", "9/4"), ("5", "33/16"), ("6", "2"), ("7", "127/64")]
    data = cli(*solve, "--front", "--json", "--plot", tmp_path / "front.svg").json
    assert [(point["worst_cost"], point["average_cost"]) for point in data["front"]] == front
    assert "<svg" in (tmp_path / "front.svg").read_text() and "33/16" in cli(*solve, "--front").out
    for cap, value in [*front, ("best", "3"), ("4.5", "9/4"), ("2", "inf")]:
        data = cli(*solve, "--minimize", "average", "--cap", cap, "--proof", proof, "--json").json
        assert (data["quantity"], data["value"]) == ("average_cost", value)
        assert value == "inf" or Fraction(data["total_cost"]) == 128 * Fraction(value)
        checked = cli("check", "thresholds:n=7", proof, "--priors", priors, "--json").json
        assert (checked["value"], checked["given"]) == (value, {"cap": data["cap"]})
    assert "changed with --priors" in cli("check", "thresholds:n=7", proof).out
    assert "No strategy is within the cap" in cli(*solve, "--minimize", "size", "--cap", 2).out


def test_the_least_size_is_printed_proved_and_saved(cli, tmp_path):
    run = cli("solve", MAJORITY, "--minimize", "size", "--proof", tmp_path / "proof")
    assert "Least size:" in run.out and "5 (proved)" in run.out
    assert "the least size is 5" in cli("check", MAJORITY, tmp_path / "proof").out
    (tmp_path / "result").write_text(json.dumps(cli("solve", MAJORITY, "--minimize", "size", "--json").json))
    assert "the least size is at most 5" in cli("check", MAJORITY, tmp_path / "result").out


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--cap 3", "--cap: it needs --minimize average or --minimize size"),
        ("--minimize average --cap -1", "--cap: it cannot be negative"),
        ("--minimize average --proof new", "--proof: the least average has no proof file where answers overlap"),
        ("--minimize size --pool-size 2", "--pool-size: it cannot be combined with --minimize"),
        ("--front --minimize size", "--front: it cannot be combined with --minimize size"),
        ("--front --proof new", "--front: it cannot be combined with --proof"),
        ("--front --stats", "--front: it cannot be combined with --stats"),
        ("--front --errors 1", "--front: it cannot be combined with --errors"),
        ("--plot new.svg", "--plot: it needs --front"),
        ("--repeat", "--repeat: it needs --errors"),
        ("--errors -1", "--errors: expected a whole number"),
        ("--errors 1 --minimize average", "--minimize average: it cannot be combined with --errors"),
        ("--errors 1 --pool-size 2", "--pool-size: it cannot be combined with --errors"),
    ],
)
def test_a_mix_that_is_not_covered_is_refused_by_name(cli, tmp_path, monkeypatch, options, words):
    monkeypatch.chdir(tmp_path)
    run = cli("solve", "intervals:n=4,k=2", *options.split())
    assert run.status == 2 and words in run.err and not [*tmp_path.iterdir()]


def test_wrong_answers_are_refused_under_prices_by_target():
    with pytest.raises(gicsolve.UnsupportedError, match="prices by target"):
        gicsolve.solve(gicsolve.load("cube:n=1", target_costs={"x1": {"0": 2}}), errors=1)


def test_a_sweep_ranges_over_the_errors(cli, tmp_path):
    line = "sweep", "thresholds:n=3", "-c", "cc, gic, vc + errors, cc(errors=1, repeat=1)", "--errors", "0..1"
    for repeat, last in ((["--repeat"], "5"), ([], "inf")):
        run = cli(*line, *repeat, "--save", tmp_path / "rows", "--json", "--threads", 1)
        cells = [[cell["value"] for cell in row["cells"].values()] for row in run.json["rows"]]
        assert (run.status, cells) == (0, [["2", "2", "1", "5"], [last, None, "2", "5"]])
    pivoted = cli(
        "sweep", "warmuth", "cube:n=1", "-c", "cc", *line[-2:], "--repeat", "--pivot", "errors", "--threads", 1
    )
    assert [row.split()[-2:] for row in pivoted.out.splitlines()[1:]] == [["4", "7"], ["1", "3"]]
    policy = {"first": lambda space: space.queries[0]}
    (row,) = gicsolve.sweep("cube:n=1", "first", learners=policy, errors=1, limits=Limits(threads=1)).rows
    assert row.cells["first"].status == "not_applicable"
    for options in ("--repeat", "--errors 1/2", "--errors 0..99"):
        assert cli("sweep", "cube:n=1", *options.split()).status == 2
