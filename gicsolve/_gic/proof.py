"""Writes a proof of GIC or GPIC, once the search has given its bounds and its hardest oracle.

The lower half shows that the hardest oracle has no cheaper certificate. The upper half gives every oracle a
certificate: by a strategy, or by cases.
"""

from __future__ import annotations

import math
from contextlib import suppress
from fractions import Fraction
from typing import BinaryIO

from gicsolve._check.header import proof_writer, write_line
from gicsolve._model.bits import mask_of
from gicsolve._model.errors import InternalError
from gicsolve._model.exact import INFINITY, Exact
from gicsolve._model.files import FilePath
from gicsolve._model.instance import concept_index
from gicsolve._model.limits import Clock, Stopped
from gicsolve._model.problem import Problem
from gicsolve._model.result import Result
from gicsolve._model.strategy import Strategy
from gicsolve._solve.engines import cost_complexity, ratio_learner
from gicsolve._solve.incumbent import replay_in_time
from gicsolve._solve.proof import clock_before_proof, warn_if_weaker

from .cases import CaseSearch
from .cover_engines import certificate_cover, put_answer
from .identification import identification_cost

FALLBACK_BOUNDS = 16  # the lower bounds tried in turn, if there is no time to prove the result's own
SECONDS_BEFORE_HELP = 0.5  # on the cases, after which a better strategy is sought; and again whenever that has doubled
LOWER_SHARE = 2 / 3  # of the time, for the lower half; and of that, for the try at the result's own bound


def gic_with_proof(problem: Problem, clock: Clock, path: FilePath, engine: str) -> Result:
    """Search, and then write the proof. Warns if a limit leaves the proof's bounds weaker than the result's."""
    with proof_writer(path, problem, "gic") as file:
        result = identification_cost(problem, clock_before_proof(clock), engine=engine)
        bounds = write_gic_lines(file, problem, result, clock)
    warn_if_weaker(result, *bounds)
    return result


def write_gic_lines(file: BinaryIO, problem: Problem, result: Result, clock: Clock) -> tuple[Exact, Exact]:
    """Writes up to the conclusion, and returns the bounds that are proved."""
    unsplittable = mask_of(concept_index(problem.instance, name) for name in result.unsplittable or ())
    if unsplittable:
        lower_bound = upper_bound = result.lower_bound
    else:
        lower_bound = _write_lower_half(file, problem, result, clock.share(clock.seconds_left * LOWER_SHARE))
        upper_bound = _write_upper_half(file, problem, result, clock)
    conclusion: dict[str, object] = {"lower_bound": lower_bound, "upper_bound": upper_bound}
    if unsplittable:
        conclusion["unsplittable"] = f"{unsplittable:x}"
    write_line(file, {"conclusion": conclusion})
    return lower_bound, upper_bound


def _write_lower_half(file: BinaryIO, problem: Problem, result: Result, clock: Clock) -> Exact:
    """Write the proof of the result's lower bound, or at a limit of a lesser one, and return the bound proved."""
    unit = problem.game.unit
    wanted = int(result.lower_bound / unit)
    if not wanted or result.oracle is None:
        return Fraction(0)
    oracle = [query.answers.names.index(result.oracle[query.name]) for query in problem.queries]
    proved = 0
    line = b""
    try:
        line = _refute(problem, oracle, wanted, clock.share(clock.seconds_left * LOWER_SHARE))
        proved = wanted
    except Stopped:  # lesser bounds have much smaller trees
        grace = clock.with_grace(count_nodes=False)
        lesser = {math.ceil(Fraction(wanted * k, FALLBACK_BOUNDS)) for k in range(1, FALLBACK_BOUNDS + 1)}
        half = grace.share(grace.seconds_left / 2)  # the upper half needs the grace too
        with suppress(Stopped):
            for bound in sorted(lesser):
                line = _refute(problem, oracle, bound, half)
                proved = bound
    file.write(line)
    return proved * unit


def _refute(problem: Problem, oracle: list[int], bound: int, clock: Clock) -> bytes:
    """The line of a proof that every certificate of the oracle costs `bound` or more. Raises Stopped at a limit."""
    cover = certificate_cover(problem, clock, recording=True)
    for query, answer in enumerate(oracle):
        put_answer(cover, problem, query, answer)
    if cover.within(bound - 1, range(len(oracle))) is not None:
        raise InternalError("the hardest oracle has a certificate below the lower bound")
    pairs = ",".join(f"{query},{answer}" for query, answer in enumerate(oracle))
    return b'{"bound":%d,"oracle":[%b],"tree":%b}\n' % (bound, pairs.encode(), cover.refutation)


def _write_upper_half(file: BinaryIO, problem: Problem, result: Result, clock: Clock) -> Exact:
    """Write a strategy if one is cheap enough, and otherwise cases. Return the bound proved.

    While the cases drag on, a better strategy is sought now and then. At a limit the best one is written.
    """
    strategy = None
    strategies_serve = problem.game.strategies_bound_gic
    if strategies_serve and not clock.is_overdue:
        plan = ratio_learner(problem, clock.share(clock.seconds_left / 2).with_grace()).plan
        strategy = replay_in_time(problem, plan, clock)
    if _cost(strategy) > result.upper_bound and not clock.is_overdue:
        share = clock.with_grace(count_nodes=False)
        with suppress(Stopped):
            search = CaseSearch(problem, int(result.upper_bound / problem.game.unit), share)
            help_at = min(SECONDS_BEFORE_HELP, share.seconds_left / 4) if strategies_serve else INFINITY
            for _ in search.run():
                if share.seconds >= help_at and not clock.is_overdue:
                    found = cost_complexity(problem, share.share(share.seconds / 2), polish=False)
                    strategy = min(strategy, found.strategy, key=_cost)
                    if _cost(strategy) <= result.upper_bound:
                        break
                    help_at = INFINITY if found.lower_bound > result.upper_bound else 2 * share.seconds
            else:
                for line in search.lines():
                    write_line(file, line)
                return search.costliest * problem.game.unit
    if strategy:
        write_line(file, {"strategy": strategy})
    return _cost(strategy)


def _cost(strategy: Strategy | None) -> Exact:
    return INFINITY if strategy is None else strategy.worst_cost
