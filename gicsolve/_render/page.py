"""One self-contained web page that draws a strategy and lets a reader click through it."""

from __future__ import annotations

import json
import math
import re
from collections.abc import Sequence
from pathlib import Path

from .outline import Outline
from .svg import DEPTH, draw, escape
from .terminal import plain
from .text import key

# A browser lays out 40,000 boxes in tens of seconds, so a large tree is shown one part at a time.
MOST_DRAWN, PART_SIZE = 2000, 300


def page(outline: Outline, title: str, facts: Sequence[str]) -> str:
    denominator = math.lcm(*{node.cost.denominator for node in outline.nodes})
    whole = len(outline.nodes) <= MOST_DRAWN
    parts = [outline.trees(DEPTH)] if whole else [[root] for root in outline.trees(DEPTH, PART_SIZE)]
    part_of = {t.node: i for i, roots in enumerate(parts) for root in roots for t in root.walk() if t.children}
    first, *later = (draw(outline, roots) for roots in parts)
    nodes = [
        {
            "step": outline.steps[index],
            "part": part_of[index],
            "text": outline.question(index),
            "cost": str(node.cost * denominator),
            "branches": [[" or ".join(answers), child] for child, answers in outline.branches(index).items()],
        }
        if index in outline.steps
        else {"text": outline.outcome(index), "candidates": outline.candidates(index)}
        for index, node in enumerate(outline.nodes)
    ]
    data = {"root": outline.strategy.root, "denominator": str(denominator), "nodes": nodes, "later": later}
    slots = {
        "title": escape(plain(title)),
        "facts": " · ".join(map(escape, facts)),
        "tree": first,
        "key": escape(key(outline)),
        "data": json.dumps(data, separators=(",", ":")).replace("<", "\\u003c"),
    }
    template = Path(__file__).with_name("page.html").read_text(encoding="utf-8")
    return re.sub(r"\{\{(\w+)\}\}", lambda slot: slots[slot[1]], template)
