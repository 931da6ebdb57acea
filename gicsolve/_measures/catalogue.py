"""The one list of the measures. A line here puts a measure in `measure`, `report`, claims, sweeps and hunts.

It names their functions and imports none of them, so that `--help` can show the list without loading a solver.
"""

from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import NamedTuple, TypeAlias

from gicsolve._model.exact import INFINITY, Exact

Bounds: TypeAlias = tuple[Exact | int, Exact | int]
# The ways to relabel a class: to permute its points, and to flip the labels at some of them.
RELABELLINGS = ("points", "labels")


def no_bounds(concepts: int, radius: Fraction, tau: Fraction) -> Bounds:
    return 0, INFINITY


def _at_most_log_of_size(concepts: int, radius: Fraction, tau: Fraction) -> Bounds:
    return 0, concepts.bit_length() - 1


def _at_most_inverse_radius(concepts: int, radius: Fraction, tau: Fraction) -> Bounds:
    return 0, 1 / radius if radius else INFINITY


def splitting_bounds(concepts: int, radius: Fraction, tau: Fraction) -> Bounds:
    """Every edge is separated by a mass of r, of which less than τ is exempt (So, Lemma 15)."""
    return (radius - tau) / (1 - tau) if tau < radius < 1 else 0, 1


class Measure(NamedTuple):
    """A measure's line in the list. Only the title and the function are needed."""

    title: str
    # "module:name" in this folder. The function takes a MeasureRequest and returns a Measured; see `request.py`.
    function: str
    # What its value depends on, of "goal", "radius", "tau", "centre", "delta" and "priors". It is given no other.
    # "engine" says that it has a CP-SAT model too, and "proof" that it writes one as it searches.
    options: tuple[str, ...] = ()
    # The RELABELLINGS that cannot change its value. A hunt then examines one class for all that they turn it into.
    same_under: tuple[str, ...] = ()
    # The fields of its witness to show, each with a heading. By default all are shown, unless it has a `text`.
    headings: Mapping[str, str] | None = None
    # "module:name" of a function from its result and witness to a WitnessText, where headings are not enough.
    text: str | None = None
    effort: int = 10  # `report` runs the measures in rising order of this, so the slow ones get the time left
    in_report: bool = True
    plain_bounds: Callable[[int, Fraction, Fraction], Bounds] = no_bounds  # for when there is no time to run it


MEASURES = {
    "vc": Measure(
        "VC dimension", "dimensions:vc_dimension", (), RELABELLINGS,
        headings={"points": "Shattered points"}, effort=5, plain_bounds=_at_most_log_of_size,
    ),
    "littlestone": Measure(
        "Littlestone dimension", "dimensions:littlestone_dimension", (), RELABELLINGS,
        text="dimensions:mistake_tree_text", effort=4,
    ),
    "teaching": Measure(
        "teaching cost", "teaching:teaching_cost", ("goal", "engine"), RELABELLINGS,
        text="teaching:teaching_text", effort=6,
    ),
    "recursive-teaching": Measure(
        "recursive teaching dimension", "teaching:recursive_teaching_dimension", ("goal", "engine"), RELABELLINGS,
        headings={"order": "Order of teaching", "hardest_subclass": "Hardest subclass"}, effort=7,
    ),
    "fixed-set": Measure(
        "fixed-set cost", "fixed_set:fixed_set_cost", ("goal", "engine", "proof"), RELABELLINGS,
        text="fixed_set:outcomes_text", effort=12,
    ),
    "randomized": Measure(
        "randomized cost", "randomized:randomized_cost", ("goal",), RELABELLINGS,
        text="randomized:lottery_text", in_report=False,
    ),
    "star": Measure(
        "star number", "dimensions:star_number", ("centre", "engine"), RELABELLINGS,
        headings={"centre": "Centre", "points": "Points", "concepts": "Rays, in that order"}, effort=8,
    ),
    "disagreement": Measure(
        "disagreement coefficient", "metric:disagreement_coefficient", ("radius", "centre"), RELABELLINGS,
        text="metric:disagreement_text", effort=3, plain_bounds=_at_most_inverse_radius,
    ),
    "splitting": Measure(
        "splitting index", "splitting.index:splitting_index", ("radius", "tau", "engine"), RELABELLINGS,
        text="splitting.index:edges_text", effort=13, plain_bounds=splitting_bounds,
    ),
    "testing": Measure(
        "testing index", "splitting.index:index_under_noise", ("radius", "tau", "engine"), RELABELLINGS,
        text="splitting.index:edges_text", effort=2,
    ),
    "covering": Measure(
        "covering number", "metric:covering_number", ("radius", "engine"), RELABELLINGS,
        headings={"concepts": "Cover"}, effort=10,
    ),
    "packing": Measure(
        "packing number", "metric:packing_number", ("radius",), RELABELLINGS,
        headings={"concepts": "Packing"}, effort=11,
    ),
    "budgeted": Measure(
        "budgeted cost", "budgeted:budgeted_cost", ("goal", "delta"), RELABELLINGS,
        text="budgeted:budgeted_text", effort=9,
    ),
    "risk": Measure(
        "least risk ν", "risk:least_risk", (), RELABELLINGS,
        text="risk:risks_text", effort=1,
    ),
}  # fmt: skip
