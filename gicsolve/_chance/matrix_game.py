"""The game in which one player draws a column of charges, and the other picks the concept that pays most on average.

With every charge raised by 1, it is the linear program: maximise Σx, with x ≥ 0 and no row's sum above 1. Then x is
the lottery and the dual is the prior, both up to a factor. OR-Tools solves it in floating point, which only suggests.
"""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gicsolve._model.limits import Clock, MemoryWatch

MOST_SCALED = 2**20  # a charge, as a multiple of the first column's greatest
MOST_SECONDS = 1e6  # the solver takes no infinite time limit


class Suggestion(NamedTuple):
    """A solution in floating point, with its basis, from which the exact solver starts."""

    prior: NDArray[np.float64]
    lottery: NDArray[np.float64]
    rows: list[int]  # of the basis
    columns: list[int]


class FloatGame:
    """Takes one column after another, and starts each solve from the last basis."""

    def __init__(self, size: int):
        from ortools.linear_solver import pywraplp

        self._solver: Any = pywraplp.Solver.CreateSolver("GLOP")
        self._solver.SetSolverSpecificParametersAsString("use_preprocessing: false")  # which would lose the basis
        self._solver.Objective().SetMaximization()
        self._rows = [self._solver.Constraint(-np.inf, 1) for _ in range(size)]
        self._columns: list[Any] = []
        self._scale = 0
        self.floats: list[NDArray[np.float64]] = []

    def scaled(self, charges: Sequence[int]) -> NDArray[np.float64]:
        """As shares of the first column's worst case, and cut off where they would swamp it."""
        if not self._scale:
            self._scale = max(charges) or 1
        return np.array([min(charge, self._scale * MOST_SCALED) / self._scale for charge in charges])

    def solve(self, columns: Sequence[Sequence[int]], clock: Clock) -> Suggestion | None:
        """`columns` may only have grown. None if rounding or the time limit has defeated the solver."""
        solver = self._solver
        for charges in columns[len(self._columns) :]:
            self.floats.append(self.scaled(charges))
            column = solver.NumVar(0, np.inf, "")
            self._columns.append(column)
            solver.Objective().SetCoefficient(column, 1)
            for row, charge in zip(self._rows, self.floats[-1].tolist(), strict=True):
                row.SetCoefficient(column, charge + 1)
        solver.SetTimeLimit(int(1000 * min(clock.seconds_left, MOST_SECONDS)) + 1)
        if solver.Solve() != solver.OPTIMAL:
            return None
        prior = np.array([row.dual_value() for row in self._rows]).clip(0)
        lottery = np.array([column.solution_value() for column in self._columns]).clip(0)
        return Suggestion(
            prior / prior.sum(),
            lottery / lottery.sum(),
            [h for h, row in enumerate(self._rows) if row.basis_status() != solver.BASIC],
            [s for s, column in enumerate(self._columns) if column.basis_status() == solver.BASIC],
        )


def solve_exactly(
    columns: Sequence[Sequence[int]], basis_rows: Sequence[int], basis_size: int, clock: Clock
) -> tuple[list[int], list[int]]:
    """The prior and the lottery, as whole weights. The first `basis_size` columns, on those rows, are tried first."""
    tableau = _Tableau(columns, clock)
    free = list(basis_rows)
    for column in range(basis_size):
        row = next((row for row in free if tableau.entries[row, column]), None)
        if row is not None:
            tableau.pivot(row, column)
            free.remove(row)
    if min(tableau.entries[:-1, -1]) < 0:  # rounding has suggested a basis that is not feasible
        tableau = _Tableau(columns, clock)
    tableau.optimise()
    prior = dict(zip(tableau.outside, tableau.entries[-1], strict=False))
    lottery = dict(zip(tableau.inside, tableau.entries[:, -1], strict=False))
    width = len(columns)
    return [prior.get(width + h, 0) for h in range(len(columns[0]))], [lottery.get(s, 0) for s in range(width)]


class _Tableau:
    """The simplex method in integers, over one denominator. The last row is the objective, the last column the values.

    The variables are the columns and then the rows' slacks. Those `inside` the basis have a row, the others a column.
    """

    def __init__(self, columns: Sequence[Sequence[int]], clock: Clock):
        width = len(columns)
        size = len(columns[0])
        rows = [[*(charge + 1 for charge in row), 1] for row in zip(*columns, strict=True)]
        objective = [-1] * width + [0]
        self.entries = np.array([*rows, objective], object)
        self.denominator = 1
        self.outside = list(range(width))
        self.inside = list(range(width, width + size))
        self.clock = clock
        self.memory = MemoryWatch(clock)

    def pivot(self, row: int, column: int) -> None:
        """Swap a variable into the basis. As in Bareiss's elimination, the division by the last pivot is exact."""
        self.clock.check_time()
        self.memory.check()
        old = self.entries
        pivot = old[row, column]
        new = (old * pivot - np.outer(old[:, column], old[row])) // self.denominator
        new[row] = old[row]
        new[:, column] = -old[:, column]
        new[row, column] = self.denominator
        self.entries = new if pivot > 0 else -new
        self.denominator = abs(pivot)
        self.inside[row], self.outside[column] = self.outside[column], self.inside[row]

    def optimise(self) -> None:
        """By Bland's rule, which cannot cycle. No value may be negative."""
        while better := [column for column, gain in enumerate(self.entries[-1, :-1]) if gain < 0]:
            column = min(better, key=self.outside.__getitem__)
            rows = zip(self.entries[:, -1], self.entries[:, column], self.inside, strict=False)
            _, leaving = min((Fraction(value, rate), variable) for value, rate, variable in rows if rate > 0)
            self.pivot(self.inside.index(leaving), column)
