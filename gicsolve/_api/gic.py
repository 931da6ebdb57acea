"""The general identification cost."""

from __future__ import annotations

from .._engine.identification import check_engine, identification_cost
from .._formats.load import Source, load
from .._model.errors import UnsupportedError
from .._model.files import FilePath
from .._model.goal import Goal
from .._model.limits import Budget, Limits
from .._model.problem import Problem
from .._model.result import Result


def gic(
    source: Source,
    *,
    goal: Goal | None = None,
    engine: str = "search",
    limits: Limits | None = None,
    pool_size: int | None = None,
    proof: FilePath | None = None,
) -> Result:
    """GIC: the cost of the cheapest certificate, for the oracle that makes it dearest. `Goal(delta=...)` gives GPIC.

    The result's `oracle` picks an answer to every query, and need not agree with any concept; `certificate` is the
    cheapest set of queries whose picked answers finish the goal. `engine` is "search" or "cpsat". With `pool_size`
    the value is the greatest over all pools of at most that many points, and `pool` is the worst of them. `proof`
    names a file to write a proof to, which `check` verifies.

    >>> result = gic("singletons:n=4")
    >>> print(result.value, set(result.oracle.values()), len(result.certificate))
    3 {'0'} 3
    """
    check_engine(engine)
    if proof is not None and pool_size is not None:
        raise UnsupportedError("there are no proof files for growth functions; give --proof or --pool-size, not both")
    instance = load(source)
    budget = Budget(limits)
    if pool_size is not None:
        from .._measures.pools import growth

        return growth("gic", instance, goal, pool_size, budget, engine=engine)
    problem = Problem(instance, goal)
    result = identification_cost(problem, budget, engine=engine)
    if proof is not None:
        from .._proofs.write_gic import write_gic_proof

        result = write_gic_proof(problem, result, proof, budget)
    return result
