"""Every form in which a strategy can be handed on."""

from __future__ import annotations

import json
from collections.abc import Callable
from typing import Any, Literal, overload

from gicsolve._model.errors import InputError, UnsupportedError, unknown_name
from gicsolve._model.files import FilePath, atomic_writer, check_outputs, write_text
from gicsolve._model.result import Result
from gicsolve._model.spelling import option
from gicsolve._model.strategy import Strategy
from gicsolve._solve.summary import result_facts, strategy_facts
from gicsolve._text.outline import Outline
from gicsolve._text.terminal import plain

from . import diagrams, printed
from .key import Key
from .page import page
from .spreadsheets import cost_table, write_spreadsheet
from .suffixes import FORMATS, LAYOUTS, check_format, format_of
from .svg import svg
from .tree import text_tree

_WRITERS: dict[str, Callable[[Outline], str]] = {
    "tree": text_tree,
    "csv": lambda outline: cost_table(outline.strategy),
    "json": lambda outline: json.dumps(outline.strategy.to_json()) + "\n",
    "dot": diagrams.dot,
    "latex": diagrams.latex,
    "svg": svg,
}
_KEYS = {"key": printed.text_key, "markdown": printed.markdown_key, "latex-key": printed.latex_key}


@overload
def render(strategy: Strategy | Result, format: Literal["networkx"]) -> Any: ...
@overload
def render(
    strategy: Strategy | Result,
    format: str | None = None,
    *,
    output: FilePath | None = None,
    title: str = ...,
    layout: str = ...,
) -> str: ...
def render(
    strategy: Strategy | Result,
    format: str | None = None,
    *,
    output: FilePath | None = None,
    title: str = "",
    layout: str = "bracketed",
) -> Any:
    """Return a strategy, or a result's, as text, and write it to `output` if that is given.

    The format follows the ending of `output`, and is otherwise "tree":

    - "key", "markdown", "latex-key" and "docx" are the numbered key, and "html" is a page to click through. These five
      take a `title`, and the `layout` "bracketed" or "indented". "docx" needs `output`, and returns the key as text.
    - "tree", "svg", "dot" and "latex" draw the tree.
    - "json" is for `check` and `apply`, and "csv" lists each candidate's cost.
    - "networkx" returns a DiGraph.

    A result that has a `partial` key gives that.

    >>> import gicsolve
    >>> print(render(gicsolve.solve(gicsolve.from_sets({"off": [], "on": ["lit"]}))), end="")
    [1] lit?
    ├─ 0 → off
    └─ 1 → on
    """
    if not isinstance(strategy, Strategy | Result):
        raise InputError(
            f"expected a strategy or the result of solve, found {type(strategy).__name__}", place="strategy"
        )
    if not format:
        format = "tree" if output is None else format_of(output)
    if format not in (*FORMATS, "networkx"):
        raise unknown_name("format", format, [*FORMATS, "networkx"])
    if layout not in LAYOUTS:
        raise unknown_name("layout", layout, LAYOUTS)
    check_format(format, output)
    chosen = _strategy_of(strategy) if isinstance(strategy, Result) else strategy
    outline = Outline(chosen)
    if format == "networkx":
        if output is not None:
            raise UnsupportedError(
                "a networkx graph is not text, so it cannot be written to a file", place=option("output")
            )
        return diagrams.graph(outline)
    if output is not None:
        check_outputs(chosen._problem.instance._inputs, output=output)
    if format == "docx" and output is not None:
        key = Key(outline, plain(title), layout)
        with atomic_writer(output) as file:
            file.write(printed.word_key(key))
        return printed.text_key(key)
    if format == "html":
        facts = result_facts(strategy) if isinstance(strategy, Result) else strategy_facts(strategy)
        rendered = page(Key(outline, plain(title or "Identification key"), layout), facts)
    elif format in _KEYS:
        rendered = _KEYS[format](Key(outline, plain(title), layout))
    else:
        rendered = _WRITERS[format](outline)
    if output is not None:
        write = write_spreadsheet if format == "csv" else write_text
        write(output, rendered)
    return rendered


def _strategy_of(result: Result) -> Strategy:
    if result.partial:
        return result.partial
    if result.strategy is None:
        cause = ", as its cost is infinite; see Goal(allow_ambiguous=True)" if result.unsplittable else ""
        if result.lottery:
            cause = ', but a lottery of several; render the "strategy" of each entry'
        raise UnsupportedError(f"this result has no strategy{cause}", place="strategy")
    return result.strategy
