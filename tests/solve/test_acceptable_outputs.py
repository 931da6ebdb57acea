"""Goals of acceptable outputs, which are not about pairs: the searches, the measures, the input and the leaves."""

import json
import random
from collections import Counter
from fractions import Fraction
from itertools import combinations, product

import brute
import pytest
from brute import games
from helpers import EFFORT, TECHNIQUES, goal_of, instance_of, needs_kernel, without_overlap

import gicsolve
from gicsolve import Goal, InputError, Limits, UnsupportedError, _kernel
from gicsolve._model.limits import Clock
from gicsolve._model.objective import Objective
from gicsolve._model.problem import Problem
from gicsolve._solve.engines import run_engine
from gicsolve._solve.proof import solve_with_proof
from gicsolve._solve.search_options import SearchOptions

ONE_THREAD = Limits(threads=1)
GERMS = {
    "points": ["stains", "ferments"],
    "concepts": {"A": [1, 0], "B": [1, 1], "C": [0, 1]},
    "outputs": {"A": ["red", "blue"], "B": ["blue", "syrup"], "C": ["syrup", "red"]},
}


@pytest.fixture(autouse=True)
def scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("os.fsync", lambda _: None)


def drawn(count, *makers):
    """Yield seeded cases under a goal of outputs, each with its generator."""
    for seed in range(max(count // 2, round(count * EFFORT))):
        rng = random.Random(seed)
        yield brute.with_outputs(rng.choice(makers)(rng), rng), rng


def dense_case(rng):
    rows = rng.sample(list(product((0, 1), repeat=7)), rng.randint(12, 80))
    return brute.table(rows, [0] * len(rows), {}, rng.choices(rng.choice([[1], [1], [2, 3, 5]]), k=7))


def is_not_about_pairs(case, cost):
    """Whether parting the pairs that share no output would cost less than the goal does."""
    acceptable = case.acceptable()
    weaker = brute.Case(**vars(case))
    weaker.finished = lambda: lambda alive: all(acceptable[g] & acceptable[h] for g, h in combinations(alive, 2))
    return brute.cost_complexity(weaker) < cost


@needs_kernel
def test_the_worst_case_and_its_proof_under_any_techniques():
    fired, beyond_pairs = Counter(), 0
    makers = brute.random_case, brute.symmetric_case, brute.graphs, dense_case, brute.wide_case
    for case, rng in drawn(200, *makers):
        cost, problem = brute.cost_complexity(case), Problem.of(instance_of(case), goal_of(case))
        beyond_pairs += is_not_about_pairs(case, cost)
        without = tuple(name for name in TECHNIQUES if name == "rationing" or rng.random() < 0.15)
        result, _ = run_engine(problem, Clock(ONE_THREAD), "search", SearchOptions(stats=True, without=without))
        assert result.value == cost
        fired.update(name for name, counts in (result.stats or {}).items() if counts["prunes"])
        solve_with_proof(problem, Clock(ONE_THREAD), "proof", SearchOptions(recording=True, without=without))
        verdict = gicsolve.check(problem.instance, "proof")
        assert verdict.value == cost, verdict.message
    assert beyond_pairs > 20
    assert {"counting", "siblings", "symmetry", "images", "oracle", "packing", "memo"} <= fired.keys()


@needs_kernel
@pytest.mark.parametrize("minimize", ["average", "size"])
def test_sums_and_their_proofs_under_any_techniques(minimize):
    for case, rng in drawn(100, brute.random_case, brute.symmetric_case):
        if len(case.rows) > 10:
            continue
        game = games.random_game(without_overlap(case) if rng.random() < 0.7 else case, rng)
        value = games.least_average(game) if minimize == "average" else games.least_size(game)
        problem = Problem.of(instance_of(game), goal_of(case))
        without = tuple(name for name in TECHNIQUES if name == "rationing" or rng.random() < 0.15)
        options = {"without": without, "objective": Objective(minimize)}
        assert run_engine(problem, Clock(ONE_THREAD), "search", SearchOptions(**options))[0].value == value
        if minimize == "size" or not problem.overlaps:
            solve_with_proof(problem, Clock(ONE_THREAD), "proof", SearchOptions(recording=True, **options))
            verdict = gicsolve.check(problem.instance, "proof")
            assert verdict.value == value, verdict.message


def test_wrong_answers():
    finite = 0
    for case, rng in drawn(40, lambda rng: brute.random_case(rng, 5, 6, 1)):
        game, repeat = games.random_game(case, rng, ("answer", "setup")), rng.random() < 0.6
        instance, cost = instance_of(game), games.worst_case(game, 1, repeat)
        result = gicsolve.solve(instance, goal=goal_of(case), errors=1, repeat=repeat, proof="proof", limits=ONE_THREAD)
        assert result.value == gicsolve.check(instance, "proof").value == cost
        finite += 0 < cost < float("inf")
    assert finite >= 3


def test_the_learners_agree_with_the_search_and_keep_their_guarantees():
    for case, _ in drawn(30, brute.random_case):
        instance, goal = instance_of(case), goal_of(case)
        result = gicsolve.solve(instance, goal=goal, limits=ONE_THREAD)
        if result.strategy is None:
            continue
        for learner in ("ratio", "spy"):
            run = gicsolve.learn(learner, instance, goal=goal, limits=ONE_THREAD)
            assert result.value <= run.value <= run.guarantee.value
            assert learner != "ratio" or run.value == result.ratio_learner_cost


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_the_searches_in_python(monkeypatch):
    monkeypatch.setattr(_kernel, "native", None)
    for case, _ in drawn(60, brute.random_case):
        instance = instance_of(case)
        for command, truth in ((gicsolve.solve, brute.cost_complexity), (gicsolve.gic, brute.identification_cost)):
            value = command(instance, goal=goal_of(case), proof="proof", limits=ONE_THREAD).value
            assert value == gicsolve.check(instance, "proof").value == truth(case)


def checked(instance, result):
    with open("result.json", "w") as file:
        json.dump(result.to_json(), file)
    verdict = gicsolve.check(instance, "result.json")
    assert verdict, verdict.message
    return result.value


def test_gic_and_the_measures():
    truths = {
        "teaching": games.teaching_cost,
        "recursive-teaching": games.recursive_teaching,
        "fixed-set": games.fixed_set,
    }
    for case, rng in drawn(60, lambda rng: brute.random_case(rng, 7, 4, 1)):
        game = games.random_game(case, rng, ("answer", "setup"))
        instance = instance_of(game)
        options = {"goal": goal_of(case), "limits": ONE_THREAD, "engine": rng.choice(["search", "search", "cpsat"])}
        value = games.identification_cost(game)
        assert checked(instance, gicsolve.gic(instance, **options)) == value
        gicsolve.gic(instance, goal=goal_of(case), proof="proof", limits=ONE_THREAD)
        assert gicsolve.check(instance, "proof").value == value
        for name, truth in truths.items():
            assert checked(instance, gicsolve.measure(name, instance, **options)) == truth(game), name


def test_the_randomized_and_the_budgeted_cost():
    for case, rng in drawn(30, lambda rng: without_overlap(brute.random_case(rng, 7, 4, 1))):
        game = games.Game(case, {}, {}, [])
        instance, goal = instance_of(game), goal_of(case)
        result = gicsolve.measure("randomized", instance, goal=goal, limits=ONE_THREAD)
        assert games.least_average(game) <= checked(instance, result) <= brute.cost_complexity(case)
        delta = Fraction(rng.randint(0, 3), 8)
        result = gicsolve.measure("budgeted", instance, goal=goal, delta=delta, limits=ONE_THREAD)
        assert checked(instance, result) == least_budget(case, delta)


def least_budget(case, delta):
    acceptable, queries = case.acceptable(), case.queries

    def right(alive, money):
        best = max(Counter(output for h in alive for output in acceptable[h]).values(), default=0)
        for cost, answers in queries:
            if cost <= money and not any(alive <= answer for answer in answers):
                best = max(best, sum(right(alive & answer, money - cost) for answer in answers))
        return best

    everyone = frozenset(range(len(case.rows)))
    budgets = {sum(cost for cost, _ in some) for n in range(len(queries) + 1) for some in combinations(queries, n)}
    enough = (money for money in sorted(budgets) if right(everyone, money) >= (1 - delta) * len(everyone))
    return next(enough, float("inf"))


def majority(balls):
    """Name any ball of the majority colour, by asking whether two balls are alike."""
    return gicsolve.from_function(
        [(0, *rest) for rest in product((0, 1), repeat=balls - 1)],
        combinations(range(balls), 2),
        lambda colours, pair: colours[pair[0]] == colours[pair[1]],
        outputs_of=lambda colours: {ball for ball in range(balls) if 2 * colours.count(colours[ball]) > balls},
    )


@pytest.mark.parametrize(("balls", "cost"), [(3, 1), (5, 3), (7, 4)])
def test_the_majority_problem_of_saks_and_werman(balls, cost):
    instance = majority(balls)
    assert gicsolve.solve(instance, proof="proof").value == gicsolve.check(instance, "proof").value == cost


def test_within_may_name_a_concept_that_was_ruled_out():
    instance = gicsolve.load({"concepts": {"left": [1, 0], "none": [0, 0], "right": [0, 1]}})
    assert gicsolve.solve(instance, goal=Goal(within="1/2")).strategy.nodes[0].output == "none"
    rows = {"a": [1, 0, 0], "b": [0, 1, 0], "c": [0, 0, 1], "centre": [0, 0, 0], "far": [1, 1, 1]}
    only_far = {
        "type": "explicit",
        "name": "q",
        "answers": {"one": ["a", "b", "c"], "other": ["centre"], "far": ["far"]},
    }
    result = gicsolve.solve({"concepts": rows, "queries": [only_far]}, goal=Goal(within="1/3"))
    outputs = {node.concepts: node.output for node in result.strategy.nodes if node.query is None}
    assert outputs == {("a", "b", "c"): "centre", ("centre",): "centre", ("far",): "far"}


def test_three_concepts_can_make_the_cost_infinite_with_no_pair():
    result = gicsolve.solve(gicsolve.load(GERMS, without=["stains", "ferments"]), groups=True, partial=True)
    assert (result.value, result.unsplittable, result.inseparable_count) == (float("inf"), ("A", "B", "C"), 0)
    assert result.groups == (("A", "B", "C"),)
    assert "no output is acceptable for them all" in str(result)


def test_a_symmetry_that_keeps_only_the_pairs_is_rejected():
    """No pair conflicts. The first bit leaves three concepts with no output, but the second bit finishes."""
    rows = {"p": [0, 0], "q": [0, 1], "r": [0, 1], "s": [1, 0], "t": [1, 0], "u": [1, 1]}
    outputs = {"p": [1, 2], "q": [2, 3], "r": [1, 3], "s": [1, 2], "t": [1, 3], "u": [1, 2, 3]}
    instance = gicsolve.load({"concepts": rows, "outputs": outputs})
    assert gicsolve.solve(instance, proof="proof").value == 1
    with open("proof") as file:
        header = json.loads(file.readline())
    step = {"step": 1, "rule": "split", "set": "3f", "bound": 2, "symmetries": [[0, 3, 4, 1, 2, 5]]}
    with open("proof", "w") as file:
        for line in (header, step, {"conclusion": {"lower_bound": "2", "upper_bound": "inf", "step": 1}}):
            print(json.dumps(line), file=file)
    assert "a symmetry does not keep the goal" in gicsolve.check(instance, "proof").message


def test_outputs_survive_merging_known_answers_and_export(cli):
    rows = GERMS["concepts"] | {"A again": [1, 0], "A but other": [1, 0]}
    outputs = GERMS["outputs"] | {"A again": ["blue", "red"], "A but other": "blue"}
    instance = gicsolve.load(GERMS | {"concepts": rows, "outputs": outputs})
    assert instance.merged_names == (("A", "A again"), ("B",), ("C",), ("A but other",))
    gicsolve.export(instance, "germs.json")
    assert gicsolve.load("germs.json") == instance
    known = gicsolve.load("germs.json", known={"ferments": 1})
    assert known.outputs == (("blue", "syrup"), ("syrup", "red"))
    assert gicsolve.solve(known).strategy.nodes[0].output == "syrup"
    assert cli("solve", "germs.json", "--goal", "concept", "--json").json["value"] == "inf"
    assert "name an acceptable output: red, blue, syrup" in cli("solve", "germs.json").out
    assert cli("solve", "thresholds:n=7", "--within", "1/7", "--json").json["goal"]["within"] == "1/7"


@pytest.mark.parametrize(
    ("outputs", "message"),
    [
        ({"A": [], "B": [1], "C": [1]}, "concept 'A': it has none"),
        ({"A": [1], "B": [1]}, "concept 'C' is missing"),
        ({"A": [1], "B": [1], "C": [None]}, "concept 'C': an output is a word or a number"),
    ],
)
def test_bad_outputs_in_a_file(outputs, message):
    with pytest.raises(InputError, match=message):
        gicsolve.load(GERMS | {"outputs": outputs})


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"outputs_of": lambda _: "red"}, "a collection of outputs"),
        ({"outputs_of": lambda h: range(h)}, r"outputs_of\(0\): it is empty"),
        ({"class_of": lambda h: {h}}, "use outputs_of"),
    ],
)
def test_bad_outputs_of_a_function(options, message):
    with pytest.raises(InputError, match=message):
        gicsolve.from_function(range(3), range(3), int.__lt__, **options)


def test_what_rests_on_pairs_is_refused_by_name():
    with pytest.raises(UnsupportedError, match="allow_ambiguous"):
        gicsolve.solve(GERMS, goal=Goal(allow_ambiguous=True))
    with pytest.raises(UnsupportedError, match="pool_size"):
        gicsolve.solve("warmuth", goal=Goal(within="1/5"), pool_size=2)
    with pytest.raises(UnsupportedError, match="outputs_of"):
        gicsolve.solve("warmuth", goal=Goal("outputs"))
    assert gicsolve.report(GERMS).theorem.status == "not_applicable"


def test_every_form_of_the_key_names_the_outputs():
    result = gicsolve.solve(GERMS, first="stains")
    assert {node.concepts: node.output for node in result.strategy.nodes[1:]} == {("A", "B"): "blue", ("C",): "red"}
    for form in ("tree", "key", "markdown", "dot", "svg", "html"):
        assert "blue" in gicsolve.render(result, form), form
    (row,) = gicsolve.apply(result.to_json(), [{"stains": 1}]).rows
    assert (row["status"], row["output"]) == ("finished", "blue")
    session = gicsolve.play(GERMS, first="stains")
    assert session.output is None
    session.answer(1)
    assert session.finished and session.output == session.to_json()["output"] == "blue"


def test_check_judges_the_output_of_a_leaf():
    def verdict(output):
        nodes = [{"query": "stains", "answers": {"0": 1, "1": 2}}, {"output": output}, {"output": "blue"}]
        with open("mine.json", "w") as file:
            json.dump({"root": 0, "nodes": nodes}, file)
        with open("mine.csv", "w") as file:
            file.write(f"step,test,answer,then\n1,stains,0,{output}\n1,stains,1,blue\n")
        return bool(gicsolve.check(GERMS, "mine.json")), bool(gicsolve.check(GERMS, "mine.csv"))

    assert verdict("red") == verdict("syrup") == (True, True)
    assert verdict("blue") == (False, False)
