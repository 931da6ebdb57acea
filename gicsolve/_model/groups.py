"""Ambiguity groups: the largest sets of candidates of which no query is sure to separate any two."""

from __future__ import annotations

from .bits import members
from .distances import look_alikes
from .limits import Clock, MemoryWatch
from .problem import Problem


def ambiguity_groups(problem: Problem, clock: Clock) -> tuple[tuple[str, ...], ...]:
    """Return the groups by name, with all the names of a merged concept. Raises Stopped at a limit.

    Under the class goal, only groups that mix classes count; under a goal of outputs, only those that share none.
    Where answers overlap, a candidate may be in several groups.
    """
    instance = problem.instance
    twins: dict[int, list[int]] = {}  # by their look-alikes, so that they are in all the same groups
    found: list[list[int]] = []
    for concept, alike in enumerate(look_alikes(instance, clock)):
        if alike.bit_count() > 1:
            twins.setdefault(alike, []).append(concept)
        elif len(instance.merged_names[concept]) > 1:
            found.append([concept])
    found += _cliques(twins, clock) if problem.overlaps else twins.values()
    if problem.goal.kind == "class" and (classes := instance.classes):
        found = [group for group in found if len({classes[h] for h in group}) > 1]
    if problem.goal.asks_for_output:
        found = [group for group in found if not problem.rule.are_finished(group)]
    return tuple(tuple(name for h in group for name in instance.merged_names[h]) for group in sorted(found))


def _cliques(twins: dict[int, list[int]], clock: Clock) -> list[list[int]]:
    """Return the largest sets of concepts that are each other's look-alikes."""
    import networkx

    memory = MemoryWatch(clock)
    by_first = {group[0]: group for group in twins.values()}
    graph, found = networkx.empty_graph(by_first), []
    for alike, (first, *_) in twins.items():
        clock.check_time()
        earlier = [other for other in members(alike & (1 << first) - 1) if other in by_first]
        memory.check()
        graph.add_edges_from((first, other) for other in earlier)
    for clique in networkx.find_cliques(graph):
        clock.check_time()
        found.append(sorted(h for first in clique for h in by_first[first]))
        memory.check()
    return found
