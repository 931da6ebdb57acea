import json
import math
import random
import threading
from fractions import Fraction

import brute
import brute.games
import pytest
from brute.learners import Learners
from helpers import examples, goal_of, instance_of
from hypothesis import given
from hypothesis import strategies as st

import gicsolve
from gicsolve import Goal, InputError, Limits, UnsupportedError, learn, load
from gicsolve._learners.contest import LEARNERS

GAMES = brute.games.games(brute.cases())


def my_ratio(space):
    def gain(query):
        worst = max(map(space.potential, space.answers(query).values()))
        return (space.potential(space.concepts) - worst) / space.cost(query)

    return max(space.queries, key=gain)


@examples(200)
@given(GAMES)
def test_every_learner_against_its_definition(game):
    instance, goal, optimum = instance_of(game), goal_of(game.case), brute.games.worst_case(game)
    result = learn("all", instance, goal=goal, limits=Limits(threads=1))
    found = {learning.learner: learning for learning in result.learners}
    assert result.optimum == found["optimal"].value == optimum
    if optimum == math.inf:
        assert all(learning.value == math.inf and learning.unsplittable for learning in result.learners)
        return
    slow, priors = Learners(game), game.priors or [1] * len(game.everyone)
    for name in ("ratio", "halving", "mellow", "spy", "prior", "information"):
        costs = {f"h{h}": slow.cost(getattr(slow, name), h) for h in game.everyone}
        assert found[name].strategy.costs == costs, name
        assert found[name].value == found[name].target_cost == max(costs.values())
        assert found[name].average_cost * sum(priors) == sum(w * costs[f"h{h}"] for h, w in enumerate(priors))
    for learning in result.learners:
        if learning.value != math.inf:
            assert optimum <= learning.value <= learning.guarantee.value
            assert sum(step.cost for step in learning.transcript) == learning.value
    if not (game.by_answer or game.by_target):
        assert learn(my_ratio, instance, goal=goal).strategy.costs == found["ratio"].strategy.costs


def test_a_policy_sees_what_is_due_and_the_transcript_what_was_paid(cli, tmp_path):
    prices = {"answer_costs": {"x1": {"0": 0, "1": 3}}, "target_costs": {"x3": {"t0": 9, "t3": 4}}}
    instance = load("thresholds:n=3", **prices, setups=[{"name": "rig", "cost": 10, "queries": ["x1", "x2"]}])
    seen = {}

    def first(space):
        seen[len(space.concepts)] = [space.cost(query) for query in space.queries], space.cost("x1", "0")
        return space.queries[0]

    result = learn(first, instance, target="t3")
    assert seen == {4: ([13, 11, 9], 10), 3: ([1, 4], 0), 2: ([4], 0)}
    assert [(step.cost, step.setups) for step in result.transcript] == [(10, ("rig",)), (1, ()), (4, ())]
    gicsolve.export(instance, path := tmp_path / "instance.json")
    assert "rig" in cli("learn", "mellow", path).out
    with pytest.raises(InputError, match="unknown answer"):
        learn(lambda space: space.cost("x1", "2"), instance)


def test_priors_beyond_a_floats_digits_are_split_exactly():
    instance = load("thresholds:n=2", priors={"t0": 10**30, "t1": 10**30, "t2": 10**30 + 1})
    assert learn("prior", instance).transcript[0].query == "x2"


@examples(60)
@given(brute.cases(most_extra=0), st.booleans())
def test_splitting_leaves_out_points_of_no_mass(case, by_answer):
    case.goal = {"radius": case.goal.get("radius", Fraction(1, 4))}
    instance = instance_of(case)
    prices = {name: {"0": 0, "1": 2} for name in instance.query_names if by_answer}
    result = learn("splitting", load(instance, answer_costs=prices), goal=goal_of(case))
    case.point_costs = [cost if mass else "inf" for cost, mass in zip(case.point_costs, case.masses, strict=True)]
    game = Learners(brute.games.Game(case, {q: [0, 2] for q in range(len(case.queries)) if by_answer}, {}, []))
    finite = brute.cost_complexity(case) < math.inf
    assert result.value == (max(game.cost(game.ratio, h) for h in game.everyone) if finite else math.inf)


@examples(60)
@given(GAMES)
def test_a_targets_transcript_is_true_and_the_costliest(priced):
    if brute.cost_complexity(case := priced.case) < math.inf:
        instance, game = instance_of(priced), Learners(priced)
        result = learn("halving", instance, goal=goal_of(case), target="h0")
        assert result.target_cost == game.cost(game.halving, 0)
        alive = game.everyone
        for step in result.transcript:
            alive &= game.queries[instance.query_names.index(step.query)][1][int(step.answer.lstrip("a"))]
            assert 0 in alive and len(alive) == step.left
        assert set(result.survivors) == {f"h{h}" for h in alive}


def test_mellow_follows_the_order(cli):
    assert learn("mellow", "thresholds:n=7").value == 7
    assert cli("learn", "mellow", "thresholds:n=7", "--order", "x4,x2", "--order", "x6", "--json").json["value"] == "3"


def test_a_policy_keeps_a_memory():
    def zigzag(space):
        end = 0 if space.memory is None else -1 - space.memory
        assert (space.answer is None) == (space.memory is None)
        return space.queries[end], end

    result = learn(zigzag, "thresholds:n=5", target="t2")
    assert [step.query for step in result.transcript] == ["x1", "x5", "x2", "x4", "x3"]
    assert (result.learner, result.guarantee) == ("zigzag", None)


@pytest.mark.parametrize(
    ("policy", "message"),
    [
        (lambda space: "x2", "may rule out none"),
        (lambda space: "x9", "unknown query"),
        (lambda space: None, "expected a query's name"),
        (lambda space: (space.queries[0], []), "hashable"),
    ],
)
def test_a_faulty_policy_is_told_why(policy, message):
    with pytest.raises(InputError, match=message):
        learn(policy, "thresholds:n=4")


def test_pac_identifies_its_pool():
    instance = load("intervals:n=30")
    rows = {name: [column.codes[h] for column in instance.labels] for h, name in enumerate(instance.concepts)}
    result = learn("pac", instance, epsilon="9/10", delta="1/2", seed=3, target="4-20")
    pool = [instance.points.index(point) for point in result.sample["points"]]
    assert result.sample["draws"] == math.ceil(math.log(465 * 2) / 0.9) >= len(pool)
    first = {}
    for row in rows.values():
        first.setdefault(tuple(row[x] for x in pool), row)
    case = brute.Case(list(first), [1] * len(pool), [], [], [], {"kind": "concept"})
    assert result.value == brute.cost_complexity(case) <= result.guarantee.value
    errors = {
        name: Fraction(sum(int(a != b) for a, b in zip(row, first[tuple(row[x] for x in pool)], strict=True)), 30)
        for name, row in rows.items()
    }
    assert (result.sample["worst_error"], result.sample["target_error"]) == (max(errors.values()), errors["4-20"])
    assert result == learn("pac", instance, epsilon="9/10", delta="1/2", seed=3, target="4-20")


@pytest.mark.parametrize("learner", LEARNERS)
@pytest.mark.parametrize("prices", [{}, {"answer_costs": {"x2": {"0": 0}}, "target_costs": {"x3": {"2-3": 4}}}])
def test_bounds_are_honest_at_every_limit(learner, prices):
    whole = learn(learner, instance := load("intervals:n=5,k=2", **prices))
    for nodes in (0, 1, 3, 10, 30, 100):
        part = learn(learner, instance, limits=Limits(node_limit=nodes, threads=1))
        assert part.lower_bound <= whole.value <= part.upper_bound
        assert part.optimum_bounds[0] <= whole.optimum <= part.optimum_bounds[1]
        assert (part.status == "optimal") == (part.value is not None and part.optimum is not None)
        json.dumps(part.to_json(), allow_nan=False)


def test_an_interrupt_is_reported():
    stop = threading.Event()
    stop.set()
    assert learn("all", "intervals:n=9,k=3", limits=Limits(stop=stop)).status == "interrupted"


def test_the_learn_command_prints_one_learner_or_all(cli):
    data = cli("learn", "ratio", "greedy-trap", "--json").json
    assert (data["value"], data["optimum"], data["guarantee"]["value"]) == ("3", "2", "11/3")
    table = cli("learn", "all", "seven-segment", "--epsilon", "1/5", "--delta", "1/10", "--target", "3")
    assert [line.split()[0] for line in table.out.splitlines()[1:-1]] == [
        *("ratio", "halving", "spy", "splitting", "mellow", "optimal", "prior", "information", "pac")
    ]
    assert table.out.endswith("Least average: 57/10\n") and data["least_average"] == "2"
    assert "The cost is infinite" in cli("learn", "spy", "look-alikes").out
    assert cli("learn", "spy", "intervals:n=20,k=4", "--time-limit", 0).status == 3


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["halve", "cube:n=2"], "did you mean 'halving'"),
        (["ratio", "cube:n=2", "--target", "7"], "unknown concept"),
        (["mellow", "cube:n=2", "--order", "x7"], "unknown query"),
        (["ratio", "cube:n=2", "--order", "x1"], "only to the mellow"),
        (["pac", "cube:n=2", "--delta", "0.1"], "needs both"),
        (["pac", "cube:n=2", "--delta", "0.1", "--epsilon", "2"], "--epsilon"),
        (["pac", "equivalence", "--delta", "0.1", "--epsilon", "0.1"], "pool form"),
        (["splitting", "dead-lamp"], "--radius"),
    ],
)
def test_learn_refuses_bad_input_by_its_cause(cli, arguments, message):
    run = cli("learn", *arguments)
    assert run.status == 2 and message in run.err


def test_pac_takes_no_goal():
    with pytest.raises(UnsupportedError, match="no goal"):
        learn("pac", "cube:n=2", epsilon=0.1, delta=0.1, goal=Goal(radius=0.5))


@pytest.mark.parametrize("seed", range(5))
def test_a_policy_that_draws_at_random_is_caught(seed):
    draw = random.Random(seed)
    for policy in (lambda space: draw.choice(space.queries), lambda space: (space.queries[0], draw.randrange(2))):
        with pytest.raises(gicsolve.InputError, match="in the same situation"):
            gicsolve.learn(policy, "thresholds:n=2")


def test_a_seeded_policy_and_a_fresh_memory_pass():
    def seeded(space):
        return random.Random(",".join(space.concepts)).choice(space.queries), object()

    assert gicsolve.learn(seeded, "cube:n=3").value == 3
