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
from dataclasses import replace
from functools import cache
from operator import mul
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import brute
import brute.games
import pytest
from damage import change_prices, change_priors, change_state, damage, ease, loosen
from helpers import TECHNIQUES

import gicsolve
from gicsolve import _kernel
from gicsolve._check import cost as check_cost
from gicsolve._check import gic as check_gic
from gicsolve._check import randomized as check_randomized
from gicsolve._check.header import fingerprint
from gicsolve._check.sums import SumBound

ROUNDS = int(os.environ.get("MUTATION_ROUNDS", "1"))
needs_kernel = pytest.mark.skipif(_kernel.native is None, reason="needs the kernel's rules")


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
        # Any conclusion stands as the one that the checker derives.
        for module in (check_cost, check_gic, check_randomized):
            monkeypatch.setattr(module, "require_numbers", lambda *_, **__: None)

    def _spy(self, function):
        def spy(problem, *arguments):
            found = function(problem, *arguments)
            weights = None if arguments[-1] == "size" else tuple(problem.weights)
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
                its_judge.confirm(self.accepted, verdict)

    def unmet(self, faults):
        return [fault for fault in faults if not any(fault in message for message in self.messages)]


class Judge:
    """Knows by brute force what is true of one game."""

    def __init__(self, game):
        self.game, self.problem = game, game.problem()
        self.rules = {"goal": self.problem.goal.to_json(), "errors": game.errors, "repeat": self.problem.repeat}
        self.cost, self.gic, self.least = cache(self.cost), cache(self.gic), cache(self.least)

    def position(self, state):
        """The game that is left, and each survivor with the errors that it has used and the extras that it owes."""
        game, ours = self.game, self.problem.game
        asked = [q for q in range(len(game.case.queries)) if ours.asked(state) >> q & 1]
        extras = [game.by_target[q] for q in asked if q in game.by_target]
        survivors = tuple(
            (h, sum(not layer >> h & 1 for layer in ours.layers(state)), sum(each[h] - min(each) for each in extras))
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
        """Over the oracles whose answers lie inside the given ones, and are no costlier."""
        game, kept = self.game, {}
        for q, answer in given:
            answers, prices = game.case.queries[q][1], game.by_answer.get(q)
            inside = (a for a in kept.get(q, range(len(answers))) if answers[a] <= answers[answer])
            kept[q] = [a for a in inside if not prices or prices[a] <= prices[answer]]
        if not all(kept.values()):
            return 0
        game = game.with_answers(kept)
        return brute.identification_cost(game.case) if game.is_plain else brute.games.identification_cost(game)

    def confirm(self, accepted, verdict):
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


def run_trials(write, make, features, each):
    """Damages `each` proofs for each feature, so that the rare rules are tested as hard as the common ones."""
    wanted = Counter(dict.fromkeys(features, each * ROUNDS))
    with TemporaryDirectory() as folder, pytest.MonkeyPatch.context() as monkeypatch:
        trial = Trial(Path(folder, "proof.jsonl"), monkeypatch)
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
                return trial
    pytest.fail(f"too few proofs use {list(+wanted)}")


def some_techniques(rng):
    """The techniques to switch off, so that proofs use every rule."""
    return tuple(name for name in TECHNIQUES if name == "rationing" or rng.random() < 0.15)
