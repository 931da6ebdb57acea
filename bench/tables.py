"""The instances that several benchmarks use. A table is an array of 0/1 tests, whose first column is the label."""

import random
from fractions import Fraction
from functools import partial
from itertools import product

import numpy as np

import gicsolve
from gicsolve._model.answers import Answers
from gicsolve._model.instance import build_instance, label_table
from gicsolve._model.queries import Membership

LINES = [(0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6)]


def random_family(concepts, points, density):
    return f"random:concepts={concepts},points={points},density={density},seed=1"


def identification(family):
    """A class for each row."""
    rows = label_table(gicsolve.load(family)).astype(int)
    return np.column_stack([np.arange(len(rows)), rows])


def random_labels(concepts, points):
    table = identification(random_family(concepts, points, 0.5))
    table[:, 0] = np.random.RandomState(2).randint(2, size=len(table))
    return table


def planted_rule(concepts, points):
    """The label is an OR of three ANDs."""
    table = identification(random_family(concepts, points, 0.5))
    table[:, 0] = table[:, 1:4].all(axis=1) | table[:, 4:6].all(axis=1) | table[:, 6:8].all(axis=1)
    return table


def tic_tac_toe():
    """Every board on which a game ends, with a test per square and mark. The label says whether X has won."""
    rows = []
    for board in product("xo.", repeat=9):
        wins = {mark for mark in "xo" if any(all(board[i] == mark for i in line) for line in LINES)}
        lead = board.count("x") - board.count("o")
        if (wins, lead) in (({"x"}, 1), ({"o"}, 0)) or (not wins and lead == 1 and "." not in board):
            rows.append([wins == {"x"}, *(square == mark for square in board for mark in "xo.")])
    return np.array(rows, int)


def as_instance(table, costs=None):
    """The table with its labels as classes, unless they all differ."""
    labels, *columns = table.T
    return build_instance(
        "table",
        [f"h{row}" for row in range(len(table))],
        points=[f"x{point}" for point in range(len(columns))],
        labels=[Answers(("0", "1"), column) for column in columns],
        rules=costs and [Membership(tuple(map(Fraction, costs)))],
        classes=None if len(set(labels)) == len(table) else list(map(str, labels)),
    )


def priced(concepts, points, density, costliest):
    costs = np.random.RandomState(2).randint(1, costliest + 1, size=points).tolist()
    return as_instance(identification(random_family(concepts, points, density)), costs)


def with_unknowns(concepts, points):
    """A random table in which a fifth of the cells allow either answer."""
    rng = random.Random(1)
    rows = {f"h{h}": rng.choices([0, 1, None], [2, 2, 1], k=points) for h in range(concepts)}
    return gicsolve.load({"format": "gicsolve/1", "concepts": rows})


def priced_variants(table, costliest):
    """Plain; then with a random price for each answer 1, for four set-ups of a sixth of the tests, or by target."""
    rng, (labels, *columns) = random.Random(1), table.T
    names = [f"h{row}" for row in range(len(table))]
    price = partial(rng.randint, 1, max(costliest, 2))
    queries = [
        {
            "type": "explicit",
            "name": f"x{point}",
            "cost": rng.randint(1, costliest),
            "answers": {str(bit): [h for h, cell in zip(names, column, strict=True) if cell == bit] for bit in (0, 1)},
        }
        for point, column in enumerate(columns)
    ]
    plain = {"format": "gicsolve/1", "concepts": names, "queries": queries}
    if len(set(labels)) < len(names):
        plain["classes"] = dict(zip(names, map(str, labels), strict=True))

    def by_target():
        prices = [price() for _ in range(5)]
        return {"target_costs": {name: prices[row % 5] for row, name in enumerate(names)}}

    setups = [{"name": f"s{k}", "cost": price(), "queries": [q["name"] for q in queries[k::6]]} for k in range(4)]
    return [
        plain,
        plain | {"queries": [query | {"answer_costs": {"1": price()}} for query in queries]},
        plain | {"setups": setups},
        plain | {"queries": [query | by_target() for query in queries]},
    ]


TWO_CLASSES = {
    "tic-tac-toe": tic_tac_toe,
    "random labels 200 × 30": lambda: random_labels(200, 30),
    "random labels 400 × 24": lambda: random_labels(400, 24),
    "planted rule 600 × 24": lambda: planted_rule(600, 24),
}
