"""CSV in which text stays text when a spreadsheet opens it, and the table of each candidate's cost."""

from __future__ import annotations

import csv
import io
from collections.abc import Iterable, Mapping
from fractions import Fraction

from gicsolve._model.files import FilePath, write_text
from gicsolve._model.instance import owning_test
from gicsolve._model.strategy import Strategy, nodes_below
from gicsolve._text.terminal import plain
from gicsolve._text.values import show_cost

SPREADSHEET_DIGITS = 15  # that a spreadsheet keeps


def spreadsheet(rows: Iterable[Iterable[object]]) -> str:
    """Return CSV. A cell that would be taken for a formula gets an apostrophe before it, which keeps it text.

    So does a cell that already has one, so that a program can take the first one off again.
    """
    file = io.StringIO()
    writer = csv.writer(file, lineterminator="\n", quoting=csv.QUOTE_ALL)
    for row in rows:
        writer.writerow(f"'{cell}" if cell.lstrip().startswith(tuple("=+-@'")) else cell for cell in map(plain, row))
    return file.getvalue()


def write_spreadsheet(path: FilePath, text: str) -> None:
    """Write CSV. Excel takes a file for UTF-8 only if it starts with a byte-order mark, which ASCII does not need."""
    write_text(path, text if text.isascii() else f"\ufeff{text}")


def listed(items: Iterable[str]) -> str:
    r"""Return a list for one cell. It is CSV itself, with bars for commas, so any reader of CSV can split it.

    >>> print(listed(["oak", "ash|elm"]))
    oak|"ash|elm"
    """

    def quoted_if_needed(item: str) -> str:
        return '"' + item.replace('"', '""') + '"' if "|" in item or item.startswith('"') else item

    return "|".join(quoted_if_needed(plain(item)) for item in items)


def cost_table(strategy: Strategy) -> str:
    """List each name with its cost; what that is paid for, where prices vary; and how far a partial key gets."""
    columns: dict[str, Mapping[str, object]] = {}
    columns["cost"] = {name: as_number(cost) for name, cost in strategy.costs.items()}
    if any(node.setups or node.answer_costs or node.target_costs for node in strategy.nodes):
        columns["paid for"] = _bills(strategy)
    if strategy.partial:
        short = {name for node in strategy.nodes if node.unfinished for name in node.concepts}
        columns["partial key"] = {name: "unfinished" if name in short else "finished" for name in strategy.costs}
    groups = strategy._problem.instance.merged_names
    rows = ([name, *(column[names[0]] for column in columns.values())] for names in groups for name in names)
    if strategy.right is None:
        return spreadsheet([["candidate", *columns], *rows])
    with_chance = ([*row, as_number(strategy.right[str(row[0])])] for row in rows)  # merged names may differ in it
    return spreadsheet([["candidate", *columns, "chance of a right result"], *with_chance])


def as_number(number: Fraction) -> str:
    """Write a number as a decimal, since a spreadsheet takes 7/3 for a date."""
    return show_cost(number, digits=SPREADSHEET_DIGITS)


def _bills(strategy: Strategy) -> dict[str, str]:
    """Itemize what each concept pays on its costliest path."""
    came_from = _costliest_ways_in(strategy)
    bills: dict[str, tuple[Fraction, str]] = {}  # the total, and its items in words
    for index in nodes_below(strategy.nodes, strategy.root):
        for name in strategy.nodes[index].concepts:
            if name in strategy.costs:  # as the later names of a merged concept are not
                items = _items_paid(strategy, came_from, index, name)
                total = sum((cost for _, cost in items), Fraction(0))
                bill = total, listed(f"{item}: {as_number(cost)}" for item, cost in items)
                bills[name] = max(bill, bills.get(name, bill))
    return {name: text for name, (_, text) in bills.items()}


def _costliest_ways_in(strategy: Strategy) -> dict[int, tuple[int, str]]:
    """Return, for each node but the root, the node before it on its costliest path and the answer that leads on.

    All paths to a node ask the same questions with prices by target, so the costliest is the same for every concept.
    """
    paid = {strategy.root: Fraction(0)}
    came_from = {}
    for index in nodes_below(strategy.nodes, strategy.root):
        node = strategy.nodes[index]
        for answer, child in node.answers.items():
            total = paid[index] + node.price(answer) - (node.cost if node.target_costs else 0)
            if child not in paid or total > paid[child]:
                paid[child], came_from[child] = total, (index, answer)
    return came_from


def _items_paid(
    strategy: Strategy, came_from: Mapping[int, tuple[int, str]], leaf: int, concept: str
) -> list[tuple[str, Fraction]]:
    """Return each set-up and test that a concept pays for on its way to a leaf, with its price."""
    items: list[tuple[str, Fraction]] = []
    index = leaf
    while index in came_from:
        index, answer = came_from[index]
        node = strategy.nodes[index]
        bought = node.batch if strategy.rounds else [str(node.query)]
        if bought:
            tests = dict.fromkeys(owning_test(strategy._problem.instance, query).name for query in bought)
            setups = [(f"set-up {setup}", cost) for setup, cost in node.setups.items()]
            price = node.price(answer, concept) - sum(node.setups.values())
            items = [*setups, (" + ".join(tests), price), *items]
    return items
