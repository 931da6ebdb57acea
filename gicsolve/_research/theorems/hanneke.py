"""The claims of Hanneke, "The Cost Complexity of Interactive Learning", but for those in `pac.py`."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from fractions import Fraction
from itertools import pairwise
from typing import Any, TypeAlias

from gicsolve._io.load import load
from gicsolve._model.exact import Exact
from gicsolve._model.goal import Goal
from gicsolve._model.price_kinds import BY_ANSWER, SETUPS, price_kinds
from gicsolve._model.reals import Value, exp, harmonic, log2
from gicsolve._model.shapes import has_clean_answers
from gicsolve._model.stop_rules import AtMost
from gicsolve._research.claims.claim import Cases, Claim, Conditions, Erratum
from gicsolve._research.claims.facts import Facts

from . import conditions as when
from .conditions import example_price, fractions, grid, point_count, subsets

DELTAS = fractions("0 1/10 1/4 1/2")
THEOREM = "Hanneke, Theorem 2.1"

_Side: TypeAlias = Callable[[Facts], Value]


def _best_removal_rate(facts: Facts) -> Fraction:
    """The most concepts that one query is sure to remove, per unit of cost."""
    queries = facts.instance.queries
    return max((facts.n - max(map(int.bit_count, query.answers.masks))) / query.cost for query in queries)


def _pair_goals(facts: Facts) -> Iterator[dict[str, Goal]]:
    """The goals on pairs that the instance allows: its classes, two radii, and ambiguity."""
    instance = facts.instance
    if instance.classes:
        yield {"goal": Goal("class")}
    if instance.points and not any(column.overlap for column in instance.labels):
        yield from ({"goal": Goal(radius=radius)} for radius in fractions("1/4 1/2"))
    if not has_clean_answers(instance):
        yield {"goal": Goal("concept", allow_ambiguous=True)}


def _steps(facts: Facts) -> int:
    """What the ratio learner must remove: the concepts beyond the survivors, or else the conflicting pairs."""
    problem = facts._problem
    return max(facts.n - problem.rule.survivors, 0) if isinstance(problem.rule, AtMost) else facts.pairs


def _ratio_learner(facts: Facts) -> Exact:
    return facts.learner("ratio")


def _harmonic_bound(facts: Facts) -> Value:
    bound: Value = harmonic(_steps(facts)) * facts.gic
    return bound


def _all_goals(facts: Facts) -> list[dict[str, Goal]]:
    return [*grid(goal=[Goal("concept"), Goal(delta=Fraction(1, 4))]), *_pair_goals(facts)]


def _links(
    prefix: str,
    form: str,
    *,
    gic: str,
    steps: str,
    cases: Callable[[Facts], Cases],
    conditions: tuple[Conditions, Conditions, Conditions] = (when.PLAIN, {}, when.PLAIN),
) -> list[Claim]:
    """The three links of Theorem 2.1 in another form, each with its own conditions. A case is a goal.

    `gic` and `steps` are the words in their statements for GIC, and for the argument of the harmonic number.
    """

    def link(name: str, statement: str, low: _Side, high: _Side, needs: Conditions) -> Claim:
        return Claim(
            f"{prefix}-{name}",
            lambda f, goal: low(f.under(goal)),
            "<=",
            lambda f, goal: high(f.under(goal)),
            source=f"{THEOREM}, {form}",
            statement=statement,
            conditions=needs,
            cases=cases,
        )

    first, second, third = conditions
    return [
        link("gic-below-cc", f"{gic} ≤ CC", lambda f: f.gic, lambda f: f.cc, first),
        link("cc-below-ratio", "CC ≤ ratio learner", lambda f: f.cc, _ratio_learner, second),
        link("ratio-below-harmonic", f"ratio learner ≤ {gic}·H({steps})", _ratio_learner, _harmonic_bound, third),
    ]


def _pools(facts: Facts) -> list[dict[str, Any]]:
    return grid(pool=list(subsets(facts.instance.points)))


def sauer_bound(facts: Facts, gic: Exact, pool_size: int) -> Value:
    """GIC·d·log₂(em/d), where Sauer's lemma has bounded the labellings of m points."""
    d = Fraction(facts.measure("vc"))
    bound: Value = d * log2(exp(1) * pool_size / d) * gic
    return bound


WITH_EXAMPLE = {**when.INTERVALS, "unit labels, and a positive example at k ≥ 3": lambda f: example_price(f) >= 3}
ANSWER_PRICES = {"prices by answer, and no other kind": lambda f: price_kinds(f.instance) == {BY_ANSWER}}
# An oracle may give an answer that a strategy has already ruled out, and so never pays for: see "dear-answer".
NO_COSTLY_ANSWER = {
    "no answer costlier than its query's second cheapest": lambda f: f._problem.game.strategies_bound_gic
}

CLAIMS = [
    Claim(
        "gic-of-subclass",
        lambda f, concepts: f.on_concepts(concepts).gic,
        "<=",
        lambda f, concepts: f.gic,
        source="Hanneke, Lemma 2.1",
        statement="GIC(V) ≤ GIC(C) for V ⊂ C",
        cases=lambda f: grid(concepts=list(subsets(f.instance.concepts))[1:]),
    ),
    Claim(
        "good-query",
        lambda f: (f.n - 1) / f.gic,
        "<=",
        _best_removal_rate,
        source="Hanneke, Lemma 2.2",
        statement="(n − 1)/GIC ≤ the most that a query surely removes per unit of cost",
        conditions={"two concepts": lambda f: f.n > 1, **when.PLAIN, **when.FINITE},
    ),
    Claim(
        "gic-below-cc",
        lambda f: f.gic,
        "<=",
        lambda f: f.cc,
        source=THEOREM,
        statement="GIC ≤ CC",
        conditions=when.PLAIN,
    ),
    Claim(
        "cc-below-ratio",
        lambda f: f.cc,
        "<=",
        _ratio_learner,
        source=THEOREM,
        statement="CC ≤ ratio learner",
    ),
    Claim(
        "ratio-below-harmonic",
        _ratio_learner,
        "<=",
        _harmonic_bound,
        source=THEOREM,
        statement="ratio learner ≤ GIC·H(n − 1)",
        conditions=when.PLAIN,
    ),
    Claim(
        "harmonic-below-log",
        _harmonic_bound,
        "<=",
        lambda f: log2(f.n) * f.gic,
        source=THEOREM,
        statement="GIC·H(n − 1) ≤ GIC·log₂ n",
    ),
    *_links(
        "pairs",
        "on pairs",
        gic="GIC",
        steps="|E|",
        cases=lambda f: [case for case in _pair_goals(f) if f.under(**case).pairs],
    ),
    *_links(
        "partial",
        "partial",
        gic="GPIC",
        steps="n − k",
        cases=lambda f: grid(goal=[Goal(delta=delta) for delta in DELTAS[1:]]),
    ),
    *_links(
        "answer-prices",
        "by answer prices",
        gic="GIC",
        steps="n − 1",
        cases=_all_goals,
        conditions=(ANSWER_PRICES | NO_COSTLY_ANSWER, ANSWER_PRICES, ANSWER_PRICES),
    ),
    Claim(
        "setups-gic-below-cc",
        lambda f, goal: f.under(goal).gic,
        "<=",
        lambda f, goal: f.under(goal).cc,
        source=f"{THEOREM}, under set-ups",
        statement="GIC ≤ CC",
        conditions={"set-ups": lambda f: SETUPS in price_kinds(f.instance), **NO_COSTLY_ANSWER},
        cases=_all_goals,
    ),
    Claim(
        "intervals-gic",
        lambda f: f.gic,
        "=",
        lambda f: min(example_price(f) + 1, point_count(f) - 1),
        source="Hanneke, §2.3",
        statement="intervals: GIC = min(k + 1, N − 1)",
        conditions={**WITH_EXAMPLE, "N ≥ 5": lambda f: point_count(f) >= 5},
    ),
    Claim(
        "intervals-cc",
        lambda f: f.cc,
        "<=",
        lambda f: example_price(f) + 4 * log2(point_count(f)),
        source="Hanneke, §2.3",
        statement="intervals: CC ≤ k + 4 log₂ N",
        conditions=WITH_EXAMPLE,
    ),
    Claim(
        "pool-cc",
        lambda f, pool: f.on_points(pool).cc,
        "<=",
        lambda f, pool: log2(f.on_points(pool).n) * f.on_points(pool).gic,
        source="Hanneke, Theorem 3.1",
        statement="CC(C[U]) ≤ GIC(C[U])·log₂ |C[U]|",
        conditions=when.SHATTERS,
        cases=_pools,
    ),
    Claim(
        "pool-sauer",
        lambda f, pool: log2(f.on_points(pool).n) * f.on_points(pool).gic,
        "<=",
        lambda f, pool: sauer_bound(f, f.on_points(pool).gic, len(pool)),
        source="Hanneke, Theorem 3.1",
        statement="GIC(C[U])·log₂ |C[U]| ≤ GIC(C[U])·d·log₂(em/d) for m ≥ d",
        conditions=when.SHATTERS,
        cases=lambda f: [case for case in _pools(f) if len(case["pool"]) >= f.measure("vc")],
    ),
    Claim(
        "intersection-closed",
        lambda f, m: f.growth("gic", m),
        "<=",
        lambda f, m: when.costliest(f, "positive_example", 1) + when.costliest(f, "membership", 1) * f.measure("vc"),
        source="Hanneke, Lemma 3.1",
        statement="intersection-closed: GIC(m) ≤ κ + μd",
        conditions={
            **when.POOLED,
            "a positive-example query on every subset": lambda f: when.costliest(
                f, "positive_example", 2 ** point_count(f) - 1
            ),
            "a membership query at every point": lambda f: when.costliest(f, "membership", point_count(f)),
            "an intersection-closed class": when.is_intersection_closed,
            **when.SHATTERS,
        },
        cases=lambda f: grid(m=range(1, point_count(f) + 1)),
    ),
    Claim(
        "gpic-at-zero",
        lambda f: f.under(Goal(delta=0)).gic,
        "=",
        lambda f: f.gic,
        source="Hanneke, Definition 3.8",
        statement="GPIC(0) = GIC",
    ),
    Claim(
        "gpic-falls",
        lambda f, smaller, larger: f.under(Goal(delta=larger)).gic,
        "<=",
        lambda f, smaller, larger: f.under(Goal(delta=smaller)).gic,
        source="Hanneke, Definition 3.8",
        statement="GPIC does not rise with δ",
        cases=lambda f: [{"smaller": smaller, "larger": larger} for smaller, larger in pairwise(DELTAS)],
    ),
    Claim(
        "gpic-below-budgeted",
        lambda f, pool, delta: f.on_points(pool).under(Goal(delta=delta)).gic,
        "<=",
        lambda f, pool, delta: f.on_points(pool).measure("budgeted", delta=delta),
        source="Hanneke, Theorem 3.2",
        statement="GPIC(C[U], δ) ≤ B(δ) on C[U]",
        conditions={**when.POOLED, **when.CLEAN},
        cases=lambda f: grid(pool=list(subsets(f.instance.points))[::3], delta=DELTAS[1:]),
    ),
    Claim(
        "singletons-growth",
        lambda f: f.growth("gic", point_count(f)),
        "=",
        lambda f: point_count(f) - 1,
        source="Hanneke, footnote 11",
        statement="N singletons: GIC(m = N) = N − 1",
        conditions=when.SINGLETONS,
    ),
    Claim(
        "hegedus",
        lambda f: f.cc,
        "<=",
        lambda f: 2 * f.gic * log2(f.n) / log2(f.gic),
        source="Hanneke, §4, after Hegedüs",
        statement="CC ≤ 2·GIC·log₂ n / log₂ GIC",
        conditions={
            **when.UNIT_COSTS,
            **when.CLEAN,
            **when.FINITE,
            "GIC ≥ 2": lambda f: f.gic >= 2,
        },
    ),
    Erratum(
        "printed-intervals-gic",
        lambda f: f.gic,
        "=",
        lambda f: example_price(f) + 1,
        source="Hanneke, §2.3",
        statement="intervals: GIC = k + 1 for 3 ≤ k ≤ N − 1",
        conditions={**WITH_EXAMPLE, "k ≤ N − 1": lambda f: example_price(f) <= point_count(f) - 1},
        instead="intervals-gic",
        counterexample=lambda: load("intervals:n=8,k=7"),
    ),
    Erratum(
        "printed-pool-bound",
        lambda f, m: f.growth("cc", m),
        "<=",
        lambda f, m: sauer_bound(f, f.growth("gic", m), m),
        source="Hanneke, Theorem 3.1",
        statement="CC(m) ≤ GIC(m)·d·log₂(em/d) for any m, such as M = 1 at ε = 9/10, δ = 1/4",
        conditions=when.SHATTERS,
        cases=lambda f: grid(m=[1]),
        instead="pool-sauer",
        counterexample=lambda: load("cube:n=3"),
    ),
]
