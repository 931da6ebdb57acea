"""Results, strategies and tables as Jupyter shows them. There is no script, so they survive saving and export."""

from __future__ import annotations

import json
from collections.abc import Collection, Sequence
from itertools import islice

from gicsolve._model.frozen import as_json
from gicsolve._model.result import Result
from gicsolve._model.strategy import Strategy
from gicsolve._solve.chance_summary import curve_lines, floor_lines, lottery_lines
from gicsolve._solve.fault_summary import group_lines, without_lines
from gicsolve._solve.summary import ambiguous_lines, infinite_lines, result_facts, show_names, strategy_facts
from gicsolve._solve.summary_sizes import WIDTH
from gicsolve._text.outline import Outline

from .svg import escape, svg
from .tree import tree_lines

MOST_DRAWN = 600  # nodes
LINES_SHOWN = 40


def strategy_html(strategy: Strategy) -> str:
    return f"<div>{_table(strategy_facts(strategy))}{_picture(strategy)}</div>"


def result_html(result: Result) -> str:
    facts = result_facts(result)
    if result.oracle:
        facts.append(
            ("Oracle", show_names((f"{query}: {answer}" for query, answer in result.oracle.items()), 4 * WIDTH))
        )
    for name, part in (result.witness or {}).items():
        facts.append((f"Witness: {name}", show_names([json.dumps(as_json(part), ensure_ascii=False)], 4 * WIDTH)))
    picture = _picture(key) if (key := result.partial or result.strategy) else ""
    lines = infinite_lines(result) + floor_lines(result) + curve_lines(result) + lottery_lines(result)
    lines += ambiguous_lines(result) + group_lines(result) + without_lines(result)
    return f"<div>{_table(facts)}{lines_html(lines)}{picture}</div>"


def _table(facts: Sequence[tuple[str, str]]) -> str:
    left = 'style="text-align:left"'
    rows = "".join(f"<tr><th {left}>{escape(name)}</th><td {left}>{escape(value)}</td></tr>" for name, value in facts)
    # MathJax would take the text between two dollar signs for a formula.
    return f'<table class="tex2jax_ignore mathjax_ignore">{rows}</table>'


def grid_html(grid: Sequence[Sequence[str]], text_columns: Collection[int], notes: Sequence[str] = ()) -> str:
    """The first row is the heading. All but the `text_columns` are set to the right."""

    def line(cells: Sequence[str], tag: str) -> str:
        sides = ("left" if index in text_columns else "right" for index in range(len(cells)))
        parts = (f'<{tag} style="text-align:{s}">{escape(c)}</{tag}>' for s, c in zip(sides, cells, strict=True))
        return f"<tr>{''.join(parts)}</tr>"

    table = f"<thead>{line(grid[0], 'th')}</thead><tbody>{''.join(line(cells, 'td') for cells in grid[1:])}</tbody>"
    return f'<div class="tex2jax_ignore mathjax_ignore"><table>{table}</table>{lines_html(notes)}</div>'


def lines_html(lines: Sequence[str]) -> str:
    return "<pre>" + "\n".join(map(escape, lines)) + "</pre>" if lines else ""


def _picture(strategy: Strategy) -> str:
    outline = Outline(strategy)
    if len(strategy.nodes) <= MOST_DRAWN:
        return f'<div class="tex2jax_ignore mathjax_ignore" style="max-height:600px;overflow:auto">{svg(outline)}</div>'
    start = list(islice(tree_lines(outline, WIDTH), LINES_SHOWN))
    return lines_html([*start, f"... {len(outline.steps):,} steps in all; gicsolve.render gives the whole strategy"])
