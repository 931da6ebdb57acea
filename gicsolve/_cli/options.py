"""Groups of options that commands share. Each decorator hands the command finished objects."""

from __future__ import annotations

import inspect
import threading
from collections.abc import Callable
from functools import cached_property, partial, wraps
from typing import Any, TypeAlias

import click

import gicsolve
from gicsolve._model.goal import NAMED_KINDS, Goal
from gicsolve._model.limits import DEFAULT_MEMORY_MB, Limits
from gicsolve._model.options import DeclaredOption, declared_options
from gicsolve._model.spelling import flag
from gicsolve._solve.options import SolveOptions

from .help import Flag

Command: TypeAlias = Callable[..., Any]
Decorator: TypeAlias = Callable[[Command], Command]

ALLOW_AMBIGUOUS_HELP = "Let concepts stay together if no query is sure to separate them."

for_theorists = partial(click.option, cls=Flag, audience="theorists")
rare_option = partial(click.option, cls=Flag, is_rare=True)
json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")


class _KeywordFlag(Flag):
    """An option whose default is that of its keyword in a public function. It loads the function only to read that."""

    def __init__(self, *arguments: Any, function: str, **settings: Any):
        super().__init__(*arguments, show_default=True, **settings)
        self.function = function
        del self.default  # click's own, which would hide the property

    @cached_property
    def default(self) -> Any:  # type: ignore[override]
        return inspect.signature(getattr(gicsolve, self.function)).parameters[str(self.name)].default


def keyword_option(function: str, *names: str, **settings: Any) -> Decorator:
    """Add the flag for a keyword of the public function of this name, with the default that it has there."""
    return click.option(*names, cls=_KeywordFlag, function=function, **settings)


def goal_options(command: Command) -> Command:
    """Add --goal, --radius, --delta, --within and --allow-ambiguous. The command receives `goal`."""

    @click.option("--goal", type=click.Choice(NAMED_KINDS), help="What to name. By default outputs or class, if any.")
    @for_theorists("--radius", metavar="R", help="Stop once all concepts left are less than R apart.")
    @for_theorists("--delta", metavar="D", help="Stop once at most D·|C| + 1 concepts are left.")
    @for_theorists("--within", metavar="EPS", help="Name any concept that is at most EPS from the target.")
    @rare_option("--allow-ambiguous", is_flag=True, help=ALLOW_AMBIGUOUS_HELP)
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


def limit_options(**help_texts: str) -> Decorator:
    """Add --json and the limits. The command receives `as_json` and `limits`. `help_texts` is as above."""

    def decorate(command: Command) -> Command:
        @json_option
        @options_of(Limits, **help_texts)
        @wraps(command)
        def wrapper(*, time_limit: float | None, threads: int | None, memory_limit: int | None, **rest: Any) -> Any:
            limits = Limits(time_limit=time_limit, threads=threads, memory_limit=memory_limit, stop=threading.Event())
            return command(limits=limits, **rest)

        return wrapper

    return decorate


run_options = limit_options()
objective_options = options_of(SolveOptions, "minimize", "cap", "errors", "repeat")
delta_option = click.option("--delta", metavar="D", required=True, help="The chance of failure allowed.")


def noise_options(function: str) -> Decorator:
    """Add the kinds of noise, and the seed, for the public function of this name."""
    massart = "Massart noise: flip at uneven rates of up to 1/2 − M, drawn from the seed."
    return with_options(
        click.option("--flip", metavar="P", help="Flip every label at this rate."),
        click.option("--margin", metavar="M", help=massart),
        click.option(
            "--massed", metavar="NU", help="Put this total noise on the points nearest the target's boundary."
        ),
        keyword_option(function, "--seed", type=int, metavar="S", help="The same seed repeats a run."),
    )


def spread_options(time_limit_help: str) -> Decorator:
    """Add the run options, as they apply to many searches. The command also receives `scheduler`."""
    limits = limit_options(
        time_limit=time_limit_help,
        threads="The processes to run at once. By default one for each core.",
        memory_limit=f"The most memory for each search. By default {DEFAULT_MEMORY_MB}, or at most its share of half.",
    )
    scheduler = options_of(SolveOptions, "scheduler", scheduler="Run on this dask.distributed cluster instead.")
    return with_options(limits, scheduler)


def engine_option(function: str) -> Decorator:
    """Add the choice between the search and CP-SAT, for the public function of this name."""
    text = "The method; cpsat gives a second opinion."
    engines = click.Choice(["search", "cpsat"])
    return keyword_option(function, "--engine", audience="developers", is_rare=True, type=engines, help=text)
