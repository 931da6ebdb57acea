"""The papers' formulas for sample sizes and for the (ε, δ)-cost complexity, each only where its conditions hold."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal, localcontext
from fractions import Fraction
from functools import cached_property
from math import ceil

from gicsolve._gic.growth import gic_growth
from gicsolve._model.bits import pack
from gicsolve._model.errors import UnsupportedError
from gicsolve._model.exact import INFINITY, Exact
from gicsolve._model.instance import Instance, on_single_points
from gicsolve._model.limits import Clock
from gicsolve._model.price_kinds import price_kinds
from gicsolve._model.problem import Problem
from gicsolve._model.queries import Membership, PositiveExample
from gicsolve._model.records import Record

from .dimensions import vc_dimension
from .request import MeasureRequest
from .risk import positive_table


@dataclass(frozen=True)
class ClosedForm(Record):
    """A formula's `value`, or else the `reason` why it does not apply."""

    name: str
    formula: str
    value: float | None
    reason: str | None


def _ln(value: Fraction | int) -> Fraction:
    """The logarithm, to far more digits than a sample size has, so that rounding one up is safe."""
    top, bottom = value.as_integer_ratio()
    with localcontext(prec=40 + 2 * len(f"{top}{bottom}")):
        return Fraction((Decimal(top) / bottom).ln())


def consistent_sample_size(concepts: int, epsilon: Fraction, delta: Fraction) -> int:
    """Enough labelled examples for every consistent learner, by the union bound."""
    return ceil(_ln(concepts / delta) / epsilon)


def paper_bounds(
    instance: Instance, epsilon: Fraction, delta: Fraction, sample_size: int, clock: Clock
) -> tuple[tuple[ClosedForm, ...], tuple[ClosedForm, ...]]:
    """Hanneke's upper bounds on the cost, and the passive sample sizes."""
    forms = _Forms(instance, epsilon, delta, sample_size, clock)
    costs = (
        _evaluate("Theorem 3.1", "GIC(M)·d·log₂(eM/d)", forms.theorem_bound),
        _evaluate("Corollary 3.1", "(κ + μd)·d·log₂(eM′/d)", forms.corollary_bound),
    )
    sizes: list[tuple[str, str, Callable[[], Fraction | int]]] = [
        ("enough, finite class", "M = ln(|C|/δ)/ε", lambda: sample_size),
        ("enough, by VC dimension", "(4d/ε)·ln(12/ε) + (4/ε)·ln(2/δ)", forms.enough_by_dimension),
        ("needed, by VC dimension", "max((d − 1)/32ε, ln(1/δ)/2ε)", forms.needed_by_dimension),
        ("enough, intersection-closed", "M′ = max((16d/ε)·ln d, (6/ε)·ln(28/δ))", forms.enough_if_closed),
        ("enough, with any noise", "2·ln(2|C|/δ)/ε²", forms.enough_under_noise),
    ]
    return costs, tuple(_evaluate(*size) for size in sizes)


class _Unmet(Exception):
    """Says which condition of a formula does not hold."""


def _require(condition: object, otherwise: str) -> None:
    if not condition:
        raise _Unmet(otherwise)


def _evaluate(name: str, formula: str, compute: Callable[[], Fraction | float]) -> ClosedForm:
    """A formula's value, or why it has none. A fraction is a sample size, and is rounded up."""
    try:
        value = compute()
    except _Unmet as unmet:
        return ClosedForm(name, formula, None, str(unmet))
    return ClosedForm(name, formula, ceil(value) if isinstance(value, Fraction) else value, None)


class _Forms:
    """The formulas for one instance, ε and δ. Each raises _Unmet if one of its conditions fails."""

    def __init__(self, instance: Instance, epsilon: Fraction, delta: Fraction, sample_size: int, clock: Clock):
        self.instance = instance
        self.epsilon = epsilon
        self.delta = delta
        self.sample_size = sample_size
        self.clock = clock
        self._d, self._why_no_d = _dimension(instance, clock.share(clock.seconds_left / 2))

    @property
    def d(self) -> int:
        """The VC dimension."""
        _require(not self._why_no_d, self._why_no_d)
        return self._d

    @cached_property
    def _closure_fails(self) -> str:
        return _why_not_closed(self.instance, self.clock)

    def theorem_bound(self) -> float:
        d = self.d
        self._require_plain_case()
        _require(1 <= d <= self.sample_size, f"it needs M ≥ d ≥ 1, and d is {d}")
        gic = gic_growth(self.instance, None, self.sample_size, self.clock.share()).upper_bound
        return _cost_bound(gic, d, Fraction(self.sample_size))

    def corollary_bound(self) -> float:
        size = self.enough_if_closed()
        self._require_plain_case()
        _require(not self.instance._pool_cost, "it needs prices that do not depend on the pool")
        rules = self.instance.rules
        membership_costs = next((rule.costs for rule in rules if isinstance(rule, Membership)), [INFINITY])
        on_all_subsets = (rule.cost for rule in rules if isinstance(rule, PositiveExample) and rule.subsets is None)
        kappa = min(on_all_subsets, default=INFINITY)
        mu = max(membership_costs)
        gic = kappa + mu * self.d  # Lemma 3.1
        _require(gic != INFINITY, "it needs membership at every point, and a positive example on every subset")
        return _cost_bound(gic, self.d, size)

    def enough_by_dimension(self) -> Fraction:
        self._require_small_error()
        return 4 * self.d / self.epsilon * _ln(12 / self.epsilon) + 4 / self.epsilon * _ln(2 / self.delta)

    def needed_by_dimension(self) -> Fraction:
        self._require_small_error()
        return max((self.d - 1) / (32 * self.epsilon), _ln(1 / self.delta) / (2 * self.epsilon))

    def enough_if_closed(self) -> Fraction:
        _require(self.d >= 10, f"it needs d ≥ 10, and d is {self.d}")
        _require(not self._closure_fails, self._closure_fails)
        return max(16 * self.d / self.epsilon * _ln(self.d), 6 / self.epsilon * _ln(28 / self.delta))

    def enough_under_noise(self) -> Fraction:
        return 2 * _ln(2 * len(self.instance.concepts) / self.delta) / self.epsilon**2

    def _require_plain_case(self) -> None:
        _require(self.delta < Fraction(1, 2), "it needs δ < 1/2")
        _require(not price_kinds(self.instance), "it needs plain prices")

    def _require_small_error(self) -> None:
        in_range = self.d >= 2 and self.epsilon < Fraction(1, 8) and self.delta < Fraction(1, 100)
        _require(in_range, "it needs ε < 1/8, δ < 1/100 and d ≥ 2")


def _cost_bound(gic: Exact, d: int, size: Fraction) -> float:
    """GIC·d·log₂(em/d), for a sample of m points."""
    return float(gic) * d * float((1 + _ln(size / d)) / _ln(2))


def _dimension(instance: Instance, clock: Clock) -> tuple[int, str]:
    """The VC dimension, or why it is not known."""
    try:
        lower_bound, upper_bound, *_ = vc_dimension(MeasureRequest(Problem.of(on_single_points(instance)), clock))
    except UnsupportedError:
        return 0, "it needs two labels per point"
    return int(lower_bound), "" if lower_bound == upper_bound else "the VC dimension was not settled in time"


def _why_not_closed(instance: Instance, clock: Clock) -> str:
    """Why the class is not known to be intersection-closed, or nothing if it is."""
    try:
        rows = {pack(row) for row in positive_table(instance)}
    except UnsupportedError:
        return "it needs labels 0 and 1"
    for row in rows:
        if clock.expired:
            return "there was no time to see whether the class is intersection-closed"
        if not rows.issuperset(row & other for other in rows):
            return "it needs an intersection-closed class"
    return ""
