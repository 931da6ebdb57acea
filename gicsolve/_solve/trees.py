"""A strategy as the recursions in Python build it, from the leaves up."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

from gicsolve._model.game import Branch
from gicsolve._model.objective import counted_parts
from gicsolve._model.strategy import Plan, Step


@dataclass(frozen=True, eq=False)
class Tree:
    """A query, with the subtree that follows each answer; or a leaf, if `query` is None. Subtrees may be shared."""

    query: int | None
    following: Mapping[int, Tree]

    def as_plan(self) -> Plan:
        """Number the subtrees in breadth-first order."""
        trees = [self]
        numbers = {self: 0}
        plan: list[Step] = []
        for tree in trees:  # which grows as the loop runs
            for child in tree.following.values():
                if child not in numbers:
                    numbers[child] = len(trees)
                    trees.append(child)
            branches = {answer: numbers[child] for answer, child in tree.following.items()}
            plan.append(None if tree.query is None else (tree.query, branches))
        return plan


LEAF = Tree(None, {})


def counted_branches(branches: list[Branch]) -> list[Branch]:
    """Return the branches that need a subtree of their own. Any other lies within one of them, and is no costlier."""
    return [branches[index] for index in counted_parts([(branch.state, branch.price) for branch in branches])]
