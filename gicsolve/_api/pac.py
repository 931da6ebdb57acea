"""The bracket on the (ε, δ)-cost complexity."""

from __future__ import annotations

from .._formats.load import Source, load
from .._measures.pac import PacBracket, pac_bracket
from .._model.errors import InputError
from .._model.exact import Number, read_exact
from .._model.limits import Budget, Limits


def pac(source: Source, *, epsilon: Number, delta: Number, limits: Limits | None = None) -> PacBracket:
    """Bounds on the cost of reaching error ε with a chance of failure of δ, by queries on an unlabelled pool.

    That cost is not computed. The result brackets it, from GPIC(⌈(1 − ε)/ε⌉, δ) of the best subclass found to
    CC(⌈ln(|C|/δ)/ε⌉), and adds the papers' closed forms and passive sample sizes.

    >>> bracket = pac("cube:n=2", epsilon="3/10", delta="3/10")
    >>> print(bracket.lower.value, bracket.lower_bound, bracket.upper_bound, len(bracket.subclass))
    1 2 2 3
    """
    error, failure = read_exact(epsilon, "--epsilon"), read_exact(delta, "--delta")
    for place, value in (("--epsilon", error), ("--delta", failure)):
        if not 0 < value < 1:
            raise InputError(f"{place}: it must be above 0 and below 1, found {value}")
    return pac_bracket(load(source), error, failure, Budget(limits))
