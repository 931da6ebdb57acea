"""The numbered key as text, Markdown, HTML, LaTeX and a Word document."""

from __future__ import annotations

import io
import textwrap
from collections.abc import Callable, Sequence
from math import inf
from typing import Any

from rich.cells import cell_len

from gicsolve._text.columns import columns, pad

from .key import COLUMN_GAP, Key, Line, Outcomes, Words
from .latex import escape_latex, latex_document
from .markup import escape_html, escape_markdown, for_xml

LINE = 100  # columns of the key as text
STATEMENT_END = 76  # the column at which a statement is wrapped
DOTS_END = 44  # the least column at which the dots after a lead end
SHORT_END = 60  # characters of a result that is set at the end of its lead's line
PAPER_TABLE = 72  # characters of a table of outcomes that fit on paper
EMS_A_CHARACTER = 0.6  # on average, with some to spare
LONGEST_LABEL = 12  # characters that the margin has room for
WORD_EM = 11  # points, which is the size of Word's normal text
WORD_TEXT_WIDTH = 170  # millimetres: an A4 page, less its margins
LONGEST_WORD_TITLE = 255  # characters, in a document's properties

_LATEX_STYLE = r"""\usepackage[margin=2cm]{geometry}
\setlength\parindent{0pt}
\emergencystretch=3em
\newlength\inset\setlength\inset{%s}
\newcommand\step{\par\addvspace{6pt}\goodbreak}
\newcommand\onedot{\hbox to .45em{\hss.\hss}}
\newcommand\margin[1]{\raggedright\interlinepenalty10000\leftskip\dimexpr\inset+1em+1.5em*#1\relax}
\newcommand\start[1]{\noindent\hskip-\inset\hskip-1em\makebox[\inset][l]{#1}}
%% The depth, the label and the statement of a lead whose step follows at once.
\newcommand\openlead[3]{{\margin{#1}\rightskip3em plus 8em\start{#2}#3\par}\nobreak}
%% The same, and what follows it: at the right, on a line of its own if need be; or, if that is long, below.
\newcommand\lead[4]{{\margin{#1}\parfillskip0pt\rightskip3em plus 8em\start{#2}#3\nobreak
  \leaders\onedot\hfil\penalty50\null\nobreak\leaders\onedot\hfill\mbox{ #4}\kern-3em\par}\penalty500}
\newcommand\longlead[4]{\openlead{#1}{#2}{#3}{\margin{#1}\interlinepenalty0\advance\leftskip1em#4\par}}
"""
_LATEX_TABLES = r"""\usepackage{array,longtable}
\newcolumntype{L}[1]{>{\raggedright\arraybackslash}p{#1}}
\setlength\tabcolsep{.5em}\setlength\LTleft\inset\setlength\LTpre{2pt}\setlength\LTpost{2pt}
"""


def _in_margin(line: Line) -> Line:
    """Move a long list of the steps that lead here from the label to the statement."""
    if len(line.label) <= LONGEST_LABEL or " " not in line.label:
        return line
    step, sources = line.label.removesuffix(".").split(" ", 1)
    return line._replace(label=f"{step}.", statement=f"(from {sources[1:]} {line.statement}")


def _lines(key: Key, table_width: float = inf) -> list[Line]:
    return [_in_margin(line) for line in key.lines(table_width)]


def _marked(words: Sequence[Words], escaped: Callable[[str], str], italic: str) -> str:
    """Join the words, of which those in italics take the place of %s in `italic`."""
    return "".join(italic % escaped(text) if is_italic else escaped(text) for text, is_italic in words)


def _wrap(text: str, first: str, rest: str, width: int) -> list[str]:
    if len(first) + len(text) <= width:
        return [first + text]
    return textwrap.wrap(
        text, width, initial_indent=first, subsequent_indent=rest, break_long_words=False, break_on_hyphens=False
    ) or [first]


def text_key(key: Key) -> str:
    lines = _lines(key, LINE)
    margin = max((len(line.label) for line in lines), default=0) + 1
    wrapped = []
    for line in lines:
        start = "  " * line.depth + (f"{line.label} " if key.is_indented else line.label.ljust(margin))
        wrapped.append(_wrap(line.statement, start, " " * (len(start) + 2), STATEMENT_END))
    dots_end = max([DOTS_END, *(min(cell_len(rows[-1]), STATEMENT_END) + 3 for rows in wrapped)])
    blocks = [[key.title]] if key.title else []
    blocks += [_wrap(note, "", "", LINE) for note in key.preface()]
    for line, (*above, last) in zip(lines, wrapped, strict=True):
        if line.starts_block:
            blocks.append([])
        blocks[-1] += above
        start = pad(f"{last} ..", dots_end, fill=".") + " "
        if not line.then:
            blocks[-1].append(last)
            if line.table:
                blocks[-1] += columns(line.table.as_text(), indent=" " * (margin + 2 * line.depth + 2))
        elif len(line.then) <= LINE:
            blocks[-1].append(start + (line.then if line.go_to is None else f"go to {line.go_to}"))
        else:
            blocks[-1] += _wrap(line.then, start, " " * (margin + 2 * line.depth + 4), LINE)
    return "\n\n".join("\n".join(block) for block in blocks) + "\n"


def markdown_key(key: Key) -> str:
    rows = [f"# {escape_markdown(key.title)}", ""] if key.title else []
    rows += [part for note in key.preface() for part in (escape_markdown(note), "")]
    has_header = False  # of the table of leads, which a table of outcomes interrupts
    for line in key.lines():
        if line.table:
            rows += [""] if has_header else []
            rows += [f"**{line.label}** {escape_markdown(line.statement)}", "", *_markdown_table(line.table), ""]
            has_header = False
            continue
        if not has_header:
            rows += ["| Step | Lead | Then |", "|---|---|---|"]
            has_header = True
        then = _marked(line.result, escape_markdown, "*%s*") if line.go_to is None else f"go to **{line.go_to}**"
        label = "&emsp;" * line.depth + line.label
        rows.append(f"| {label} | {'&emsp;' * line.depth}{escape_markdown(line.statement)} | {then} |")
    return "\n".join(rows).rstrip() + "\n"


def _markdown_table(table: Outcomes) -> list[str]:
    rows = [list(map(escape_markdown, table.header)), ["---"] * len(table.header)]
    rows += [[*map(escape_markdown, cells), _marked(then, escape_markdown, "*%s*")] for cells, then in table.rows]
    return [f"| {' | '.join(row)} |" for row in rows]


def html_key(key: Key) -> str:
    """Return the leads alone, for the page."""
    rows = []
    for line in _lines(key):
        classes = "lead" + (" first" if line.starts_block else "") + ("" if line.then else " open")
        indent = f' style="margin-left: calc({line.depth} * min(1.4em, 2.5vw))"' if line.depth else ""
        tag = "p" if len(line.then) > SHORT_END else "strong"
        then = _marked(line.result, escape_html, "<i>%s</i>") or line.then
        rows.append(
            f'<div class="{classes}"{indent}><span>{line.label}</span>'
            f"<div><span>{escape_html(line.statement)}</span><{tag}>{then}</{tag}></div></div>"
        )
        if line.table:
            rows.append(_html_table(line.table))
    return "\n".join(rows)


def _html_table(table: Outcomes) -> str:
    rows = ["<tr>" + "".join(f"<th>{escape_html(test)}" for test in table.header)]
    for cells, then in table.rows:
        shown = [*map(escape_html, cells), _marked(then, escape_html, "<i>%s</i>")]
        rows.append("<tr>" + "".join(f"<td>{cell}" for cell in shown))
    return f'<div class="outcomes"><table>{"".join(rows)}</table></div>'


def _margin_ems(lines: Sequence[Line]) -> float:
    """Return the width of the margin that holds the labels."""
    return 0.5 * max((len(line.label) for line in lines), default=0) + 0.5


def latex_key(key: Key) -> str:
    lines = _lines(key, PAPER_TABLE)
    rows = [rf"\section*{{{escape_latex(key.title)}}}"] if key.title else []
    rows += [rf"{escape_latex(note)}\par\medskip" for note in key.preface()]
    for line in lines:
        start = f"{{{line.depth}}}{{{line.label}}}{{{escape_latex(line.statement)}}}"
        then = _marked(line.result, escape_latex, r"\textit{%s}") or line.then
        if line.starts_block:
            rows.append(r"\step")
        if not then:
            rows.append(rf"\openlead{start}")
        elif len(line.then) > SHORT_END:
            rows.append(rf"\longlead{start}{{{then}}}".replace(", ", ",\n"))  # TeX reads no endless line
        else:
            rows.append(rf"\lead{start}{{{then}}}")
        if line.table:
            rows += _latex_table(line.table)
    style = _LATEX_STYLE % f"{_margin_ems(lines)}em"
    if any(line.table for line in lines):
        style += _LATEX_TABLES
    return latex_document("[a4paper]{article}", style, rows)


def _latex_table(table: Outcomes) -> list[str]:
    """Every width is given, so that one run of LaTeX aligns the columns. The header is repeated on each page."""
    ems = [round(width * EMS_A_CHARACTER, 1) for width in table.widths()]
    rest = rf"\dimexpr\linewidth-\inset-{sum(ems) + len(ems):.1f}em"  # each gap is 1em
    widths = "".join(f"L{{{width}}}" for width in [*(f"{each}em" for each in ems), rest])
    rows = [rf"\begin{{longtable}}{{@{{}}{widths}@{{}}}}"]
    rows.append(" & ".join(map(escape_latex, table.header)) + r" \\ \hline\endhead")
    for cells, then in table.rows:
        result = _marked(then, escape_latex, r"\textit{%s}").replace(", ", ",\n")  # TeX reads no endless line
        rows.append("{}" + " & ".join([*map(escape_latex, cells), result]) + r" \\")  # or a first [ would be an option
    return [*rows, r"\end{longtable}"]


def word_key(key: Key) -> bytes:
    """Each lead is a paragraph of the style "Key lead", with a dotted tab before what follows it."""
    import docx
    from docx.enum.style import WD_STYLE_TYPE
    from docx.enum.text import WD_TAB_ALIGNMENT, WD_TAB_LEADER
    from docx.shared import Mm, Pt

    document, lines = docx.Document(), _lines(key, PAPER_TABLE)
    properties = document.core_properties
    properties.author, properties.comments, properties.title = "", "", for_xml(key.title)[:LONGEST_WORD_TITLE]
    section = document.sections[0]
    section.page_width, section.page_height = Mm(210), Mm(297)
    section.left_margin = section.right_margin = Mm(20)
    style = document.styles.add_style("Key lead", WD_STYLE_TYPE.PARAGRAPH)
    style.base_style = document.styles["Normal"]
    style.paragraph_format.space_after, style.paragraph_format.keep_together = Pt(0), True
    style.paragraph_format.right_indent = Mm(25)  # which leaves room for what follows the dots
    style.paragraph_format.tab_stops.add_tab_stop(Mm(WORD_TEXT_WIDTH), WD_TAB_ALIGNMENT.RIGHT, WD_TAB_LEADER.DOTS)
    if key.title:
        document.add_heading(for_xml(key.title), 1)
    for note in key.preface():
        document.add_paragraph(for_xml(note))
    margin = WORD_EM * _margin_ems(lines)
    for line, following in zip(lines, [*lines[1:], None], strict=False):
        paragraph = document.add_paragraph(f"{line.label}\t{for_xml(line.statement)}")
        paragraph._p.style = style.style_id  # to set it by name searches all the styles, for each of many leads
        layout = paragraph.paragraph_format
        layout.left_indent, layout.first_line_indent = Pt(margin + 1.5 * WORD_EM * line.depth), Pt(-margin)
        layout.keep_with_next = bool(line.table) or (following is not None and following.step == line.step)
        if line.starts_block:
            layout.space_before = Pt(6)
        if line.then:
            paragraph.add_run(" \t ")  # the spaces keep the two sides apart where there is no room for dots
            for text, is_italic in line.result or [Words(line.then)]:
                paragraph.add_run(for_xml(text)).italic = is_italic or None
        if line.table:
            _add_word_table(document, line.table)
    file = io.BytesIO()
    document.save(file)
    return file.getvalue()


def _add_word_table(document: Any, table: Outcomes) -> None:
    from docx.shared import Mm, Pt

    grid = document.add_table(0, len(table.header), "Table Grid")
    grid.autofit = False
    widths = [Pt((width + COLUMN_GAP) * EMS_A_CHARACTER * WORD_EM) for width in table.widths()]
    for column, width in zip(grid.columns, [*widths, Mm(WORD_TEXT_WIDTH) - sum(widths)], strict=True):
        column.width = width
    for cell, test in zip(grid.add_row().cells, table.header, strict=True):
        cell.paragraphs[0].add_run(for_xml(test)).underline = True
    for cells, then in table.rows:
        for cell, words in zip(grid.add_row().cells, [*([Words(text)] for text in cells), then], strict=True):
            for text, is_italic in words:
                cell.paragraphs[0].add_run(for_xml(text)).italic = is_italic or None
