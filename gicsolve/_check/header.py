"""The header of a proof file, on which its writers and the checker agree, and the writing of its lines."""

from __future__ import annotations

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from fractions import Fraction
from typing import Any, BinaryIO

from gicsolve._model.exact import show_exact
from gicsolve._model.files import FilePath, atomic_writer, check_outputs
from gicsolve._model.frozen import as_json
from gicsolve._model.instance import Instance
from gicsolve._model.problem import Problem
from gicsolve._model.result import Result
from gicsolve._model.statement import Statement

PROOF_FORMAT = "gicsolve-proof/1"


def fingerprint(instance: Instance, quantity: object = "") -> str:
    """Returns a digest of all in the instance that the quantity depends on.

    No rule of a proof relies on it: it only explains a failure. A stored checkpoint is known by it, though, so it must
    stay the same from release to release.
    """
    import hashlib  # it is slow to load, and a run without a proof does not need it

    parts: list[Any] = [
        instance.merged_names,
        instance.classes,
        [show_exact(mass) for mass in instance.masses],
        [[query.name, show_exact(query.cost), query.answers.names] for query in instance.queries],
    ]
    varying_prices = {
        query.name: [query.answer_costs, query.target_costs]
        for query in instance.queries
        if query.answer_costs or query.target_costs
    }
    if varying_prices:
        parts.append(as_json(varying_prices))
    parts += [as_json([setup.name, setup.cost, setup.queries]) for setup in instance.setups]
    if instance.outputs:
        parts.append({"outputs": instance.outputs})
    if quantity == "average_cost" and instance.priors:
        parts.append(as_json(instance.priors))
    digest = hashlib.sha256(json.dumps(parts, separators=(",", ":")).encode())
    for query in instance.queries:
        answers = query.answers
        digest.update(answers.matrix().tobytes() if answers.codes is None else answers.codes.astype("<u4").tobytes())
    return digest.hexdigest()


def write_line(file: BinaryIO, record: dict[str, Any]) -> None:
    file.write(json.dumps(as_json(record), separators=(",", ":")).encode() + b"\n")


@contextmanager
def proof_writer(path: FilePath, problem: Problem, quantity: str, pool_size: int | None = None) -> Iterator[BinaryIO]:
    """Opens a new proof file, and writes its header. A first query and a cap are stated by its conclusion."""
    statement = Statement.about(quantity, problem, pool_size=pool_size)
    digest = fingerprint(problem.instance, quantity)
    with open_with_header(path, statement, problem.instance, instance=digest, unit=problem.game.unit) as file:
        yield file


def with_empty_proof(result: Result, path: FilePath | None) -> Result:
    """Writes any proof that was asked of a run which stopped while its problem was being built.

    Such a proof has no unit and no step, and shows only the bounds 0 and infinity. The result returned has those too.
    """
    if path is None:
        return result
    with open_with_header(path, result.statement, result._instance) as file:
        write_line(file, {"conclusion": {"lower_bound": "0", "upper_bound": "inf"}})
    return replace(result, lower_bound=Fraction(0))


@contextmanager
def open_with_header(path: FilePath, statement: Statement, about: Instance, **fields: object) -> Iterator[BinaryIO]:
    """Opens a new proof file about an instance, and writes a header with these further fields."""
    check_outputs(about._inputs, proof=path)
    if about.reading is not None:
        fields["reading"] = about.reading
    with atomic_writer(path) as file:
        write_line(file, {"format": PROOF_FORMAT, **statement.to_json(), **fields})
        yield file
