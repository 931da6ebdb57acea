import json
import math
import re
from dataclasses import replace
from fractions import Fraction
from functools import cache
from itertools import islice
from pathlib import Path

import brute
import brute.games
import pytest
from helpers import examples, goal_of, instance_of
from hypothesis import given

from gicsolve import InputError, Limits, load, verify
from gicsolve._measures import quantities as _quantities
from gicsolve._model.limits import Clock
from gicsolve._research.claims import facts
from gicsolve._research.claims.claim import Claim, Erratum, check_claim
from gicsolve._research.claims.facts import CheckContext, Facts
from gicsolve._research.theorems.bundled import bundled_instances
from gicsolve._research.theorems.catalogue import CLAIMS, is_on_grid

TRUE = [claim for claim in CLAIMS if not isinstance(claim, Erratum)]


@cache
def bundled():
    shared = CheckContext(Clock(Limits(threads=1)), Clock(), math.inf)
    return [Facts(instance, shared) for instance in sorted(bundled_instances(), key=lambda each: len(each.concepts))]


@cache
def decided(name):
    """The three smallest bundled instances that decide the claim, each with its check."""
    claim = next(claim for claim in CLAIMS if claim.name == name)
    checks = ((each, check_claim(claim, each)) for each in bundled())
    return list(islice((pair for pair in checks if pair[1].status != "not_applicable"), 1 if is_on_grid(claim) else 3))


@pytest.mark.parametrize("claim", TRUE, ids=lambda claim: claim.name)
def test_every_claim_holds_on_three_bundled_instances_or_a_grid(claim):
    checks = [check for _, check in decided(claim.name)]
    assert [check.status for check in checks] == ["holds"] * (1 if is_on_grid(claim) else 3)
    assert sum(check.cases for check in checks) >= 3


@pytest.mark.parametrize("side", ["left", "right"])
@pytest.mark.parametrize("claim", TRUE, ids=lambda claim: claim.name)
def test_a_wrong_value_fails_every_check(claim, side):
    instance, check = next(pair for pair in decided(claim.name) if pair[1].slack not in (None, math.inf))
    error = (2 * Fraction(check.slack) + Fraction(1, 10**60)) * (1 if side == "left" else -1)
    wrong = {side: lambda f, **case: getattr(claim, side)(f, **case) + error, "cases": lambda f: [check.case or {}]}
    assert check_claim(replace(claim, **wrong), instance).status == "violated"


def test_the_set_shows_both_gaps():
    assert any(each.gic < each.cc for each in bundled())
    assert any(each.cc < each.learner("ratio") for each in bundled())


def test_the_errata_are_reproduced():
    result = verify(claims=["printed-*", "described-*"])
    assert {check.status for check in result.checks} == {"erratum"} and result.violations == 0
    sides = {check.claim: (check.left, check.right) for check in result.checks}
    assert sides == {
        "printed-intervals-gic": (7, 8),
        "printed-growth-below-pac": (2, 1),
        "printed-pool-bound": (1, pytest.approx(3 * math.log2(math.e / 3))),
        "printed-intervals-disagreement": (Fraction(20, 3), 4),
        "printed-learn-implies-search": (Fraction(1, 2), Fraction(1, 2)),
        "printed-test-splitting": (Fraction(24, 25), Fraction(1, 10)),
        "described-test-splitting": (Fraction(24, 25), Fraction(1, 10)),
        "printed-slud": (pytest.approx(0.429, abs=1e-3), Fraction(81, 400)),
    }
    assert {claim.instead for claim in result.claims} <= {claim.name for claim in TRUE}


@examples(20)
@given(brute.cases(most_concepts=6, most_points=4))
def test_no_claim_is_violated_on_random_instances(case):
    instance = instance_of(case)
    noise = tuple(Fraction(3 * x % 11, 10) for x in range(1, len(instance.points) + 1))
    result = verify(replace(instance, noise=noise), limits=Limits(threads=1, time_limit=1000))
    assert [check for check in result.checks if check.status in ("violated", "undecided")] == []
    json.dumps(result.to_json(), allow_nan=False)


@examples(30)
@given(brute.games.games(brute.cases(most_concepts=5, most_points=4, most_extra=2)))
def test_no_claim_is_violated_at_other_prices(game):
    result = verify(instance_of(game), limits=Limits(threads=1, time_limit=1000))
    assert [check for check in result.checks if check.status in ("violated", "undecided")] == []


@pytest.mark.parametrize("source", ["thresholds:n=3", "intervals:n=4,k=3", "singletons:n=3", "positive-examples"])
def test_a_claim_for_plain_prices_is_not_held_against_others(source):
    plain = load(source)
    costly = {name: {"1": 50, "0": 0} for name in plain.points}
    for prices in ({"answer_costs": costly}, {"setups": [{"cost": 50, "queries": list(plain.query_names)}]}):
        assert verify(load(plain, **prices), limits=Limits(threads=1)).violations == 0


def test_a_costly_answer_parts_the_links_of_the_theorem():
    checks = verify("dear-answer", claims="answer-prices-*").checks
    assert [check.status for check in checks] == ["not_applicable", "holds", "holds"]
    assert "second cheapest" in checks[0].note


@examples(60)
@given(brute.cases())
def test_the_facts_against_brute_force(case):
    claim = Claim("both", lambda f: f.under(goal_of(case)).gic, "<=", lambda f: f.under(goal_of(case)).cc)
    (check,) = verify(instance_of(case), claims=claim).checks
    assert (check.left, check.right) == (brute.identification_cost(case), brute.cost_complexity(case))
    assert check.note is None


def test_a_wrong_engine_is_caught_and_its_instance_saved(cli, tmp_path, monkeypatch):
    right = _quantities.cost_complexity
    monkeypatch.setattr(
        _quantities,
        "cost_complexity",
        lambda *args, **options: replace(right(*args, **options), lower_bound=Fraction(2)),
    )
    monkeypatch.chdir(tmp_path)
    run = cli("verify", "warmuth", "--claim", "gic-below-cc", "--claim", "log-below-cc")
    (saved,) = (tmp_path / "violations").iterdir()
    assert run.status == 1 and f"gic-below-cc needs 3 ≤ 2 on warmuth; saved as violations/{saved.name}" in run.out
    assert load(saved) == load("warmuth")


def test_a_check_says_when_cc_came_from_the_search(cli, monkeypatch):
    monkeypatch.setattr(facts, "REFERENCE_WORK", 20)
    run = cli("verify", "warmuth", "--claim", "gic-below-cc")
    assert run.status == 0 and "warmuth: CC is from the search" in run.out


def test_a_subclass_keeps_the_equivalence_queries_of_the_class():
    claim = Claim("same", lambda f: f.on_concepts(f.instance.concepts[:5]).cc, "=", lambda f: 1)
    assert verify("equivalence", claims=claim).checks[0].status == "holds"


def test_a_limit_leaves_checks_undecided(cli):
    run = cli("verify", "cube:n=3", "--time-limit", 0, "--json")
    assert run.status == 3 and {check["status"] for check in run.json["checks"]} == {"undecided"}
    for nodes in (1, 10, 100, 1000):
        assert verify("intervals:n=4", limits=Limits(node_limit=nodes, threads=1)).violations == 0


def test_a_users_claims():
    def status(left, relation, right, **more):
        return verify("cube:n=3", claims=Claim("mine", left, relation, right, **more)).checks[0].status

    assert status(lambda f: f.cc, ">", lambda f: f.log2(f.n)) == "violated"
    assert status(lambda f: f.cc, ">=", lambda f: f.log2(f.n)) == "holds"
    assert status(lambda f: f.sqrt(2) * f.sqrt(3), "=", lambda f: f.sqrt(6)) == "undecided"
    assert status(lambda f: f.measure("risk"), "=", lambda f: 0) == "not_applicable"
    assert (
        status(lambda f, m: f.growth("cc", m), "<", lambda f, m: 3, cases=lambda f: [{"m": 2}, {"m": 3}]) == "violated"
    )
    assert status(lambda f: f.learner(lambda space: space.queries[-1]), "=", lambda f: f.pairs - 25) == "holds"
    with pytest.raises(InputError, match=r"claim 'mine' on cube:n=3: .* floats are rounded"):
        status(lambda f: math.log2(f.n), "<=", lambda f: f.cc)
    with pytest.raises(InputError, match="unknown relation"):
        status(len, "=<", len)


def test_verify_writes_markdown_and_a_plot_with_names_as_text(cli, tmp_path):
    name = tmp_path / "a|b<i>.json"
    name.write_text(cli("export", "gic-gap").out)
    table = cli("verify", name, "greedy-trap", "--markdown", "--plot", tmp_path / "chain.svg")
    assert (
        table.status == 0 and r"a\|b\<i\>.json" in table.out and "ratio learner" in (tmp_path / "chain.svg").read_text()
    )
    checks = cli("verify", "gic-gap", "--claim", "gic-below-cc", "--json").json["checks"]
    assert [(c["claim"], c["status"], c["left"], c["right"], c["slack"]) for c in checks] == [
        ("gic-below-cc", "holds", "2", "3", "1")
    ]
    errata = cli("verify", "intervals:n=5,k=4", "--claim", "*intervals-gic")
    assert errata.status == 0 and "What holds is intervals-gic" in errata.out
    assert "did you mean 'pinsker'" in cli("verify", "--claim", "pinsky").err


def test_the_manual_names_every_claim_and_numbered_result():
    text = (Path(__file__).parents[2] / "docs" / "reference" / "theorems.md").read_text()
    assert [claim.name for claim in CLAIMS if f"`{claim.name}`" not in text] == []
    hanneke, so = text.split("## Hanneke")[1].split("## So")
    first_cells = re.compile(r"^\| ((?:Theorem|Lemma|Definition|Proposition|Corollary)[^|]*)", re.MULTILINE)
    assert list(map(int, re.findall(r"\d+", " ".join(first_cells.findall(so))))) == list(range(1, 45))
    assert len(re.findall(r"\d\.\d", " ".join(first_cells.findall(hanneke)))) == 20


def test_the_littlestone_dimension_is_not_capped_by_the_claim_that_bounds_it(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(facts.Facts, "measure", None)
        checks = verify(["intervals:n=8", "singletons:n=8", "warmuth"], claims="littlestone-below-log").checks
    assert [(check.left, check.note) for check in checks] == [(4, None), (1, None), (3, None)]
    (check,) = verify("thresholds:n=70", claims="littlestone-below-log").checks
    assert check.left == 6 and "stops at log₂ n" in check.note
