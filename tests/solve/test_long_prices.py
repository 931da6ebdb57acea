"""Prices and priors with many digits: a spreadsheet's fractions, and numbers that the kernel's integers cannot hold."""

import math
import random
from fractions import Fraction

import brute
import brute.games
import pytest
from helpers import examples, goal_of, instance_of, needs_kernel, without_overlap
from hypothesis import given
from hypothesis import strategies as st

import gicsolve
from gicsolve import Limits
from gicsolve._model.exact import read_amount

pytestmark = [needs_kernel, pytest.mark.kernel]
CASES = brute.cases(most_concepts=7, most_points=5, most_extra=2)
OBJECTIVES = [{}, {"minimize": "average"}, {"minimize": "average", "cap": "best"}, {"minimize": "size", "cap": "best"}]


def with_long_numbers(game, rng):
    """Each number gains a tail so small that many strategies differ only in it, or one that settles every tie."""
    scale = rng.choice([10**30, 10**44, 10**45])

    def longer(number):
        return number + Fraction(rng.randrange(10**25), scale)

    by_answer, by_target = {}, {}
    for query, (cost, answers) in enumerate(game.case.queries):
        if query in game.by_target:
            by_target[query] = [longer(price) for price in game.by_target[query]]
        elif query in game.by_answer:
            by_answer[query] = [longer(price) for price in game.by_answer[query]]
        else:
            by_answer[query] = [longer(cost)] * len(answers)
    setups = [(longer(cost), group) for cost, group in game.setups]
    priors = game.priors and [longer(weight) for weight in game.priors]
    return brute.games.Game(game.case, by_answer, by_target, setups, priors)


@pytest.mark.filterwarnings("ignore:.*slow engine")
@examples(40)
@given(brute.games.games(CASES | CASES.map(without_overlap)), st.randoms(use_true_random=True), st.integers(0, 9))
def test_the_value_is_exact_under_every_objective(game, rng, pick):
    game = with_long_numbers(game, rng)
    first = pick if pick < len(game.case.queries) / 2 else None
    worst = brute.games.worst_case(game, first=first)
    cap = max(worst - Fraction(rng.choice([-1, 0, 1]), 10**50), 0) if worst < math.inf else worst
    values = [
        ({}, worst),
        ({"minimize": "average"}, brute.games.least_average(game, first=first)),
        ({"minimize": "average", "cap": "best"}, brute.games.least_average(game, worst, first)),
        ({"minimize": "size", "cap": "best"}, brute.games.least_size(game, worst, first)),
    ]
    if cap < math.inf:
        values.append(({"minimize": "average", "cap": cap}, brute.games.least_average(game, cap, first)))
    if not game.by_target and len(game.case.rows) < 5:
        values.append(({"errors": 1, "repeat": True}, brute.games.worst_case(game, 1, True, first)))
    instance, shared = instance_of(game), {"goal": goal_of(game.case), "first": None if first is None else f"q{first}"}
    for options, value in values:
        result = gicsolve.solve(instance, **shared, **options)
        assert (result.value, result.engine) == (value, "search"), options
        stopped = gicsolve.solve(instance, limits=Limits(node_limit=pick, threads=1), **shared, **options)
        assert stopped.lower_bound <= value <= stopped.upper_bound, options


def table_priced_by(price):
    rng = random.Random(1)
    rows = {f"fault{row}": [rng.random() < 0.35 for _ in range(16)] for row in range(24)}
    return gicsolve.from_table(rows, costs={f"x{test}": price(rng.randrange(5, 600)) for test in range(1, 17)})


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("options", [*OBJECTIVES, {"errors": 1, "repeat": True}, {"front": True}])
def test_hours_cost_a_sixtieth_of_minutes(options):
    hours, minutes = (gicsolve.solve(table_priced_by(price), **options) for price in (lambda m: m / 60, int))
    assert hours.engine == "search"
    assert hours.value * (1 if options.get("minimize") == "size" else 60) == minutes.value
    assert len(hours.front or ()) == len(minutes.front or ())


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("options", [*OBJECTIVES, {"errors": 1, "repeat": True}])
def test_square_roots_need_no_slow_engine(options):
    exact = gicsolve.solve(table_priced_by(lambda minutes: math.sqrt(minutes) / 70), **options)
    near = gicsolve.solve(table_priced_by(lambda minutes: round(math.sqrt(minutes) / 70, 9)), **options)
    assert exact.status == "optimal" and abs(exact.value - near.value) < 1e-7


@given(st.integers(1, 10**5), st.integers(1, 5000))
def test_the_float_of_a_simple_fraction_is_that_fraction(top, bottom):
    for written in (top / bottom, f"{top / bottom:.15g}", top * (1 / bottom)):
        assert read_amount(written, "cost") == Fraction(top, bottom)


@pytest.mark.parametrize(
    "written",
    ["0.3333333333", "1.0000000000001", "1.4142135623730951", "0.333333333333333333333", "1" + "0" * 15 + "1"],
)
def test_any_other_number_is_taken_as_written(written):
    assert read_amount(written, "cost") == Fraction(written)
    assert read_amount("3333333333333333/10000000000000000", "cost") != Fraction(1, 3)


def test_a_table_gives_the_fractions_of_its_row_of_costs(tmp_path):
    (table := tmp_path / "t.csv").write_text(f"Name,a,b\nCost,{5 / 60},{55 / 60}\nx,0,0\ny,0,1\nz,1,0\n")
    assert gicsolve.solve(gicsolve.load(table, cost_row="Cost")).value == 1
