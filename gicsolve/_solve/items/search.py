"""Runs the kernel's search on a game on items, and checks its plan on an instance of the queries that it asks."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from gicsolve import _kernel
from gicsolve._check.fields import Rejected
from gicsolve._check.items import ItemRules
from gicsolve._model.bits import mask_of
from gicsolve._model.errors import InputError, InternalError, TooLarge
from gicsolve._model.exact import INFINITY
from gicsolve._model.item_instance import ItemInstance
from gicsolve._model.items import Counts, ItemGame, Sets, Values
from gicsolve._model.limits import Clock, Stopped
from gicsolve._model.problem import Problem
from gicsolve._model.result import Result, make_result
from gicsolve._model.statement import Statement
from gicsolve._model.stop_rules import SameClass
from gicsolve._model.strategy import Strategy, names_of
from gicsolve._solve.engines import with_strategy, work_fields
from gicsolve._solve.incumbent import replay_clock, replay_in_time, search_until_pause
from gicsolve._solve.kernel_call import Progress, run_within
from gicsolve._solve.search_options import SearchOptions, Solution


class NativeItemGame(NamedTuple):
    """A game in the kernel's terms. `items/game.hpp` describes the fields."""

    item_count: int
    concepts: Sequence[Values]
    classes: Sequence[int]
    roles: Sequence[int]
    is_mirrored: bool
    offers: Sequence[tuple[Counts, int]]
    answer_count: int
    least_sum: int
    answers: Sequence[int]
    stretches: Sequence[int]
    errors: int
    repeat: bool


def prices_fit_kernel(game: ItemGame, errors: int) -> bool:
    """Return whether the kernel's integers can hold what all the concepts pay together, on the longest paths."""
    costliest = game.offers[-1][1] if game.offers else 0
    return costliest * len(game.values) ** 2 * (errors + 1) <= _kernel.MAX_TOTAL_COST // 4


class ItemRun:
    """One search for the least worst case or average.

    `bare` is the problem with its goal, errors and start, on the instance without queries. The strategy asks none of
    the `closed` queries. The search allows those, as it allows repeats, and the plan then asks others that do as well.
    Where there are none, the bounds do not meet, and the result is stopped by "size".
    """

    def __init__(
        self, instance: ItemInstance, bare: Problem, clock: Clock, options: SearchOptions, closed: Sequence[Sets] = ()
    ):
        self._instance, self._bare, self._clock, self._options = instance, bare, clock, options
        game = self._game = instance.game
        self._closed = [self._roles_of(sets) for sets in closed]
        by_total = options.objective.minimize == "average"
        self._unit = game.unit / bare.size if by_total else game.unit
        native = NativeItemGame(
            item_count=len(game.items),
            concepts=game.values,
            classes=bare.rule.classes if isinstance(bare.rule, SameClass) else (),
            roles=game.roles,
            is_mirrored=game.is_mirrored,
            offers=game.offers,
            answer_count=len(game.answer_names),
            least_sum=game.least_sum,
            answers=game.answer_table,
            stretches=game.stretches,
            errors=bare.errors,
            repeat=bare.repeat,
        )
        spare_layers = bare.game.layers(bare.start)[1:]
        lives = [sum(layer >> concept & 1 for layer in spare_layers) for concept in range(bare.size)]
        # The other half of the memory is for the plan and its replay.
        settings = _kernel.Settings(clock.memory_bytes // 2, clock.threads, options.recording, options.without)
        self._search = _kernel.native.ItemSearch(native, lives, by_total, settings)
        self._strategies: list[Strategy] = []
        self._bound_when_read: int | None = None

    def solve(self) -> tuple[Result, Solution]:
        """Return the checked result, and what a proof needs."""
        search, clock = self._search, self._clock
        late = clock.with_grace()
        search.start(late.seconds_left, -1, self._progress(late))
        if not search.unsplittable:
            self._minimise()
        seconds = clock.seconds
        self._read_strategy()
        unsplittable = mask_of(search.unsplittable)
        if unsplittable and not self._is_unsplittable(unsplittable):
            unsplittable = 0
        write_steps = search.write_proof if self._options.recording else None
        solution = Solution(unsplittable=unsplittable, seconds=seconds, stats=search.stats, write_steps=write_steps)
        result = self._result(solution)
        if result.status == "limit" and result.stopped_by is None:
            result = replace(result, stopped_by="size")
        return result, solution

    def _minimise(self) -> None:
        clock = self._clock
        kept_back: float | None = 0
        if clock.seconds_left < INFINITY:
            kept_back = search_until_pause(clock, self._run_on, self._read_strategy)
        if kept_back is not None:
            self._run_on(clock.share(clock.seconds_left - kept_back))

    def _run_on(self, share: Clock) -> None:
        run_within(share, self._search, self._search.minimise, self._progress(share))

    def _progress(self, share: Clock) -> Progress:
        def goes_on(lower_bound: int, upper_bound: int) -> bool:
            # The kernel's upper bound allows repeats, so it does not hold where they are banned.
            holds = upper_bound >= 0 and not self._bare.game.asks_once
            shown = upper_bound * self._unit if holds else INFINITY
            self._clock.report(self._options.objective.quantity, lower_bound * self._unit, shown)
            return not share.interrupted

        return goes_on

    def _read_strategy(self) -> None:
        """Fetch and check the kernel's plan, unless that has been done at this upper bound."""
        search, bare = self._search, self._bare
        if self._strategies and search.upper_bound == self._bound_when_read:
            return
        self._bound_when_read = search.upper_bound
        # With errors, a plan has about a leaf for each way in which they can fall.
        expected_steps = 2 * bare.size * (2 * bare.size.bit_length()) ** bare.errors
        late = replay_clock(expected_steps, self._options, self._clock)
        try:
            found = search.plan(self._closed, late.seconds_left, self._progress(late), late.check_time)
            if found is None:
                if search.out_of_memory:
                    self._clock.note("memory")
                return
            plan, queries = found
            asked = self._instance.asking([self._sets_of(roles) for roles in queries])
            problem = Problem.under_rule(asked, bare.goal, bare.rule).with_errors(bare.errors, bare.repeat)
            strategy = replay_in_time(problem.starting_from(bare.start), plan, late)
        except Stopped:
            return
        except TooLarge:
            self._clock.note("size")
            return
        except InputError as error:
            raise InternalError(str(error)) from error
        if strategy is not None:
            self._strategies.append(strategy)

    def _result(self, solution: Solution) -> Result:
        search, bare, clock, objective = self._search, self._bare, self._clock, self._options.objective
        statement = Statement.about(objective.quantity, bare)
        fields = work_fields(solution, self._options)
        if solution.unsplittable:
            fields["unsplittable"] = names_of(bare, solution.unsplittable)
            return make_result(statement, INFINITY, INFINITY, self._instance, clock, **fields)
        result = make_result(statement, search.lower_bound * self._unit, INFINITY, self._instance, clock, **fields)
        return with_strategy(result, self._strategies, bare, objective, clock)

    def _is_unsplittable(self, unsplittable: int) -> bool:
        """Have the checker make sure that no query splits the set. Return False if a limit comes first."""
        try:
            rules = ItemRules(self._game, self._bare, self._clock.with_grace(count_nodes=False))
            rules.check_unsplittable(unsplittable)
        except Stopped:
            return False
        except Rejected as fault:
            raise InternalError(str(fault)) from fault
        return True

    def _sets_of(self, roles: bytes) -> Sets:
        """The kernel gives a query as each item's role, by its place among the game's roles."""
        by_item = np.frombuffer(roles, np.uint8)
        return tuple(tuple(np.flatnonzero(by_item == role).tolist()) for role in range(len(self._game.used_roles)))

    def _roles_of(self, sets: Sets) -> list[int]:
        """The reverse of `_sets_of`. An item that is in no set has the last role."""
        roles = [len(self._game.roles) - 1] * len(self._game.items)
        for role, items in enumerate(sets):
            for item in items:
                roles[item] = role
        return roles
