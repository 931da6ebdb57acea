"""The splitting index, and the testing index that it gives under noise."""

from __future__ import annotations

from collections import defaultdict
from contextlib import suppress
from fractions import Fraction
from math import ceil
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._engine.edge_sets import EdgeKinds, EdgeSearch
from .._model.errors import InputError, UnsupportedError
from .._model.instance import label_table
from .._model.limits import Stopped
from .measured import Measured, Request, require
from .metric import scaled_masses
from .risk import risks

MAX_EDGE_CELLS = 20_000_000  # pairs of concepts × the labels of all the points
GREEDY_STARTS, FEW_KINDS = 48, 60


def splitting_index(request: Request) -> Measured:
    instance, radius, tau = request.instance, request.radius, request.tau
    table = label_table(instance)
    if radius == 0:
        raise InputError("--radius: the splitting index needs a radius above 0")
    cells = len(table) * (len(table) - 1) // 2 * sum(len(column.names) for column in instance.labels)
    if cells > MAX_EDGE_CELLS:
        raise InputError(
            f"{instance.name}: too large for this measure, with {cells:,} pairs × labels; "
            f"the limit is {MAX_EDGE_CELLS:,}"
        )
    weights, unit = scaled_masses(instance)
    table = table[:, weights > 0].astype(np.int16 if table.max() < 2**15 else np.int32)
    weights = weights[weights > 0]
    first, second = np.triu_indices(len(table), 1)
    apart = (table[first] != table[second]) @ weights >= ceil(min(radius, Fraction(2)) / unit)
    pairs = np.column_stack((first[apart], second[apart]))
    witness: dict[str, Any] = {"radius": radius, "tau": tau, "edges": []}
    if not len(pairs):
        return Measured(1, 1, witness)

    shared = np.where(table[pairs[:, 0]] == table[pairs[:, 1]], table[pairs[:, 0]], -1)
    kinds: dict[bytes, list[int]] = {}
    for edge, row in enumerate(shared):
        kinds.setdefault(row.tobytes(), []).append(edge)
    groups = list(kinds.values())
    counts = np.array([len(group) for group in groups])
    edges = EdgeKinds(shared[[group[0] for group in groups]].T, counts, weights.tolist(), max(ceil(tau / unit) - 1, 0))
    # Every edge is parted by a mass of r, of which less than τ is exempt (So, Lemma 15). Used only at a limit.
    lower_bound = (radius - tau) / (1 - tau) if radius > tau else Fraction(0)
    with suppress(Stopped):
        if len(groups) > FEW_KINDS:
            constant = (np.full(len(weights), label) for label in (0, 1))
            for oracle in (*constant, *table[:: len(table) // GREEDY_STARTS + 1]):
                edges.offer_greedy(oracle, request.budget)
        if request.engine == "cpsat":
            from .._engine.cpsat_models import lower_level_by_cpsat

            lower_level_by_cpsat(edges, request.budget)
        else:
            EdgeSearch(edges, request.budget).run()
        lower_bound = edges.level
    chosen = pairs[sorted(edge for group, count in zip(groups, edges.best, strict=True) for edge in group[:count])]
    require(_level(request, chosen) == edges.level, "the edges have the stated level")
    return Measured(lower_bound, edges.level, witness | {"edges": [request.concept_names(p) for p in chosen.tolist()]})


def _level(request: Request, pairs: NDArray[np.intp]) -> Fraction:
    """The level of a set of edges, from the definition."""
    table, masses = label_table(request.instance), request.instance.masses
    splits: dict[Fraction, Fraction] = defaultdict(Fraction)
    for point, mass in enumerate(masses):
        first, second = table[pairs, point].T
        whole = int(np.bincount(first[first == second], minlength=1).max())
        splits[1 - Fraction(whole, len(pairs))] += mass
    reached = {level: sum(mass for split, mass in splits.items() if split >= level) for level in splits}
    return max(level for level, mass in reached.items() if mass > 0 and mass >= request.tau)


def index_under_noise(request: Request) -> Measured:
    """The index at which tests of one label are sure to work (So, Lemma 13). Other tests may do better."""
    instance, tau = request.instance, request.tau
    label_table(instance)
    nu = Fraction(0) if instance.noise is None else risks(instance).nu
    if tau == 0:
        raise UnsupportedError("this needs --tau above 0")
    if 2 * nu >= tau:
        raise UnsupportedError(f"{instance.name}: this needs ν < τ/2, but ν is {nu} and τ is {tau}")
    lower_bound, upper_bound, witness, _ = splitting_index(request)
    return Measured(lower_bound, upper_bound, witness | {"nu": nu, "advantage": Fraction(1, 2) - nu / tau})
