"""The learners from their definitions, on sets. It shares no code with gicsolve."""

import math
from collections import Counter
from fractions import Fraction
from itertools import combinations


def per(gain, price):
    return Fraction(gain) / price if price else math.inf if gain else 0


class Learners:
    """A learner maps a version space, the queries asked and its plan to a query and a plan."""

    def __init__(self, game):
        self.game, self.case, self.everyone = game, game.case, game.everyone
        self.queries, self.finished = game.case.queries, game.case.finished()
        self.priors = game.priors or [1] * len(self.everyone)

    def informative(self, alive):
        return [q for q, (_, answers) in enumerate(self.queries) if not any(alive <= a for a in answers)]

    def parts(self, alive, q):
        return {a: alive & answer for a, answer in enumerate(self.queries[q][1]) if alive & answer}

    def costliest(self, q, a, concepts, asked):
        prices = [self.game.charge(q, a, h, asked) for h in sorted(self.everyone)]
        return max((prices[h] for h in concepts), default=min(prices))

    def potential(self, alive):
        goal = self.case.goal
        if "delta" in goal:
            return max(len(alive) - math.floor(goal["delta"] * len(self.everyone)) - 1, 0)
        if goal.get("kind") == "concept" and not goal.get("allow_ambiguous"):
            return len(alive)
        return sum(self.case.conflict(g, h) for g, h in combinations(alive, 2))

    def ratio(self, alive, asked, plan):
        def rate(q):
            gains = {a: self.potential(alive) - self.potential(part) for a, part in self.parts(alive, q).items()}
            return min(per(gain, self.costliest(q, a, alive, asked)) for a, gain in gains.items())

        return max(self.informative(alive), key=rate), None

    def halving(self, alive, asked, plan):
        return min(self.informative(alive), key=lambda q: max(map(len, self.parts(alive, q).values()))), None

    def prior(self, alive, asked, plan):
        def heaviest(q):
            return max(sum(self.priors[h] for h in part) for part in self.parts(alive, q).values())

        return min(self.informative(alive), key=heaviest), None

    def information(self, alive, asked, plan):
        total = sum(self.priors[h] for h in alive)

        def rate(q):
            joint, by_answer, by_kind, price = Counter(), Counter(), Counter(), 0
            for h in filter(self.priors.__getitem__, alive):
                kind = self.case.classes[h] if self.case.goal.get("kind") == "class" else h
                for a in (own := [a for a, part in self.parts(alive, q).items() if h in part]):
                    chance = Fraction(self.priors[h]) / total / len(own)
                    price += chance * self.game.charge(q, a, h, asked)
                    for counts, key in ((joint, (a, kind)), (by_answer, a), (by_kind, kind)):
                        counts[key] += chance
            return per(sum(p * math.log(p / by_answer[a] / by_kind[kind]) for (a, kind), p in joint.items()), price)

        rates = {q: rate(q) for q in self.informative(alive)}
        return next(q for q in rates if math.isclose(rates[q], max(rates.values()))), None

    def mellow(self, alive, asked, plan):
        return self.informative(alive)[0], None

    def spy(self, alive, asked, plan):
        useful = self.informative(alive)

        def price(q, a, earlier=()):
            return self.costliest(q, a, alive & self.queries[q][1][a], (*asked, *earlier))

        def is_certificate(qs):
            lefts = [alive.intersection(*(self.queries[q][1][oracle[q]] for q in qs[:i])) for i in range(len(qs) + 1)]
            return len(set(lefts)) == len(lefts) and self.finished(lefts[-1])

        if not plan or not set(plan) <= set(useful):
            oracle = {q: max(self.parts(alive, q).items(), key=lambda item: len(item[1]))[0] for q in useful}
            sets = filter(is_certificate, (qs for size in range(len(useful)) for qs in combinations(useful, size + 1)))
            cheapest = min(sets, key=lambda qs: (sum(price(q, oracle[q], qs[:i]) for i, q in enumerate(qs)), qs))
            plan = {q: oracle[q] for q in cheapest}
        return max(plan, key=lambda q: per(len(alive - self.queries[q][1][plan[q]]), price(q, plan[q]))), plan

    def cost(self, learner, target, alive=None, asked=(), plan=None):
        alive = alive or self.everyone
        if self.finished(alive):
            return 0
        query, plan = learner(alive, asked, plan)
        costs = []
        for a, part in self.parts(alive, query).items():
            if target in part:
                rest = {q: each for q, each in plan.items() if q != query} if plan and a == plan[query] else None
                price = self.game.charge(query, a, target, asked)
                costs.append(price + self.cost(learner, target, part, (*asked, query), rest))
        return max(costs)
