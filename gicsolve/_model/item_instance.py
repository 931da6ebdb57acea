"""The instance of a game on items. It lists its queries only when something reads them.

A strategy asks few of a game's queries. `asking` makes an ordinary instance of just those, under the names that they
have in the list. A plan is replayed there, so that every output takes it as it takes any other.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import fields, replace
from fractions import Fraction
from typing import Any

from .equal_concepts import group_equal
from .errors import TooLarge, Unlisted
from .goal import Goal
from .instance import Instance, subclass
from .items import COUNTLESS, ItemGame, Sets
from .queries import Explicit, Membership
from .sizes import check_size

_FROM_THE_LIST = ("points", "labels", "masses", "rules")


class ItemInstance(Instance):
    """An instance with a `game`. Reading its points, labels or rules makes the list, or raises Unlisted.

    A changed copy, as `dataclasses.replace` makes, is an ordinary instance with that list. So no change can be lost on
    a search that reads the game.
    """

    game: ItemGame

    def __new__(cls, **parts: Any) -> Instance:  # type: ignore[misc]
        return Instance(**parts)

    @staticmethod
    def of(concepts: Instance, game: ItemGame) -> ItemInstance:
        """Return the game's instance. `concepts` is an instance with no queries, which has the names and classes."""
        return _restore(_parts(concepts) | {"game": game})

    def __reduce__(self) -> tuple[Any, ...]:
        return _restore, (_parts(self) | {"game": self.game},)

    def __getattr__(self, name: str) -> Any:
        if name not in _FROM_THE_LIST:
            raise AttributeError(f"'Instance' object has no attribute {name!r}")
        if name != "rules" and not self.game.asks_subsets:
            return ()
        return getattr(self.listed(), name)

    def __eq__(self, other: object) -> bool:
        if isinstance(other, ItemInstance):
            return self.game == other.game and self.asking([]) == other.asking([])
        return isinstance(other, Instance) and self.can_be_listed and self.listed() == other

    def __repr__(self) -> str:
        return f"<Instance {self.name!r}: {len(self.concepts)} concepts, {self.shown_query_count('')} queries>"

    def shown_query_count(self, separator: str = ",") -> str:
        count = self.game.query_count
        return "over 10^15" if count == COUNTLESS else f"{count:{separator}}"

    @property
    def can_be_listed(self) -> bool:
        try:
            check_size(len(self.concepts), self.game.query_count, self.name)
        except TooLarge:
            return False
        return True

    def listed(self) -> Instance:
        """Return the ordinary instance with every query, which is made only once.

        Where a query is a subset, it is a point too, with its answers as labels. That needs concepts whose labels
        differ, as those with equal labels are one.
        """
        if "_listed" in vars(self):
            return vars(self)["_listed"]  # type: ignore[no-any-return]
        if not self.can_be_listed:
            cause = f"this needs a list of its {self.shown_query_count()} queries, which is too large for this machine"
            raise Unlisted(cause, place=self.name)
        game, queries = self.game, self.game.all_queries()
        labels = tuple(game.answers_to(queries)) if game.asks_subsets else ()
        if labels and not group_equal(labels, self.classes, singles=False):
            listed = self._with(
                points=tuple(map(game.name_of, queries)),
                labels=labels,
                masses=(Fraction(1, len(queries)),) * len(queries),
                rules=(Membership(tuple(map(self._price, queries))),),
            )
        else:
            listed = self.asking(queries)
        vars(self)["_listed"] = listed
        return listed

    def asking(self, queries: Sequence[Sets]) -> Instance:
        """Return the ordinary instance with only these queries, which must be distinct and allowed."""
        check_size(len(self.concepts), len(queries), self.name)
        pairs = zip(queries, self.game.answers_to(queries), strict=True)
        rules = tuple(Explicit(self.game.name_of(sets), self._price(sets), answers) for sets, answers in pairs)
        return self._with(points=(), labels=(), masses=(), rules=rules)

    def asking_by_name(self, names: Iterable[str]) -> Instance:
        """Return the ordinary instance with only the queries of these names. Raises InputError at an unknown one."""
        return self.asking([self.game.query_named(name) for name in dict.fromkeys(names)])

    def among(self, concepts: Sequence[int]) -> ItemInstance:
        """Return the same game on these concepts alone, numbered afresh."""
        game = replace(self.game, values=tuple(self.game.values[concept] for concept in concepts))
        return ItemInstance.of(subclass(self.asking([]), concepts), game)

    def _with(self, **parts: Any) -> Instance:
        return Instance(**_parts(self), **parts)

    def _price(self, sets: Sets) -> Fraction:
        price = self.game.price_of(sets)
        assert price is not None
        return price


def _parts(instance: Instance) -> dict[str, Any]:
    """Return the fields that do not depend on the queries."""
    return {each.name: getattr(instance, each.name) for each in fields(Instance) if each.name not in _FROM_THE_LIST}


def _restore(parts: dict[str, Any]) -> ItemInstance:
    instance = object.__new__(ItemInstance)
    vars(instance).update(parts)
    return instance


def with_list(instance: Instance, needer: str) -> Instance:
    """Return an instance that lists its queries, or refuse `needer`, which is a command or an option."""
    if not isinstance(instance, ItemInstance):
        return instance
    try:
        return instance.listed()
    except Unlisted as error:
        raise error.named(needer) from None


def needs_no_list(goal: Goal) -> bool:
    """Whether a goal, with its kind filled in, is one that the search and the checker take on a game's own tables."""
    return goal.kind in ("concept", "class") and not goal.allow_ambiguous
