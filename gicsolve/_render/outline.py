"""A strategy as numbered steps, which every output shares."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property

from .._model.exact import INFINITY, Exact, show_exact
from .._model.strategy import Strategy
from .terminal import plain

LONGEST_NAME = 160  # cutting a name any shorter could make two of them look alike
NAMES_OF_A_CLASS = 60  # characters of the names that follow a leaf's class


def show_cost(cost: Exact) -> str:
    """The exact value, as a decimal if a short one exists.

    >>> show_cost(Fraction(727, 100)), show_cost(Fraction(7, 3))
    ('7.27', '7/3')
    """
    if cost == INFINITY or (millionths := Fraction(cost) * 10**6).denominator > 1:
        return show_exact(cost)
    whole, rest = divmod(int(millionths), 10**6)
    return f"{whole}.{rest:06}".rstrip("0").rstrip(".")


def fit(names: Sequence[str], width: int | None, joint: str = ", ") -> str:
    """As many names as fit in about `width` characters, and how many more there are."""
    if width is None:
        return joint.join(names)
    longest = max(width, LONGEST_NAME)
    shown, used = 1, len(names[0])
    while shown < len(names) and (used := used + len(joint) + len(names[shown])) <= width:
        shown += 1
    text = joint.join(name if len(name) <= longest else name[: longest - 1] + "…" for name in names[:shown])
    return text + (f" and {len(names) - shown:,} more" if shown < len(names) else "")


@dataclass
class Twig:
    """A place in a drawn tree. If it `refers`, its question is drawn in full somewhere else."""

    node: int
    answers: Sequence[str] = ()
    depth: int = 0  # one more than its parent's
    refers: bool = False
    children: list[Twig] = field(default_factory=list)

    def walk(self) -> Iterator[Twig]:
        """This twig and all below it, each before its children."""
        stack = [self]
        while stack:
            twig = stack.pop()
            yield twig
            stack += reversed(twig.children)


class Outline:
    """All its text is free of control characters. `width` asks for text cut to about that many characters."""

    def __init__(self, strategy: Strategy):
        self.strategy = strategy
        self.nodes = strategy.nodes
        questions = (index for index, node in enumerate(self.nodes) if node.query is not None)
        self.steps = {index: step for step, index in enumerate(questions, 1)}
        self.priced = any(self.nodes[index].cost != 1 for index in self.steps)

    def branches(self, index: int) -> dict[int, list[str]]:
        """The nodes that follow a question, each with the answers that lead there."""
        branches: dict[int, list[str]] = {}
        for answer, child in self.nodes[index].answers.items():
            branches.setdefault(child, []).append(plain(answer))
        return branches

    @cached_property
    def parents(self) -> dict[int, int]:
        """The first question that leads to each node."""
        return {child: index for index in reversed(self.steps) for child in self.nodes[index].answers.values()}

    def question(self, index: int, width: int | None = None) -> str:
        node = self.nodes[index]
        text = fit([plain(node.query)], width).removesuffix("?") + "?"
        return f"{text} (cost {show_cost(node.cost)})" if self.priced else text

    def candidates(self, index: int) -> list[str]:
        """The concepts at a leaf. The names of identical rows are joined by an equals sign."""
        groups: list[list[str]] = []
        for name in self.nodes[index].concepts:
            if name in self.strategy.costs or not groups:
                groups.append([])
            groups[-1].append(plain(name))
        return [" = ".join(group) for group in groups]

    def outcome(self, index: int, width: int | None = None) -> str:
        """What a leaf concludes: its concepts; or their class, and then some of them."""
        candidates = self.candidates(index)
        if classes := [f"class {name}" if name.isdigit() else plain(name) for name in self.nodes[index].classes]:
            room = NAMES_OF_A_CLASS if width is None else width // 2
            if len(classes) > 1 and width is None:
                return f"{' or '.join(classes)} ({', '.join(candidates)})"
            return f"{fit(classes, width, ' or ')} ({fit([plain(n) for n in self.nodes[index].concepts], room)})"
        if len(candidates) == 1:
            return fit([plain(name) for name in self.nodes[index].concepts], width, " = ")
        return fit(candidates, width, " or ")

    def label(self, twig: Twig, width: int | None = None) -> str:
        if twig.node not in self.steps:
            return self.outcome(twig.node, width)
        step = self.steps[twig.node]
        return f"go to [{step}]" if twig.refers else f"[{step}] {self.question(twig.node, width)}"

    def trees(self, most_depth: int, most_twigs: float = INFINITY) -> list[Twig]:
        """Trees that hold each question once. A shared question is referred to, as is one that starts a later tree."""
        roots = [Twig(self.strategy.root)]
        placed = {self.strategy.root}
        for root in roots:
            queue = deque([root])
            while queue:
                twig = queue.popleft()
                if twig.depth >= most_depth:
                    twig.refers = True
                    roots.append(Twig(twig.node))
                    continue
                for node, answers in self.branches(twig.node).items():
                    twig.children.append(child := Twig(node, answers, twig.depth + 1, node in placed))
                    if node in self.steps and not child.refers:
                        placed.add(node)
                        queue.append(child)
        roots += [part for root in roots for part in _prune(root, most_twigs)]
        return sorted(roots, key=lambda root: root.node)


def _prune(root: Twig, most_twigs: float) -> list[Twig]:
    """Cuts off the largest boughs, from the leaves up, until every tree is small enough. Returns them as trees."""
    sizes: dict[int, int] = {}
    parts = []
    for twig in reversed(list(root.walk())):
        size = 1 + sum(sizes[id(child)] for child in twig.children)
        for child in sorted(twig.children, key=lambda child: -sizes[id(child)]):
            if size <= most_twigs or not child.children:
                break
            parts.append(Twig(child.node, depth=child.depth, children=child.children))
            child.refers, child.children = True, []
            size -= sizes[id(child)] - 1
        sizes[id(twig)] = size
    return parts
