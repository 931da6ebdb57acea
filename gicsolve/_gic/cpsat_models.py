"""The inner and the outer problem as CP-SAT models."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence

from gicsolve._model.bits import members
from gicsolve._model.errors import InternalError
from gicsolve._model.limits import Clock, Stopped
from gicsolve._model.stop_rules import AtMost, SharedOutput

from .cover import Bracket
from .cover_python import PythonCover
from .cpsat import Model

# Most models are small and solved once, so presolve and symmetry detection cost more than they save.
QUICK = {"cp_model_presolve": False, "symmetry_level": 0, "cp_model_probing_level": 0, "linearization_level": 0}


class CpsatCover(PythonCover):
    """The search for a cover as a model. Only the greedy first try is that of the search in Python."""

    def search(self, limit: int, offered: Sequence[int]) -> list[int] | None:
        model, bought, _ = self._build_model(offered, limit)
        values = model.decide(**QUICK)
        return None if values is None else self._read(values, offered, bought, limit)

    def narrow(self, bracket: Bracket) -> None:
        """Close the bracket by one minimisation, which CP-SAT does better than a series of decisions."""
        if bracket.lower_bound == bracket.upper_bound:
            return
        offered = range(len(self.costs))
        limit = bracket.upper_bound - 1
        model, bought, costs = self._build_model(offered, limit)
        model.at_most(bought, [-cost for cost in costs], -bracket.lower_bound)
        model.minimise(bought, costs)
        reply = model.solve(linearization_level=2)  # only then do clauses enter the linear relaxation
        if reply.values is not None:
            bracket.chosen = self._read(reply.values, offered, bought, limit)
            bracket.upper_bound = self.price(bracket.chosen)
        bound = bracket.upper_bound if reply.settled else min(reply.bound, bracket.upper_bound)
        bracket.lower_bound = max(bracket.lower_bound, bound)
        if bracket.lower_bound < bracket.upper_bound:
            raise Stopped

    def _build_model(self, offered: Sequence[int], limit: int) -> tuple[Model, range, list[int]]:
        """Every element is removed by a set that is asked, or else survives; and the survivors are finished.

        Returns the model, a variable for each offered set and then for each set-up, and their costs.
        """
        rule = self.rule
        model = Model(self.clock)
        costs = [*(self.costs[index] for index in offered), *self.setups.costs]
        bought = model.variables(len(costs))
        model.at_most(bought, costs, limit)
        removers: dict[int, list[int]] = {h: [] for h in members(self.alive)}
        for variable, index in zip(bought, offered, strict=False):
            self.clock.step()
            for setup in members(self.setups.needs.get(index, 0)):
                model.clause([~variable, bought[len(offered) + setup]])
            for h in members(self.alive & ~self.keeps[index]):
                removers[h].append(variable)
        survives = dict(zip(removers, model.variables(len(removers)), strict=True))
        for h, variables in removers.items():
            model.clause([*variables, survives[h]])
        if isinstance(rule, AtMost):
            model.at_most(list(survives.values()), [1] * len(survives), rule.survivors)
            return model, bought, costs
        if isinstance(rule, SharedOutput):  # one output is chosen, and every survivor must accept it
            chosen = model.variables(len(rule.names))
            model.at_most(chosen, [1] * len(chosen), 1)
            for h, variable in survives.items():
                model.clause([~variable, *(chosen[output] for output in members(rule.acceptable[h]))])
            return model, bought, costs
        # A survivor puts its set of rivals in force, and none of those may then survive. A class shares one set.
        rows = dict.fromkeys(map(rule.rivals, survives))
        in_force = dict(zip(rows, model.variables(len(rows)), strict=True))
        for h, variable in survives.items():
            model.clause([~variable, in_force[rule.rivals(h)]])
        for row, variable in in_force.items():
            rivals = [survives[h] for h in members(row & self.alive)]
            model.at_most(rivals, [1] * len(rivals), 0, when=[variable])
        return model, bought, costs

    def _read(self, values: list[int], offered: Sequence[int], bought: range, limit: int) -> list[int]:
        """The sets that a solution buys, once it is checked that they are a cover within the limit."""
        chosen = [index for index, variable in zip(offered, bought, strict=False) if values[variable]]
        if self.price(chosen) > limit or not self.rule.is_finished(self.left_by(chosen)):
            raise InternalError("CP-SAT returned sets that are not a cover within the limit")
        return self.trim(chosen)


class CpsatProposer:
    """Proposes oracles that contain none of the certificates forbidden so far. Each solve starts afresh."""

    def __init__(self, choices: Sequence[Sequence[int]], clock: Clock):
        self._model = Model(clock)
        self._choices = choices
        self._literals: dict[int, dict[int, int]] = {}

    def forbid(self, certificate: Iterable[tuple[int, int]]) -> None:
        """Rule out every oracle that gives all these answers."""
        self._model.clause([~self._declare(query)[answer] for query, answer in certificate])

    def propose(self) -> Mapping[int, int] | None:
        """Answers to the queries that certificates have used, or None if no oracle is left."""
        values = self._model.decide(**QUICK)
        if values is None:
            return None
        true = {variable if value else ~variable for variable, value in enumerate(values)}
        return {
            query: next(answer for answer, literal in literals.items() if literal in true)
            for query, literals in self._literals.items()
        }

    def _declare(self, query: int) -> dict[int, int]:
        """The literal of each answer to a query, which gets its variables on first use."""
        if query not in self._literals:
            answers = self._choices[query]
            variables = self._model.variables(1 if len(answers) == 2 else len(answers))
            literals = [~variables[0], variables[0]] if len(answers) == 2 else list(variables)
            self._model.clause(literals)
            self._literals[query] = dict(zip(answers, literals, strict=True))
        return self._literals[query]
