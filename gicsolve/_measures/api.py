"""`measure`: one measure of a class, with its text and its plot."""

from __future__ import annotations

import pkgutil
from collections.abc import Mapping
from fractions import Fraction

from gicsolve._check.header import with_empty_proof
from gicsolve._gic.api import value_lines
from gicsolve._gic.identification import check_engine
from gicsolve._io.load import Source, load
from gicsolve._model.arguments import read_number
from gicsolve._model.distances import Distances
from gicsolve._model.errors import UnsupportedError
from gicsolve._model.exact import Number
from gicsolve._model.files import FilePath, check_outputs
from gicsolve._model.goal import Goal
from gicsolve._model.instance import Instance
from gicsolve._model.limits import Clock, Limits, Stopped
from gicsolve._model.result import Result, unstarted_result
from gicsolve._model.spelling import option
from gicsolve._solve.proof import clock_before_proof
from gicsolve._solve.summary import show_names
from gicsolve._text.curves import Curve, monotone_bounds, plot_curves
from gicsolve._text.plots import check_plot
from gicsolve._text.values import with_decimal

from .catalogue import MEASURES
from .quantities import Quantities, check_measure
from .randomized import check_provable, write_randomized_proof
from .request import WitnessText

MOST_DETAIL_LINES = 16
MOST_RADII = 48  # in a plot
MOST_CONCEPTS_STEPPED = 200  # up to here a plot's radii are the distances that occur, if they are few enough
PARAMETER_HEADINGS = {"radius": "Radius", "tau": "τ", "delta": "δ", "nu": "ν"}  # for these fields of any witness


def measure(
    name: str,
    source: Source,
    *,
    radius: Number | None = None,
    tau: Number | None = None,
    centre: str | None = None,
    delta: Number | None = None,
    goal: Goal | None = None,
    engine: str = "search",
    limits: Limits | None = None,
    plot: FilePath | None = None,
    proof: FilePath | None = None,
) -> Result:
    """Return one measure of the class, with a checked `witness`. Raise UnsupportedError if it does not apply.

    `name` is vc, littlestone, teaching, recursive-teaching, fixed-set, randomized, star, disagreement, splitting,
    testing, covering, packing, budgeted or risk. A measure ignores the options that have no bearing on it.

    Keywords:
        radius: The measure's own length (r, s or ε). By default it is the goal's radius, or else 1/4.
        tau: For splitting and testing: the mass that must split well, by default 0.
        centre: For disagreement and star: the concept at the centre, by default the worst one.
        delta: For budgeted: the share of concepts that it may get wrong.
        goal: For budgeted, the two teaching measures, fixed-set and randomized. The last four take a radius or a δ only
            as a part of the goal.
        engine: "search", or "cpsat" for a second opinion.
        plot: A file to draw disagreement or splitting in, against the radius.
        proof: A file to write a proof of the randomized or the fixed-set cost to.

    >>> result = measure("star", "thresholds:n=7")
    >>> print(result.value, len(result.witness["points"]))
    2 2
    >>> print(measure("splitting", "intervals:n=6", radius="1/3").value)
    1/3
    """
    check_measure(name, radius=radius, delta=delta)
    _check_ways_to_run(name, engine, plot, proof)
    instance = load(source)
    clock = Clock(limits)
    check_outputs(instance._inputs, plot=plot, proof=proof)
    share = clock if plot is None else clock.share(clock.seconds_left / 2)
    quantities = Quantities(instance, goal)
    if proof is not None:
        try:
            problem = quantities.problem(clock)
        except Stopped:
            return with_empty_proof(unstarted_result(name, instance, goal, clock), proof)
        if name == "randomized":
            check_provable(problem)
        share = clock_before_proof(clock)
    if radius is None and goal is not None and "radius" in MEASURES[name].options:
        radius = goal.radius
    arguments = {"radius": radius, "tau": tau, "centre": centre, "delta": delta, "engine": engine, "proof": proof}
    result = quantities.result(name, share, **arguments)
    if proof is not None and name == "randomized":
        write_randomized_proof(problem, result, proof, clock)
    if plot is not None:
        curve = radius_curve(name, instance, clock, tau=0 if tau is None else tau, centre=centre, engine=engine)
        plot_curves(plot, [curve], source=instance.name, x_label="radius r", y_label=MEASURES[name].title)
    return result


def _check_ways_to_run(name: str, engine: str, plot: FilePath | None, proof: FilePath | None) -> None:
    """Refuse an engine, a plot or a proof that the measure does not have."""
    check_engine(engine)
    if engine == "cpsat" and "engine" not in MEASURES[name].options:
        names = ", ".join(other for other, each in MEASURES.items() if "engine" in each.options)
        raise UnsupportedError(f"{name} has no cpsat engine; those that have are {names}", place=option("engine"))
    if plot is not None:
        check_plot(plot)
        if name not in ("disagreement", "splitting"):
            cause = "it draws disagreement or splitting against the radius, and no other measure"
            raise UnsupportedError(cause, place=option("plot"))
    if proof is not None and name not in ("randomized", "fixed-set"):
        cause = f"only randomized and fixed-set have one; `check` takes the witness in any measure's {option('json')}"
        raise UnsupportedError(cause, place=option("proof"))


def radius_curve(
    name: str, instance: Instance, clock: Clock, *, tau: Number, centre: str | None = None, engine: str = "search"
) -> Curve:
    """The disagreement coefficient, which falls as the radius grows, or the splitting index, which rises."""
    distances = _few_distances(instance)
    radii = [Fraction(step, MOST_RADII) for step in range(1, MOST_RADII + 1)]
    if name == "disagreement":
        radii = sorted({Fraction(0), *radii, *([] if distances is None else distances)})
    elif distances is not None:  # the index changes only at a distance between two concepts
        radii = sorted({Fraction(1), *distances})

    def solve(index: int, share: Clock) -> Result:
        return Quantities(instance).result(name, share, radius=radii[index], tau=tau, centre=centre, engine=engine)

    bounds = monotone_bounds(len(radii), solve, clock, rising=name == "splitting")
    if name == "disagreement":
        return Curve(f"θ around {'the worst centre' if centre is None else centre}", radii, bounds)
    label = f"ρ(r, τ = {read_number(tau, 'tau')})"
    if distances is None:
        return Curve(label, radii, bounds)
    return Curve(label, [0, *radii], [bounds[0], *bounds], "pre")


def _few_distances(instance: Instance) -> list[Fraction] | None:
    """The positive distances between concepts, or None if they are too many to find or to plot."""
    between = Distances(instance)
    if between.size > MOST_CONCEPTS_STEPPED:
        return None
    met = {distance for row in between.rows(Clock()) for distance in row.tolist()} - {0}
    return [distance * between.unit for distance in met] if len(met) <= MOST_RADII else None


def measure_lines(result: Result) -> list[str]:
    """A measure's value and its witness as text."""
    entry = MEASURES[result.quantity]
    title = entry.title[0].upper() + entry.title[1:]
    witness = result.witness
    if not witness:
        return value_lines(title, result, [])
    headings = dict(PARAMETER_HEADINGS)
    text = WitnessText()
    if entry.text is not None:
        text = pkgutil.resolve_name(f"gicsolve._measures.{entry.text}")(result, witness)
    elif entry.headings is not None:
        headings |= entry.headings
    else:
        headings |= {key: key.replace("_", " ").capitalize() for key in witness if key not in headings}
    facts = [(heading, _show_field(witness[key])) for key, heading in headings.items() if key in witness]
    lines = value_lines(title, result, [*facts, *text.facts])
    detail = list(text.detail)
    left_out = len(detail) - MOST_DETAIL_LINES
    if left_out > 1:
        detail[MOST_DETAIL_LINES:] = [f"  and {left_out:,} more lines; {option('json')} has the whole witness"]
    return [*lines, "", *detail] if detail else lines


def _show_field(value: object) -> str:
    if isinstance(value, Fraction):
        return with_decimal(value)
    if isinstance(value, Mapping):
        return show_names(f"{key} = {item}" for key, item in value.items())
    return show_names(map(str, value)) if isinstance(value, tuple) else str(value)
