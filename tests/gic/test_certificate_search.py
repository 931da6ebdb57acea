"""The inner problem, in the kernel and in Python, with each rule on and off."""

import random
from itertools import combinations, product

import pytest
from brute.measures import subsets
from helpers import examples, needs_kernel
from hypothesis import given
from hypothesis import strategies as st

from gicsolve import Limits, _kernel, gic, load, measure
from gicsolve._gic.cover_engines import KernelCover
from gicsolve._gic.cover_python import PythonCover
from gicsolve._model.limits import Clock
from gicsolve._model.stop_rules import AtMost, NoConflict, SameClass

pytestmark = pytest.mark.kernel
ENGINES = [PythonCover, *([KernelCover] if _kernel.native else [])]


def mask(elements):
    return sum(1 << h for h in elements)


def random_target(rng, size):
    """A target, and the same goal as a test on sets."""
    form = rng.choice(["count", "classes", "pairs"])
    if form == "count":
        survivors = rng.choice([0, 1, 1, 2, size // 4])
        return AtMost(size, survivors), lambda left: len(left) <= survivors
    if form == "classes":
        classes = [rng.randrange(3) for _ in range(size)]
        return SameClass(classes), lambda left: len({classes[h] for h in left}) <= 1
    density = rng.choice([0.02, 0.3, 0.9])
    pairs = {pair for pair in combinations(range(size), 2) if rng.random() < density}
    rows = [mask(g for g in range(size) if (min(g, h), max(g, h)) in pairs) for h in range(size)]
    return NoConflict(rows), lambda left: pairs.isdisjoint(combinations(sorted(left), 2))


@examples(120)
@given(st.integers(0, 10**9))
def test_every_rule_keeps_the_cheapest_cover(seed):
    rng = random.Random(seed)
    size, density = rng.choice([5, 12, 30, 64, 70, 130]), rng.choice([0.4, 0.55, 0.7])
    target, finished = random_target(rng, size)
    keeps = [{h for h in range(size) if rng.random() < density} for _ in range(rng.randint(5, 9))]
    costs = rng.choices(rng.choice([[1], [1, 2, 3], range(1, 100)]), k=len(keeps))

    def covers(chosen):
        return finished(set(range(size)).intersection(*(keeps[index] for index in chosen)))

    best = min((sum(costs[i] for i in chosen) for chosen in subsets(range(len(keeps))) if covers(chosen)), default=None)
    offered = range(len(keeps))
    for engine, rules in product(ENGINES, subsets(("greedy_cover", "gains", "packing", "rationing"))):
        search = type("Switched", (engine,), {"without": tuple(rules)})(target, costs, Clock(Limits(threads=2)))
        for index, keep in enumerate(keeps):
            search.put(index, mask(keep))
        assert search.within(sum(costs) if best is None else best - 1, offered) is None
        if best is not None:
            chosen = search.within(best, offered)
            assert covers(chosen) and search.price(chosen) == best


@needs_kernel
def test_the_kernel_and_python_agree_beyond_one_word(monkeypatch):
    instance = load("random:concepts=150,points=12,density=0.3,seed=2")
    compiled = [gic(instance).value, *(measure(name, instance).value for name in ("vc", "star"))]
    monkeypatch.setattr(_kernel, "native", None)
    assert compiled == [gic(instance).value, *(measure(name, instance).value for name in ("vc", "star"))]


@pytest.mark.parametrize("name", ["teaching", "vc", "star", "covering"])
def test_a_limit_stops_a_long_search(name):
    instance = load("random:concepts=600,points=90,density=0.5,seed=1")
    result = measure(
        name,
        instance,
        radius="2/5" if name == "covering" else None,
        centre=instance.concepts[0],
        limits=Limits(node_limit=640 if name == "covering" else 30),
    )
    assert result.status == "limit" and result.lower_bound < result.upper_bound
