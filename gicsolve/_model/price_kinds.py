"""The kinds of price that go beyond one cost a query, and the quantities that are not defined under them."""

from __future__ import annotations

from .errors import UnsupportedError
from .instance import Instance
from .spelling import option

BY_ANSWER, BY_TARGET, SETUPS = "prices by answer", "prices by target", "set-ups"

# Each quantity's title, and the kinds under which it is not defined. An oracle is no concept, and a concept on a pool
# stands for many, so neither has a target's price.
_UNDEFINED = {
    "gic": ("GIC", [BY_TARGET]),
    "teaching": ("the teaching cost", [BY_TARGET]),
    "recursive-teaching": ("the recursive teaching dimension", [BY_TARGET]),
    "fixed-set": ("the fixed-set cost", [BY_TARGET]),
    "budgeted": ("the budgeted cost", [BY_ANSWER, BY_TARGET, SETUPS]),
    "error": ("a strategy with a chance of error", [BY_ANSWER, BY_TARGET]),
    "pool": ("the cost on a pool", [BY_TARGET]),
}


def price_kinds(instance: Instance) -> set[str]:
    """Return the kinds of price that the instance has. There are none if each query has just one cost."""
    found = {
        BY_ANSWER: any(getattr(rule, "answer_costs", None) for rule in instance.rules),
        BY_TARGET: any(getattr(rule, "target_costs", None) for rule in instance.rules),
        SETUPS: any(setup.cost for setup in instance.setups),
    }
    return {kind for kind, is_there in found.items() if is_there}


def kind_in_words(kind: str, instance: Instance) -> str:
    """Name a kind of price in a refusal, with the option that brought it in if the user gave no such price."""
    if kind == BY_ANSWER and instance.legend and instance.legend.repairs:
        return f"{kind}, which {option('replace_column')} brings"
    return kind


def check_prices(instance: Instance, quantity: str) -> None:
    """Refuse a quantity that is not defined under the instance's prices."""
    title, kinds = _UNDEFINED.get(quantity, ("", []))
    for kind in kinds:
        if kind in price_kinds(instance):
            raise UnsupportedError(f"{title} is not defined under {kind_in_words(kind, instance)}", place=instance.name)
