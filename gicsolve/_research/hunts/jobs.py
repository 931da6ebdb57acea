"""Cuts a hunt into jobs, runs them, and saves their findings. The outcome does not depend on the number of workers.

The first jobs list every class, while the classes are few. The rest are walks of the local search. What is done on a
number of points never depends on the most points allowed, so a larger hunt examines all that a smaller one does.
"""

from __future__ import annotations

import heapq
import json
import threading
import warnings
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from hashlib import sha256
from itertools import chain, islice
from typing import Any, NamedTuple

from gicsolve._model.errors import TooLarge
from gicsolve._model.exact import INFINITY
from gicsolve._model.files import FilePath
from gicsolve._model.frozen import freeze
from gicsolve._model.limits import Clock, Limits, Stopped
from gicsolve._model.spelling import option
from gicsolve._parallel.backend import Lost
from gicsolve._parallel.workers import spread
from gicsolve._research.digest import digest
from gicsolve._research.saved_work import open_saved_work, term_from_json, term_to_json
from gicsolve._research.small_classes import MOST_LISTED_POINTS, Relabellings, SmallClass, all_classes

from .examine import Examiner, Find, Findings, HuntTarget
from .local_search import Walk, run_walk
from .variation import Variation

FEW_CLASSES = 5000  # up to so many on one number of points, all are examined even without `exhaustive`
MOST_CLASSES = 10**8  # the same, with it
# The size of a job. A hunt file's keys depend on both.
BATCH = 100  # listed classes
WALK_STEPS = 400  # classes that a walk examines


class HuntPlan(NamedTuple):
    """Which classes a hunt examines. `steps` are those of the local search, on each number of points."""

    points: int
    listed_points: int  # every class is examined on up to this many
    most_concepts: int
    group: Relabellings
    variation: Variation
    steps: int
    seed: int


class Stretch(NamedTuple):
    """A part of the hunt on one number of points: either listed classes, or a walk."""

    points: int
    classes: tuple[SmallClass, ...] = ()
    walk: Walk | None = None


class HuntJob(NamedTuple):
    """All that a worker needs to examine a stretch."""

    number: int
    key: str  # a digest of all that its findings depend on
    stretch: Stretch
    target: HuntTarget
    variation: Variation
    limits: Limits


def make_plan(
    points: int,
    most_concepts: int,
    group: Relabellings,
    variation: Variation,
    *,
    exhaustive: bool,
    steps: int,
    seed: int,
) -> HuntPlan:
    """Decide on how many points every class is listed. Refuses an exhaustive hunt that is too large."""
    most = MOST_CLASSES if exhaustive else FEW_CLASSES
    sizes = range(1, min(points, MOST_LISTED_POINTS) + 1)
    listed = max((size for size in sizes if variation.about_how_many(size, most_concepts, group) <= most), default=0)
    if exhaustive and listed < points:
        cause = (
            f"too large on {points} points; the limits are {MOST_LISTED_POINTS} points and "
            f"{MOST_CLASSES:,} classes, so lower {option('points')} or {option('concepts')}"
        )
        if variation.kinds:
            cause += f", or {option('most_price')}"
        raise TooLarge(cause, place=option("exhaustive"))
    return HuntPlan(points, listed, most_concepts, group, variation, steps, seed)


def run_job(job: HuntJob, stop: threading.Event) -> Findings:
    """Examine a stretch, in a worker."""
    examiner = Examiner(job.target, job.variation, Clock(replace(job.limits, stop=stop)))
    stretch = job.stretch
    try:
        if stretch.walk is not None:
            run_walk(examiner, stretch.points, stretch.walk)
        for small in stretch.classes:
            examiner.examine(small)
            if examiner.refuted:
                break
    except Stopped:
        examiner.findings.complete = False
    return examiner.findings


def _stretches(plan: HuntPlan) -> Iterator[Stretch]:
    """Yield the whole hunt in order: the listed classes, and then the walks.

    The k-th size beyond the listed ones gets a walk once in k rounds, so that the small sizes are done early. The
    largest gets one in every round, as its classes hold most of the smaller ones, which shrinking then finds.
    """
    for points in range(1, plan.listed_points + 1):
        classes = chain.from_iterable(map(plan.variation.every, all_classes(points, plan.most_concepts, plan.group)))
        while batch := tuple(islice(classes, BATCH)):
            yield Stretch(points, classes=batch)

    def walks(points: int) -> Iterator[tuple[int, Stretch]]:
        period = 1 if points == plan.points else points - plan.listed_points
        for number, start in enumerate(range(0, plan.steps, WALK_STEPS)):
            walk = Walk(plan.most_concepts, min(WALK_STEPS, plan.steps - start), f"{plan.seed}/{number}")
            yield (number + 1) * period, Stretch(points, walk=walk)

    for _, stretch in heapq.merge(*map(walks, range(plan.listed_points + 1, plan.points + 1))):
        yield stretch


class Progress:
    """Takes in findings in the order of their jobs, so that the first counterexample is always the same one."""

    def __init__(self, examiner: Examiner, plan: HuntPlan):
        self.examiner = examiner
        self.covered = plan.listed_points  # up to this many points, no class is left out or undecided
        self.resumed = 0  # the classes that came from the hunt file
        self.all_listed = False  # whether every listed class has been given to a job
        self._listed_points: list[int | None] = []  # for each job so far, the points of its classes; None for a walk
        self._early: dict[int, Findings] = {}  # of the jobs that ended before an earlier one
        self._taken = 0

    def issue(self, stretch: Stretch) -> None:
        """Note the next job."""
        self.all_listed = stretch.walk is not None
        self._listed_points.append(stretch.points if stretch.walk is None else None)

    def add(self, number: int, findings: Findings) -> None:
        """Take in a job's findings, once those of all the earlier jobs have come."""
        examiner = self.examiner
        self._early[number] = findings
        while self._taken in self._early and not examiner.refuted:
            findings = self._early.pop(self._taken)
            undecided = examiner.findings.undecided
            examiner.absorb(findings)
            if examiner.refuted or not findings.complete or examiner.findings.undecided > undecided:
                self._leave_open(self._listed_points[self._taken])
            self._taken += 1
        examiner.clock.report("classes", examiner.findings.examined, INFINITY)

    def finish(self) -> None:
        """Take in what is still waiting after a stop, and note the sizes that the stop has left open."""
        if self.examiner.refuted:
            return
        for number in sorted(self._early):
            self.examiner.absorb(self._early[number])
        for points in self._listed_points[self._taken :]:
            self._leave_open(points)
        if not self.all_listed:
            self._leave_open(self._listed_points[-1] if self._listed_points else 1)

    def _leave_open(self, points: int | None) -> None:
        """Note that some listed class on so many points is not decided. A walk, which gives None, covers nothing."""
        if points is not None:
            self.covered = min(self.covered, points - 1)


def run_hunt(
    target: HuntTarget, plan: HuntPlan, clock: Clock, scheduler: str | None, path: FilePath | None
) -> Progress:
    """Run the plan until it ends, a claim is refuted, or the clock runs out.

    Each job that ends whole is saved to `path`, and is not run again.
    """
    examiner = Examiner(target, plan.variation, clock)
    progress = Progress(examiner, plan)
    memory = clock.limits.memory_limit
    shared = digest((target.claim, dict(target.own), plan.variation, memory)) if path else ""
    saved: dict[str, Findings] = {}

    def take(line: dict[str, Any]) -> None:
        saved[line["key"]] = _read_findings(line)

    def is_over() -> bool:
        return clock.expired or examiner.refuted

    def jobs() -> Iterator[HuntJob]:
        for number, stretch in enumerate(_stretches(plan)):
            if is_over():
                return
            progress.issue(stretch)
            key = sha256(json.dumps([shared, *stretch]).encode()).hexdigest()[:32]
            if key in saved:
                progress.resumed += saved[key].examined
                progress.add(number, saved[key])
            else:
                limits = Limits(time_limit=clock.seconds_left, memory_limit=memory, threads=1)
                yield HuntJob(number, key, stretch, target, plan.variation, limits)
        progress.all_listed = True

    with (
        open_saved_work(path, "hunt", take) as save,
        closing(spread(run_job, jobs(), clock.limits, scheduler, is_over)) as results,
    ):
        for job, findings in results:
            if isinstance(findings, Lost):
                warnings.warn(f"a part of the hunt is left undecided, as {findings.cause}", stacklevel=3)
                findings = Findings(undecided=len(job.stretch.classes), complete=False)
            if findings.complete:
                save({"key": job.key, **_write_findings(findings)})
            clock.spend(findings.examined)
            progress.add(job.number, findings)
            if examiner.refuted:
                break
    progress.finish()
    return progress


def _write_findings(findings: Findings) -> dict[str, Any]:
    record = {"examined": findings.examined, "skipped": findings.without_value, "undecided": findings.undecided}
    best = findings.best
    if best is None:
        return record
    quantities = {name: term_to_json(value) for name, value in best.quantities.items()}
    return record | {"best": best.small._asdict(), "quantities": quantities}


def _read_findings(record: dict[str, Any]) -> Findings:
    skipped = Counter({reason: int(count) for reason, count in record["skipped"].items()})
    findings = Findings(int(record["examined"]), skipped, int(record["undecided"]))
    if "best" in record:
        quantities = {name: term_from_json(fields) for name, fields in record["quantities"].items()}
        findings.best = Find(SmallClass(**freeze(record["best"])), quantities)
    return findings
