"""The claims on the average cost, the randomized cost, a chance of error and wrong answers."""

from __future__ import annotations

from dataclasses import replace
from fractions import Fraction
from math import ceil, comb
from typing import Any

from gicsolve._learners.contest import Contest
from gicsolve._measures.quantities import Definition, Quantities
from gicsolve._model.exact import INFINITY, Exact
from gicsolve._model.limits import Clock
from gicsolve._model.reals import Value, exp, ln, log2, real
from gicsolve._model.result import Result
from gicsolve._research.claims.claim import Claim
from gicsolve._research.claims.facts import Facts

from . import conditions as when
from .conditions import fractions, grid

PRIORS = ("own", "halving")  # see `_with_priors`
HALVING_PERIOD = 8  # concepts
MOST_WITH_ERRORS = {1: 16, 2: 4}  # concepts, for each number of errors
MOST_IN_ROUNDS = 40  # concepts
QUICK = {"answers that do not overlap, or at most 10 concepts": lambda f: not f._problem.overlaps or f.n <= 10}
FINITE = {"a finite CC": lambda f: f.cc < INFINITY}


def _with_priors(facts: Facts, priors: str) -> Facts:
    """The instance's own priors; or "halving" ones, which fall from 1 to 1/128 in instance order and start again."""
    if priors == "own":
        return facts
    weights = tuple(Fraction(1, 2 ** (h % HALVING_PERIOD)) for h in range(facts.n))
    return facts._derive("halving", lambda: replace(facts.instance, priors=weights))


def _each_prior(_: Facts) -> list[dict[str, Any]]:
    return grid(priors=PRIORS)


def _shares(facts: Facts, priors: str) -> list[Fraction]:
    """The priors as shares that add up to 1."""
    weights = _with_priors(facts, priors)._problem.weights
    whole = sum(weights)
    return [Fraction(weight, whole) for weight in weights]


def _entropy(facts: Facts, priors: str) -> Value:
    shares = _shares(facts, priors)
    return sum((shares.count(share) * share * log2(1 / share) for share in {*shares} - {0}), real(0))


def _average(facts: Facts, priors: str) -> Exact:
    return _with_priors(facts, priors).average


def _even_splits(quantities: Quantities, clock: Clock) -> Result:
    """The average cost of the prior learner."""
    strategy = Contest(quantities.problem(clock), clock.share()).play("prior", clock).strategy
    if strategy is None:
        return quantities.between("average_cost", 0, INFINITY, clock)
    return quantities.between("average_cost", strategy.average_cost, strategy.average_cost, clock)


def _learner_average(facts: Facts, priors: str) -> Exact:
    quantity = Definition("average_cost", _even_splits)
    return _with_priors(facts, priors)._value("the average of the prior learner", quantity)


def _capped_average(facts: Facts, priors: str, rho: Fraction) -> Exact:
    cap = (1 + rho) * facts.cc
    return _with_priors(facts, priors)._value("the least average under a cap", "average", cap=cap)


def _budgets(facts: Facts) -> range:
    """Up to 8 whole budgets below CC, evenly spaced from 0."""
    return range(0, ceil(facts.cc), 1 + ceil(facts.cc) // 8)


def _questions(facts: Facts, e: int) -> int:
    """CC with e wrong answers and repeats: the Rényi–Ulam game."""
    return int(facts._by_definition("CC with errors", errors=e, repeat=1))


def _in_rounds(facts: Facts, r: int) -> Exact:
    return facts._by_definition("CC in rounds", rounds=r)


def _enough_rounds(facts: Facts) -> int:
    """Each round that is of use asks a new query, and removes a concept."""
    return max(1, min(facts.n - 1, len(facts.instance.queries)))


IN_ROUNDS = {
    "no prices by answer or by target": lambda f: not (f._problem.game.answer_extras or f._problem.game.target_extras),
    f"at most {MOST_IN_ROUNDS} concepts": lambda f: f.n <= MOST_IN_ROUNDS,
}
CLAIMS = [
    Claim(
        "one-round-is-fixed-set",
        lambda f: _in_rounds(f, 1),
        "=",
        lambda f: f.measure("fixed-set"),
        source="Folklore",
        statement="CC in one round = the fixed-set cost",
        conditions=IN_ROUNDS,
    ),
    Claim(
        "more-rounds",
        lambda f, r: _in_rounds(f, r + 1),
        "<=",
        _in_rounds,
        source="Folklore",
        statement="CC in r + 1 rounds ≤ CC in r rounds",
        conditions=IN_ROUNDS,
        cases=lambda f: grid(r=[1, 2, 3]),
    ),
    Claim(
        "enough-rounds",
        lambda f: _in_rounds(f, _enough_rounds(f)),
        "=",
        lambda f: f.cc,
        source="Folklore",
        statement="CC in n − 1 rounds = CC",
        conditions=IN_ROUNDS,
    ),
    Claim(
        "entropy-below-average",
        _entropy,
        "<=",
        _average,
        source="Shannon",
        statement="the entropy of the prior ≤ the least average",
        conditions=when.UNIT,
        cases=_each_prior,
    ),
    Claim(
        "average-below-randomized",
        _average,
        "<=",
        lambda f, priors: f.measure("randomized"),
        source="Yao",
        statement="the least average ≤ the randomized cost",
        conditions=QUICK,
        cases=_each_prior,
    ),
    Claim(
        "randomized-below-cc",
        lambda f: f.measure("randomized"),
        "<=",
        lambda f: f.cc,
        source="Yao",
        statement="the randomized cost ≤ CC",
        conditions=QUICK,
    ),
    Claim(
        "error-below-minimax",
        lambda f, priors, cap: _with_priors(f, priors).error(cap),
        "<=",
        lambda f, priors, cap: f.error(cap, minimax=True),
        source="Yao",
        statement="within any budget, the least error under a prior ≤ the least error for the worst target",
        conditions={**when.PLAIN, **when.CLEAN, "at most 8 concepts": lambda f: f.n <= 8, **FINITE},
        cases=lambda f: grid(priors=PRIORS, cap=_budgets(f)),
    ),
    Claim(
        "even-splits",
        _learner_average,
        "<=",
        lambda f, priors: 4 * ln(1 / min(_shares(f, priors))) * _average(f, priors),
        source="Dasgupta",
        statement="the prior learner's average ≤ 4·ln(1/least prior)·the least average",
        conditions=when.UNIT,
        cases=lambda f: [case for case in _each_prior(f) if all(_shares(f, **case))],
    ),
    Claim(
        "cap-trade-off",
        _capped_average,
        "<=",
        lambda f, priors, rho: _average(f, priors) / (1 - exp(-rho)),
        source="Saettler, Laber and Cicalese",
        statement="the least average under a cap of (1 + ρ)·CC ≤ the least average/(1 − e^(−ρ))",
        conditions={**when.PLAIN, **when.CLEAN, **FINITE},
        cases=lambda f: grid(priors=PRIORS, rho=fractions("1/4 1 2")),
    ),
    Claim(
        "volume-bound",
        lambda f, e: f.n * sum(comb(_questions(f, e), i) for i in range(e + 1)),
        "<=",
        lambda f, e: 2 ** _questions(f, e),
        source="Berlekamp",
        statement="with e errors and repeats, n·Σ C(CC, i) over i ≤ e is at most 2^CC",
        conditions={**when.UNIT, f"at most {MOST_WITH_ERRORS[1]} concepts": lambda f: f.n <= MOST_WITH_ERRORS[1]},
        cases=lambda f: grid(e=[e for e, most in MOST_WITH_ERRORS.items() if f.n <= most]),
    ),
]
