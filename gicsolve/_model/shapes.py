"""Conditions on an instance that theorems ask for. Each is read from the labels and queries, never from a name."""

from __future__ import annotations

from .equal_concepts import group_equal
from .instance import Instance
from .price_kinds import price_kinds


def is_binary(instance: Instance) -> bool:
    """Whether each concept has one label at each point, which is negative or positive."""
    return bool(instance.points) and all(not column.overlap and column.is_binary for column in instance.labels)


def has_distinct_rows(instance: Instance) -> bool:
    """Whether the labels are binary, and no two concepts have the same ones."""
    return is_binary(instance) and len(group_equal(instance.labels)) == len(instance.concepts)


def is_unit(instance: Instance) -> bool:
    """Whether the only queries are membership queries of cost 1, one at every point, on distinct 0/1 rows."""
    queries = instance.queries
    return (
        not price_kinds(instance)
        and all(query.kind == "membership" and query.cost == 1 for query in queries)
        and len({query.points for query in queries}) == len(queries) == len(instance.points)
        and has_distinct_rows(instance)
    )


def has_clean_answers(instance: Instance) -> bool:
    """Whether each concept has just one answer to each query."""
    return not any(query.answers.overlap for query in instance.queries)
