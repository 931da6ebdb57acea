"""Damages proofs and instances at random. Whatever the checker still accepts must be true by brute force.

The fingerprint and the conclusion are mended after the damage, so that only the rules stand in a false claim's way.
Every accepted step is judged, even if a later line fails.
"""

import copy
import json
import math
import os
import random
from collections import Counter
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache, partial
from itertools import combinations, product
from operator import mul
from typing import NamedTuple

import brute
import brute.games
import pytest
from helpers import TECHNIQUES, goal_of, instance_of, without_overlap

import gicsolve
from gicsolve import _kernel
from gicsolve._check import cost as check_cost
from gicsolve._check import gic as check_gic
from gicsolve._check import oracle as check_oracle
from gicsolve._check import randomized as check_randomized
from gicsolve._check import split as check_split
from gicsolve._check.fields import Rejected, require
from gicsolve._check.header import fingerprint
from gicsolve._check.position import Position
from gicsolve._check.sums import SumBound, check_sum
from gicsolve._model.limits import Clock
from gicsolve._model.objective import Objective
from gicsolve._model.problem import Problem
from gicsolve._solve.proof import solve_with_proof
from gicsolve._solve.search_options import SearchOptions

pytestmark = pytest.mark.skipif(_kernel.native is None, reason="needs the kernel's rules")
ROUNDS = int(os.environ.get("MUTATION_ROUNDS", "1"))
JUNK = [None, True, -1, 1.5, 10**30, "", "ff", "x", [], [[]], {}, [{}], [0, 0], {"cut": []}, {"ending": 1}]
COST_FEATURES = [
    "count",
    "split",
    "relabel",
    "symmetries",
    "cut",
    "weights",
    "{}",
    "ending",
    "exits",
    "unsplittable",
    "first",
]
COST_FAULTS = [
    "counting does not give",
    "is shown to be too hard",
    "not a permutation",
    "not one concept each",
    "image is not shown",
    "does not keep the goal",
    "every move to one of the same cost",
    "leaves a move unanswered",
    "not the set's cutters",
    "the set to cut is finished",
    "has been removed",
    "may remove enough",
    "more weight than it costs",
    "weight that must go",
    "ending leaves room",
    "is not refuted",
    "too hard after the exit",
    "within one answer of the exit",
    "tree ends too soon",
    "not an earlier step",
    "splits the set",
    "stops unfinished",
    "has no branch",
    "cycle",
]
PRICED_FEATURES = [
    *("count", "split", "symmetries", "cut", "ending", "exits", "first"),
    *("answer_costs", "target_costs", "unpaid", "asked"),
]
ERRORS_FEATURES = ["count", "split", "symmetries", "lives", "unpaid", "asked", "answer_costs", "unsplittable"]
SUM_FEATURES = ["sum", "children", "symmetries", "cap", "first", "answer_costs", "unpaid", "asked"]
SUM_FAULTS = ["to be too hard", "first query is not shown", "not about the whole problem", "not an earlier step"]
GIC_FEATURES = ["branches", "strategy", "cut", "weights", "rate", "{}", "unsplittable"]
GIC_FAULTS = [
    "leaves an unfinished set",
    "an answer has no branch",
    "not an earlier case",
    "not the set's cutters",
    "queries left may remove enough",
    "at this rate",
    "weight that must go",
    "splits the set",
]


def places(value):
    """Every container inside a JSON value, with each of its keys."""
    for key in list(value) if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from places(value[key])


def damage(line, rng):
    if not (found := list(places(line))):
        return
    holder, key = rng.choice(found)
    value, kind = holder[key], rng.random()
    if kind < 0.15 and (lists := [each[name] for each, name in found if isinstance(each[name], list)]):
        del rng.choice(lists)[-rng.randint(1, 2) :]
    elif kind < 0.22:
        holder[key] = copy.deepcopy(rng.choice(JUNK))
    elif kind < 0.32:
        del holder[key]
    elif kind < 0.45 and isinstance(holder, list):
        other = rng.randrange(len(holder))
        holder[key], holder[other] = holder[other], value
    elif type(value) is int:
        holder[key] = value + rng.choice([-2, -1, 1, 1, 2])
    elif isinstance(value, str) and value.strip("0123456789abcdef") == "" != value:
        holder[key] = f"{int(value, 16) ^ 1 << rng.randrange(4 * len(value)):x}"
    else:
        source, name = rng.choice(found)
        holder[key] = copy.deepcopy(source[name])


@dataclass
class KernelProblem(brute.games.Game):
    errors: int = 0
    repeat: bool = False

    @property
    def is_plain(self):
        return not (self.by_answer or self.by_target or self.setups or self.errors)

    def problem(self):
        instance = instance_of(self.case if self.is_plain and not self.priors else self)
        return Problem.of(instance, goal_of(self.case)).with_errors(self.errors, self.repeat)

    def with_answers(self, answers):
        """The game in which these queries have only the answers of these numbers, or no use if there are none."""
        queries, by_answer = self.case.queries, dict(self.by_answer)
        for q, kept in answers.items():
            queries[q] = queries[q][0], [queries[q][1][a] for a in kept] or [self.everyone]
            if q in by_answer:
                by_answer[q] = [by_answer[q][a] for a in kept] or [0]
        case = replace(self.case, point_costs=[], extra=queries)
        case.finished = self.case.finished
        return replace(self, case=case, by_answer=by_answer)


def change_prices(game, rng):
    """A nearby game: another price, a set-up with fewer or more queries, or other rules on wrong answers."""
    game, kind = copy.deepcopy(game), rng.randrange(4)
    if kind < 2 and (priced := [(by, q) for by in (game.by_answer, game.by_target) for q in by]):
        by, q = rng.choice(priced)
        by[q] = list(by[q])
        by[q][rng.randrange(len(by[q]))] = rng.choice([0, 0, 1, max(by[q]), max(by[q]) + 2])
    elif kind < 3 and game.setups:
        cost, group = game.setups.pop()
        game.setups.append((rng.choice([cost, 1]), group ^ {rng.randrange(len(game.case.queries))} or group))
    elif game.errors:
        game.errors, game.repeat = rng.choice([(game.errors - 1, game.repeat), (game.errors, not game.repeat)])
    return game


def change_priors(game, rng):
    """The same weights in another order, so that a total's unit stays and its bounds may become false."""
    priors = game.priors or [rng.choice([0, 1, 1]) for _ in game.everyone]
    return replace(game, priors=rng.sample(priors, len(priors)) if any(priors) else None)


def loosen(record, rng):
    """A step or a conclusion about more strategies: without its first query or its cap, or under a higher cap."""
    if "cap" in record and rng.random() < 0.6:
        record["cap"] = type(record["cap"])(Fraction(record["cap"]) + rng.choice([1, 1, 3]))
    else:
        record.pop(rng.choice(["cap", "first"]), None)


def change_state(step, rng):
    """A step about an easier state, whose bound may then be false."""
    if keys := [key for key in ("lives", "unpaid", "asked") if step.get(key)]:
        items = step[key := rng.choice(keys)]
        if key == "lives":
            items[-1] = f"{int(items[-1], 16) & rng.getrandbits(16):x}"
        else:
            items.remove(rng.choice(items))


def ease(case, rng):
    """A nearby instance, which tends to be easier, so that the old lower bounds become false."""
    case, kind = copy.deepcopy(case), rng.randrange(6)
    h, x = rng.randrange(len(case.rows)), rng.randrange(len(case.point_costs))
    if case.outputs and kind in (2, 3):
        case.outputs[h].add(rng.choice(sorted(set().union(*case.outputs))))
    elif "within" in case.goal and kind in (2, 3):
        case.goal = {"within": case.goal["within"] + rng.choice(case.masses)}
    elif kind == 0 and (row := tuple(y ^ (i == x) for i, y in enumerate(case.rows[h]))) not in case.rows:
        case.rows[h] = row
    elif kind == 1 and case.point_costs[x] != "inf":
        case.point_costs[x] = rng.choice([cost for cost in case.point_costs if cost != "inf"] + [1])
    elif kind == 2:
        case.classes[h] = rng.choice(case.classes)
    elif kind == 3:
        case.goal = brute.random_case(rng).goal
    elif kind == 4 and case.extra:
        price, answers = case.extra[-1]
        home = rng.randrange(len(answers))
        case.extra[-1] = price, [answer | {h} if a == home else answer - {h} for a, answer in enumerate(answers)]
    else:
        half = frozenset(g for g in range(len(case.rows)) if rng.random() < 0.5)
        case.extra.append((1, [half, frozenset(range(len(case.rows))) - half]))
    return case


class Summed(NamedTuple):
    fact: SumBound
    weights: tuple | None  # None for a size


class Trial:
    """Checks damaged proofs, and judges all that the checker accepts on the way."""

    def __init__(self, path, monkeypatch):
        self.path, self.accepted, self.messages, self.counts = path, [], set(), Counter()
        monkeypatch.setattr("os.fsync", lambda _: None)
        for module, name in (
            (check_cost, "check_step"),
            (check_cost, "_check_sum_step"),
            (check_gic, "_check_certificate"),
            (check_gic, "_check_branch"),
        ):
            monkeypatch.setattr(module, name, self._spy(getattr(module, name)))
        for module in (
            check_cost,
            check_gic,
            check_randomized,
        ):  # any conclusion stands as the one that the checker derives
            monkeypatch.setattr(module, "require_numbers", lambda *_, **__: None)

    def _spy(self, function):
        def spy(problem, *arguments, **options):
            found = function(problem, *arguments, **options)
            weights = None if options.get("by_size") else tuple(problem.weights)
            self.accepted.append(Summed(found, weights) if isinstance(found, SumBound) else found)
            return found

        return spy

    def run(self, game, lines, rng, rounds):
        judge, by_sum = Judge(game), lines[0]["quantity"] not in ("cost_complexity", "gic")
        for _ in range(rounds):
            damaged, its_judge = json.loads(json.dumps(lines)), judge
            line, kind = rng.choice(damaged[1:]), rng.random()
            if kind < 0.3:
                by_price = kind < 0.2 and not game.is_plain
                its_judge = Judge(change_prices(game, rng) if by_price else replace(game, case=ease(game.case, rng)))
                if by_sum and kind < 0.1:
                    its_judge = Judge(change_priors(game, rng))
                instance, unit = its_judge.problem.instance, its_judge.problem.game.unit
                damaged[0] |= {"instance": fingerprint(instance, lines[0]["quantity"]), "unit": str(unit)}
                damaged[0] |= its_judge.rules
            elif kind < 0.36 and by_sum:
                loosen(rng.choice([line, damaged[-1]["conclusion"]]), rng)
            elif kind < 0.4 and line.keys() & {"lives", "unpaid", "asked"}:
                change_state(line, rng)
            elif kind < 0.5 and "bound" in line:
                line["bound"] += rng.choice([1, 1, 1, 2, line["bound"]])
            elif kind < 0.53:
                damaged.remove(line)
            elif kind < 0.55:
                damaged.insert(rng.randint(1, len(damaged)), copy.deepcopy(line))
            if kind >= 0.55 or rng.random() < 0.2:
                damage(line if rng.random() < 0.97 else damaged[0], rng)
            self.accepted.clear()
            self.path.unlink()  # on some file systems, overwriting waits for the disk
            self.path.write_text("".join(json.dumps(each) + "\n" for each in damaged))
            verdict = gicsolve.check(its_judge.problem.instance, self.path)
            self.counts[verdict.status] += 1
            self.messages.add(verdict.message)
            if its_judge.rules.items() <= ({"errors": 0, "repeat": False} | damaged[0]).items():
                its_judge.rule(self.accepted, verdict)

    def unmet(self, faults):
        return [fault for fault in faults if not any(fault in message for message in self.messages)]


class Judge:
    def __init__(self, game):
        self.game, self.problem = game, game.problem()
        self.rules = {"goal": self.problem.goal.to_json(), "errors": game.errors, "repeat": self.problem.repeat}
        self.cost, self.gic, self.least = cache(self.cost), cache(self.gic), cache(self.least)

    def position(self, state):
        """The game that is left, and each survivor with the errors that it has used and the tolls that it owes."""
        game, ours = self.game, self.problem.game
        asked = [q for q in range(len(game.case.queries)) if ours.asked(state) >> q & 1]
        tolls = [game.by_target[q] for q in asked if q in game.by_target]
        survivors = tuple(
            (h, sum(not layer >> h & 1 for layer in ours.layers(state)), sum(each[h] - min(each) for each in tolls))
            for h in game.everyone
            if state >> h & 1
        )
        game = game.with_answers({q: [] for q in asked if game.errors})
        game.setups = [setup for s, setup in enumerate(game.setups) if ours.unpaid(state) >> s & 1]
        return game, survivors

    def cost(self, state, first=None):
        game, survivors = self.position(state)
        if self.game.is_plain and first is None:
            return brute.cost_complexity(self.game.case, frozenset(h for h, _, _ in survivors))
        return brute.games.worst_case(game, game.errors, game.repeat, first, survivors)

    def least(self, state, weights, cap, first):
        """The least total, or without weights the least size."""
        game, survivors = self.position(state)
        owed = {h: paid for h, _, paid in survivors}
        if weights is None:
            return brute.games.least_size(game, cap, first, owed.items())
        vectors = brute.games.charge_vectors(game, first, frozenset(owed))
        within = (each for each in vectors if all(each[h] + owed[h] <= cap for h in owed))
        return min((sum(map(mul, weights, each)) for each in within), default=math.inf)

    def gic(self, given):
        """Over the oracles whose answers lie inside the given ones, and are no dearer."""
        game, kept = self.game, {}
        for q, answer in given:
            answers, prices = game.case.queries[q][1], game.by_answer.get(q)
            inside = (a for a in kept.get(q, range(len(answers))) if answers[a] <= answers[answer])
            kept[q] = [a for a in inside if not prices or prices[a] <= prices[answer]]
        if not all(kept.values()):
            return 0
        game = game.with_answers(kept)
        return brute.identification_cost(game.case) if game.is_plain else brute.games.identification_cost(game)

    def rule(self, accepted, verdict):
        unit = self.problem.game.unit
        for found in accepted:
            if isinstance(found, check_gic.Case):
                assert self.gic(found.given) <= found.cost * unit
            elif isinstance(found, Summed):
                state, bound, cap, first = found.fact
                assert self.least(state, found.weights, cap * unit, first) >= bound * (unit if found.weights else 1)
            else:
                assert self.cost(found.state) >= found.bound * unit
        if verdict:
            assert verdict.lower_bound <= self.value(verdict.quantity, **verdict.given) <= verdict.upper_bound

    def value(self, quantity, first=None, cap=math.inf, **_):
        problem = self.problem
        first = first and problem.instance.query_names.index(first)
        if quantity == "randomized":  # whose own witnesses are judged by brute force elsewhere
            return gicsolve.measure(quantity, problem.instance, goal=problem.goal).value
        if quantity == "average_cost":
            return brute.games.least_average(self.game, cap, first)
        if quantity == "size":
            return self.least(problem.start, None, cap, first)
        return self.gic(frozenset()) if quantity == "gic" else self.cost(problem.start, first)


def interval_case(rng):
    """Intervals with a positive-example query, which the oracle rule's exits are for."""
    n = rng.randint(4, 6)
    rows = [tuple(int(a <= x < b) for x in range(n)) for a, b in combinations(range(n + 1), 2) if rng.random() < 0.9]
    holding = [frozenset(h for h, row in enumerate(rows) if row[x]) for x in range(n)]
    extra = [(rng.randint(1, 3), holding)]
    return brute.Case(rows, [1] * n, extra, [sum(row) for row in rows], [Fraction(1, n)] * n, {"kind": "concept"})


def dense_case(rng):
    case = brute.random_case(rng, most_extra=0)
    case.rows = rng.sample(list(product((0, 1), repeat=6)), rng.randint(10, 16))
    case.point_costs, case.masses = rng.choices(rng.choice([[1], [2, 3, 5]]), k=6), [Fraction(1, 6)] * 6
    case.classes = [rng.randrange(4) for _ in case.rows]
    return case


def graph_case(rng):
    """Few enough to judge, with symmetries that make unlike paths meet."""
    return case if len((case := brute.graphs(rng)).rows) <= 24 else graph_case(rng)


def plain(*makers):
    return lambda rng: KernelProblem(rng.choice(makers)(rng), {}, {}, [])


def priced(*makers, kinds=("answer", "target", "setup")):
    def make(rng):
        game = KernelProblem(**vars(brute.games.random_game(rng.choice(makers)(rng), rng, kinds)))
        return make(rng) if game.is_plain or len(game.everyone) > 12 else game

    return make


def with_errors(rng):
    case = rng.choice([brute.random_case(rng, 4, 6, 2), brute.symmetric_case(rng)])
    game = brute.games.random_game(case, rng, ("answer", "setup"))
    if len(case.rows) > 4 or len(case.queries) > 6:
        return with_errors(rng)
    return KernelProblem(**vars(game), errors=rng.randint(1, 1 + (len(case.rows) < 3)), repeat=rng.random() < 0.4)


def run_trials(trial, write, make, features, each):
    """Damages `each` proofs for each feature, so that the rare rules are tested as hard as the common ones."""
    wanted = Counter(dict.fromkeys(features, each * ROUNDS))
    for seed in range(4000 * ROUNDS):
        rng = random.Random(seed)
        game = make(rng)
        trial.path.unlink(missing_ok=True)
        write(game, rng, trial.path)
        text = trial.path.read_text()
        if present := [name for name in +wanted if (name if name == "{}" else f'"{name}"') in text]:
            wanted[min(present, key=features[::-1].index)] -= 1
            trial.run(game, [json.loads(line) for line in text.splitlines()], rng, 60)
        if not +wanted:
            return
    pytest.fail(f"too few proofs use {list(+wanted)}")


def write_cost_proof(game, rng, path):
    without = [name for name in TECHNIQUES if name == "rationing" or rng.random() < 0.15]
    first = 0 if game.case.queries and rng.random() < 0.1 else None
    request = SearchOptions(first, polish=False, recording=True, without=tuple(without))
    solve_with_proof(game.problem(), Clock(gicsolve.Limits(threads=1)), path, request)


def weighted(overlap):
    def make(rng):
        case = rng.choice([brute.random_case(rng, 7, 5, 2), brute.symmetric_case(rng)])
        game = brute.games.random_game(case if overlap else without_overlap(case), rng)
        return make(rng) if len(case.rows) > 8 or len(case.queries) > 7 else KernelProblem(**vars(game))

    return make


def write_sum_proof(minimize, game, rng, path):
    without = [name for name in TECHNIQUES if name == "rationing" or rng.random() < 0.15]
    first = 0 if game.case.queries and rng.random() < 0.15 else None
    objective = Objective(minimize, rng.choice([None, "best"]))
    wishes = SearchOptions(first, recording=True, without=tuple(without), objective=objective)
    solve_with_proof(game.problem(), Clock(gicsolve.Limits(threads=1)), path, wishes)


def write_randomized_proof(game, _, path):
    gicsolve.measure("randomized", game.problem().instance, goal=goal_of(game.case), proof=path)


def write_gic_proof(game, _, path):
    gicsolve.gic(game.problem().instance, goal=goal_of(game.case), proof=path)


@pytest.fixture
def trial(tmp_path, monkeypatch):
    return Trial(tmp_path / "proof.jsonl", monkeypatch)


def test_no_false_cost_is_accepted(trial):
    make = plain(brute.random_case, brute.symmetric_case, interval_case, dense_case, graph_case)
    run_trials(trial, write_cost_proof, make, COST_FEATURES, 7)
    assert trial.counts["rejected"] > 2000 and trial.counts["verified"] > 200
    assert not trial.unmet(COST_FAULTS)


def under_outputs(*makers):
    return plain(lambda rng: brute.with_outputs(rng.choice(makers)(rng), rng))


def test_no_false_cost_is_accepted_under_outputs(trial):
    make = under_outputs(brute.random_case, brute.symmetric_case, dense_case, graph_case)
    run_trials(trial, write_cost_proof, make, ["count", "split", "relabel", "symmetries", "cut", "weights"], 3)
    assert trial.counts["rejected"] > 500 and trial.counts["verified"] > 50
    assert not trial.unmet(["does not keep the goal", "the set to cut is finished", "is not acceptable for"])


@pytest.mark.parametrize(
    ("write", "features"),
    [
        (partial(write_sum_proof, "size"), ["sum", "children", "symmetries"]),
        (write_gic_proof, ["branches", "strategy", "cut", "unsplittable"]),
    ],
)
def test_no_false_size_or_gic_is_accepted_under_outputs(trial, write, features):
    run_trials(trial, write, under_outputs(brute.random_case, brute.symmetric_case), features, 2)
    assert trial.counts["rejected"] > 150 and trial.counts["verified"] > 20


def test_no_false_cost_is_accepted_under_other_prices(trial):
    make = priced(brute.random_case, brute.symmetric_case, interval_case)
    run_trials(trial, write_cost_proof, make, PRICED_FEATURES, 3)
    assert trial.counts["rejected"] > 1000 and trial.counts["verified"] > 100
    assert not trial.unmet(["no such set-up", '"asked" is malformed', "counting does not give", "to be too hard"])


def test_no_false_cost_is_accepted_with_wrong_answers(trial):
    run_trials(trial, write_cost_proof, with_errors, ERRORS_FEATURES, 3)
    assert trial.counts["rejected"] > 700 and trial.counts["verified"] > 100
    assert not trial.unmet(['"lives" is not a set', "counting does not give", "to be too hard", "splits the set"])


@pytest.mark.parametrize(
    ("minimize", "faults"),
    [("average", ["does not keep the weights"]), ("size", [])],
)
def test_no_false_sum_is_accepted(trial, minimize, faults):
    run_trials(trial, partial(write_sum_proof, minimize), weighted(minimize == "size"), SUM_FEATURES, 2)
    assert trial.counts["rejected"] > 400 and trial.counts["verified"] > 60
    assert not trial.unmet([*SUM_FAULTS, *faults])


@pytest.mark.parametrize("by_size", [False, True])
def test_the_sum_rule_proves_the_truth_and_no_more(by_size):
    """It is given the true value of every state that a move leads to, or of only some, and may count for the rest."""
    for seed in (465, *range(150 * ROUNDS)):  # 465 has a free answer behind a set-up
        rng = random.Random(seed)
        judge = Judge(weighted(by_size)(rng))
        problem, game = judge.problem, judge.problem.game
        weights, unit = (None, 1) if by_size else (tuple(problem.weights), game.unit)
        worst = judge.cost(game.start) / game.unit
        if worst == math.inf or problem.rule.is_finished(problem.everything):
            continue
        cap = rng.choice([math.inf, int(worst) + rng.randint(0, 2)])
        children = []
        for _, price, state in (branch for _, branches in game.moves(game.start) for branch in branches):
            value = judge.least(state, weights, (cap - price) * game.unit, None) / unit
            children.append(SumBound(state, int(min(value, 10**9)), cap - price, None))
        position = Position(problem, game.start, min(cap, game.ceiling), [], Clock())
        true = SumBound(game.start, int(judge.least(game.start, weights, cap * game.unit, None) / unit), cap, None)
        check_sum(position, {}, true, children, by_size=by_size)
        for given in (children, [child for child in children if rng.random() < 0.7], []):
            with pytest.raises(Rejected):
                check_sum(position, {}, true._replace(bound=true.bound + 1), given, by_size=by_size)


def test_forged_sums_and_lotteries(tmp_path):
    """Counting a concept in every branch gives 11/4 here, and the least average is 5/2."""
    rows = {"a": [0, None, 1], "b": [1, 0, None], "c": [1, 1, 1], "d": [None, 1, 0]}
    problem = Problem.of(gicsolve.load({"format": "gicsolve/1", "concepts": rows}))
    with pytest.raises(Rejected, match="no sum where answers overlap"):
        check_cost.check_cost_proof(
            problem, iter([{"step": 1, "rule": "sum", "set": "f", "bound": 11}]), Clock(), "average"
        )
    gicsolve.measure("randomized", "thresholds:n=4", proof=(path := tmp_path / "proof"))
    text = path.read_text()
    for old, new, fault in (
        ('"weight":', '"weight":-', "chance is not above 0"),
        ('{"conclusion":{', '{"conclusion":{"cap":"3",', "assumes a cap"),
    ):
        path.write_text(text.replace(old, new, 1))
        assert fault in gicsolve.check("thresholds:n=4", path).message


def test_no_false_randomized_cost_is_accepted(trial):
    run_trials(trial, write_randomized_proof, weighted(False), ["sum", "answer_costs", "target_costs"], 2)
    assert trial.counts["rejected"] > 150 and trial.counts["verified"] > 30
    assert not trial.unmet(['"prior" is not', "to be too hard"])


def test_no_false_gic_is_accepted(trial):
    run_trials(trial, write_gic_proof, plain(brute.random_case, dense_case), GIC_FEATURES, 5)
    assert trial.counts["rejected"] > 1000 and trial.counts["verified"] > 100
    assert not trial.unmet(GIC_FAULTS)


def test_no_false_gic_is_accepted_under_other_prices(trial):
    make = priced(lambda rng: brute.random_case(rng, 8, 3, 2), kinds=("answer", "setup"))
    run_trials(trial, write_gic_proof, make, ["branches", "strategy", "cut", "weights", "rate"], 5)
    assert trial.counts["rejected"] > 700 and trial.counts["verified"] > 100
    assert not trial.unmet(["an answer has no branch", "does not bound GIC", "leaves a query unanswered"])


@pytest.mark.parametrize(
    ("step", "fault"),
    [
        ({"oracle": [0, 0, 1, 0, 2, 0], "tree": []}, "tree ends too soon"),
        ({"tree": [{}], "exits": [{"query": query, "trees": []} for query in range(3)]}, "exit lacks a tree"),
        ({"oracle": [0, 1, 1, 1, 2, 1], "tree": [{"cut": [0, 1], "by": [0]}, {"ending": True}]}, "ending leaves room"),
        ({"rule": "split", "bound": 2, "symmetries": [[0, 2, 1, 3]]}, "does not keep the goal"),
    ],
)
def test_forgeries_that_one_clause_alone_stops(step, fault, monkeypatch):
    """Random damage reaches these clauses, but seldom with a claim that is false."""
    step = {"step": 1, "rule": "oracle", "set": "f", "bound": 3} | step
    if step["rule"] == "split":
        case = brute.Case([(0, 0), (0, 1), (1, 0), (1, 1)], [1, 1], [], [0, 0, 1, 1], [1, 0], {"kind": "class"})
    else:
        rows = [(1, 1, 1), (0, 1, 1), (0, 0, 1), (0, 0, 0)]
        case = brute.Case(rows, [1, 1, 1], [], [0] * 4, [1, 0, 0], {"kind": "concept"})
    lines = [step, {"conclusion": {"lower_bound": str(step["bound"]), "upper_bound": "inf", "step": 1}}]
    problem = Problem.of(instance_of(case), goal_of(case))
    with pytest.raises(Rejected, match=fault):
        check_cost.check_cost_proof(problem, iter(lines), Clock())
    for module in (check_oracle, check_split):
        monkeypatch.setattr(module, "require", lambda holds, message: fault in message or require(holds, message))
    assert check_cost.check_cost_proof(problem, iter(lines), Clock()).lower_bound > brute.cost_complexity(case)
