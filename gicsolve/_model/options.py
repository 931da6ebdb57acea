"""Options that are declared once, as the annotated fields of a frozen dataclass.

    @dataclass(frozen=True, kw_only=True)
    class Options:
        errors: Annotated[int, Option("Up to E answers may be wrong.", "E", between=(0, 30))] = 0

The field gives the keyword, its type and its default, and `Option` gives the rest. From that come the flag
(`_cli/options.py`), the keywords and the docstring of the public function (`takes_options`), and the checks of a value.
"""

import dataclasses
import inspect
import math
import re
from collections.abc import Callable, Container, Mapping
from functools import cache, update_wrapper
from typing import Any, Literal, NamedTuple, ParamSpec, Protocol, TypeAlias, TypeVar, get_args, get_type_hints

from .errors import InputError, unknown_name
from .spelling import option

# The users who need an option, in the order in which help lists them.
Audience: TypeAlias = Literal["everyone", "theorists", "key makers", "noisy answers", "long runs", "developers"]


@dataclasses.dataclass(frozen=True)
class Option:
    """What an option means, and which values it takes. `help` names other options in backticks: see `spell_options`."""

    help: str
    metavar: str | None = None  # the value's name in the help
    _: dataclasses.KW_ONLY
    audience: Audience = "everyone"
    is_rare: bool = False  # whether only `--help-all` shows it
    choices: tuple[str, ...] = ()
    between: tuple[float, float] | None = None  # the least and the greatest value of a number
    writes_file: bool = False  # whether the value is the path of an output
    has_flag: bool = True  # False for an object that only Python can pass, or that several flags make up


class DeclaredOption(NamedTuple):
    """An option's field, together with its `Option`."""

    keyword: str
    type: Any
    default: Any
    about: Option

    @property
    def value_type(self) -> type:
        """The type that the text of a flag is converted to. An exact number stays text, so that nothing is rounded."""
        types = set(get_args(self.type) or [self.type]) - {type(None)}
        if len(types) == 1 and types <= {bool, int, float}:
            only_type: type = types.pop()
            return only_type
        return str


@cache
def declared_options(options_class: type) -> dict[str, DeclaredOption]:
    """Return the options that a dataclass declares, by keyword and in their order."""
    hints = get_type_hints(options_class, include_extras=True)
    declared = {}
    for field in dataclasses.fields(options_class):
        value_type, about = get_args(hints[field.name])
        declared[field.name] = DeclaredOption(field.name, value_type, field.default, about)
    return declared


def given_options(options: object) -> list[tuple[DeclaredOption, Any]]:
    """Return each option that is not at its default, with its value."""
    options_class: type = type(options)
    given = []
    for declared in declared_options(options_class).values():
        value = getattr(options, declared.keyword)
        is_switched_off = declared.value_type is bool and not value
        if value != declared.default and not is_switched_off:
            given.append((declared, value))
    return given


def check_values(options: object) -> None:
    """Raise InputError for the first value that is not among its option's choices, or not in its range."""
    for declared, value in given_options(options):
        about = declared.about
        if about.choices and value not in about.choices:
            raise unknown_name("choice", value, about.choices, option(declared.keyword))
        if about.between is not None:
            least, most = about.between
            is_whole = declared.value_type is int
            has_type = isinstance(value, int if is_whole else int | float) and not isinstance(value, bool)
            if not (has_type and least <= value <= most):
                kind = "a whole number" if is_whole else "a number"
                span = f"of at least {least:,}" if most == math.inf else f"from {least:,} to {most:,}"
                raise InputError(f"expected {kind} {span}, found {value!r:.40}", place=option(declared.keyword))


def spell_setting(setting: str) -> str:
    """Spell a setting such as "front" or "minimize=size" as the caller would type it."""
    keyword, _, value = setting.partition("=")
    return option(keyword, value or None)


def spell_options(text: str) -> str:
    """Spell each setting that `text` holds in backticks as the caller would type it.

    >>> spell_options("With `minimize=size`, or with `pool_size` at `64`.")
    "With minimize='size', or with pool_size at `64`."
    """
    return re.sub(r"`([a-z]\w*(=\w+)?)`", lambda found: spell_setting(found[1]), text)


def with_keywords(documented: object, options_class: type) -> str:
    """Return a docstring, followed by the help of each option that a class declares."""
    lines = [inspect.getdoc(documented) or "", "", "Keywords:"]
    for each in declared_options(options_class).values():
        name = f"{each.keyword} ({each.about.metavar})" if each.about.metavar else each.keyword
        lines.append(f"    {name}: {each.about.help}")
    return "\n".join(lines)


_Keywords = ParamSpec("_Keywords")
_Options = TypeVar("_Options")
_Source = TypeVar("_Source", contravariant=True)
_Returned = TypeVar("_Returned", covariant=True)


class PublicFunction(Protocol[_Source, _Keywords, _Returned]):
    """What type checkers see of a function that `takes_options`."""

    def __call__(self, source: _Source, *args: _Keywords.args, **kwargs: _Keywords.kwargs) -> _Returned: ...


def takes_options(
    options_class: Callable[_Keywords, _Options], elsewhere: Mapping[str, Container[str]]
) -> Callable[[Callable[[_Source, _Options], _Returned]], PublicFunction[_Source, _Keywords, _Returned]]:
    """Turn `function(source, options)` into `function(source, *, keyword=default, ...)`.

    Type checkers, `help()` and `inspect.signature` all see the keywords, and the docstring gains their help.
    `elsewhere` has the keywords that belong in other calls, under the way to write each call, with {} for the keyword.
    """
    assert isinstance(options_class, type)
    declared = declared_options(options_class)

    def decorate(function: Callable[[_Source, _Options], _Returned]) -> PublicFunction[_Source, _Keywords, _Returned]:
        def public(source: _Source, *args: _Keywords.args, **kwargs: _Keywords.kwargs) -> _Returned:
            for call, keywords in elsewhere.items():
                if stray := [key for key in kwargs if key in keywords and key not in declared]:
                    advice = call.format(f"{stray[0]}=...")
                    raise TypeError(f"{function.__name__}() takes no {stray[0]!r}; write {function.__name__}({advice})")
            signature.bind(source, *args, **kwargs)  # a TypeError then speaks of this call, not of the class
            return function(source, options_class(*args, **kwargs))

        own_signature = inspect.signature(function)
        parameters = [own_signature.parameters["source"]]
        for each in declared.values():
            kind = inspect.Parameter.KEYWORD_ONLY
            parameters.append(inspect.Parameter(each.keyword, kind, default=each.default, annotation=each.type))
        signature = own_signature.replace(parameters=parameters)
        update_wrapper(public, function)
        public.__doc__ = with_keywords(function, options_class)
        vars(public)["__signature__"] = signature
        return public

    return decorate
