"""The search under chances, on games in numbers alone."""

import random
from fractions import Fraction

import pytest
from brute import chance as slow
from helpers import examples, needs_kernel
from hypothesis import assume, given
from hypothesis import strategies as st

from gicsolve import Limits
from gicsolve._chance import in_kernel
from gicsolve._chance.api import Solver
from gicsolve._chance.budgets import error_curve, least_cost
from gicsolve._chance.task import Threshold
from gicsolve._model.bits import mask_of
from gicsolve._model.chance_game import ChanceGame, ChanceTest, weighted_mean
from gicsolve._model.chances import Chances
from gicsolve._model.exact import INFINITY
from gicsolve._model.limits import Clock

ERROR_PRICES = st.sampled_from([None, None, Fraction(7, 2), Fraction(40)])
SWITCHES = st.sets(st.sampled_from(["counting", "last_query", "memo", "vectors", "avx512", "rationing"]), max_size=2)


def game_of(case, error_price=None):
    tests = [
        ChanceTest(price, Chances.from_rows(rows), mask_of(n for n, (_, of) in enumerate(case.setups) if test in of))
        for test, (price, rows) in enumerate(zip(case.prices, case.chances, strict=True))
    ]
    outputs_of = [sorted(outputs) for outputs in case.right]
    return ChanceGame(tests, outputs_of, [price for price, _ in case.setups], case.repeat, error_price)


def laboratory(worlds, tests, seed, **rules):
    rng = random.Random(seed)
    columns = [rng.choices([1, 5, 15, 50, 85, 95, 99], [9, 2, 2, 2, 2, 2, 9], k=worlds) for _ in range(tests)]
    chances = [Chances.from_rows((Fraction(p, 100), 1 - Fraction(p, 100)) for p in column) for column in columns]
    return ChanceGame([ChanceTest(1, each) for each in chances], [[world] for world in range(worlds)], **rules)


@examples(150)
@given(slow.chance_cases(most_worlds=6), st.integers(0, 4), ERROR_PRICES, SWITCHES, st.sampled_from([1, 2]))
@pytest.mark.kernel
def test_the_least_loss_under_a_prior_agrees_with_brute_force(case, budget, error_price, without, threads):
    expected = slow.least_under_prior(case, budget, error_price)
    for engine in ("search", "reference"):
        solver = Solver(game_of(case, error_price), Clock(Limits(threads=threads)), case.weights, engine, [*without])
        found = solver.least_loss(budget)
        assert found.lower_bound == found.upper_bound == expected
        assert found.worst_cost <= budget


@examples(60)
@given(slow.chance_cases(most_worlds=3), st.integers(0, 3), ERROR_PRICES, st.sampled_from(["search", "reference"]))
def test_the_minimax_loss_agrees_with_brute_force(case, budget, error_price, engine):
    budget = min(budget, 2 * min(case.prices))
    assume(len(slow.loss_vectors(case, budget, error_price)) <= 14)
    found = Solver(game_of(case, error_price), Clock(), None, engine).least_loss(budget)
    assert found.lower_bound == found.upper_bound == slow.minimax(case, budget, error_price)
    case.weights = found.prior
    assert slow.least_under_prior(case, budget, error_price) == found.lower_bound
    losses = [sum(chance * plan.losses[world] for chance, plan in found.lottery) for world in case.worlds]
    assert max(losses) == found.upper_bound


@examples(60)
@given(slow.chance_cases(), st.integers(0, 4), st.sampled_from([0, 0, Fraction(1, 10**30), Fraction(-1, 10**30)]))
def test_the_least_cost_and_the_curve_agree_with_brute_force(case, budget, shift):
    errors = [slow.least_under_prior(case, each) for each in range(5)]
    solver = Solver(game_of(case), Clock(), case.weights)
    curve = error_curve(solver, 4)
    falls = [(cost, error) for cost, error in enumerate(errors) if cost == 0 or error < errors[cost - 1]]
    assert [(point.worst_cost, point.upper_bound) for point in curve.points] == falls

    allowed = max(errors[budget] + shift, errors[-1])
    found = least_cost(solver, allowed, lambda *_: None)
    cost = next(cost for cost, error in enumerate(errors) if error <= allowed)
    assert (found.lower_bound, found.upper_bound, found.witness.upper_bound) == (cost, cost, errors[cost])


@examples(40)
@given(slow.chance_cases())
def test_below_the_floor_the_cost_is_infinite(case):
    case.repeat = False
    floor = slow.least_under_prior(case, 100)
    assume(floor > 0)
    for allowed in (0, floor - floor / 10**30):
        found = least_cost(Solver(game_of(case), Clock(), case.weights), Fraction(allowed), lambda *_: None)
        assert (found.lower_bound, found.floor.lower_bound, found.floor.upper_bound) == (INFINITY, floor, floor)


@needs_kernel
@pytest.mark.parametrize("rules", [{}, {"repeat": True}, {"error_price": Fraction(30)}])
@pytest.mark.parametrize("seed", range(2))
@pytest.mark.kernel
def test_beams_probes_and_threads_keep_the_value(monkeypatch, rules, seed):
    game, weights = laboratory(6, 7, seed, **rules), list(range(1, 7))
    plain = Solver(
        game, Clock(Limits(threads=1)), weights, without=["counting", "last_query", "close_pairs"]
    ).least_loss(6)
    monkeypatch.setattr(in_kernel, "FIRST_EFFORT", 2000)
    monkeypatch.setattr(in_kernel, "TICKS_PER_CALL", 100)
    seen = []
    solver = Solver(game, Clock(Limits(threads=2)), weights, without=["rationing"])
    found = solver.least_loss(6, after_step=lambda task: seen.append((task.lower_bound, task.upper_bound)))
    assert found.lower_bound == found.upper_bound == plain.upper_bound == plain.lower_bound
    assert len(seen) > 3
    assert all(lower <= plain.upper_bound <= upper for lower, upper in seen)


@pytest.mark.parametrize("weights", [[1] * 5, None])
def test_a_run_that_is_stopped_anywhere_has_honest_bounds(weights):
    game = laboratory(5, 5, 3)
    value = Solver(game, Clock(), weights).least_loss(3).upper_bound
    for nodes in (0, 1, 2, 5, 9, 20, 50, 200):
        clock = Clock(Limits(threads=1, node_limit=nodes))
        found = Solver(game, clock, weights).least_loss(3)
        assert found.lower_bound <= value <= found.upper_bound
        assert found.lower_bound == found.upper_bound or clock.stopped_by == "nodes"
        if weights:
            assert weighted_mean(found.lottery[0][1].errors, weights) == found.upper_bound


@needs_kernel
def test_the_curves_of_pairs_leave_room_for_the_search():
    clock = Clock(Limits(threads=1, memory_limit=100, node_limit=20_000))
    Solver(laboratory(30, 40, 1), clock, [1] * 30).least_loss(20)
    assert clock.stopped_by == "nodes"


@pytest.mark.parametrize("strict", [False, True])
def test_a_threshold_is_decided_even_at_the_value_itself(strict):
    game = laboratory(4, 4, 1)
    value = Solver(game, Clock()).least_loss(2).upper_bound
    found = Solver(game, Clock()).least_loss(2, Threshold(value, strict))
    assert (found.lower_bound if strict else found.upper_bound) == value
