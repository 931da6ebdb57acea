"""A strategy laid out as trees, for the outputs that draw it; and those trees as indented text."""

from __future__ import annotations

import textwrap
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial

from gicsolve._model.exact import INFINITY
from gicsolve._text.outline import Lead, Outline

TREE_DEPTH = 16  # questions, below which a new tree starts
CAPTION_WIDTH, LONGEST_CAPTION = 100, 2000  # characters


@dataclass(eq=False)
class TreeNode:
    """A place in a drawn tree. If it is a reference, its question is drawn in full somewhere else."""

    node: int  # in the outline
    lead: Lead | None = None  # that comes here
    depth: int = 0  # one more than its parent's
    is_reference: bool = False
    children: list[TreeNode] = field(default_factory=list)

    def answer(self, width: int | None = None) -> str:
        return self.lead.text(width) if self.lead else ""

    def subtree(self) -> Iterator[TreeNode]:
        """Yield this place and all below it, each before its children."""
        stack = [self]
        while stack:
            place = stack.pop()
            yield place
            stack += reversed(place.children)


def label(outline: Outline, place: TreeNode, width: int | None = None) -> str:
    if place.node not in outline.steps:
        return outline.outcome(place.node, width)
    step = outline.steps[place.node]
    if place.is_reference:
        return f"go to [{step}]"
    heading, price = outline.heading(place.node, width), outline.price(place.node, width)
    return f"[{step}] {heading} ({price})" if price else f"[{step}] {heading}"


def trees(outline: Outline, most_depth: int, most_places: float = INFINITY) -> list[TreeNode]:
    """Return trees that hold each question once. A shared question is referred to, as is the root of a later tree."""
    roots = [TreeNode(outline.root)]
    drawn = {outline.root}
    for root in roots:  # which grows as the loop runs
        queue = deque([root])
        while queue:
            place = queue.popleft()
            if place.depth >= most_depth:
                place.is_reference = True
                roots.append(TreeNode(place.node))
                continue
            for lead in outline.leads.get(place.node, ()):
                child = TreeNode(lead.node, lead, place.depth + 1, is_reference=lead.node in drawn)
                place.children.append(child)
                if lead.node in outline.steps and not child.is_reference:
                    drawn.add(lead.node)
                    queue.append(child)
    roots += [part for root in roots for part in _cut_to_size(root, most_places)]
    return sorted(roots, key=lambda root: outline.steps.get(root.node, 0))


def _cut_to_size(root: TreeNode, most_places: float) -> list[TreeNode]:
    """Cut off the largest subtrees, from the leaves up, until every tree is small enough. Return those cut off."""
    sizes: dict[TreeNode, int] = {}
    parts = []
    for place in reversed(list(root.subtree())):
        size = 1 + sum(sizes[child] for child in place.children)
        for child in sorted(place.children, key=lambda child: -sizes[child]):
            if size <= most_places or not child.children:
                break
            parts.append(TreeNode(child.node, depth=child.depth, children=child.children))
            child.is_reference, child.children = True, []
            size -= sizes[child] - 1
        sizes[place] = size
    return parts


def caption_lines(outline: Outline, most: int | None = LONGEST_CAPTION) -> list[str]:
    """Return the lines above a tree that give its chance of being right. They list about `most` characters of names."""
    wrap = partial(textwrap.wrap, width=CAPTION_WIDTH, break_long_words=False, break_on_hyphens=False)
    return [line for note in outline.chance_notes(most) for line in wrap(note)]


def tree_lines(outline: Outline, width: int | None = None) -> Iterator[str]:
    if outline.warning:
        yield outline.warning
    for number, root in enumerate(trees(outline, TREE_DEPTH)):
        if number:
            yield ""
        yield label(outline, root, width)
        stack = [(child, "", child is root.children[-1]) for child in reversed(root.children)]
        while stack:
            place, indent, is_last = stack.pop()
            yield f"{indent}{'└─' if is_last else '├─'} {place.answer(width)} → {label(outline, place, width)}"
            indent += "   " if is_last else "│  "
            stack += [(child, indent, child is place.children[-1]) for child in reversed(place.children)]


def text_tree(outline: Outline) -> str:
    return "".join(f"{line}\n" for line in [*caption_lines(outline, None), *tree_lines(outline)])
