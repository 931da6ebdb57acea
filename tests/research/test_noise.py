import json
import math
import random
from dataclasses import replace
from fractions import Fraction
from itertools import combinations, product
from statistics import mean, stdev

import numpy as np
import pytest

from gicsolve import Limits, UnsupportedError, load, simulate, world_bound
from gicsolve._io.instance_file.read import read_instance
from gicsolve._measures import quantities as _quantities
from gicsolve._model.instance import subclass
from gicsolve._research.noise.trials import failure_interval
from gicsolve._research.noise.worlds import World, with_noise

SOUND = ["erm", "a2", "dhm", "test-splitting", "two-phase"]
CLASSES = ["thresholds:n=40", "intervals:n=12", "random:concepts=40,points=16,density=0.5,seed=1"]
NOISES = [{"flip": "1/5"}, {"margin": "1/10"}, {"massed": "1/20"}]


@pytest.fixture(autouse=True)
def short_side_measures(monkeypatch):
    monkeypatch.setattr(_quantities, "SIDE_SECONDS", 0.02)


def thresholds(points, target, flip):
    """Rows, and each point's chance of the label 1."""
    rows = [[int(x >= t) for x in range(points)] for t in range(points + 1)]
    return rows, [1 - flip if label else flip for label in rows[target]]


def assert_rate(run, chance):
    assert 0.05 < chance < 0.95
    assert abs(run.failure_rate - chance) < 4 * math.sqrt(chance * (1 - chance) / run.trials)


@pytest.mark.parametrize("noise", NOISES, ids=lambda noise: next(iter(noise)))
@pytest.mark.parametrize("source", CLASSES)
def test_sound_learners_fail_within_delta(source, noise):
    result = simulate("all", source, epsilon="1/100", delta="1/20", trials=1000, seed=1, **noise)
    assert [(run.learner, run.trials, run.verdict) for run in result.runs] == [(n, 1000, "within_delta") for n in SOUND]
    assert all(run.guaranteed and run.mean_labels > 0 for run in result.runs)


@pytest.mark.parametrize("source", CLASSES)
def test_a_sample_that_is_too_small_fails(source):
    result = simulate("all", source, epsilon="1/100", delta="1/20", flip="2/5", scale="1/20000", seed=1)
    assert [(run.verdict, run.guaranteed) for run in result.runs] == [("exceeds_delta", False)] * 5


def test_any_noise_suits_all_but_splitting_to_less_than_twice_the_noise():
    generator = random.Random(5)
    instance = load("intervals:n=9")
    instance = replace(instance, noise=tuple(Fraction(generator.randint(0, 10), 10) for _ in instance.points))
    result = simulate("all", instance, epsilon="1/50", delta="1/20")
    assert [run.verdict for run in result.runs] == ["within_delta"] * 4
    assert set(result.skipped) == {"test-splitting"} and "must be over 2ν" in result.skipped["test-splitting"]
    with pytest.raises(UnsupportedError, match="agrees with the best concept with probability above 1/2, but at 'x"):
        simulate("test-splitting-as-printed", instance, epsilon="1/50", delta="1/20")


@pytest.mark.parametrize(
    "source", ["thresholds:n=30", "intervals:n=10", "random:concepts=30,points=20,density=0.5,seed=1"]
)
@pytest.mark.parametrize("seed", range(3))
def test_splitting_survives_labels_that_are_always_wrong(source, seed):
    rng = random.Random(seed)
    instance = load(source)
    size = len(instance.points)
    target = rng.randrange(len(instance.concepts))
    wrong = rng.sample(range(size), size // 10)
    noise = tuple(Fraction(int(column.codes[target]) ^ (x in wrong)) for x, column in enumerate(instance.labels))
    run = simulate("test-splitting", replace(instance, noise=noise), epsilon="1/4", delta="1/20", trials=400)
    assert run.guaranteed and run.verdict == "within_delta"
    if run.nu:
        assert run.parameters["method"] == "regions"


def test_a_region_is_labelled_by_its_masses():
    """Two concepts differ on three points, of which one is always wrong. Three draws mislead with a chance of 7/27."""
    instance = replace(subclass(load("cube:n=3"), [0, 7]), noise=(Fraction(1), Fraction(0), Fraction(0)))
    run = simulate("test-splitting", instance, epsilon="1/2", delta="1/10", repeats=3, trials=4000)
    assert_rate(run, 7 / 27)
    assert run.most_labels == 3 and not run.guaranteed


def hidden_singletons(size, target):
    """The counterexample to Corollary 14: a private point for each concept, and code points whose labels are blank."""
    tau = Fraction(1, size + 2)
    codes = list(product((0, 1), repeat=size))
    masses = [tau] * size + [2 * tau * Fraction(7 ** (size - sum(code)), 8**size) for code in codes]
    rows = {f"h{h}": [int(x == h) for x in range(size)] + [code[h] for code in codes] for h in range(size)}
    noise = [int(x == target) for x in range(size)] + [0] * len(codes)
    data = {"format": "gicsolve/1", "concepts": rows, "masses": list(map(str, masses)), "noise": noise}
    return read_instance(json.dumps(data).encode(), f"world {target}")


def test_the_counterexample_to_corollary_14_needs_a_label_for_each_concept():
    worlds = [hidden_singletons(5, target) for target in range(5)]
    assert [(World(world).best, World(world).nu) for world in worlds] == [(h, Fraction(1, 28)) for h in range(5)]
    assert world_bound(worlds, epsilon="1/7", delta="1/10", limits=Limits(time_limit=10_000)).optimum.value == 4
    assert simulate("test-splitting", worlds[3], epsilon="1/7", delta="1/10").verdict == "within_delta"


@pytest.mark.parametrize("edges", [26, 60, 400])
def test_half_the_code_points_of_that_counterexample_split_any_thin_set_of_pairs(edges):
    rng = np.random.default_rng(edges)
    degree = (edges - 1) // 25  # the most at which no private point splits a share of 1/25
    stars = [(-1 - edge // degree, edge) for edge in range(edges)]
    codes = rng.random((4000, 2 * edges)) < 1 / 8
    cut = sum((codes[:, centre] != codes[:, ray]).astype(int) for centre, ray in stars)
    assert (25 * cut >= edges).mean() >= 1 / 2


def test_erm_against_every_sample():
    rows, eta = thresholds(3, 1, Fraction(1, 4))
    run = simulate("erm", "thresholds:n=3", target="t1", flip="1/4", epsilon=0.1, delta=0.1, scale=0.004, trials=20_000)
    chance = 0
    for sample in product(product(range(3), (0, 1)), repeat=run.most_labels):
        best = min(range(4), key=lambda h: sum(rows[h][x] != y for x, y in sample))
        chance += (best != 1) * math.prod((eta[x] if y else 1 - eta[x]) / 3 for x, y in sample)
    assert_rate(run, chance)


def disagreement(rows, alive):
    return [x for x in range(len(rows[0])) if len({rows[h][x] for h in alive}) > 1]


def a2_label_by_label(generator, rows, eta, epsilon, delta):
    alive, labels = range(len(rows)), 0
    rounds = math.ceil(math.log2(1 / epsilon))
    for accuracy in (epsilon / 2 * 2**back for back in reversed(range(rounds))):
        region = disagreement(rows, alive)
        if (mu := len(region) / len(eta)) <= epsilon:
            break
        size = math.ceil(mu**2 * math.log(2 * len(rows) * rounds / delta) / (2 * accuracy**2))
        sample = [(x, generator.random() < eta[x]) for x in generator.choices(region, k=size)]
        risk = {h: sum(rows[h][x] != y for x, y in sample) / size for h in alive}
        alive, labels = [h for h in alive if risk[h] <= min(risk.values()) + 2 * accuracy / mu], labels + size
    return labels


def dhm_label_by_label(generator, rows, eta, epsilon, delta):
    alive, labels, sample = range(len(rows)), 0, []
    for j in range(1, 30):
        region = disagreement(rows, alive)
        for x in generator.choices(range(len(eta)), k=2**j - len(sample)):
            labels += x in region
            sample.append((x, generator.random() < eta[x] if x in region else rows[alive[0]][x]))
        risk = {h: sum(rows[h][x] != y for x, y in sample) / 2**j for h in alive}
        best, rate = min(risk, key=risk.get), math.log(len(rows) * j * (j + 1) / delta) / 2**j
        apart = {h: mean(a != b for a, b in zip(rows[h], rows[best], strict=True)) for h in alive}
        doubt = {h: math.sqrt(2 * apart[h] * rate) + 2 * rate / 3 - risk[h] + risk[best] for h in alive}
        alive = [h for h in alive if doubt[h] >= 0]
        if all(min(doubt[h], apart[h]) <= epsilon for h in alive):
            return labels


@pytest.mark.parametrize(("learner", "by_label"), [("a2", a2_label_by_label), ("dhm", dhm_label_by_label)])
def test_counts_take_as_many_labels_as_single_draws(learner, by_label):
    generator = random.Random(1)
    labels = [by_label(generator, *thresholds(7, 3, 0.2), 0.1, 0.2) for _ in range(120)]
    run = simulate(learner, "thresholds:n=7", target="t3", flip=0.2, epsilon=0.1, delta=0.2, trials=5000)
    assert abs(run.mean_labels - mean(labels)) < 4 * stdev(labels) / math.sqrt(len(labels))


def passes(rows, eta, far, alive):
    """Every way through the splitting learner's questions: its chance, and each test with the concepts before it."""
    edges = [pair for pair in far if set(pair) <= set(alive)]
    if not edges:
        return [(1, [])]
    x = min(range(len(eta)), key=lambda x: max(sum(rows[g][x] == rows[h][x] == y for g, h in edges) for y in (0, 1)))
    return [
        (chance * (eta[x] if y else 1 - eta[x]), [(x, y, alive), *tests])
        for y in (0, 1)
        for chance, tests in passes(rows, eta, far, [h for h in alive if rows[h][x] == y])
    ]


@pytest.mark.parametrize("reading", ["printed", "described"])
def test_the_unsound_readings_against_the_algorithm_as_written(reading):
    rows, eta = thresholds(8, 3, 0.05)
    far = [(g, h) for g, h in combinations(range(9), 2) if h - g >= 2]
    chance = 0
    for rounds in product(passes(rows, eta, far, list(range(9))), repeat=3):
        saved = {pair: [] for g, h in far for pair in ((g, h), (h, g))}
        for x, y, alive in (test for _, tests in rounds for test in tests):
            for (h, other), outcomes in saved.items():
                if h in alive and other in alive and (reading == "printed" or y != rows[h][x] or y != rows[other][x]):
                    outcomes.append(rows[h][x] != y)
        kept = set(range(9)) - {h for (h, _), outcomes in saved.items() if 2 * sum(outcomes) >= len(outcomes)}
        chance += (3 not in kept or any(abs(h - 3) > 2 for h in kept)) * math.prod(p for p, _ in rounds)
    options = {"target": "t3", "flip": 0.05, "epsilon": "1/4", "delta": 0.1, "repeats": 3, "trials": 40_000}
    run = simulate(f"test-splitting-as-{reading}", "thresholds:n=8", **options)
    assert 0 < chance < 1 and not run.guaranteed
    assert abs(run.failure_rate - chance) < 4 * math.sqrt(chance * (1 - chance) / run.trials)


def test_the_counterexamples_to_proposition_11():
    source, options = load("thresholds:n=32"), {"epsilon": "2/32", "delta": "1/10", "trials": 20}
    for target in source.concepts:
        assert simulate("test-splitting-as-printed", source, target=target, repeats=5, **options).failures == 20
    for repeats in (400, 10**6):
        assert simulate("test-splitting-as-described", source, flip="1/4", repeats=repeats, **options).failures == 20


def test_repeating_against_the_binomial_tail():
    options = {"target": "t3", "flip": 0.3, "epsilon": "1/8", "delta": 0.1, "trials": 20_000}
    run = simulate("test-splitting", "thresholds:n=7", repeats=5, **options)
    assert_rate(run, 1 - sum(math.comb(5, k) * 0.7**k * 0.3 ** (5 - k) for k in (3, 4, 5)) ** 3)
    assert simulate("test-splitting", "thresholds:n=7", **options).parameters["repeats"] == 43  # ln(30)/0.08 is 42.5


def test_the_noise_models():
    instance = load("thresholds:n=10")
    massed = World(with_noise(instance, target="t5", massed="1/10", margin="1/10")[0])
    assert [str(1 - chance) for chance in massed.agreement] == ["0", "0", "0", "1/5", "2/5", "2/5", "0", "0", "0", "0"]
    assert (massed.nu, massed.best) == (Fraction(1, 10), 5)
    massart = World(with_noise(instance, target="t2", margin="1/5")[0])
    assert (massart.advantage, massart.best) == (Fraction(1, 5), 2) and len(set(massart.agreement)) > 3
    assert with_noise(load("noisy-thresholds"))[0].noise == load("noisy-thresholds").noise


@pytest.mark.parametrize(("failures", "trials"), [(0, 10), (1, 10), (7, 20), (20, 20), (300, 1000)])
def test_the_interval_leaves_each_tail_its_share(failures, trials):
    def chance(rate, counts):
        return sum(math.comb(trials, k) * rate**k * (1 - rate) ** (trials - k) for k in counts)

    low, high = failure_interval(failures, trials)
    assert low == 0 if failures == 0 else chance(low, range(failures, trials + 1)) == pytest.approx(0.025)
    assert high == 1 if failures == trials else chance(high, range(failures + 1)) == pytest.approx(0.025)


def test_the_bounds_use_the_exact_measures():
    options = {"flip": "1/12", "epsilon": "1/12", "delta": "1/10", "trials": 1, "limits": Limits(time_limit=100)}
    run = simulate("a2", "thresholds:n=12", **options)
    assert "θ(1/6) = 2" in run.theory.expression and "d = 1, s = 2" in run.minimax.expression
    assert run.theory.value == pytest.approx(4 * 2 * math.log(12) * math.log(130 * math.log(12)))
    assert "ρ(1/12, 0) = 1/2" in simulate("test-splitting", "thresholds:n=12", **options).theory.expression


def test_a_seed_repeats_a_run():
    def labels(seed):
        return simulate("dhm", "intervals:n=6", margin=0.1, epsilon=0.02, delta=0.1, seed=seed).mean_labels

    assert labels(1) == labels(1) != labels(2)


def test_a_limit_keeps_the_trials_that_ran(cli):
    run = simulate("erm", "cube:n=3", epsilon=0.1, delta=0.1, trials=10**6, limits=Limits(node_limit=2))
    assert run.status == "limit" and 0 < run.trials < 10**6
    stopped = cli("simulate", "all", "cube:n=3", "--epsilon", 0.1, "--delta", 0.1, "--time-limit", 0, "--json")
    assert stopped.status == 3 and {run["trials"] for run in stopped.json["runs"]} == {0}


@pytest.mark.parametrize("source", ["cube:n=1", "singletons:n=1", "noisy-thresholds"])
@pytest.mark.parametrize("epsilon", ["1/1000000", "99/100"])
def test_sound_learners_succeed_at_extreme_settings(source, epsilon):
    result = simulate("all", source, epsilon=epsilon, delta=0.01, trials=50)
    assert [run.failures <= 2 for run in result.runs] == [True] * 5
    json.dumps(result.to_json(), allow_nan=False)


def test_the_simulate_command_counts_labels_and_failures(cli, tmp_path):
    options = ["thresholds:n=16", "--flip", "0.1", "--epsilon", "1/16", "--delta", "0.1", "--trials", 50, "--seed", 2]
    data = cli("simulate", "erm", *options, "--json").json
    assert (data["trials"], data["failures"], data["mean_labels"]) == (50, 0, math.ceil(512 * math.log(340)))
    assert "no test of the labels" in cli("simulate", "two-phase", *options).out
    assert cli("simulate", "all", *options, "--plot", tmp_path / "labels.svg").status == 0
    assert all(name in (tmp_path / "labels.svg").read_text() for name in SOUND)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["erm", "coins:n=3"], "label"),
        (["erm", "cube:n=2", "--flip", "0.6"], "--flip"),
        (["erm", "cube:n=2", "--flip", "0.1", "--margin", "0.1"], "cannot be combined"),
        (["erm", "cube:n=2", "--massed", "0.5"], "more than fits"),
        (["erm", "cube:n=2", "--trials", "0"], "--trials"),
        (["erm", "cube:n=2", "--seed", "-1"], "--seed"),
        (["erm", "cube:n=2", "--scale", "0"], "--scale"),
        (["erm", "cube:n=2", "--repeats", "3"], "--repeats"),
        (["dhm", "cube:n=2", "--epsilon", "1e-10"], "10^14"),
        (["erm", "cube:n=2", "--plot", "labels.gif"], ".png"),
        (["test-splitting", "cube:n=4", "--massed", "0.2", "--margin", "0"], "over 2ν"),
    ],
)
def test_simulate_refuses_bad_input_by_its_cause(cli, arguments, message):
    run = cli("simulate", "--epsilon", "0.1", "--delta", "0.1", *arguments)
    assert run.status == 2 and message in run.err


def test_masses_too_fine_for_floats():
    tiny = Fraction(1, 10**30)
    instance = replace(load("thresholds:n=3"), masses=(Fraction(1, 2) - tiny, tiny, Fraction(1, 2)))
    run = simulate("test-splitting", instance, target="t0", epsilon="1/2", delta=0.1, trials=5)
    assert (run.parameters["depth"], run.failures) == (2, 0)
