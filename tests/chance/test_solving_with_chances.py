"""A chance of error, as a user asks for it: known values, the ways to give chances, and what `check` makes of it."""

import json
from fractions import Fraction
from pathlib import Path

import pytest
from brute import chance as slow
from helpers import examples
from hypothesis import given
from hypothesis import strategies as st

import gicsolve
from gicsolve import Goal, InputError, Limits, UnsupportedError

BACTERIA = (
    "Species,Indole,Urease,Motile,Citrate\nEcoli,98,1,95,1\nKleb,0,95,0,98\nProteus,2,98,95,65\nShigella,45,0,0,0\n"
)
SWAB = {"positive": {"flu": "9/10", "cold": "1/20"}, "negative": {"flu": "1/10", "cold": "19/20"}}


@pytest.fixture(autouse=True)
def scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("bacteria.csv").write_text(BACTERIA)


def with_queries(concepts, *queries, **more):
    return {"concepts": concepts, "queries": [{"type": "explicit", **query} for query in queries], **more}


def checked(source, saved):
    Path("saved.json").write_text(json.dumps(saved if isinstance(saved, dict) else saved.to_json()))
    return gicsolve.check(source, "saved.json")


@pytest.mark.parametrize(
    ("source", "options", "errors"),
    [
        ("boolean:table=0111111111111111", {"minimax": True}, "1/2 3/7 1/3 1/5 0"),
        ("boolean:table=00010111", {"minimax": True}, "1/2 1/3 1/3 0"),
        ("boolean:table=01101001", {"minimax": True}, "1/2 1/2 1/2 0"),
        ("boolean:table=0000011101110111", {"minimax": True}, "1/2 1/2 1/4 1/8 0"),
        ("thresholds:n=7", {"minimax": True, "goal": Goal(within="1/7")}, "2/3 1/3 0"),
        ("thresholds:n=3", {"flip": "1/10"}, "3/4 11/20 19/100 19/100"),
        ("thresholds:n=3", {"flip": 0.1, "minimax": True}, "3/4 11/20 19/100 19/100"),
    ],
)
def test_known_least_errors(source, options, errors):
    errors = list(map(Fraction, errors.split()))
    for cap, error in enumerate(errors):
        result = gicsolve.solve(source, minimize="error", cap=cap, **options)
        assert (result.quantity, result.value) == ("error", error)
        assert checked(source, result).upper_bound == error
    curve = gicsolve.solve(source, minimize="error", front=True, **options)
    falls = [(cap, error) for cap, error in enumerate(errors) if error not in errors[:cap]]
    assert [(point["worst_cost"], point["error"]) for point in curve.front] == falls
    assert checked(source, curve)


def test_known_costs_at_a_confidence():
    flips = {"flip": "1/10", "repeat": True, "confidence": "95%"}
    results = [gicsolve.solve(f"thresholds:n={n}", **flips) for n in range(2, 8)]
    assert [result.value for result in results] == [5, 7, 8, 8, 9, 9]
    assert results[-1].error == Fraction(22234541, 500000000)
    assert [gicsolve.solve(f"thresholds:n={n}", minimax=True, **flips).value for n in (2, 3, 7)] == [5, 7, 9]
    toss = {"heads": {"bent": "1/10", "fair": "1/2"}, "tails": {"bent": "9/10", "fair": "1/2"}}
    coins = with_queries(["bent", "fair"], {"chances": toss})
    assert [gicsolve.solve(coins, confidence=0.95, repeat=True, minimax=each).value for each in (False, True)] == [
        12,
        13,
    ]


@examples(40)
@given(slow.chance_cases(), st.integers(0, 4), st.sampled_from([None, 9]))
def test_an_instance_file_agrees_with_brute_force_and_is_checked(case, budget, error_price):
    instance = gicsolve.load(slow.file_of(case))
    assert gicsolve.load(json.loads(gicsolve.export(instance))) == instance
    aim = {"minimize": "error"} if error_price is None else {"minimize": "average", "error_cost": "9/2"}
    result = gicsolve.solve(instance, cap=Fraction(budget, 2), repeat=case.repeat, **aim)
    assert result.value == slow.least_under_prior(case, budget, error_price) / (1 if error_price is None else 2)
    assert checked(instance, result).upper_bound == result.value
    priced = checked(instance, result.strategy)
    assert (priced.quantity, priced.upper_bound, priced.right) == ("error", result.error, result.right)
    assert "right" in gicsolve.render(result, "key")


@examples(15)
@given(slow.chance_cases(most_worlds=3, most_tests=2), st.booleans(), st.integers(0, 4))
def test_the_cost_at_a_confidence_the_lottery_and_the_floor_agree_with_brute_force(case, minimax, tenths):
    case.repeat, most = False, sum(case.prices) + sum(cost for cost, _ in case.setups)
    least_error = slow.minimax if minimax else slow.least_under_prior
    errors, allowed = [least_error(case, budget) for budget in range(most + 1)], Fraction(tenths, 10)
    instance = gicsolve.load(slow.file_of(case))
    result = gicsolve.solve(instance, confidence=1 - allowed, minimax=minimax)
    if errors[-1] > allowed:
        assert result.value == float("inf")
        assert result.floor <= errors[-1] <= (result.floor_at_most or result.floor) + Fraction(1, 10**5)
        return
    budget = next(budget for budget, error in enumerate(errors) if error <= allowed)
    assert (result.value, result.error) == (Fraction(budget, 2), errors[budget])
    assert checked(instance, result).upper_bound == result.value
    if minimax:
        case.weights = [result.prior.get(f"h{world}", 0) for world in case.worlds]
        assert slow.least_under_prior(case, budget) == errors[budget]


def test_a_table_of_percentages_is_a_table_of_chances(cli):
    percentages = [[int(cell) for cell in line.split(",")[1:]] for line in BACTERIA.split()[1:]]
    chances = [[[Fraction(p, 100), 1 - Fraction(p, 100)] for p in column] for column in zip(*percentages, strict=True)]
    case = slow.ChanceCase(chances, [1] * 4, [], [{0}, {1}, {2}, {3}], [1] * 4, False)
    Path("shares.csv").write_text(
        "\n".join(
            [
                "Species,a,b,c,d",
                *(",".join([f"s{n}x", *(str(p / 100) for p in row)]) for n, row in enumerate(percentages)),
            ]
        )
    )
    for source in (["bacteria.csv", "--chances"], ["shares.csv", "--chances"], ["bacteria.csv", "--percent", "15,85"]):
        run = cli("solve", *source, "--minimize", "error", "--cap", 3, "--json")
        assert Fraction(run.json["value"]) == slow.least_under_prior(case, 3)
        assert checked(source[0], run.json)
    known = gicsolve.load("bacteria.csv", chances=True, known={"Indole": "yes"})
    case.weights, case.prices = [98, 0, 2, 45], [9, 1, 1, 1]
    assert gicsolve.solve(known, minimize="error", cap=2).value == slow.least_under_prior(case, 2)


def test_a_rounded_key_states_its_real_chance(cli):
    Path("two.csv").write_text("Species,Gas,Acid\nAlpha,90,50\nBeta,12,50\nGamma,2,50\n")
    result = gicsolve.solve(gicsolve.load("two.csv", percent="15,85"))
    assert (result.value, result.concepts) == (1, 2)
    assert result.right == {"Alpha": Fraction(9, 10), "Beta": Fraction(22, 25), "Gamma": Fraction(49, 50)}
    assert result.error == Fraction(8, 100)
    assert "92% of the time; least for Beta, 88%" in str(result)
    assert "Alpha [86.5% right; next Beta 13.4%]" in gicsolve.render(result, "tree")
    assert "right 92% of the time" in str(checked("two.csv", result.strategy))
    exported = gicsolve.load(json.loads(gicsolve.export(result._instance)))
    assert gicsolve.solve(exported).right == result.right


def test_one_state_answers_all_the_questions_that_are_cut_from_a_test():
    colour = {
        "red": {"a": "4/5", "b": "1/10"},
        "green": {"a": "1/5", "b": "7/10", "c": "1/2"},
        "blue": {"b": "1/5", "c": "1/2"},
    }
    query = {"name": "colour", "answers": {"red": ["a"], "green": ["b"], "blue": ["c"]}, "chances": colour}
    cut = gicsolve.load(with_queries(["a", "b", "c"], query), two_way=True)
    assert gicsolve.solve(cut).right == {"a": Fraction(4, 5), "b": Fraction(7, 10), "c": Fraction(1, 2)}
    assert gicsolve.solve(cut, minimize="error", cap=5).value == Fraction(1, 3)


def test_a_file_of_costs_gives_false_alarms_and_misses(cli):
    Path("faults.csv").write_text("Fault,Lamp\nfuse,fail\nfine,pass\n")
    Path("costs.csv").write_text("test,cost,false alarm rate,miss rate\nLamp,2,5%,20%\n")
    run = cli("solve", "faults.csv", "--costs", "costs.csv", "--json")
    assert run.json["right"] == {"fuse": "4/5", "fine": "19/20"}
    assert checked("faults.csv", run.json)
    assert cli("check", "faults.csv", "saved.json", "--costs", "costs.csv").status == 0
    Path("costs.csv").write_text("test,cost,false alarms,misses\nLamp,2,5,20\n")
    run = cli("solve", "faults.csv", "--costs", "costs.csv")
    assert run.status == 2
    assert "line 2: a rate of false alarms must be from 0 to 1" in run.err


def test_below_the_floor_the_result_gives_the_floor():
    result = gicsolve.solve("thresholds:n=3", flip="1/10", confidence="9/10")
    assert (result.value, result.floor, result.strategy) == (float("inf"), Fraction(19, 100), None)
    assert "has a floor, which is 19/100" in str(result)
    assert "floor" in checked("thresholds:n=3", result).unchecked
    assert gicsolve.solve("thresholds:n=3", flip="1/10", confidence=1, repeat=True).value == float("inf")


@pytest.mark.parametrize(
    ("chances", "message"),
    [
        (SWAB | {"positive": {"flu": "1.5"}}, "answer 'positive', concept 'flu': a chance must be from 0 to 1"),
        (SWAB | {"positive": {"flu": "9/10"}}, "concept 'cold': its chances add up to 19/20, not 1"),
        (SWAB | {"odd": {"flew": 0}}, "unknown concept 'flew'"),
    ],
)
def test_bad_chances_are_refused_with_their_place(chances, message):
    with pytest.raises(InputError, match=message):
        gicsolve.load(with_queries(["flu", "cold"], {"name": "swab", "chances": chances}))


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        ("intervals:n=4,k=2", {"confidence": 0.9}, "several answers .* chances=True"),
        ("warmuth", {"flip": 0.1}, "flip: it needs"),
        ("warmuth", {"flip": 0.1, "repeat": True, "minimize": "error"}, "needs cap"),
        ("warmuth", {"confidence": 0.9, "proof": "proof.jsonl"}, "cannot be combined with proof"),
        ("warmuth", {"confidence": 0.9, "goal": Goal(radius="1/2")}, "radius: "),
        ("warmuth", {"confidence": 95}, "a percentage needs its sign"),
    ],
)
def test_what_does_not_apply_is_refused_by_name(source, options, message):
    with pytest.raises((UnsupportedError, InputError), match=message):
        gicsolve.solve(source, **options)


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: data.update(confidence="99/100"),
        lambda data: data.update(flip="1/5"),
        lambda data: data.pop("repeat"),
        lambda data: data.update(error="1/1000"),
        lambda data: data["strategy"]["nodes"][-1].update(concepts=["t0", "t1"]),
        lambda data: data["strategy"]["nodes"][0]["answers"].pop("0"),
    ],
)
def test_a_damaged_result_is_rejected(damage):
    data = gicsolve.solve("thresholds:n=2", flip="1/10", repeat=True, confidence="19/20").to_json()
    assert checked("thresholds:n=2", data)
    damage(data)
    assert checked("thresholds:n=2", data).status == "rejected"


def test_a_stopped_run_has_bounds_and_a_strategy(cli):
    source = "random:concepts=40,points=30,seed=1"
    result = gicsolve.solve(source, minimize="error", cap=9, flip="1/20", limits=Limits(node_limit=50, threads=1))
    assert (result.status, result.stopped_by, result.error) == ("limit", "nodes", result.upper_bound)
    assert 0 < result.lower_bound < result.upper_bound < Fraction(1, 2)
    assert checked(source, result).upper_bound == result.upper_bound
    pytest.importorskip("matplotlib")
    assert cli("solve", "bacteria.csv", "--chances", "--minimize", "error", "--front", "--plot", "e.svg").status == 0
    assert "least chance of error" in Path("e.svg").read_text()


def test_a_lottery_is_refused_as_a_file_before_the_search(cli, tmp_path):
    run = cli("solve", "thresholds:n=3", "--confidence", "2/3", "--minimax", "-o", tmp_path / "key.html")
    assert (run.status, run.out) == (2, "")
    assert "--minimax and --output: the result is a lottery" in run.err
