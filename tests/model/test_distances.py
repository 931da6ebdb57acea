"""Distances and look-alikes, against their definitions."""

import random
from dataclasses import replace
from fractions import Fraction

import pytest

import gicsolve
from gicsolve._model import distances
from gicsolve._model.limits import Clock


@pytest.mark.parametrize("heaviest", [1, 1000, 2**80])
def test_distances_against_their_definition(heaviest, monkeypatch):
    monkeypatch.setattr(distances, "WORDS_AT_ONCE", 500)
    instance = gicsolve.from_function(range(12), range(70), lambda h, x: (h * h * x + h + x // 9) % 5)
    weights = [heaviest * x % 97 + heaviest * (x % 3 == 0) for x in range(70)]
    instance = replace(instance, masses=tuple(Fraction(weight, sum(weights)) for weight in weights))
    between = distances.Distances(instance)
    for g, row in enumerate(between.rows(Clock())):
        for h, distance in enumerate(row.tolist()):
            differ = (mass for mass, c in zip(instance.masses, instance.labels, strict=True) if c.of(g) != c.of(h))
            assert distance * between.unit == sum(differ)


@pytest.mark.parametrize("seed", range(20))
def test_look_alikes_against_their_definition(seed, monkeypatch):
    monkeypatch.setattr(distances, "CONCEPTS_AT_ONCE", 3)
    draw = random.Random(seed)
    cells = ["a", "b", "c", "?", "a|b", "b|c"]
    rows = {f"h{h}": {f"t{x}": draw.choice(cells[: 6 if x else 2]) for x in range(4)} for h in range(10)}
    instance = gicsolve.from_table(rows)
    concepts = range(len(instance.concepts))
    for g, found in zip(concepts, distances.look_alikes(instance, Clock()), strict=True):
        alike = (h for h in concepts if all({*q.answers.of(g)} & {*q.answers.of(h)} for q in instance.queries))
        assert found == sum(1 << h for h in alike)
