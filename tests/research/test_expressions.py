import math
import operator
from fractions import Fraction

import brute
import brute.measures
import pytest
from helpers import examples, goal_of, instance_of
from hypothesis import given
from hypothesis import strategies as st

import gicsolve
from gicsolve._research.claims.expressions import Expression
from gicsolve._research.claims.scope import ARGUMENTS, Scope
from gicsolve._research.sweeps.rows import make_cell

WARMUTH = gicsolve.load("warmuth")


def cell(text, instance=WARMUTH, **options):
    return make_cell(Expression(text), Scope(instance, limits=gicsolve.Limits(threads=1), **options))


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("cc - gic", 1),
        ("recursive-teaching-vc", 1),
        ("cc(rounds=1, round-cost=1) - fixed-set", 1),
        ("rtd / vc", Fraction(3, 2)),
        ("concepts + points·queries", 35),
        ("2^3^2 - -2**2", 516),
        ("0.1 + 0.2", Fraction(3, 10)),
        ("4^-1.5", Fraction(1, 8)),
        ("log2(9) / log2(3)", 2),
        ("ceil(log2(2^200 + 1)) + floor(log2(2^200 - 1))", 400),
        ("floor(-sqrt(2)) + abs(-1/2)", Fraction(-3, 2)),
        ("min(cc, gic, inf) + max(1, ln(2))", 4),
        ("binomial(points, vc) * harmonic(3)", Fraction(55, 3)),
        ("1/inf + exp(-inf) + 0*inf", 0),
        ("1 - inf", -math.inf),
        ("0.1 + 0.2 = 0.3", True),
        ("gic < cc ≤ 4 != 5", True),
        ("log2(2^200 + 1) > 200", True),
        ("ln(6) >= ln(2) + ln(3) and not ln(6) > ln(2) + ln(3)", True),
        ("exp(1) <= 2.718281828459045235360287", False),
        ("vc = 2 and (cc = 5 or gic(delta=0) = 3)", True),
        ("not (vc = 2)", False),
        ("vc = 2 or 1/0 > 1", True),
    ],
)
def test_values_are_exact(text, value):
    found = cell(text)
    assert (found.status, found.value) == ("optimal", value)
    assert isinstance(found.value, bool) == isinstance(value, bool)


@pytest.mark.parametrize(
    ("text", "status"),
    [
        *[(text, "undefined") for text in ("1/(cc - 4)", "ln(0)", "sqrt(-1)", "inf - inf", "(-8)^(1/3)", "0^-1")],
        *[(text, "undefined") for text in ("binomial(1/2, 1)", "gic(delta=sqrt(1/2))", "2^inf")],
        *[(text, "undecided") for text in ("9^9^9^9", "exp(exp(9))", "binomial(10^9, 10^8)", "ln(30030)^99")],
        ("sqrt(2)*sqrt(3) <= sqrt(6)", "undecided"),
        ("2^(5000/3)", "undecided"),
        *[(text, "not_applicable") for text in ("risk", "gic(delta=2) + 1", "cc(pool_size=1/2)", "splitting(tau=2)")],
    ],
)
def test_a_missing_value_has_a_reason(text, status):
    found = cell(text)
    assert (found.status, found.value) == (status, None) and found.note


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("gik", "did you mean 'gic'"),
        ("log(2)", "did you mean 'log2'"),
        ("cc <=", "cannot read it at its end"),
        ("", "cannot read it"),
        ("2 cc", "cannot read it at 'cc'"),
        ("cc and gic", "expected a comparison, found 'cc'"),
        ("(cc < 1) + 1", "expected a number"),
        ("cc is gic", "expected a comparison"),
        ("cc // 2", "expected a number"),
        ("cc % 2", "'%' has no meaning"),
        ("True", "not a finite number"),
        ("0x10", "not a finite number"),
        ("log2", "takes one number"),
        ("max(1)", "two or more"),
        ("vc(radius=1)", "takes no arguments"),
        ("gic(1/4)", "takes only delta=…"),
        ("cc.real", "expected a number"),
        ("print(1)", "unknown name 'print'"),
        ("'cc'", "has no meaning"),
        ("-" * 400 + "1", "nested"),
        ("(" * 240 + "1" + ")" * 240, "cannot read it"),
        ("1+" * 400 + "1", "at most 500"),
    ],
)
def test_bad_expressions_are_refused(text, message):
    with pytest.raises(gicsolve.InputError, match=message):
        Expression(text)


def _formulas():
    def join(sign, left, right):
        operation = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}[sign]
        defined = None not in (left[1], right[1]) and not (sign == "/" and right[1] == 0)
        return f"({left[0]} {sign} {right[0]})", operation(left[1], right[1]) if defined else None

    leaves = st.sampled_from([("vc", 2), ("concepts", 10), ("0", 0), ("0.3", Fraction(3, 10)), ("log2(8)", 3)])
    leaves = leaves.map(lambda leaf: (leaf[0], Fraction(leaf[1])))
    return st.recursive(leaves, lambda inner: st.builds(join, st.sampled_from("+-*/"), inner, inner), max_leaves=10)


@given(_formulas())
def test_arithmetic_agrees_with_fractions(formula):
    assert cell(formula[0]).value == formula[1]


@examples(300)
@given(st.lists(st.sampled_from([*"()()+-*/^,=<. 12", "vc", "inf", "max(", "ln(", "star(", " not ", "**", "=="])))
def test_any_text_gives_a_cell_or_a_message(pieces):
    try:
        found = cell("".join(pieces))
    except gicsolve.InputError as error:
        assert "\n" not in str(error)
    else:
        assert (found.value is None) == (found.status != "optimal")


@examples(25)
@given(brute.cases(most_concepts=6, most_points=4, most_extra=1))
def test_quantities_agree_with_brute_force(case):
    expected = {
        "cc": brute.cost_complexity(case),
        "gic": brute.identification_cost(case),
        "rtd": brute.measures.recursive_teaching(case),
        "fixed-set": brute.measures.fixed_set(case),
        "star": brute.measures.star(case),
        "covering(radius=1/3)": brute.measures.covering(case, Fraction(1, 3)),
    }
    assert {text: cell(text, instance_of(case), goal=goal_of(case)).value for text in expected} == expected


def test_every_name_and_argument_reaches_its_solver():
    instance, quarter = gicsolve.load("intervals:n=5"), gicsolve.Goal(delta="1/4")
    expected = {name: gicsolve.learn(name, instance).value for name in ("ratio", "halving", "spy", "mellow")} | {
        "cc(radius=2/points)": gicsolve.solve(instance, goal=gicsolve.Goal(radius="2/5")).value,
        "cc(pool-size=3)": gicsolve.solve(instance, pool_size=3).value,
        "gic(pool_size=4, delta=1/4)": gicsolve.gic(instance, goal=quarter, pool_size=4).value,
        "teaching(delta=1/4)": gicsolve.measure("teaching", instance, goal=quarter).value,
        "budgeted(delta=1/4)": gicsolve.measure("budgeted", instance, delta="1/4").value,
        "splitting(radius=2/5, tau=1/2)": gicsolve.measure("splitting", instance, radius="2/5", tau="1/2").value,
    }
    assert {text: cell(text, instance).value for text in expected} == expected
    assert {cell(name, instance).status for name in ARGUMENTS} <= {"optimal", "not_applicable"}
