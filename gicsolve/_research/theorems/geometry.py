"""The claims about a class's geometry: So, "Active Learning with Noise", §3.1 to §4.2 and Appendix A; and folklore."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import cache
from itertools import compress
from typing import Any

from gicsolve._io.load import load
from gicsolve._measures.metric import region_of_disagreement
from gicsolve._measures.quantities import Definition, Quantities
from gicsolve._model.distances import Distances
from gicsolve._model.exact import INFINITY, Exact
from gicsolve._model.goal import Goal
from gicsolve._model.instance import concept_index
from gicsolve._model.limits import Clock, Stopped
from gicsolve._model.queries import Equivalence
from gicsolve._model.reals import Value, exp, ln, log2
from gicsolve._model.result import Result
from gicsolve._research.claims.claim import Claim, Erratum
from gicsolve._research.claims.facts import Facts

from . import conditions as when
from .conditions import fractions, grid, point_count, some, subsets

RADII = fractions("1/4 1/2")
SCALES = fractions("1/8 1/4 1/2")
MOST_POINTS_FOR_EQUIVALENCE = 8
MOST_POINTS_FOR_RECURSION = 64
MOST_SPACES = 20_000  # version spaces, in that recursion


def _ball_mass(facts: Facts, centre: str, radius: Fraction) -> Fraction:
    """The mass of DIS(B(centre, radius))."""
    region = region_of_disagreement(Distances(facts.instance), concept_index(facts.instance, centre), radius)
    return sum((facts.instance.masses[point] for point in region), Fraction(0))


def _littlestone_by_recursion(quantities: Quantities, clock: Clock) -> Result:
    """The Littlestone dimension from its definition, or no bounds if the class is too large for that."""
    instance = quantities.instance

    @cache
    def depth(alive: int) -> int:
        clock.step()
        if depth.cache_info().misses > MOST_SPACES:
            raise Stopped
        sides = {alive & column.masks[0] for column in instance.labels} - {0, alive}
        return max((1 + min(depth(side), depth(alive ^ side)) for side in sides), default=0)

    if len(instance.points) <= MOST_POINTS_FOR_RECURSION:
        with suppress(Stopped):
            value = depth((1 << len(instance.concepts)) - 1)
            return quantities.between("littlestone", value, value, clock)
    return quantities.between("littlestone", 0, INFINITY, clock)


def _littlestone(facts: Facts) -> Exact:
    """By its recursion where that is quick, since the search for it stops at log₂ n."""
    value = facts._quantities.result(Definition("littlestone", _littlestone_by_recursion), facts._allowance()).value
    if value is not None:
        return value
    facts._context.notes.add("the Littlestone dimension is from its search, which stops at log₂ n")
    return facts.measure("littlestone")


def _to_radius(facts: Facts, r: Fraction) -> Facts:
    """The radius goal, without the points of mass 0."""
    instance = facts.instance
    support = facts if all(instance.masses) else facts.on_points(compress(instance.points, instance.masses))
    return support.under(Goal(radius=r))


def _rho(facts: Facts, r: Fraction) -> Exact:
    return facts.measure("splitting", radius=r)


def _splitting_link(name: str, statement: str, left: Any, right: Any) -> Claim:
    """One inequality of So's chain for splitting without noise, at each radius that leaves a pair to separate."""
    return Claim(
        name,
        left,
        "<=",
        right,
        source="So, §3.2",
        statement=f"to radius r: {statement}",
        conditions=when.UNIT,
        cases=lambda f: [{"r": r} for r in RADII if _to_radius(f, r).pairs],
    )


def _length(facts: Facts, centre: str) -> Fraction:
    """γ: the share of the points that an interval holds."""
    interval = when.positives(facts)[concept_index(facts.instance, centre)]
    return Fraction(interval.bit_count(), point_count(facts))


def _interval_floor(facts: Facts, centre: str, s: Fraction) -> Fraction:
    """L = 1/max(s, γ + 1/N), in the corrected Lemma 18."""
    return 1 / max(s, _length(facts, centre) + Fraction(1, point_count(facts)))


def _interval_cases(facts: Facts) -> list[dict[str, Any]]:
    size = point_count(facts)
    return grid(centre=some(facts.instance.concepts), s=[Fraction(1, size), Fraction(1, 3)])


def _whole_widths(facts: Facts) -> Iterator[dict[str, Fraction]]:
    """The cases of Lemma 18: ε = 1/parts, where the points divide into so many equal parts."""
    size = point_count(facts)
    for parts in range(2, min(size, 5) + 1):
        if size % parts == 0:
            yield from grid(epsilon=[Fraction(1, parts)], tau=[Fraction(0), Fraction(1, size)])


def _middle_pair(facts: Facts) -> list[dict[str, Any]]:
    """The case of the erratum: the interval of the two middle points, and s the mass of one point."""
    size = point_count(facts)
    middle = when.positives(facts).index(0b11 << (size // 2 - 1))
    return [{"centre": facts.instance.concepts[middle], "s": Fraction(1, size)}]


def _star_pools(facts: Facts) -> list[dict[str, Any]]:
    """The subsets of the points of a largest star."""
    witness = facts._result("star").witness
    return grid(pool=list(subsets(witness["points"] if witness else ())))


def _theta(facts: Facts, centre: str, s: Fraction) -> Exact:
    return facts.measure("disagreement", radius=s, centre=centre)


def _with_equivalence(facts: Facts) -> Facts:
    """The same class with improper equivalence queries of cost 1, and no others."""
    rules = (Equivalence(Fraction(1), False),)
    return facts._derive("equivalence", lambda: replace(facts.instance, rules=rules, setups=(), declared_tests=()))


def _haussler(facts: Facts, epsilon: Fraction) -> Value:
    """Haussler's bound on the packing number."""
    bound: Value = 2 * (2 * exp(1) / epsilon * (1 + ln(2 / epsilon))) ** int(facts.measure("vc"))
    return bound


def _folklore(name: str, statement: str, left: Any, right: Any) -> Claim:
    return Claim(name, left, "<=", right, source="folklore", statement=statement, conditions=when.UNIT)


THRESHOLDS = {"thresholds: concepts that form a chain": when.is_chain}
EVEN_INTERVALS = {**when.INTERVALS, "equal masses": lambda f: len(set(f.instance.masses)) == 1}

CLAIMS = [
    Claim(
        "ball-disagreement",
        lambda f, centre, t, r: _ball_mass(f, centre, r),
        "<=",
        lambda f, centre, t, r: _theta(f, centre, t) * r,
        source="So, Lemma 6",
        statement="mass(DIS(B(h, r))) ≤ θₜ(h)·r for r > t",
        conditions=when.BINARY,
        cases=lambda f: grid(centre=some(f.instance.concepts, 8), t=SCALES[:1], r=fractions("1/6 1/4 1/3 1/2 1")),
    ),
    _splitting_link("splitting-below-gic", "1/ρ ≤ GIC", lambda f, r: 1 / _rho(f, r), lambda f, r: _to_radius(f, r).gic),
    _splitting_link(
        "splitting-gic-below-cc", "GIC ≤ CC", lambda f, r: _to_radius(f, r).gic, lambda f, r: _to_radius(f, r).cc
    ),
    _splitting_link(
        "splitting-cc-below-learner",
        "CC ≤ splitting learner",
        lambda f, r: _to_radius(f, r).cc,
        lambda f, r: _to_radius(f, r).learner("splitting"),
    ),
    _splitting_link(
        "splitting-learner-bound",
        "splitting learner ≤ 1 + (ln |E|)/ρ",
        lambda f, r: _to_radius(f, r).learner("splitting"),
        lambda f, r: 1 + ln(_to_radius(f, r).pairs) / _rho(f, r),
    ),
    Claim(
        "splitting-floor",
        lambda f, epsilon, alpha: (1 - alpha) * epsilon,
        "<=",
        lambda f, epsilon, alpha: f.measure("splitting", radius=epsilon, tau=alpha * epsilon),
        source="So, Lemma 15",
        statement="(1 − α)ε ≤ ρ(ε, αε)",
        conditions=when.BINARY,
        cases=lambda f: grid(epsilon=RADII, alpha=fractions("1/4 3/4")),
    ),
    Claim(
        "thresholds-disagreement",
        lambda f, s: f.measure("disagreement", radius=s),
        "<=",
        lambda f, s: 2,
        source="So, Lemma 17",
        statement="thresholds: θ ≤ 2",
        conditions=THRESHOLDS,
        cases=lambda f: grid(s=fractions("1/100 1/8 1/4")),
    ),
    Claim(
        "thresholds-splitting",
        lambda f, epsilon: Fraction(1, 2),
        "<=",
        lambda f, epsilon: f.measure("splitting", radius=epsilon, tau=epsilon),
        source="So, Lemma 17",
        statement="thresholds: 1/2 ≤ ρ(ε, ε)",
        conditions=THRESHOLDS,
        cases=lambda f: grid(epsilon=SCALES),
    ),
    Claim(
        "intervals-splitting",
        lambda f, epsilon, tau: f.measure("splitting", radius=epsilon, tau=tau),
        "<=",
        lambda f, epsilon, tau: 2 * epsilon,
        source="So, Lemma 18",
        statement="intervals: ρ(ε, τ) ≤ 2ε when 1/ε ≥ 2 and εN are whole",
        conditions=EVEN_INTERVALS,
        cases=_whole_widths,
    ),
    Claim(
        "intervals-disagreement-floor",
        _interval_floor,
        "<=",
        _theta,
        source="So, Lemma 18, corrected",
        statement="intervals: L ≤ θₛ, where L = 1/max(s, γ + 1/N)",
        conditions={**EVEN_INTERVALS, "two points": lambda f: f.n > 1},
        cases=_interval_cases,
    ),
    Claim(
        "intervals-disagreement-ceiling",
        _theta,
        "<=",
        lambda f, centre, s: max(4, _interval_floor(f, centre, s)),
        source="So, Lemma 18, corrected",
        statement="intervals: θₛ ≤ max(4, L)",
        conditions=EVEN_INTERVALS,
        cases=_interval_cases,
    ),
    Claim(
        "star-pool",
        lambda f, pool: f.on_points(pool).cc,
        "=",
        lambda f, pool: len(pool),
        source="So, §4.2",
        statement="CC = k on any k points of a largest star",
        conditions=when.UNIT,
        cases=_star_pools,
    ),
    Claim(
        "packing-below-covering",
        lambda f, epsilon: f.measure("packing", radius=2 * epsilon),
        "<=",
        lambda f, epsilon: f.measure("covering", radius=epsilon),
        source="So, Proposition 43",
        statement="packing(2ε) ≤ covering(ε)",
        conditions=when.BINARY,
        cases=lambda f: grid(epsilon=SCALES),
    ),
    Claim(
        "covering-below-packing",
        lambda f, epsilon: f.measure("covering", radius=epsilon),
        "<=",
        lambda f, epsilon: f.measure("packing", radius=epsilon),
        source="So, Proposition 43",
        statement="covering(ε) ≤ packing(ε)",
        conditions=when.BINARY,
        cases=lambda f: grid(epsilon=SCALES),
    ),
    Claim(
        "packing-by-vc",
        lambda f, epsilon: f.measure("packing", radius=epsilon),
        "<",
        _haussler,
        source="So, Theorem 44",
        statement="packing(ε) < 2((2e/ε) ln(2e/ε))^d",
        conditions=when.BINARY,
        cases=lambda f: grid(epsilon=[*SCALES, Fraction(1)]),
    ),
    Claim(
        "growth-is-star",
        lambda f, m: f.growth("gic", m),
        "=",
        lambda f, m: min(f.measure("star"), m),
        source="Hanneke and Yang",
        statement="GIC(m) = min(s, m)",
        conditions=when.UNIT,
        cases=lambda f: grid(m=range(1, point_count(f) + 1)),
    ),
    Claim(
        "disagreement-below-star",
        lambda f, t: f.measure("disagreement", radius=t),
        "<=",
        lambda f, t: min(f.measure("star"), 1 / t),
        source="Hanneke and Yang",
        statement="θₜ ≤ min(s, 1/t)",
        conditions=when.UNIT,
        cases=lambda f: grid(t=[Fraction(1, 100), *SCALES]),
    ),
    _folklore("vc-below-littlestone", "d ≤ Littlestone", lambda f: f.measure("vc"), lambda f: f.measure("littlestone")),
    _folklore("littlestone-below-log", "Littlestone ≤ log₂ n", _littlestone, lambda f: log2(f.n)),
    _folklore("log-below-cc", "log₂ n ≤ CC", lambda f: log2(f.n), lambda f: f.cc),
    _folklore("cc-below-fixed-set", "CC ≤ fixed-set cost", lambda f: f.cc, lambda f: f.measure("fixed-set")),
    _folklore("teaching-below-gic", "teaching cost ≤ GIC", lambda f: f.measure("teaching"), lambda f: f.gic),
    _folklore("gic-below-star", "GIC ≤ s", lambda f: f.gic, lambda f: f.measure("star")),
    Claim(
        "equivalence-is-littlestone",
        lambda f: _with_equivalence(f).cc,
        "=",
        lambda f: f.measure("littlestone"),
        source="Littlestone",
        statement="CC with unit improper equivalence queries = Littlestone",
        conditions={
            **when.DISTINCT,
            f"at most {MOST_POINTS_FOR_EQUIVALENCE} points, as there is a query for every labelling": (
                lambda f: point_count(f) <= MOST_POINTS_FOR_EQUIVALENCE
            ),
        },
    ),
    Erratum(
        "printed-intervals-disagreement",
        _theta,
        "=",
        lambda f, centre, s: 4,
        source="So, Lemma 18",
        statement="intervals: θₛ = 4 for s ≤ γ",
        conditions={**EVEN_INTERVALS, "8 points": lambda f: point_count(f) >= 8},
        cases=_middle_pair,
        instead="intervals-disagreement-ceiling",
        counterexample=lambda: load("intervals:n=20"),
    ),
]
