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

from .markup import escape_html
from .svg import svg
from .tree import tree_lines

MOST_DRAWN = 600  # nodes
WITNESS_WIDTH = 4 * WIDTH  # characters
LINES_SHOWN = 40  # of a strategy that is too large to draw
_NO_MATHJAX = 'class="tex2jax_ignore mathjax_ignore"'  # which would take text between two dollar signs for a formula


def strategy_html(strategy: Strategy) -> str:
    return f"<div>{_table(strategy_facts(strategy))}{_picture(strategy)}</div>"


def result_html(result: Result) -> str:
    facts = result_facts(result)
    if result.oracle:
        answers = (f"{query}: {answer}" for query, answer in result.oracle.items())
        facts.append(("Oracle", show_names(answers, WITNESS_WIDTH)))
    for name, part in (result.witness or {}).items():
        facts.append((f"Witness: {name}", show_names([json.dumps(as_json(part), ensure_ascii=False)], WITNESS_WIDTH)))
    picture = _picture(key) if (key := result.partial or result.strategy) else ""
    lines = infinite_lines(result) + floor_lines(result) + curve_lines(result) + lottery_lines(result)
    lines += ambiguous_lines(result) + group_lines(result) + without_lines(result)
    return f"<div>{_table(facts)}{lines_html(lines)}{picture}</div>"


def _table(facts: Sequence[tuple[str, str]]) -> str:
    left = 'style="text-align:left"'
    rows = "".join(
        f"<tr><th {left}>{escape_html(name)}</th><td {left}>{escape_html(value)}</td></tr>" for name, value in facts
    )
    return f"<table {_NO_MATHJAX}>{rows}</table>"


def grid_html(grid: Sequence[Sequence[str]], text_columns: Collection[int], notes: Sequence[str] = ()) -> str:
    """The first row is the heading. All but the `text_columns` are set to the right."""

    def line(cells: Sequence[str], tag: str) -> str:
        parts = []
        for column, cell in enumerate(cells):
            side = "left" if column in text_columns else "right"
            parts.append(f'<{tag} style="text-align:{side}">{escape_html(cell)}</{tag}>')
        return f"<tr>{''.join(parts)}</tr>"

    heading, body = line(grid[0], "th"), "".join(line(cells, "td") for cells in grid[1:])
    return f"<div {_NO_MATHJAX}><table><thead>{heading}</thead><tbody>{body}</tbody></table>{lines_html(notes)}</div>"


def lines_html(lines: Sequence[str]) -> str:
    return "<pre>" + "\n".join(map(escape_html, lines)) + "</pre>" if lines else ""


def _picture(strategy: Strategy) -> str:
    outline = Outline(strategy)
    if len(strategy.nodes) <= MOST_DRAWN:
        return f'<div {_NO_MATHJAX} style="max-height:600px;overflow:auto">{svg(outline)}</div>'
    start = list(islice(tree_lines(outline, WIDTH), LINES_SHOWN))
    return lines_html([*start, f"... {len(outline.steps):,} steps in all; gicsolve.render gives the whole strategy"])
