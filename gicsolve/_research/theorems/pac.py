"""Hanneke's claims on the (ε, δ)-cost complexity, held against its exact value."""

from __future__ import annotations

import math
from fractions import Fraction
from typing import Any

from gicsolve._io.load import load
from gicsolve._measures.closed_forms import consistent_sample_size
from gicsolve._model.exact import Exact
from gicsolve._model.goal import Goal
from gicsolve._model.reals import Value, ln, log2
from gicsolve._research.claims.claim import Claim, Erratum
from gicsolve._research.claims.facts import Facts

from . import conditions as when
from .conditions import fractions, grid, point_count, subsets
from .hanneke import sauer_bound

MOST_POINTS = 5  # on which the exact cost is sure to be quick
MOST_SINGLETONS = 8
SETTINGS = [
    {"epsilon": Fraction(1, 3), "delta": Fraction(3, 10)},
    {"epsilon": Fraction(1, 4), "delta": Fraction(1, 50)},
]
SMALL = {**when.POOLED, f"at most {MOST_POINTS} points": lambda f: point_count(f) <= MOST_POINTS, **when.SHATTERS}


def _pool_size(epsilon: Fraction) -> int:
    return math.ceil((1 - epsilon) / epsilon)


def _cost(facts: Facts, epsilon: Fraction, delta: Fraction, **_: object) -> Exact:
    return facts.pac(epsilon, delta)


def _lower_bound(facts: Facts, epsilon: Fraction, delta: Fraction, concepts: tuple[str, ...]) -> Exact:
    """Theorem 3.2's, from a subclass."""
    return facts.on_concepts(concepts).under(Goal(delta=delta)).growth("gic", _pool_size(epsilon))


def _on_sample(facts: Facts, quantity: str, epsilon: Fraction, delta: Fraction) -> Exact:
    """The greatest GIC or CC on a sample that is enough for any consistent learner."""
    return facts.growth(quantity, min(consistent_sample_size(facts.n, epsilon, delta), point_count(facts)))


def _upper_bound(facts: Facts, epsilon: Fraction, delta: Fraction) -> Value:
    """Theorem 3.1's. That sample has more than d points."""
    return sauer_bound(facts, _on_sample(facts, "gic", epsilon, delta), consistent_sample_size(facts.n, epsilon, delta))


def _hegedus_bound(facts: Facts, epsilon: Fraction, delta: Fraction) -> Value:
    gic = Fraction(_on_sample(facts, "gic", epsilon, delta))
    bound: Value = 2 * gic * facts.measure("vc") * log2(consistent_sample_size(facts.n, epsilon, delta)) / log2(gic)
    return bound


def _growth(facts: Facts, epsilon: Fraction, delta: Fraction) -> Exact:
    return facts.growth("gic", _pool_size(epsilon))


def _has_small_delta(facts: Facts, epsilon: Fraction, delta: Fraction) -> bool:
    """Whether δ < (εd/e)^d."""
    d = Fraction(facts.measure("vc"))
    return bool(ln(delta) < d * (ln(epsilon * d) - 1))


def _some_subclasses(facts: Facts) -> list[tuple[str, ...]]:
    return list(subsets(facts.instance.concepts))[::6]


def _small_deltas(facts: Facts) -> list[dict[str, Any]]:
    """Sauer's lemma then gives δ·|C[U]| < 1 on every pool, so that GPIC is GIC, and Theorem 3.2 applies."""
    d = facts.measure("vc")
    return [case for case in SETTINGS if _has_small_delta(facts, **case) and _pool_size(case["epsilon"]) >= d]


CLAIMS = [
    Claim(
        "pac-bracket",
        _lower_bound,
        "<=",
        lambda f, epsilon, delta, concepts: _on_sample(f, "cc", epsilon, delta),
        source="Hanneke, Theorem 3.2",
        statement="GPIC(V, ⌈(1 − ε)/ε⌉, δ) ≤ CC(⌈ln(n/δ)/ε⌉) for V ⊆ C",
        conditions=when.POOLED,
        cases=lambda f: grid(epsilon=fractions("3/10 1/5"), delta=fractions("3/10"), concepts=_some_subclasses(f)),
    ),
    Claim(
        "gpic-below-pac",
        _lower_bound,
        "<=",
        _cost,
        source="Hanneke, Theorem 3.2",
        statement="GPIC(V, ⌈(1 − ε)/ε⌉, δ) ≤ the (ε, δ)-cost for V ⊆ C",
        conditions=SMALL,
        cases=lambda f: [case | {"concepts": concepts} for case in SETTINGS for concepts in _some_subclasses(f)],
    ),
    Claim(
        "pac-below-sauer",
        _cost,
        "<=",
        _upper_bound,
        source="Hanneke, Theorem 3.1",
        statement="the (ε, δ)-cost ≤ GIC(m)·d·log₂(em/d), for m = ⌈ln(n/δ)/ε⌉",
        conditions=SMALL,
        cases=lambda f: SETTINGS,
    ),
    Claim(
        "pac-hegedus",
        _cost,
        "<=",
        _hegedus_bound,
        source="Hanneke, §4, after Hegedüs",
        statement="the (ε, δ)-cost ≤ 2·GIC(m)·d·log₂ m / log₂ GIC(m), for m = ⌈ln(n/δ)/ε⌉",
        conditions={
            **SMALL,
            **when.UNIT_COSTS,
            **when.CLEAN,
            "VC dimension at least 3": lambda f: f.measure("vc") >= 3,
            "a finite GIC(m) of at least 2": lambda f: 2 <= f.growth("gic", point_count(f)) < math.inf,
        },
        cases=lambda f: SETTINGS,
    ),
    Claim(
        "growth-below-pac",
        _growth,
        "<=",
        _cost,
        source="Hanneke, §3.4, corrected",
        statement="GIC(m) ≤ the (ε, δ)-cost for m = ⌈(1 − ε)/ε⌉, if δ < (εd/e)^d and m ≥ d",
        conditions=SMALL,
        cases=_small_deltas,
    ),
    Claim(
        "singletons-chance",
        lambda f: f.failure(Fraction(1, f.n + 1), f.n - 2),
        "=",
        lambda f: Fraction(1, f.n),
        source="Hanneke, footnote 11",
        statement="N singletons at ε = 1/(N + 1): with N − 2 labels the least chance of failure is 1/N",
        conditions={**when.SINGLETONS, f"N from 2 to {MOST_SINGLETONS}": lambda f: 2 <= f.n <= MOST_SINGLETONS},
    ),
    Erratum(
        "printed-growth-below-pac",
        _growth,
        "<=",
        _cost,
        source="Hanneke, §3.4",
        statement="GIC(⌈(1 − ε)/ε⌉) ≤ the (ε, δ)-cost, if δ < (εd/e)^d",
        conditions=SMALL,
        cases=lambda f: [
            case for case in grid(epsilon=fractions("49/100"), delta=fractions("11/20")) if _has_small_delta(f, **case)
        ],
        instead="growth-below-pac",
        counterexample=lambda: load("cube:n=5"),
    ),
]
