"""SDD's measurements: their units, and the range in which specimens lie according to a summary's statistics."""

from __future__ import annotations

import re
from collections.abc import Sequence
from decimal import ROUND_CEILING, Context, Decimal
from typing import TYPE_CHECKING, NamedTuple

from gicsolve._io.names import tidy
from gicsolve._text.wording import quoted

from .document import Dataset

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

# The symbol and the power of ten of each prefix.
_PREFIXES = {
    "tera": ("T", 12),
    "giga": ("G", 9),
    "mega": ("M", 6),
    "kilo": ("k", 3),
    "hecto": ("h", 2),
    "deca": ("da", 1),
    "noprefix": ("", 0),
    "deci": ("d", -1),
    "centi": ("c", -2),
    "milli": ("m", -3),
    "micro": ("µ", -6),
    "nano": ("n", -9),
    "pico": ("p", -12),
    "femto": ("f", -15),
    "atto": ("a", -18),
}
_POWER_OF_SYMBOL = dict(_PREFIXES.values()) | {"μ": -6, "u": -6}
_METRIC_UNIT = re.compile(r"(?P<prefix>[kdcmµμun]?)[mglLs]\^?(?P<exponent>[23²³]?)")
_EXPONENTS = {"": 1, "2": 2, "²": 2, "3": 3, "³": 3}

# The measures that bound the specimens themselves. A confidence interval is not among them: it bounds only the mean.
_LOWER_ENDS = ("Min", "MinOC", "ObserverEstLower", "UMethLower")
_UPPER_ENDS = ("Max", "MaxOC", "ObserverEstUpper", "UMethUpper")
_CENTRES = (
    "Mean",
    "Median",
    "Mode",
    "HMean",
    "GeoMean",
    "InterqMean",
    "TrimMean",
    "ObserverEstCentral",
    "UMethCentral",
)
_WITHOUT_UNIT = ("N", "CV", "CVC")
DEVIATIONS = 2  # standard deviations each way from the mean, which hold some 95% of the specimens
WIDEST_TAIL = Decimal("0.05")  # the share of specimens that may lie beyond a percentile which counts as an end
_ROUNDING_UP = Context(4, ROUND_CEILING)


class Unit(NamedTuple):
    symbol: str  # with its prefix, as in "mm"
    power: int  # of ten, that the prefix stands for
    exponent: int  # 2 for an area and 3 for a volume, since a cm² holds 100 mm² and not 10

    def shift(self, dataset: Dataset, element: Element, prefix: str | None) -> int:
        """Return the power of ten that turns a number with another prefix, or with none, into this unit."""
        if not prefix or not prefix.strip():
            return 0
        return (_read_prefix(dataset, element, prefix)[1] - self.power) * self.exponent


def _read_prefix(dataset: Dataset, element: Element, word: str) -> tuple[str, int]:
    if word.strip().lower() not in _PREFIXES:
        raise dataset.error(element, f"the prefix {quoted(word)} is not among {', '.join(_PREFIXES)}")
    return _PREFIXES[word.strip().lower()]


def read_unit(dataset: Dataset, character: Element) -> Unit:
    """Return a character's unit. Its prefix is given apart, as the schema asks, or stands in its label."""
    labels = character.findall("MeasurementUnit/Label")
    labels.sort(key=lambda label: label.get("role", "").lower() != "abbrev")
    label = tidy(labels[0].text or "") if labels else ""
    metric = _METRIC_UNIT.fullmatch(label)
    exponent = _EXPONENTS[metric["exponent"]] if metric else 1
    if metric and metric["prefix"]:
        return Unit(label, _POWER_OF_SYMBOL[metric["prefix"]], exponent)
    default = character.findtext("Default/MeasurementUnitPrefix", "").strip()
    symbol, power = _read_prefix(dataset, character, default or "noprefix")
    return Unit(symbol + label if label else "", power, exponent)


class Measure(NamedTuple):
    kind: str  # such as "Min" or "PercLower"
    value: Decimal
    parameter: Decimal | None  # such as the percentage of a percentile


class Summary:
    """The statistics that a description gives for one measurement, in the character's own unit."""

    def __init__(self, dataset: Dataset, entry: Element, unit: Unit):
        shift = unit.shift(dataset, entry, entry.findtext("MeasurementUnitPrefix"))
        self.measures: list[Measure] = []
        for element in (*entry.findall("Measure"), *entry.findall("PMeasure")):
            kind = element.get("type", "")
            value = None if element.get("value") == "NaN" else dataset.number(element, "value")
            if value is None:
                continue
            if kind in ("Var", "VarP"):
                value = value.scaleb(2 * shift)
            elif kind not in _WITHOUT_UNIT:
                value = value.scaleb(shift)
            self.measures.append(Measure(kind, value, dataset.number(element, "par")))
        mean = dataset.number(entry, "value")  # which only a sample should have
        if mean is not None:
            self.measures.append(Measure("Mean", mean.scaleb(shift), None))

    def values(self, *kinds: str) -> list[Decimal]:
        return [measure.value for kind in kinds for measure in self.measures if measure.kind == kind]

    @property
    def centres(self) -> list[Decimal]:
        return self.values(*_CENTRES)

    @property
    def lower_ends(self) -> list[Decimal]:
        return self.values(*_LOWER_ENDS) + self._outer_percentiles("PercLower")

    @property
    def upper_ends(self) -> list[Decimal]:
        return self.values(*_UPPER_ENDS) + self._outer_percentiles("PercUpper")

    @property
    def inner_values(self) -> list[Decimal]:
        """The values that lie within the range, or are given as part of it."""
        return self.values(*_CENTRES, "PercLower", "PercUpper", "SDRangeLower", "SDRangeUpper")

    def _outer_percentiles(self, kind: str) -> list[Decimal]:
        """Return the percentiles that leave few specimens out. The quartiles, say, leave out half of them."""
        outer = []
        for measure in self.measures:
            if measure.kind == kind and measure.parameter is not None:
                # The schema writes the 10th percentile both as 10 and as 0.10.
                share = measure.parameter if measure.parameter < 1 else measure.parameter / 100
                if min(share, 1 - share) <= WIDEST_TAIL:
                    outer.append(measure.value)
        return outer

    def around_mean(self) -> tuple[Decimal, Decimal] | None:
        """Return the range of two standard deviations each way, if the statistics give or imply one above 0."""
        if self.centres:
            mean = self.centres[0]
            deviations = self._deviations(mean)
            if deviations:
                return mean - DEVIATIONS * deviations[0], mean + DEVIATIONS * deviations[0]
        lowers = [measure for measure in self.measures if measure.kind == "SDRangeLower" and measure.parameter]
        for lower, upper in zip(lowers, self.values("SDRangeUpper"), strict=False):
            assert lower.parameter
            mean = (lower.value + upper) / 2
            deviation = _ROUNDING_UP.divide(abs(upper - mean), abs(lower.parameter))
            return mean - DEVIATIONS * deviation, mean + DEVIATIONS * deviation
        return None

    def _deviations(self, mean: Decimal) -> Sequence[Decimal]:
        deviations = self.values("SD", "SDP")
        deviations += [_root(variance) for variance in self.values("Var", "VarP")]
        deviations += [coefficient * abs(mean) for coefficient in self.values("CV", "CVC")]
        deviations += [error * _root(size) for error in self.values("SEMean") for size in self.values("N")]
        return [deviation for deviation in deviations if deviation > 0]


def _root(number: Decimal) -> Decimal:
    return _ROUNDING_UP.plus(abs(number).sqrt())
