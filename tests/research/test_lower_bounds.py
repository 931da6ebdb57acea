import math
from dataclasses import replace
from fractions import Fraction
from itertools import count

import pytest
from helpers import examples
from hypothesis import given
from hypothesis import strategies as st

from gicsolve import InputError, Limits, load, simulate, solve
from gicsolve._research.noise.coins import coin_bound
from gicsolve._research.noise.hard_worlds import hard_worlds
from gicsolve._research.noise.world_bound import world_bound

TENTHS = st.integers(0, 10).map(lambda tenths: Fraction(tenths, 10))
AMPLE = Limits(time_limit=10_000)


def best_error(p, q, flips):
    chances = (
        [math.comb(flips, heads) * coin**heads * (1 - coin) ** (flips - heads) for coin in (p, q)]
        for heads in range(flips + 1)
    )
    return sum(map(min, chances)) / 2


@examples(60)
@given(TENTHS, TENTHS, st.sampled_from([Fraction(1, 5), Fraction(1, 4), Fraction(2, 5), Fraction(1, 2)]))
def test_coins_against_the_definition(p, q, delta):
    result = coin_bound(p, q, delta=delta)
    if p == q and 2 * delta < 1:
        assert result.value == math.inf
    else:
        assert result.value == next(flips for flips in count() if best_error(p, q, flips) <= delta)
    assert result.le_cam <= result.value <= result.hoeffding


def minimax_error(p, q, flips):
    """Name the higher coin for the greatest counts, as far as that keeps its own error the greater."""
    low, high = sorted((p, q))
    wrong_if_low, wrong_if_high = 0, 1
    for heads in range(flips, -1, -1):
        gain, loss = (math.comb(flips, heads) * coin**heads * (1 - coin) ** (flips - heads) for coin in (high, low))
        share = min(1, (wrong_if_high - wrong_if_low) / (gain + loss)) if gain + loss else 0
        wrong_if_low, wrong_if_high = wrong_if_low + share * loss, wrong_if_high - share * gain
    return max(wrong_if_low, wrong_if_high)


@examples(40)
@given(TENTHS, TENTHS, st.sampled_from([Fraction(1, 5), Fraction(1, 4), Fraction(1, 3), Fraction(1, 2)]))
def test_minimax_coins_against_the_definition(p, q, delta):
    if p != q:
        assert coin_bound(p, q, delta=delta).minimax == next(n for n in count() if minimax_error(p, q, n) <= delta)


def test_the_minimax_number_is_that_of_the_search_and_holds_at_a_tie():
    result = coin_bound("1/10", "1/2", delta="1/20")
    assert (result.value, result.minimax) == (12, 13)
    worlds = [replace(load("cube:n=1"), noise=(Fraction(eta),)) for eta in ("1/10", "3/5")]
    found = world_bound(worlds, epsilon="1/100", delta="1/20", limits=AMPLE)
    assert found.active <= found.optimum.value == coin_bound("1/10", "3/5", delta="1/20").minimax
    tie = minimax_error(Fraction(1, 7), Fraction(1, 3), 21)
    assert [coin_bound("1/7", "1/3", delta=delta).minimax for delta in (tie, tie - Fraction(1, 10**150))] == [21, 22]


def test_the_optimum_lies_between_the_bound_and_the_learners():
    options = {"flip": "1/10", "epsilon": "1/100", "delta": "1/20", "limits": AMPLE}
    bound = world_bound("thresholds:n=3", targets=["t0", "t1", "t2", "t3"], **options)
    assert (bound.active, bound.optimum.value) == (2, 7)
    every = simulate("test-splitting", "thresholds:n=3", **options).every_target
    assert (every.worlds, every.optimum.value, every.most_labels) == (4, 7, 26) and every.failure_rate <= 0.05
    assert simulate("erm", "noisy-thresholds", epsilon=0.1, delta=0.1, trials=1).every_target is None


@pytest.mark.parametrize(("p", "q"), [("2/5", "3/5"), ("1/7", "1/3"), ("1009/3000", "1991/3000"), ("0", "1/9")])
def test_coins_at_an_exact_tie(p, q):
    tie = best_error(Fraction(p), Fraction(q), 21)
    assert coin_bound(p, q, delta=tie).value == 21
    assert coin_bound(p, q, delta=tie - Fraction(1, 10**150)).value > 21


def test_close_coins_follow_the_normal_approximation():
    assert coin_bound("0.499", "0.501", delta="0.025").value == pytest.approx((1.959964 * 500) ** 2, rel=1e-4)
    part = coin_bound("2/5", "3/5", delta="1/20", limits=Limits(node_limit=2))
    assert part.status == "limit" and part.lower_bound <= 67 <= part.upper_bound


def test_worlds_against_the_formulas():
    targets = [f"s{x}" for x in range(1, 31)]
    result = world_bound("singletons:n=30", targets=targets, flip="9/20", epsilon="1/1000", delta="1/10")
    most = 0.1 * math.log(11 / 9)

    def le_cam(kl):
        """The least δ at which the coins 1 − δ and δ are no further apart than that."""
        return next(d for d in (k / 1000 for k in range(1, 501)) if (1 - 2 * d) * math.log((1 - d) / d) <= kl)

    def tsybakov(kl):
        alpha = kl / math.log(29)
        return math.sqrt(29) / (1 + math.sqrt(29)) * (1 - 2 * alpha - math.sqrt(2 * alpha / math.log(29)))

    expected = {
        (method, sampling): next(m for m in count() if error(m * kl) <= 0.1)
        for method, error in (("Le Cam", le_cam), ("Tsybakov", tsybakov))
        for sampling, kl in (("active", most), ("passive", most * 2 / 30))
    }
    assert {(found.method, found.sampling): found.labels for found in result.reductions} == expected
    assert result.active == max(expected["Le Cam", "active"], expected["Tsybakov", "active"])
    assert result.active <= coin_bound("9/20", "11/20", delta="1/10").value * 30


def test_noiseless_worlds_need_one_label():
    assert world_bound("cube:n=2", targets=["00", "11"], epsilon=0.1, delta=0.1).active == 1


def test_the_worlds_are_any_source_or_any_collection():
    cube = {"format": "gicsolve/1", "concepts": {"no": [0], "yes": [1]}}
    assert world_bound(cube, targets=iter(["no", "yes"]), epsilon=0.1, delta=0.1).active == 1
    for worlds in ([], 3):
        with pytest.raises(InputError):
            world_bound(worlds, epsilon=0.1, delta=0.1)


def test_shattered_worlds_are_ready_to_simulate(cli, tmp_path):
    built = cli(
        "lower", "hard", "shattered", "intervals:n=6", "--epsilon", "1/100", "--nu", "1/5", "-o", tmp_path / "w"
    )
    files = sorted((tmp_path / "w").iterdir())
    assert built.status == 0 and [file.name for file in files] == ["world-1.json", "world-2.json"]
    assert load(files[0]).masses == (Fraction(21, 50), Fraction(29, 50))
    bound = cli("lower", "worlds", *files, "--epsilon", "1/100", "--delta", "1/10", "--json").json
    for file in files:
        for run in simulate("all", file, epsilon="1/100", delta="1/10", trials=300).runs:
            assert run.nu == Fraction(1, 5) and run.verdict != "exceeds_delta"
            assert run.most_labels >= bound["active"] > 100


@pytest.mark.parametrize(("epsilon", "points"), [("1/4", 3), ("2/9", 4), ("1/100", 7)])
def test_star_worlds_force_every_label(epsilon, points):
    hard = hard_worlds("star", "intervals:n=8", epsilon=epsilon)
    assert len(hard.points) == len(hard.worlds) - 1 == points == solve(hard.worlds[0]).value
    centre, *rays = (world.noise for world in hard.worlds)
    assert [[x for x in range(points) if ray[x] != centre[x]] for ray in rays] == [[x] for x in range(points)]


def test_the_coins_command(cli):
    assert cli("lower", "coins", "0.4", "0.6", "--delta", "0.05", "--json").json["value"] == "67"
    assert "inf" in cli("lower", "coins", "0.4", "0.4", "--delta", "0.05").out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("coins 0.4 1.2 --delta 0.1", "from 0 to 1"),
        ("coins 0.5 0.5000001 --delta 0.1", "the limit"),
        ("worlds noisy-thresholds --epsilon 0.1 --delta 0.1", "two worlds"),
        ("worlds noisy-thresholds noisy-thresholds --epsilon 0.1 --delta 0.1", "need not tell them apart"),
        ("worlds cube:n=2 cube:n=2 --epsilon 0.1 --delta 0.1", "needs noise"),
        ("worlds cube:n=2 cube:n=2 --target 00 --epsilon 0.1 --delta 0.1", "either"),
        ("hard shattered thresholds:n=5 --epsilon 0.1 --nu 0.1", "2 shattered points"),
        ("hard shattered cube:n=2 --epsilon 0.3 --nu 0.3", "ν + ε ≤ 1/2"),
        ("hard shattered cube:n=2 --epsilon 0.3", "--nu"),
        ("hard star singletons:n=1 --epsilon 0.3", "needs a star"),
    ],
)
def test_lower_refuses_bad_input_by_its_cause(cli, arguments, message):
    run = cli("lower", *arguments.split())
    assert run.status == 2 and message in run.err
