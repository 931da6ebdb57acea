"""Applies the options that suit any instance: added queries, priors, prices, tests left out, known answers, two-way."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence, Set
from dataclasses import replace
from fractions import Fraction
from typing import Any

from gicsolve._io.instance_file.prices import KINDS, check_one_kind, read_prices, read_setups, with_setups, write_setup
from gicsolve._io.instance_file.queries import read_rule
from gicsolve._io.json_fields import as_json_data, expect, with_exact_numbers
from gicsolve._io.names import Finder
from gicsolve._io.observations import find_answer
from gicsolve._io.reading import CHANGES, Reading
from gicsolve._io.saved_reading import with_changes
from gicsolve._model.descriptions import legend_of
from gicsolve._model.errors import InputError, UnsupportedError, inside
from gicsolve._model.exact import INFINITY, show_exact
from gicsolve._model.instance import (
    Instance,
    check_rules,
    on_single_points,
    owning_test,
    query_count,
    subclass,
    with_tests,
)
from gicsolve._model.item_instance import with_list
from gicsolve._model.queries import Setup, make_unique
from gicsolve._model.spelling import option
from gicsolve._model.test import Test
from gicsolve._text.terminal import plain
from gicsolve._text.wording import counted, quoted, some

from .costs import RateEntry, read_costs, read_priors
from .known import fitting_concepts, in_words
from .query_names import QueryNames
from .rates import after_known, read_rate, with_rates
from .repricing import SWITCHED_OFF, repriced, two_way


def changed(instance: Instance, options: Reading, other_names: Mapping[str, str | None] | None = None) -> Instance:
    """Return the instance with the changes that the options ask for. `other_names` is as for `QueryNames`.

    Its reading gains options that make the same changes. Those are JSON data, and name no file.
    """
    asked_for = sorted(CHANGES & options.keys())
    if not asked_for:
        return instance
    changes = _Changes(with_list(instance, option(asked_for[0])), options)
    changes.run(other_names or {})
    if not changes.record:
        return instance
    notes = (*changes.instance.notes, "; ".join(changes.remarks))
    return replace(changes.instance, notes=notes, reading=with_changes(instance.reading, changes.record))


class _Changes:
    """The changes to one instance. Queries are known by their places among its `declared_queries`."""

    def __init__(self, instance: Instance, options: Reading):
        self.instance, self.options = instance, options
        self.remarks: list[str] = []
        self.record: dict[str, Any] = {}
        self.prices: dict[int, dict[str, Any]] = defaultdict(dict)  # new ones, for `repriced`
        self.tests = {test.name: test for test in instance.declared_tests}
        self.setups: list[Setup] = []  # new ones

    def run(self, other_names: Mapping[str, str | None]) -> None:
        options = self.options
        if "decimal" in options:
            self.record["decimal"] = options["decimal"]
        if "add_queries" in options:
            self._add_queries()
        if CHANGES & options.keys() == {"add_queries"}:  # so a query on every subset need not be listed
            return
        names = QueryNames(self.instance, other_names)
        if "priors" in options:
            self._set_priors()
        self._set_prices_and_rates(names)
        self._add_setups(names)
        self._leave_out(names)
        known = in_words(self.instance, names, options.get("known") or {})
        fitting = fitting_concepts(self.instance, names, known, options.get("decimal"))
        self.instance = with_tests(self.instance, list(self.tests.values()))
        self.instance = repriced(self.instance, dict(self.prices), fix_guesses=bool(known))
        if known:
            self._keep_fitting(names, known, fitting)
        if options.get("two_way"):
            self.record["two_way"] = True
            self.instance = two_way(self.instance)
            self.remarks.append(counted(len(self.instance.declared_queries), "two-way question"))

    def _set_prices_and_rates(self, names: QueryNames) -> None:
        """These go together, since a file of costs may hold rates too."""
        options = self.options
        if "costs" in options:
            self._set_costs(names)
        if "cost_unit" in options:
            self._set_cost_unit(options["cost_unit"] or "")
        for name, given in (options.get("rates") or {}).items():
            place = f"rates: {quoted(name)}"
            if isinstance(given, Set) or len(expect(as_json_data(given, "rates"), list, place)) != 2:
                raise InputError("expected its rates of false alarms and of misses, in that order", place=place)
            self._set_rates(names, RateEntry(place, name, *given))
        if "rates" in self.record:
            self.remarks.append(f"false alarms and misses for {counted(len(self.record['rates']), 'test')}")
        for key in KINDS:
            self._set_varying_prices(names, key)
        for index, prices in self.prices.items():
            query = self.instance.declared_queries[index]
            check_one_kind(vars(query) | prices, f"{self.instance.name}: {quoted(query.name)}")

    def _add_queries(self) -> None:
        instance, rules = self.instance, list(self.instance.rules)
        concepts = {name: index for index, name in enumerate(instance.concepts)}
        points = {name: index for index, name in enumerate(instance.points)}
        try:
            entries = as_json_data(self.options["add_queries"], "the list")
            for number, given in enumerate(entries, 1):
                entry = {"type": given} if isinstance(given, str) else given
                if isinstance(entry, dict) and "chances" in entry:
                    raise InputError('only an instance file can give a query "chances"', place=f"query {number}")
                rules.append(read_rule(entry, number, concepts, points, instance.labels))
            larger = replace(instance, rules=tuple(rules))
            check_rules(on_single_points(larger).rules, len(concepts), instance.labels, "with them")
            self.instance = with_tests(larger, larger.declared_tests)
            self.tests = {test.name: test for test in self.instance.declared_tests}
            self.remarks.append(f"{counted(query_count(self.instance) - query_count(instance), 'question')} added")
        except InputError as error:
            raise inside(f"{instance.name}: add_queries", error) from None
        self.record["add_queries"] = with_exact_numbers(entries)

    def _set_priors(self) -> None:
        """Weights are given for every name, and add up where rows merged; or for each concept, by its first name."""
        instance, options = self.instance, self.options
        names = [name for own in instance.merged_names for name in own]
        finder = Finder(names, "concept", instance.name)
        source = options["priors"]
        assert source is not None
        entries, unused = read_priors(source, lambda name: finder.get(name) is not None, options)
        weights: dict[str, Fraction] = {}
        # A name that the list repeats is numbered, as the table's own repeated names are.
        for entry, numbered in zip(entries, make_unique(entry.name for entry in entries), strict=True):
            finder.place = entry.place
            name = names[finder.one(entry.name if finder.get(numbered) is None else numbered, "priors")]
            if name in weights:
                raise InputError(f"{quoted(name)} is given a prior twice", place=entry.place)
            weights[name] = Fraction(entry.amount)
        place = "priors" if isinstance(source, Mapping) else str(source)
        missing = [name for name in names if name not in weights]
        if missing and weights.keys() != set(instance.concepts):
            raise InputError(f"there is no prior for {some(missing)}", place=place)
        if not any(weights.values()):
            raise InputError("the priors are all 0", place=place)
        self.remarks.append(f"priors for {counted(len(instance.concepts), 'concept')}{_unread(unused, 'priors')}")
        self.record["priors"] = {name: show_exact(weight) for name, weight in weights.items()}
        priors = (sum((weights[name] for name in own if name in weights), Fraction(0)) for own in instance.merged_names)
        chances = instance.chances and replace(instance.chances, weights=None if missing else weights)
        self.instance = replace(instance, priors=tuple(priors), chances=chances)

    def _set_costs(self, names: QueryNames) -> None:
        finder, queries = names.finder, self.instance.declared_queries
        source = self.options["costs"]
        assert source is not None

        def is_test(name: str) -> bool:
            """The heading of a column that is no test, such as "Character", may also head the file of costs."""
            found = finder.get(name)
            return found is not None and bool(names.groups[found])

        costs = read_costs(source, is_test, self.options)
        given = self.record["costs"] = {}
        for entry in costs.prices:
            finder.place = entry.place
            found = finder.one(entry.name, "costs")
            if finder.names[found] in given:
                raise InputError(f"{quoted(entry.name)} is given a cost twice", place=entry.place)
            given[finder.names[found]] = show_exact(entry.amount)
            for index in names.groups[found]:
                if entry.amount != INFINITY and (queries[index].answer_costs or queries[index].target_costs):
                    name = quoted(queries[index].name)
                    cause = f"{option('costs')} cannot reprice {name}, which has prices by answer or by target"
                    raise UnsupportedError(cause, place=self.instance.name)
                self.prices[index] = dict(SWITCHED_OFF, cost=entry.amount)
            if isinstance(entry.amount, Fraction):
                self._price_test(names.test_names[found], entry.amount)
        for entry in costs.prices:
            if entry.amount != INFINITY:
                self._refuse_part_of_priced_test(names, entry.name, entry.place)
        finder.place = self.instance.name
        unpriced = [names.test_of_query[index] for index in range(len(queries)) if index not in self.prices]
        unpriced = [name for name in unpriced if name not in legend_of(self.instance).repairs]
        but = f", but none for {some(list(dict.fromkeys(unpriced)))}" if unpriced else ""
        priced = {names.test_of_query[index] for index in self.prices}
        self.remarks.append(f"costs for {counted(len(priced), 'test')}{but}{_unread(costs.unused, 'costs')}")
        if costs.unit and "cost_unit" not in self.options:
            self._set_cost_unit(costs.unit)
        for rates in costs.rates:
            self._set_rates(names, rates)
        for name, (cost, tests) in costs.setups.items():
            members = (queries[index].name for test in tests for index in names.queries(test, "costs"))
            self.setups.append(Setup(name, cost, tuple(members)))

    def _set_rates(self, names: QueryNames, entry: RateEntry) -> None:
        false_alarm = read_rate(entry.false_alarm, "false alarms", entry.place)
        miss = read_rate(entry.miss, "misses", entry.place)
        queries = names.queries(entry.name, "rates")
        if not queries or not (false_alarm or miss):
            return
        test = owning_test(self.instance, self.instance.declared_queries[queries[0]].name)
        recorded, rates = self.record.setdefault("rates", {}), [show_exact(false_alarm), show_exact(miss)]
        if test.name not in recorded:
            self.instance = with_rates(self.instance, test, false_alarm, miss, entry.place)
            recorded[test.name] = rates
        elif recorded[test.name] != rates:  # `check` may get the same ones from both the reading and the file of costs
            raise InputError(f"{quoted(test.name)} has other rates already", place=entry.place)

    def _set_cost_unit(self, unit: str) -> None:
        self.record["cost_unit"] = unit
        self.remarks.append(f"costs in {quoted(unit)}")
        self.instance = replace(self.instance, legend=replace(legend_of(self.instance), cost_unit=plain(unit)))

    def _price_test(self, name: str | None, price: Fraction) -> None:
        """Note that the user gave this test its price, so that it is paid once."""
        if name in self.tests:
            self.tests[name] = replace(self.tests[name], price=price)
        elif name is not None:
            query = self.instance.queries[self.instance._query_indices[name]]
            self.tests[name] = Test.of_states(name, query.answers, price)

    def _refuse_part_of_priced_test(self, names: QueryNames, name: str, place: str) -> None:
        found = names.finder.one(name, "costs")
        if names.test_names[found] is None and names.groups[found]:
            test = self.tests[names.test_of_query[names.groups[found][0]]]
            if test.price is not None:
                cause = f"{quoted(test.name)} is paid for once, so its question {quoted(name)} has no price of its own"
                raise UnsupportedError(cause, place=place)

    def _set_varying_prices(self, names: QueryNames, key: str) -> None:
        """Set the prices by answer or by target. `key` is their option."""
        place = f"{self.instance.name}: {key}"
        by_test = expect(as_json_data(self.options.get(key) or {}, place), dict, place)
        for name, given in by_test.items():
            at, found = f"{place}, query {name!r}", names.finder.one(name, key)
            if not names.groups[found]:
                raise InputError(f"{quoted(name)} is not a test", place=place)
            self._refuse_part_of_priced_test(names, name, place)
            test = self.tests.get(names.test_names[found] or "")
            if key == "answer_costs" and test and test.is_cut and test.price is not None:
                cause = f"{quoted(test.name)} is paid for once, so the answers to its questions have no prices"
                raise UnsupportedError(cause, place=place)
            for index in names.groups[found]:
                query = self.instance.declared_queries[index]
                cost = self.prices[index].get("cost", query.cost)
                if key == "answer_costs":
                    answers = query.answers.names
                    prices = {_spelt(answer, answers): price for answer, price in expect(given, dict, at).items()}
                    self.prices[index][key] = read_prices(prices, cost, [(each,) for each in answers], key, at)
                else:
                    self.prices[index][key] = read_prices(given, cost, self.instance.merged_names, key, at)
                    if test and isinstance(cost, Fraction):
                        self._price_test(test.name, cost)
        if by_test:
            self.record[key] = with_exact_numbers(by_test)
            self.remarks.append(f"prices by {key.removesuffix('_costs')} for {some(list(by_test))}")

    def _add_setups(self, names: QueryNames) -> None:
        instance = self.instance
        if "setups" in self.options:
            place = f"{instance.name}: setups"
            members = ([instance.declared_queries[index].name for index in group] for group in names.groups)
            by_name = dict(zip(names.finder.names, members, strict=True))
            self.setups += read_setups(as_json_data(self.options["setups"], place), by_name, place)
        if self.setups:
            self.remarks.append(counted(len(self.setups), "set-up"))
            self.record["setups"] = [write_setup(setup) for setup in self.setups if setup.queries]
            self.instance = with_setups(instance, [*instance.setups, *self.setups], f"{instance.name}: set-ups")

    def _leave_out(self, names: QueryNames) -> None:
        left_out = names.finder.many(self.options.get("without"), "without")
        if left_out:
            self.prices |= {index: SWITCHED_OFF for found in left_out for index in names.groups[found]}
            self.record["without"] = [names.finder.names[found] for found in left_out]
            self.remarks.append(f"without {some(self.record['without'])}")

    def _keep_fitting(self, names: QueryNames, known: Mapping[str, object], concepts: Sequence[int]) -> None:
        """Keep the concepts that fit the known answers."""
        self.record["known"] = {str(name): str(answer) for name, answer in known.items()}
        by_test = {names.test_names[names.finder.one(name, "known")] or name: str(seen) for name, seen in known.items()}
        instance = after_known(self.instance, by_test, concepts)
        self.remarks.append(f"{len(concepts):,} of {counted(len(instance.concepts), 'concept')} fit the known answers")
        if instance.priors and not any(instance.priors[concept] for concept in concepts):
            raise InputError("every concept that fits has a prior of 0", place=f"{instance.name}: {option('known')}")
        self.instance = subclass(instance, concepts)


def _spelt(answer: str, names: Sequence[str]) -> str:
    """Return the name that an answer stands for, or else the answer as it was written."""
    index = find_answer(names, answer)
    return answer if index is None else names[index]


def _unread(columns: Sequence[str], what: str) -> str:
    return f"; {some(columns, 8)} in the file of {what} not used" if columns else ""
