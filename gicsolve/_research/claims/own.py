"""What users bring of their own to an expression: functions of an instance, policies, and a family's parameters."""

from __future__ import annotations

import inspect
import math
from collections.abc import Callable, Iterable, Mapping
from fractions import Fraction
from numbers import Real
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from gicsolve._model.errors import GicsolveError, InputError, reason
from gicsolve._model.exact import INFINITY, Exact, read_exact
from gicsolve._model.instance import Instance
from gicsolve._model.queries import Query
from gicsolve._policies.policy import Policy
from gicsolve._research.arguments import named_items

Learners: TypeAlias = Policy | Iterable[Policy] | Mapping[str, Policy]


class OwnQuantity(NamedTuple):
    """A user's function of an instance; or a policy, which stands for its worst case."""

    function: Callable[..., Any]
    is_policy: bool = False

    def call(self, instance: Instance, offered: Mapping[str, object]) -> Any:
        """Call the function on the instance, with those of the `offered` keywords that it names."""
        keywords = list(inspect.signature(self.function).parameters)[1:]
        return self.function(instance, **{name: offered[name] for name in keywords if name in offered})


def read_learners(learners: Learners | None) -> dict[str, OwnQuantity]:
    """The user's policies, by the names under which expressions may use them."""
    own: dict[str, OwnQuantity] = {}
    if learners is None:
        return own
    for name, policy in named_items(learners, "learners"):
        if name is None or not callable(policy):
            raise InputError(f"expected a policy, which is a function; found {policy!r:.60}", place="learners")
        if name in own and own[name].function is not policy:
            raise InputError(f"two are named {name!r}", place="learners")
        own[name] = OwnQuantity(policy, is_policy=True)
    return own


def read_value(value: object) -> Exact | bool:
    """Read what a user's function returned. A float that is not whole stays a float, as it may have been rounded."""
    if isinstance(value, bool | np.bool_):
        return bool(value)
    if isinstance(value, float | np.floating) and not math.isnan(value):
        return Fraction(int(value)) if value.is_integer() else float(value)
    if not isinstance(value, Real):
        cause = f"it returned {value!r:.60}; expected a number, a bool, or a result with bounds"
        if isinstance(value, str | tuple | Query):
            cause += "; a policy goes in `learners`"
        raise InputError(cause, place="its value")
    return read_exact(value, "its value")


def shown_parameter(value: object) -> Exact | str:
    """A family's parameter as a row holds it: a number as it was written, and anything else as text."""
    if isinstance(value, Real) and not isinstance(value, bool):
        return INFINITY if value == INFINITY else read_exact(value, "parameters")
    return str(getattr(value, "__name__", value))


def own_failure(error: Exception, place: str) -> str:
    """Say what went wrong in a user's function, on the instance `place`."""
    if isinstance(error, GicsolveError):
        return reason(error, place)
    return f"{type(error).__name__}: {error}".removesuffix(": ")
