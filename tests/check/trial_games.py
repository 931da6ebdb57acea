"""Small random games on which proofs are written, damaged and judged."""

from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import combinations, product

import brute
import brute.games
from helpers import goal_of, instance_of, without_overlap

from gicsolve._model.problem import Problem


@dataclass
class TrialGame(brute.games.Game):
    """A game for the brute forces, with its rules on wrong answers."""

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
    return lambda rng: TrialGame(rng.choice(makers)(rng), {}, {}, [])


def priced(*makers, kinds=("answer", "target", "setup")):
    def make(rng):
        game = TrialGame(**vars(brute.games.random_game(rng.choice(makers)(rng), rng, kinds)))
        return make(rng) if game.is_plain or len(game.everyone) > 12 else game

    return make


def with_errors(rng):
    case = rng.choice([brute.random_case(rng, 4, 6, 2), brute.symmetric_case(rng)])
    game = brute.games.random_game(case, rng, ("answer", "setup"))
    if len(case.rows) > 4 or len(case.queries) > 6:
        return with_errors(rng)
    return TrialGame(**vars(game), errors=rng.randint(1, 1 + (len(case.rows) < 3)), repeat=rng.random() < 0.4)


def weighted(overlap):
    def make(rng):
        case = rng.choice([brute.random_case(rng, 7, 5, 2), brute.symmetric_case(rng)])
        game = brute.games.random_game(case if overlap else without_overlap(case), rng)
        return make(rng) if len(case.rows) > 8 or len(case.queries) > 7 else TrialGame(**vars(game))

    return make


def under_outputs(*makers):
    return plain(lambda rng: brute.with_outputs(rng.choice(makers)(rng), rng))
