"""The numbered key as a list of leads, each a statement with what follows it. `printed.py` sets them in each format."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from math import inf
from typing import NamedTuple

from rich.cells import cell_len

from gicsolve._model.statement import is_of_table
from gicsolve._text.outline import RUN_TOGETHER, Outline
from gicsolve._text.terminal import plain
from gicsolve._text.values import show_price
from gicsolve._text.wording import counted

from .confirm import Confirmer, Statement

MOST_INDENTS = 8  # in the indented form; a step that lies deeper starts again at the margin
COLUMN_GAP = 2  # characters between the columns of a table of outcomes
LAST_COLUMN = 20  # characters that such a table must leave for what follows each outcome
_RANK = re.compile(r"( (?:agg|cf|f|sect|sp|spp|ssp|subg|subsp|var)\.(?: |$)| [x×] | \(\d+\)$)")  # which stays upright
# The author after a Latin epithet, which also stays upright: "Poa annua L.", or after a rank "reptans (L.) Hausskn."
_AUTHOR = re.compile(r"(?:[A-Z][a-z]+ (?:\([A-Z][a-z]+\) )?)?(?:×?[a-z-]{2,}(?:[aeimorsx]|[ao]n) )+(?=\(?[A-ZÀ-Þ])")
ONE_LOOK = "Where steps in a row ask about the same test, one observation answers them all, and is paid for once."
ONE_FAULT = (
    "This procedure assumes that there is one fault at most, and that it is among those listed. Repair the fault that "
    "it names, and retest. If the repair fails, start again at step 1, since a test may have been misread or there may "
    "be a second fault. If that leads to the same fault, the cause is one that this procedure does not cover."
)


class Words(NamedTuple):
    text: str
    is_italic: bool = False


class Outcomes(NamedTuple):
    """A table with a column for each test of a batch, and a last one for what follows."""

    header: tuple[str, ...]
    rows: list[tuple[tuple[str, ...], list[Words]]]

    def as_text(self) -> list[tuple[str, ...]]:
        return [self.header, *((*cells, "".join(words.text for words in then)) for cells, then in self.rows)]

    def widths(self) -> list[int]:
        """Return the characters that each test's column takes."""
        return [max(map(cell_len, column)) for column in zip(*self.as_text(), strict=True)][:-1]

    def fits(self, width: float) -> bool:
        return sum(self.widths()) + COLUMN_GAP * len(self.header) + LAST_COLUMN <= width


class Line(NamedTuple):
    """One lead. It ends in a step to go to or in a result; or in neither, if its step follows at once, indented."""

    step: int
    is_first: bool  # among the leads of its step
    label: str  # such as "5.", "5 (2)." or "–"
    depth: int
    statement: str
    go_to: int | None
    result: list[Words]
    table: Outcomes | None = None  # under the line that names the tests of a batch

    @property
    def then(self) -> str:
        """What it ends in, as plain text."""
        return "".join(words.text for words in self.result) if self.go_to is None else str(self.go_to)

    @property
    def starts_block(self) -> bool:
        return self.is_first and not self.depth


class Key:
    """The leads of a step stand together if the layout is bracketed. If it is indented, each is above its steps."""

    def __init__(self, outline: Outline, title: str = "", layout: str = "bracketed"):
        self.outline, self.title, self.is_indented = outline, title, layout == "indented"
        self.confirmer = Confirmer(outline)
        instance, legend = outline.instance, outline.legend
        self.names_taxa = is_of_table(instance.reading) and not legend.finds_faults
        # A data set's own prices only rank its characters, and mean nothing to a reader.
        changes = (instance.reading or {}).get("changes", ())
        has_own_prices = bool(legend.characters) and not any("costs" in change for change in changes)
        self.shows_prices = outline.priced and (bool(legend.cost_unit) or not has_own_prices)

    def preface(self) -> list[str]:
        """Return what a reader must know before the first step."""
        outline = self.outline
        notes = [outline.warning] if outline.warning else []
        notes += outline.chance_notes()
        has_follow_ups = any(map(outline.is_follow_up, outline.steps))
        if has_follow_ups and (self.shows_prices or outline.strategy.errors) and not outline.strategy.repeat:
            notes.append(ONE_LOOK)
        if outline.strategy.errors:
            note = f"The result is right with up to {counted(outline.strategy.errors, 'wrong answer')}."
            if outline.strategy.repeat:
                note += " Where a question comes again, look again"
                note += ", unless it is marked as the same observation." if has_follow_ups else "."
            notes.append(note)
        if not outline.steps:
            notes.append(f"No question is {'asked' if notes else 'needed'}: {outline.outcome(outline.root)}")
        elif outline.legend.finds_faults:
            notes.append(ONE_FAULT)
        return notes

    def lines(self, table_width: float = inf) -> Iterator[Line]:
        """`table_width` is the room for a table of outcomes, in characters."""
        printed: set[int] = set()
        for index in self.outline.steps:
            if index not in printed:
                yield from self._step(index, 0, printed, table_width)

    def _step(self, index: int, depth: int, printed: set[int], table_width: float) -> Iterator[Line]:
        """Yield the leads of a step, and those of the steps that are indented under them."""
        outline, step = self.outline, self.outline.steps[index]
        printed.add(index)
        if index in outline.panels:
            yield from self._panel(index, depth, table_width)
            return
        leads = outline.leads[index]
        for place, (lead, statement) in enumerate(zip(leads, self._statements(index), strict=True)):
            line = Line(step, place == 0, self._label(index, place, depth), depth, statement, None, [])
            if lead.node not in outline.steps:
                yield line._replace(result=self.result(lead.node))
            elif self.is_indented and depth < MOST_INDENTS and self._has_one_way_in(lead.node):
                yield line
                yield from self._step(lead.node, depth + 1, printed, table_width)
            else:
                yield line._replace(go_to=outline.steps[lead.node])

    def _panel(self, index: int, depth: int, table_width: float) -> Iterator[Line]:
        """Yield a line that names the tests of a batch, with its table of outcomes.

        If the tests' names make that too wide, they get numbers. If it is still too wide, each outcome is a lead.
        """
        outline, leads = self.outline, self.outline.leads[index]
        tests = [plain(test) for test in outline.panels[index]]

        def opening(names: Sequence[str], table: Outcomes | None) -> Line:
            price = f" [{outline.price(index)}]" if self.shows_prices else ""
            statement = f"{RUN_TOGETHER}: {', '.join(names)}{price}"
            return Line(outline.steps[index], True, self._label(index, 0, depth), depth, statement, None, [], table)

        def then(node: int) -> list[Words]:
            return [Words(f"go to {outline.steps[node]}")] if node in outline.steps else self.result(node)

        named = Outcomes((*tests, "Then"), [(lead.cells, then(lead.node)) for lead in leads])
        numbers = [f"({place + 1})" for place in range(len(tests))]
        numbered = named._replace(header=(*numbers, "Then"))
        if named.fits(table_width):
            yield opening(tests, named)
        elif numbered.fits(table_width):
            yield opening([f"{number} {test}" for number, test in zip(numbers, tests, strict=True)], numbered)
        else:
            yield opening(tests, None)
            for lead in leads:
                result = [] if lead.node in outline.steps else self.result(lead.node)
                yield Line(outline.steps[index], False, "–", depth, lead.text(), outline.steps.get(lead.node), result)

    def _has_one_way_in(self, index: int) -> bool:
        leads = (lead for parent in self.outline.parents[index] for lead in self.outline.leads[parent])
        return sum(lead.node == index for lead in leads) == 1

    def _label(self, index: int, place: int, depth: int) -> str:
        """A step that does not stand under its lead names the steps that lead to it."""
        step = self.outline.steps[index]
        if place:
            return f"{step}." if self.is_indented else "–"
        sources = [str(self.outline.steps[parent]) for parent in self.outline.parents.get(index, ())]
        return f"{step} ({', '.join(sources)})." if sources and not depth else f"{step}."

    def _statements(self, index: int) -> Iterator[str]:
        """Yield, for each lead, what is seen and what that costs, and then the characters that confirm it."""
        outline, character = self.outline, self.outline.character(index)
        if outline.is_follow_up(index):  # which needs a mark only where the same test may also be made afresh
            says_price = outline.strategy.repeat
        else:
            says_price = self.shows_prices or len(outline.nodes[index].batch) > 1
        for place, (lead, also) in enumerate(zip(outline.leads[index], self.confirmer.of(index), strict=True)):
            text = character.statement(outline.predicate(index, lead), lead.seen.states)
            remarks = [outline.price(index)] if says_price and place == 0 else []
            if lead.price == 0 and character.test.name in outline.legend.repairs:
                remarks = []  # a repair that works was needed anyway
            elif lead.price is not None:
                remarks = [f"cost {show_price(lead.price, outline.legend.cost_unit)}{outline.setup_words(index)}"]
            text = "".join([text, *(f" [{remark}]" for remark in remarks)])
            yield character.as_sentence(_joined(text, also))

    def result(self, index: int, width: int | None = None) -> list[Words]:
        """Return what a leaf concludes, with the names of taxa in italics and a lone taxon's authority."""
        node, text = self.outline.nodes[index], self.outline.outcome(index, width)
        if not self.names_taxa or not node.concepts:
            return [Words(text)]
        caption = self.outline.legend.taxa.get(text)
        if caption and caption.comment and text in (caption.wording, f"{caption.wording} {caption.comment}"):
            return [*taxon_words(plain(caption.wording)), Words(plain(f" {caption.comment}"))]
        names = sorted(map(plain, node.concepts), key=len, reverse=True)
        parts = re.split(rf"(?<!\w)({'|'.join(map(re.escape, names))})(?!\w)", text)
        words: list[Words] = []
        for place, part in enumerate(parts):  # the names are at the odd places
            words += taxon_words(part) if place % 2 else [Words(part)]
        return [each for each in words if each.text]


def _joined(first: str, others: Sequence[Statement]) -> str:
    """Join the statements as a flora does: one on the same subject follows a comma, unless there are commas already."""
    whole = before = first
    for subject, text in others:
        predicate = text.removeprefix(f"{subject} ")
        is_repeat = subject and before.startswith(f"{subject} ") and predicate != text and predicate[:1].isalpha()
        whole += f", {predicate}" if is_repeat and "," not in before + text else f"; {text}"
        before = text
    return whole


def taxon_words(name: str) -> list[Words]:
    """Set a name in italics, but for its ranks and its authors."""
    words: list[Words] = []
    parts = _RANK.split(name)
    for place, part in enumerate(parts):  # the ranks are at the odd places
        if place % 2 or (place and parts[place - 1] in (" sp. ", " spp. ")):  # "Trechus sp. A" has no epithet
            words.append(Words(part))
        elif before_author := _AUTHOR.match(part):
            latin = before_author[0].rstrip()
            words += [Words(latin, is_italic=True), Words(part.removeprefix(latin))]
        else:
            words.append(Words(part, is_italic=True))
    return [each for each in words if each.text]
