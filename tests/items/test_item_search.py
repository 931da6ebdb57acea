"""The search on items and its proofs, against a brute force and against the same games with their queries listed."""

import json
import random
from itertools import combinations
from math import ceil, log

import pytest
from brute.items import random_game
from helpers import seeds

import gicsolve
from gicsolve import Limits
from gicsolve._model.item_instance import ItemInstance
from gicsolve._model.limits import Clock
from gicsolve._solve.items.job import bare_problem
from gicsolve._solve.items.search import ItemRun
from gicsolve._solve.options import SolveOptions
from gicsolve._solve.search_options import SearchOptions

pytestmark = pytest.mark.kernel
ONE_THREAD = Limits(threads=1)


def instance_of(game):
    return gicsolve.from_items(
        range(game.items),
        [dict(enumerate(vector)) for vector in game.vectors],
        game.answers.__getitem__,
        roles=game.roles,
        allowed=lambda counts: game.prices[game.counts(counts)] is not None,
        cost=lambda counts: game.prices[game.counts(counts)],
        class_of=game.classes and (lambda concept: game.classes[tuple(concept.values())]),
    )


@pytest.fixture
def unlisted(monkeypatch):
    """Treats even the smallest game as too large to list. `listed` is then an explicit call."""
    monkeypatch.setattr("gicsolve._solve.items.job.FEW_CELLS", -1)
    monkeypatch.setattr(ItemInstance, "can_be_listed", False)
    return lambda instance: instance.asking(instance.game.all_queries())


@pytest.mark.parametrize(("errors", "most_concepts", "count"), [(0, 11, 60), (1, 5, 30), (2, 3, 15)])
def test_the_worst_case_and_its_proof(unlisted, tmp_path, errors, most_concepts, count):
    for seed in seeds(count):
        game = random_game(seed, most_concepts)
        instance, rules = instance_of(game), {"errors": errors, "repeat": errors > 0}
        result = gicsolve.solve(instance, proof=tmp_path / "proof", **rules)
        assert result.value == game.worst_case([errors] * len(game.vectors)), seed
        assert result.value == gicsolve.solve(unlisted(instance), **rules).value, seed
        assert gicsolve.check(instance, tmp_path / "proof").value == result.value, seed
        (tmp_path / "result").write_text(json.dumps(result.to_json()))
        assert gicsolve.check(instance, tmp_path / "result").upper_bound == result.value, seed


def test_the_average(unlisted):
    for seed in seeds(50):
        game = random_game(seed, 11)
        assert gicsolve.solve(instance_of(game), minimize="average").value == game.average(), seed


def test_without_repeats_the_bounds_hold(unlisted, tmp_path):
    for seed in seeds(40):
        instance = instance_of(random_game(seed, 5))
        result = gicsolve.solve(instance, errors=1, proof=tmp_path / "proof")
        assert result.lower_bound <= gicsolve.solve(unlisted(instance), errors=1).value <= result.upper_bound, seed
        verdict = gicsolve.check(instance, tmp_path / "proof")
        assert (verdict.lower_bound, verdict.upper_bound) == (result.lower_bound, result.upper_bound), seed
        assert result.status == "optimal" or result.stopped_by == "size"


def test_the_list_settles_what_the_ban_on_repeats_leaves_open(monkeypatch):
    monkeypatch.setattr("gicsolve._solve.items.job.FEW_CELLS", -1)
    for seed in seeds(25):
        instance = instance_of(random_game(seed, 5))
        assert gicsolve.solve(instance, errors=1).value == gicsolve.solve(instance.listed(), errors=1).value, seed


@pytest.mark.parametrize("without", ["memo", "symmetry", "siblings", "rationing"])
def test_no_technique_changes_a_value(without):
    for seed in seeds(30):
        game = random_game(seed, 9)
        instance = instance_of(game)
        run = ItemRun(instance, bare_problem(instance, SolveOptions()), Clock(), SearchOptions(without=(without,)))
        assert run.solve()[0].value == game.worst_case([0] * len(game.vectors)), seed


def test_coins_meet_dysons_formula():
    for n in (13, 39, 40, 120, 121):
        assert gicsolve.solve(f"coins:n={n}").value == ceil(log(2 * n + 3, 3) - 1e-9)


def test_the_class_may_follow_the_items():
    """To name the false coin, and not whether it is heavy, w weighings serve for one coin more."""

    def false_coin(n):
        concepts = [{coin: weight} for coin in range(1, n + 1) for weight in (1, -1)]
        rules = {"roles": (-1, 0, 1), "allowed": lambda counts: counts[1] == counts[-1], "class_of": min}
        return gicsolve.solve(gicsolve.from_items(n, concepts, lambda total: total, **rules), limits=ONE_THREAD).value

    assert [false_coin(n) for n in (13, 14, 40)] == [3, 4, 4]


@pytest.mark.threads
@pytest.mark.parametrize(
    ("family", "options", "value"),
    [
        ("group-testing:n=22,d=2", {}, 8),
        ("group-testing:n=17,d=3", {}, 10),
        ("group-testing:n=12,d=4", {}, 11),
        ("group-testing:n=32,d=1", {"errors": 1}, 9),
        ("group-testing:n=16,d=1", {"errors": 2, "repeat": True}, 10),
    ],
)
def test_larger_games_on_two_threads(tmp_path, family, options, value):
    assert gicsolve.solve(family, proof=tmp_path / "proof", limits=Limits(threads=2), **options).value == value
    assert gicsolve.check(family, tmp_path / "proof").value == value


@pytest.mark.parametrize("nodes", [0, 1, 7, 30])
def test_a_stopped_run_has_proved_bounds(tmp_path, nodes):
    family = "group-testing:n=12,d=4"
    result = gicsolve.solve(family, proof=tmp_path / "proof", limits=Limits(threads=1, node_limit=nodes))
    verdict = gicsolve.check(family, tmp_path / "proof")
    assert result.stopped_by == "nodes" and result.lower_bound <= 11 <= result.upper_bound == result.strategy.worst_cost
    assert (verdict.lower_bound, verdict.upper_bound) == (result.lower_bound, result.upper_bound)


def damage(step, draw):
    """Changes one thing in a step, and mostly raises its bound too."""
    step["bound"] += draw.choice([0, 1, 1])
    blocks, cuts = step.get("blocks"), step.get("cuts")
    kind = draw.randrange(8)
    if kind == 0:
        step["set"] = f"{int(step['set'], 16) & draw.getrandbits(16):x}"
        step["lives"] = [f"{int(layer, 16) & int(step['set'], 16):x}" for layer in step.get("lives", [])]
    elif kind == 1 and "lives" in step:
        step["lives"] = [f"{int(step['lives'][0], 16) & draw.getrandbits(16):x}"]
    elif kind == 2 and blocks:
        step["blocks"] = draw.choice([[[item for block in blocks for item in block]], blocks[1:]])
    elif kind == 3 and cuts:
        draw.shuffle(draw.choice(cuts)["images"])
    elif kind == 4 and cuts:
        cut = draw.choice(cuts)
        cut["roles"] = cut["roles"][: draw.randrange(len(cut["roles"]) + 1)]
    elif kind == 5 and cuts:
        draw.choice(cuts)["answer"] = draw.randrange(3)
    elif kind == 6 and cuts:
        cuts.pop()
    elif kind == 7:
        step["rule"] = "count"


def test_a_damaged_step_is_rejected_or_true(unlisted, tmp_path):
    path, verdicts = tmp_path / "proof", []
    for seed in seeds(80):
        errors = seed % 3 == 0
        game, draw = random_game(seed, 5 if errors else 10), random.Random(seed)
        instance = instance_of(game)
        gicsolve.solve(instance, proof=path, errors=int(errors), repeat=errors, limits=ONE_THREAD)
        header, *lines = path.read_text().splitlines()
        steps = [line for line in lines if '"rule":"items"' in line]
        for _ in range(8 if steps else 0):
            place = draw.randrange(len(steps))
            step = json.loads(steps[place])
            damage(step, draw)
            bound = step["bound"] * instance.game.unit
            conclusion = {"conclusion": {"lower_bound": str(bound), "upper_bound": "inf", "step": step["step"]}}
            path.write_text("\n".join([header, *steps[:place], json.dumps(step), json.dumps(conclusion)]))
            verdicts.append(bool(gicsolve.check(instance, path)))
            if verdicts[-1]:
                layers = [int(layer, 16) for layer in (step["set"], *step.get("lives", []))]
                lives = [sum(layer >> h & 1 for layer in layers) - 1 for h in range(len(game.vectors))]
                assert game.worst_case(lives) >= bound, seed
    assert verdicts.count(False) > verdicts.count(True) > 0


def test_false_conclusions_are_rejected(tmp_path):
    path = tmp_path / "proof"
    gicsolve.solve("coins:n=40", proof=path)
    header, *body, _ = path.read_text().splitlines()
    for conclusion in (
        {"lower_bound": "5", "upper_bound": "4"},
        {"lower_bound": "5", "upper_bound": "5"},
        {"lower_bound": "inf", "upper_bound": "5", "unsplittable": "3"},
        {"lower_bound": "0", "upper_bound": "5", "first": 0},
    ):
        path.write_text("\n".join([header, *body, json.dumps({"conclusion": conclusion})]))
        assert gicsolve.check("coins:n=40", path).status == "rejected"
    gicsolve.solve("coins:n=40", proof=path)
    assert "another instance" in gicsolve.check("coins:n=39", path).message
    assert "lists its queries" in gicsolve.check("cube:n=3", path).message


def test_a_result_may_not_call_a_set_unsplittable_that_a_query_splits(tmp_path):
    pairs = gicsolve.from_items(60, combinations(range(1, 61), 2), lambda total: total % 2)
    complements = gicsolve.from_items(60, [(), range(1, 61)], lambda total: total % 2, allowed=lambda n: n[1] % 2 == 0)
    result = gicsolve.solve(complements).to_json()
    (tmp_path / "true").write_text(json.dumps(result))
    assert gicsolve.check(complements, tmp_path / "true").value == float("inf")
    (tmp_path / "false").write_text(json.dumps(result | {"concepts": 1770, "unsplittable": ["{1,2}", "{1,3}"]}))
    assert "some query splits the set" in gicsolve.check(pairs, tmp_path / "false").message
