"""Families whose concepts are sets of points, learned by membership queries."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from itertools import combinations, combinations_with_replacement, product
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._model.answers import Answers
from .._model.exact import Exact
from .._model.instance import Instance, build_instance
from .._model.queries import Membership, PositiveExample, Rule
from .._model.sizes import check_size
from .counting import choose, power


def binary_class(
    name: str,
    concepts: Sequence[str],
    columns: ArrayLike,
    points: Sequence[str] | None = None,
    rules: Sequence[Rule] | None = None,
) -> Instance:
    """From `columns[point, concept]`, a 0/1 matrix."""
    labels = [Answers(("0", "1"), column) for column in np.ascontiguousarray(columns, np.bool_).view(np.uint8)]
    points = points or [f"x{x + 1}" for x in range(len(labels))]
    return build_instance(name, concepts, points=points, labels=labels, rules=rules)


def set_name(items: Sequence[int]) -> str:
    return "{" + ",".join(str(item + 1) for item in items) + "}"


def _bit_strings(n: int) -> tuple[list[str], NDArray[Any]]:
    return [format(value, f"0{n}b") for value in range(2**n)], np.arange(2**n, dtype=np.uint32)


def thresholds(name: str, n: int) -> Instance:
    check_size(n + 1, n, name)
    return binary_class(name, [f"t{t}" for t in range(n + 1)], np.arange(n)[:, None] >= np.arange(n + 1))


def intervals(name: str, n: int, k: Exact | None = None) -> Instance:
    check_size(n * (n + 1) // 2, n, name, rows=n if k is None else 2 * n + 1)
    starts, ends = np.triu_indices(n)
    x = np.arange(n)[:, None]
    rules: list[Rule] = [Membership((Fraction(1),) * n)]
    if k is not None:
        rules.append(PositiveExample(k, (tuple(range(n)),)))
    names = [f"{a + 1}-{b + 1}" for a, b in zip(starts.tolist(), ends.tolist(), strict=True)]
    return binary_class(name, names, (starts <= x) & (x <= ends), rules=rules)


def singletons(name: str, n: int) -> Instance:
    check_size(n, n, name)
    return binary_class(name, [f"s{x + 1}" for x in range(n)], np.eye(n, dtype=np.bool_))


def cube(name: str, n: int) -> Instance:
    check_size(power(2, n), n, name)
    names, values = _bit_strings(n)
    return binary_class(name, names, values >> np.arange(n, dtype=np.uint32)[::-1, None] & 1)


def subsets(name: str, n: int, d: int) -> Instance:
    check_size(sum(choose(n, size) for size in range(min(n, d, 64) + 1)), n, name)
    chosen = [items for size in range(min(n, d) + 1) for items in combinations(range(n), size)]
    columns = np.zeros((n, len(chosen)), np.bool_)
    for concept, items in enumerate(chosen):
        columns[list(items), concept] = True
    return binary_class(name, [set_name(items) for items in chosen], columns)


def _variable_sets(name: str, n: int, joiner: str, empty: str) -> tuple[list[str], list[str], NDArray[Any]]:
    check_size(power(2, n), power(2, n), name)
    points, values = _bit_strings(n)
    names = [joiner.join(f"v{i + 1}" for i, bit in enumerate(bits) if bit == "1") or empty for bits in points]
    return names, points, values.astype(np.uint16)


def conjunctions(name: str, n: int) -> Instance:
    names, points, values = _variable_sets(name, n, "&", "true")
    return binary_class(name, names, values[:, None] & values == values, points)


def parities(name: str, n: int) -> Instance:
    names, points, values = _variable_sets(name, n, "^", "false")
    return binary_class(name, names, np.bitwise_count(values[:, None] & values) & 1, points)


def rectangles(name: str, n: int, dim: int = 2) -> Instance:
    check_size(power(n * (n + 1) // 2, dim), max(power(n, dim), dim), name)
    sides = list(combinations_with_replacement(range(n), 2))
    line = np.array([[a <= x <= b for a, b in sides] for x in range(n)])
    columns = line
    for _ in range(dim - 1):
        columns = np.kron(columns, line)
    names = ["x".join(f"{a + 1}-{b + 1}" for a, b in box) for box in product(sides, repeat=dim)]
    points = ["(" + ",".join(str(x + 1) for x in point) + ")" for point in product(range(n), repeat=dim)]
    return binary_class(name, names, columns, points)


def warmuth(name: str) -> Instance:
    rows = [seed[-shift:] + seed[:-shift] for seed in ("11000", "11010") for shift in range(5)]
    return binary_class(name, rows, [[row[x] == "1" for row in rows] for x in range(5)])


def random(name: str, concepts: int, points: int, density: Fraction = Fraction(1, 2), seed: int = 1) -> Instance:
    check_size(concepts, points, name)
    # NumPy has frozen this generator, so a seed names the same table in every release.
    generator = np.random.RandomState([seed])
    rows = np.array([generator.random_sample(points) < float(density) for _ in range(concepts)])
    return binary_class(name, [f"h{h + 1}" for h in range(concepts)], rows.T)
