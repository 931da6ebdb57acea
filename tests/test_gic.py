import math
from fractions import Fraction

import brute
import pytest
from helpers import goal_of, instance_of
from hypothesis import given, settings

import gicsolve


def check_witness(case, result):
    """The oracle's cheapest certificate costs the value, and is the one shown."""
    instance = instance_of(case)
    picked = []
    for query, (cost, answers) in zip(instance.queries, case.queries, strict=True):
        name = result.oracle[query.name]
        picked.append((cost, [answers[int(name.removeprefix("a"))]]))
    pinned = brute.Case(case.rows, [], picked, case.classes, case.masses, case.goal)
    pinned.finished = case.finished
    assert result.lower_bound <= brute.identification_cost(pinned)
    if result.certificate is not None:
        chosen = [picked[instance.query_names.index(name)] for name in result.certificate]
        assert case.finished()(frozenset(range(len(case.rows))).intersection(*(answers[0] for _, answers in chosen)))
        assert result.value in (None, sum(cost for cost, _ in chosen))


def agrees(case, **options):
    result = gicsolve.gic(instance_of(case), goal=goal_of(case), **options)
    assert result.value == brute.identification_cost(case)
    check_witness(case, result)


@pytest.mark.kernel
@settings(max_examples=300)
@given(brute.cases(most_concepts=10, most_points=6))
def test_the_default_engine_agrees_with_brute_force(case):
    agrees(case)


@settings(max_examples=60)
@given(brute.cases())
def test_cpsat_agrees_with_brute_force(case):
    agrees(case, engine="cpsat")
