"""Each technique still pays: by the search's own counts of work, which do not depend on the machine."""

import json
import random
from itertools import product

import pytest

import gicsolve
from gicsolve import Limits, _kernel
from gicsolve._io.instance_file import read_instance
from gicsolve._model.instance import label_table
from gicsolve._model.limits import Clock
from gicsolve._model.objective import Objective
from gicsolve._model.problem import Problem
from gicsolve._solve.engines import run_engine
from gicsolve._solve.search_options import SearchOptions

pytestmark = pytest.mark.skipif(not _kernel.is_built(), reason="no kernel was compiled")
SPARSE = "random:concepts=70,points=40,density=0.15"
DENSE = "random:concepts=120,points=22,density=0.45"


def two_classes():
    """The boards of tic-tac-toe with four crosses and three noughts, by whether crosses have a line."""
    lines = [(0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6)]
    boards = ["".join(board) for board in product("xo.", repeat=9) if board.count("x") == 4 and board.count("o") == 3]
    rows = {board: [int(square == mark) for square in board for mark in "xo."] for board in boards}
    classes = {board: str(any(all(board[i] == "x" for i in line) for line in lines)) for board in boards}
    return read_instance(json.dumps({"format": "gicsolve/1", "concepts": rows, "classes": classes}).encode(), "boards")


def priced_by_answer():
    concepts = gicsolve.load(DENSE)
    rng, names = random.Random(1), concepts.concepts
    queries = [
        {
            "type": "explicit",
            "name": f"x{x}",
            "answers": {
                str(bit): [h for h, label in zip(names, column, strict=True) if label == bit] for bit in (0, 1)
            },
            "answer_costs": {str(bit): rng.randint(1, 9) for bit in (0, 1)},
        }
        for x, column in enumerate(label_table(concepts).T)
    ]
    return gicsolve.load({"format": "gicsolve/1", "concepts": list(names), "queries": queries})


def random_table(concepts, points, labels, **more):
    rng = random.Random(1)
    rows = {f"h{h}": rng.choices(labels, k=points) for h in range(concepts)}
    return gicsolve.load({"format": "gicsolve/1", "concepts": rows, **more})


def random_classes():
    return random_table(30, 24, [0, 0, 0, 1], classes={f"h{h}": str(h % 2) for h in range(30)})


def with_unknowns():
    return random_table(9, 24, [0, 0, 0, 0, 0, 1, None, None])


def priced_by_target():
    """The concepts fall in five groups, each with its own price for each point."""
    rng = random.Random(1)
    rows = {f"h{h}": rng.choices([0, 1], k=20) for h in range(30)}
    queries = []
    for x in range(20):
        prices = rng.choices([1, 2], k=5)
        answers = {str(bit): [name for name, row in rows.items() if row[x] == bit] for bit in (0, 1)}
        by_target = {name: prices[h % 5] for h, name in enumerate(rows)}
        queries.append({"type": "explicit", "name": f"x{x}", "answers": answers, "target_costs": by_target})
    return gicsolve.load({"format": "gicsolve/1", "concepts": list(rows), "queries": queries})


WHERE_IT_PAYS = {
    "kraft": priced_by_answer,
    "counting": DENSE,
    "siblings": two_classes,
    "last_query": two_classes,
    "oracle": SPARSE,
    "gains": "random:concepts=100,points=50,density=0.15",
    "packing": "random:concepts=60,points=70,density=0.06",
    "ordering": "random:concepts=100,points=50,density=0.15,seed=3",
    "open_queries": "intervals:n=22,k=4",
    "symmetry": "group-testing:n=11,d=3",
    "stabilisers": "mastermind:pegs=4,colours=5,win=0",
    "swaps": "singletons:n=40",
    "patterns": "intervals:n=12",
    "memo": "sorting:n=8",
    "compaction": "sorting:n=8",
    "rationing": two_classes,
    "coding_bound": "mastermind:pegs=3,colours=4",
    "discounts": "mastermind:pegs=4,colours=5,win=0",
    "collisions": "mastermind:pegs=4,colours=5,win=0",
    "images": "intervals:n=18",
    "two_classes": two_classes,
    "core_index": "mastermind:pegs=5,colours=5",
    "close_pairs": "mastermind:pegs=5,colours=5",
    "own_prices": priced_by_target,
    "size_cores": random_classes,
    "rivals": with_unknowns,
}


ON_TOTALS = (
    "coding_bound",
    "discounts",
    "collisions",
    "stabilisers",
    "swaps",
    "patterns",
    "images",
    "rivals",
    "confirmation",
)


def search(instance, technique, *, is_on=True, node_limit=None):
    """Search for the objective that the technique serves."""
    objective = Objective("average" if technique in ON_TOTALS else "worst")
    if technique == "size_cores":
        objective = Objective("size")
    options = SearchOptions(polish=False, stats=True, without=() if is_on else (technique,), objective=objective)
    return run_engine(Problem.of(instance), Clock(Limits(threads=1, node_limit=node_limit)), "search", options)[0]


def ticks(result):
    return sum(counts["ticks"] for counts in result.stats.values())


def test_every_technique_is_tried():
    prune_nothing = {"moves", "vectors", "avx512", "greedy_cover", "rollouts"}
    assert set(_kernel.native.TECHNIQUES) == {*WHERE_IT_PAYS, *prune_nothing, "confirmation"}


def test_confirmation_saves_nodes():
    """It saves work only on tables that are too hard for a test."""
    instance = random_table(16, 24, [0, 0, 0, 1, 1, None])
    with_it = search(instance, "confirmation")
    without_it = search(instance, "confirmation", is_on=False, node_limit=10_000)
    assert with_it.value == without_it.value and with_it.nodes < without_it.nodes


@pytest.mark.parametrize("technique", WHERE_IT_PAYS)
def test_a_technique_saves_work(technique):
    source = WHERE_IT_PAYS[technique]
    instance = source() if callable(source) else gicsolve.load(source)
    with_it = search(instance, technique)
    assert with_it.status == "optimal" and (technique == "rationing" or with_it.stats[technique]["prunes"])
    without_it = search(instance, technique, is_on=False, node_limit=20 * with_it.nodes + 1000)
    assert ticks(without_it) > ticks(with_it)
    assert without_it.lower_bound <= with_it.value <= without_it.upper_bound


def test_an_oracle_bound_that_is_given_up_refutes_nothing():
    """Here it overruns its effort. If GCC inlines the code that catches this, the value comes out as 5."""
    assert search(gicsolve.load("mastermind:pegs=5,colours=5"), "oracle").value == 4


def test_the_command_shows_the_counts(cli):
    assert "oracle" in cli("solve", SPARSE, "--stats").out
    assert cli("solve", SPARSE, "--stats", "--json").json["stats"]["oracle"]["prunes"] > 0
    assert "stats" not in cli("solve", SPARSE, "--json").json
    assert "--stats" in cli("solve", "warmuth", "--stats", "--engine", "reference").err
