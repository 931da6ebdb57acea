"""Every engine for cost complexity against the brute force."""

import math
import random
from fractions import Fraction

import brute
import pytest
from helpers import TECHNIQUES, examples, goal_of, instance_of, needs_kernel
from hypothesis import given
from hypothesis import strategies as st

from gicsolve import Limits, _kernel
from gicsolve._model.limits import Clock
from gicsolve._model.problem import Problem
from gicsolve._model.replay import replay
from gicsolve._solve.engines import run_engine
from gicsolve._solve.greedy import greedy_in_python
from gicsolve._solve.in_kernel import greedy_in_kernel
from gicsolve._solve.search_options import SearchOptions

pytestmark = pytest.mark.filterwarnings("ignore:.*slow engine")
LARGER = {"most_concepts": 18, "most_points": 8, "most_extra": 3}
switches = st.sets(st.sampled_from(TECHNIQUES)).map(sorted).map(tuple)


def run(case, engine="search", limits=None, **request):
    problem = Problem.of(instance_of(case), goal_of(case))
    return run_engine(problem, Clock(limits or Limits(threads=1)), engine, SearchOptions(**request))[0]


@given(brute.cases())
def test_reference_engine(case):
    assert run(case, "reference").value == brute.cost_complexity(case)


@examples(200)
@given(brute.cases(**LARGER))
def test_the_search_in_python(without_kernel, case):
    result = run(case)
    assert (result.engine, result.value) == ("python", brute.cost_complexity(case))


@needs_kernel
@pytest.mark.kernel
@pytest.mark.threads
@examples(500)
@given(brute.cases(**LARGER) | brute.symmetric_cases(), switches, st.integers(1, 3))
def test_kernel_with_any_techniques_off(case, without, threads):
    result = run(case, limits=Limits(threads=threads), without=without)
    assert (result.engine, result.value) == ("search", brute.cost_complexity(case))


@needs_kernel
@pytest.mark.kernel
@examples(60)
@given(brute.wide_cases(), switches)
def test_kernel_on_many_words_and_many_answers(case, without):
    assert run(case, without=without).value == brute.cost_complexity(case)


@needs_kernel
@pytest.mark.kernel
@examples(150)
@given(brute.cases(**LARGER) | brute.wide_cases())
def test_kernel_and_python_run_the_same_ratio_learner(case):
    problem = Problem.of(instance_of(case), goal_of(case))
    ours, theirs = greedy_in_kernel(problem, Clock()), greedy_in_python(problem, Clock())
    assert bool(ours.unsplittable) == bool(theirs.unsplittable)
    assert ours.unsplittable or replay(problem, ours.plan) == replay(problem, theirs.plan)


@pytest.mark.kernel
@given(brute.cases(), st.sampled_from(["search", "reference", "python"]), st.integers(0, 100))
def test_a_forced_first_query(case, engine, pick):
    if not case.queries:
        return
    first = pick % len(case.queries)
    cost, answers = case.queries[first]
    with pytest.MonkeyPatch.context() as patch:
        if engine == "python":
            patch.setattr(_kernel, "native", None)
        result = run(case, engine, first=first)
    assert result.value == cost + max(brute.cost_complexity(case, answer) for answer in answers)
    assert result.value == math.inf or result.strategy.nodes[0].query == instance_of(case).query_names[first]


@pytest.mark.kernel
@examples(40)
@given(brute.cases(**LARGER), st.sampled_from(["search", "reference", "python"]))
def test_bounds_are_honest_wherever_the_search_stops(case, engine):
    value = brute.cost_complexity(case)
    with pytest.MonkeyPatch.context() as patch:
        if engine == "python":
            patch.setattr(_kernel, "native", None)
        for nodes in range(12):
            result = run(case, engine, Limits(node_limit=nodes, threads=1))
            assert result.lower_bound <= value <= result.upper_bound
            assert (result.status == "optimal") == (result.lower_bound == result.upper_bound)
            assert value == math.inf or result.strategy.worst_cost == result.upper_bound


@needs_kernel
@given(brute.cases(**LARGER))
def test_polishing_keeps_the_worst_case_and_never_raises_the_average(case):
    plain, polished = run(case, polish=False), run(case)
    assert polished.value == plain.value
    assert plain.strategy is None or polished.strategy.average_cost <= plain.strategy.average_cost


@examples(30)
@given(brute.cases(most_points=4))
def test_costs_past_a_machine_word(case):
    case.point_costs = [Fraction(2**64 + x, 3) for x in range(len(case.point_costs))]
    assert run(case).value == brute.cost_complexity(case)


@needs_kernel
@pytest.mark.kernel
@examples(60)
@given(brute.cases(most_concepts=9, most_points=150), switches)
def test_more_queries_than_a_word_has_bits(case, without):
    assert run(case, without=without).value == brute.cost_complexity(case)


@pytest.mark.kernel
@pytest.mark.parametrize("goal", [{"kind": "concept"}, {"kind": "class"}, {"delta": Fraction(1, 1200)}])
def test_more_answers_than_a_byte_has_values(goal):
    rng = random.Random(1)
    rows = [tuple(h >> x & 1 for x in range(11)) for h in range(1300)]
    given = [[rng.randrange(300) for _ in rows] for _ in range(3)]
    parts = [[frozenset(h for h, a in enumerate(each) if a == answer) for answer in range(300)] for each in given]
    case = brute.Case(rows, ["inf"] * 11, list(enumerate(parts, 1)), [h % 7 for h in range(1300)], [1] + [0] * 10, goal)
    case.finished = lambda: {
        "concept": lambda alive: len(alive) <= 1,
        "class": lambda alive: len({h % 7 for h in alive}) <= 1,
        None: lambda alive: len(alive) <= 2,
    }[goal.get("kind")]
    assert run(case).value == brute.cost_complexity(case)


@pytest.mark.parametrize("bits", [20, 40, 58, 70])
@examples(25)
@given(brute.cases())
def test_distances_stay_exact_however_fine_the_masses(bits, case):
    """The radius is one point's mass, and the others differ from it in the last bit."""
    weights = [2**bits + x for x in range(len(case.masses))]
    case.masses = [Fraction(weight, sum(weights)) for weight in weights]
    case.goal = {"radius": case.masses[len(weights) // 2]}
    assert run(case).value == brute.cost_complexity(case)
