"""The cost in rounds and the fixed set, against brute force and known values, with a proof of each."""

import json
import random
from fractions import Fraction
from itertools import combinations, product

import brute
import pytest
from brute import games
from brute.rounds import cost_in_rounds, labels_for_thresholds
from helpers import EFFORT, goal_of, instance_of, seeds

import gicsolve
from gicsolve import Limits
from gicsolve._model.limits import Clock
from gicsolve._model.problem import Problem
from gicsolve._solve.proof import solve_with_proof
from gicsolve._solve.rounds.search import RoundsRun
from gicsolve._solve.search_options import SearchOptions, Solution


def drawn_game(seed):
    """Any goal, with uneven prices, set-ups and overlap. Every third has symmetries."""
    rng = random.Random(seed)
    case = brute.random_case(rng, 12, 5, 2) if seed % 3 else brute.symmetric_case(rng)
    while len(case.queries) > 7:
        case = brute.symmetric_case(rng)
    if seed % 4 == 0:
        case = brute.with_outputs(case, rng)
    game = games.random_game(case, rng, ("setup",))
    rounds, round_cost = rng.choice([1, 2, 2, 3, None]), rng.choice([0, 0, Fraction(1, 2), 1, 4])
    return game, rounds, Fraction(round_cost)


@pytest.fixture(autouse=True)
def no_syncing(monkeypatch):
    monkeypatch.setattr("os.fsync", lambda _: None)


@pytest.mark.kernel
@pytest.mark.threads
@pytest.mark.parametrize(
    "without", [("greedy_cover",), ("greedy_cover", "rationing"), ("memo", "counting", "packing", "symmetry")]
)
def test_the_search_agrees_with_brute_force_and_its_proof_checks(without, tmp_path, monkeypatch):
    """The search without rounds settles most small cases, so here it is left out."""
    monkeypatch.setattr(RoundsRun, "_first_bounds", lambda *_: Solution())
    for seed in range(len(without) * 10_000, len(without) * 10_000 + round(80 * EFFORT)):
        game, rounds, round_cost = drawn_game(seed)
        instance = instance_of(game)
        problem = Problem.of(instance, goal_of(game.case)).in_rounds(rounds, round_cost)
        options = SearchOptions(recording=True, without=without)
        result = solve_with_proof(problem, Clock(Limits(threads=1 + seed % 2)), tmp_path / "proof", options)
        value = cost_in_rounds(game, rounds, round_cost)
        verdict = gicsolve.check(instance, tmp_path / "proof")
        assert (result.value, verdict.value) == (value, value), (seed, verdict.message)


@pytest.mark.parametrize("engine", ["search", "reference"])
def test_solve_and_its_front_agree_with_brute_force(engine):
    for seed in seeds(60):
        game, rounds, round_cost = drawn_game(seed)
        options = {"goal": goal_of(game.case), "rounds": rounds, "round_cost": round_cost, "engine": engine}
        result = gicsolve.solve(instance_of(game), front=bool(seed % 2), **options)
        assert result.value == cost_in_rounds(game, rounds, round_cost), seed
        for row in result.front or ():
            assert row["lower_bound"] == row["upper_bound"] == cost_in_rounds(game, row["rounds"], round_cost), seed


@pytest.mark.kernel
def test_larger_cases_are_proved(tmp_path):
    """These are past brute force, and deep enough for every rule. The checker is the judge."""
    rng = random.Random(1)
    for seed in seeds(12):
        family = f"random:concepts={rng.randint(15, 30)},points=14,density={rng.choice([0.25, 0.5])},seed={seed}"
        costs = {f"x{x}": rng.randint(1, 9) for x in range(1, 15)} if seed % 2 else None
        instance = gicsolve.load(family, costs=costs)
        options = {"rounds": rng.choice([1, 2, 3]), "round_cost": rng.choice([0, 0, 1]), "proof": tmp_path / "proof"}
        result = gicsolve.solve(instance, **options)
        assert result.value is not None
        assert gicsolve.check(instance, tmp_path / "proof").value == result.value


@pytest.mark.parametrize("engine", ["search", "cpsat"])
def test_the_fixed_set_counts_each_query_at_its_costliest_answer(engine, tmp_path):
    for seed in seeds(40):
        rng = random.Random(seed)
        case = brute.random_case(rng) if seed % 3 else brute.with_outputs(brute.random_case(rng), rng)
        game = games.random_game(case, rng, ("answer", "setup"))
        proof = tmp_path / "proof" if engine == "search" else None
        result = gicsolve.measure("fixed-set", instance_of(game), goal=goal_of(case), engine=engine, proof=proof)
        assert result.value == games.fixed_set(game), seed
        assert not proof or gicsolve.check(instance_of(game), proof).value == result.value, seed


@pytest.mark.parametrize(("n", "rounds"), [*product([1, 2, 7, 12, 23], [1, 2, 3, 4]), (63, 3), (120, 2), (300, 1)])
def test_thresholds_follow_their_formula(n, rounds):
    assert gicsolve.solve(f"thresholds:n={n}", rounds=rounds).value == labels_for_thresholds(n + 1, rounds)


def test_thresholds_with_a_price_on_rounds():
    for round_cost in (Fraction(1, 3), 2, 20):
        best = min(labels_for_thresholds(24, rounds) + rounds * round_cost for rounds in range(1, 7))
        assert gicsolve.solve("thresholds:n=23", round_cost=round_cost).value == best


@pytest.mark.parametrize(
    ("family", "costs"), [("thresholds:n=11", [11, 5, 4]), ("sorting:n=4", [6, 6, 5]), ("intervals:n=7", [7, 6, 6])]
)
def test_known_costs_in_one_two_and_three_rounds(family, costs):
    assert [gicsolve.solve(family, rounds=rounds).value for rounds in (1, 2, 3)] == costs


@pytest.mark.parametrize(("items", "tests"), [(5, 4), (6, 5), (7, 6), (8, 6), (9, 7)])
def test_one_round_for_two_positives(items, tests, tmp_path):
    """OEIS A054961."""
    family = f"group-testing:n={items},d=2"
    assert gicsolve.measure("fixed-set", family, proof=tmp_path / "proof").value == tests
    assert gicsolve.check(family, tmp_path / "proof").value == tests


@pytest.mark.parametrize(("dimensions", "size"), [(2, 2), (3, 3), (4, 4), (5, 4), (6, 5), (7, 6)])
def test_the_metric_dimension_of_a_cube(dimensions, size, tmp_path):
    """OEIS A303735."""
    corners = range(2**dimensions)
    cube = gicsolve.from_function(corners, corners, lambda a, b: (a ^ b).bit_count())
    assert gicsolve.measure("fixed-set", cube, proof=tmp_path / "proof").value == size
    assert gicsolve.check(cube, tmp_path / "proof").value == size


@pytest.mark.kernel
def test_a_run_that_is_stopped_anywhere_proves_its_bounds(tmp_path):
    for nodes, rounds in product([0, 1, 3, 10, 30, 100, 300], [1, 2]):
        limits = Limits(node_limit=nodes, threads=1)
        result = gicsolve.solve("group-testing:n=7,d=2", rounds=rounds, limits=limits, proof=tmp_path / "proof")
        verdict = gicsolve.check("group-testing:n=7,d=2", tmp_path / "proof")
        assert (verdict.lower_bound, verdict.upper_bound) == (result.lower_bound, result.upper_bound)


@pytest.mark.kernel
def test_a_search_that_pauses_to_check_its_plan_keeps_its_proof(tmp_path, monkeypatch):
    monkeypatch.setattr("gicsolve._solve.rounds.search.SMALL_PLAN_STEPS", 0)
    for share in (0, 1 / 2):
        monkeypatch.setattr("gicsolve._solve.incumbent.FIRST_SHARE", share)
        result = gicsolve.solve("thresholds:n=23", rounds=2, limits=Limits(time_limit=600), proof=tmp_path / "proof")
        assert result.value == gicsolve.check("thresholds:n=23", tmp_path / "proof").value == 8


def test_without_a_compiler(without_kernel):
    with pytest.warns(RuntimeWarning, match="slow engine"):
        assert gicsolve.solve("thresholds:n=11", rounds=2).value == 5
    assert gicsolve.measure("fixed-set", "intervals:n=7").value == 7
    with pytest.raises(gicsolve.UnsupportedError, match="compiled search"):
        gicsolve.measure("fixed-set", "intervals:n=7", proof="never-written")


def test_prices_too_long_for_the_kernel():
    game, _, _ = drawn_game(1)
    game.case.point_costs = [1 + Fraction(x, 10**30 + 7) for x in range(len(game.case.point_costs))]
    with pytest.warns(RuntimeWarning, match="do not fit"):
        assert gicsolve.solve(instance_of(game), goal=goal_of(game.case), rounds=2).value == cost_in_rounds(game, 2)


@pytest.mark.filterwarnings("ignore:.*slow engine")
@pytest.mark.parametrize(("source", "value"), [("thresholds:n=3", 10**30 + 3), ("cube:n=1", 10**30 + 1)])
def test_a_round_so_costly_that_every_price_is_rounded_to_nothing(source, value):
    assert gicsolve.solve(source, round_cost=10**30, limits=Limits(node_limit=1000)).value == value


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        ("dear-answer --rounds 2", "prices by answer"),
        ("thresholds:n=3 --rounds 2 --errors 1", "--errors"),
        ("thresholds:n=3 --round-cost 1 --minimize average", "--minimize average"),
        ("thresholds:n=3 --rounds 2 --first x1", "--first"),
        ("thresholds:n=3 --rounds 2 --front --proof never-written", "--proof"),
        ("thresholds:n=3 --rounds 2 --flip 1/10 --confidence 9/10", "--rounds: it cannot be combined"),
        ("coins:n=40 --rounds 2", "--rounds needs a list"),
        ("thresholds:n=3 --rounds 0", "--rounds"),
        ("thresholds:n=3 --round-cost -1", "--round-cost"),
    ],
)
def test_what_rounds_do_not_cover_is_refused_by_name(cli, arguments, named):
    run = cli("solve", *arguments.split())
    assert run.status == 2
    assert named in run.err


# ---- Damaged proofs


def places_in(value, path=()):
    yield path
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield from places_in(value[key], (*path, key))


def damage(step, rng):
    """Changes one number, or removes one part, anywhere in a step."""
    *way, last = rng.choice([path for path in places_in(step) if path])
    holder = step
    for key in way:
        holder = holder[key]
    if isinstance(holder[last], int) and rng.random() < 0.8:
        holder[last] += rng.choice([-1, 1, 1, 2])
    else:
        del holder[last]


def overstate(step, rng):
    """Claims more, and stretches the last range to fit."""
    if "rounds" in step and rng.random() < 0.4:
        step["rounds"] += 1
    elif step.get("unpaid") and rng.random() < 0.5:
        step["unpaid"].pop()
    else:
        step["bound"] += 1
        for each in step["ranges"][-1:]:
            each["most"] += 1


def test_no_damaged_step_is_accepted_unless_it_is_true(tmp_path, monkeypatch):
    monkeypatch.setattr(RoundsRun, "_first_bounds", lambda *_: Solution())
    proof, verdicts = tmp_path / "proof", []
    for seed in seeds(100):
        rng = random.Random(seed)
        game, rounds, round_cost = drawn_game(seed)
        instance = instance_of(game)
        gicsolve.solve(instance, goal=goal_of(game.case), rounds=rounds, round_cost=round_cost, proof=proof)
        header, *lines = proof.read_text().splitlines()
        steps = [line for line in lines if line.startswith('{"step"')]
        for _ in range(8 if steps else 0):
            place = rng.choice([len(steps) - 1, rng.randrange(len(steps))])
            step = json.loads(steps[place])
            for change in rng.choice([[overstate], [overstate, damage], [overstate, damage, damage], [damage]]):
                change(step, rng)
            ending = {"conclusion": {"lower_bound": "0", "upper_bound": "inf"}}
            proof.write_text("\n".join([header, *steps[:place], json.dumps(step), json.dumps(ending)]))
            verdict = gicsolve.check(instance, proof)
            verdicts.append(verdict.status)
            if verdict:
                alive = [h for h in game.everyone if int(step["set"], 16) >> h & 1]
                truth = cost_in_rounds(game, step.get("rounds"), round_cost, alive, step.get("unpaid", []))
                assert step["bound"] * Fraction(json.loads(header)["unit"]) <= truth, (seed, step)
    assert verdicts.count("rejected") > len(verdicts) / 2
    assert set(verdicts) == {"verified", "rejected"}


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"rounds":2,"instance"', '"rounds":3,"instance"', "fewer rounds"),
        ('"rounds":2,"instance"', '"rounds":1,"instance"', "takes 2 rounds"),
        ('"rounds":2,"instance"', '"instance"', "no rule 'batch'"),
        ('"rounds":2,"instance"', '"rounds":2,"round_cost":"1","instance"', "upper_bound"),
        ('"lower_bound":"5"', '"lower_bound":"6"', "checking gives 5"),
    ],
)
def test_a_proof_is_about_its_own_rounds(old, new, cause, tmp_path):
    proof = tmp_path / "proof"
    gicsolve.solve("thresholds:n=11", rounds=2, proof=proof)
    assert old in proof.read_text()
    proof.write_text(proof.read_text().replace(old, new))
    assert cause in gicsolve.check("thresholds:n=11", proof).message


def test_a_false_symmetry_is_rejected(tmp_path):
    proof = tmp_path / "proof"
    gicsolve.measure("fixed-set", "group-testing:n=7,d=2", proof=proof)
    header, step, *rest = proof.read_text().splitlines()
    for one, other in combinations(range(3), 2):
        changed = json.loads(step)
        images = changed["ranges"][0]["tree"][0]["symmetries"][0]
        images[one], images[other] = images[other], images[one]
        proof.write_text("\n".join([header, json.dumps(changed), *rest]))
        assert "a symmetry does not" in gicsolve.check("group-testing:n=7,d=2", proof).message


def test_a_proof_on_items_says_nothing_about_rounds(tmp_path):
    proof = tmp_path / "proof"
    gicsolve.solve("coins:n=12", proof=proof)
    header, *rest = proof.read_text().splitlines()
    proof.write_text("\n".join([json.dumps(json.loads(header) | {"rounds": 1}), *rest]))
    assert "not about rounds" in gicsolve.check("coins:n=12", proof).message
