"""How many flips tell two coins apart (So, "Active Learning with Noise", §3.3.3).

The coin is one of the two with equal chance. With n flips the best test errs with probability (1 − TV)/2, where TV
is the total variation between the two binomial distributions (Lemma 21). That error never rises with n.

So asks for more: an error of at most δ with either coin. That *minimax* test may toss a coin of its own at one count.
"""

from __future__ import annotations

import math
from bisect import bisect_left
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cache
from typing import Any

from gicsolve._model.arguments import read_chance
from gicsolve._model.errors import InputError
from gicsolve._model.exact import INFINITY, Exact, Number, read_exact
from gicsolve._model.limits import Clock, Limits, Status, Stopped
from gicsolve._model.reals import intervals, is_infinite, ln, real, sqrt
from gicsolve._model.records import RunRecord
from gicsolve._text.columns import columns
from gicsolve._text.terminal import why_stopped
from gicsolve._text.values import show_span

from .information import coin_divergence, labels_for, least_labels

MAX_FLIPS = 10**9
BITS = 192  # of the interval arithmetic. A comparison that it cannot settle is made in fractions.
TAIL_BITS = 80  # a tail is summed until the rest is this many bits below its first term


@dataclass(frozen=True, kw_only=True)
class CoinBound(RunRecord):
    """`value` is the least number of flips with which a test's error, averaged over the coins, is at most δ.

    That test names the coin with more heads if it sees at least `threshold` heads, and errs with probability `error`.
    `minimax` is the least number with which a test errs at most δ with either coin; it is None if a limit came first.
    `le_cam` is the lower bound of Le Cam's method, and `hoeffding` the upper bound of Hoeffding's inequality.
    """

    quantity = "coin_flips"

    status: Status
    value: Exact | None
    lower_bound: Exact
    upper_bound: Exact
    coins: tuple[Fraction, Fraction]
    delta: Fraction
    threshold: int | None
    error: float | None
    minimax: Exact | None
    le_cam: Exact
    hoeffding: Exact
    seconds: float = field(compare=False, repr=False)

    def __str__(self) -> str:
        return coins_text(self)


def coin_bound(p: Number, q: Number, *, delta: Number, limits: Limits | None = None) -> CoinBound:
    """The exact number of flips that tell a coin with chance `p` of heads from one with `q`, erring at most `delta`.

    >>> result = coin_bound("2/5", "3/5", delta="1/20")
    >>> print(result.le_cam, result.value, result.minimax, result.hoeffding)
    33 67 67 150
    """
    first, second = (read_exact(value, "a coin") for value in (p, q))
    if not (0 <= first <= 1 and 0 <= second <= 1):
        raise InputError(f"a coin's chance of heads is from 0 to 1, found {p} and {q}", place="p and q")
    return flips_needed(first, second, read_chance(delta, "delta"), Clock(limits))


def threshold(p: Fraction, q: Fraction, flips: int) -> int:
    """The fewest heads at which coin q, above p, is at least as likely as p."""
    if p == 0:
        return 1
    if q == 1:
        return max(flips, 1)
    head = ln(q) - ln(p)  # the evidence for q of one head
    tail = ln(1 - p) - ln(1 - q)  # and against it, of one tail
    heads = max(int(float(flips * tail / (head + tail))) - 1, 0)
    while heads * head < (flips - heads) * tail:
        heads += 1
    return heads


def upper_tail(chance: Fraction, flips: int, least: int) -> Fraction:
    """P(at least `least` heads), exactly."""
    heads, total = chance.as_integer_ratio()
    ways = (math.comb(flips, k) * heads**k * (total - heads) ** (flips - k) for k in range(max(least, 0), flips + 1))
    return Fraction(sum(ways), total**flips)


def _enclose_tail(chance: Fraction, flips: int, least: int) -> Any:
    """An interval that holds `upper_tail`, for `least` near the mean or above it. It takes about √flips steps."""
    context = intervals(BITS)
    if chance in (0, 1) or not 0 < least <= flips:
        return context.mpf(1 if least <= chance * flips else 0)
    heads, total = chance.as_integer_ratio()
    log_ways = context.loggamma(flips + 1) - context.loggamma(least + 1) - context.loggamma(flips - least + 1)
    log_first = log_ways + least * context.ln(heads) + (flips - least) * context.ln(total - heads)
    # The terms over the first, in fixed point: rounded down for the low end, and up for the high end.
    one = 1 << BITS
    low = high = low_sum = high_sum = one
    for k in range(least, flips):
        top = (flips - k) * heads  # the next term is this one times top/bottom
        bottom = (k + 1) * (total - heads)
        if top < bottom:
            rest = high * top // (bottom - top) + 1  # the ratios fall, so a geometric series bounds the rest
            if rest < one >> TAIL_BITS:
                high_sum += rest
                break
        low = low * top // bottom
        high = high * top // bottom + 1
        low_sum += low
        high_sum += high
    return context.exp(log_first - flips * context.ln(total)) * context.mpf([low_sum, high_sum]) / one


def _enclose_error(p: Fraction, q: Fraction, flips: int) -> Any:
    """An interval that holds the best test's error with so many flips."""
    least = threshold(p, q, flips)
    return (_enclose_tail(p, flips, least) + _enclose_tail(1 - q, flips, flips - least + 1)) / 2


def _suffices(p: Fraction, q: Fraction, flips: int, delta: Fraction) -> bool:
    """Whether the best test errs at most δ with so many flips: by intervals, or near a tie in fractions."""
    margin = _enclose_error(p, q, flips) * delta.denominator - delta.numerator
    if margin.a > 0 or margin.b < 0:
        return bool(margin.b < 0)
    least = threshold(p, q, flips)
    return upper_tail(p, flips, least) + 1 - upper_tail(q, flips, least) <= 2 * delta


def _margin_for_both(
    tail: Callable[[Fraction, int], Any], p: Fraction, q: Fraction, flips: int, k: int, delta: Fraction
) -> Any:
    """A number that is at most 0 if the line through the errors of the tests at k − 1 and k heads is below (δ, δ)."""
    with_p, with_p_before = tail(p, k), tail(p, k - 1)
    with_q, with_q_before = tail(1 - q, flips - k + 1), tail(1 - q, flips - k + 2)
    crossing = with_p_before * with_q - with_p * with_q_before
    spread = with_p_before - with_p + with_q - with_q_before
    return crossing * delta.denominator - spread * delta.numerator


def _suffices_for_both(p: Fraction, q: Fraction, flips: int, delta: Fraction) -> bool:
    """Whether some test errs at most δ with either coin.

    By Neyman and Pearson's lemma, the best pairs of errors are those of the tests "at least k heads", and the lines
    between neighbours. They form a convex curve, so only the line on which the two errors become equal matters.
    """

    @cache
    def enclosed(chance: Fraction, least: int) -> Any:
        return _enclose_tail(chance, flips, least)

    def exact(chance: Fraction, least: int) -> Fraction:
        return upper_tail(chance, flips, least)

    def imbalance(k: int) -> Any:
        return enclosed(p, k) - enclosed(1 - q, flips - k + 1)

    # The two errors become equal between these two thresholds.
    first = last = min(threshold(p, q, flips), flips + 1)
    while first > 0 and imbalance(first).a <= 0:
        first -= 1
    while last <= flips and imbalance(last).b >= 0:
        last += 1
    for k in range(first + 1, last + 1):
        margin = _margin_for_both(enclosed, p, q, flips, k, delta)
        if margin.a > 0 or (margin.b > 0 and _margin_for_both(exact, p, q, flips, k, delta) > 0):
            return False
    return True


def _minimax_flips(p: Fraction, q: Fraction, delta: Fraction, at_least: int, clock: Clock) -> int:
    """The fewest flips with which a test errs at most δ with either coin. Raises Stopped.

    That is seldom far above the number for the average error, `at_least`. So the steps start there, and double.
    """

    def suffices(flips: int) -> bool:
        clock.step()
        return _suffices_for_both(p, q, flips, delta)

    too_few = at_least - 1
    stride = 1
    while not suffices(too_few + stride):
        too_few += stride
        stride *= 2
    return bisect_left(range(too_few + stride), True, lo=too_few + 1, key=suffices)


def _le_cam_flips(p: Fraction, q: Fraction, delta: Fraction) -> int:
    """A lower bound for the average error, and so for the minimax too.

    `least_labels` asks for an error of δ in each world. If only the mean of the two is δ, then by convexity it still
    holds for the mean of the two divergences. Pinsker's inequality holds for each, which helps where one is infinite.
    """
    both = coin_divergence(p, q), coin_divergence(q, p)
    mean = INFINITY if any(map(is_infinite, both)) else (both[0] + both[1]) / 2
    by_pinsker = (labels_for(real(2 * (1 - 2 * delta) ** 2), each) for each in both)
    return max(least_labels(mean, 1, delta), *by_pinsker)


def flips_needed(first: Fraction, second: Fraction, delta: Fraction, clock: Clock) -> CoinBound:
    """Find the least number of flips by bisection. At a limit, return the bounds reached."""
    p, q = sorted((first, second))
    lower_bound: Exact = Fraction(0) if 2 * delta >= 1 else INFINITY  # for a blind guess, or for equal coins
    le_cam = hoeffding = upper_bound = lower_bound
    minimax: Exact | None = lower_bound
    least_heads = error = None
    if p < q and 2 * delta < 1:
        le_cam = Fraction(_le_cam_flips(p, q, delta))
        hoeffding = Fraction(math.ceil(2 * ln(1 / delta) / (q - p) ** 2))
        # The best test errs with probability at most half the Bhattacharyya coefficient, 1 − h², to the n-th power.
        high = math.ceil(ln(1 / (2 * delta)) / (1 - sqrt(p * q) - sqrt((1 - p) * (1 - q))))
        if high > MAX_FLIPS:
            raise InputError(f"these coins may need more than {MAX_FLIPS:,} flips, which is the limit", place="p and q")
        low = 1
        minimax = None
        with suppress(Stopped):
            while low < high:
                clock.step()
                middle = (low + high) // 2
                if _suffices(p, q, middle, delta):
                    high = middle
                else:
                    low = middle + 1
            minimax = Fraction(_minimax_flips(p, q, delta, low, clock))
        lower_bound, upper_bound = Fraction(low), Fraction(high)
        least_heads = threshold(p, q, high)
        error = float(_enclose_error(p, q, high).a)
    return CoinBound(
        **clock.ending(complete=minimax is not None),
        value=lower_bound if lower_bound == upper_bound else None,
        lower_bound=lower_bound,
        upper_bound=upper_bound,
        coins=(first, second),
        delta=delta,
        threshold=least_heads,
        error=error,
        minimax=minimax,
        le_cam=le_cam,
        hoeffding=hoeffding,
        seconds=clock.seconds,
    )


def coins_text(bound: CoinBound) -> str:
    needed = show_span(bound.lower_bound, bound.upper_bound)
    rows = [("flips needed", needed if bound.value is not None else f"{needed} ({why_stopped(bound.stopped_by)})")]
    if bound.threshold is not None:
        test = f"say {max(bound.coins)} at {bound.threshold} heads or more; it errs with probability {bound.error:.4g}"
        minimax = f"{bound.minimax}, for an error of at most {bound.delta} with either coin"
        rows += [
            ("best test", test),
            ("minimax", why_stopped(bound.stopped_by) if bound.minimax is None else minimax),
            ("Le Cam", f"at least {bound.le_cam}"),
            ("Hoeffding", f"at most {bound.hoeffding}"),
        ]
    head = "Coins {} and {}, error at most {}".format(*bound.coins, bound.delta)
    return "\n".join([head, *columns(rows, indent="  ")])
