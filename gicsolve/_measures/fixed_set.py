"""The cheapest set of queries that can be asked all at once: the cost in one round.

The set is a certificate for every oracle, so each query counts at its costliest answer. A *core* is a small unfinished
set of concepts, which some query of the set must therefore split.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import islice
from typing import Any

from gicsolve._check.header import proof_writer, write_line
from gicsolve._gic.cover import Bracket, setups_of
from gicsolve._gic.cover_engines import make_cover
from gicsolve._model.bits import mask_of, members
from gicsolve._model.errors import UnsupportedError
from gicsolve._model.exact import INFINITY
from gicsolve._model.files import FilePath
from gicsolve._model.instance import query_index
from gicsolve._model.limits import Clock, Stopped
from gicsolve._model.problem import Problem
from gicsolve._model.result import Result
from gicsolve._model.spelling import option
from gicsolve._model.stop_rules import AtMost
from gicsolve._solve.in_python import counted_solution
from gicsolve._solve.kernel_problem import fits_kernel
from gicsolve._solve.rounds.plans import unfinished_cells
from gicsolve._solve.rounds.search import BatchSearch
from gicsolve._solve.search_options import SearchOptions, WriteSteps
from gicsolve._solve.summary import show_names
from gicsolve._text.columns import columns

from .request import Measured, MeasureRequest, WitnessText, require

CORES_AT_ONCE = 256  # that a search by covers takes from a set of queries that does not suffice
MOST_FOR_ALL_PAIRS = 150  # concepts, up to which it starts with every conflicting pair


def fixed_set_cost(request: MeasureRequest) -> Measured:
    """The fixed-set cost. It also writes any proof that the request asks for."""
    problem = request.problem.as_fixed_set()
    options = SearchOptions(recording=request.proof is not None)
    if options.recording and not (request.engine == "search" and fits_kernel(problem)):
        raise UnsupportedError("for the fixed set it needs the compiled search", place=option("proof"))
    try:
        measured, write_steps = _search(problem, request, options)
    except Stopped:
        measured, write_steps = Measured(0, INFINITY, {}), None
    if request.proof is not None:
        _write_proof(request.proof, request.problem, measured, write_steps)
    return measured


def _search(problem: Problem, request: MeasureRequest, options: SearchOptions) -> tuple[Measured, WriteSteps | None]:
    """Return the bounds, and what writes the proof of the lower one. Raises Stopped before the cost is known finite."""
    clock = request.clock
    all_queries = list(range(len(problem.queries)))
    if core := next(unsplit_cores(problem, all_queries, clock), None):
        return Measured(INFINITY, INFINITY, {}, mask_of(core)), None
    counted = counted_solution(problem, clock, options)  # a fixed set is a strategy too
    write_steps = counted.write_steps
    bracket = Bracket(counted.lower_bound or 0, _price(problem, all_queries), all_queries)
    with suppress(Stopped):
        if request.engine == "search" and fits_kernel(problem):
            search = BatchSearch(problem, clock, options, "fixed-set")
            search.minimise(1, clock, bracket.lower_bound)
            if search.native.lower_bound > bracket.lower_bound:
                bracket.lower_bound, write_steps = search.native.lower_bound, search.native.write_proof
            if protocol := search.protocol():
                bracket.chosen = list(protocol[0].batch)
        else:
            _narrow_by_covers(problem, bracket, clock, request.engine)
    if bracket.chosen is not all_queries:
        left_together = unsplit_cores(problem, sorted(bracket.chosen), Clock())
        require(not any(left_together), "the queries suffice for every oracle")
    unit = problem.game.unit
    witness = {"queries": request.query_names(bracket.chosen)}
    return Measured(bracket.lower_bound * unit, _price(problem, bracket.chosen) * unit, witness), write_steps


def _price(problem: Problem, queries: Sequence[int]) -> int:
    return problem.game.certificate_cost(dict.fromkeys(queries, 0))


def _narrow_by_covers(problem: Problem, bracket: Bracket, clock: Clock, engine: str) -> None:
    """Find the cheapest queries that split the cores so far, and add the cores that they leave, until none is left.

    This is the integer program of `cpsat`, and what runs where the kernel cannot.
    """
    cores: list[int] = []
    if problem.rule.is_about_pairs and problem.size <= MOST_FOR_ALL_PAIRS:
        cores = [1 << g | 1 << h for g in range(problem.size) for h in members(problem.rule.rivals(g)) if h < g]
    chosen: list[int] = []
    while True:
        _complete_greedily(problem, chosen, cores, clock)
        if _price(problem, chosen) <= _price(problem, bracket.chosen):
            bracket.chosen = chosen
        if bracket.lower_bound >= _price(problem, bracket.chosen):
            return
        cover = make_cover(AtMost(len(cores), 0), problem.game.base_costs, clock, engine, setups_of(problem))
        for query in range(len(problem.queries)):
            clock.step()
            cover.put(query, mask_of(n for n, core in enumerate(cores) if not problem.game.is_move(core, query)))
        of_cores = cover.bracket()
        assert of_cores is not None
        try:
            cover.narrow(of_cores)
        finally:
            bracket.lower_bound = max(bracket.lower_bound, of_cores.lower_bound)
        chosen = list(of_cores.chosen)


def _complete_greedily(problem: Problem, chosen: list[int], cores: list[int], clock: Clock) -> None:
    """Add queries to `chosen` until they suffice, and the cores that are met on the way to `cores`."""
    game = problem.game
    while fresh := [mask_of(core) for core in islice(unsplit_cores(problem, chosen, clock), CORES_AT_ONCE)]:
        cores += fresh
        gains = []
        for query, price in enumerate(game.base_costs):
            clock.check_time()
            gains.append(Fraction(sum(game.is_move(core, query) for core in fresh), max(price, 1)))
        chosen.append(gains.index(max(gains)))


def unsplit_cores(problem: Problem, chosen: Sequence[int], clock: Clock) -> Iterator[Sequence[int]]:
    """Small unfinished sets that share an answer to every chosen query. There are none only if those suffice."""
    rule = problem.rule
    asked = [problem.queries[query].answers for query in chosen]
    if rule.is_about_pairs and any(answers.overlap for answers in asked):
        # Overlapping answers can leave exponentially many cells, but a goal on pairs can be checked pair by pair.
        for concept in range(problem.size):
            clock.check_time()
            alike = rule.rivals(concept) & ((1 << concept) - 1)
            for answers in asked:
                shared = 0
                for answer in answers.of(concept):
                    shared |= answers.mask(answer)
                alike &= shared
            if alike:
                yield alike.bit_length() - 1, concept
        return
    for cell in unfinished_cells(problem, tuple(range(problem.size)), chosen, clock):
        # The first member that makes the earlier ones unfinished is needed, and those after it are not.
        core: list[int] = []
        while rule.are_finished(core):
            last = next(n for n in range(len(cell)) if not rule.are_finished([*core, *cell[: n + 1]]))
            core.append(cell[last])
            cell = cell[:last]
        yield core


def _write_proof(path: FilePath, problem: Problem, measured: Measured, write_steps: WriteSteps | None) -> None:
    conclusion: dict[str, object] = {"lower_bound": str(measured.lower_bound), "upper_bound": str(measured.upper_bound)}
    with proof_writer(path, problem, "fixed-set") as file:
        if measured.unsplittable:
            conclusion["unsplittable"] = f"{measured.unsplittable:x}"
        if write_steps and (step := write_steps(file.write)):
            conclusion["step"] = step
        if measured.witness:
            write_line(file, measured.witness)
        write_line(file, {"conclusion": conclusion})


def outcomes_text(result: Result, witness: Mapping[str, Any]) -> WitnessText:
    """The queries as a table, with the answers that each concept can give."""
    instance = result._instance
    names = witness["queries"]
    asked = [instance.queries[query_index(instance, name)].answers for name in names]
    rows = []
    for concept, name in enumerate(instance.concepts):
        answers = [" or ".join(each.names[answer] for answer in each.of(concept)) for each in asked]
        if instance.classes and result.goal and result.goal.kind == "class":
            rows.append([*answers, f"{instance.classes[concept]} ({name})"])
        else:
            rows.append([*answers, name])
    table = columns([[*names, "Result"], *sorted(rows)], indent="  ") if names else []
    return WitnessText([("Queries", show_names(names))], table)
