"""What a theorist types at first gets a message that says what to type instead."""

import math
import re

import pytest

import gicsolve
from gicsolve import Claim, InputError

CUBE = "cube:n=2"
ROUNDED = Claim("rounded", lambda f: f.cc, "<=", lambda f: math.log2(5))


@pytest.mark.parametrize(
    ("attempt", "advice"),
    [
        (lambda: gicsolve.measure("extended-teaching", CUBE), "is GIC, which `gic` computes"),
        (lambda: gicsolve.measure("rtd", CUBE), "did you mean 'recursive-teaching'"),
        (lambda: gicsolve.measure("VC", CUBE), "did you mean 'vc'"),
        (lambda: gicsolve.measure(gicsolve.load(CUBE), "vc"), "the first argument must be its name"),
        (lambda: gicsolve.learn("cal", CUBE), "did you mean 'mellow'"),
        (lambda: gicsolve.sweep(CUBE, "xtd"), "did you mean 'gic'"),
        (lambda: gicsolve.sweep(CUBE, "CC"), "did you mean 'cc'"),
        (lambda: gicsolve.hunt("vc = 1 implies rtd = 1"), "'not A or B'"),
        (lambda: gicsolve.verify(CUBE, claims=["cc <= gic"]), "use sweep"),
        (lambda: gicsolve.verify(CUBE, claims=[ROUNDED]), "log2, ln, exp and sqrt of its Facts"),
        (lambda: gicsolve.load(CUBE, masses=[0.25, 0.75]), "load(json.loads(export(instance)) | {'masses': [...]})"),
        (lambda: gicsolve.check(CUBE, gicsolve.solve(CUBE)), "proof=PATH"),
    ],
)
def test_the_message_says_what_to_do(attempt, advice):
    with pytest.raises(InputError, match=re.escape(advice)):
        attempt()


def test_check_says_that_the_instance_comes_first(tmp_path):
    gicsolve.export(CUBE, tmp_path / "cube.json")
    gicsolve.solve(CUBE, proof=tmp_path / "proof")
    verdict = gicsolve.check(tmp_path / "proof", tmp_path / "cube.json")
    assert verdict.status == "rejected" and "give the instance first" in str(verdict)


@pytest.mark.parametrize("epsilon", ["1/20", "1/19", "9/10"])
def test_worlds_that_are_too_close_name_an_epsilon_that_will_do(epsilon):
    worlds = gicsolve.hard_worlds("shattered", "cube:n=3", epsilon="1/20", nu="1/5").worlds
    with pytest.raises(gicsolve.UnsupportedError, match="give one below 1/20, such as 1/21"):
        gicsolve.world_bound(worlds, epsilon=epsilon, delta="1/10")
    assert gicsolve.world_bound(worlds[:2], epsilon="1/21", delta="2/5").active > 0


def test_worlds_with_one_best_concept_are_not_sent_to_a_lower_epsilon():
    with pytest.raises(gicsolve.UnsupportedError, match="no ε helps"):
        gicsolve.world_bound("thresholds:n=2", targets=["t1", "t1"], flip="1/5", epsilon="1/10", delta="1/10")


@pytest.mark.parametrize(
    ("line", "is_noted"),
    [
        ("halving --seed 0", True),
        ("all --seed 1", True),
        ("halving", False),
        ("pac --seed 1 --epsilon .5 --delta .5", False),
    ],
)
def test_a_seed_that_no_learner_uses_is_noted(cli, line, is_noted):
    run = cli("learn", *line.split(), CUBE)
    assert run.status == 0 and ("--seed has no effect" in run.err) == is_noted


@pytest.mark.parametrize("quantity", ["gic", "vc", "teaching", "ratio"])
def test_a_quantity_that_is_too_large_for_the_machine_is_not_saved(tmp_path, monkeypatch, quantity):
    def run():
        return gicsolve.sweep("group-testing:n=6,d=1", quantity, save=tmp_path / "s", limits=gicsolve.Limits(threads=1))

    with monkeypatch.context() as small_machine:
        small_machine.setattr("gicsolve._model.item_instance.ItemInstance.can_be_listed", False)
        cell = run().rows[0].cells[quantity]
        assert cell.status == "error" and "too large" in cell.note
        assert "quantities" not in (tmp_path / "s").read_text()
    assert run().status == "optimal"


def test_a_measure_with_a_radius_takes_the_goal_s():
    half = gicsolve.Goal(radius="1/2")
    assert gicsolve.measure("covering", "thresholds:n=4", goal=half).value == 1  # the middle threshold
    assert gicsolve.measure("covering", "thresholds:n=4", goal=half, radius="1/4").value == 2
