"""The front door: a file, a family or a bundled name becomes an instance. For a table, see `load_table.py`.

What reads tables and changes instances is imported only when it is needed, as that takes a quarter of a short run.
"""

from __future__ import annotations

import os
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias, Unpack

from gicsolve._model.errors import InputError, unknown_name
from gicsolve._model.files import FilePath, noting_inputs, read_bytes
from gicsolve._model.instance import Instance
from gicsolve._model.limits import Limits
from gicsolve._model.spelling import option

from .advice import read_or_advise
from .families.catalogue import build_family, is_family
from .file_kinds import is_instance_file
from .instance_file.read import instance_from, read_instance
from .reading import CHANGES, Reading, checked

if TYPE_CHECKING:
    from .load_table import GridReader

Source: TypeAlias = Instance | FilePath | Mapping[str, Any]


def bundled_files() -> dict[str, Path]:
    """Return the bundled instances by name: inside the package once installed, and beside it in a checkout."""
    package = Path(__file__).parent.parent
    folder = package / "instances" if (package / "instances").is_dir() else package.parent / "instances"
    return {path.stem: path for path in sorted(folder.iterdir()) if path.suffix != ".md"}


@noting_inputs
def load(source: Source, *, limits: Limits | None = None, **options: Unpack[Reading]) -> Instance:
    """Return the instance in a table or JSON file, a family such as "intervals:n=12,k=4", or a bundled instance.

    `source` may also be an instance, or a dict in the form of an instance file. The instance's `notes` say how a table
    was read. Where a reading is in doubt, InputError lists every doubt and the keywords to add; see also `describe`.
    Questions on measurements that would not fit the memory limit of `limits` are refused before they are built.

    The options are those of the command line, with `name_column` for --name (False for none), and likewise for --class
    and --prior; `Reading` lists them. `costs`, `priors` and `words` take a file or a mapping, and `known`, `means` and
    `tolerance` a mapping. `answer_costs` and `target_costs` (by query), `setups` and `add_queries` are as an instance
    file writes them. A query to add may be just its type, such as "equivalence".

    >>> len(load("thresholds:n=7").concepts)
    8
    >>> len(load("thresholds:n=7", known={"x4": 1}).concepts)
    4
    """
    options, megabytes = checked(options), memory_limit_of(limits)
    place, opened = open_source(source, options)
    if not isinstance(opened, Instance):
        from .load_table import load_table

        return load_table(opened, options, place, megabytes)
    if not options:
        return opened
    from .changes.apply import changed

    return read_or_advise(lambda given: changed(opened, given), options, place)


def memory_limit_of(limits: Limits | None) -> int | None:
    if limits is not None and not isinstance(limits, Limits):
        raise InputError(f"expected Limits, found {type(limits).__name__}", place="limits")
    return limits.memory_limit if limits else None


def open_source(source: Source, options: Reading) -> tuple[str, Instance | GridReader]:
    """Return the source's name, and its instance; or, if it is a table, what reads that under any options."""
    if isinstance(source, Instance):
        instance = source
    elif isinstance(source, Mapping):
        instance = instance_from(source, "instance")
    elif not isinstance(source, str | os.PathLike):
        cause = f"expected an instance, a file name or a family, found {type(source).__name__}"
        raise InputError(f"{cause}; for data, see from_table", place="load")
    elif not os.path.isfile(name := os.fspath(source)) and is_family(name):
        instance = build_family(name, options.get("encoding"))
    else:
        is_folder = os.path.isdir(name) and name not in bundled_files()  # as a DELTA data set is
        data = b"" if is_folder else read_bytes(_path(name))
        if is_folder or not is_instance_file(data, name, options):
            from .readers.files import read_grid

            return name, lambda given: read_grid(data, name, given)
        instance = read_instance(data, name)
    _refuse_table_options(options, instance.name)
    return instance.name, instance


def _refuse_table_options(options: Reading, place: str) -> None:
    # The decimal mark and the encoding are also those of the files of costs and priors.
    if stray := sorted(options.keys() - CHANGES - {"input_format", "decimal", "encoding"}):
        other = {"ignore": "without", "prior_column": "priors", "cost_row": "costs"}.get(stray[0])
        hint = f"; the nearest is to do it with {option(other)}" if other else ""
        raise InputError(f"{option(stray[0])} is for reading tables, and this is not one{hint}", place=place)


def _path(name: str) -> FilePath:
    """Return the file of this name, or else the bundled one."""
    if os.path.exists(name) and not os.path.isdir(name):
        return name
    if name in (bundled := bundled_files()):
        return bundled[name]
    if os.sep in name or ("." in name and ":" not in name):
        raise InputError("there is no such file", place=name)
    raise unknown_name("file, family or bundled instance", name, bundled)
