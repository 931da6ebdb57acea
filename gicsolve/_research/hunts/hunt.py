"""`hunt`, the record that it returns, and that record as text."""

from __future__ import annotations

import json
import textwrap
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from gicsolve._io.export import export
from gicsolve._io.instance_file.read import read_instance
from gicsolve._model.arguments import read_count, read_seed
from gicsolve._model.errors import InternalError, UnsupportedError
from gicsolve._model.exact import Exact, show_exact
from gicsolve._model.files import FilePath, check_outputs
from gicsolve._model.instance import Instance
from gicsolve._model.limits import Clock, Limits, Status
from gicsolve._model.reals import plain_number
from gicsolve._model.records import RunRecord
from gicsolve._model.spelling import option
from gicsolve._research.claims.claim import Claim
from gicsolve._research.claims.own import Learners, read_learners
from gicsolve._research.claims.scope import DEFINITIONS, TermValue
from gicsolve._research.claims.truth import NoValue, Truth
from gicsolve._text.terminal import stop_lines
from gicsolve._text.values import show_number
from gicsolve._text.wording import counted

from .examine import Examiner, Find, HuntTarget
from .jobs import make_plan, run_hunt
from .variation import read_variation

MOST_POINTS = 24
MOST_CONCEPTS = 4096
MOST_STEPS = 10**12
SEARCH_SHARE = 0.95  # of the time limit; the rest is for shrinking


def hunt(
    claim: str | Claim,
    *,
    points: int = 4,
    concepts: int = 64,
    vary: str | Iterable[str] = (),
    most_price: int | None = None,
    exhaustive: bool = False,
    steps: int = 20_000,
    seed: int = 0,
    learners: Learners | None = None,
    relabellings: str | Iterable[str] | None = None,
    output: FilePath | None = None,
    save: FilePath | None = None,
    scheduler: str | None = None,
    limits: Limits | None = None,
) -> Hunt:
    """Look for a class that breaks `claim`, such as "cc <= gic + 1", or that maximises it if it is no comparison.

    `claim` is an expression or a `Claim`. The classes have 0/1 labels and unit membership queries. All of them are
    examined while they number a few thousand, and larger ones by a local search. The class found is shrunk.

    Keywords:
        points, concepts: The most that a class may have.
        vary: Any of "prices", "answer-prices", "setups" and "priors", to search over those too.
        most_price: The greatest price or prior to try, by default 4.
        exhaustive: Examine every class, far beyond a few thousand.
        steps: How many classes the local search examines on each number of points.
        seed: The seed of the local search.
        learners: Your own policies, which the expression may name.
        relabellings: With your own code: "points" if their order makes no difference, and "labels" if flipping them
            makes none. Classes that differ only so are then examined once.
        output: An instance file to write the class to.
        save: A file that keeps the work as it is done. A later call goes on from there.
        scheduler: The address of a Dask cluster to run on.
        limits: The time limit is for the whole hunt, and `threads` counts processes.

    >>> found = hunt("cc <= gic", points=4, limits=Limits(threads=1))
    >>> print(found.outcome, len(found.instance.concepts), found.quantities["cc"], found.quantities["gic"])
    counterexample 5 3 2
    """
    target = HuntTarget(claim, read_learners(learners))
    variation = read_variation(vary, most_price)
    if "priors" in variation.kinds and not target.may_read_priors:
        readers = [name for name, definition in DEFINITIONS.items() if "priors" in definition.options]
        raise UnsupportedError(f"only {', '.join(readers)} and your own code depend on priors", place=option("vary"))
    points = read_count(points, "points", 1, MOST_POINTS)
    concepts = min(read_count(concepts, "concepts", 1, MOST_CONCEPTS), 1 << points)
    steps = read_count(steps, "steps", 0, MOST_STEPS)
    group = target.relabellings(relabellings)
    plan = make_plan(points, concepts, group, variation, exhaustive=exhaustive, steps=steps, seed=read_seed(seed))
    check_outputs(output=output, save=save)
    clock = Clock(limits)
    searching = clock.share(SEARCH_SHARE * clock.seconds_left)
    progress = run_hunt(target, plan, searching, scheduler, save)
    examiner = progress.examiner
    findings = examiner.findings
    if findings.examined and findings.without_value.total() == findings.examined and not searching.expired:
        raise UnsupportedError(
            f"it has no value on any class: {next(iter(findings.without_value))}", place=repr(target.text)
        )

    # Shrinking only improves what has been found, so it may go on for a moment past a limit.
    examiner.clock = clock.with_grace(count_nodes=False)
    examiner.clock.threads = 1  # the classes are too small for more
    minimal = examiner.shrink()
    instance = None
    quantities = {}
    if findings.best is not None:
        read = findings.best.quantities
        quantities = {term: each.lower_bound for term, each in read.items() if each.lower_bound is not None}
        instance = _checked_instance(examiner, findings.best)
        if output is not None:
            export(instance, output)
    if examiner.refuted:
        outcome = "counterexample"
    elif progress.covered < points:
        outcome = "open"
    else:
        outcome = "holds" if target.is_claim else "maximum"
    if clock.stopped_by is None and plan.listed_points < points:
        clock.note("steps")
    return Hunt(
        expression=target.text,
        **clock.ending(complete=outcome != "open"),
        outcome=outcome,
        value=None if isinstance(examiner.best_value, Truth | None) else plain_number(examiner.best_value),
        instance=instance,
        quantities=quantities,
        minimal=minimal,
        exhaustive=progress.covered == points,
        exhaustive_points=progress.covered,
        relabellings=plan.group.names,
        points=points,
        concepts=concepts,
        seed=seed,
        examined=findings.examined,
        skipped=findings.without_value,
        undecided=findings.undecided,
        vary=variation.kinds,
        most_price=variation.most if variation.kinds else None,
        resumed=progress.resumed,
        seconds=clock.seconds,
    )


def _checked_instance(examiner: Examiner, find: Find) -> Instance:
    """The class as its file will be read, once its quantities have come out again there, as far as time allows."""
    role = "A counterexample to" if examiner.refuted else "The best class that a hunt found for"
    description = f"{role} {examiner.target.text}"
    if find.quantities:
        description += ": " + ", ".join(f"{term} = {value.lower_bound}" for term, value in find.quantities.items())
    described = replace(find.small.instance(), description=f"{description}.")
    instance = read_instance(export(described).encode(), "counterexample" if examiner.refuted else "best class")
    again: dict[str, TermValue] = {}
    with suppress(NoValue):
        examiner.target.evaluate(instance, again, examiner.clock)
    for term, value in again.items():
        if value.status == "optimal" and value.lower_bound != find.quantities[term].lower_bound:
            raise InternalError(f"{term} of the class found did not come out again", place=instance.name)
    return instance


@dataclass(frozen=True, kw_only=True)
class Hunt(RunRecord):
    """What a hunt found, and how much it covered.

    Attributes:
        outcome: "counterexample", "holds", "maximum", or "open" if nothing was proved.
        instance: The counterexample, or the best class met.
        value: The expression's value on that class.
        quantities: The quantities that the expression read on it.
        minimal: Whether no single point or concept can be dropped from it.
        points, concepts, vary, most_price, relabellings: What was searched.
        exhaustive_points: Every class on up to this many points was decided.
        exhaustive: Whether that covers all the `points`.
        examined: The number of classes tried.
        skipped: How many of them gave the expression no value, by reason.
        undecided: How many could not be settled.
        resumed: How many came from the hunt file.
    """

    quantity = "hunt"

    expression: str
    status: Status
    outcome: str
    value: Exact | None
    instance: Instance | None
    quantities: Mapping[str, Exact]
    minimal: bool = field(repr=False)
    exhaustive: bool
    exhaustive_points: int = field(repr=False)
    relabellings: tuple[str, ...] = field(repr=False)
    points: int = field(repr=False)
    concepts: int = field(repr=False)
    seed: int = field(repr=False)
    examined: int
    skipped: Mapping[str, int] = field(repr=False)
    undecided: int = field(repr=False)
    vary: tuple[str, ...] = field(default=(), repr=False)
    most_price: int | None = field(default=None, repr=False)
    resumed: int = field(default=0, compare=False, repr=False)
    seconds: float = field(compare=False, repr=False)

    def __str__(self) -> str:
        return "\n".join(hunt_lines(self))

    def to_json(self) -> dict[str, Any]:
        return super().to_json() | {"instance": None if self.instance is None else json.loads(export(self.instance))}


_UP_TO = {
    ("points", "labels"): ", up to relabelling",
    ("labels",): ", up to flipping labels",
    ("points",): ", up to the order of the points",
    (): "",
}


def hunt_lines(result: Hunt) -> list[str]:
    """What a hunt found, and how far it looked."""
    lines = [_headline(result)]
    instance = result.instance
    if instance is not None:
        size = f"{counted(len(instance.concepts), 'concept')} on {counted(len(instance.points), 'point')}"
        minimal = ", from which no one point or concept can go" if result.minimal else ""
        lines.append(f"  {size}{minimal}:")
        lines += textwrap.wrap(" ".join(instance.concepts), 100, initial_indent="    ", subsequent_indent="    ")
        lines += _prices(instance, result.vary)
        if result.quantities:
            lines.append("  " + ", ".join(f"{key} = {_show(value)}" for key, value in result.quantities.items()))
    lines.append(_coverage(result))
    if result.vary:
        lines.append(f"Varied {', '.join(result.vary)}, in whole numbers up to {result.most_price}.")
    if result.resumed:
        lines.append(f"Resumed {counted(result.resumed, 'class')} from the hunt file.")
    lines += [f"Skipped {counted(count, 'class')}: {reason}." for reason, count in result.skipped.items()]
    if result.undecided:
        lines.append(f"Could not decide {counted(result.undecided, 'class')} exactly.")
    return lines + stop_lines(result)


def _show(value: Exact) -> str:
    return show_number(value) if isinstance(value, float) else show_exact(value)


def _prices(instance: Instance, vary: Sequence[str]) -> list[str]:
    """The lines that give the class's prices, set-ups and priors, where those were varied."""
    lines = []
    if "answer-prices" in vary:
        pairs = (query.answer_costs if query.answer_costs else (query.cost, query.cost) for query in instance.queries)
        lines.append(f"  prices of the labels 0:1 at each point: {' '.join(f'{no}:{yes}' for no, yes in pairs)}")
    elif "prices" in vary:
        lines.append(f"  prices of the points: {' '.join(str(query.cost) for query in instance.queries)}")
    lines += [f"  set-up of {each.cost} for {' '.join(each.queries)}" for each in instance.setups]
    if instance.priors:
        lines.append(f"  priors: {' '.join(map(str, instance.priors))}")
    return lines


def _headline(result: Hunt) -> str:
    if result.outcome == "counterexample":
        return f"Counterexample to {result.expression}"
    if result.outcome == "holds":
        cap = f" and {counted(result.concepts, 'concept')}" if result.concepts < 2**result.points else ""
        return f"Holds on up to {counted(result.points, 'point')}{cap}: {result.expression}"
    if result.value is None:
        return f"Nothing found for {result.expression}"
    value = _show(result.value)
    return f"{'Maximum' if result.outcome == 'maximum' else 'Largest value found'} of {result.expression}: {value}"


def _coverage(result: Hunt) -> str:
    """The line that says which classes were examined."""
    cap = f" of at most {counted(result.concepts, 'concept')}" if result.concepts < 2**result.exhaustive_points else ""
    reach = f"{cap} on up to {counted(result.exhaustive_points, 'point')}{_UP_TO[result.relabellings]}"
    if result.exhaustive:
        return f"Exhaustive: all {counted(result.examined, 'class')}{reach}."
    among = f", among them every one{reach}" if result.exhaustive_points else ""
    return f"Not exhaustive: examined {counted(result.examined, 'class')}{among}."
