"""One self-contained web page that draws a strategy and lets a reader click through it."""

from __future__ import annotations

import json
import math
import re
from collections.abc import Sequence
from pathlib import Path

from .outline import Outline
from .svg import escape, svg
from .terminal import plain
from .text import key


def page(outline: Outline, title: str, facts: Sequence[str]) -> str:
    denominator = math.lcm(*{node.cost.denominator for node in outline.nodes})
    nodes = [
        {
            "step": outline.steps[index],
            "text": outline.question(index),
            "cost": str(node.cost * denominator),
            "branches": [[" or ".join(answers), child] for child, answers in outline.branches(index).items()],
        }
        if index in outline.steps
        else {"text": outline.outcome(index), "candidates": outline.candidates(index)}
        for index, node in enumerate(outline.nodes)
    ]
    data = {"root": outline.strategy.root, "denominator": str(denominator), "nodes": nodes}
    slots = {
        "title": escape(plain(title)),
        "facts": " · ".join(map(escape, facts)),
        "tree": svg(outline),
        "key": escape(key(outline)),
        "data": json.dumps(data, separators=(",", ":")).replace("<", "\\u003c"),
    }
    template = Path(__file__).with_name("page.html").read_text(encoding="utf-8")
    return re.sub(r"\{\{(\w+)\}\}", lambda slot: slots[slot[1]], template)
