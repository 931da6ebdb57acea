"""GIC, its proof, and the measures of cost under prices by answer and set-ups; and what is refused by name."""

import json
import math
from fractions import Fraction

import brute
import brute.games
import pytest
from helpers import examples, goal_of, instance_of
from hypothesis import given
from hypothesis import strategies as st

import gicsolve
from gicsolve import Limits, UnsupportedError, _kernel
from gicsolve._gic import identification
from gicsolve._model.problem import Problem

pytestmark = pytest.mark.filterwarnings("ignore:.*slow engine")
GAMES = brute.games.games(brute.cases(most_concepts=7, most_points=4, most_extra=2), kinds=("answer", "setup"))
PRICED = GAMES.filter(lambda game: game.by_answer or game.setups)
ENGINES = st.sampled_from(["search", "search", "search", "python", "python", "cpsat"])
BY_TARGET = {"target_costs": {"x1": {"t0": 3}}}
SETUP = {"setups": [{"cost": 2, "queries": ["x1", "x2"]}]}
BY_ANSWER = {"answer_costs": {"x1": {"0": 3}}}


def choose(engine, patch):
    if engine == "python":
        patch.setattr(_kernel, "native", None)
    return "cpsat" if engine == "cpsat" else "search"


def checked(instance, result, path):
    path.write_text(json.dumps(result.to_json()))
    verdict = gicsolve.check(instance, path)
    assert verdict, verdict.message
    return verdict


@pytest.mark.kernel
@examples(250)
@given(PRICED, ENGINES, st.booleans())
def test_gic_and_its_proof(tmp_path, game, engine, aided):
    instance, value = instance_of(game), brute.games.identification_cost(game)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("os.fsync", lambda _: None)
        if aided:
            patch.setattr(identification, "FEW_ORACLES_LOG2", -1)
            patch.setattr(identification, "ROUNDS_BEFORE_HELP", 1)
        result = gicsolve.gic(instance, goal=goal_of(game.case), engine=choose(engine, patch), proof=tmp_path / "proof")
    assert result.value == value == gicsolve.check(instance, tmp_path / "proof").value
    assert checked(instance, result, tmp_path / "result").upper_bound == value
    if Problem.of(instance, goal_of(game.case)).game.strategies_bound_gic:
        assert value <= brute.games.worst_case(game)


@pytest.mark.kernel
@examples(100)
@given(PRICED, ENGINES)
def test_teaching_and_fixed_sets(tmp_path, game, engine):
    instance = instance_of(game)
    for name, slow in (
        ("teaching", brute.games.teaching_cost),
        ("recursive-teaching", brute.games.recursive_teaching),
        ("fixed-set", brute.games.fixed_set),
    ):
        with pytest.MonkeyPatch.context() as patch:
            result = gicsolve.measure(name, instance, goal=goal_of(game.case), engine=choose(engine, patch))
        assert result.value == slow(game) == checked(instance, result, tmp_path / "result").upper_bound, name


@examples(25)
@given(PRICED)
def test_bounds_hold_wherever_a_limit_falls(game):
    instance, goal = instance_of(game), goal_of(game.case)
    values = brute.games.identification_cost(game), brute.games.teaching_cost(game), brute.games.fixed_set(game)
    for nodes in (0, 1, 2, 3, 5, 8, 13, 21):
        options = {"goal": goal, "limits": Limits(node_limit=nodes)}
        measures = (gicsolve.measure(name, instance, **options) for name in ("teaching", "fixed-set"))
        for result, value in zip((gicsolve.gic(instance, **options), *measures), values, strict=True):
            assert result.lower_bound <= value <= result.upper_bound


@examples(40)
@given(brute.games.games(brute.cases(most_concepts=7, most_points=4)))
def test_the_report_states_the_theorem_only_where_it_holds(game):
    report = gicsolve.report(instance_of(game), goal=goal_of(game.case), measure_time=0)
    assert report.cost_complexity.value == brute.games.worst_case(game)
    assert (report.gic and report.gic.value) == (None if game.by_target else brute.games.identification_cost(game))
    assert report.theorem.status == ("not_applicable" if report.theorem.reason else "holds")


def test_a_costly_answer_lifts_gic_above_the_cost_complexity(tmp_path, cli):
    fine, coarse = (1, [{0}, {1}, {2}]), (1, [{0, 1}, {2}])
    case = brute.Case([(0,), (1,), (2,)], [], [fine, coarse], [0] * 3, [Fraction(1)], {"kind": "concept"})
    game, path = brute.games.Game(case, {0: [1, 1, 100]}, {}, []), tmp_path / "proof"
    assert (brute.games.worst_case(game), brute.games.identification_cost(game)) == (2, 100)
    strategy = gicsolve.solve("dear-answer").strategy
    assert (strategy.worst_cost, gicsolve.gic("dear-answer", proof=path).value) == (2, 100)
    assert "GIC may be above CC" in cli("report", "dear-answer").out
    lines = [{"strategy": strategy.to_json()}, {"conclusion": {"lower_bound": "0", "upper_bound": "2"}}]
    path.write_text("\n".join([path.read_text().splitlines()[0], *map(json.dumps, lines)]))
    assert "does not bound GIC" in gicsolve.check("dear-answer", path).message


def test_an_oracle_may_not_leave_out_the_twin_of_a_query_with_an_empty_answer(tmp_path):
    case = brute.Case([(0,), (1,)], [1], [(1, [{0}, {1}, set()])], [0, 1], [Fraction(1)], {"kind": "concept"})
    instance, path = instance_of(brute.games.Game(case, {1: [1, 1, 9]}, {}, [])), tmp_path / "proof"
    assert gicsolve.gic(instance, proof=path).value == 1
    lines = [
        {"bound": 9, "oracle": [1, 2], "tree": [{"cut": [0, 1], "by": []}]},
        {"conclusion": {"lower_bound": "9", "upper_bound": str(math.inf)}},
    ]
    path.write_text("\n".join([path.read_text().splitlines()[0], *map(json.dumps, lines)]))
    assert "unanswered" in gicsolve.check(instance, path).message


@pytest.mark.parametrize(
    ("name", "prices", "words"),
    [
        *(
            (name, BY_TARGET, "prices by target")
            for name in ("teaching", "recursive-teaching", "fixed-set", "budgeted")
        ),
        ("budgeted", BY_ANSWER, "prices by answer"),
        ("budgeted", SETUP, "set-ups"),
    ],
)
def test_a_measure_that_is_not_defined_is_refused_by_name(tmp_path, name, prices, words):
    instance = gicsolve.load("thresholds:n=3", **prices)
    options = {"delta": 0} if name == "budgeted" else {}
    with pytest.raises(UnsupportedError, match=f"not defined under {words}"):
        gicsolve.measure(name, instance, **options)
    (tmp_path / "result").write_text(json.dumps(gicsolve.measure(name, "thresholds:n=3", **options).to_json()))
    assert f"not defined under {words}" in gicsolve.check(instance, tmp_path / "result").message


def test_gic_is_refused_under_prices_by_target(tmp_path, cli):
    gicsolve.export(gicsolve.load("thresholds:n=3", **BY_TARGET), path := tmp_path / "instance.json")
    for command in (["gic"], ["gic", "--pool-size", 2], ["pac", "--epsilon", "1/4", "--delta", "1/4"]):
        run = cli(*command, path)
        assert run.status == 2 and "not defined under prices by target" in run.err
    assert "not defined" in cli("report", path).out
