"""The papers' label complexities at one world's θ, ρ, VC dimension and star number.

They are stated only up to a constant, so each is evaluated with the constant 1 and natural logarithms. None is a test.
"""

from __future__ import annotations

import math
from fractions import Fraction
from typing import Any

from gicsolve._measures.quantities import Quantities, side_clock
from gicsolve._model.exact import INFINITY
from gicsolve._model.limits import Clock
from gicsolve._model.records import Bound
from gicsolve._model.result import Result

from .learner import Task
from .worlds import World


class LabelBounds:
    """The bounds for one world, whose measures are computed once.

    A measure that a limit leaves open enters at the end that keeps the bound true, and the expression says so.
    """

    def __init__(self, world: World, clock: Clock, radii: int):
        self.world = world
        self.clock = clock
        self.radii = radii  # the values of ε, among which a measure's time is divided
        self.quantities = Quantities(world.instance)

    def _result(self, name: str, **options: Any) -> Result:
        return self.quantities.bounds(name, side_clock(self.clock, self.radii if options else 1), **options)

    def _measure(self, symbol: str, name: str, *, upper: bool, **options: Any) -> tuple[float, str]:
        """A measure's upper or lower bound, and the words that give it, such as "d = 3" or "d ≤ 5"."""
        result = self._result(name, **options)
        value, relation = (result.upper_bound, "≤") if upper else (result.lower_bound, "≥")
        if result.value is not None:
            relation = "="
        return float(value), f"{symbol} {relation} {value}"

    def _theta(self, radius: Fraction) -> tuple[float, str]:
        centre = self.world.instance.concepts[self.world.best]
        return self._measure(f"θ({radius})", "disagreement", upper=True, radius=radius, centre=centre)

    def _rho(self, radius: Fraction, tau: Fraction) -> tuple[float, str]:
        """A lower bound on the splitting index, and the words that give it."""
        result = self._result("splitting", radius=radius, tau=tau)
        rho = result.lower_bound
        if result.value is None and tau == 0:
            star = self._result("star").upper_bound
            if star > 0:
                rho = max(rho, 1 / star)  # 1/ρ ≤ GIC ≤ s, on the points of positive mass
        return float(rho), f"ρ({radius}, {tau}) {'=' if rho == result.upper_bound else '≥'} {rho}"

    def upper(self, learner: str, task: Task) -> Bound:
        """The paper's upper bound on the labels that a built-in learner takes."""
        world = self.world
        epsilon = task.epsilon
        noise = float(world.nu / epsilon) ** 2  # ν²/ε²
        log_n = math.log(world.size)
        log_union = log_n - _ln(task.delta)  # ln(n/δ)
        rounds = max(1.0, -_ln(epsilon))  # ln(1/ε)
        if learner == "erm":
            return Bound("So, equation 1", "O(ln(n/δ)/ε²)", log_union / float(epsilon) ** 2)
        if learner == "a2":
            theta, theta_words = self._theta(world.nu + epsilon)
            value = theta**2 * (1 + noise) * rounds * (log_union + math.log(rounds))
            return Bound("So, Theorem 7", f"O(θ²(1 + ν²/ε²) ln(1/ε) ln(n ln(1/ε)/δ)), with {theta_words}", value)
        if learner == "dhm":
            theta, theta_words = self._theta(world.nu + epsilon)
            d, d_words = self._measure("d", "vc", upper=True)
            value = d * theta * (rounds**2 + noise) if d else 0.0  # θ may be infinite
            return Bound("So, §5.1", f"Õ(dθ(ln²(1/ε) + ν²/ε²)), with {d_words}, {theta_words}", value)
        if learner == "two-phase":
            # Any τ in (2ν, 2ν + ε) meets the theorem's condition, and by Lemma 15 has ρ > 0.
            radius = 2 * world.nu + epsilon
            tau = min(radius - epsilon / 2, Fraction(1))
            theta, theta_words = self._theta(radius)
            rho, rho_words = self._rho(radius, tau)
            first = _over(float(tau) ** 2 * log_n, rho * float(max(tau - 2 * world.nu, Fraction(0))) ** 2)
            expression = f"O((τ² ln n/(ρ(τ − 2ν)²) + θ²(1 + ν²/ε²)) ln(n/δ)), with {rho_words}, {theta_words}"
            return Bound("So, Theorem 16", expression, (first + theta**2 * (1 + noise)) * log_union)
        if learner == "test-splitting" and world.advantage <= 0:
            advantage = min(Fraction(1, 2) - world.nu / epsilon, Fraction(1, 4))
            if advantage > 0:
                value = _over(world.size * log_union, float(advantage) ** 2)
                return Bound("testing on regions", f"O(n ln(n/δ)/Δ²), with Δ = {advantage}", value)
            return Bound("testing on regions", "O(n ln(n/δ)/Δ²), where Δ depends on the pairs", None)
        rho, rho_words = self._rho(epsilon, Fraction(0))
        value = _over(log_n * log_union, rho * float(max(world.advantage, Fraction(0))) ** 2)
        return Bound("So, Proposition 11", f"O(ln n ln(n/δ)/(ρΔ²)), with {rho_words}, Δ = {world.advantage}", value)

    def minimax(self, task: Task) -> Bound:
        """The lower bound for the class's hardest masses and noise, which this world need not have."""
        d, d_words = self._measure("d", "vc", upper=False)
        star, star_words = self._measure("s", "star", upper=False)
        value = d * float(self.world.nu / task.epsilon) ** 2 + min(star, float(1 / task.epsilon))
        return Bound("So, Proposition 32", f"Ω(dν²/ε² + min(s, 1/ε)), with {d_words}, {star_words}", value)


def _ln(value: Fraction) -> float:
    """The logarithm of a fraction, which may be too small for a float."""
    return math.log(value.numerator) - math.log(value.denominator)


def _over(top: float, bottom: float) -> float:
    """A quotient, which is infinite if the divisor is 0."""
    return top / bottom if bottom else INFINITY
