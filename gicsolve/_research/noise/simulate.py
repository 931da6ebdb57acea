"""`simulate`: learners under label noise, with the records that it returns, their text and their plot."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Any

from gicsolve._io.load import Source, load
from gicsolve._learners.learning import learner_name
from gicsolve._model.arguments import read_chance, read_count, read_positive, read_seed
from gicsolve._model.errors import InputError, UnsupportedError, reason, unknown_name
from gicsolve._model.exact import Number
from gicsolve._model.files import FilePath
from gicsolve._model.limits import Clock, Limits, Status
from gicsolve._model.records import Bound, RunRecord
from gicsolve._model.sizes import MAX_SAMPLE
from gicsolve._model.spelling import option
from gicsolve._research.arguments import as_list
from gicsolve._text.columns import columns
from gicsolve._text.plots import figure
from gicsolve._text.terminal import plain, stop_lines
from gicsolve._text.values import show_bound, show_number
from gicsolve._text.wording import counted

from .every_target import Comparison, EveryTarget
from .label_bounds import LabelBounds
from .learner import Task
from .optimum import is_small
from .teacher import NoisyLearner
from .trials import MAX_TRIALS, SOUND, UNSOUND, TrialCounts, failure_interval, run_trials
from .worlds import World, reserve_worlds, with_noise

NO_BOUND = Bound("none", "unknown", None)  # on the labels of a user's own learner
_NAMES = (*SOUND, *UNSOUND, "all")


def simulate(
    learner: str | NoisyLearner,
    source: Source,
    *,
    epsilon: Number | Sequence[Number],
    delta: Number,
    trials: int = 1000,
    seed: int = 0,
    target: str | None = None,
    flip: Number | None = None,
    margin: Number | None = None,
    massed: Number | None = None,
    scale: Number = 1,
    repeats: int | None = None,
    limits: Limits | None = None,
) -> Simulation | Simulations:
    """Seeded trials of a learner that must reach excess risk `epsilon` under label noise, but for a chance `delta`.

    `learner` is "erm", "a2", "dhm", "test-splitting" or "two-phase"; one of the unsound "test-splitting-as-printed"
    and "test-splitting-as-described"; "all" for the five sound ones; or a function of your own (see `Teacher`). One
    learner at one `epsilon` gives a `Simulation`; "all", or a list for `epsilon`, gives `Simulations`.

    The noise is the instance's own, unless it has none or any of these is given. Labels then come from `target` (by
    default the middle concept), and are wrong at the rate `flip`; or at uneven rates up to 1/2 − `margin`; or with the
    total noise `massed` on the informative points. `scale` multiplies every sample size, and `repeats` sets how often
    a splitting test is repeated.

    >>> result = simulate("test-splitting", "thresholds:n=15", flip="1/10", epsilon="1/16", delta="1/20")
    >>> print(result.verdict, result.most_labels)
    within_delta 60
    """
    if not callable(learner) and learner not in _NAMES:
        raise unknown_name("learner", learner, _NAMES)
    wants_table = learner == "all" or (isinstance(epsilon, Iterable) and not isinstance(epsilon, str))
    epsilons = list(dict.fromkeys(read_chance(value, "epsilon") for value in as_list(epsilon)))
    if not epsilons or min(epsilons) * MAX_SAMPLE < 1:
        raise InputError("expected at least one value, and none below 1e-14", place=option("epsilon"))
    chance = read_chance(delta, "delta")
    factor = read_positive(scale, "scale")
    read_count(trials, "trials", 1, MAX_TRIALS)
    _check_sample_options(learner, factor, repeats)
    instance = load(source)
    clock = Clock(limits)
    reserve_worlds(instance, 1, clock)
    noisy, noise = with_noise(instance, target=target, flip=flip, margin=margin, massed=massed, seed=read_seed(seed))
    world = World(noisy)

    done = []
    skipped: dict[str, str] = {}
    for name in SOUND if learner == "all" else [learner]:
        for accuracy in epsilons:
            task = Task(world, accuracy, chance, clock, factor, repeats)
            try:
                done.append((name, task, run_trials(name, task, trials, seed)))
            except UnsupportedError as error:
                if learner != "all":
                    raise
                skipped[str(name)] = reason(error, instance.name)
    bounds = LabelBounds(world, clock, len(epsilons))
    runs = tuple(_summarise(*run, bounds, trials=trials, seed=seed, noise=noise) for run in done)
    if noisy is not instance and is_small(world, world.size) and not clock.expired:
        kind = {"flip": flip, "margin": margin, "massed": massed}
        worlds = [World(with_noise(instance, target=name, seed=seed, **kind).instance) for name in instance.concepts]
        comparison = Comparison(worlds, clock, len(epsilons))
        runs = tuple(
            replace(run, every_target=comparison.of(name, task, trials, seed))
            for run, (name, task, _) in zip(runs, done, strict=True)
        )
    if not wants_table:
        return runs[0]
    ending = clock.ending(complete=all(run.status == "optimal" for run in runs))
    return Simulations(**ending, runs=runs, skipped=skipped, seconds=clock.seconds)


def _check_sample_options(learner: str | NoisyLearner, scale: Fraction, repeats: int | None) -> None:
    """Refuse `scale` or `repeats` for a learner that would ignore it."""
    if callable(learner) and (scale != 1 or repeats is not None):
        raise UnsupportedError("it applies only to the built-in learners", place="scale" if scale != 1 else "repeats")
    if repeats is not None:
        read_count(repeats, "repeats", 1, MAX_SAMPLE)
        if learner in ("erm", "a2", "dhm"):
            raise UnsupportedError(
                f"it applies only to the splitting learners; use {option('scale')} for {learner}",
                place=option("repeats"),
            )


@dataclass(frozen=True, kw_only=True)
class Simulation(RunRecord):
    """A learner's trials in one noisy world. `status` is "optimal" if all ran; `trials` counts those that did.

    A trial fails if the output's excess risk is above ε; for test-splitting, if its set loses h* or leaves B(h*, ε).
    `failure_interval` is the 95% Clopper–Pearson interval. `verdict` is "within_delta" or "exceeds_delta" if that lies
    on one side of δ, and else "inconclusive". `guaranteed` says whether theory promises a rate of at most δ.
    `theory` and `minimax` are the papers' upper and lower bounds on the labels, with their unknown constant set to 1.
    `mean_cost` and `most_cost` are what a trial's labels cost, at the prices of the membership queries.
    `every_target` sets the learner beside the exact optimum, if the class is small and the noise is not its own.
    """

    quantity = "simulation"

    learner: str
    status: Status
    epsilon: Fraction
    delta: Fraction
    seed: int
    trials: int
    failures: int
    failure_rate: float | None
    failure_interval: tuple[float, float]
    verdict: str
    guaranteed: bool
    mean_labels: float | None
    most_labels: int | None
    mean_cost: float | None = field(default=None, repr=False)
    most_cost: float | None = field(default=None, repr=False)
    noise: str = field(repr=False)
    best_concept: str = field(repr=False)
    nu: Fraction = field(repr=False)
    parameters: Mapping[str, Any] = field(repr=False)
    theory: Bound = field(repr=False)
    minimax: Bound = field(repr=False)
    every_target: EveryTarget | None = field(default=None, compare=False, repr=False)
    concepts: int = field(repr=False)
    seconds: float = field(compare=False, repr=False)

    def __str__(self) -> str:
        return simulation_text(self)


@dataclass(frozen=True, kw_only=True)
class Simulations(RunRecord):
    """Several learners or values of ε in one world. `skipped` says why a learner refused it."""

    quantity = "simulations"

    status: Status
    runs: tuple[Simulation, ...]
    skipped: Mapping[str, str]
    seconds: float = field(compare=False, repr=False)

    def __str__(self) -> str:
        return simulations_text(self)


def _summarise(
    learner: str | NoisyLearner,
    task: Task,
    counts: TrialCounts,
    bounds: LabelBounds,
    *,
    trials: int,
    seed: int,
    noise: str,
) -> Simulation:
    """Make the record of a learner's trials, of which so many were asked for."""
    world = task.world
    done = counts.trials
    low, high = failure_interval(counts.failures, done)
    verdict = "inconclusive"
    if high <= task.delta:
        verdict = "within_delta"
    elif low > task.delta:
        verdict = "exceeds_delta"
    is_sound = isinstance(learner, str) and learner in SOUND
    has_own_repeats = task.repeats is not None and "repeats" in counts.parameters
    return Simulation(
        learner=learner_name(learner),
        **task.clock.ending(complete=done == trials),
        epsilon=task.epsilon,
        delta=task.delta,
        seed=seed,
        trials=done,
        failures=counts.failures,
        failure_rate=counts.failures / done if done else None,
        failure_interval=(low, high),
        verdict=verdict,
        guaranteed=is_sound and task.scale >= 1 and not has_own_repeats,
        mean_labels=counts.labels / done if done else None,
        most_labels=counts.most_labels if done else None,
        mean_cost=counts.cost / done if done else None,
        most_cost=counts.most_cost if done else None,
        noise=noise,
        best_concept=world.instance.concepts[world.best],
        nu=world.nu,
        parameters=counts.parameters,
        theory=bounds.upper(learner, task) if isinstance(learner, str) else NO_BOUND,
        minimax=bounds.minimax(task),
        concepts=world.size,
        seconds=task.clock.seconds,
    )


VERDICT_WORDS = {"within_delta": "within δ", "exceeds_delta": "above δ", "inconclusive": "too few trials to tell"}


def _world(run: Simulation) -> str:
    return plain(f"{counted(run.concepts, 'concept')}; {run.noise}; h* = {run.best_concept}, ν = {show_number(run.nu)}")


def _interval(run: Simulation) -> str:
    return "{:.2%} to {:.2%}".format(*run.failure_interval)


def _labels(run: Simulation) -> str:
    if run.mean_labels is None:
        return "-"
    return f"{run.mean_labels:,.1f}" if run.mean_labels < 1000 else f"{run.mean_labels:,.0f}"


def _price(cost: float | None) -> str:
    if cost is None:
        return "-"
    return f"{cost:,.0f}" if cost >= 1000 else f"{cost:.4g}"


def _is_priced(run: Simulation) -> bool:
    """Whether the labels' price says more than their number."""
    return (run.mean_cost, run.most_cost) != (run.mean_labels, run.most_labels)


def _notes(runs: Sequence[Simulation]) -> list[str]:
    notes = ["The bounds hold only up to a constant, set to 1 here, so they are no test of the labels used."]
    if any(sign in run.theory.expression for run in runs for sign in "≤≥"):
        notes.append(
            f"A measure was left open and enters at its safe end; a long {option('time_limit')} gives it more time."
        )
    if runs and runs[0].theory == NO_BOUND:
        notes.append("The trials test your learner in this one world, and not with the other concepts as the target.")
    elif unguaranteed := dict.fromkeys(run.learner for run in runs if not run.guaranteed):
        names = ", ".join(unguaranteed)
        notes.append(f"No guarantee covers this run of {names}: it is unsound, or its samples were changed.")
    if stopped := [run for run in runs if run.stopped_by]:
        notes += stop_lines(stopped[0], "Not all the trials had run.")
    return notes


def simulation_text(run: Simulation) -> str:
    settings = [f"{name.replace('_', ' ')} {value}" for name, value in run.parameters.items()]
    failures = f"{run.failures:,} of {run.trials:,}; 95% interval {_interval(run)}: {VERDICT_WORDS[run.verdict]}"
    rows = [("world", _world(run))]
    if settings:
        rows.append(("settings", ", ".join(settings)))
    rows += [
        ("failures", failures),
        ("labels", "-" if run.most_labels is None else f"{_labels(run)} on average, at most {run.most_labels:,}"),
    ]
    if _is_priced(run):
        rows.append(("their price", f"{_price(run.mean_cost)} on average, at most {_price(run.most_cost)}"))
    if run.theory != NO_BOUND:
        rows.append(("upper bound", show_bound(run.theory)))
    rows.append(("minimax", show_bound(run.minimax)))
    if (every := run.every_target) is not None:
        rows.append(
            ("optimum", f"{every.optimum} labels, to succeed with each of the {every.worlds} concepts as the target")
        )
        if every.most_labels is not None:
            failing = f"fails in at most {every.failure_rate:.2%} of the trials"
            rows.append(("", f"over those targets, this learner takes at most {every.most_labels:,}, and {failing}"))
    head = f"Learner {run.learner}, ε = {run.epsilon}, δ = {run.delta}, seed {run.seed}"
    return "\n".join([head, *columns(rows, indent="  "), *_notes([run])])


def simulations_text(table: Simulations) -> str:
    rows = [["learner", "ε", "mean labels", "mean price", "bound", "failures", "95% interval", "verdict"]]
    for run in table.runs:
        amounts = [_labels(run), _price(run.mean_cost), show_number(run.theory.value), f"{run.failures}/{run.trials}"]
        rows.append([run.learner, str(run.epsilon), *amounts, _interval(run), VERDICT_WORDS[run.verdict]])
    if not any(map(_is_priced, table.runs)):
        price_column = rows[0].index("mean price")
        for row in rows:
            del row[price_column]
    skipped = [plain(f"Not run: {name}; {reason}") for name, reason in table.skipped.items()]
    head = f"{_world(table.runs[0])}; δ = {table.runs[0].delta}"
    return "\n".join(
        [
            head,
            *columns(rows, right=range(2, len(rows[0]) - 2)),
            *skipped,
            *_every_target_lines(table.runs),
            *_notes(table.runs),
        ]
    )


def _every_target_lines(runs: Sequence[Simulation]) -> list[str]:
    compared = [(run, run.every_target) for run in runs if run.every_target is not None]
    if not compared:
        return []
    rows = [("learner", "ε", "most labels", "worst failure rate")]
    for run, every in compared:
        if every.most_labels is not None:
            rows.append((run.learner, str(run.epsilon), f"{every.most_labels:,}", f"{every.failure_rate:.2%}"))
    optima = {run.epsilon: every.optimum for run, every in compared}
    rows += [("the optimum", str(epsilon), str(optimum), "at most δ") for epsilon, optimum in optima.items()]
    return ["", f"With each of the {compared[0][1].worlds} concepts as the target:", *columns(rows, right=(2, 3)), ""]


def plot_labels(runs: Sequence[Simulation], path: FilePath, title: str) -> None:
    """Mean labels against 1/ε, both on logarithmic axes. A run that took no labels is drawn at 1."""
    with figure(path) as drawing:
        from matplotlib.ticker import NullFormatter

        axes = drawing.subplots()
        for learner, marker in zip(dict.fromkeys(run.learner for run in runs), "osD^v", strict=False):
            mine = (run for run in runs if run.learner == learner)
            points = sorted(
                (float(1 / run.epsilon), max(run.mean_labels, 1)) for run in mine if run.mean_labels is not None
            )
            axes.loglog([x for x, _ in points], [y for _, y in points], marker=marker, markersize=4, label=learner)
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_formatter(lambda value, _: f"{value:,.0f}" if value >= 1 else f"{value:g}")
            axis.set_minor_formatter(NullFormatter())
        axes.set_xticks(sorted({float(1 / run.epsilon) for run in runs}))
        axes.set_xticks([], minor=True)
        axes.set(xlabel="1/ε", ylabel="mean labels")
        axes.set_title(f"{plain(title)}\n{plain(runs[0].noise)}; δ = {runs[0].delta}", fontsize="medium")
        axes.legend()
