"""Groups of options that commands share. Each decorator hands the command finished objects."""

from __future__ import annotations

import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial, wraps
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

import click

from gicsolve._model.exact import Exact, show_exact
from gicsolve._model.goal import NAMED_KINDS, Goal
from gicsolve._model.limits import DEFAULT_MEMORY_MB, Limits
from gicsolve._model.options import DeclaredOption, declared_options
from gicsolve._model.spelling import flag
from gicsolve._solve.options import SolveOptions

from .help import Flag

if TYPE_CHECKING:
    from rich.status import Status

Command: TypeAlias = Callable[..., Any]
Decorator: TypeAlias = Callable[[Command], Command]
_Result = TypeVar("_Result")
QUIET_SECONDS = 0.5  # before progress is shown
STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)

for_theorists = partial(click.option, cls=Flag, audience="theorists")
rare_option = partial(click.option, cls=Flag, is_rare=True)
json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")


def goal_options(command: Command) -> Command:
    """Add --goal, --radius, --delta, --within and --allow-ambiguous. The command receives `goal`."""

    @click.option("--goal", type=click.Choice(NAMED_KINDS), help="What to find. [default: outputs or class, if any]")
    @for_theorists("--radius", metavar="R", help="Stop once all survivors are less than R apart.")
    @for_theorists("--delta", metavar="D", help="Stop at D·|C| + 1 survivors or fewer.")
    @for_theorists("--within", metavar="EPS", help="Name any concept that is at most EPS from the target.")
    @rare_option("--allow-ambiguous", is_flag=True, help="Let concepts stay together if no query can part them.")
    @wraps(command)
    def wrapper(*, goal: str | None, **rest: Any) -> Any:
        of_goal = {key: rest.pop(key) for key in ("radius", "delta", "within", "allow_ambiguous")}
        return command(goal=Goal(goal, **of_goal), **rest)

    return wrapper


def with_options(*options: Decorator) -> Decorator:
    """Return one decorator for several, which the help then lists in this order."""

    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def options_of(options_class: type, *keywords: str, **help_texts: str) -> Decorator:
    """Add the flags of the options that a class declares, or of those with these `keywords`.

    The command receives each under its keyword. `help_texts` replaces the help of any that it uses in its own way.
    """
    declared = declared_options(options_class)
    chosen = [declared[keyword] for keyword in keywords or declared]
    return with_options(*(_flag_of(each, help_texts.get(each.keyword)) for each in chosen if each.about.has_flag))


def _flag_of(declared: DeclaredOption, help_text: str | None) -> Decorator:
    about = declared.about
    settings: dict[str, Any]
    if declared.value_type is bool:
        settings = {"is_flag": True}
    elif about.choices:
        settings = {"type": click.Choice(about.choices), "default": declared.default, "show_default": True}
    else:
        settings = {"type": declared.value_type, "default": declared.default, "metavar": about.metavar}
    names = flag(declared.keyword), declared.keyword
    settings |= {"audience": about.audience, "is_rare": about.is_rare, "help": help_text or about.help}
    return click.option(*names, cls=Flag, **settings)


def _limit_options(**help_texts: str) -> Decorator:
    """Add --json and the limits. The command receives `as_json` and `limits`."""

    def decorate(command: Command) -> Command:
        @json_option
        @options_of(Limits, **help_texts)
        @wraps(command)
        def wrapper(*, time_limit: float | None, threads: int | None, memory_limit: int | None, **rest: Any) -> Any:
            limits = Limits(time_limit=time_limit, threads=threads, memory_limit=memory_limit, stop=threading.Event())
            return command(limits=limits, **rest)

        return wrapper

    return decorate


run_options = _limit_options()
objective_options = options_of(SolveOptions, "minimize", "cap", "errors", "repeat")
delta_option = click.option("--delta", metavar="D", required=True, help="The chance of failure allowed.")
noise_options = with_options(
    click.option("--flip", metavar="P", help="Flip every label at this rate."),
    click.option("--margin", metavar="M", help="Massart noise: flip at uneven rates, drawn from the seed, to 1/2 − M."),
    click.option("--massed", metavar="NU", help="Put this total noise on the points nearest the target's boundary."),
    click.option("--seed", type=int, default=0, show_default=True, metavar="S", help="The same seed repeats a run."),
)


def spread_options(time_limit_help: str) -> Decorator:
    """Add the run options, as they apply to many searches. The command also receives `scheduler`."""
    limits = _limit_options(
        time_limit=time_limit_help,
        threads="Processes to run at once. [default: the cores]",
        memory_limit=f"For each search. [default: {DEFAULT_MEMORY_MB}, or a share of half of the memory]",
    )
    scheduler = options_of(SolveOptions, "scheduler", scheduler="Run on this dask.distributed cluster instead.")
    return with_options(limits, scheduler)


def engine_option(*engines: str) -> Decorator:
    text = "The method; the others serve to check the default."
    choices = click.Choice(["search", *engines])
    return rare_option("--engine", audience="developers", type=choices, default="search", show_default=True, help=text)


class _Spinner:
    """Shows a run's bounds on the terminal as they close, once it has taken a while."""

    def __init__(self) -> None:
        self._started = time.perf_counter()
        self._status: Status | None = None

    def show(self, quantity: str, lower_bound: Exact, upper_bound: Exact) -> None:
        seconds = time.perf_counter() - self._started
        if seconds < QUIET_SECONDS:
            return
        from rich.console import Console
        from rich.text import Text

        name, low, high = quantity.replace("_", " "), show_exact(lower_bound), show_exact(upper_bound)
        if quantity in ("rows", "classes"):  # of a sweep or a hunt: those done, of how many
            text = Text(f"{low} {name}" if high == "inf" else f"{low} of {high} {name}")
        else:
            text = Text(f"{low} ≤ {name} ≤ {high}   {seconds:.0f} s")
        if self._status is None:
            self._status = Console(stderr=True).status(text)
            self._status.start()
        self._status.update(text)

    def stop(self) -> None:
        if self._status is not None:
            self._status.stop()


@contextmanager
def running(limits: Limits) -> Iterator[Limits]:
    """Yield `limits` for one library call, which Ctrl-C or SIGTERM stops in good order. A terminal sees its bounds."""
    stop = limits.stop or threading.Event()
    spinner = _Spinner()

    def interrupt(*_: object) -> None:
        stop.set()
        for number in STOP_SIGNALS:
            signal.signal(number, signal.default_int_handler)  # a second one does not wait

    previous = {number: signal.signal(number, interrupt) for number in STOP_SIGNALS}
    try:
        yield replace(limits, stop=stop, progress=spinner.show if sys.stderr.isatty() else None)
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)
        spinner.stop()


def call(function: Callable[..., _Result], *arguments: Any, limits: Limits, **options: Any) -> _Result:
    """Call a public function while `running`."""
    with running(limits) as limits:
        return function(*arguments, limits=limits, **options)
