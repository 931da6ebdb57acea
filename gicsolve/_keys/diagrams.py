"""A strategy for other programs to draw: Graphviz, LaTeX's forest package, and networkx."""

from __future__ import annotations

from typing import Any

from gicsolve._model.errors import UnsupportedError
from gicsolve._model.spelling import option
from gicsolve._model.strategy import OPTIONAL_FIELDS
from gicsolve._text.outline import Outline

from .latex import escape_latex, latex_document
from .svg import colours
from .tree import TreeNode, caption_lines, label, trees

WIDTH = 60  # characters of a label
PAGE_DEPTH, PAGE_PLACES, MOST_BRANCHES = 7, 120, 600  # TeX cannot measure more than about 5.7 metres
_STYLE = r"""\usepackage[edges]{forest}
\forestset{strategy/.style={forked edges, for tree={grow'=east, anchor=west, l sep=14pt, s sep=2pt, fork sep=7pt}}}
"""


def _dot_string(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;") + '"'


def dot(outline: Outline) -> str:
    lines = [
        "digraph strategy {",
        "  rankdir=LR;",
        '  node [shape=box, fontname="Helvetica"];',
        '  edge [fontname="Helvetica"];',
    ]
    if above := [line for line in (outline.warning, *caption_lines(outline)) if line]:
        text = "\\n".join(_dot_string(line)[1:-1] for line in above)
        lines.append(f'  label="{text}"; labelloc=t;')
    for index in (*outline.steps, *outline.ends):
        look = "" if index in outline.steps else f', style="rounded,filled", fillcolor="{colours(outline, index)[0]}"'
        lines.append(f"  n{index} [label={_dot_string(label(outline, TreeNode(index), WIDTH))}{look}];")
        for lead in outline.leads.get(index, ()):
            lines.append(f"  n{index} -> n{lead.node} [label={_dot_string(lead.text(WIDTH))}];")
    return "\n".join([*lines, "}\n"])


def latex(outline: Outline) -> str:
    """Return a whole document, with a page for each part of the tree."""
    most = max(map(len, outline.leads.values()), default=0)
    if most > MOST_BRANCHES:
        raise UnsupportedError(
            f"LaTeX cannot fit a question with {most:,} answers on a page; use another {option('format')}",
            place=option("format"),
        )
    lines = []
    if caption := caption_lines(outline):
        text = "\\\\\n".join("{" + escape_latex(line) + "}" for line in caption)
        lines += [r"\begin{forest}", f"[{{{text}}}, align=left]", r"\end{forest}"]
    for root in trees(outline, PAGE_DEPTH, PAGE_PLACES):
        lines.append(r"\begin{forest} strategy")
        open_brackets = 0
        for place in root.subtree():
            depth = place.depth - root.depth
            lines[-1] += "]" * (open_brackets - depth)
            open_brackets = depth + 1
            text = escape_latex(label(outline, place, WIDTH))
            if place.node not in outline.steps:
                text = rf"\textbf{{{text}}}"
            if place.lead:
                text = rf"\textit{{{escape_latex(place.answer(WIDTH))}}} $\to$ {text}"
            elif outline.warning:
                text = rf"\textit{{Partial key:}} {text}"
            lines.append(f"{'  ' * depth}[{{{text}}}")
        lines[-1] += "]" * open_brackets
        lines.append(r"\end{forest}")
    return latex_document(r"[multi=forest, border=8pt]{standalone}", _STYLE, lines)


def graph(outline: Outline) -> Any:
    """Return a networkx graph. Names are given as they are, since nothing interprets them."""
    import networkx

    strategy = outline.strategy
    digraph = networkx.DiGraph(root=strategy.root)
    if strategy.partial:
        digraph.graph["partial"] = True
    if strategy.error is not None:
        digraph.graph |= {"error": strategy.error, "right": strategy.right}
    for index, node in enumerate(strategy.nodes):
        more = {key: value for key in OPTIONAL_FIELDS if (value := getattr(node, key))}
        if node.chance is not None:
            more["chance"] = node.chance
        if node.query is not None:
            digraph.add_node(
                index, step=outline.steps.get(outline.used[index]), query=node.query, cost=node.cost, **more
            )
        else:
            digraph.add_node(index, concepts=node.concepts, classes=node.classes, **more)
    for index, node in enumerate(strategy.nodes):
        for answer, child in node.answers.items():
            earlier = digraph.get_edge_data(index, child, {"answers": ()})["answers"]
            digraph.add_edge(index, child, answers=(*earlier, answer))
    return digraph
