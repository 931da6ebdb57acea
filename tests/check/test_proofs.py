"""Whatever `solve` and `gic` write, `check` verifies, with the bounds that brute force gives."""

import random
import threading
import warnings
from fractions import Fraction

import brute
import pytest
from helpers import EFFORT, TECHNIQUES, goal_of, instance_of

import gicsolve
from gicsolve import Goal, Limits
from gicsolve._gic import proof as write_gic
from gicsolve._model.limits import Clock
from gicsolve._model.problem import Problem
from gicsolve._solve.proof import solve_with_proof
from gicsolve._solve.search_options import SearchOptions

ONE_THREAD = Limits(threads=1)
KNOWN = [  # an instance, its cost complexity, and its GIC
    ("thresholds:n=7", 3, 2),
    ("intervals:n=8", 7, 7),
    ("singletons:n=8", 7, 7),
    ("cube:n=4", 4, 4),
    ("conjunctions:n=3", 3, 3),
    ("parities:n=3", 3, 3),
    ("rectangles:n=3", 8, 8),
    ("warmuth", 4, 3),
    ("gic-gap", 3, 2),
    ("intervals:n=8,k=3", 6, 4),
    ("intervals:n=12,k=4", 9, 5),
    ("intervals:n=16,k=4", 10, 5),
    ("sorting:n=5", 7, 4),
    ("group-testing:n=7,d=2", 5, 3),
    ("coins:n=4", 3, 2),
    ("mastermind:pegs=2,colours=4", 3, 3),
]


@pytest.fixture
def path(tmp_path, monkeypatch):
    monkeypatch.setattr("os.fsync", lambda _: None)  # thousands of files are written
    return tmp_path / "proof.jsonl"


def proved(function, source, path, **options):
    result = function(source, proof=path, limits=ONE_THREAD, **options)
    verdict = gicsolve.check(source, path)
    assert verdict, verdict.message
    assert (verdict.kind, verdict.quantity, verdict.goal) == ("proof", result.quantity, result.goal)
    assert verdict.value == result.value
    return verdict.value


@pytest.mark.parametrize(("source", "cost", "gic"), KNOWN)
def test_known_values(source, cost, gic, path):
    assert proved(gicsolve.solve, source, path) == cost
    assert proved(gicsolve.gic, source, path) == gic


def test_known_values_under_other_goals(path):
    for source, values in {
        "singletons:n=8": {"0": 7, "1/4": 5, "1/2": 3},
        "intervals:n=8": {"1/10": 4, "1/4": 2, "1/2": 1},
    }.items():
        assert {delta: proved(gicsolve.gic, source, path, goal=Goal(delta=delta)) for delta in values} == values
    assert proved(gicsolve.solve, "thresholds:n=12", path, goal=Goal(radius="1/4")) == 3
    assert proved(gicsolve.gic, "pool-paradox", path) == 2


def test_published_values(path):
    assert [proved(gicsolve.solve, f"sorting:n={n}", path) for n in range(1, 9)] == [0, 1, 3, 5, 7, 10, 13, 16]
    assert [proved(gicsolve.solve, f"coins:n={n}", path) for n in range(3, 13)] == [2] + [3] * 9
    assert proved(gicsolve.solve, "mastermind:pegs=4,colours=6", path) == 4


@pytest.mark.kernel
@pytest.mark.threads
def test_cost_proofs_with_any_techniques(path):
    for seed in range(round(300 * EFFORT)):
        rng = random.Random(seed)
        case = rng.choice([lambda rng: brute.random_case(rng, 12, 7, 3)] * 2 + [brute.symmetric_case])(rng)
        instance = instance_of(case)
        without = tuple(name for name in TECHNIQUES if rng.random() < (0.6 if name == "rationing" else 0.25))
        request = SearchOptions(polish=False, recording=True, without=without)
        solve_with_proof(Problem.of(instance, goal_of(case)), Clock(Limits(threads=1 + seed % 3)), path, request)
        verdict = gicsolve.check(instance, path)
        assert verdict.value == brute.cost_complexity(case), (seed, verdict.message)


@pytest.mark.kernel
@pytest.mark.threads
@pytest.mark.parametrize("command", [gicsolve.solve, gicsolve.gic])
def test_a_large_tree_that_three_threads_divide_is_proved(command, path):
    source = "random:concepts=100,points=50,density=0.15"
    result = command(source, proof=path, limits=Limits(threads=3))
    assert gicsolve.check(source, path).value == result.value is not None


@pytest.mark.filterwarnings("ignore:no kernel")
def test_proofs_without_a_kernel(path, without_kernel, monkeypatch):
    monkeypatch.setattr("gicsolve._kernel.native", None)
    for seed in range(80):
        case = brute.random_case(random.Random(seed))
        instance, goal = instance_of(case), goal_of(case)
        assert proved(gicsolve.solve, instance, path, goal=goal) == brute.cost_complexity(case)
        assert proved(gicsolve.gic, instance, path, goal=goal) == brute.identification_cost(case)


@pytest.mark.parametrize("strategies", [True, False])
def test_gic_proofs(strategies, path, monkeypatch):
    if not strategies:
        greedy = write_gic.ratio_learner
        monkeypatch.setattr(write_gic, "ratio_learner", lambda *given: greedy(*given)._replace(plan=None))
    for seed in range(200):
        case = brute.random_case(random.Random(seed), 12, 6, 2)
        assert proved(gicsolve.gic, instance_of(case), path, goal=goal_of(case)) == brute.identification_cost(case)


def test_a_better_strategy_can_end_the_cases(path, monkeypatch):
    monkeypatch.setattr(write_gic, "SECONDS_BEFORE_HELP", 0)
    monkeypatch.setattr(Clock, "share", lambda self, *_, **__: self)
    result = gicsolve.solve("greedy-trap")
    assert proved(gicsolve.gic, "greedy-trap", path) == result.value < result.ratio_learner_cost
    assert '"strategy"' in path.read_text()


def test_gic_proofs_from_cpsat(path):
    for seed in range(15):
        case = brute.random_case(random.Random(seed))
        value = proved(gicsolve.gic, instance_of(case), path, goal=goal_of(case), engine="cpsat")
        assert value == brute.identification_cost(case)


@pytest.mark.filterwarnings("ignore:the costs")
def test_costs_beyond_a_machine_word(path):
    case = brute.random_case(random.Random(5), 10, 5, 0)
    case.point_costs = [Fraction(10**30 + x, 7) for x in range(len(case.point_costs))]
    case.goal = {"kind": "concept"}
    assert proved(gicsolve.solve, instance_of(case), path, goal=goal_of(case)) == brute.cost_complexity(case) > 2**64
    assert proved(gicsolve.gic, instance_of(case), path, goal=goal_of(case)) == brute.identification_cost(case)


def test_a_forced_first_query_is_part_of_the_claim(path):
    for seed in range(100):
        rng = random.Random(seed)
        case = brute.random_case(rng)
        if case.queries:
            instance, index = instance_of(case), rng.randrange(len(case.queries))
            first, (price, answers) = instance.query_names[index], case.queries[index]
            value = proved(gicsolve.solve, instance, path, goal=goal_of(case), first=first)
            assert value == price + max(brute.cost_complexity(case, answer) for answer in answers)
            verdict = gicsolve.check(instance, path)
            assert verdict.given == {"first": first} and f"{first!r} asked first" in verdict.message


@pytest.mark.kernel
def test_a_stopped_solve_proves_its_bounds(path):
    unsettled = 0
    for nodes in (0, 1, 2, 5, 10, 30, 100):
        result = gicsolve.solve("intervals:n=12,k=4", proof=path, limits=Limits(threads=1, node_limit=nodes))
        verdict = gicsolve.check("intervals:n=12,k=4", path)
        assert (verdict.lower_bound, verdict.upper_bound) == (result.lower_bound, result.upper_bound)
        assert verdict.lower_bound <= 9 <= verdict.upper_bound
        unsettled += "does not settle" in verdict.message
    assert unsettled


@pytest.mark.parametrize("grace", [0, 10])
def test_a_stopped_gic_proves_bounds_and_says_if_they_are_weaker(grace, path, monkeypatch):
    monkeypatch.setattr("gicsolve._model.limits.GRACE_SECONDS", grace)
    stop = threading.Event()
    stop.set()
    warned = 0
    for seed in range(12):
        case = brute.random_case(random.Random(seed), 12, 6, 2)
        instance, value = instance_of(case), brute.identification_cost(case)
        for limits in (Limits(stop=stop), Limits(time_limit=0), *(Limits(node_limit=n) for n in (0, 2, 5, 12, 30))):
            with warnings.catch_warnings(record=True) as caught:
                warnings.simplefilter("always")
                result = gicsolve.gic(instance, goal=goal_of(case), proof=path, limits=limits)
            verdict = gicsolve.check(instance, path)
            assert verdict.lower_bound <= value <= verdict.upper_bound
            weaker = verdict.lower_bound < result.lower_bound or verdict.upper_bound > result.upper_bound
            assert weaker == any("weaker" in str(warning.message) for warning in caught)
            warned += weaker
    assert warned or grace


@pytest.mark.parametrize("name", ["missing/proof.jsonl", "."])
def test_an_unwritable_path_is_refused_before_the_search(name, tmp_path, monkeypatch):
    monkeypatch.setattr("gicsolve._solve.jobs.best_strategy.run_engine", None)
    monkeypatch.setattr(write_gic, "identification_cost", None)
    for function in (gicsolve.solve, gicsolve.gic):
        with pytest.raises(gicsolve.InputError, match="cannot write it"):
            function("warmuth", proof=tmp_path / name)
    assert not list(tmp_path.iterdir())


def test_a_proof_never_replaces_its_instance(path):
    path.write_text(text := "name,a\nx,0\ny,1\n")
    source = path.rename(path.with_suffix(".csv"))
    for function in (gicsolve.solve, gicsolve.gic):
        with pytest.raises(gicsolve.InputError, match="is an input"):
            function(source, proof=source)
    assert source.read_text() == text
