"""What theory promises for each noiseless learner, with this instance's numbers."""

from __future__ import annotations

from fractions import Fraction
from functools import cached_property
from math import comb

from gicsolve._measures.quantities import Quantities, side_clock
from gicsolve._model.exact import INFINITY, Exact
from gicsolve._model.limits import Clock
from gicsolve._model.price_kinds import BY_ANSWER, SETUPS, price_kinds
from gicsolve._model.reals import Value, harmonic, ln, plain_number
from gicsolve._model.records import Bound
from gicsolve._model.shapes import has_clean_answers, is_unit
from gicsolve._model.stop_rules import AtMost
from gicsolve._solve.kernel_problem import fits_kernel

HANNEKE = "Hanneke, Theorem 2.1"


class Guarantees:
    """The guarantees on one problem, with the quantities that they share.

    A guarantee stays true with an upper bound for GIC, or a lower bound for ρ, and says when it uses one.
    """

    def __init__(self, quantities: Quantities, clock: Clock):
        self.quantities = quantities
        problem = quantities.problem(clock)
        self.problem = problem
        self.clock = clock
        self._counts_concepts = isinstance(problem.rule, AtMost)
        self._name = "GPIC" if problem.goal.kind == "partial" else "GIC"

    @cached_property
    def gic(self) -> tuple[Exact, str]:
        """An upper bound on GIC, and the words that give it."""
        if self.clock.expired:
            return INFINITY, f"{self._name} unknown"
        result = self.quantities.result("gic", side_clock(self.clock))
        return result.upper_bound, f"{self._name} {'=' if result.value is not None else '≤'} {result.upper_bound}"

    @cached_property
    def least_average(self) -> tuple[Exact, Exact]:
        """The bounds on the least average after a brief search, which only the kernel can make."""
        if self.clock.expired or not fits_kernel(self.problem, "average"):
            return Fraction(0), INFINITY
        result = self.quantities.result("average", side_clock(self.clock))
        return result.lower_bound, result.upper_bound

    def _times_gic(self, source: str, expression: str, factor: Value) -> Bound:
        """The guarantee that is GIC times a factor."""
        gic, words = self.gic
        value = None if gic == INFINITY else plain_number(factor * gic)
        return Bound(source, f"{self._name}·{expression}, with {words}", value)

    def of(self, learner: str) -> Bound:
        """The best guarantee that holds for a built-in learner, at this problem's prices and under its goal."""
        problem, game = self.problem, self.problem.game
        kinds = price_kinds(problem.instance)
        costs = sorted(game.costliest_prices, reverse=True)
        excess = max(problem.size - problem.rule.survivors, 0)  # the concepts that may have to be ruled out
        if learner == "splitting" and kinds <= {BY_ANSWER}:
            bound = self._splitting()
            if bound is not None:
                return bound
        # Theorem 2.1 counts the concepts or pairs that a certificate must remove. A goal of outputs is about neither.
        if learner in ("ratio", "optimal") and kinds <= {BY_ANSWER} and not problem.goal.asks_for_output:
            steps = excess if self._counts_concepts else problem.potential(problem.everything)
            return self._times_gic(HANNEKE, f"H({steps})", harmonic(steps))
        if learner == "halving" and self._counts_concepts and not kinds:
            # It is the ratio learner of the same queries at cost 1, whose GIC is at most GIC over the least cost.
            spread = Fraction(costs[0], costs[-1]) if costs else Fraction(1)
            expression = f"H({excess})"
            if spread > 1:
                expression += f"·{spread}, the costliest cost over the cheapest"
            return self._times_gic(HANNEKE, expression, harmonic(excess) * spread)
        if learner == "spy" and has_clean_answers(problem.instance) and kinds <= {SETUPS}:
            # A round costs at most GIC, and an answer that departs from the majority keeps half or fewer.
            return self._times_gic("Hegedüs", f"⌊log₂ {problem.size}⌋", problem.size.bit_length() - 1)
        costliest = costs[:excess]
        words = f"the {len(costliest)} costliest queries"
        if SETUPS in kinds:
            words += ", and every set-up"
        return Bound("each query rules out a concept", words, (sum(costliest) + sum(game.setup_costs)) * game.unit)

    def _splitting(self) -> Bound | None:
        """So's bound by the splitting index, or else Theorem 2.1 on pairs. None if neither applies."""
        problem, instance = self.problem, self.problem.instance
        edges = comb(problem.size, 2) if self._counts_concepts else problem.potential(problem.everything)
        if not edges:
            return None
        if is_unit(instance):
            radius = problem.goal.radius
            if radius is None:
                radius = min(mass for mass in instance.masses if mass)
            rho = self.quantities.bounds("splitting", side_clock(self.clock), radius=radius)
            if isinstance(rho.lower_bound, Fraction) and rho.lower_bound:
                words = f"1 + ln({edges})/ρ, with ρ {'=' if rho.value is not None else '≥'} {rho.lower_bound}"
                return Bound("So, §3.2", words, plain_number(1 + ln(edges) / rho.lower_bound))
        return self._times_gic(HANNEKE, f"H({edges})", harmonic(edges)) if all(instance.masses) else None
