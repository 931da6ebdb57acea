import json
import threading
from fractions import Fraction
from itertools import combinations, permutations, product

import brute
import brute.measures
import pytest

import gicsolve
from gicsolve import Limits
from gicsolve._io.instance_file.read import read_instance
from gicsolve._research.hunts.jobs import _stretches, make_plan
from gicsolve._research.hunts.variation import Variation
from gicsolve._research.small_classes import Relabellings, all_classes

HERE = Limits(threads=1)


def hunt(claim, **options):
    return gicsolve.hunt(claim, **{"limits": HERE} | options)


def rows_of(bit_strings):
    return [tuple(map(int, text)) for text in bit_strings]


def case_of(rows):
    points = len(rows[0])
    return brute.Case(
        list(rows), [1] * points, [], [0] * len(rows), [Fraction(1, points)] * points, {"kind": "concept"}
    )


def every_class(points):
    cube = list(product((0, 1), repeat=points))
    return [rows for size in range(1, len(cube) + 1) for rows in combinations(cube, size)]


def orbit(rows, points, group):
    orders = permutations(range(points)) if group.permute else [range(points)]
    flips = list(product((0, 1) if group.flip else (0,), repeat=points))
    return {
        tuple(sorted(tuple(row[x] ^ bit for x, bit in zip(order, flip, strict=True)) for row in rows))
        for order in orders
        for flip in flips
    }


@pytest.mark.parametrize("group", [Relabellings(), Relabellings(permute=False), Relabellings(False, False)])
@pytest.mark.parametrize(("points", "most"), [(1, 2), (2, 4), (3, 8), (4, 4)])
def test_the_orbits_of_the_listed_classes_hold_every_class_once(group, points, most):
    orbits = [orbit(rows_of(each.bit_strings()), points, group) for each in all_classes(points, most, group)]
    assert sorted(rows for each in orbits for rows in each) == sorted(c for c in every_class(points) if len(c) <= most)


def test_the_counts_on_five_and_six_points():
    """Two concepts are fixed by their distance; three by how many points single out each of them."""
    for points in (5, 6):
        triples = {
            tuple(sorted(c)) for c in product(range(points + 1), repeat=3) if sum(c) <= points and c.count(0) < 2
        }
        assert len(list(all_classes(points, 3, Relabellings()))) == 1 + points + len(triples)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("cc - gic", lambda case: brute.cost_complexity(case) - brute.identification_cost(case)),
        ("concepts / (1 + star)", lambda case: Fraction(len(case.rows), 1 + brute.measures.star(case))),
        ("-teaching + 2*vc", lambda case: 2 * brute.measures.vc(case) - brute.measures.teaching(case)),
    ],
)
def test_a_maximum_agrees_with_brute_force(text, value):
    result = hunt(text, points=3)
    assert (result.outcome, result.status, result.exhaustive, result.examined) == ("maximum", "optimal", True, 28)
    assert result.value == max(value(case_of(rows)) for points in (1, 2, 3) for rows in every_class(points))
    assert result.value == value(case_of(rows_of(result.instance.concepts)))


def test_the_census_agrees_with_brute_force():
    solvers = brute.cost_complexity, brute.identification_cost, brute.measures.vc, brute.measures.recursive_teaching
    for row in gicsolve.sweep("classes:points=4", "cc, gic, vc, rtd", limits=HERE).rows:
        case = case_of(rows_of(row.instance.split()))
        assert [cell.value for cell in row.cells.values()] == [solve(case) for solve in solvers]


def test_learners_are_tried_on_every_order_of_the_points():
    """The mellow learner asks in that order, so one class of each orbit would miss its worst case."""
    assert hunt("mellow - cc", points=3).relabellings == ("labels",)
    assert hunt("spy", points=2).examined == 3 + 15
    gaps = []
    for rows in every_class(3):
        text = json.dumps({"format": "gicsolve/1", "concepts": {str(row): row for row in rows}})
        played = gicsolve.learn("mellow", read_instance(text.encode(), ""), limits=HERE)
        gaps.append(played.value - played.optimum)
    assert hunt("mellow - cc", points=3).value == max(gaps) > 0


def test_finds_a_class_whose_recursive_teaching_dimension_exceeds_its_vc_dimension(cli, tmp_path):
    run = cli("hunt", "rtd <= vc", "--points", 5, "--output", tmp_path / "found.json", "--threads", 1, "--json")
    assert run.status == 1
    assert [run.json[key] for key in ("outcome", "minimal", "exhaustive_points")] == ["counterexample", True, 4]
    saved = json.loads((tmp_path / "found.json").read_text())
    assert saved == run.json["instance"]
    case = case_of([tuple(row) for row in saved["concepts"].values()])
    assert brute.measures.recursive_teaching(case) > brute.measures.vc(case)
    assert tuple(sorted(rows_of(gicsolve.load("warmuth").concepts))) in orbit(case.rows, 5, Relabellings())
    assert gicsolve.measure("vc", tmp_path / "found.json").value == 2


@pytest.mark.parametrize("seed", range(3))
def test_a_counterexample_is_shrunk_until_nothing_can_go(seed):
    rows = rows_of(hunt("star < 5", points=9, seed=seed).instance.concepts)
    assert (len(rows), len(rows[0]), brute.measures.star(case_of(rows))) == (6, 5, 5)


def test_the_outcome_depends_on_the_seed_and_not_on_the_processes():
    options = {"points": 7, "steps": 500, "seed": 5}
    alone = hunt("concepts / (1 + vc) + sqrt(vc)", **options)
    assert alone == hunt(alone.expression, **options, limits=Limits(threads=2))
    assert (alone.outcome, alone.status, alone.exhaustive, alone.examined) == ("open", "limit", False, 429 + 3 * 500)
    assert alone.instance != hunt(alone.expression, **options | {"seed": 6}).instance


def test_exit_statuses_and_what_is_said_of_the_search(cli, tmp_path):
    output = tmp_path / "none.json"
    run = cli("hunt", "vc <= star", "--points", 4, "--threads", 1, "--output", output)
    assert run.status == 0 and "Exhaustive: all 429 classes on up to 4 points, up to relabelling." in run.out
    assert not output.exists()
    run = cli("hunt", "vc <= littlestone", "--points", 6, "--steps", 50, "--threads", 1)
    assert run.status == 3 and "Not exhaustive: examined 529 classes" in run.out
    run = cli("hunt", "vc <= 1", "--points", 6, "--concepts", 3, "--threads", 1)
    assert run.status == 0 and "of at most 3 concepts on up to 6 points" in run.out
    run = cli("hunt", "-1/vc", "--points", 2, "--threads", 1)
    assert run.status == 0 and "Maximum of -1/vc: -1/2" in run.out and "Skipped 2 classes: division by zero" in run.out


def test_an_undecided_class_leaves_the_claim_open():
    result = hunt("sqrt(2) * sqrt(3) <= sqrt(concepts + 3) or concepts < 3", points=2)
    assert (result.outcome, result.undecided, result.exhaustive_points) == ("open", 1, 1)


@pytest.mark.parametrize(("nodes", "covered"), [(0, 0), (1, 0), (3, 1), (8, 2), (29, 3), (400, 3)])
def test_a_hunt_cut_short_claims_only_what_it_covered(nodes, covered):
    result = hunt("vc <= points", points=4, limits=Limits(threads=1, node_limit=nodes))
    assert result.outcome == "open" or result.examined == 429
    assert result.exhaustive_points >= covered
    assert result.examined >= [0, 2, 7, 28, 429][result.exhaustive_points]


@pytest.mark.parametrize("threads", [1, 2])
def test_an_interrupted_hunt_keeps_its_best_class(threads):
    stop = threading.Event()
    limits = Limits(threads=threads, stop=stop, progress=lambda _, done, __: done > 500 and stop.set())
    result = hunt("star", points=8, steps=10**9, limits=limits)
    assert result.status == "interrupted" and result.value >= 4
    assert gicsolve.measure("star", result.instance).value == result.value


def test_a_time_limit_ends_the_hunt():
    assert hunt("gic <= cc", points=12, steps=10**9, limits=Limits(threads=1, time_limit=0.2)).status == "limit"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["cc <= gik"], "did you mean 'gic'"),
        (["cc <= n"], "unknown name 'n'"),
        (["cc", "--points", 0], "--points: expected a whole number from 1"),
        (["cc", "--points", 6, "--exhaustive"], "--exhaustive: too large"),
        (["cc", "--output", "no/such/folder.json"], "its folder does not exist"),
        (["risk", "--points", 2], "has no value on any class"),
        (["cc", "--pionts", 2], "--pionts"),
    ],
)
def test_bad_hunts_are_refused(cli, arguments, message):
    run = cli("hunt", *arguments, "--threads", 1)
    assert run.status == 2 and message in run.err


def test_a_larger_hunt_examines_all_that_a_smaller_one_does():
    def stretches(points):
        plan = make_plan(points, 32, Relabellings(), Variation(), exhaustive=False, steps=2000, seed=0)
        return list(_stretches(plan))

    smaller, larger = stretches(5), stretches(12)
    assert [stretch for stretch in larger if stretch.points <= 5] == smaller
    assert {stretch.points for stretch in larger} == set(range(1, 13))
    assert larger.index(smaller[-1]) < [stretch.points for stretch in larger].index(11)  # and it does so early
    assert [stretch.points for stretch in larger if stretch.walk][:2] == [5, 12]
