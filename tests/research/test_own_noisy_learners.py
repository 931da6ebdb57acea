"""A researcher's own learner under noise, its teacher, and the price of its labels."""

import math
import threading

import pytest

import gicsolve
from gicsolve import InputError, Limits, UnsupportedError

TASK = {"epsilon": "1/100", "delta": "1/20"}


def test_an_own_noisy_learner_fails_at_its_exact_rate():
    def majority(teacher):
        assert teacher.instance.noise is None and teacher.labels("1") == {"x1": 1}
        return str(int(sum(teacher.ask(teacher.draw()) for _ in range(3)) > 1))

    run, again = (gicsolve.simulate(majority, "cube:n=1", flip="1/4", trials=2000, **TASK) for _ in range(2))
    assert run == again and (run.learner, run.mean_labels, run.guaranteed) == ("majority", 3, False)
    assert run.failure_interval[0] < 10 / 64 < run.failure_interval[1] and run.verdict == "exceeds_delta"
    assert "this one world" in str(run) and "unsound" not in str(run) and "upper bound" not in str(run)


def test_a_teacher_gives_yes_and_no_as_one_and_zero():
    def first(teacher):
        assert teacher.labels("hen") == {"flies": 1, "swims": 0}
        return "hen"

    birds = gicsolve.from_table({"hen": {"flies": "yes", "swims": "no"}, "auk": {"flies": "no", "swims": "yes"}})
    assert gicsolve.simulate(first, birds, target="hen", trials=1, **TASK).failures == 0


def test_the_price_of_labels(cli, tmp_path):
    def ask_all(teacher):
        return "".join(str(teacher.ask(point, 4) // 4) for point in teacher.masses)

    setups = [{"name": "s", "cost": 1000, "queries": ["x1", "x2"]}]
    prices = {"costs": {"x1": "1/2"}, "answer_costs": {"x2": {"1": 10}}, "target_costs": {"x3": {"010": 100}}}
    instance = gicsolve.load("cube:n=3", setups=setups, **prices)
    for target, cost in (("010", 1000 + 2 + 40 + 400), ("100", 1000 + 2 + 4 + 4)):
        run = gicsolve.simulate(ask_all, instance, target=target, trials=3, **TASK)
        assert (run.failures, run.most_labels, run.mean_cost, run.most_cost) == (0, 12, cost, cost)
    assert gicsolve.simulate(ask_all, gicsolve.load("cube:n=2", without="x1"), trials=1, **TASK).mean_cost == math.inf
    (tmp_path / "costs.csv").write_text("x1,3\nx2,3\nx3,3\n")
    line = ["thresholds:n=3", "--flip", "0.1", "--epsilon", "1/9", "--delta", "1/9", "--costs", tmp_path / "costs.csv"]
    for run in cli("simulate", "all", *line, "--json").json["runs"]:
        assert (run["mean_cost"], run["most_cost"]) == (pytest.approx(3 * run["mean_labels"]), 3 * run["most_labels"])
    assert "their price" in cli("simulate", "erm", *line).out and "mean price" in cli("simulate", "all", *line).out


def test_an_own_noisy_learner_is_stopped_and_checked():
    stop = threading.Event()

    def endless(teacher):
        while True:
            teacher.ask("x1")
            stop.set()

    assert gicsolve.simulate(endless, "cube:n=1", limits=Limits(stop=stop), **TASK).status == "interrupted"
    for learner, message in (
        (lambda t: 0, "a concept's name"),
        (lambda t: "2", "unknown concept"),
        (lambda t: t.ask("x9"), "unknown point"),
        (lambda t: t.ask("x1", -1), "whole number"),
    ):
        with pytest.raises(InputError, match=message):
            gicsolve.simulate(learner, "cube:n=1", **TASK)
    with pytest.raises(UnsupportedError, match="scale"):
        gicsolve.simulate(endless, "cube:n=1", scale=2, **TASK)


def test_a_predicate_is_as_binary_as_zeros_and_ones():
    by_truth = gicsolve.from_function(range(5), range(4), lambda threshold, x: x >= threshold)
    by_number = gicsolve.from_function(range(5), range(4), lambda threshold, x: int(x >= threshold))

    def outcomes(instance):
        run = gicsolve.simulate("erm", instance, epsilon="1/4", delta="1/4", flip="1/10", trials=20).to_json()
        assert "erm" in str(gicsolve.simulate("erm", instance, epsilon="1/4", delta="1/4", flip="1/10", trials=2))
        return {key: value for key, value in run.items() if key != "seconds"}, instance.label_array.tolist()

    assert outcomes(by_truth) == outcomes(by_number)
