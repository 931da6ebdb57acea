"""The quantities that a `Claim` compares.

A theorem is no test of two numbers if one was computed from the other. The fast searches use the theorems to prune,
so wherever it is quick, a quantity here comes from a plainer method. A check notes where that was not so.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice
from math import comb
from typing import Any

from gicsolve._gic.oracles import OracleSearch
from gicsolve._learners.contest import ANY_LEARNER, LEARNERS
from gicsolve._measures.pac.search import TIE, is_open_at_a_tie
from gicsolve._measures.quantities import Definition, Quantities, check_measure
from gicsolve._model import reals, shapes
from gicsolve._model.errors import InputError, UnsupportedError, unknown_name
from gicsolve._model.exact import INFINITY, Exact, Number
from gicsolve._model.goal import Goal
from gicsolve._model.instance import Instance, concept_index, game_setups, subclass
from gicsolve._model.limits import Clock, MemoryWatch, Stopped
from gicsolve._model.pools import on_pool
from gicsolve._model.problem import Problem
from gicsolve._model.queries import Equivalence, as_rule
from gicsolve._model.result import Result
from gicsolve._model.stop_rules import AtMost, SharedOutput
from gicsolve._model.terms import unknown_term
from gicsolve._policies.policy import Policy
from gicsolve._research.noise.worlds import World

from .truth import NoValue

REFERENCE_WORK = 2_000_000  # version spaces × answers; beyond it the search takes over from the reference engine
TABLE_COPIES = 6  # of an instance's table, which a check may hold at once
ORACLE_ROUNDS = 5000  # of the plain oracle loop; beyond them the usual search for GIC takes over
NOTE_ON_SEARCH = "{} is from the search, which starts from the ratio learner and prunes with lower bounds"
NOTE_ON_GIC = "GIC's search may have stopped at a strategy's cost"


class LeftOpen(NoValue):
    """A limit left open the quantity that `what` describes."""

    def __init__(self, what: str):
        super().__init__("undecided", f"a limit left {what} open")


@dataclass
class CheckContext:
    """What an instance's facts share with those derived from them."""

    clock: Clock  # of the whole run
    check_clock: Clock  # of the check under way
    seconds: float  # for one quantity; a check gets twice that
    notes: set[str] = field(default_factory=set)  # where the sides of the check under way were not computed apart


class Facts:
    """The exact quantities of one instance, for the sides of a `Claim`. gicsolve makes these; a claim only reads them.

    `instance` is the instance, and `n` its number of concepts. The goal is the concept goal, until `under` sets
    another. A quantity that does not apply makes the check "not_applicable", and one that a limit leaves open makes it
    "undecided". `ln`, `log2`, `exp`, `sqrt` and `harmonic` return exact numbers that mix with ints and Fractions.

    >>> import gicsolve
    >>> claim = gicsolve.Claim("counting", lambda f: f.log2(f.n), "<=", lambda f: f.learner("halving"))
    >>> print(gicsolve.verify("cube:n=3", claims=[claim]).checks[0].slack)
    0
    """

    ln = staticmethod(reals.ln)
    log2 = staticmethod(reals.log2)
    exp = staticmethod(reals.exp)
    sqrt = staticmethod(reals.sqrt)
    harmonic = staticmethod(reals.harmonic)

    def __init__(self, instance: Instance, context: CheckContext, goal: Goal | None = None):
        self.instance = instance
        self.n = len(instance.concepts)
        self._context = context
        self._memory = MemoryWatch(context.clock)
        self._goal = Goal("concept") if goal is None else goal
        self._quantities = Quantities(instance, self._goal)
        self._derived: dict[Hashable, Facts] = {}
        # The runs of the reference engine that were stopped. If their bounds met even so, counting has settled them,
        # and not the definition. Their results are kept, so a later call would not see the stop.
        self._cut_short: set[Hashable] = set()

    @cached_property
    def is_binary(self) -> bool:
        """Whether each concept has one label, 0 or 1, at each point."""
        return shapes.is_binary(self.instance)

    @cached_property
    def is_unit(self) -> bool:
        """Whether the only queries are membership queries of cost 1, one at every point, on distinct 0/1 rows."""
        return shapes.is_unit(self.instance)

    @property
    def pairs(self) -> int:
        """The number of pairs of concepts that the goal does not let survive together."""
        problem = self._problem
        if isinstance(problem.rule, AtMost):
            return comb(self.n, 2) if problem.rule.survivors == 1 else 0
        rule = problem.rule.pairs if isinstance(problem.rule, SharedOutput) else problem.rule
        return rule.conflicting_pairs(problem.everything)

    @property
    def cc(self) -> Exact:
        """The cost complexity: by its definition where the instance is small enough, and else by the search."""
        return self._by_definition("CC")

    @property
    def gic(self) -> Exact:
        """GIC, or GPIC under a partial goal."""
        clock = self._allowance()
        with suppress(LeftOpen):
            return self._value("GIC", Definition("gic", _oracle_loop), clock.aside(clock.seconds_left / 2))
        self._context.notes.add(NOTE_ON_GIC)
        return self._value("GIC", "gic", clock)

    @property
    def average(self) -> Exact:
        """The least average cost, under the instance's priors: like `cc`, by its definition where that is quick."""
        return self._by_definition("the least average", "average")

    @property
    def size(self) -> Exact:
        """The fewest questions that a strategy can have."""
        return self._by_definition("the least size", "size")

    def learner(self, learner: str | Policy) -> Exact:
        """The worst case of a noiseless learner, by its name, or of a policy."""
        if not callable(learner) and learner not in LEARNERS:
            raise unknown_term("learner", learner, LEARNERS)
        words = f"the worst case of {getattr(learner, '__name__', learner)}"
        return self._value(words, ANY_LEARNER, learner=learner)

    def measure(
        self,
        name: str,
        *,
        radius: Number | None = None,
        tau: Number | None = None,
        centre: str | None = None,
        delta: Number | None = None,
    ) -> Exact:
        """The value of one of the measures that `gicsolve.measure` computes, with the same options."""
        check_measure(name, radius=radius, delta=delta)
        return self._result(name, radius=radius, tau=tau, centre=centre, delta=delta).lower_bound

    def growth(self, quantity: str, pool_size: int) -> Exact:
        """The greatest "gic" or "cc" over the pools of at most `pool_size` points."""
        if quantity not in ("gic", "cc"):
            raise unknown_name("quantity", quantity, ("gic", "cc"))
        words = f"{quantity.upper()}(m = {pool_size})"
        if quantity == "cc":
            return self._by_definition(words, pool_size=pool_size)
        return self._value(words, "gic", pool_size=pool_size)

    def error(self, cap: Number, *, flip: Number | None = None, minimax: bool = False) -> Exact:
        """The least chance of a wrong result within a budget: under the priors, or for the worst target."""
        return self._value("the least error", "error", cap=cap, flip=flip, minimax=int(minimax))

    def pac(self, epsilon: Number, delta: Number) -> Exact:
        """The (ε, δ)-cost complexity, found without Hanneke's bounds on it."""
        return self._value("the (ε, δ)-cost", "pac", epsilon=epsilon, delta=delta, engine="reference")

    def failure(self, epsilon: Number, cap: Number) -> Exact:
        """The least chance of an error above ε within a budget, under the hardest masses."""
        return self._value("the chance of failure", "failure", epsilon=epsilon, cap=cap)

    def under(self, goal: Goal) -> Facts:
        """The facts of the same instance under another goal."""
        if not isinstance(goal, Goal):
            raise InputError(f"expected a Goal such as Goal('class'), found {goal!r}", place="under")
        return self if goal == self._goal else self._derive(goal, lambda: self.instance, goal)

    def on_points(self, points: Iterable[str]) -> Facts:
        """The facts of C[U]: one concept for each labelling of these points, with the queries about them alone."""
        names = frozenset(points)
        known = self.instance.points
        for name in names.difference(known):
            raise unknown_name("point", name, known, self.instance.name)
        if not names:
            raise InputError("a pool needs at least one point", place="on_points")
        pool = [point for point, name in enumerate(known) if name in names]
        return self._derive(("points", names), lambda: on_pool(self.instance, pool))

    def on_concepts(self, concepts: Iterable[str]) -> Facts:
        """The facts of a subclass, which keeps all the queries of the whole class."""
        instance = self.instance
        kept = tuple(sorted({concept_index(instance, name) for name in concepts}))
        if not kept:
            raise InputError("a subclass needs at least one concept", place="on_concepts")
        if any(isinstance(rule, Equivalence) and rule.proper for rule in instance.rules):
            rules = tuple(map(as_rule, instance.queries))
            setups = tuple(game_setups(instance, instance.setups))
            instance = replace(instance, rules=rules, setups=setups, declared_tests=())
        return self._derive(("concepts", kept), lambda: subclass(instance, kept))

    def __repr__(self) -> str:
        return f"<Facts of {self.instance.name!r}>"

    @cached_property
    def _problem(self) -> Problem:
        return self._quantities.problem(self._allowance())

    @cached_property
    def _world(self) -> World:
        return World(self.instance)

    def _derive(self, key: Hashable, make: Callable[[], Instance], goal: Goal | None = None) -> Facts:
        """The facts of a related instance, which `make` builds. They are kept under `key` while there is room."""
        if key not in self._derived:
            if self._memory.is_full():
                self._derived.clear()
            self._derived[key] = Facts(make(), self._context, self._goal if goal is None else goal)
        return self._derived[key]

    def _allowance(self, multiple: int = 1) -> Clock:
        """A clock for one quantity, or for a multiple of its time."""
        return self._context.clock.share(multiple * self._context.seconds, quiet=True)

    def _begin_check(self) -> None:
        """Start the clock and the notes of a new check. Raises Stopped if the instance does not fit in memory."""
        self._context.notes.clear()
        self._context.check_clock = self._allowance(multiple=2)
        if self._context.clock.expired:
            raise LeftOpen("it")
        cells = self.n * len(self.instance.queries)
        self._allowance().reserve(TABLE_COPIES * cells, f"the checks on {self.instance.name}")

    def _next_case(self) -> None:
        """Raise LeftOpen if the check's time is up. Long loops in a claim call it too."""
        if self._context.check_clock.expired:
            raise LeftOpen("some cases")

    def _settled(self, words: str, quantity: str | Definition, clock: Clock, **arguments: Any) -> Result:
        """The result for a quantity, with its bounds met. Raises LeftOpen, with the `words`, if they did not meet."""
        if self._context.clock.expired:
            raise LeftOpen(words)
        result = self._quantities.bounds(quantity, clock, **arguments)
        if is_open_at_a_tie(result):
            raise NoValue("undecided", f"{words} is open: {TIE}")
        if result.value is None:
            raise LeftOpen(words)
        return result

    def _value(self, words: str, quantity: str | Definition, clock: Clock | None = None, **arguments: Any) -> Exact:
        """The value of a settled quantity. By default it has the time that one quantity gets."""
        return self._settled(words, quantity, self._allowance() if clock is None else clock, **arguments).lower_bound

    def _result(self, name: str, **arguments: Any) -> Result:
        """A settled measure, with its witness."""
        return self._settled(f"the measure {name}", name, self._allowance(), **arguments)

    def _by_definition(self, words: str, quantity: str = "cc", **arguments: Any) -> Exact:
        """A least cost from the reference engine, or from the search if that would take too long."""
        clock = self._allowance()
        nodes = REFERENCE_WORK // (1 + sum(len(query.answers.names) for query in self.instance.queries))
        brief = clock.aside(clock.seconds_left / 2, nodes=nodes)
        with suppress(UnsupportedError, LeftOpen):
            value = self._value(words, quantity, brief, engine="reference", **arguments)
            key = quantity, frozenset(arguments.items())
            if brief.stopped_by:
                self._cut_short.add(key)
            if key not in self._cut_short:
                return value
        self._context.notes.add(NOTE_ON_SEARCH.format("CC" if quantity == "cc" else words))
        return self._value(words, quantity, clock, **arguments)


def _oracle_loop(quantities: Quantities, clock: Clock) -> Result:
    """GIC by the oracle loop alone, run to its end. The usual search stops at a strategy's cost, as GIC ≤ CC."""
    problem = quantities.problem(clock)
    search = OracleSearch(problem, clock)
    with suppress(Stopped):
        rounds = sum(1 for _ in islice(search.rounds(search.choices), ORACLE_ROUNDS + 1))
        if rounds <= ORACLE_ROUNDS:
            value = INFINITY if search.infinite else search.cost * problem.game.unit
            return quantities.between("gic", value, value, clock)
    return quantities.between("gic", 0, INFINITY, clock)
