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
